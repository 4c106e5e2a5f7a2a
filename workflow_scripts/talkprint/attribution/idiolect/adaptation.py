"""Adapt an embedding space to the unlabelled sides of a corpus, the background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from talkprint.attribution.idiolect.features import Speech, Vocabulary, Weights, batches
from talkprint.attribution.idiolect.learning import (
    MIN_SHARE,
    VARIANCE_POWER,
    length_trend,
    main_directions,
    min_sides,
    unweighted_space,
    variance_of,
    word_range_of,
)
from talkprint.attribution.idiolect.neighbours import (
    CANDIDATES,
    coherence,
    links,
    normalised,
    sample,
)
from talkprint.attribution.idiolect.recipes import LATEST, RECIPES, Recipe
from talkprint.attribution.idiolect.space import (
    SIDES_PER_BATCH,
    FeatureCounts,
    Matrix,
    Points,
    Space,
    column_products,
    compensate,
)

MIN_BACKGROUND, MAX_BACKGROUND = 10, 2000  # sides
USUAL_SHIFT = 0.02  # by which one set of speakers differs from another, in the same kind of talk
# A background of fewer sides adds more noise than it removes, unless it is shifted by more.
AMPLE_BACKGROUND, LARGE_SHIFT = 100, 0.08
HALF_DIRECTIONS = 30
OWN_SIDE_SHARE, UNLINKED_SIDE_SHARE, OWN_FEATURES = 0.05, 0.15, 5000
MAX_OWN_SHARE, MIN_LINKS, PRIOR_LINKS, LINKS_PER_SPEAKER = 0.5, 2, 20, 10
Halves = tuple[FeatureCounts, FeatureCounts]


@dataclass(frozen=True)
class Part:
    """A space, less the directions in which two halves of a side differ."""

    space: Space
    directions: Matrix
    shares: Matrix

    @classmethod
    def of(cls, space: Space, halves: Halves) -> "Part":
        differences = (space.vectors(halves[0]) - space.vectors(halves[1])) / 2
        return cls(space, *main_directions(differences, len(differences), HALF_DIRECTIONS))

    def vectors(self, counts: FeatureCounts) -> Matrix:
        return compensate(self.space.vectors(counts), self.directions, self.shares)


@dataclass(frozen=True)
class AdaptedSpace:
    parts: list[tuple[Part, float]]  # each with its share of the cosine
    vectors: Matrix  # of each background side
    words: Matrix
    halves_score: float = 0  # of a side's two halves, on average: how distinctive the speakers are

    @property
    def coherence(self) -> float:
        return coherence(normalised(self.vectors, self.words))

    def embed(self, sides: Sequence[Speech], weights: Weights = None) -> Points:
        """Embed a whole set of sides, which serve as each other's cohort."""
        ends = np.cumsum([0, *(len(part.space.scales) for part, _ in self.parts)])
        vectors = np.zeros((len(sides), ends[-1]), np.float32)
        words = np.zeros(len(sides), np.float32)
        for rows in batches(len(sides), SIDES_PER_BATCH):
            for (part, share), start, end in zip(self.parts, ends, ends[1:], strict=False):
                vocabulary = part.space.vocabulary
                counts = FeatureCounts.of(sides[rows], vocabulary, weights and weights[rows])
                vectors[rows, start:end] = part.vectors(counts) * share**0.5
                words[rows] = counts.words
        return normalised(vectors, words)


def _count_halves(sides: Sequence[Speech], vocabulary: Vocabulary) -> Halves:
    first, second = zip(*(side.halves() for side in sides), strict=True)
    return FeatureCounts.of(first, vocabulary), FeatureCounts.of(second, vocabulary)


def _shift(vectors: Matrix) -> float:
    """Return the mean cosine of two sides, which is near 0 for talk like the train sides'."""
    count = len(vectors)
    products = np.square(vectors.sum(0)).sum() - np.square(vectors).sum()
    return max(float(products) / (count * (count - 1)), 0)


def _recentred(space: Space, sides: Sequence[Speech], whole: FeatureCounts, share: float) -> Space:
    """Move what the space takes as usual toward the background, by this share of the way."""
    rates = space.rates + share * (whole.rates - space.rates)
    low, high = np.average([space.word_range, word_range_of(whole)], 0, [1 - share, share]).tolist()
    space = space.model_copy(update={"rates": rates, "word_range": (low, high)})
    trend = space.trend + share * (length_trend(space, sides, whole) - space.trend)
    return space.model_copy(update={"trend": trend})


