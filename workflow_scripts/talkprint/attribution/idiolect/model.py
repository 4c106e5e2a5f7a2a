"""The fitted idiolect model, as a study saves it, and the scoring of trials with it."""

import numpy as np
import polars as pl
from pydantic import Field

from talkprint.attribution.idiolect.calibration import Calibration
from talkprint.attribution.idiolect.domain_check import DomainNorms
from talkprint.attribution.idiolect.features import Weights
from talkprint.attribution.idiolect.files import model_file as model_file
from talkprint.attribution.idiolect.recipes import LATEST, RECIPES, Recipe
from talkprint.attribution.idiolect.space import Points, Space
from talkprint.attribution.idiolect.speech import Speech, speech_in_calls
from talkprint.attribution.vectors import Vectors, fill_uncovered
from talkprint.stats import Floats
from talkprint.storage.fitted_models import Saved

Sides = dict[int, Speech]  # by the side's index, ascending
TIE_DECIMALS = 4  # equal texts must tie, in whatever order single precision summed them


def speech_by_side(
    turns: pl.DataFrame, sides: pl.DataFrame, skip_turns: int, drops_echoes: bool = True
) -> Sides:
    """Return the words of each transcribed side, without its opening turns."""
    indices = {(call, side): n for n, call, side in sides.select("index", "call", "side").rows()}
    turns = turns.drop_nulls("text").join(sides, on="call", how="semi")
    spoken = {
        indices[call, side]: speech
        for call, by_side in speech_in_calls(turns, skip_turns, drops_echoes)
        for side, speech in by_side.items()
        if (call, side) in indices
    }
    return dict(sorted(spoken.items()))


def pair_scores(points: Points, others: Points, calibration: Calibration | None) -> np.ndarray:
    scores, words = points.scores(others), (points.words[:, None], others.words[None])
    return calibration.log10_lr(scores, *words) if calibration else scores


def trial_scores(
    points: Points, sides: Sides, trials: pl.DataFrame, calibration: Calibration | None
) -> Floats:
    """Return each trial's log10 ratio, or else its raw score. It is NaN if a side is missing."""
    vectors = Vectors.of(sides, points.vectors)
    covered, *rows = vectors.rows(trials)
    cosines = vectors.products(trials)[covered]
    scores = np.mean([(cosines - points.cohort_mean[r]) / points.cohort_std[r] for r in rows], 0)
    if calibration:
        scores = calibration.log10_lr(scores, *(points.words[r] for r in rows))
    return fill_uncovered(scores.round(TIE_DECIMALS), covered)


class Idiolect(Saved):
    """A fitted model. Too few train speakers leave it without a calibration, or even a space."""

    space: Space | None = None
    calibration: Calibration | None = None
    usual: list[DomainNorms] = []  # noqa: RUF012
    speakers: int  # the number of speakers with several train sides
    synthetic: bool = False  # fitted on the demo's synthetic calls
    simulated: bool = False  # fitted on transcripts with simulated errors
    borrowed_from: str | None = None  # the study that fitted it, if this one did not
    recipe: int = Field(1, ge=1, le=LATEST)

    @property
    def settings(self) -> Recipe:
        return RECIPES[self.recipe]

    def score_pairs(self, points: Points, others: Points) -> np.ndarray:
        """Return the log10 likelihood ratio of each pair, or its raw score if uncalibrated."""
        return pair_scores(points, others, self.calibration)

    def score_trials(self, sides: Sides, trials: pl.DataFrame, weights: Weights = None) -> Floats:
        """Score each trial as `score_pairs` would, with NaN where a side is missing."""
        if not self.space or not sides:
            return np.full(len(trials), np.nan)
        points = self.space.embed(list(sides.values()), weights)
        return trial_scores(points, sides, trials, self.calibration)
