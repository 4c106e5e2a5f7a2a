"""Greedy decoding of a CTC model's frames, with word times and confidences."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from talkprint.asr.pieces import ctc_pieces, join
from talkprint.asr.recogniser import Word, padded
from talkprint.audio import Samples

MIN_SECONDS = 0.1  # the convolutions fail on less than one receptive field


@dataclass(frozen=True)
class Symbols:
    names: Mapping[int, str]
    size: int  # of the model's output, which the tokenizer may not fill
    blank: int
    delimiter: str  # between words

    def spell(self, token: int) -> str:
        name = self.names.get(token, "<unk>")
        if token == self.blank or name in ("<s>", "</s>"):
            return ""
        return " " if name == self.delimiter else name


class GreedyCtc(ABC):
    fixed_window = False
    cpu_batch = 256  # they are shared among the threads, and never padded
    rate: int
    symbols: Symbols

    @abstractmethod
    def logits(self, clips: list[Samples]) -> list[np.ndarray]:
        """Return each clip's frames by symbols."""

    def decode(self, windows: list[Samples]) -> list[list[Word]]:
        return [words for words, _ in self.decode_with_emissions(windows)]

    def decode_with_emissions(self, windows: list[Samples]) -> list[tuple[list[Word], np.ndarray]]:
        """Return each window's words, and its frames' log probabilities."""
        clips = [padded(window, self.rate, MIN_SECONDS) for window in windows]
        decoded = []
        for clip, logits in zip(clips, self.logits(clips), strict=True):
            emissions = logits - logits.max(axis=1, keepdims=True)
            emissions -= np.log(np.exp(emissions).sum(axis=1, keepdims=True))
            best = emissions.argmax(axis=1).tolist(), np.exp(emissions.max(axis=1)).tolist()
            pieces = ctc_pieces(*best, self.symbols.spell, len(clip) / self.rate)
            decoded.append((join(pieces), emissions))
        return decoded
