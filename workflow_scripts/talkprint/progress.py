"""Progress as whole lines, which stay readable when jobs share a terminal or write to a log."""

import sys
import threading
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
LINE = "{desc}: {n:,} of {total:,} {unit}, about {remaining} left\n"
TIMING = {"delay": 15, "mininterval": 15, "miniters": 1, "smoothing": 0}

tqdm.set_lock(threading.RLock())  # its own would load multiprocessing in every job


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    return tqdm(items, label, total, False, sys.stdout, unit=unit, bar_format=LINE, **TIMING)
