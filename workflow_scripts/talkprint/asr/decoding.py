"""Decode calls, the same way whatever the backend."""

import re
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from talkprint import audio
from talkprint.asr.packing import Clip, Window, pack
from talkprint.asr.recogniser import WINDOW_SECONDS, AttachedWord, Recogniser, Word
from talkprint.asr.timed_text import UntimedText
from talkprint.errors import UserError
from talkprint.pretrained.onnx_sessions import job_threads
from talkprint.segmentation.crosstalk.caching import track_of
from talkprint.segmentation.crosstalk.cancelling import read_track
from talkprint.segmentation.crosstalk.detection import Bleed
from talkprint.segmentation.crosstalk.tracks import Track
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript

LOOP_COMPRESSION = 2.4  # Whisper's own threshold for text that repeats itself
WINDOWS_SORTED_TOGETHER, FEWEST_CALLS_AHEAD = 128, 6  # on a GPU
OUT_OF_MEMORY = re.compile("out of memory|CUBLAS_STATUS_ALLOC_FAILED", re.IGNORECASE)
COPIED_SHARE = 0.5  # clips that cover less of their track are copied, so that it can be freed


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


class Task(NamedTuple):
    call: "Call"
    window: Window
    features: Any  # the window in the form that the recogniser takes


class Call:
    """The state of one call while it is being decoded."""

    def __init__(
        self,
        turns: list[Row],
        recogniser: Recogniser,
        packed: bool,
        may_shorten_context: bool,
        clips: list[Clip] | None,
    ) -> None:
        self.turns, self.times, rate = turns, np.zeros(2), recogniser.rate
        self._packed = packed and recogniser.fixed_window
        self._prepare = getattr(recogniser, "prepare", lambda samples, longest: samples)
        clips = cut_call(turns, rate) if clips is None else clips
        self._seconds = Window(clips, rate).seconds
        if recogniser.fixed_window:
            clips = [clip for clip in clips if audio.may_hold_speech(clip.samples, rate)]
        self._words: dict[int, list[Word]] = {clip.turn: [] for clip in clips}
        self.waiting = 0
        windows: list[Window] = []
        for _, group in groupby(clips, lambda clip: turns[clip.turn]["side"]):
            side = list(group)
            windows += pack(side, rate) if self._packed else [Window([clip], rate) for clip in side]
        # A single turn is decoded worse with a short context, and a batch shares one context.
        shortens = may_shorten_context and any(len(window.clips) > 1 for window in windows)
        self._longest = max(len(w.samples) for w in windows) / rate if shortens else WINDOW_SECONDS
        self.tasks = self._tasks(windows)

    def _tasks(self, windows: list[Window]) -> list[Task]:
        self.waiting += len(windows)
        return [Task(self, w, self._prepare(w.samples, self._longest)) for w in windows]

    def take(self, window: Window, words: list[Word]) -> list[Task]:
        """Keep a window's words, and return any parts of it that must be decoded again."""
        self.waiting -= 1
        if halves := window.halves_if_sparse(words):
            return self._tasks(halves)
        for turn, word in window.unpack(words):
            self._words[turn].append(word)
        return self._tasks(window.undecoded_tail(words))

    def transcript(self, device: str) -> Transcript:
        return Transcript(
            turns=[finished_turn(self._words.get(number)) for number in range(len(self.turns))],
            speed={
                "audio_seconds": self._seconds,
                "decode_seconds": float(self.times[0]),
                "decode_cpu_seconds": float(self.times[1]),
                "device": device,
                "mode": "packed" if self._packed else "turns",
            },
        )


