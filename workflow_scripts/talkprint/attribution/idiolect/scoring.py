"""A fitted model, made ready for one corpus: adapted to its sides, or else trusted less."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from talkprint.attribution.idiolect.adaptation import AdaptedSpace, adapt
from talkprint.attribution.idiolect.calibration import AdaptedCalibration, Calibration
from talkprint.attribution.idiolect.domain_check import trust_in_corpus
from talkprint.attribution.idiolect.features import Speech, Weights
from talkprint.attribution.idiolect.model import Idiolect, Sides, pair_scores, trial_scores
from talkprint.attribution.idiolect.neighbours import pooled
from talkprint.attribution.idiolect.space import Points
from talkprint.stats import Floats


@dataclass(frozen=True)
class Scorer:
    """It is given texts alone, so no speaker, call or trial can reach a score."""

    model: Idiolect
    background: Sequence[Speech]
    space: AdaptedSpace | None

    @classmethod
    def of(cls, model: Idiolect, background: Sequence[Speech], adapts: bool = True) -> Self:
        if not (adapts and model.space):
            return cls(model, background, None)
        return cls(
            model, background, adapt(model.space, model.speakers, background, model.settings)
        )

    @property
    def adapted(self) -> bool:
        return self.space is not None

    @cached_property
    def calibration(self) -> Calibration | None:
        fitted, space = self.model.calibration, self.space
        if not (fitted and space):
            return fitted
        coherence = space.coherence if self.model.settings.uses_coherence else None
        return AdaptedCalibration.of(fitted, space.words, space.halves_score, coherence)

    @cached_property
    def trust(self) -> float:
        """The factor by which the log ratios of an unadapted model are shrunk."""
        model = self.model
        if self.adapted or not model.settings.shrinks or not model.space:
            return 1.0
        return trust_in_corpus(model.usual, model.space, self.background)

    def embed(self, sides: Sequence[Speech], weights: Weights = None, pool: bool = True) -> Points:
        """Embed all sides of a corpus at once: if adapted, each vector depends on the others."""
        assert self.model.space
        points = (self.space or self.model.space).embed(sides, weights)
        return pooled(points, self.model.settings.second_pull) if self.adapted and pool else points

    def score_pairs(self, points: Points, others: Points) -> np.ndarray:
        return pair_scores(points, others, self.calibration)

    def score_trials(self, sides: Sides, trials: pl.DataFrame, weights: Weights = None) -> Floats:
        if not self.model.space or not sides:
            return np.full(len(trials), np.nan)
        points = self.embed(list(sides.values()), weights)
        return trial_scores(points, sides, trials, self.calibration)

    def ratios(self, scores: Floats) -> Floats:
        """Return the log10 ratios to report. They are NaN if the model is uncalibrated."""
        return (
            self.calibration.bounded(scores) * self.trust if self.calibration else scores * np.nan
        )
