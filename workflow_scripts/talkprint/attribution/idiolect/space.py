"""Embed sides by their feature counts, and score pairs of embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from talkprint.attribution.idiolect.features import Speech, Vocabulary, Weights, batches
from talkprint.storage.fitted_models import Array, Stored

Matrix = NDArray[np.floating]
SIDES_PER_BATCH, ROWS_IN_CACHE = 500, 16


@dataclass(frozen=True)
class FeatureCounts:
    counts: Matrix  # a row for each side
    words: Matrix
    turns: Matrix

    @classmethod
    def of(cls, sides: Sequence[Speech], vocabulary: Vocabulary, weights: Weights = None) -> Self:
        sizes = [(side.words, len(side.lengths)) for side in sides]
        if weights is not None:
            sizes = [(np.dot(w, s.lengths), np.sum(w)) for s, w in zip(sides, weights, strict=True)]
        words, turns = np.array(sizes, np.float32).reshape(-1, 2).T
        return cls(vocabulary.count_each(sides, weights), words, turns)

    def __add__(self, other: Self) -> "FeatureCounts":
        return FeatureCounts(
            self.counts + other.counts, self.words + other.words, self.turns + other.turns
        )

    def only(self, columns: np.ndarray) -> "FeatureCounts":
        return FeatureCounts(self.counts.take(columns, axis=1), self.words, self.turns)

    @property
    def rates(self) -> Matrix:
        return self.counts.sum(0) / (self.words + self.turns).sum()

    def log_ratios(self, rates: Matrix, prior: float) -> Matrix:
        """Return the smoothed log ratio of each count to its expected value for a side so long."""
        ratios = np.empty_like(self.counts)
        for rows in batches(len(ratios), ROWS_IN_CACHE):
            expected = np.outer(self.words[rows] + self.turns[rows], rates)
            np.log((self.counts[rows] + prior) / (expected + prior), out=ratios[rows])
        return ratios

    def covariates(self, word_range: tuple[float, float]) -> Matrix:
        """Return regressors for word count and turn length, which mostly reflect the call."""
        amount = np.log(self.words.clip(*word_range))
        length = np.log(np.maximum(self.words, 1) / np.maximum(self.turns, 1))
        return np.column_stack([np.ones_like(amount), amount, amount**2, length]).astype(np.float32)


def column_products(a: Matrix, b: Matrix) -> Matrix:
    """Return the mean of `a * b` in each column."""
    return np.einsum("ij,ij->j", a, b) / len(a)


def unit(rows: Matrix) -> Matrix:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def compensate(rows: Matrix, directions: Matrix, shares: Matrix) -> Matrix:
    """Remove a share of each nuisance direction, and normalise to unit length."""
    removed = (rows @ directions.T * shares) @ directions
    return unit(np.subtract(rows, removed, out=removed))


@dataclass(frozen=True)
class Points:
    """Embedded sides, with the mean and standard deviation of their cosines with the cohort."""

    vectors: Matrix
    cohort_mean: Matrix
    cohort_std: Matrix
    words: Matrix

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(values[rows] for values in vars(self).values()))

    def scores(self, others: "Points") -> Matrix:
        """Return the symmetrically normalised cosine (s-norm) of each side with each other one."""
        return self.normalise(self.vectors @ others.vectors.T, others)

    def normalise(self, cosines: Matrix, others: "Points") -> Matrix:
        scores = np.empty_like(cosines)
        for rows in batches(len(scores), ROWS_IN_CACHE):
            z_norm = (cosines[rows] - self.cohort_mean[rows, None]) / self.cohort_std[rows, None]
            scores[rows] = (z_norm + (cosines[rows] - others.cohort_mean) / others.cohort_std) / 2
        return scores


class Space(Stored):
    vocabulary: Vocabulary
    rates: Array  # each feature's mean count per word or turn
    word_range: tuple[float, float]
    trend: Array  # each feature's regression coefficients on `FeatureCounts.covariates`
    scales: Array  # the square root of each feature's weight
    directions: Array  # the nuisance directions, along which one speaker's sides differ
    shares: Array  # the share of each direction that is removed
    cohort: Array  # embedded train sides, for score normalisation
    prior_count: float = 5  # older models have neither of these two
    limits: Array | None = None  # the largest size of each feature's residual

    def residuals(self, counts: FeatureCounts) -> Matrix:
        """Return how far each count is from what is usual in a side of that length."""
        values = counts.log_ratios(self.rates, self.prior_count)
        covariates = counts.covariates(self.word_range)
        for rows in batches(len(values), ROWS_IN_CACHE):
            values[rows] -= covariates[rows] @ self.trend
        return values if self.limits is None else values.clip(-self.limits, self.limits, out=values)

    def weighted(self, kept: np.ndarray, scales: Matrix) -> "Space":
        """Return a space of these features alone, with no directions or cohort."""
        return Space(
            vocabulary=Vocabulary(words=self.vocabulary.words, keys=self.vocabulary.keys[kept]),
            rates=self.rates[kept],
            word_range=self.word_range,
            trend=self.trend[:, kept],
            scales=scales,
            directions=np.zeros((0, len(kept)), np.float32),
            shares=np.zeros(0, np.float32),
            cohort=np.zeros((0, len(kept)), np.float16),
            prior_count=self.prior_count,
            limits=None if self.limits is None else self.limits[kept],
        )

    def scaled(self, counts: FeatureCounts) -> Matrix:
        scaled = self.residuals(counts)
        scaled *= self.scales
        scaled[counts.words == 0] = 0  # an empty side has a cosine of 0 with every other
        return scaled

    def vectors(self, counts: FeatureCounts) -> Matrix:
        return compensate(self.scaled(counts), self.directions, self.shares)

    def embed(self, sides: Sequence[Speech], weights: Weights = None) -> Points:
        vectors = np.zeros((len(sides), len(self.scales)), np.float32)
        mean, std, words = np.zeros((3, len(sides)), np.float32)
        cohort = self.cohort.astype(np.float32)
        for rows in batches(len(sides), SIDES_PER_BATCH):
            counts = FeatureCounts.of(sides[rows], self.vocabulary, weights and weights[rows])
            vectors[rows] = self.vectors(counts)
            cosines = vectors[rows] @ cohort.T
            mean[rows], std[rows], words[rows] = cosines.mean(1), cosines.std(1), counts.words
        return Points(vectors, mean, np.where(std > 1e-4, std, 1), words)
