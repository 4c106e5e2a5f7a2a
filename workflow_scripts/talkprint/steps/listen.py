"""Measure all that depends on the audio alone, for one shard of calls."""

from pathlib import Path

from talkprint.asr.shard import shard_turns
from talkprint.config import Device
from talkprint.corpus.model import Corpus
from talkprint.hub import FetchedModel
from talkprint.quality.listening import Listener
from talkprint.tables import read_table, write_table


def main(
    calls: Path,
    turns: Path,
    scope: Path,
    aligner: Path,
    device: Device,
    shard: int,
    size: int,
    cache: Path,
    out: Path,
) -> None:
    corpus = Corpus(read_table(calls), read_table(turns))
    wanted = shard_turns(corpus, read_table(scope), shard, size, "decodable")
    listener = Listener(FetchedModel.read(aligner), device, cache)
    sounds, facts = listener.listen(wanted, f"listening, shard {shard}")
    write_table(sounds, out, **facts)
