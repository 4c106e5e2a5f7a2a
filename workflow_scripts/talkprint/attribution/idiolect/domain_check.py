"""Measure how far texts are from the model's training data, and shrink their ratios for it.

Two texts that differ from it in the same way, such as two subtitle files, look like one speaker's.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from talkprint.attribution.idiolect.features import COMMON_WORDS, Speech
from talkprint.attribution.idiolect.neighbours import sample
from talkprint.attribution.idiolect.recipes import Recipe
from talkprint.attribution.idiolect.space import FeatureCounts, Space
from talkprint.attribution.idiolect.speech import LEXICON, WordTable
from talkprint.storage.fitted_models import Array, Stored
from talkprint.text.english.standard import FILLER

MIN_SIDES, MAX_SIDES = 10, 300
MIN_DEVIATION = 0.02
SHARED_Z_LIMIT = 2  # applies if both texts deviate in the same direction
# The distances at which a log ratio is halved. Chance moves two texts further than a corpus's mean.
PAIR_DISTANCE, CORPUS_DISTANCE, STEEPNESS = 2.6, 1.8, 8
# Of `discount`. Texts of the usual talk reach USUAL_DISCOUNT by chance, so that much is free.
JARGON_WEIGHT, DISCOUNT_POWER, SHORT_TEXT, USUAL_DISCOUNT = 107, 0.86, 400, 1.15
Group = tuple[list[str], list[Speech]]  # ranked words, and sides that had no part in ranking them


class Way(NamedTuple):
    """One direction in which a text may be off on a measure."""

    discount: float  # its weight in `discount`
    doubt: str | None = None  # None: a text may be off this way
    is_layout: bool = False  # it comes from how the file is cut into turns


class Measure(NamedTuple):
    weight: float  # in the distance
    too_low: Way
    too_high: Way
    z_limit: float = 3


# In the order of `_measures`. A model of recipe 1 has only the first four.
MEASURES = (
    Measure(
        0.5,
        Way(0.3, "its turns are far shorter, as subtitles are", is_layout=True),
        Way(0.15, "its turns are far longer", is_layout=True),
    ),
    Measure(
        0.5,
        Way(0.76, "its turns are all of similar length, as wrapped lines are", is_layout=True),
        Way(0),
    ),
    Measure(0.7, Way(0.2, "it has far fewer of the common words"), Way(0)),
    Measure(0.5, Way(0), Way(0.65, "its habits are far from those of any train speaker")),
    Measure(2.0, Way(0), Way(1.73, "it has far more unfamiliar words")),
    Measure(0.7, Way(0), Way(0.37, "its shortest turns have other words")),
    Measure(
        1.0,
        Way(1.2, 'it has far fewer fillers, such as "um"'),
        Way(0.2, "it has far more fillers"),
        z_limit=2.5,
    ),
)


def _measures(space: Space, words: list[str], sides: Sequence[Speech]) -> np.ndarray:
    if not sides:
        return np.zeros((0, len(MEASURES)))
    counts = FeatureCounts.of(sides, space.vocabulary)
    ids, lengths = (np.concatenate([getattr(s, n) for s in sides]) for n in ("ids", "lengths"))
    side_of_turn = np.repeat(np.arange(len(sides)), counts.turns.astype(int))
    side_of_word = np.repeat(side_of_turn, lengths)

    def by_word(values: np.ndarray) -> np.ndarray:
        return np.bincount(side_of_word, values) / counts.words

    def by_turn(values: np.ndarray) -> np.ndarray:
        return np.bincount(side_of_turn, values) / counts.turns

    ranks, length = WordTable(words, 0, len(words))[ids], np.repeat(lengths, lengths)
    fillers = [n for n in np.flatnonzero(np.bincount(ids)) if FILLER.fullmatch(LEXICON.words[n])]
    # Three common words stand in, for a side that has few turns of one or two words.
    short, stand_ins = length <= 2, 3 / counts.words
    rarity = by_word(short * np.log(ranks + 20)) + stand_ins * np.log(10 + 20)
    return np.column_stack(
        [
            np.log(by_word(length)),
            np.sqrt(by_turn(np.square(np.log(lengths) - by_turn(np.log(lengths))[side_of_turn]))),
            by_word(ranks < min(COMMON_WORDS, len(words))),
            np.log(np.linalg.norm(space.scaled(counts), axis=1) + 1e-6),
            np.sqrt(by_word(ranks == len(words))),
            rarity / (by_word(short) + stand_ins),
            np.sqrt(by_word(np.isin(ids, fillers))),
        ]
    )


class DomainNorms(Stored):
    """The mean and standard deviation of the measures, over train sides truncated to `words`."""

    words: int
    mean: Array
    spread: Array


def fit_norms(lengths: Sequence[int], space: Space, groups: list[Group]) -> Iterator[DomainNorms]:
    for length in lengths:
        parts = []
        for words, sides in groups:
            long = [side for side in sides if side.words >= length]
            chosen = (long[n] for n in sample(len(long), MAX_SIDES // len(groups)))
            parts.append(_measures(space, words, [side.truncated(length) for side in chosen]))
        if len(measures := np.vstack(parts)) >= MIN_SIDES:
            deviation = measures.std(0).clip(MIN_DEVIATION)
            yield DomainNorms(words=length, mean=measures.mean(0), spread=deviation)


def deviations(norms: list[DomainNorms], space: Space, sides: Sequence[Speech]) -> np.ndarray:
    """Return each text's z-score on each measure, against usual sides of about its length."""
    z_scores, words = np.zeros((len(sides), len(MEASURES))), np.array([s.words for s in sides])
    longest = np.searchsorted([norm.words for norm in norms], words, side="right") - 1
    for number, norm in enumerate(norms):
        rows, known = np.flatnonzero(longest == number), len(norm.mean)
        truncated = [sides[row].truncated(norm.words) for row in rows.tolist()]
        measures = _measures(space, space.vocabulary.words, truncated)[:, :known]
        z_scores[rows, :known] = (measures - norm.mean) / norm.spread
    return z_scores


