"""The paper's five base methods, with stability selection and hyperparameter search."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.stats import loguniform, randint, uniform
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, lasso_path
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import ParameterSampler
from sklearn.svm import SVC, SVR
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

from talkprint.quality.models import FoldEnsemble, Forest, Linear, Model, SupportVectorMachine

Folds = list[tuple[np.ndarray, np.ndarray]]  # each fold's training rows and held-out rows

TREES = 50  # in each fold
SUBSAMPLES = 60
WEAKNESS = 0.5  # the randomized lasso scales a random half of the features by this
PENALTY = 0.05  # as a share of the penalty at which the lasso keeps nothing
STABILITY_THRESHOLD = 0.25  # the share of subsamples that must select a feature
MIN_FEATURES = 5


@dataclass(frozen=True)
class Learner:
    make: Callable[..., Any]  # takes a seed, the number of features, and hyperparameters
    defaults: dict[str, Any]  # the first candidate of the search
    distributions: dict[str, Any]
    export: Callable[[Any], Model]


class ExtraTrees:
    """The trees of scikit-learn's ExtraTreesRegressor, without its overhead of a millisecond each.

    They classify too: on targets of 0 and 1, the squared error is half the Gini impurity.
    """

    def __init__(self, seed: int, n_features: int, **parameters: Any) -> None:
        self._seed, self._parameters = seed, parameters
        self.trees: list[Any] = []

    def fit(self, x: np.ndarray, target: np.ndarray, weights: np.ndarray | None = None) -> Self:
        self.threshold = 0.5 if target.dtype == bool else 0
        x, target = x.astype(np.float32), target.astype(float)
        state = np.random.RandomState(self._seed)
        grower = ExtraTreeRegressor(random_state=state, **self._parameters)
        for seed in state.randint(np.iinfo(np.int32).max, size=TREES):
            state.seed(seed)
            self.trees.append(grower.fit(x, target, weights, check_input=False).tree_)
        return self


def _extra_trees() -> Learner:
    return Learner(
        ExtraTrees,
        {"min_samples_leaf": 5, "max_features": 0.5},
        {"min_samples_leaf": randint(2, 16), "max_features": uniform(0.2, 0.7)},
        lambda fitted: Forest.from_sklearn(fitted.trees, fitted.threshold),
    )


def _svm(kind: type, c: float) -> Learner:
    return Learner(
        lambda seed, n_features, c, gamma: kind(C=c, gamma=gamma / n_features),
        {"c": c, "gamma": 0.2},
        {"c": loguniform(c / 4, c * 8), "gamma": loguniform(0.05, 0.8)},
        SupportVectorMachine.from_sklearn,
    )


REGRESSORS = {"xtr": _extra_trees(), "svr": _svm(SVR, c=0.3)}
CLASSIFIERS = {
    "xtc": _extra_trees(),
    "svc": _svm(SVC, c=1),
    "maxent": Learner(
        lambda seed, n_features, c: LogisticRegression(C=c, max_iter=1000),
        {"c": 0.05},
        {"c": loguniform(0.005, 2)},
        Linear.from_sklearn,
    ),
}


def stable_features(
    x: np.ndarray, target: np.ndarray, speakers: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """Return the columns that a randomized lasso often selects, on halves of the speakers."""
    (ids, speaker_of_row), votes = np.unique(speakers, return_inverse=True), np.zeros(x.shape[1])
    for _ in range(SUBSAMPLES):
        rows = np.isin(speaker_of_row, rng.choice(len(ids), (len(ids) + 1) // 2, replace=False))
        scaled = (x[rows] - x[rows].mean(0)) * rng.choice([WEAKNESS, 1], x.shape[1])
        centred = target[rows] - target[rows].mean()
        if max_penalty := np.abs(scaled.T @ centred).max() / rows.sum():
            votes += _lasso(scaled, centred, PENALTY * max_penalty) != 0
    ranked = np.argsort(-votes, kind="stable")
    stable = (votes >= STABILITY_THRESHOLD * SUBSAMPLES).sum()
    return sorted(ranked[: max(MIN_FEATURES, stable)].tolist())


def _lasso(x: np.ndarray, target: np.ndarray, penalty: float) -> np.ndarray:
    unchecked = {"check_input": False, "precompute": False}
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        path = lasso_path(np.asfortranarray(x), target, alphas=[penalty], tol=1e-3, **unchecked)
    return path[1][:, 0]


def tune(
    learner: Learner,
    x: np.ndarray,
    columns: list[int],
    target: np.ndarray,
    folds: Folds,
    candidates: int,
    seed: int,
) -> tuple[FoldEnsemble, np.ndarray]:
    """Return the best candidate's models, and their out-of-fold prediction for each turn.

    A boolean target is tuned for balanced accuracy, and any other for squared error.
    """
    x, classifies = x[:, columns], target.dtype == bool
    drawn = ParameterSampler(learner.distributions, candidates - 1, random_state=seed)
    tried = []
    for parameters in [learner.defaults, *drawn]:
        members, held_out = [], np.empty(len(x))
        for train, test in folds:
            model = learner.make(seed, len(columns), **parameters)
            weights = compute_sample_weight("balanced", target[train]) if classifies else None
            members.append(learner.export(model.fit(x[train], target[train], weights)))
            held_out[test] = members[-1].predict(x[test])
        if classifies:
            score = balanced_accuracy_score(target, held_out > 0)
        else:
            score = -np.square(held_out - target).mean()
        tried.append((score, members, held_out))
    _, members, held_out = max(tried, key=lambda result: result[0])
    return FoldEnsemble(columns=columns, members=members), held_out
