"""Learn the embedding space from sides with speaker labels. docs/idiolect.md has the formulas."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse

from talkprint.attribution.idiolect import MIN_WORDS
from talkprint.attribution.idiolect.features import Speech, Vocabulary
from talkprint.attribution.idiolect.recipes import LATEST, RECIPES, Recipe
from talkprint.attribution.idiolect.space import (
    FeatureCounts,
    Matrix,
    Space,
    column_products,
    compensate,
    unit,
)
from talkprint.attribution.idiolect.speech import Integers
from talkprint.attribution.trials import UNKNOWN

# Chosen by cross-validation among speakers: see benchmarks/idiolect_folds.py.
MIN_SIDE_SHARE, ENOUGH_SIDES = 0.02, 40  # a feature must occur in this share, or number, of sides
CALL_PENALTY, TOPIC_PENALTY, MIN_SHARE = 0.25, 1.0, 0.015
VARIANCE_POWER = 0.5
ERROR_POWER, ERROR_WEIGHT = 2, 1.5  # how much recognition errors count against a feature
DIRECTIONS, HALVED_AT = 60, 0.013  # a nuisance direction of this variance has its variance halved
COHORT_SIDES, SVD_PASSES = 500, 2
LENGTHS = tuple(MIN_WORDS * 2**n for n in range(7))  # in words, for truncating sides


@dataclass(frozen=True)
class TrainingSet:
    sides: list[Speech]
    corrupted: list[Speech]  # the same sides, with simulated or real errors
    speakers: Integers
    calls: Integers
    topics: Integers

    def subset(self, selected: np.ndarray) -> "TrainingSet":
        sides, corrupted = (list(compress(s, selected)) for s in (self.sides, self.corrupted))
        labels = (ids[selected] for ids in (self.speakers, self.calls, self.topics))
        return TrainingSet(sides, corrupted, *labels)

    @property
    def repeat_speakers(self) -> int:
        return int((np.unique(self.speakers, return_counts=True)[1] > 1).sum())


def _membership(groups: Integers) -> tuple[sparse.csr_array, Integers]:
    """Return the indicator matrix of groups (rows) by sides (columns), and the groups' sizes."""
    known = np.flatnonzero(groups != UNKNOWN)
    _, group, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    shape = len(sizes), len(groups)
    return sparse.csr_array((np.ones(len(known), np.float32), (group, known)), shape), sizes


def _group_covariance(values: Matrix, squares: Matrix, groups: Integers) -> Matrix:
    """Return each feature's covariance between two sides of a group, weighting sides equally."""
    members, sizes = _membership(groups)
    members, sizes = members[sizes > 1], sizes[sizes > 1]
    weights = (1 / (sizes - 1) / max(sizes.sum(), 1)).astype(np.float32)
    return weights @ np.square(members @ values) - (weights @ members) @ squares


def _feature_weights(clean: Matrix, noisy: Matrix, training: TrainingSet) -> Matrix:
    """Weight each feature by the share of its variance due to speakers, not topics or calls.

    Calls count because partners copy each other. No weight is negative, so a habit that two sides
    share never lowers their score.
    """
    squares = np.square(clean)
    variance = squares.mean(0) + 1e-6
    speaker, call, topic = (
        _group_covariance(clean, squares, groups) / variance
        for groups in (training.speakers, training.calls, training.topics)
    )
    share = speaker - CALL_PENALTY * call.clip(0) - TOPIC_PENALTY * topic.clip(0) - MIN_SHARE
    correlation = column_products(clean, noisy) / np.sqrt(variance * (variance_of(noisy) + 1e-6))
    weights = share.clip(0) * correlation.clip(0) ** ERROR_POWER / variance**VARIANCE_POWER
    return weights * (variance > 2e-6)


def variance_of(values: Matrix) -> Matrix:
    return (column_products(values, values) - np.square(values.mean(0))).clip(0)


def main_directions(
    differences: Matrix, sides: int, count: int, passes: int | str = "auto"
) -> tuple[Matrix, Matrix]:
    """Return the main directions of unwanted differences, and how much of each to remove."""
    from sklearn.utils.extmath import randomized_svd  # here, so that `compare` starts quickly

    if not differences.shape[1]:
        return differences[:0], np.zeros(0, np.float32)
    count = min(count, *differences.shape)
    _, strengths, directions = randomized_svd(differences, count, n_iter=passes, random_state=0)
    return directions, 1 - np.sqrt(HALVED_AT / (HALVED_AT + strengths**2 / sides))