def _trust(z_scores: np.ndarray, halved_at: float) -> float:
    weights = [[m.weight * bool(way.doubt) for way in (m.too_low, m.too_high)] for m in MEASURES]
    low, high = np.transpose(weights)
    distance = np.sqrt(np.square(z_scores * np.where(z_scores < 0, low, high)).sum(1).mean())
    return round(1 / (1 + float(distance / halved_at) ** STEEPNESS), 3)


def _shared_jargon(sides: Sequence[Speech], familiar: list[str]) -> float:
    """Return the share of two texts that is unfamiliar words which both use."""
    ranks, size = WordTable(familiar, 0, others=-1), len(LEXICON.words)
    one, two = (np.bincount(s.ids[ranks[s.ids] < 0], minlength=size) / s.words for s in sides)
    return float(np.sqrt(one * two).sum())


def discount(z_scores: np.ndarray, sides: Sequence[Speech], familiar: list[str]) -> float:
    """Return how much of two texts' log10 ratio may be due to a style that they share."""
    z = z_scores.mean(0)
    low, high = np.transpose([(m.too_low.discount, m.too_high.discount) for m in MEASURES])
    jargon = JARGON_WEIGHT * _shared_jargon(sides, familiar)
    distance = np.linalg.norm([*z * np.where(z < 0, low, high), jargon])
    shortness = max(SHORT_TEXT / min(side.words for side in sides), 1)  # which hides a difference
    return max(float(distance**DISCOUNT_POWER * shortness**0.5) - USUAL_DISCOUNT, 0)


def trust_in_pair(
    log10_lr: float,
    z_scores: np.ndarray,
    sides: Sequence[Speech],
    familiar: list[str],
    recipe: Recipe,
) -> float:
    """Return the factor, from 0 to 1, by which to shrink the log ratio of two texts."""
    if not recipe.discounts:
        return _trust(z_scores, PAIR_DISTANCE)
    if log10_lr <= 0:  # a shared style only ever makes two speakers look like one
        return 1.0
    return round(max(1 - discount(z_scores, sides, familiar) / log10_lr, 0), 3)


def trust_in_corpus(norms: list[DomainNorms], space: Space, sides: Sequence[Speech]) -> float:
    """Return the factor by which to shrink every log ratio among these sides."""
    long = [side for side in sides if norms and side.words >= norms[0].words]
    if not long:
        return 1.0
    z_scores = deviations(norms, space, [long[n] for n in sample(len(long), MAX_SIDES)])
    return _trust(z_scores.mean(0, keepdims=True), CORPUS_DISTANCE)


def mismatches(z_scores: np.ndarray) -> Iterator[list[Way]]:
    """Yield, for each of two texts, the ways in which it is far from the usual sides."""
    shared = (z_scores.min(0) > SHARED_Z_LIMIT) | (z_scores.max(0) < -SHARED_Z_LIMIT)
    for row in z_scores:
        ways = [
            measure.too_high if z > 0 else measure.too_low
            for measure, z, both in zip(MEASURES, row, shared, strict=True)
            if both or abs(z) > measure.z_limit
        ]
        yield [way for way in ways if way.doubt]
