"""Normalise the scores of a set of sides by that set, and pool each side with its likely matches.

Nothing here knows a side's speaker or call. Barring a call's two sides from matching would look
like accuracy on the `harder` trials, which test just those pairs.
"""

import numpy as np
from scipy import sparse

from talkprint.attribution.idiolect.features import batches
from talkprint.attribution.idiolect.space import SIDES_PER_BATCH, Matrix, Points, unit

COHORT_SIDES, CANDIDATES = 1000, 4000
PRIOR_SIDES = 30  # a side's cohort statistics are averaged with so many sides' worth of everyone's
COPY = 0.999  # the cosine of a side with itself, or with a copy
NO_MATCH, TEMPERATURE, MAX_SCORE = 3.5, 0.4, 20  # the softmax over a side's scores
MIN_LINK, PULL = 0.002, 2.0
MIN_COHERENCE = 0.25


def sample(count: int, limit: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:limit])


def normalised(vectors: Matrix, words: Matrix) -> Points:
    """Return the points, with the other sides of the same set as each side's cohort."""
    spoken = np.flatnonzero(words)
    cohort = vectors[spoken[sample(len(spoken), COHORT_SIDES)]]
    sums = np.zeros((3, len(vectors)))
    for rows in batches(len(vectors), SIDES_PER_BATCH):
        cosines = vectors[rows] @ cohort.T
        others = (cosines < COPY) & (words[rows, None] > 0)
        cosines *= others
        sums[:, rows] = others.sum(1), cosines.sum(1), np.vecdot(cosines, cosines)
    sums += PRIOR_SIDES * sums.sum(1, keepdims=True) / max(sums[0].sum(), 1)
    mean, square = (sums[1:] / np.maximum(sums[0], 1)).astype(np.float32)
    std = np.sqrt((square - mean**2).clip(0))
    return Points(vectors, mean, np.where(std > 1e-3, std, 1), words)


def links(points: Points) -> sparse.csr_array:
    """Return how strongly each pair of sides chooses each other, from 0 to 1.

    Each side shares one vote among the others and "no match", by a softmax of its scores. A link
    is the geometric mean of the two sides' votes.
    """
    count = len(points.words)
    columns = sample(count, CANDIDATES)
    candidates, totals, parts = points[columns], np.ones(count), []
    for rows in batches(count, SIDES_PER_BATCH):
        batch = points[rows]
        cosines = batch.vectors @ candidates.vectors.T
        scores = batch.normalise(cosines, candidates).clip(None, MAX_SCORE)
        usable = (cosines < COPY) & (batch.words[:, None] > 0) & (candidates.words > 0)
        votes = usable * np.exp((scores - NO_MATCH) / TEMPERATURE)
        totals[rows] += votes.sum(1)
        row, column = np.nonzero(votes > MIN_LINK)
        parts.append((rows.start + row, columns[column], votes[row, column]))
    row, column, votes = map(np.concatenate, zip(*parts, strict=True))
    strength = (votes / np.sqrt(totals[row] * totals[column])).astype(np.float32)
    kept = strength > MIN_LINK
    return sparse.csr_array((strength[kept], (row[kept], column[kept])), (count, count))


def coherence(points: Points) -> float:
    """Return how well each side's two best matches match each other, relative to the side.

    It is near 1 if the best matches are one speaker's, and about 0.4 if they are chance's.
    """
    cosines = points.vectors @ points.vectors.T
    scores = np.where(cosines < COPY, points.normalise(cosines, points), 0)
    np.fill_diagonal(scores, 0)
    best = np.argpartition(-scores, 1, axis=1)[:, :2]
    with_side, mutual = np.take_along_axis(scores, best, 1).mean(), scores[*best.T].mean()
    return float(np.clip(mutual / max(with_side, 1e-6), MIN_COHERENCE, 1))


def pooled(points: Points, second_pull: float) -> Points:
    """Add to each side the sides that it is linked with, and theirs (query expansion)."""
    linked = links(points)
    vectors = linked @ (second_pull * linked @ points.vectors + PULL * points.vectors)
    vectors += points.vectors
    return normalised(unit(vectors), points.words)
