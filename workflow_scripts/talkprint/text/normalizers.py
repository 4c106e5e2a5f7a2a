"""The ways in which a turn's text becomes the words that are scored."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from talkprint.text.normalize import words

Normalize = Callable[[str], list[str]]


_PLAIN_WORD = re.compile(r"([a-z]+(?:['-][a-z]+)*)[,.?!]?")
_PERFECT = re.compile(r"'[ds] \s*(been|gone|done|got)\b|'[ds]\s+(hmm|mm|mhm|mmm|uh|um)\b")


@cache
def _whispers() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


@lru_cache(maxsize=20_000)  # short turns recur
def _whole(text: str) -> list[str]:
    return _whispers()(text).split()


@lru_cache(maxsize=200_000)
def _alone(token: str) -> list[str] | None:
    """Return what a word becomes, or None if that may depend on its neighbours."""
    if not (word := _PLAIN_WORD.fullmatch(token)):
        return None
    parts = {*re.split("['-]", word[1]), *(found := _whole(token))} - {"and"}
    numeric = parts & {"half", *_whispers().standardize_numbers.words}
    return None if numeric or not all(map(str.isalpha, found)) else found


def whisper_words(text: str) -> list[str]:
    """Write numbers as digits, spell the American way, expand contractions and drop fillers.

    The library is slow, so it sees a whole turn only if that has more than ordinary words.
    """
    text = text.replace("’", "'").lower()
    parts = list(map(_alone, text.split()))
    if None in parts or _PERFECT.search(text):
        return list(_whole(text))
    return [word for part in parts for word in part or ()]


NORMALIZERS: dict[str, Normalize] = {"paper": words, "whisper": whisper_words, "none": str.split}
