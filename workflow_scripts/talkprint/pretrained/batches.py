"""Group sequences of tokens into batches. Each batch is given as the sequences' numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized

import numpy as np
from numpy.typing import NDArray


def padded_batches(lengths: NDArray[np.int64], budget: int) -> Iterator[NDArray[np.int64]]:
    """Group indices, longest first, so that no padded batch holds more tokens than the budget."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(1, budget // max(1, lengths[order[0]]))
        yield order[:size]
        order = order[size:]


def equal_batches(sequences: Sequence[Sized], budget: int) -> list[list[int]]:
    """Batch sequences of one length, so that nothing is padded."""
    by_length = defaultdict(list)
    for number, sequence in enumerate(sequences):
        by_length[len(sequence)].append(number)
    batches = []
    for length, numbers in by_length.items():
        size = max(1, budget // max(1, length))
        batches += [numbers[first : first + size] for first in range(0, len(numbers), size)]
    return batches
