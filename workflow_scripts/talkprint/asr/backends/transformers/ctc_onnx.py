"""wav2vec2 and HuBERT on a CPU, through ONNX Runtime. Other models are handed on to torch."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.backends.transformers.ctc_words import GreedyCtc, Symbols
from talkprint.asr.recogniser import Recogniser
from talkprint.audio import Samples
from talkprint.config import Device
from talkprint.pretrained.networks import read_settings, wav2vec2
from talkprint.pretrained.onnx_sessions import job_threads

VARIANCE_FLOOR = 1e-7  # as in the library's feature extractor


def load(system: TransformersSystem, folder: Path, device: Device, precision: str) -> Recogniser:
    if device == "cpu" and precision != "bfloat16" and not system.prompt and can_run(folder):
        return OnnxCtc(folder, int8=precision == "int8")
    from talkprint.asr.backends.transformers import loading

    return loading.load(system, folder, device, precision)


def can_run(folder: Path) -> bool:
    vocabulary = read_settings(folder / "vocab.json")  # one for several languages is nested
    is_flat = {type(number) for number in vocabulary.values()} == {int}
    return is_flat and bool(_extractor(folder)) and wav2vec2.can_run(folder)


def suits_int8(folder: Path) -> bool:
    """Say whether the model is built like wav2vec2-base, on which int8 has been measured."""
    return can_run(folder) and not read_settings(folder / "config.json")["do_stable_layer_norm"]


def _extractor(folder: Path) -> dict[str, Any]:
    within = read_settings(folder / "processor_config.json").get("feature_extractor")
    return within or read_settings(folder / "preprocessor_config.json")


def _symbols(folder: Path) -> Symbols:
    config, tokenizer, vocabulary, added = (
        read_settings(folder / f"{name}.json")
        for name in ("config", "tokenizer_config", "vocab", "added_tokens")
    )
    names = {number: name for name, number in (vocabulary | added).items()}
    names |= {int(n): t["content"] for n, t in tokenizer.get("added_tokens_decoder", {}).items()}
    delimiter = tokenizer.get("word_delimiter_token") or "|"
    delimiter = delimiter if isinstance(delimiter, str) else delimiter["content"]
    return Symbols(names, config["vocab_size"], config["pad_token_id"], delimiter)


class OnnxCtc(GreedyCtc):
    def __init__(self, folder: Path, int8: bool) -> None:
        extractor = _extractor(folder)
        self.rate, self.symbols = extractor.get("sampling_rate", 16_000), _symbols(folder)
        self._normalises = extractor.get("do_normalize", True)
        self._network = wav2vec2.Wav2Vec2(folder, int8)
        # A turn is too short to keep several threads busy, so each takes its own.
        self._threads = ThreadPoolExecutor(job_threads())

    def logits(self, clips: list[Samples]) -> list[np.ndarray]:
        return list(self._threads.map(self._clip_logits, clips))

    def _clip_logits(self, clip: Samples) -> np.ndarray:
        if self._normalises:
            clip = (clip - clip.mean()) / np.sqrt(clip.var() + VARIANCE_FLOOR)
        return self._network(clip)
