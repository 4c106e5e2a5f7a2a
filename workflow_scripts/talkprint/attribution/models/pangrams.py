"""PANgrams, the PAN shared task's baseline: TF-IDF over the commonest character 4-grams."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from talkprint.attribution.distinct import distinct
from talkprint.attribution.models import Embedding
from talkprint.config import Device

VOCABULARY_SIZE = 3000
LENGTH, SIDES_AT_A_TIME = 4, 500


class Counts:
    """Each side's count of every 4-gram, from which several vocabularies can be fitted.

    They are the counts of scikit-learn's CountVectorizer, which takes four times as long.
    """

    def __init__(self, sides: list[list[str]]) -> None:
        texts = [re.sub(r"\s\s+", " ", " ".join(utterances).lower()) for utterances in sides]
        alphabet = np.array(sorted(map(ord, set().union(*texts))), np.uint32)
        shape = [base := len(alphabet) or 1] * LENGTH
        place_values = [base**power for power in reversed(range(LENGTH))]
        width = np.int32 if base**LENGTH < 2**31 else np.int64  # the narrower sorts twice as fast
        places = np.zeros(alphabet.max(initial=0) + 1, width)
        places[alphabet] = range(len(alphabet))

        def counted(text: str) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
            """Return the text's 4-grams, as numbers that sort as they do, and their counts."""
            letters = places[np.frombuffer(text.encode("utf-32-le"), "<u4")]
            grams = max(len(text) - LENGTH + 1, 0)
            numbers = sum(letters[n : n + grams] * value for n, value in enumerate(place_values))
            found, counts = np.unique(numbers, return_counts=True)
            return found, counts.astype(np.float32)

        found, counts = zip(*map(counted, ["", *texts]), strict=True)
        known = found[0]
        for first in range(0, len(found), SIDES_AT_A_TIME):
            known = distinct(np.concatenate([known, *found[first : first + SIDES_AT_A_TIME]]))
        columns = np.concatenate([known.searchsorted(own).astype(np.int32) for own in found])
        rows = np.cumsum([len(own) for own in found], dtype=np.int32)
        self.matrix = sparse.csr_array(
            (np.concatenate(counts), columns, rows), (len(sides), len(known))
        )
        letters = alphabet[np.column_stack(np.unravel_index(known, shape))]
        self.grams: NDArray[np.str_] = letters.view(f"U{LENGTH}").ravel()  # sorted


@dataclass(frozen=True)
class Vocabulary:
    grams: NDArray[np.str_]
    idf: NDArray[np.float64]

    @classmethod
    def fit(cls, counts: Counts, repeats: NDArray[np.int64] | None = None) -> Self:
        """Fit as scikit-learn's TfidfVectorizer would if text i occurred `repeats[i]` times."""
        weights = np.ones(counts.matrix.shape[0]) if repeats is None else repeats.astype(float)
        frequency, documents = weights @ counts.matrix, weights @ (counts.matrix > 0)
        kept = np.argsort(-frequency, kind="stable")[:VOCABULARY_SIZE]
        kept = np.sort(kept[frequency[kept] > 0])
        return cls(counts.grams[kept], np.log((1 + weights.sum()) / (1 + documents[kept])) + 1)

    def vectors(self, counts: Counts) -> NDArray[np.float32]:
        seen = np.isin(self.grams, counts.grams)
        values = np.zeros((counts.matrix.shape[0], len(self.grams)), dtype=np.float32)
        columns = np.searchsorted(counts.grams, self.grams[seen])
        values[:, seen] = counts.matrix[:, columns].toarray() * self.idf[seen]
        return values


class Pangrams:
    def embed(self, sides: list[list[str]], train: list[list[str]], label: str) -> Embedding | None:
        vocabulary = Vocabulary.fit(Counts(train))
        return Embedding(vocabulary.vectors(Counts(sides))) if len(vocabulary.grams) else None


def load(folder: Path | None, device: Device) -> Pangrams:
    return Pangrams()