def _halves_score(space: Space, halves: Halves) -> float:
    first, second = (normalised(space.vectors(half), half.words) for half in halves)
    cosines = (first.vectors * second.vectors).sum(1)
    return float(np.mean([(cosines - p.cohort_mean) / p.cohort_std for p in (first, second)]))


def _own_part(
    sides: Sequence[Speech], linked: sparse.csr_array | None, recipe: Recipe
) -> tuple[Part, Matrix]:
    """Learn a space on the background's own words. Return it, and the background's vectors.

    A feature counts if linked sides agree on it. With no links, halves stand in for them; but they
    share their topic, so only widespread features are used.
    """
    side_share = UNLINKED_SIDE_SHARE if linked is None else OWN_SIDE_SHARE
    vocabulary = Vocabulary.fit(sides, min_sides(len(sides), side_share))
    halves = _count_halves(sides, vocabulary)
    whole = halves[0] + halves[1]
    space, values = unweighted_space(sides, vocabulary, whole, recipe)
    variance = variance_of(values) + 1e-6
    if linked is None:
        first, second = map(space.residuals, halves)
        spread = (variance_of(first) + variance_of(second)) / 2 + 1e-6
        share = column_products(first, second) / spread
    else:
        share = column_products(linked @ values, values) * len(values) / linked.sum() / variance
    best = np.sort(np.argsort(-share, kind="stable")[:OWN_FEATURES])
    kept = best[(share[best] > MIN_SHARE) & (variance[best] > 2e-6)]
    weights = (share[kept] - MIN_SHARE) / variance[kept] ** VARIANCE_POWER
    space = space.weighted(kept, np.sqrt(weights))
    part = Part.of(space, (halves[0].only(kept), halves[1].only(kept)))
    return part, part.vectors(whole.only(kept))


def _background(sides: Sequence[Speech]) -> tuple[list[Speech], Matrix]:
    spoken = [side for side in sides if side.words > 1]
    chosen = [spoken[n] for n in sample(len(spoken), MAX_BACKGROUND)]
    return chosen, np.array([side.words for side in chosen], np.float32)


def _with_own_part(
    first: Part, points: Points, sides: list[Speech], speakers: float, recipe: Recipe
) -> AdaptedSpace:
    """Add a space learnt from the links that a first one finds, which has `speakers` behind it."""
    linked = links(points)
    evidence = float(linked.sum())
    share = MAX_OWN_SHARE * evidence / (evidence + PRIOR_LINKS + LINKS_PER_SPEAKER * speakers)
    if evidence < MIN_LINKS or share < recipe.min_own_share:
        return AdaptedSpace([(first, 1.0)], points.vectors, points.words)
    own, vectors = _own_part(sides, linked, recipe)
    vectors = np.hstack([points.vectors * (1 - share) ** 0.5, vectors * share**0.5])
    return AdaptedSpace([(first, 1 - share), (own, share)], vectors, points.words)


def adapt(
    space: Space, speakers: int, background: Sequence[Speech], recipe: Recipe
) -> AdaptedSpace | None:
    """Adapt a space that was learnt from so many speakers, unless that would not help."""
    sides, words = _background(background)
    if len(sides) < MIN_BACKGROUND or not len(space.scales):
        return None
    halves = _count_halves(sides, space.vocabulary)
    whole = halves[0] + halves[1]
    shift = _shift(space.vectors(whole))
    # Beyond CANDIDATES, a side cannot see most of its matches, so its links are mostly wrong.
    suits = len(sides) >= AMPLE_BACKGROUND and len(background) <= CANDIDATES
    if not suits and shift < LARGE_SHIFT:
        return None
    novelty = shift / (shift + USUAL_SHIFT + 1 / len(sides))
    space = _recentred(space, sides, whole, novelty)
    # Sides are linked by what few share, so the directions in which all vary are removed further.
    shares = 1 - (1 - space.shares) ** recipe.suppressions
    part = Part.of(space.model_copy(update={"shares": shares}), halves)
    points = normalised(part.vectors(whole), words)
    adapted = _with_own_part(part, points, sides, (1 - novelty) * speakers, recipe)
    return replace(adapted, halves_score=_halves_score(space, halves))


def learn_without_labels(background: Sequence[Speech]) -> AdaptedSpace | None:
    """Learn a space from the background alone, unless it is too small."""
    sides, words = _background(background)
    if len(sides) < MIN_BACKGROUND:
        return None
    part, vectors = _own_part(sides, None, recipe := RECIPES[LATEST])
    return _with_own_part(part, normalised(vectors, words), sides, 0, recipe)
