"""A side's words, without case or punctuation. They are held as numbers, to be counted quickly."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from talkprint.segmentation.crosstalk.adjacent_turns import echoes_in_order

Integers = NDArray[np.int64]
PUNCTUATION = re.compile(r"[^\w\s]|_")
OTHER_SPACE = r"[\s\x1c-\x1f&&[^ ]]"  # all else that `str.split` splits at
CALLS_AT_ONCE = 500
NO_WORD = 0  # the id of a token that is all punctuation


def tokenize(text: str) -> list[str]:
    return PUNCTUATION.sub("", unicodedata.normalize("NFC", text.casefold())).split()


class Lexicon(dict[str, int]):
    """The id of each token's word. Ids depend on the order of reading, so none is ever saved."""

    def __init__(self) -> None:
        self.words, self._ids = [""], {"": NO_WORD}

    def __missing__(self, token: str) -> int:
        self[token] = self.id_of("".join(tokenize(token)))
        return self[token]

    def id_of(self, word: str) -> int:
        if word not in self._ids:
            self._ids[word] = len(self.words)
            self.words.append(word)
        return self._ids[word]

    def ids_of(self, words: Iterable[str]) -> Integers:
        return np.fromiter(map(self.id_of, words), np.int64)


LEXICON = Lexicon()


class WordTable:
    """Look up a number for each word id: `first` for the first of `words`, and so on up."""

    def __init__(self, words: Sequence[str], first: int, others: int) -> None:
        ids = LEXICON.ids_of(words)
        self._table = np.full(ids.max(initial=0) + 2, others)
        self._table[ids] = first + np.arange(len(ids))

    def __getitem__(self, ids: np.ndarray) -> Integers:
        return self._table.take(ids, mode="clip")


def _read(utterances: Iterable[str]) -> tuple[NDArray[np.int32], Integers]:
    """Return the id of each word, and the number of its utterance."""
    listed = utterances if isinstance(utterances, pl.Series) else list(utterances)
    texts = pl.Series(listed, dtype=pl.String)
    by_text = texts.str.replace_all(OTHER_SPACE, " ").str.split(" ")
    turn, tokens = np.repeat(np.arange(len(texts)), by_text.list.len()), by_text.explode()
    tokens = tokens.cast(pl.Categorical(kinds := pl.Categories.random()))
    ids = np.array([LEXICON[token] for token in kinds.to_series()], np.int32)[tokens.to_physical()]
    return ids[ids != NO_WORD], turn[ids != NO_WORD]


@dataclass(frozen=True, eq=False)
class Speech:
    """One side's turns. None is empty."""

    ids: NDArray[np.int32]  # of each word
    lengths: Integers  # of each turn

    @classmethod
    def of(cls, utterances: Iterable[str]) -> Self:
        return cls.in_turns(*_read(utterances))

    @classmethod
    def in_turns(cls, ids: NDArray[np.int32], turn: Integers) -> Self:
        lengths = np.bincount(turn)
        return cls(ids, lengths[lengths > 0])

    @property
    def words(self) -> int:
        return len(self.ids)

    @property
    def turn_of_each_word(self) -> Integers:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def truncated(self, words: int) -> "Speech":
        return Speech.in_turns(self.ids[:words], self.turn_of_each_word[:words])

    def halves(self) -> tuple["Speech", "Speech"]:
        """Split at the end of the turn that is nearest the middle, or within a dominant turn."""
        ends, middle = np.append(0, self.lengths.cumsum()), self.words // 2
        nearest = ends[abs(ends - middle).argmin()]
        cut = nearest if abs(nearest - middle) <= middle / 2 else middle
        return self.truncated(cut), Speech.in_turns(self.ids[cut:], self.turn_of_each_word[cut:])


def speech_in_call(
    sides: Sequence[str], utterances: Sequence[str], skip_turns: int, drops_echoes: bool
) -> dict[str, Speech]:
    """Return the words of each side of a call, without its opening turns."""
    return _by_side(*_read(utterances), np.array(sides), skip_turns, drops_echoes)


def speech_in_calls(
    turns: pl.DataFrame, skip_turns: int, drops_echoes: bool
) -> Iterator[tuple[str, dict[str, Speech]]]:
    """Yield each call of a table, and what `speech_in_call` would return for it."""
    calls = turns.group_by("call").agg(pl.col("side", "text").sort_by("position"))
    for some in calls.iter_slices(CALLS_AT_ONCE):
        (ids, turn), sides = _read(some["text"].explode()), some["side"].explode().to_numpy()
        bounds = [0, *some["side"].list.len().cum_sum()]
        for call, (first, end) in zip(some["call"], pairwise(bounds), strict=True):
            words, own = slice(*np.searchsorted(turn, [first, end])), sides[first:end].astype(str)
            yield call, _by_side(ids[words], turn[words] - first, own, skip_turns, drops_echoes)


def _by_side(
    ids: NDArray[np.int32], turn: Integers, sides: np.ndarray, skip_turns: int, drops_echoes: bool
) -> dict[str, Speech]:
    kept = np.ones(len(ids), bool)
    for _, _, places in echoes_in_order(ids, turn, sides) if drops_echoes else ():
        kept[places] = False
    speech = {}
    for side in dict.fromkeys(sides.tolist()):
        own = sides == side
        chosen = kept & (own & (own.cumsum() > skip_turns))[turn]
        speech[side] = Speech.in_turns(ids[chosen], turn[chosen])
    return speech
