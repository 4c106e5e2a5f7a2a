"""Even out the lengths of the turns that one speaker takes in a row."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from talkprint.anonymization.word_times import retell
from talkprint.storage.tables import Row


def even_out(rows: list[Row]) -> None:
    """Share out the text of each stretch in which the partner has no word left.

    The turns and their times stay, so words move by up to the length of the stretch.
    """
    for _, run in groupby((row for row in rows if row["text"]), lambda row: row["speaker"]):
        stretch = list(run)
        parts = _even_parts(" ".join(row["text"] for row in stretch), len(stretch))
        for row, words in zip(stretch, parts, strict=True):
            retell(row, " ".join(words))


def _even_parts(text: str, count: int) -> Iterator[list[str]]:
    """Cut at equal distances, or at the end of a sentence if one is within a third of a part."""
    words = text.split()
    lengths = (len(sentence.split()) for sentence in re.split(r"(?<=[.?]) ", text))
    ends, size = list(accumulate(lengths)), len(words) / count

    def cut(place: float) -> int:
        nearest = min(ends, key=lambda end: abs(end - place))
        return nearest if abs(nearest - place) <= size / 3 else round(place)

    for start, end in pairwise([0, *(cut(size * n) for n in range(1, count)), len(words)]):
        yield words[start:end]
