"""A fitted quality estimator."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from pydantic import ConfigDict, Field

from talkprint.quality.corpus_wer import CountModel
from talkprint.quality.features import FeatureSet
from talkprint.quality.features.tags import TagModel
from talkprint.quality.models import FoldEnsemble, Linear, RankScaler, sigmoid
from talkprint.quality.word_model import WordModel
from talkprint.storage.fitted_models import Saved, Stored

STAND_IN_WARNING = (
    "An estimator that was trained on a stand-in reference, drawn from the systems' consensus, can "
    "only guess at the errors that all systems share."
)
TURNS_PER_BATCH = 5000
ByMethod = dict[str, np.ndarray]  # each method's output for every turn


class Stack(Stored):
    """The stacked classifier for one threshold τ. A turn is good if its WER is at most τ."""

    tau: float
    classifiers: dict[str, FoldEnsemble]
    favourite: str  # the base method that did best in cross-validation
    stacker: Linear  # combines the base methods' scores, with both classes weighted equally
    calibration: Linear  # from the stacker's score to the log odds of good


@dataclass(frozen=True)
class Predictions:
    scores: dict[float, ByMethod]  # by τ; a score above 0 means good
    p_good: dict[float, np.ndarray]  # by τ
    predicted_wer: np.ndarray  # from the models alone
    expected_wer: np.ndarray  # with the insertions of a looping decoder added


class Estimator(Stored):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    tag_model: TagModel | None  # the feature set `consensus` has none
    word_model: WordModel | None  # the paper's feature sets have none
    scaling: RankScaler
    regressors: dict[str, FoldEnsemble]
    stacks: list[Stack] = Field(alias="judges")
    expectation: Linear  # predicts the WER from the regressors' WERs and the stacks' probabilities
    totals: CountModel
    turns: int
    longest_seconds: float

    def has_features_in(self, turns: pl.DataFrame) -> bool:
        words = self.word_model
        if words and not {*words.cues, *words.context.features} <= {*turns.columns}:
            return False
        return {*self.scaling.features} <= {*self.add_features(turns.clear()).columns}

    def add_features(self, turns: pl.DataFrame) -> pl.DataFrame:
        turns = self.tag_model.add_features(turns) if self.tag_model else turns
        return self.word_model.add_features(turns) if self.word_model else turns

    def predict(self, turns: pl.DataFrame) -> Predictions:
        batches = [
            self.scaling.apply(self.add_features(turns.slice(first, TURNS_PER_BATCH)))
            for first in range(0, len(turns) or 1, TURNS_PER_BATCH)
        ]

        def outputs(models: dict[str, FoldEnsemble]) -> ByMethod:
            return {name: np.hstack([m.predict(x) for x in batches]) for name, m in models.items()}

        wers = outputs(self.regressors)
        scores, p_good = {}, {}
        for stack in self.stacks:
            base = base_scores(stack.tau, wers, outputs(stack.classifiers))
            stacked = stack.stacker.predict(np.column_stack(list(base.values())))
            scores[stack.tau] = base | {"stacking": stacked}
            p_good[stack.tau] = sigmoid(stack.calibration.predict(stacked[:, None]))
        wer = self.expectation.predict(np.column_stack([*wers.values(), *p_good.values()]))
        wer = wer.clip(0, 1)
        return Predictions(scores, p_good, wer, self.totals.add_loop_insertions(turns, wer))


def base_scores(tau: float, wers: ByMethod, classifier_scores: ByMethod) -> ByMethod:
    """Return the scores of all five base methods. A regressor's is τ minus its predicted WER."""
    return {method: tau - wer for method, wer in wers.items()} | classifier_scores


class SystemEstimators(Saved):
    estimators: dict[FeatureSet, Estimator]  # the largest feature set first
    obstacle: str | None = None  # why there are none: what the training data lacked

    def best_for(self, turns: pl.DataFrame) -> Estimator | None:
        return next((e for e in self.estimators.values() if e.has_features_in(turns)), None)
