"""Find the reading of a reference with NIST's marks that is closest to a hypothesis.

A reading takes one alternative of each alternation, and keeps or omits each optional word. It is
plain words, so it is then scored like any other reference.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from talkprint.text.speaker_matching import cheapest_from_bounds, words_as_ids
from talkprint.text.word_alignment import word_distance
from talkprint.wer.lattice import OMITTED, Choice, Lattice, first_words, most_words, size
from talkprint.wer.scorers import Words

# The fewest errors win. Between readings with equally many, sclite's weights decide: 3 for an
# insertion or a deletion, 4 for a substitution, 2 for an omission and next to nothing for an @.
_ERROR = 10**12
_GAP, _SUBSTITUTION, _OMISSION, _NULL_WORD = _ERROR + 3000, _ERROR + 4000, 2000, 1
# A larger search is cut in two, so that time and memory grow only in step with a call's length.
LARGEST_SEARCH = 4_000_000  # reference words times hypothesis words

# The cost of aligning what has been read with each prefix of the hypothesis, less that of inserting
# the whole prefix. Insertions then leave it unchanged, which makes them one running minimum.
Costs = NDArray[np.int64]
# For each item of a lattice: the costs before it, those after it, and its alternatives' trails.
Trail = list[tuple[Costs, Costs, list[Any]]]


class Reading(NamedTuple):
    words: Words
    omitted: int  # optional words that it leaves out; they count as correct words of the reference


def closest_readings(turns: Sequence[Lattice], hypothesis: Words) -> list[Reading]:
    """Return a reading of each turn, such that together they have the fewest errors."""
    by_item = iter(_read([item for turn in turns for item in turn], hypothesis))
    chosen = ([word for words in islice(by_item, len(turn)) for word in words] for turn in turns)
    return [Reading([w for w in words if w != OMITTED], words.count(OMITTED)) for words in chosen]


def closest_speaker_readings(
    reference: list[list[Lattice]], hypothesis: list[Words]
) -> list[list[Reading]]:
    """Return the readings of each speaker's turns that give the lowest cpWER."""
    speakers = max(len(reference), len(hypothesis))
    rows = reference + [[]] * (speakers - len(reference))
    columns = hypothesis + [[]] * (speakers - len(hypothesis))
    bounds = []
    for turns in rows:
        lattice = [item for turn in turns for item in turn]
        first = first_words(lattice)
        slack = most_words([item for item in lattice if isinstance(item, Choice)])
        bounds.append([max(word_distance(first, words) - slack, 0) for words in columns])
    found: dict[tuple[int, int], list[Reading]] = {}

    def errors(row: int, column: int) -> int:
        found[row, column] = closest_readings(rows[row], columns[column])
        words = [word for reading in found[row, column] for word in reading.words]
        return word_distance(words, columns[column])

    return [found[pair] for pair in cheapest_from_bounds(bounds, errors)[: len(reference)]]


def _read(lattice: Lattice, hypothesis: Words) -> list[Words]:
    """Return the words that the closest reading has for each item."""
    if not any(isinstance(item, Choice) for item in lattice):
        return [first_words([item]) for item in lattice]
    if len(lattice) > 1 and size(lattice) * len(hypothesis) > LARGEST_SEARCH:
        item, word = _safest_cut(lattice, hypothesis)
        return _read(lattice[:item], hypothesis[:word]) + _read(lattice[item:], hypothesis[word:])
    numbers: dict[str, int] = defaultdict(count().__next__)
    heard = np.array([numbers[word] for word in hypothesis], dtype=np.int32)
    _, trail = _advance(lattice, np.zeros(len(hypothesis) + 1, np.int64), heard, numbers)
    return _trace(lattice, trail, len(hypothesis))[0]


def _safest_cut(lattice: Lattice, hypothesis: Words) -> tuple[int, int]:
    """Return where to cut both: inside the longest run of matches in the lattice's middle half."""
    owners = [number for number, item in enumerate(lattice) for _ in first_words([item])]
    low, high = max(len(lattice) // 4, 1), len(lattice) * 3 // 4
    best = (0, len(lattice) // 2, len(hypothesis) // 2)  # if no word matches
    for run in Levenshtein.opcodes(*words_as_ids(first_words(lattice), hypothesis)):
        if run.tag == "equal":
            inside = [n for n in range(run.src_start, run.src_end) if low <= owners[n] <= high]
            plain = [n for n in inside if isinstance(lattice[owners[n]], str)] or inside
            if len(plain) > best[0]:
                middle = plain[len(plain) // 2]
                start = owners.index(owners[middle])
                best = (len(plain), owners[middle], max(run.dest_start + start - run.src_start, 0))
    return best[1:]


def _advance(
    lattice: Lattice, costs: Costs, heard: NDArray[np.int32], numbers: dict[str, int]
) -> tuple[Costs, Trail]:
    """Run the edit distance's recurrence over a lattice, for the whole hypothesis at once."""
    if not lattice:
        return costs + _NULL_WORD, []
    trail: Trail = []
    for item in lattice:
        before, branches = costs, []
        if isinstance(item, Choice):
            branches = [_advance(option, before, heard, numbers) for option in item.options]
            costs = np.minimum.reduce([after for after, _ in branches])
        elif item == OMITTED:
            costs = before + _OMISSION
        else:
            costs = before + _GAP
            paired = before[:-1] + np.where(heard == numbers[item], -_GAP, _SUBSTITUTION - _GAP)
            np.minimum(costs[1:], paired, out=costs[1:])
            np.minimum.accumulate(costs, out=costs)
        trail.append((before, costs, branches))
    return costs, trail


def _trace(lattice: Lattice, trail: Trail, end: int) -> tuple[list[Words], int]:
    """Follow the cheapest path back from `end`. Return each item's words, and where it starts."""
    chosen = []
    for item, (before, after, branches) in zip(lattice[::-1], trail[::-1], strict=True):
        if isinstance(item, Choice):
            best = [costs[end] for costs, _ in branches].index(after[end])
            by_item, end = _trace(item.options[best], branches[best][1], end)
            chosen.append([word for words in by_item for word in words])
            continue
        chosen.append([item])
        if item != OMITTED:
            while end and after[end - 1] == after[end]:  # insertions
                end -= 1
            if after[end] != before[end] + _GAP:  # no deletion, so a match or a substitution
                end -= 1
    return chosen[::-1], end
