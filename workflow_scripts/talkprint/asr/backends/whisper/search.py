"""What the two ways of searching for Whisper's tokens take and give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np


class Spectrogram(NamedTuple):
    mel: np.ndarray  # by band and frame, padded to the encoder's context
    frames: int  # how many are sound


class Hypothesis(NamedTuple):
    tokens: Sequence[int]
    bounds: Sequence[float]  # token i lasts from bounds[i] to bounds[i + 1]
    probabilities: Sequence[float]


@dataclass(frozen=True)
class Rules:
    """A model's special tokens. Every token before `end` is text."""

    start: list[int]  # the language and the task
    no_timestamps: int
    end: int
    suppressed: list[int]
    suppressed_first: list[int]


class Search(Protocol):
    workers: int  # so many threads should call it at once
    batch_invariant: bool

    def __call__(self, windows: list[Spectrogram]) -> list[Hypothesis]:
        """Decode windows that have one context."""