def _nuisance_directions(clean: Matrix, noisy: Matrix, speakers: Integers) -> tuple[Matrix, Matrix]:
    members, sizes = _membership(speakers)
    means = members.T @ (members @ clean / sizes[:, None].astype(np.float32))
    differences = np.vstack([clean - means, ERROR_WEIGHT * (noisy - clean)])
    return main_directions(differences, len(clean), DIRECTIONS, SVD_PASSES)


def min_sides(sides: int, share: float = MIN_SIDE_SHARE) -> int:
    """Return how many of so many sides must have a word or a habit, for it to be counted."""
    return int(np.clip(share * sides, 2, ENOUGH_SIDES * share / MIN_SIDE_SHARE))


def word_range_of(whole: FeatureCounts) -> tuple[float, float]:
    return min(LENGTHS[0], float(whole.words.min())), float(whole.words.max())


def length_trend(space: Space, sides: Sequence[Speech], whole: FeatureCounts) -> Matrix:
    """Regress the features on length. Truncated sides extend the regression to short texts."""
    prefixes = [side.truncated(LENGTHS[n % 4]) for n, side in enumerate(sides[::2])]
    parts = whole, FeatureCounts.of(prefixes, space.vocabulary)
    covariates = np.vstack([part.covariates(space.word_range) for part in parts]).astype(float)
    inverse = np.hsplit(np.linalg.pinv(covariates, rcond=1e-6).astype(np.float32), [len(sides)])
    of_whole, of_prefixes = (part.log_ratios(space.rates, space.prior_count) for part in parts)
    return inverse[0] @ of_whole + inverse[1] @ of_prefixes


def unweighted_space(
    sides: Sequence[Speech], vocabulary: Vocabulary, whole: FeatureCounts, recipe: Recipe
) -> tuple[Space, Matrix]:
    """Learn what is usual in these sides, which needs no labels. Also return their residuals."""
    unset = dict.fromkeys(("trend", "scales", "directions", "shares", "cohort"), np.zeros(0))
    space = Space(
        vocabulary=vocabulary,
        rates=whole.rates,
        word_range=word_range_of(whole),
        prior_count=recipe.prior_count,
        **unset,
    )
    space = space.model_copy(update={"trend": length_trend(space, sides, whole)})
    values = space.residuals(whole)
    if recipe.max_deviations is None:
        return space, values
    limits = recipe.max_deviations * np.sqrt(variance_of(values))
    return space.model_copy(update={"limits": limits}), values.clip(-limits, limits, out=values)


class Learner:
    """Count the train sides' habits once, to learn a space from all of the sides or from some."""

    def __init__(self, training: TrainingSet) -> None:
        self._training, sides = training, training.sides
        vocabulary = Vocabulary.fit(sides, min_sides(len(sides)))
        counts = FeatureCounts.of(sides, vocabulary)
        self._all, self._clean = unweighted_space(sides, vocabulary, counts, RECIPES[LATEST])
        self._occurs = counts.counts > 0
        if training.corrupted is not sides:
            counts = FeatureCounts.of(training.corrupted, vocabulary)
        self._noisy = self._all.residuals(counts)

    def space(self, selected: np.ndarray | None = None) -> Space:
        training, space, clean, noisy = self._training, self._all, self._clean, self._noisy
        is_known: np.ndarray | bool = True
        if selected is not None:  # forget what only the other sides have taught
            training, clean, noisy = training.subset(selected), clean[selected], noisy[selected]
            is_known = self._occurs[selected].sum(0, np.int16) >= min_sides(len(clean))
            centre, trend = clean.mean(0), space.trend.copy()
            clean -= centre
            noisy -= centre
            trend[0] += centre
            space = space.model_copy(update={"trend": trend})
        weights = _feature_weights(clean, noisy, training) * is_known
        kept = np.flatnonzero(weights > 0)
        space = space.weighted(kept, np.sqrt(weights[kept]))
        clean, noisy = (unit(rows.take(kept, axis=1) * space.scales) for rows in (clean, noisy))
        directions, shares = _nuisance_directions(clean, noisy, training.speakers)
        sample = np.random.default_rng(0).permutation(len(clean))[:COHORT_SIDES]
        cohort = compensate(np.vstack([clean[sample], noisy[sample]]), directions, shares)
        learnt = {"directions": directions, "shares": shares, "cohort": cohort.astype(np.float16)}
        return space.model_copy(update=learnt)
