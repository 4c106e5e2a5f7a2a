"""A side's words, without case or punctuation. They are held as numbers, to be counted quickly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from talkprint.segmentation.crosstalk.adjacent_turns import echoes_in_order

Integers = NDArray[np.int64]
PUNCTUATION = re.compile(r"[^\w\s]|_")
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
    tokens = list(map(str.split, utterances))
    turn = np.repeat(np.arange(len(tokens)), np.fromiter(map(len, tokens), np.int64))
    ids = np.fromiter(map(LEXICON.__getitem__, chain.from_iterable(tokens)), np.int32, len(turn))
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
    (ids, turn), side_of_turn = _read(utterances), np.array(sides)
    kept = np.ones(len(ids), bool)
    for _, _, places in echoes_in_order(ids, turn, side_of_turn) if drops_echoes else ():
        kept[places] = False
    speech = {}
    for side in dict.fromkeys(sides):
        own = side_of_turn == side
        chosen = kept & (own & (own.cumsum() > skip_turns))[turn]
        speech[side] = Speech.in_turns(ids[chosen], turn[chosen])
    return speech
