"""Quality estimation from text alone, with one estimator for all systems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from talkprint.config import QualitySettings
from talkprint.errors import UserError
from talkprint.quality.corpus_wer import SpeakerBootstrap
from talkprint.quality.estimator import Estimator, Predictions
from talkprint.quality.evaluation import balanced_accuracies, sample_turns
from talkprint.quality.examples import scored_split
from talkprint.quality.features import CONSENSUS
from talkprint.quality.files import NO_TEXT_ESTIMATORS, STAND_IN, text_estimators_file
from talkprint.quality.fitting import data_shortage, fit, without_search
from talkprint.quality.models import sigmoid
from talkprint.quality.review import NO_INTERVAL, pooled_wer, worst_first
from talkprint.quality.text_examples import TextExamples
from talkprint.stats import Resampling
from talkprint.storage.fitted_models import Saved, Stored
from talkprint.storage.tables import Row

REFERENCES = "references"  # of all systems' turns together


class TextEstimator(Stored):
    trained_on: str
    stand_in: bool
    estimator: Estimator | None
    obstacle: str | None  # why there is none

    @classmethod
    def fit(cls, train: pl.DataFrame, stand_in: bool, settings: QualitySettings, seed: int) -> Self:
        obstacle = data_shortage(train, None, settings.min_examples, "train")
        return cls(
            trained_on=STAND_IN if stand_in else REFERENCES,
            stand_in=stand_in,
            estimator=None if obstacle else fit(train, "consensus", without_search(settings), seed),
            obstacle=obstacle,
        )

    @classmethod
    def on_stand_in(
        cls, examples: TextExamples, turns: pl.DataFrame, settings: QualitySettings, seed: int
    ) -> Self:
        """Fit to these rows of `examples.table`, with no reference."""
        drawn = examples.with_drawn_errors(turns, settings.max_turns, seed)
        return cls.fit(drawn, True, settings, seed)

    def apply(self, turns: pl.DataFrame) -> "Judgement":
        if not self.estimator:
            return Judgement(self, turns, None)
        predictions = self.estimator.predict(turns)
        # How common bad turns are differs by system, so both kinds count equally.
        balanced = {tau: sigmoid(own["stacking"]) for tau, own in predictions.scores.items()}
        return Judgement(self, turns, replace(predictions, p_good=balanced))


@dataclass(frozen=True)
class Judgement:
    """What an estimator says of some turns, as rows of the result tables."""

    source: TextEstimator
    turns: pl.DataFrame
    predictions: Predictions | None

    def pooled_wer(self) -> Row:
        if not (self.source.estimator and self.predictions):
            return {"estimated_wer": None, "turns": len(self.turns), "warning": None}
        row = pooled_wer(self.source.estimator, self.turns, self.predictions, self.source.stand_in)
        return row | NO_INTERVAL  # the vote flatters some systems, by more than one would show

    def worst_first(self, tau: float | None = None) -> pl.DataFrame:
        """Each τ but the one that `label` is for gets a column `label_at_<τ>`."""
        if not (self.source.estimator and self.predictions):
            return pl.DataFrame()
        tau = next(iter(self.predictions.p_good), None) if tau is None else tau
        others = [
            pl.Series(f"label_at_{t:g}", own >= 0.5).replace_strict({True: "good", False: "bad"})
            for t, own in self.predictions.p_good.items()
            if t != tau
        ]
        turns, further = self.turns.with_columns(others), [labels.name for labels in others]
        return worst_first(
            turns, self.source.estimator, self.predictions, tau, [*further, "position"]
        )

    def accuracies(self, settings: QualitySettings, resampling: Resampling) -> Iterator[Row]:
        """Yield the rows of `quality.csv`, for the turns that have a real reference."""
        estimator, scored = self.source.estimator, self.turns["wer"].is_not_null().to_numpy()
        test, stacks = self.turns.filter(scored), estimator.stacks if estimator else []
        bootstrap = SpeakerBootstrap(test, resampling)
        for tau in settings.tau:
            stack = next((stack for stack in stacks if stack.tau == tau), None)
            note = (
                self.source.obstacle
                or (None if stack else "too few good or bad train turns")
                or data_shortage(test, tau, settings.min_examples, "test")
            )
            by_draw = []
            if stack and self.predictions and not note:
                scores = self.predictions.scores[tau]
                by_draw = [(stack, {method: own[scored] for method, own in scores.items()})]
            # Either constant answer has a balanced accuracy of 0.5, so the majority is moot.
            for row in balanced_accuracies(by_draw, tau, True, test, bootstrap):
                yield {"tau": tau, "features": CONSENSUS, **row, "note": note}


class TextEstimators(Saved):
    study: str
    synthetic: bool
    normalizer: str
    language: str | None
    fitted: list[TextEstimator]  # the one trained on references first

    @classmethod
    def of_study(cls, results: Path) -> Self:
        if not (path := text_estimators_file(results)).is_file():
            raise UserError(f"{results} {NO_TEXT_ESTIMATORS}")
        return cls.read(path)

    def lent(self) -> TextEstimator:
        """Return the best one, under the name that it has in another study."""
        best = most_able(self.fitted)
        return best.model_copy(update={"trained_on": f"{self.study}/{best.trained_on}"})


def most_able(estimators: list[TextEstimator]) -> TextEstimator:
    """Return the first of those that label turns at the most thresholds."""
    return max(estimators, key=lambda own: len(own.estimator.stacks) if own.estimator else -1)


def fit_text_estimators(
    examples: TextExamples, turns: pl.DataFrame, settings: QualitySettings, seed: int
) -> list[TextEstimator]:
    """Fit to the train speakers' references, if there are any, and to the stand-in.

    `turns` is `examples.table` with splits and true errors. Speakers who are tested train nothing.
    """
    untested = turns.join(scored_split(turns, "test"), "unit", "anti", maintain_order="left")
    fitted = [TextEstimator.on_stand_in(examples, untested, settings, seed)]
    if len(referenced := scored_split(turns, "train")):
        train = sample_turns(referenced, settings.max_turns, seed)
        fitted.insert(0, TextEstimator.fit(train, False, settings, seed))
    return fitted
