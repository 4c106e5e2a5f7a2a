"""Keep the turns of many files out of memory until their call is needed."""

import marshal
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from functools import cached_property, partial
from itertools import starmap
from operator import attrgetter
from typing import IO

from talkprint.formats.transcripts.parsed_turn import ParsedTurn

Turns = list[ParsedTurn]
Held = Turns | Callable[[], Turns]  # the turns, or how to fetch a new copy of them
ITEMS_IN_MEMORY = 300_000  # turns and timed words, which take about 500 bytes each
_VALUES = attrgetter(*(field.name for field in fields(ParsedTurn)))


def fetched(held: Held) -> Turns:
    return held() if callable(held) else held


class Shelf:
    """Leaves the first files' turns in memory, and puts the others in a temporary file."""

    def __init__(self) -> None:
        self._items = 0

    def hold(self, turns: Turns) -> Held:
        if self._items < ITEMS_IN_MEMORY:
            self._items += sum(1 + len(turn.words or ()) for turn in turns)
            return turns
        try:
            content = marshal.dumps(list(map(_VALUES, turns)))
        except (ValueError, AttributeError):  # a user's own reader may give any objects
            return turns
        at = self._file.seek(0, 2)
        return partial(self._fetch, at, self._file.write(content))

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the shelf)
        weakref.finalize(self, file.close)
        return file

    def _fetch(self, at: int, size: int) -> Turns:
        self._file.seek(at)
        return list(starmap(ParsedTurn, marshal.loads(self._file.read(size))))


class HeldCalls(Mapping[str, Turns]):
    """Each call's turns. Those on a shelf are fetched anew on each use."""

    def __init__(self, calls: dict[str, Held]) -> None:
        self._calls = calls

    def __getitem__(self, call: str) -> Turns:
        return fetched(self._calls[call])

    def __contains__(self, call: object) -> bool:
        return call in self._calls

    def __iter__(self) -> Iterator[str]:
        return iter(self._calls)

    def __len__(self) -> int:
        return len(self._calls)
