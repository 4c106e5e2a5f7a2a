"""Transcribe a shard of calls through the cache."""

import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from talkprint.asr.transcriber import Transcriber
from talkprint.config.systems import Split
from talkprint.corpus.model import Corpus
from talkprint.corpus.scope import needed_by
from talkprint.limits import SIDES
from talkprint.pretrained.onnx_sessions import job_threads
from talkprint.progress import progress
from talkprint.segmentation.crosstalk.caching import BleedCache
from talkprint.storage.tables import CHANNEL, SIDE, SPEAKER, TURNS, Row, read_rows_of, read_table
from talkprint.storage.transcript_cache import Transcript, TranscriptCache

# For each side that waits to be matched to a reference's speaker, the name that it has otherwise.
LETTERS = {f"{kind}{n}": letter for kind in (CHANNEL, SPEAKER) for n, letter in enumerate(SIDES, 1)}


def read_shard(
    calls: Path,
    turns: Path,
    scope: Path,
    shard: int,
    size: int,
    splits: list[Split] | None = None,
    sides_that_are: str = "decodable",  # a column of Corpus.side_summary
) -> pl.DataFrame:
    """Return the turns of a shard's needed calls, each with its side's audio and channel."""
    members = needed_by(read_table(scope).sort("call").slice(shard * size, size), splits)
    own_calls, own_turns = (read_rows_of(t, members["call"].to_list()) for t in (calls, turns))
    corpus = Corpus(own_calls, own_turns)
    sides = corpus.side_summary().filter(sides_that_are).select(*SIDE, "audio", "channel")
    return corpus.turns.join(sides, on=SIDE).sort("call", "position")


def _rows(call: pl.DataFrame, transcriber: Transcriber, bleeds: BleedCache) -> list[Row]:
    return bleeds.added_to(call.to_dicts()) if transcriber.cancels_crosstalk else call.to_dicts()


def _contents(calls: list[pl.DataFrame], transcriber: Transcriber, folder: Path) -> list[object]:
    """Hashing the audio and finding its crosstalk take longer than a GPU takes to decode it."""
    own = threading.local()  # a cache's index is not for several threads

    def open_cache() -> None:
        own.bleeds = BleedCache(folder, transcriber.hash_of)

    def content(call: pl.DataFrame) -> object:
        return transcriber.content(_rows(call, transcriber, own.bleeds))

    with ThreadPoolExecutor(job_threads(), initializer=open_cache) as threads:
        return list(threads.map(content, calls))


def transcribe_calls(
    turns: pl.DataFrame, transcriber: Transcriber, folder: Path, label: str
) -> tuple[pl.DataFrame, list[Row]]:
    """Return the recognised turns, and each call's speed as first measured."""
    store = TranscriptCache(folder, transcriber.settings, transcriber.earlier_settings)
    calls = turns.partition_by("call")
    bleeds, leaky = BleedCache(folder, transcriber.hash_of), set[str]()

    def rows_of(number: int) -> list[Row]:
        rows = _rows(calls[number], transcriber, bleeds)
        leaky.update(row["call"] for row in rows if "bleed" in row)
        return rows

    contents = _contents(calls, transcriber, folder)
    finished: dict[int, tuple[pl.DataFrame, Row]] = {}
    requested: list[int] = []

    def keep(number: int, transcript: Transcript) -> None:
        rows = rows_of(number)
        recognised = [row | result for row, result in zip(rows, transcript.turns, strict=True)]
        # Not strict, since JSON may hold a time of 1.0 as 1.
        finished[number] = pl.DataFrame(recognised, schema=TURNS, strict=False), transcript.speed
        transcriber.finish(rows)

    def with_no_reference(number: int) -> Transcript | None:
        """Find a call that was decoded before it had a reference, when its sides had letters."""
        if LETTERS.keys().isdisjoint(calls[number]["side"]):
            return None
        rows = [row | {"side": LETTERS.get(row["side"], row["side"])} for row in rows_of(number)]
        return store.find(transcriber.content(rows))

    def uncached(numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            if cached := store.find(contents[number]) or with_no_reference(number):
                keep(number, cached)
            else:
                yield number

    def still_uncached(numbers: list[int]) -> Iterator[list[Row]]:
        for number in uncached(numbers):  # another job may have finished it meanwhile
            requested.append(number)
            yield rows_of(number)

    if missing := list(uncached(range(len(calls)))):
        transcripts = transcriber.transcribe_all(still_uncached(missing))
        try:
            for index, transcript in progress(transcripts, label, "calls", len(missing)):
                keep(requested[index], store.put(contents[requested[index]], transcript))
        finally:
            if isinstance(transcripts, Generator):  # it may have a program or uploads to stop
                transcripts.close()
    store.pack()
    bleeds.pack()
    if leaky:
        print(f"{label}: crosstalk was cancelled in {len(leaky)} of {len(calls)} calls")
    print(f"{label}: {store.misses} calls decoded, {store.hits} from the cache", flush=True)
    ordered = [finished[number] for number in range(len(calls))]
    tables = [pl.DataFrame(schema=TURNS), *(table for table, _ in ordered)]
    return pl.concat(tables), [speed for _, speed in ordered]
