"""Corrupt one shard of the reference with simulated errors."""

from pathlib import Path

from pydantic import Json

from talkprint.asr.shard import shard_turns, transcribe_calls
from talkprint.asr.simulated import SimulatedTranscriber
from talkprint.config import SimulatedSystem
from talkprint.corpus.model import Corpus
from talkprint.tables import read_table, write_table


def main(
    calls: Path,
    turns: Path,
    scope: Path,
    name: str,
    system: Json[SimulatedSystem],
    shard: int,
    size: int,
    cache: Path,
    out: Path,
) -> None:
    corpus = Corpus(read_table(calls), read_table(turns))
    wanted = shard_turns(corpus, read_table(scope), shard, size, "has_reference", system.splits)
    transcriber = SimulatedTranscriber(system)
    heard, speeds = transcribe_calls(wanted, transcriber, cache, f"{name}, shard {shard}")
    write_table(heard, out, speeds=speeds, settings=transcriber.settings)
