"""What a backend provides: audio in, timed words out."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

WINDOW_SECONDS = 30
SHORT_SECONDS = 0.3  # on less, a transducer's subsampling fails, and may end the process


@dataclass(frozen=True)
class Word:
    text: str
    start: float  # seconds
    end: float
    confidence: float | None  # from 0 to 1


@dataclass(frozen=True)
class AttachedWord(Word):
    """A word that follows the one before it with no space, as in Chinese."""


def padded(
    samples: NDArray[np.float32], rate: int, seconds: float = SHORT_SECONDS
) -> NDArray[np.float32]:
    return np.pad(samples, (0, max(0, round(seconds * rate) - len(samples))))


class Recogniser(Protocol):
    """A loaded model.

    It may also define `prepare(window, longest)` and `decode_prepared(features)`, so that features
    are computed on the CPU while a GPU decodes; no window in a batch lasts over `longest` seconds.
    The attributes `cpu_batch` and `gpu_batch` override the default batch sizes. `batch_invariant`
    promises that the other windows of a batch never change a window's words.
    """

    rate: int
    # A model that pads its input to a whole window gains from packing, and hallucinates on silence.
    fixed_window: bool

    def decode(self, windows: list[NDArray[np.float32]]) -> list[list[Word]]:
        """Decode a batch. No window is empty, and none is longer than `WINDOW_SECONDS`."""
