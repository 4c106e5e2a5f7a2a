"""Start Snakemake without two libraries that it always loads, and that a study does not need.

They take a fifth of a run that has nothing to do. Snakemake wants requests for a Snakefile at a
URL, and pandas for params that are data frames and for SLURM's efficiency report.
"""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

LIBRARIES = ("pandas", "requests")


class StandIn(ModuleType):
    """Passes for a library, and loads the library if anything in it is ever asked for."""

    def __getattr__(self, name: str) -> Any:
        _forget(self.__name__)
        return getattr(importlib.import_module(self.__name__), name)


def _forget(library: str) -> None:
    if library in sys.modules and isinstance(sys.modules[library], StandIn | None):
        del sys.modules[library]


@contextmanager
def lean_snakemake() -> Iterator[None]:
    """Import Snakemake. Within the block, pandas seems not to be installed."""
    try:
        for library in LIBRARIES:
            sys.modules.setdefault(library, StandIn(library))
        importlib.import_module("snakemake.cli")
        importlib.import_module("smart_open")  # through which Snakemake reads each Snakefile
        for library in LIBRARIES:
            _forget(library)
        sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
        yield
    finally:
        for library in LIBRARIES:
            _forget(library)
