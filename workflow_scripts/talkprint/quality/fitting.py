"""Fit an estimator. Scaling, feature selection and tuning see only the training turns."""

import numpy as np
import polars as pl
from sklearn import config_context
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from talkprint.config import QualitySettings
from talkprint.quality.corpus_wer import CountModel
from talkprint.quality.estimator import ByMethod, Estimator, Stack, base_scores
from talkprint.quality.features import PAPER_SETS, FeatureSet, columns_in
from talkprint.quality.features.tags import TagModel
from talkprint.quality.learners import CLASSIFIERS, REGRESSORS, Learner, stable_features, tune
from talkprint.quality.models import FoldEnsemble, Linear, RankScaler, sigmoid
from talkprint.quality.word_model import WordModel

FOLDS = 5
STACKER_C = 0.02  # strong regularisation, because the base methods' scores are highly correlated


def data_shortage(turns: pl.DataFrame, tau: float | None, minimum: int, split: str) -> str | None:
    """Say why the turns are too few for classification at τ, or for regression if τ is None."""
    scored = turns.drop_nulls("wer")
    classes = {"scored": scored}
    if tau is not None:
        good = pl.col("wer") <= tau
        classes = {"good": scored.filter(good), "bad": scored.filter(~good)}
    for label, members in classes.items():
        if len(members) < minimum:
            return f"too few {label} {split} turns: {len(members)} of the {minimum} needed"
        if members["unit"].n_unique() < 2:
            return f"all {label} {split} turns are from one speaker"
    return None


def without_search(settings: QualitySettings) -> QualitySettings:
    """A search would only tune the methods to a stand-in's noise, or to a dozen features."""
    return settings.model_copy(update={"search": 1})


@config_context(skip_parameter_validation=True)  # which takes longer than growing a tree
def fit(
    train: pl.DataFrame, feature_set: FeatureSet, settings: QualitySettings, seed: int
) -> Estimator:
    """Fit the base methods on speaker-disjoint folds, and the rest on their out-of-fold outputs."""
    turns = train.drop_nulls("wer")
    wer, speakers = turns["wer"].to_numpy(), turns["unit"].to_numpy()
    rng = np.random.default_rng(seed)
    splitter = GroupKFold(min(FOLDS, turns["unit"].n_unique()), shuffle=True, random_state=seed)
    folds = list(splitter.split(wer, groups=speakers))

    tag_model, word_model = TagModel.fit(turns["tags"]) if "tags" in turns else None, None
    features = tag_model.add_features(turns) if tag_model else turns
    word_columns = columns_in(feature_set, turns.columns, by_word=True)
    if word_columns and feature_set not in PAPER_SETS:
        turn_columns, held_out = columns_in(feature_set, turns.columns), [rows for _, rows in folds]
        word_model, features = WordModel.fit(features, word_columns, turn_columns, held_out)
    scaling = RankScaler.fit(features, columns_in(feature_set, features.columns))
    x = scaling.apply(features)

    def fit_methods(
        learners: dict[str, Learner], target: np.ndarray
    ) -> tuple[dict[str, FoldEnsemble], ByMethod]:
        columns = stable_features(x, target.astype(float), speakers, rng)
        models, outputs, candidates = {}, {}, settings.search
        for name, learner in learners.items():
            models[name], outputs[name] = tune(learner, x, columns, target, folds, candidates, seed)
        return models, outputs

    regressors, wers = fit_methods(REGRESSORS, wer.clip(0, 1))
    stacks, probabilities = [], []
    for tau in settings.tau:
        good = wer <= tau
        fold_lacks_class = any(len(set(good[rows])) < 2 for rows, _ in folds)
        if fold_lacks_class or data_shortage(turns, tau, settings.min_examples, "train"):
            continue
        classifiers, scores = fit_methods(CLASSIFIERS, good)
        stack, p_good = _fit_stack(tau, classifiers, base_scores(tau, wers, scores), good)
        stacks.append(stack)
        probabilities.append(p_good)

    # The signs ensure that a regressor's WER raises the prediction, and P(good) lowers it.
    inputs = np.column_stack([*wers.values(), *probabilities])
    signs = np.repeat([1, -1], [len(wers), len(probabilities)])
    fitted = LinearRegression(positive=True).fit(inputs * signs, wer.clip(0, 1))
    expectation = Linear(weights=fitted.coef_ * signs, bias=fitted.intercept_)
    predicted_wer = expectation.predict(inputs).clip(0, 1)
    estimator = Estimator(
        tag_model=tag_model,
        word_model=word_model,
        scaling=scaling,
        regressors=regressors,
        stacks=stacks,
        expectation=expectation,
        totals=CountModel.fit(turns, predicted_wer, seed),
        turns=len(turns),
        longest_seconds=turns["signal.duration"].to_numpy().max(),
    )
    if len(empty_references := train.filter(pl.col("wer").is_null())):
        # Such a turn has no WER to learn from, but its insertions count in the pooled WER.
        predicted_wer = np.append(predicted_wer, estimator.predict(empty_references).predicted_wer)
        totals = CountModel.fit(pl.concat([turns, empty_references]), predicted_wer, seed)
        return estimator.model_copy(update={"totals": totals})
    return estimator


def _fit_stack(
    tau: float, classifiers: dict[str, FoldEnsemble], base: ByMethod, good: np.ndarray
) -> tuple[Stack, np.ndarray]:
    """Return the stacked classifier, and its probability that each training turn is good."""
    scores = np.column_stack(list(base.values()))
    centre, scale = scores.mean(0), np.maximum(scores.std(0), 1e-6)
    maxent = LogisticRegression(C=STACKER_C)
    maxent.fit((scores - centre) / scale, good, compute_sample_weight("balanced", good))
    weights = maxent.coef_[0] / scale
    stacker = Linear(weights=weights, bias=maxent.intercept_[0] - centre @ weights)
    stacked = stacker.predict(scores)[:, None]
    calibration = Linear.from_sklearn(LogisticRegression(C=10).fit(stacked, good))
    best = max(base, key=lambda method: balanced_accuracy_score(good, base[method] > 0))
    stack = Stack(
        tau=tau, classifiers=classifiers, favourite=best, stacker=stacker, calibration=calibration
    )
    return stack, sigmoid(calibration.predict(stacked))
