"""Find British and Canadian postcodes that are dictated, as in "l s six two a b"."""

import re
from collections.abc import Sequence
from itertools import takewhile

from talkprint.anonymization.numbers import REPEATS, Cued
from talkprint.anonymization.spellings import ALPHABET
from talkprint.anonymization.tokens import Kind, Token, mark
from talkprint.anonymization.word_lists import FUNCTION_WORDS, NUMBER_WORDS, TENS, words

POSTCODE = re.compile(r"(?![ai]\d)[a-z]{1,2}\d[a-z\d]?\d[a-z]{2}|(?:[a-z]\d){3}")
CUES = words("postcode postal post zip address")
MOST_WORDS = 7


def _characters(word: str, following: str = "") -> str:
    """Return the letters and digits that a word dictates, if any."""
    if word in REPEATS:
        return _characters(following) if following else word
    if word in TENS and len(NUMBER_WORDS.get(following, "")) == 1:
        return NUMBER_WORDS[word][0]
    if word in NUMBER_WORDS or word == "oh":
        return NUMBER_WORDS.get(word, "0")
    if word in ALPHABET:
        return word[0]
    is_short = len(word) == 1 or (len(word) == 2 and word not in FUNCTION_WORDS)
    return word if is_short or not word.isalpha() else ""


def find_postcodes(stream: Sequence[Token], cued: Cued) -> None:
    said = [token.word for token in stream]
    dictated = list(map(_characters, said, [*said[1:], ""]))
    for start, token in enumerate(stream):
        if token.kind or not dictated[start].isalpha():
            continue
        parts = list(takewhile(bool, dictated[start : start + MOST_WORDS]))
        for length in range(len(parts), 1, -1):
            code = "".join(parts[:length])
            if POSTCODE.fullmatch(code) and (not code.endswith(("am", "pm")) or cued(token, CUES)):
                mark(stream[start : start + length], Kind.CODE)
                break
