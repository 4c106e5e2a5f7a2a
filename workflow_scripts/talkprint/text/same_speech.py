"""Tell a difference in formatting from a difference in what was heard."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from talkprint.text.memo import memoised
from talkprint.text.normalizers import normalizer_for

_DIGIT_WORDS = {"one": "1", "oh": "0"}  # which the standard normaliser leaves as words
_GROUPING = re.compile(r" (?:(?<=\d )(?=\d)|(?<=\b[a-z] )(?=[a-z]\b))")
_DOT = re.compile(r"\bdot (?=(com|org|net|edu|gov|co)\b)")  # the normaliser drops a written one
_DOTTED_TIME = re.compile(r"(?<![\d.])([01]?\d|2[0-3])\.([0-5]\d)")
_BEFORE_AM_OR_PM = re.compile(_DOTTED_TIME.pattern + r" ?(?=[ap]\.? ?m\b)", re.IGNORECASE)


def same_speech(one: Sequence[str], other: Sequence[str], language: str | None = None) -> bool:
    """Say whether two runs of words are the same speech, as "$134" and its spoken words are.

    The standard normaliser decides, except that digits and spelt letters may be grouped in any way,
    the dot of a web address may be spelt out, and a time may be written with a dot.
    """
    texts, spoken = (" ".join(one), " ".join(other)), _spoken_form(language)
    first_spoken, second_spoken = spoken(texts[0]), spoken(texts[1])
    if "." not in first_spoken and "." not in second_spoken:
        return first_spoken == second_spoken
    first, second = (_normalised(text, language) for text in texts)
    return _as_spoken(first, second) == _as_spoken(second, first)


@cache
def _spoken_form(language: str | None) -> Callable[[str], str]:
    """Return a function for how a text is spoken, if it holds no time with a dot."""
    return memoised(lambda text: _without_grouping(" ".join(_normalised(text, language))))


def _normalised(text: str, language: str | None) -> list[str]:
    text = _BEFORE_AM_OR_PM.sub(r"\1:\2 ", text) if "." in text else text
    words = normalizer_for("standard", language)(text)
    return list(map(_DIGIT_WORDS.get, words, words))


def _without_grouping(text: str) -> str:
    return _GROUPING.sub("", _DOT.sub("", text) if "dot " in text else text)


def _as_spoken(words: Sequence[str], other: Sequence[str]) -> str:
    def split_time(word: str) -> str:
        """Read 9.30 as a time only against "9 30", as a dose of 1.25 is not one of 125."""
        time = _DOTTED_TIME.fullmatch(word)
        return f"{time[1]} {time[2]}" if time and (time[1], time[2]) in pairwise(other) else word

    return _without_grouping(" ".join(map(split_time, words)))
