"""Work out one system's features for one shard of calls."""

from pathlib import Path

from talkprint.hub import FetchedModel
from talkprint.quality.describing import describe
from talkprint.quality.sound import Alphabet
from talkprint.tables import TURN, read_facts, read_table, write_table


def main(transcript: Path, sounds: Path, language_model: Path, cache: Path, out: Path) -> None:
    turns, heard, facts = read_table(transcript), read_table(sounds), read_facts(sounds)
    features, seconds = heard.select(TURN), 0.0
    if len(heard):
        model, label = FetchedModel.read(language_model), f"describing {out.parent.name}"
        features, seconds = describe(
            turns, heard, Alphabet(**facts["alphabet"]), model, cache, label
        )
    write_table(
        features,
        out,
        audio_seconds=heard["duration"].sum(),
        shared_cpu_seconds=facts["cpu_seconds"],
        own_cpu_seconds=seconds,
    )
