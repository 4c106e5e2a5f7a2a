"""The paper's five base methods, its feature selection and its tuning."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import loguniform, randint, uniform
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, lasso_path
from sklearn.model_selection import ParameterSampler
from sklearn.svm import SVC, SVR

from talkprint.quality.models import Committee, Forest, Kernel, Linear, Member

Folds = list[tuple[np.ndarray, np.ndarray]]  # the rows fitted on, and those held out

TREES = 50  # in each fold
SUBSAMPLES = 60
WEAKNESS = 0.5  # the factor on a random half of the features, in each subsample
PENALTY = 0.05  # as a share of the penalty at which the lasso keeps nothing
STABLE = 0.25  # the share of subsamples that must keep a feature
FEWEST_FEATURES = 5


@dataclass(frozen=True)
class Learner:
    make: Callable[..., Any]
    usual: dict[str, Any]  # the first candidate
    space: dict[str, Any]
    export: Callable[[Any], Member]


def _trees(kind: type) -> Learner:
    return Learner(
        lambda seed, width, **chosen: kind(TREES, random_state=seed, **chosen),
        {"min_samples_leaf": 5, "max_features": 0.5},
        {"min_samples_leaf": randint(2, 16), "max_features": uniform(0.2, 0.7)},
        Forest.of,
    )


def _kernel(kind: type, c: float) -> Learner:
    return Learner(
        lambda seed, width, c, reach: kind(C=c, gamma=reach / width),
        {"c": c, "reach": 0.2},
        {"c": loguniform(c / 4, c * 8), "reach": loguniform(0.05, 0.8)},
        Kernel.of,
    )


REGRESSORS = {"xtr": _trees(ExtraTreesRegressor), "svr": _kernel(SVR, c=0.3)}
CLASSIFIERS = {
    "xtc": _trees(ExtraTreesClassifier),
    "svc": _kernel(SVC, c=1),
    "maxent": Learner(
        lambda seed, width, c: LogisticRegression(C=c, max_iter=1000),
        {"c": 0.05},
        {"c": loguniform(0.005, 2)},
        Linear.of,
    ),
}


def class_weights(good: np.ndarray) -> np.ndarray:
    """Weigh each turn by N over the size of its class, halved so that the mean is 1."""
    return len(good) / np.where(good, good.sum(), (~good).sum()) / 2


def balanced_accuracy(good: np.ndarray, said_good: np.ndarray) -> float:
    return float((said_good[good].mean() + (~said_good[~good]).mean()) / 2)


def stable_features(
    x: np.ndarray, target: np.ndarray, speakers: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """Keep the columns that a randomized lasso picks often, on halves of the speakers."""
    people, kept = np.unique(speakers), np.zeros(x.shape[1])
    for _ in range(SUBSAMPLES):
        rows = np.isin(speakers, rng.choice(people, (len(people) + 1) // 2, replace=False))
        part = (x[rows] - x[rows].mean(0)) * rng.choice([WEAKNESS, 1], x.shape[1])
        centred = target[rows] - target[rows].mean()
        if strongest := np.abs(part.T @ centred).max() / rows.sum():
            with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
                _, weights, _ = lasso_path(part, centred, alphas=[PENALTY * strongest], tol=1e-3)
            kept += weights[:, 0] != 0
    ranked = np.argsort(-kept, kind="stable")
    return sorted(ranked[: max(FEWEST_FEATURES, (kept >= STABLE * SUBSAMPLES).sum())].tolist())


def search(
    learner: Learner,
    x: np.ndarray,
    columns: list[int],
    target: np.ndarray,
    folds: Folds,
    candidates: int,
    seed: int,
) -> tuple[Committee, np.ndarray]:
    """Return the best candidate's models, and its prediction for each turn when held out.

    A boolean target is tuned for balanced accuracy, and any other for squared error.
    """
    x, classifies = x[:, columns], target.dtype == bool
    drawn = ParameterSampler(learner.space, candidates - 1, random_state=seed)
    tried = []
    for chosen in [learner.usual, *drawn]:
        members, held_out = [], np.empty(len(x))
        for fitted, tested in folds:
            model = learner.make(seed, len(columns), **chosen)
            weights = class_weights(target[fitted]) if classifies else None
            members.append(learner.export(model.fit(x[fitted], target[fitted], weights)))
            held_out[tested] = members[-1].predict(x[tested])
        score = (
            balanced_accuracy(target, held_out > 0)
            if classifies
            else -np.square(held_out - target).mean()
        )
        tried.append((score, members, held_out))
    _, members, held_out = max(tried, key=lambda result: result[0])
    return Committee(columns=columns, members=members), held_out
