"""A cache with a small table for each call, named by all that decides its content."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from talkprint.tables import read_facts, read_table, write_table

Entry = tuple[pl.DataFrame, dict[str, Any]]  # a row for each turn, and facts about the call


class TableCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.parquet"

    def get(self, key: str) -> Entry | None:
        with suppress(OSError, pl.exceptions.PolarsError):  # a damaged entry is a miss
            facts = read_facts(self._path(key))
            return read_table(self._path(key)), facts
        return None

    def put(self, key: str, table: pl.DataFrame, **facts: Any) -> Entry:
        write_table(table, self._path(key), **facts)
        return table, facts
