"""Whisper from audio to words: choosing a context, and sharing a batch among a search's workers."""

import ctypes
import json
import math
import sysconfig
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import chain
from pathlib import Path

import ctranslate2
import numpy as np
import tokenizers

from talkprint.asr.backends.whisper.beam import BeamSearch, gpu_batch
from talkprint.asr.backends.whisper.search import Rules, Search, Spectrogram
from talkprint.asr.backends.whisper.spectrogram import HOP, RATE, LogMel
from talkprint.asr.recogniser import WINDOW_SECONDS, Word
from talkprint.asr.whisper_languages import writes_spaces
from talkprint.asr.whisper_words import group_words
from talkprint.audio import Samples
from talkprint.config import AudioSystem, Device
from talkprint.errors import UserError
from talkprint.pretrained.devices import CTRANSLATE2, unusable_gpu
from talkprint.pretrained.weights import Weights, read_weights

SHORTEST_CONTEXT, SPARE_SECONDS = 20, 2  # with less, Whisper starts to lose words
FEWEST_FRAMES = 16  # timing smooths over seven steps, of two frames each, and needs that many
ENGLISH_ONLY_TOKENS = 51_864  # other models have more
CUDA_LIBRARIES = ("cublas/lib/libcublasLt.so.12", "cublas/lib/libcublas.so.12")


class Whisper:
    rate = RATE
    fixed_window = True

    def __init__(
        self, search: Search, tokenizer: tokenizers.Tokenizer, weights: Weights, system: AudioSystem
    ) -> None:
        self._search, self._workers = search, ThreadPoolExecutor(search.workers)
        self._log_mel = LogMel(bands=weights["encoder.conv1.weight"].shape[1])
        self._words = partial(group_words, spell=tokenizer.decode, spaced=writes_spaces(system))
        full = getattr(system, "context", None) == "full"
        self._shortest = WINDOW_SECONDS if full else SHORTEST_CONTEXT
        self.batch_invariant, self.gpu_batch = search.batch_invariant, gpu_batch(weights)

    def prepare(self, window: Samples, longest: float = WINDOW_SECONDS) -> Spectrogram:
        """The encoder's cost is that of its context, however much of it is silence."""
        seconds = math.ceil(min(max(longest + SPARE_SECONDS, self._shortest), WINDOW_SECONDS))
        mel = self._log_mel(window, seconds * RATE // HOP)
        return Spectrogram(mel, max(len(window) // HOP, FEWEST_FRAMES))

    def decode(self, windows: list[Samples]) -> list[list[Word]]:
        return self.decode_prepared(list(map(self.prepare, windows)))

    def decode_prepared(self, windows: list[Spectrogram]) -> list[list[Word]]:
        shares = _shares(windows, self._search.workers)
        jobs = [self._workers.submit(self._search, [windows[n] for n in own]) for own in shares]
        wait(jobs)  # if one runs out of memory, the others must free theirs before a retry
        hypotheses = chain.from_iterable(job.result() for job in jobs)
        found = dict(zip(chain(*shares), hypotheses, strict=True))
        return [self._words(*found[number]) for number in range(len(windows))]


def _shares(windows: list[Spectrogram], workers: int) -> list[list[int]]:
    """Deal out the windows of each context, so that every worker gets long ones and short ones."""
    by_context: dict[int, list[int]] = {}
    for number, window in enumerate(windows):
        by_context.setdefault(window.mel.shape[1], []).append(number)
    shares = (same[first::workers] for same in by_context.values() for first in range(workers))
    return sorted(filter(None, shares), key=len, reverse=True)


def load(system: AudioSystem, folder: Path, device: Device, precision: str) -> Whisper:
    if device == "cpu":
        return _open(system, folder, device, precision)
    try:
        load_cuda()
        whisper = _open(system, folder, device, precision)
        whisper.decode([np.zeros(whisper.rate, np.float32)])  # some cards fail only in a kernel
    except RuntimeError as error:
        raise unusable_gpu(CTRANSLATE2, error) from None
    return whisper


def load_cuda() -> None:
    if not ctranslate2.get_cuda_device_count():
        raise RuntimeError("CUDA finds no device")
    for library in CUDA_LIBRARIES:  # pip puts these where the dynamic loader does not look
        ctypes.CDLL(f"{sysconfig.get_path('purelib')}/nvidia/{library}", ctypes.RTLD_GLOBAL)


def _open(system: AudioSystem, folder: Path, device: Device, precision: str) -> Whisper:
    settings = json.loads((folder / "config.json").read_bytes())
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    start, no_timestamps, end = (
        tokenizer.token_to_id(f"<|{name}|>")
        for name in ("startoftranscript", "notimestamps", "endoftext")
    )
    weights = read_weights(folder)
    knows_languages = len(weights["decoder.embeddings.weight"]) > ENGLISH_ONLY_TOKENS
    task = _task(system, tokenizer) if knows_languages else []
    suppressed = (settings[key] or [] for key in ("suppress_ids", "suppress_ids_begin"))
    rules = Rules([start, *task], no_timestamps, end, *suppressed)
    search: Search
    if device == "cpu" and system.beam_size == 1:
        from talkprint.asr.backends.whisper.greedy import GreedySearch

        search = GreedySearch(weights, rules, settings["alignment_heads"])
    else:
        search = BeamSearch(folder, rules, system.beam_size, device, precision)
    return Whisper(search, tokenizer, weights, system)


def _task(system: AudioSystem, tokenizer: tokenizers.Tokenizer) -> list[int]:
    language, translate, transcribe = (
        tokenizer.token_to_id(f"<|{name}|>")
        for name in (system.language, "translate", "transcribe")
    )
    if language is None or language >= translate:  # the languages come before the other marks
        raise UserError(
            f'{system.model} does not know the language "{system.language}". Use a code such as en.'
        )
    return [language, transcribe]
