"""Load a model of any of sherpa-onnx's families, and read its results."""

import json
import re
import subprocess
import sys
from itertools import pairwise, zip_longest
from math import exp
from pathlib import Path
from typing import Any

import sherpa_onnx

from talkprint import audio
from talkprint.asr.backends.sherpa import SherpaSystem
from talkprint.asr.backends.sherpa.families import FAMILIES, TOKENIZER, Family
from talkprint.asr.pieces import TRANSDUCER_FRAME_SECONDS, Piece, join, transducer_piece
from talkprint.asr.recogniser import Word, padded
from talkprint.asr.timed_text import words_of
from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.pretrained.onnx_sessions import job_threads

RATE = 16_000
SEARCHES = {"greedy": "greedy_search", "modified-beam": "modified_beam_search"}
TRIAL = f"""import json, math, sys, sherpa_onnx
recogniser = getattr(sherpa_onnx.OfflineRecognizer, sys.argv[1])(**json.loads(sys.argv[2]))
stream = recogniser.create_stream()
stream.accept_waveform({RATE}, [0.1 * math.sin(n / 5) for n in range({RATE})])
recogniser.decode_stream(stream)"""
SWALLOWED = "Caught exception"  # some families say so, and then return no words
SOURCE_LINE = re.compile(r"/project/\S+:\d+ ?|Traceback \(most.*\n(?: .*\n)*")


class Sherpa:
    rate = RATE
    fixed_window = False

    def __init__(self, recogniser: Any, family: Family, name: str) -> None:
        self._recogniser, self._family, self._name = recogniser, family, name

    def decode(self, windows: list[audio.Samples]) -> list[list[Word]]:
        streams = [self._streams(window) for window in windows]
        try:
            if batch := [stream for own in streams for _, stream in own]:
                self._recogniser.decode_streams(batch)
        except IndexError:
            raise UserError(
                f"{self._name} wrote a token that its tokens file lacks. Give the model's own file."
            ) from None
        return [self._words(own, len(w) / RATE) for own, w in zip(streams, windows, strict=True)]

    def _streams(self, window: audio.Samples) -> list[tuple[float, Any]]:
        """Return a stream for each part that the family can take, with its start."""
        streams = []
        for first, after in pairwise(audio.cut_points(window, RATE, self._family.longest_seconds)):
            if not self._family.generates or audio.may_hold_speech(window[first:after], RATE):
                streams.append((first / RATE, stream := self._recogniser.create_stream()))
                stream.accept_waveform(RATE, padded(window[first:after], RATE))
        return streams

    def _words(self, streams: list[tuple[float, Any]], seconds: float) -> list[Word]:
        results = [(start, stream.result) for start, stream in streams]
        if self._family is FAMILIES["zipformer"]:
            [(_, result)] = results
            return join(
                map(transducer_piece, result.tokens, result.timestamps, result.ys_log_probs)
            )
        pieces = [piece for start, result in results for piece in _pieces(result, start)]
        return words_of(" ".join(result.text for _, result in results), pieces, seconds)


def _pieces(result: Any, offset: float) -> list[Piece]:
    """Each family fills in only some of the times, durations and probabilities."""
    count = len(result.tokens)
    if len(result.timestamps) != count:
        return []
    optional: list[Any] = [result.durations, result.ys_log_probs]
    optional = [own if len(own) == count else [] for own in optional]
    starts = [offset + start for start in result.timestamps]
    return [
        Piece(text, start, start + (length or TRANSDUCER_FRAME_SECONDS), _probabilities(log))
        for text, start, length, log in zip_longest(result.tokens, starts, *optional)
    ]


def _probabilities(log_probability: float | None) -> list[float]:
    return [] if log_probability is None else [exp(log_probability)]


def _arguments(system: SherpaSystem, name: str, folder: Path) -> dict[str, Any]:
    family, files = FAMILIES[name], system.find_files(folder, name)
    _check_language(system, name, files)
    for part, depth in (("tokenizer", 0), ("model_dir", 1)):  # these are folders
        if part in files:
            files[part] = files[part].parents[depth]
    arguments: dict[str, Any] = {p: str(file) for p, file in files.items() if p not in TOKENIZER}
    if name == "paraformer":
        arguments[name] = arguments.pop("model")
    if family.factory == "transducer":
        search = SEARCHES[system.search]
        arguments |= {"decoding_method": search, "max_active_paths": system.beam_size}
    elif system.search != "greedy":
        raise UserError(
            f"search: {system.search} is for transducers, and {system.model} is a {name} model. "
            "Remove that key."
        )
    arguments |= dict.fromkeys(family.language_options, system.language)
    return arguments | dict(family.options, num_threads=job_threads())


def _check_language(system: SherpaSystem, name: str, files: dict[str, Path]) -> None:
    """These families would use another language instead. Their tokens include one for each."""
    token = f"<|{system.language}|>".encode()
    if name in ("canary", "sense-voice") and token not in files["tokens"].read_bytes():
        raise UserError(
            f'{system.model} does not know the language "{system.language}". '
            "Set this system's language to one that it knows."
        )


def load(system: SherpaSystem, folder: Path, device: Device, precision: str) -> Sherpa:
    """A model is first tried in another process, because a bad one makes the library exit."""
    name = system.family_in(folder)
    factory, arguments = f"from_{FAMILIES[name].factory}", _arguments(system, name, folder)
    command = [sys.executable, "-I", "-B", "-c", TRIAL, factory, json.dumps(arguments)]
    trial = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if trial.returncode or SWALLOWED in trial.stderr:
        said = " ".join(SOURCE_LINE.sub("", trial.stderr).split())[:500]
        raise UserError(
            f"sherpa-onnx cannot run {system.model} as a {name} model "
            f"({said or f'it ended with status {trial.returncode}'}). Give a whole model that was "
            "exported for sherpa-onnx, and not for streaming, or correct this system's family."
        )
    recogniser = getattr(sherpa_onnx.OfflineRecognizer, factory)(**arguments)
    return Sherpa(recogniser, FAMILIES[name], system.model)
