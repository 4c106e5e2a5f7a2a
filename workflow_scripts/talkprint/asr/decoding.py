"""Decode one call, the same way whatever the backend."""

import time
import zlib
from dataclasses import asdict
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from talkprint import audio
from talkprint.asr.cache import Transcript
from talkprint.asr.packing import Clip, Window, pack
from talkprint.asr.recogniser import WINDOW_SECONDS, Recogniser, Word

LOOP_COMPRESSION = 2.4  # Whisper's own threshold for text that repeats itself
Turn = dict[str, Any]  # a row of the turns table, with its side's audio and channel


def decode_call(
    turns: list[Turn],
    recogniser: Recogniser,
    packed: bool,
    batch_size: int,
    device: str,
    clips: list[Clip] | None = None,
) -> Transcript:
    """`clips` are those of `cut_call`, if the caller has them already."""
    wall, cpu = time.perf_counter(), time.process_time()
    rate, packed = recogniser.rate, packed and recogniser.fixed_window
    clips = cut_call(turns, rate) if clips is None else clips
    seconds = Window(clips, rate).seconds
    if recogniser.fixed_window:
        clips = [clip for clip in clips if audio.may_hold_speech(clip.samples, rate)]
    windows: list[Window] = []
    for _, group in groupby(clips, lambda clip: turns[clip.turn]["side"]):
        side = list(group)
        windows += pack(side, rate) if packed else [Window([clip], rate) for clip in side]

    heard: dict[int, list[Word]] = {clip.turn: [] for window in windows for clip in window.clips}
    while windows:
        batch, windows = windows[:batch_size], windows[batch_size:]
        for window, words in zip(batch, recogniser.decode([w.samples for w in batch]), strict=True):
            if halves := window.halves_if_lost(words):
                windows += halves
                continue
            for turn, word in window.unpack(words):
                heard[turn].append(word)
            windows += window.unheard(words)
    return Transcript(
        turns=[finished_turn(heard.get(number)) for number in range(len(turns))],
        speed={
            "audio_seconds": seconds,
            "decode_seconds": time.perf_counter() - wall,
            "decode_cpu_seconds": time.process_time() - cpu,
            "device": device,
            "mode": "packed" if packed else "turns",
        },
    )


def cut_call(turns: list[Turn], rate: int, max_seconds: float = WINDOW_SECONDS) -> list[Clip]:
    """Return a call's clips, side by side."""
    return [
        clip
        for side in dict.fromkeys(turn["side"] for turn in turns)
        for clip in _cut(
            {n: turn for n, turn in enumerate(turns) if turn["side"] == side}, rate, max_seconds
        )
    ]


def _cut(turns: dict[int, Turn], rate: int, max_seconds: float) -> list[Clip]:
    """Cut one side's audio at its turns, and long turns into pieces that fit a window."""
    side = next(iter(turns.values()))
    recording = audio.read_channel(Path(side["audio"]), side["channel"], rate)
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
    return clips


def finished_turn(words: list[Word] | None) -> dict[str, Any]:
    if words is None:
        return {"text": "", "words": [], "flag": "silent"}
    words = sorted(words, key=lambda word: word.end)  # a long turn's pieces may come out of order
    text = " ".join(word.text for word in words)
    loops = len(text.encode()) > LOOP_COMPRESSION * len(zlib.compress(text.encode()))
    return {"text": text, "words": list(map(asdict, words)), "flag": "loop" if loops else None}
