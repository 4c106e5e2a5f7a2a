"""Find echoed words without their times, from the order of a call's turns. Words are numbers."""

from bisect import bisect
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

# People do repeat each other, but seldom: so many shared trigrams, and this share of a side's.
FEWEST_SHARED, SMALLEST_SHARE, ABOVE_CHANCE = 6, 0.015, 1.5
MOSTLY = 0.5  # a turn with more than this share of its words in a longer turn is all echo
MAX_GAP = 4  # misheard words between two shared bigrams of one passage
RADIX = 1_000_003  # packs three words into one number


def echoes_in_order(
    words: np.ndarray, turn: np.ndarray, sides: np.ndarray
) -> Iterator[tuple[str, str, list[int]]]:
    """Yield each echo's side, the side that spoke, and its places among the call's `words`.

    `turn` has each word's turn, and `sides` each turn's side. Of two turns that share words, the
    shorter is taken for the echo, or else the later.
    """
    for pair in _echoing_sides(words, turn, sides):
        starts = np.searchsorted(turn, np.arange(len(sides) + 1)).tolist()
        turns = [words[start:end].tolist() for start, end in pairwise(starts)]
        spoken = ([n for n in np.flatnonzero(sides == side).tolist() if turns[n]] for side in pair)
        for earlier, later in _adjacent(*spoken):
            copy, original = sorted((later, earlier), key=lambda n: len(turns[n]))
            if places := [starts[copy] + n for n in _echoed(turns[copy], turns[original])]:
                yield str(sides[copy]), str(sides[original]), places


def _echoing_sides(
    words: np.ndarray, turn: np.ndarray, sides: np.ndarray
) -> Iterator[tuple[str, str]]:
    """Yield each two sides that share far more trigrams in the same order than in reverse order."""
    trigrams = {}
    for side in dict.fromkeys(sides.tolist()):
        own = words[(sides == side)[turn]].astype(np.int64)
        trigrams[side] = (own[:-2] * RADIX + own[1:-1]) * RADIX + own[2:]
    for (a, one), (b, two) in combinations(trigrams.items(), 2):
        usual = max(FEWEST_SHARED, SMALLEST_SHARE * min(len(one), len(two)))
        if len(shared := _also_in(one, two)) < usual:
            continue
        there = _also_in(two, np.array(shared))
        excess = LCSseq.similarity(shared, there) - usual
        if excess >= 0 and excess >= ABOVE_CHANCE * LCSseq.similarity(shared, there[::-1]):
            yield a, b


def _also_in(values: np.ndarray, others: np.ndarray) -> list[int]:
    ordered = np.append(np.sort(others), -1)  # several times faster than `np.isin`
    return values[ordered[np.searchsorted(ordered[:-1], values)] == values].tolist()


def _adjacent(a: list[int], b: list[int]) -> list[tuple[int, int]]:
    """Pair each turn of two sides with the other's turn before it, and the one after it."""
    pairs = set()
    for own, others in ((a, b), (b, a)):
        for n in own:
            after = bisect(others, n)
            pairs |= {(min(n, m), max(n, m)) for m in others[max(after - 1, 0) : after + 1]}
    return sorted(pairs)


def _echoed(copy: list[int], original: list[int]) -> Iterator[int]:
    """Yield the places of a turn's words that repeat another turn, misheard ones included."""
    if LCSseq.similarity(copy, original) > MOSTLY * len(copy):
        yield from range(len(copy))
        return
    shared = LCSseq.editops(*([a * RADIX + b for a, b in pairwise(t)] for t in (copy, original)))
    start = end = end_there = 0
    for block in shared.as_matching_blocks()[:-1]:
        joins = end > 0 and max(block.a - end, block.b - end_there) <= MAX_GAP
        start = start if joins else block.a
        end, end_there = block.a + block.size + 1, block.b + block.size + 1
        if joins or block.size > 1:  # one shared bigram proves little
            yield from range(start, end)
