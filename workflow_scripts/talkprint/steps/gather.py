"""Join one system's shards into its transcript, and total its speed."""

from pathlib import Path

import polars as pl
from pydantic import Json

from talkprint.asr.speed import projection, total_speed
from talkprint.scope import needed_by
from talkprint.tables import read_facts, read_tables, write_rows, write_table


def main(
    folder: Path,
    shards: int,
    system: str,
    transcript: Path,
    speed: Path,
    pilot: Path | None = None,
    splits: Json[list[str] | None] = None,
) -> None:
    """`pilot` is the scope of a run with limit_calls."""
    files = [folder / f"{shard:05}.parquet" for shard in range(shards)]
    turns, facts = read_tables(files), [read_facts(file) for file in files]
    write_table(turns, transcript, settings=facts[0]["settings"])
    total = total_speed([call for shard in facts for call in shard["speeds"]], turns)
    if pilot and (groups := read_facts(pilot)["whole"]):
        whole = needed_by(pl.DataFrame(groups).with_columns(needed=True), splits)
        total |= projection(total, turns, whole)
    write_rows([total], speed, system=system)
