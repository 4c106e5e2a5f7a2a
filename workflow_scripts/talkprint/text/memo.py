"""Remember a function's value for each word or short phrase of a corpus."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
MOST_ENTRIES = 200_000


class _Memo(dict[str, T]):
    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(self) >= MOST_ENTRIES:
            self.clear()
        self[word] = value = self._function(word)
        return value


def memoised(function: Callable[[str], T]) -> Callable[[str], T]:
    """As `lru_cache`, which takes twice as long, because it reorders its entries at each use."""
    return _Memo(function).__getitem__
