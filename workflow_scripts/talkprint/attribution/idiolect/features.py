"""The features (habits of speech) that idiolect counts, each packed into one integer key."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from talkprint.attribution.distinct import distinct
from talkprint.attribution.idiolect.speech import LEXICON, Integers, WordTable
from talkprint.attribution.idiolect.speech import Speech as Speech
from talkprint.storage.fitted_models import Array, Stored

Weights = Sequence[Sequence[float]] | None  # for each side, the weight of each turn
EDGE, RARE, FIRST_WORD = 1, 2, 3  # word codes: a turn boundary, a masked word, the first real one
COMMON_WORDS = 400  # in n-grams, all other words are masked as RARE, which hides the topic
MAX_WORDS, MAX_FEATURES = 10_000, 15_000
SHORT_TURN_WORDS, MAX_REPEAT_GAP = 3, 4
BITS = 16  # a key has four fields of this width: the kind of habit, and three slots
SIDES_AT_ONCE = 32  # so few that their arrays stay in the processor's cache


class Habit(IntEnum):
    PHRASE = 0
    REPEAT = 1
    RESTART = 2
    TURN_LENGTH = 3
    IN_SHORT_TURN = 4
    OPENING = 5
    CLOSING = 6


class Occurrences(NamedTuple):
    """One kind of habit in some sides: the words at which it occurs, and its slots there."""

    habit: Habit
    at: Integers | slice
    first: Integers | int
    second: Integers | int = 0
    third: Integers | int = 0

    @property
    def keys(self) -> Integers:
        prefix = (np.int64(self.habit) << BITS | self.first) << BITS | self.second
        return prefix << BITS | self.third  # type: ignore


def find_habits(sides: Sequence[Speech], codes: WordTable) -> Iterator[Occurrences]:
    """Find every habit. Words are numbered through all the sides."""
    lengths = np.concatenate([side.lengths for side in sides])
    last = lengths.cumsum() - 1
    first = last + 1 - lengths
    word = codes[np.concatenate([side.ids for side in sides])]
    common = np.where(word < FIRST_WORD + COMMON_WORDS, word, RARE)
    left, right = np.roll(common, 1), np.roll(common, -1)
    left[first], right[last] = EDGE, EDGE
    everywhere, masked = slice(None), np.flatnonzero(word != common)
    yield Occurrences(Habit.PHRASE, everywhere, common)
    yield Occurrences(Habit.PHRASE, masked, word[masked])
    yield Occurrences(Habit.PHRASE, everywhere, left, common)
    yield Occurrences(Habit.PHRASE, last, common[last], EDGE)
    yield Occurrences(Habit.PHRASE, everywhere, left, common, right)
    at = np.flatnonzero(common != RARE)
    yield Occurrences(Habit.PHRASE, at, left[at], RARE, right[at])  # a skip-gram, robust to errors
    yield Occurrences(Habit.TURN_LENGTH, first, np.log2(lengths).astype(np.int64))
    short = lengths <= SHORT_TURN_WORDS
    for habit, at in (
        (Habit.IN_SHORT_TURN, np.flatnonzero(np.repeat(short, lengths))),
        (Habit.OPENING, np.add.outer(first[~short], range(3)).ravel()),
        (Habit.CLOSING, np.subtract.outer(last[~short], range(2)).ravel()),
    ):
        yield Occurrences(habit, at, common[at])
    turn_start = np.repeat(first, lengths)
    for gap in range(1, MAX_REPEAT_GAP + 1):
        at = np.flatnonzero(word[gap:] == word[:-gap]) + gap
        at = at[(at - gap >= turn_start[at]) & (word[at] != RARE)]
        yield Occurrences(Habit.REPEAT, at, gap, np.zeros_like(at))  # of any word
        yield Occurrences(Habit.REPEAT, at, gap, common[at])
        if gap > 1:
            yield Occurrences(Habit.RESTART, at, gap, left[at])


def batches(count: int, size: int) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))


def _side_of_each_word(sides: Sequence[Speech]) -> Integers:
    return np.repeat(np.arange(len(sides)), [side.words for side in sides])


def ranked_words(sides: Sequence[Speech], min_sides: int) -> list[str]:
    """Return the words that so many sides use, from the most widespread down."""
    sides_using = np.bincount(np.concatenate([distinct(side.ids) for side in sides]))
    used = np.flatnonzero(sides_using >= min_sides).tolist()
    ranked = sorted((-int(sides_using[n]), LEXICON.words[n]) for n in used)
    return [word for _, word in ranked[:MAX_WORDS]]


def _keys_by_side(sides: Sequence[Speech], codes: WordTable) -> Integers:
    """Return each key once for every side that has the habit."""
    side = _side_of_each_word(sides)
    found = [each.keys * len(sides) + side[each.at] for each in find_habits(sides, codes)]
    return distinct(np.concatenate(found)) // len(sides)


class Trie:
    """Find a habit's place among some keys, from 1 up, slot by slot. It is 0 if it has none."""

    WIDTH = FIRST_WORD + COMMON_WORDS  # only the first slot can hold an uncommon word

    def __init__(self, keys: Integers, words: int) -> None:
        self._tables, node, nodes = [], keys >> 3 * BITS, len(Habit)
        for slot, width in ((2, self.WIDTH + words), (1, self.WIDTH), (0, self.WIDTH)):
            prefix = keys >> slot * BITS
            child = np.cumsum(np.diff(prefix, prepend=-1) != 0)
            table = np.zeros((nodes, width), np.uint16)
            table[node, prefix % 2**BITS] = child
            self._tables.append(table)
            node, nodes = child, child.max(initial=0) + 1

    def __getitem__(self, found: Occurrences) -> np.ndarray:
        node = self._tables[0][found.habit].take(found.first)
        for table, slot in zip(self._tables[1:], (found.second, found.third), strict=True):
            node = table.take(node.astype(np.int64) * self.WIDTH + slot)
        return node


