"""tcpWER (time-constrained cpWER), in which two words match only if they are close in time."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from operator import attrgetter, itemgetter

import numpy as np
from rapidfuzz.distance import Levenshtein

from talkprint.storage.names import Row
from talkprint.text.normalizers import Normalize
from talkprint.text.piece_ranges import piece_ranges
from talkprint.text.speaker_matching import cheapest_from_bounds, pad_speakers
from talkprint.wer.call import Call
from talkprint.wer.scorers import Words
from talkprint.wer.timed_alignment import TimedWords, timed_distance

Segment = tuple[float, float, Words]  # its start and end in seconds, and its words
DECIMALS = 6  # of a second. Rounding keeps floating-point noise from deciding at a collar's edge.


def time_constrained_errors(call: Call, collar: float) -> int | None:
    """Return the call's errors, or None if it lacks speaker labels or any turn's times."""
    if not call.has_speakers:
        return None
    said, heard = _segments(call, "reference"), _segments(call, "hypothesis")
    if said is None or heard is None:
        return None
    rows, columns = pad_speakers(*([_words(own) for own in role] for role in (said, heard)))

    def errors(row: int, column: int) -> int:
        one, other = rows[row], columns[column]
        if not (one and other):
            return len(one) + len(other)
        return timed_distance(_timed(said[row], one), _timed(heard[column], other, collar))

    # Times can only add errors.
    costs = [[Levenshtein.distance(row, column) for column in columns] for row in rows]
    return sum(costs[row][column] for row, column in cheapest_from_bounds(costs, errors))


def _words(segments: list[Segment]) -> Iterable[str]:
    return chain(*[words for _, _, words in segments])


def _segments(call: Call, role: str) -> list[list[Segment]] | None:
    """Return each speaker's segments in order of time: turns, or words that have their own."""
    segments: dict[str, list[Segment]] = defaultdict(list)
    of_role = attrgetter(f"{role}_start", f"{role}_end", role)
    for pair, timed_words in zip(call.closest_pairs, call.word_times(role), strict=True):
        start, end, words = of_role(pair)
        if not words:
            continue
        if start is None or end is None:
            return None
        by_word = timed_words and _by_word(words, timed_words, call.normalize)
        segments[pair.side] += by_word or [(start, end, words)]
    return [sorted(own, key=itemgetter(0)) for own in segments.values()]


def _timed(segments: list[Segment], letters: str, collar: float | None = None) -> TimedWords:
    """Share each segment's time among its words, by their numbers of characters.

    With a collar, a word lies around its midpoint. `letters` has one for each word.
    """
    starts, ends, texts = zip(*segments, strict=True)
    counts = np.fromiter(map(len, texts), int)
    edges = np.fromiter(chain([0], map(len, chain(*texts))), int, len(letters) + 1).cumsum()
    last = counts.cumsum()
    start, end, before, after = (
        np.repeat(column, counts) for column in (starts, ends, edges[last - counts], edges[last])
    )
    spans = start + (end - start) * (np.array([edges[:-1], edges[1:]]) - before) / (after - before)
    if collar is not None:
        spans = (spans[0] + spans[1]) / 2 + np.array([[-collar], [collar]])
    return TimedWords(letters, *spans.round(DECIMALS))


def _by_word(words: Words, timed: list[Row], normalize: Normalize) -> list[Segment]:
    """Cut a turn at its words' own times. Return nothing unless they cover all of its words."""
    if any(None in (word.get("start"), word.get("end")) for word in timed):
        return []
    ranges = piece_ranges([normalize(word["text"]) for word in timed], words)
    segments, done = [], 0
    for place, group in groupby(zip(ranges, timed, strict=True), itemgetter(0)):
        joined = [word for _, word in group]
        if place and place.stop > done:
            segments.append((joined[0]["start"], joined[-1]["end"], words[done : place.stop]))
            done = place.stop
    return segments if done == len(words) else []
