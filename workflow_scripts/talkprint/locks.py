"""Locks that end with their process, however it ends."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

SNAKEMAKES_LOCKS, CONTROLLERS = Path(".snakemake/locks"), Path(".snakemake/talkprint/controllers")


@cache  # which keeps the file open
def clear_dead_controllers() -> IO[str]:
    """Remove the locks that a killed run left in this directory, unless a run is alive there."""
    CONTROLLERS.parent.mkdir(parents=True, exist_ok=True)
    file = CONTROLLERS.open("a+")
    with suppress(OSError):  # another run is alive, or this file system cannot tell
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(SNAKEMAKES_LOCKS, ignore_errors=True)
        SNAKEMAKES_LOCKS.mkdir()
    with suppress(OSError):
        fcntl.flock(file, fcntl.LOCK_SH)
    return file


@contextmanager
def one_at_a_time(folder: Path) -> Iterator[None]:
    """Wait for any other process that is changing this folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as file:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
