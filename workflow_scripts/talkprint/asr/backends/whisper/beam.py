"""Search with CTranslate2: with any beam, and on a GPU too. A second pass times the words."""

import math
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from talkprint.asr.backends.whisper.search import Hypothesis, Rules, Spectrogram
from talkprint.asr.whisper_timing import SECONDS_PER_STEP
from talkprint.asr.whisper_words import MAX_TOKENS
from talkprint.config import Device
from talkprint.pretrained.onnx_sessions import job_threads
from talkprint.pretrained.weights import Weights

GPU_WORKERS = 4  # they share the weights, and one can use the card while another uses the CPU
GPU_BATCH_BYTES, FLOAT16_BYTES = 8e9, 2


class BeamSearch:
    batch_invariant = False

    def __init__(
        self, folder: Path, rules: Rules, beam_size: int, device: Device, precision: str
    ) -> None:
        self._rules, self._beam_size = rules, beam_size
        self.workers, threads = (1, job_threads()) if device == "cpu" else (GPU_WORKERS, 1)
        self._model = ctranslate2.models.Whisper(
            str(folder),
            device,
            compute_type=precision,
            inter_threads=self.workers,
            intra_threads=threads,
        )

    def __call__(self, windows: list[Spectrogram]) -> list[Hypothesis]:
        rules, mels = self._rules, np.stack([window.mel for window in windows])
        encoded = self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(mels)))
        results = self._model.generate(
            encoded,
            [[*rules.start, rules.no_timestamps]] * len(windows),
            beam_size=self._beam_size,
            max_length=2 * MAX_TOKENS,  # CTranslate2 generates half of this
            suppress_tokens=rules.suppressed,
        )
        texts = [[token for token in r.sequences_ids[0] if token < rules.end] for r in results]
        frames = [window.frames for window in windows]
        return list(map(_timed, texts, self._model.align(encoded, rules.start, texts, frames)))


def gpu_batch(weights: Weights) -> int:
    """Return the power of two whose windows fit, to judge by the two largest things they need."""
    steps, width = weights["encoder.position_encodings.encodings"].shape
    layers = sum(name.endswith(".attention.linear_1.weight") for name in weights)
    scores, keys_and_values = (
        int(weights["encoder.num_heads"]) * steps**2,
        2 * layers * steps * width,
    )
    return 2 ** int(math.log2(GPU_BATCH_BYTES / FLOAT16_BYTES / (scores + keys_and_values)))


def _timed(tokens: list[int], aligned: Any) -> Hypothesis:
    if not tokens:
        return Hypothesis([], [], [])
    token_index, step = np.array(aligned.alignments).T
    bounds = step[np.searchsorted(token_index, range(len(tokens) + 1))] * SECONDS_PER_STEP
    return Hypothesis(tokens, bounds, aligned.text_token_probs)
