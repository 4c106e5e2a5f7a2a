"""Fit transcripts that were made elsewhere to the corpus's turns, and cut them into shards."""

from pathlib import Path

from pydantic import Json

from talkprint.asr.made_elsewhere import fit, read_transcripts
from talkprint.scope import needed_by
from talkprint.systems import FilesSystem
from talkprint.tables import SIDE, read_table, write_table


def main(
    calls: Path,
    turns: Path,
    scope: Path,
    system: Json[FilesSystem],
    size: int,
    shards: int,
    folder: Path,
) -> None:
    sides, listed = read_table(calls, [*SIDE, "speaker", "channel"]), read_table(scope).sort("call")
    wanted = read_table(turns).join(needed_by(listed, system.splits), on="call", how="semi")
    theirs = read_transcripts(system.path, sides["call"].to_list())
    heard = fit(wanted.join(sides, on=SIDE, maintain_order="left"), theirs, system.path)
    for shard in range(shards):
        part = heard.join(
            listed.slice(shard * size, size), on="call", how="semi", maintain_order="left"
        )
        write_table(part, folder / f"{shard:05}.parquet", speeds=[], settings={"backend": "files"})
