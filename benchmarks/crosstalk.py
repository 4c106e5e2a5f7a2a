"""Mix each side's partner into its channel at -15 dB, and measure what that costs Whisper base.

python benchmarks/crosstalk.py harper-valley data/harper-valley work/ [PATH...]
python benchmarks/crosstalk.py speechocean762 data/speechocean762 work/ [PATH...]

A PATH is none, direct, line or room. The second command assembles six dialogues from the train
speakers: try other settings on those. This runs a study's own steps, with its cache in work/.
"""

import sys
from functools import partial
from itertools import islice, product
from pathlib import Path

import polars as pl
import soundfile
from crosstalk_calls import (
    PATHS,
    RATE,
    Call,
    harper_valley_calls,
    speechocean_calls,
    with_crosstalk,
)
from talkprint import score
from talkprint.corpus.importers import turns as turns_format
from talkprint.engine.single_step import KEEP_MEMORY, provide_environments, run_step
from talkprint.pretrained.download import fetch
from talkprint.pretrained.records import ModelSource
from talkprint.segmentation.crosstalk.caching import BleedCache
from talkprint.segmentation.crosstalk.echoed_words import find_echoes
from talkprint.steps.corpus import join_segments
from talkprint.storage.tables import read_table, write_table

GAIN_DB, MODEL = -15, "openai/whisper-base"


def prepare_whisper(work: Path) -> None:
    provide_environments(["torch", "whisper"])
    if not (record := work / "whisper.json").exists():
        fetch(ModelSource(id=MODEL), work / "original").write(original := work / "original.json")
        step = "fetch.convert_whisper"
        run_step("whisper", step, model=original, folder=work / "whisper", record=record)


def write_corpus(calls: list[Call], path: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    rows = []
    for call, sides, turns in calls:
        soundfile.write(folder / f"{call}.wav", with_crosstalk(sides, path, GAIN_DB), RATE)
        for turn in turns:
            names = {"call": call, "speaker": "AB"[turn["channel"]], "audio": f"{call}.wav"}
            rows.append(turn | names)
    pl.DataFrame(rows).write_csv(folder / "reference.csv")
    corpus = turns_format.read(folder / "reference.csv")
    write_table(corpus.calls, folder / "calls")
    write_table(corpus.turns, folder / "turns")
    write_table(corpus.calls.select("call", needed=True).unique(), folder / "scope")


def transcribe(folder: Path, crosstalk: str, vad: bool) -> pl.DataFrame:
    shard = {"shard": 0, "size": 1000, "cache": folder.parent / "cache"}
    given = {"calls": folder / "calls", "turns": folder / "turns"}
    if vad:
        options = {"always": True, "cancel_crosstalk": crosstalk == "drop"}
        run_step("torch", "segment.main", out=folder / "segments", **given | options | shard)
        given = {"calls": folder / "found-calls", "turns": folder / "found-turns"}
        join_segments([folder / "segments"], **given)
    settings = {"backend": "whisper", "model": MODEL, "crosstalk": crosstalk}
    system = {"system": "whisper", "settings": settings, "model": folder.parent / "whisper.json"}
    files = given | {"scope": folder / "scope", "out": folder / "transcript"}
    run_step("whisper", "transcribe.main", KEEP_MEMORY, **system | files | shard)
    return read_table(folder / "transcript")


def print_cpwer(folder: Path, title: str, transcript: pl.DataFrame) -> None:
    transcript.select("call", "start", "end", "text", speaker="side").write_csv(folder / "said.csv")
    result = score(folder / "reference.csv", folder / "said.csv")
    print(f"{folder.name}, {title}: {result.errors} / {result.words} = {result.cpwer:.4f}")


def measure(folder: Path) -> None:
    report = partial(print_cpwer, folder)
    for crosstalk, vad in product(("drop", "keep"), (False, True)):
        transcript = transcribe(folder, crosstalk, vad)
        report(f"{'VAD' if vad else 'turn times'}, {crosstalk}", transcript)
    # The last transcript, made with no cancelling, stands for one that a vendor delivers.
    untimed = transcript.with_columns(words=pl.lit(None, transcript.schema["words"]))
    recordings = read_table(folder / "calls"), BleedCache(folder.parent / "cache")
    for (times, imported), audio in product(
        {"word": transcript, "turn": untimed}.items(), (recordings, None)
    ):
        title = f"imported with {times} times and {'the' if audio else 'no'} audio, drop"
        report(title, find_echoes(imported, "vendor", True, audio)[0])


def main(corpus: str, data: str, folder: str, *paths: str) -> None:
    (work := Path(folder).absolute()).mkdir(parents=True, exist_ok=True)
    corpora = {
        "harper-valley": harper_valley_calls(Path(data)),
        "speechocean762": islice(speechocean_calls(Path(data), "train"), 6),
    }
    calls = list(corpora[corpus])
    prepare_whisper(work)
    for path in paths or PATHS:
        write_corpus(calls, path, work / path)
        measure(work / path)


if __name__ == "__main__":
    main(*sys.argv[1:])
