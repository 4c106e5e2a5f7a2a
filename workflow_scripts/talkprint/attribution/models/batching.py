"""Encode each distinct utterance once, in batches of similar length, and pool them by side."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talkprint.attribution.models import Embedding
from talkprint.config import Device
from talkprint.pretrained.batches import padded_batches
from talkprint.progress import progress
from talkprint.text.normalize import MASK

TOKENS_PER_BATCH = {"cpu": 512, "cuda": 32_768}
TEXTS_PER_CHUNK = 10_000
Rows = NDArray[np.float32]
Lengths = NDArray[np.int64]


def chunks(texts: list[str]) -> Iterator[list[str]]:
    """A tokenizer's output for all texts at once would take gigabytes."""
    return (texts[n : n + TEXTS_PER_CHUNK] for n in range(0, len(texts), TEXTS_PER_CHUNK))


class UtteranceEncoder(ABC):
    def __init__(self, mask: str | None, limit: int, size: int) -> None:
        self._mask, self._limit, self._size = mask, limit, size

    @abstractmethod
    def encode_all(self, texts: list[str], label: str) -> tuple[Rows, Lengths]:
        """Return each text's vector, and its number of tokens before it was cut to the limit."""

    @abstractmethod
    def pool(self, utterances: Rows) -> Rows:
        """Combine the vectors of a side's utterances, of which there is at least one."""

    def embed(self, sides: list[list[str]], train: list[list[str]], label: str) -> Embedding:
        text_ids: dict[str, int] = {}
        side_ids = [[text_ids.setdefault(text, len(text_ids)) for text in side] for side in sides]
        # Use the model's own mask token: any other spelling splits into meaningless tokens.
        texts = [text.replace(MASK, self._mask or MASK) for text in text_ids]
        rows, tokens = self.encode_all(texts, label)
        values = np.zeros((len(sides), self._size), dtype=np.float32)
        for vector, side in zip(values, side_ids, strict=True):
            if side:
                vector[:] = self.pool(rows[side])
        return Embedding(values, tokens[[n for side in side_ids for n in side]], self._limit)


class TorchEncoder(UtteranceEncoder):
    """Encodes padded batches, with a tokenizer of transformers."""

    def __init__(self, tokenizer: Any, limit: int, size: int, device: Device) -> None:
        super().__init__(tokenizer.mask_token, limit, size)
        self._tokenizer, self._device = tokenizer, device

    @abstractmethod
    def encode(self, texts: list[str]) -> Rows:
        """Return a vector for each text, truncated to the token limit."""

    def encode_all(self, texts: list[str], label: str) -> tuple[Rows, Lengths]:
        ids = (row for c in chunks(texts) for row in self._tokenizer(c, verbose=False).input_ids)
        tokens = np.fromiter(map(len, ids), np.int64)
        grouped = list(padded_batches(tokens.clip(max=self._limit), TOKENS_PER_BATCH[self._device]))
        rows = np.empty((len(texts), self.encode([""]).shape[1]), np.float32)
        for batch in progress(grouped, label, "batches"):
            rows[batch] = self.encode([texts[n] for n in batch])
        return rows, tokens
