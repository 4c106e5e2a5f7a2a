"""Progress as whole lines, which stay readable when jobs share a terminal or write to a log."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from operator import length_hint
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 15


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterator[T]:
    total = length_hint(items) if total is None else total
    started = shown = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if now - shown >= SECONDS_BETWEEN_LINES and done < total:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            print(f"{label}: {done:,} of {total:,} {unit}, about {left} left", flush=True)
            shown = now
