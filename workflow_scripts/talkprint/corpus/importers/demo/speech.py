"""Synthesise the demo's calls, and pass them through a noisy two-channel telephone line."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
import soxr
from piper import PiperConfig, PiperVoice, SynthesisConfig

from talkprint.audio import Samples
from talkprint.corpus.importers.demo import TABLE
from talkprint.corpus.importers.demo.script import Call, Speaker, demo_calls
from talkprint.corpus.importers.demo.voices import FEMALE, MALE
from talkprint.pretrained.onnx_sessions import job_threads, open_session
from talkprint.progress import progress
from talkprint.storage.files import seed_of

RATE = 8000
PAUSE_SECONDS = 0.25
NOISE_LEVEL = 0.012
CROSSTALK = 0.02
TELEPHONE_BAND, FILTER_ORDER = (300, 3400), 4
# Piper's own randomness takes no seed, so it is turned off.
SYNTHESIS = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
Line = tuple[str, str]  # a voice, and what it says
Speech = dict[Line, tuple[Samples, int]]  # with its sample rate


def write_corpus(voices: Path, folder: Path) -> None:
    """Write the `turns` table, and a recording of each call that has audio."""
    calls = demo_calls()
    speech = _synthesise(voices, [call for call in calls if call.spoken])
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for call in calls:
        turns = [
            {"call": call.name, "speaker": call.speakers[number % 2].name}
            | {"text": text if call.has_reference else None}
            | {"topic": call.topic, "split": call.split, "channel": number % 2}
            for number, text in enumerate(call.turns)
        ]
        if call.spoken:
            samples, times = _record(speech, call)
            soundfile.write(folder / f"{call.name}.wav", samples, RATE, subtype="ULAW")
            for turn, (start, end) in zip(turns, times, strict=True):
                turn |= {"audio": f"{call.name}.wav", "start": start, "end": end}
        rows += turns
    pl.DataFrame(rows, infer_schema_length=None).write_csv(folder / TABLE, float_precision=3)


def _line(speaker: Speaker, text: str) -> Line:
    return FEMALE if speaker.female else MALE, text


def _synthesise(voices: Path, calls: list[Call]) -> Speech:
    """Speak each distinct line once: the calls repeat many."""
    loaded = {name: _load(voices / name) for name in (FEMALE, MALE)}

    def speak(voice: str, text: str) -> tuple[Samples, int]:
        parts = [part.audio_float_array for part in loaded[voice].synthesize(text, SYNTHESIS)]
        return np.concatenate(parts), loaded[voice].config.sample_rate

    lines = {_line(c.speakers[n % 2], text) for c in calls for n, text in enumerate(c.turns)}
    with ThreadPoolExecutor(job_threads()) as pool:
        jobs = {line: pool.submit(speak, *line) for line in sorted(lines)}
        return {
            line: jobs[line].result() for line in progress(list(jobs), "speaking the demo", "turns")
        }


def _load(model: Path) -> PiperVoice:
    session = open_session(str(model), "cpu", threads=1)  # a thread for each turn wastes less
    config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
    return PiperVoice(config=config, session=session)


def _record(speech: Speech, call: Call) -> tuple[Samples, list[tuple[float, float]]]:
    """Return the two channels, and each turn's start and end in seconds."""
    pieces, times, now = [], [], 0.0
    for number, text in enumerate(call.turns):
        speaker = call.speakers[number % 2]
        samples, rate = speech[_line(speaker, text)]
        turn = soxr.resample(samples, rate * speaker.pitch, RATE)
        gains = (CROSSTALK, 1) if number % 2 else (1, CROSSTALK)
        pieces.append(np.outer(np.pad(turn, (0, round(PAUSE_SECONDS * RATE))), gains))
        times.append((now, now + len(turn) / RATE))
        now += len(pieces[-1]) / RATE
    sound = np.concatenate(pieces)
    sound += np.random.default_rng(seed_of(call.name)).normal(0, NOISE_LEVEL, sound.shape)
    return _through_telephone(sound), times


def _through_telephone(sound: np.ndarray) -> Samples:
    """Give the sound the frequency response of a Butterworth band-pass filter."""
    (low, high), hertz = TELEPHONE_BAND, np.fft.rfftfreq(len(sound), 1 / RATE).clip(1)
    gain = (1 + (low / hertz) ** (2 * FILTER_ORDER)) * (1 + (hertz / high) ** (2 * FILTER_ORDER))
    spectrum = np.fft.rfft(sound, axis=0) / np.sqrt(gain)[:, None]
    return np.fft.irfft(spectrum, len(sound), axis=0).astype(np.float32)
