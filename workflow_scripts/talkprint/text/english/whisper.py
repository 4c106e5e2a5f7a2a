"""Whisper's English normaliser, made faster, and with its fault on the number one corrected."""

import re
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from talkprint.text.memo import memoised

_PLAIN_WORD = re.compile(r"([a-z]+(?:['-][a-z]+)*)[,.?!]?")
# Here the meaning of 'd or 's ("had", "has") depends on the word that follows.
_PERFECT_TENSE = re.compile(r"'[ds] \s*(been|gone|done|got)\b|'[ds]\s+(hmm|mm|mhm|mmm|uh|um)\b")
_ONE_IN_A_NUMBER = re.compile(r"(?<=[^\w\s])one(?=s?\b)|\bone(?=s?[^\w\s])")
_UNUSUAL, _NUMERIC = "\t", "\n"


@cache
def _whisper_normalizer() -> Any:
    from whisper_normalizer.english import EnglishNumberNormalizer, EnglishTextNormalizer

    class Numbers(EnglishNumberNormalizer):
        def postprocess(self, text: str) -> str:
            """Keep a 1 that is part of a number, as OpenAI's own normaliser now does.

            The library spells out every 1 that is next to a sign, so $1 and 1% become "one".
            """
            return _ONE_IN_A_NUMBER.sub("1", super().postprocess(text))

    normalizer = EnglishTextNormalizer()
    normalizer.standardize_numbers = Numbers()
    return normalizer


@lru_cache(maxsize=20_000)  # short turns recur
def _normalize_text(text: str) -> list[str]:
    return _whisper_normalizer()(text).split()


@cache
def _has_rule() -> re.Pattern[str]:
    """Return a pattern for the words that the library does more to than respell."""
    library = _whisper_normalizer()
    return re.compile("|".join([library.ignore_patterns, *library.replacers]))


@memoised
def _normalize_word(token: str) -> str:
    """Normalise one word on its own, or return a mark if that may depend on its neighbours."""
    if not (word := _PLAIN_WORD.fullmatch(token)):
        return _UNUSUAL
    library = _whisper_normalizer()
    numbers = library.standardize_numbers.words
    if word[1].isalpha() and word[1] not in numbers and not _has_rule().search(word[1]):
        normalised = library.standardize_spellings(word[1]).split()
    else:
        normalised = _normalize_text(token)
    parts = {*re.split("['-]", word[1]), *normalised} - {"and"}
    numeric = "half" in parts or not parts.isdisjoint(numbers)
    return _NUMERIC if numeric or not all(map(str.isalpha, normalised)) else " ".join(normalised)


@memoised
def _may_be_in_a_number(token: str) -> bool:
    """A filler vanishes, and so may stand inside one."""
    return not (words := _normalize_word(token).split()) or "and" in words


def whisper_words(text: str) -> list[str]:
    """Apply Whisper's normaliser: digits, American spelling, no contractions and no fillers.

    The library is slow, so words are normalised singly and cached, and so is each spoken number.
    It gets a whole text only where more context may matter.
    """
    text = text.replace("’", "'").lower()
    if "'" in text and _PERFECT_TENSE.search(text):
        return list(_normalize_text(text))
    marked = " ".join(map(_normalize_word, tokens := text.split()))
    if _UNUSUAL in marked or (_NUMERIC in marked and "half" in text):
        return list(_normalize_text(text))
    if _NUMERIC not in marked:
        return marked.split()
    words: list[str] = []
    for numeric, run in groupby(tokens, _may_be_in_a_number):
        if numeric:
            words += _normalize_text(" ".join(run))
        else:
            words += " ".join(map(_normalize_word, run)).split()
    return words