class Vocabulary(Stored):
    words: list[str]  # ordered by how many sides use them, most first
    keys: Array  # ascending

    @classmethod
    def fit(cls, sides: Sequence[Speech], min_sides: int) -> Self:
        words = ranked_words(sides, min_sides)
        codes = WordTable(words, FIRST_WORD, RARE)
        seen = [_keys_by_side(sides[rows], codes) for rows in batches(len(sides), SIDES_AT_ONCE)]
        keys, side_counts = np.unique(np.concatenate(seen), return_counts=True)
        keys, side_counts = keys[side_counts >= min_sides], side_counts[side_counts >= min_sides]
        kept = np.argsort(-side_counts, kind="stable")[:MAX_FEATURES]
        return cls(words=words, keys=np.sort(keys[kept]))

    @cached_property
    def _lookups(self) -> tuple[WordTable, Trie]:
        return WordTable(self.words, FIRST_WORD, RARE), Trie(self.keys, len(self.words))

    def count(self, speech: Speech) -> NDArray[np.float32]:
        return self.count_each([speech])[0]

    def count_each(self, sides: Sequence[Speech], weights: Weights = None) -> NDArray[np.float32]:
        """Count each feature in each side. With `weights`, each turn counts by its weight."""
        (codes, columns), width = self._lookups, len(self.keys) + 1
        counts = np.empty((len(sides), len(self.keys)), np.float32)
        for rows in batches(len(sides), SIDES_AT_ONCE):
            batch, weight = sides[rows], None
            found, row = list(find_habits(batch, codes)), _side_of_each_word(batch) * width
            cells = np.concatenate([row[each.at] + columns[each] for each in found])
            if weights is not None:
                lengths = np.concatenate([side.lengths for side in batch])
                by_word = np.repeat(np.concatenate(weights[rows]), lengths)
                weight = np.concatenate([by_word[each.at] for each in found])
            counts[rows] = np.bincount(cells, weight, len(batch) * width).reshape(-1, width)[:, 1:]
        return counts

    def describe(self, column: int) -> str:
        key = int(self.keys[column])
        habit, first, second, third = ((key >> (n * BITS)) % 2**BITS for n in (3, 2, 1, 0))

        def quoted(*codes: int) -> str:
            words = (self.words[c - FIRST_WORD] if c > RARE else "…" for c in codes if c > EDGE)
            text = " ".join(words)
            return "an uncommon word" if text == "…" else f'"{text}"'

        match Habit(habit):
            case Habit.PHRASE:
                phrase, closes = quoted(first, second, third), EDGE in (second, third)
                if first == EDGE:
                    return f"{phrase} as a whole turn" if closes else f"{phrase} to open a turn"
                return f"{phrase} to end a turn" if closes else phrase
            case Habit.REPEAT:
                when = "twice in a row" if first == 1 else f"again {first} words later"
                return f"{quoted(second) if second else 'any word'} {when}"
            case Habit.RESTART:
                return f"going back {first} words after {quoted(second)}"
            case Habit.TURN_LENGTH:
                fewest, most = 2**first, 2 ** (first + 1) - 1
                return "turns of one word" if most == 1 else f"turns of {fewest} to {most} words"
            case Habit.IN_SHORT_TURN:
                return f"{quoted(first)} in a short turn"
            case Habit.OPENING:
                return f"{quoted(first)} early in a turn"
            case Habit.CLOSING:
                return f"{quoted(first)} late in a turn"
