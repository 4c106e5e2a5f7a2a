"""Estimate the WER of many turns together, from the WER predicted for each."""

from statistics import NormalDist
from typing import Self

import numpy as np
import polars as pl

from talkprint.quality.models import Linear
from talkprint.stats import ALPHA, Resampling, ratio
from talkprint.storage.fitted_models import Stored
from talkprint.storage.tables import Row


class SpeakerBootstrap:
    def __init__(self, turns: pl.DataFrame, resampling: Resampling) -> None:
        speakers, self._speaker_of_turn = np.unique(turns["unit"].to_numpy(), return_inverse=True)
        self._counts = resampling.counts(len(speakers))

    def sums(self, *columns: np.ndarray) -> np.ndarray:
        """Return a row for each column: its sum over the turns, then its sum in each resample."""
        return np.array([np.bincount(self._speaker_of_turn, x) for x in columns]) @ self._counts


def _length_features(turns: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return predictors of the reference's length, and the excess words of a looping decoder."""
    columns = ("textual.words", "heard_words", "signal.duration")
    hypothesis_words, aligner_words, seconds = turns.select(columns).to_numpy().astype(float).T
    plausible = np.minimum(hypothesis_words, 2 * aligner_words + 2)
    return np.column_stack([plausible, aligner_words, seconds]), hypothesis_words - plausible


def _fit_counts(x: np.ndarray, counts: np.ndarray) -> Linear:
    """Fit non-negative weights that give the true total. With no intercept, any length suits."""
    from scipy.optimize import nnls  # slow to import, and planning imports this module

    weights = nnls(x, counts)[0]
    return Linear(weights=weights * counts.sum() / ((x @ weights).sum() or 1), bias=0)


class CountModel(Stored):
    """Converts the turns' predicted WERs into counts of errors and of reference words."""

    words: Linear
    errors: Linear
    spread: float  # the standard error of the pooled estimate on the training speakers
    speakers: int

    @classmethod
    def fit(cls, turns: pl.DataFrame, predicted_wer: np.ndarray, seed: int) -> Self:
        """Fit to out-of-fold predictions, from models that did not train on the turn's speaker."""
        errors, words = turns.select("errors", "words").to_numpy().astype(float).T
        lengths, excess = _length_features(turns)
        word_model = _fit_counts(lengths, words)
        expected_words = word_model.predict(lengths)
        raw_errors = predicted_wer * expected_words
        # Each excess word is one insertion. Training sets hold too few loops to learn that weight.
        scale = _fit_counts(raw_errors[:, None], (errors - excess).clip(0)).weights
        error_model = Linear(weights=np.append(scale, 1), bias=0)
        expected_errors = error_model.predict(np.column_stack([raw_errors, excess]))
        bootstrap = SpeakerBootstrap(turns, Resampling(seed=seed))
        sums = bootstrap.sums(errors, words, expected_errors, expected_words)
        spread = np.nanstd(ratio(sums[0], sums[1]) - ratio(sums[2], sums[3]))
        speakers = turns["unit"].n_unique()
        return cls(words=word_model, errors=error_model, spread=spread, speakers=speakers)

    def add_loop_insertions(self, turns: pl.DataFrame, predicted_wer: np.ndarray) -> np.ndarray:
        """Add the excess words to each WER: a loop is fluent and confident, so models miss it."""
        lengths, excess = _length_features(turns)
        return np.minimum(1, predicted_wer + excess / np.maximum(self.words.predict(lengths), 1))

    def pooled_wer(self, turns: pl.DataFrame, predicted_wer: np.ndarray) -> Row:
        """Return the expected errors over the expected reference words, with an interval."""
        lengths, excess = _length_features(turns)
        words = self.words.predict(lengths)
        errors = self.errors.predict(np.column_stack([predicted_wer * words, excess]))
        estimate = float(errors.sum() / words.sum()) if words.sum() else None
        speakers = turns["unit"].n_unique()
        # Two variances add up: from sampling the training speakers, and from sampling these.
        quantile = NormalDist().inv_cdf(1 - ALPHA / 2)
        margin = float(quantile * self.spread * np.sqrt(1 + self.speakers / speakers))
        return {
            "estimated_wer": estimate,
            "estimated_wer_low": None if estimate is None else max(0.0, estimate - margin),
            "estimated_wer_high": None if estimate is None else estimate + margin,
            "turns": len(turns),
            "speakers": speakers,
        }
