"""The edit distance between two speakers' words, where only words that overlap in time may pair.

Against deleting and inserting everything, a substitution saves one error and a match saves two.
So write each word as two symbols, "any word" and the word itself: the most that can be saved is
then the length of the longest common subsequence. That has a bit-parallel algorithm (Crochemore
and others, 2001), which asks only which symbols match, and so can take the times into account.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkprint.text.word_alignment import edits_between

BLOCK = 96  # words of the reference, which are compared only with the words near them in time


class TimedWords(NamedTuple):
    letters: str  # one for each word
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]

    @property
    def ids(self) -> NDArray[np.int32]:
        return np.frombuffer(self.letters.encode("utf-32-le", "surrogatepass"), "<i4")


def timed_distance(said: TimedWords, heard: TimedWords) -> int:
    """Times can only add errors, so if the best alignment without them keeps to them, it stands."""
    edits = edits_between(said.letters, heard.letters)
    ones = np.delete(np.arange(len(said.letters)), [n for tag, n, _ in edits if tag == "delete"])
    others = np.delete(np.arange(len(heard.letters)), [n for tag, _, n in edits if tag == "insert"])
    if ((said.starts[ones] < heard.ends[others]) & (said.ends[ones] > heard.starts[others])).all():
        return len(edits)
    return len(said.letters) + len(heard.letters) - errors_saved(said, heard)


def errors_saved(said: TimedWords, heard: TimedWords) -> int:
    """Return both speakers' numbers of words, less their time-constrained edit distance."""
    columns, heard_ids = (said.ids, said.starts, said.ends), heard.ids
    unmatched = (1 << 2 * len(heard_ids)) - 1  # a bit for each symbol that was heard
    reach = 0  # no word from here on has been compared yet, so no match can displace one there
    for at in range(0, len(said.letters), BLOCK):
        ids, starts, ends = (column[at : at + BLOCK, None] for column in columns)
        (near,) = ((heard.ends > starts.min()) & (heard.starts < ends.max())).nonzero()
        if not len(near):
            continue
        first, reach = int(near[0]), max(reach, int(near[-1]) + 1)
        overlap = (starts < heard.ends[first:reach]) & (ends > heard.starts[first:reach])
        same = overlap & (ids == heard_ids[first:reach])
        full = (1 << 2 * (reach - first)) - 1
        before = row = unmatched >> 2 * first & full
        for matches in _match_masks(overlap, same):
            taken = row & matches
            row = (row + taken) | (row - taken)
        unmatched ^= (before ^ (row & full)) << 2 * first
    return 2 * len(heard_ids) - unmatched.bit_count()


def _match_masks(overlap: NDArray[np.bool_], same: NDArray[np.bool_]) -> Iterator[int]:
    """Yield, for each symbol that was said, a number whose bits are the symbols it matches."""
    rows, columns = overlap.shape
    bits = np.empty((rows, 2, columns), "<u2")  # each element is a heard word's two symbols
    bits[:, 0], bits[:, 1] = overlap, same
    bits[:, 1] <<= 8
    # The bytes are reversed, since Python reads a number's highest byte first.
    packed = np.packbits(bits.view(bool).reshape(2 * rows, -1), axis=1, bitorder="little")[:, ::-1]
    return map(int.from_bytes, packed.copy().view(f"V{packed.shape[1]}").ravel().tolist())
