"""Mark the calls that WER is scored on, and those that any experiment needs transcribed."""

from pathlib import Path

import polars as pl

from talkprint.attribution.embedding import sides_in
from talkprint.tables import read_table, write_table


def main(
    calls: Path,
    out: Path,
    trains: bool,
    sides: Path | None = None,
    trials: Path | None = None,
    everything: bool = False,
) -> None:
    scored = needed = pl.lit(True)
    if sides and trials:
        members = read_table(sides)
        tested = sides_in(read_table(trials).filter(split="test"), members)
        scored = needed = pl.col("call").is_in(tested["call"].implode())
        if trains:
            needed |= pl.col("call").is_in(members.filter(split="train")["call"].implode())
    listed = read_table(calls, ["call"]).unique().sort("call")
    write_table(listed.with_columns(scored=scored, needed=needed | everything), out)
