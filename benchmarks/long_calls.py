"""Long calls for timing, tiled from the short calls of Harper Valley, and their error rate."""

import random
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
from talkprint.audio import read_channel
from talkprint.corpus.importers import harper_valley
from talkprint.storage.tables import SIDE, read_table
from talkprint.wer import counts, pairing

RATE = 8000


def write_long_calls(path: Path, folder: Path, count: int = 1) -> Path:
    """Join all the short calls into each long one, in another order. Return the table of turns."""
    corpus, short_calls, tables = harper_valley.read(path), [], []
    for sides in corpus.calls.sort(SIDE).partition_by("call"):
        both = [read_channel(Path(f), c, RATE) for f, c in sides.select("audio", "channel").rows()]
        longest = max(map(len, both))
        samples = np.column_stack([np.pad(side, (0, longest - len(side))) for side in both])
        short_calls.append((samples, corpus.turns.filter(call=sides["call"][0])))
    for number in range(count):
        call, offset = f"long-{number}", 0.0
        for samples, turns in short_calls:
            moved = pl.col("start", "end") + offset
            names = {"call": pl.lit(call), "audio": pl.lit(f"{call}.wav")}
            tables.append(turns.select("text", moved, speaker="side", channel="side", **names))
            offset += len(samples) / RATE
        soundfile.write(folder / f"{call}.wav", np.concatenate([s for s, _ in short_calls]), RATE)
        random.Random(number).shuffle(short_calls)
    pl.concat(tables).write_csv(folder / "long.csv")
    return folder / "long.csv"


def cpwer(reference: Path, transcript: Path) -> float:
    pairs = pairing.paired_turns(read_table(reference), read_table(transcript))
    return counts.count_calls(pairs, "").select(pl.sum("errors") / pl.sum("words")).item()
