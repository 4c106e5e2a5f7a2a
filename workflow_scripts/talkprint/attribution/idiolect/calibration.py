"""Convert a score to a log10 likelihood ratio, by a line that depends on both word counts."""

from typing import Self

import numpy as np

from talkprint.storage.fitted_models import Array, Stored

NEUTRAL_SHARE, MIN_NEUTRAL, SEPARATION_RANGE = 0.41, 0.1, (0.05, 1.2)
KNEE, GAIN, OFFSET = 2.7, 2.2, 0.93
OLD_KNEE, OLD_GAIN = 2.3, 1.65  # of a recipe that does not use coherence


def length_terms(words_a: np.ndarray, words_b: np.ndarray, limits: tuple[float, float]) -> list:
    """Return the regressors of the offset. The slope uses all but the last of them."""
    centre = np.sqrt(limits[0] * limits[1])
    log_a, log_b = (np.log(np.clip(words, *limits) / centre) for words in (words_a, words_b))
    mean = (log_a + log_b) / 2
    return [np.ones_like(mean), mean, abs(log_a - log_b), mean**2]


class ErrorRates(Stored):
    """How often the ratio is on the wrong side of 1, for held-out texts of about `words` words."""

    words: int
    misses: float  # the share of same-speaker pairs with a ratio below 1
    false_alarms: float
    positives: int
    negatives: int


class Calibration(Stored):
    slope: Array
    offset: Array
    word_range: tuple[float, float]
    bounds: tuple[float, float]  # the strongest log10 ratios that the held-out pairs can support
    speakers: int
    error_rates: list[ErrorRates] = []  # noqa: RUF012

    def line(self, words_a: np.ndarray, words_b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        terms = length_terms(words_a, words_b, self.word_range)
        slope, offset = (
            sum(weight * term for weight, term in zip(weights.tolist(), terms, strict=False))
            for weights in (self.slope, self.offset)
        )
        return np.maximum(slope, 1e-3), np.asarray(offset)

    def log10_lr(self, scores: np.ndarray, words_a: np.ndarray, words_b: np.ndarray) -> np.ndarray:
        slope, offset = self.line(words_a, words_b)
        return np.where((words_a > 0) & (words_b > 0), slope * scores + offset, 0)

    def bounded(self, log10_lr: np.ndarray) -> np.ndarray:
        return np.clip(log10_lr, *self.bounds)

    def rates_near(self, words: int) -> ErrorRates:
        return min(self.error_rates, key=lambda rates: abs(np.log(rates.words / words)))


class AdaptedCalibration(Calibration):
    """A calibration carried over to a corpus without labels. It is never saved."""

    separation: float  # how distinctive the speakers are there, where the train speakers have 1
    gain: float | None  # the slope there, as a multiple of the fitted one

    @classmethod
    def of(
        cls, fitted: Calibration, words: np.ndarray, halves_score: float, coherence: float | None
    ) -> Self:
        """`words`, `halves_score` and `coherence` are those of the corpus's sides."""
        slope, offset = fitted.line(words, words)
        neutral = max(float(np.mean(-offset / slope)), MIN_NEUTRAL)  # the score whose ratio is 1
        separation = float(np.clip(NEUTRAL_SHARE * halves_score / neutral, *SEPARATION_RANGE))
        # Halves share a topic, so they alone would overrate long sides that have few habits.
        gain = coherence and GAIN * coherence * float(separation / slope.mean()) ** 0.5
        return cls(**dict(fitted), separation=separation, gain=gain)

    def log10_lr(self, scores: np.ndarray, words_a: np.ndarray, words_b: np.ndarray) -> np.ndarray:
        """Pooling inflates the score of a linked pair, right or wrong, so high scores are bent."""
        slope, offset = self.line(words_a, words_b)
        if self.gain:
            slope = self.gain * slope
            ratios = slope * (KNEE * np.arcsinh(scores / KNEE) - OFFSET * slope)
        else:
            line = slope * OLD_KNEE * np.arcsinh(scores / OLD_KNEE) + self.separation * offset
            ratios = OLD_GAIN * self.separation**0.5 * line
        return np.where((words_a > 0) & (words_b > 0), ratios, 0)
