"""Align sequences of words, quickly."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, pairwise
from typing import cast

from rapidfuzz.distance import Levenshtein

WORTH_ENCODING = 500  # words; fewer are compared sooner as they are


def words_as_letters(*texts: Iterable[str]) -> list[str]:
    """Give each distinct word a character. rapidfuzz reads a string in place, but copies a list."""
    letters: dict[str, str] = defaultdict(map(chr, count()).__next__)
    return ["".join(map(letters.__getitem__, text)) for text in texts]


def word_distance(reference: list[str], hypothesis: list[str]) -> int:
    if len(reference) < WORTH_ENCODING:
        return Levenshtein.distance(reference, hypothesis)
    return Levenshtein.distance(*words_as_letters(reference, hypothesis))


def edits_between(said: Sequence[str], heard: Sequence[str]) -> list[tuple[str, int, int]]:
    """Return each edit's tag, and its place in both. rapidfuzz's stubs give the wrong type."""
    return cast("list[tuple[str, int, int]]", Levenshtein.editops(said, heard).as_list())


def turns_by_alignment(turns: Sequence[list[str]], words: list[str]) -> list[int]:
    """Return a turn's index for each word: that of the word that it aligns with, or follows."""
    owners = list(chain(*[[number] * len(turn) for number, turn in enumerate(turns)])) or [0]
    indices: list[int] = []
    edits = Levenshtein.opcodes(*words_as_letters(chain(*turns), words)).as_list()
    for tag, first, last, its_first, its_last in edits:
        if tag == "insert":
            indices += [owners[max(first - 1, 0)]] * (its_last - its_first)
        elif tag != "delete":
            indices += owners[first:last]
    return indices


def share_by_alignment(turns: Sequence[list[str]], words: list[str]) -> list[list[str]]:
    """Return the words that `turns_by_alignment` gives to each turn."""
    indices = turns_by_alignment(turns, words)
    cuts = [bisect_left(indices, number) for number in range(len(turns) + 1)]
    return [words[first:last] for first, last in pairwise(cuts)]
