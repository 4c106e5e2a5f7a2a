"""The ways in which a turn's text becomes the words that are scored."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from talkprint.text.normalize import words

Normalize = Callable[[str], list[str]]


@cache
def _whispers() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return lru_cache(maxsize=20_000)(EnglishTextNormalizer())  # short turns recur


def whisper_words(text: str) -> list[str]:
    """Write numbers as digits, spell the American way, expand contractions and drop fillers."""
    return _whispers()(text.replace("’", "'")).split()


NORMALIZERS: dict[str, Normalize] = {"paper": words, "whisper": whisper_words, "none": str.split}