class Decoder:
    """Decodes calls in batches of windows.

    On a GPU, a batch takes windows of similar length from several calls, which are read in the
    background. On a CPU a call's words must not depend on its shard, so each call is decoded alone
    unless the recogniser is `batch_invariant`.
    """

    def __init__(self, recogniser: Recogniser, packed: bool, batch_size: int, device: str) -> None:
        self._recogniser, self._packed, self._device = recogniser, packed, device
        self.batch_size = batch_size

    def read(self, turns: list[Row], clips: list[Clip] | None = None) -> Call:
        return Call(turns, self._recogniser, self._packed, self._device == "cpu", clips)

    def _read_ahead(self, calls: Iterable[list[Row]], windows: int) -> Iterator[Call]:
        """Keep about so many windows ahead, to judge by the calls so far."""
        ahead: deque[Future[Call]] = deque()
        sizes: list[int] = []
        with ThreadPoolExecutor(job_threads()) as readers:
            for turns in calls:
                ahead.append(readers.submit(self.read, turns))
                while len(ahead) > max(FEWEST_CALLS_AHEAD, windows / fmean(sizes or [windows])):
                    call = ahead.popleft().result()
                    sizes.append(len(call.tasks) or 1)
                    yield call
            while ahead:
                yield ahead.popleft().result()

    def decode(self, calls: Iterable[list[Row]]) -> Iterator[tuple[int, Transcript]]:
        """Yield each call's number and transcript as it is finished."""
        if self._device == "cpu":
            spans_calls = getattr(self._recogniser, "batch_invariant", False)
            return self.decode_read(map(self.read, calls), self.batch_size if spans_calls else None)
        pool = max(1, WINDOWS_SORTED_TOGETHER // self.batch_size) * self.batch_size
        return self.decode_read(
            self._read_ahead(calls, pool), pool if self.batch_size > 1 else None
        )

    def decode_read(
        self, calls: Iterator[Call], pool: int | None = None
    ) -> Iterator[tuple[int, Transcript]]:
        """Windows wait until there is a `pool` of them. With none, each call is decoded alone."""
        numbers, tasks = dict[Call, int](), list[Task]()
        started = _clocks()
        for number, call in enumerate(calls):
            call.times += _clocks() - started
            numbers[call] = number
            tasks += call.tasks
            call.tasks = []
            while len(tasks) >= (pool or 1):
                oldest = tasks[:pool]
                tasks = self._round(oldest) + tasks[len(oldest) :]
            yield from self._finished(numbers)
            started = _clocks()
        while tasks:
            tasks = self._round(tasks)
        yield from self._finished(numbers)

    def _finished(self, numbers: dict[Call, int]) -> Iterator[tuple[int, Transcript]]:
        for call in [call for call in numbers if not call.waiting]:
            yield numbers.pop(call), call.transcript(self._device)

    def _round(self, tasks: list[Task]) -> list[Task]:
        """Decode the tasks, longest first, and return the windows that need another attempt."""
        if self.batch_size > 1:
            tasks = sorted(tasks, key=lambda task: -task.window.seconds)
        retries = []
        while tasks:
            started = _clocks()
            decoded = self._first_batch(tasks)
            batch, tasks = tasks[: len(decoded)], tasks[len(decoded) :]
            for task, words in zip(batch, decoded, strict=True):
                retries += task.call.take(task.window, words)
            share = (_clocks() - started) / len(batch)
            for task in batch:
                task.call.times += share
        return retries

    def _first_batch(self, tasks: list[Task]) -> list[list[Word]]:
        decode = getattr(self._recogniser, "decode_prepared", self._recogniser.decode)
        while True:
            batch = tasks[: self.batch_size]
            try:
                return decode([task.features for task in batch])
            except (RuntimeError, MemoryError) as error:
                if isinstance(error, RuntimeError) and not OUT_OF_MEMORY.search(str(error)):
                    raise
            if len(batch) == 1:
                raise UserError(
                    f'Out of memory on call "{batch[0].call.turns[0]["call"]}" even with '
                    "batch_size 1. Use a smaller model, or more memory. Finished calls are kept."
                )
            self.batch_size = len(batch) // 2
            print(f"Out of memory; continuing with batch_size {self.batch_size}.", flush=True)


def decode_call(
    turns: list[Row],
    recogniser: Recogniser,
    packed: bool,
    batch_size: int,
    device: str,
    clips: list[Clip] | None = None,
) -> Transcript:
    """Decode one call. `clips` is the result of `cut_call`, if the caller has it already."""
    decoder = Decoder(recogniser, packed, batch_size, device)
    [(_, transcript)] = decoder.decode_read(map(decoder.read, [turns], [clips]))
    return transcript


def cut_call(turns: list[Row], rate: int, max_seconds: float = WINDOW_SECONDS) -> list[Clip]:
    """Return a call's clips, grouped by side."""
    sides: dict[str, dict[int, Row]] = {}
    for number, turn in enumerate(turns):
        sides.setdefault(turn["side"], {})[number] = turn
    clips = []
    for _, sharing in groupby(sides.values(), _track_of):  # as the speakers of a mix share one
        clips += _cut({n: turn for side in sharing for n, turn in side.items()}, rate, max_seconds)
    return clips


def _track_of(turns: dict[int, Row]) -> tuple[Track, Bleed | None]:
    first = next(iter(turns.values()))
    return track_of(first), first.get("bleed")


def _cut(turns: dict[int, Row], rate: int, max_seconds: float) -> list[Clip]:
    """Cut one track at its turns, and long turns into pieces that fit a window."""
    track, bleed = _track_of(turns)
    audio.check_turns(Path(track[0]), list(turns.values()))
    recording = read_track(track, rate, bleed)
    clips = []
    for number, turn in turns.items():
        first = round((turn["start"] or 0) * rate)
        samples = recording[first : None if turn["end"] is None else round(turn["end"] * rate)]
        points = audio.cut_points(samples, rate, max_seconds)
        clips += [
            Clip(number, (first + start) / rate, samples[start:end])
            for start, end in pairwise(points)
            if end > start
        ]
    if sum(len(clip.samples) for clip in clips) < COPIED_SHARE * len(recording):
        return [replace(clip, samples=clip.samples.copy()) for clip in clips]
    return clips


def finished_turn(words: list[Word] | None) -> dict[str, Any]:
    if words is None:
        return {"text": "", "words": [], "flag": "silent"}
    words = sorted(words, key=lambda word: word.end)  # a long turn's pieces may come out of order
    text = "".join(w.text if isinstance(w, AttachedWord) else f" {w.text}" for w in words)
    text = text.removeprefix(" ")
    loops = len(text.encode()) > LOOP_COMPRESSION * len(zlib.compress(text.encode()))
    timed = None if any(isinstance(w, UntimedText) for w in words) else list(map(asdict, words))
    return {"text": text, "words": timed, "flag": "loop" if loops else None}
