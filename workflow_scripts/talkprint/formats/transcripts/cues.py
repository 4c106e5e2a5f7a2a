"""Cut turns into subtitles that can be read in the time that they are shown."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from operator import add, attrgetter, sub

import numpy as np
import regex

from talkprint.formats.transcripts.json_words import LONGEST_GAP, UNSPACED
from talkprint.formats.transcripts.parsed_turn import PAUSE_SECONDS, ParsedTurn

LINE_WIDTH = 42  # in Latin letters; a Chinese character takes the room of two
LONGEST_SECONDS, SHORTEST_SECONDS = 7.0, 1.0
LEAST_SECONDS = 0.1  # even where the next cue follows at once: players skip a cue of no length
SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)]*$")
CLAUSE_END = re.compile(r"[,;:，、；]$")
SPACED_PIECE = re.compile(r" ?\S+")
# In a script with no spaces, a line may end after any character and the punctuation behind it.
UNSPACED_PIECE = regex.compile(
    rf"(?:(?={UNSPACED.pattern})\X|(?:(?!{UNSPACED.pattern})\X)+)\p{{P}}*"
)


@dataclass(slots=True)
class Cue:
    speaker: str | None
    start: float
    end: float
    lines: list[str]  # one or two; the first leaves room for the speaker's label


Shown = tuple[float, float, list[str]]  # a cue's start, end and lines


def cues_of(turns: Sequence[ParsedTurn]) -> list[Cue]:
    """Return the cues of turns that have times, in order. Two speakers' cues may overlap."""
    cues, latest = [], dict[str | None, float]()
    for turn in turns:
        speaker, text = turn.speaker, " ".join((turn.text or "").split())
        label = len(speaker) + len(": ") if speaker else 0
        for start, end, lines in _as_it_is(turn, text, label) or Pieces(turn, text, label).cues():
            # A speaker's words keep their order, even where that speaker's own turns overlap.
            start = latest[speaker] = max(start, latest.get(speaker, 0))
            cues.append(Cue(speaker, start, end, lines))
    cues.sort(key=attrgetter("start"))
    limits = [*(cue.start for cue in cues[1:]), max((turn.end or 0 for turn in turns), default=0)]
    for cue, limit in zip(cues, limits, strict=False):
        if not SHORTEST_SECONDS < cue.end - cue.start < LONGEST_SECONDS:
            shown = max(
                cue.end, min(cue.start + SHORTEST_SECONDS, limit), cue.start + LEAST_SECONDS
            )
            cue.end = min(shown, cue.start + LONGEST_SECONDS)
    return cues


def _as_it_is(turn: ParsedTurn, text: str, label: int) -> list[Shown] | None:
    """Return what `Pieces` would for a short, plain turn, without timing each of its words."""
    start, end = turn.start or 0, turn.end or 0
    # Between two words, a space and half a letter go by.
    has_pauses = " " in text and 2 * (end - start) >= PAUSE_SECONDS * (len(text) - 0.5)
    if turn.words or not text.isascii() or has_pauses or not 0 <= end - start <= LONGEST_SECONDS:
        return None
    if label + len(text) <= LINE_WIDTH or " " not in text:
        return [(start, end, [text])]
    middle = max(len(text) - 1 - label, 0) // 2
    spaces = [at for at in (text.rfind(" ", 0, middle + 1), text.find(" ", middle + 1)) if at > 0]
    width, at = min([(max(label + at, len(text) - at - 1), at) for at in spaces])
    return [(start, end, [text[:at], text[at + 1 :]])] if width <= LINE_WIDTH else None


class Pieces:
    """A turn's words, or other parts that must stay on one line, each with the space before it."""

    def __init__(self, turn: ParsedTurn, text: str, label: int) -> None:
        self.label, self.texts = label, SPACED_PIECE.findall(text)
        if not text.isascii() and UNSPACED.search(text):
            self.texts = [piece for word in self.texts for piece in _unspaced_pieces(word)]
        # Where each piece begins, and where the last one ends: in characters, and in widths.
        places = [0, *accumulate(map(len, self.texts))]
        self.edges = places if text.isascii() else [0, *accumulate(map(_width, self.texts))]
        self.spaces = [piece[0] == " " for piece in self.texts]
        firsts, lasts = list(map(add, places, self.spaces)), [n - 0.5 for n in places[1:]]
        self.starts, self.ends = _times(turn, text, firsts, lasts)
        gaps = map(sub, self.starts[1:], self.ends)
        self.pauses = [n for n, gap in enumerate(gaps, 1) if gap >= PAUSE_SECONDS]

    def cues(self) -> Iterator[Shown]:
        """Yield runs that fit a cue. A pause ends one, and so does a lack of room or of time."""
        for first, pause in pairwise([0, *self.pauses, len(self.texts)]):
            while first < pause:
                by_room = self._line_end(self._line_end(first, self.label))
                by_time = bisect_right(self.ends, self.starts[first] + LONGEST_SECONDS, first + 1)
                stop = min(by_room, by_time)
                stop = pause if stop >= pause else self._natural_end(first, stop)
                yield self.starts[first], self.ends[stop - 1], self._lines(first, stop)
                first = stop

    def _line_end(self, first: int, label: int = 0) -> int:
        """Return the first piece for which a line has no room. It always takes one."""
        if first == len(self.texts):
            return first
        room = self.edges[first] + self.spaces[first] + LINE_WIDTH - label
        return bisect_right(self.edges, room, first + 2) - 1

    def _natural_end(self, first: int, stop: int) -> int:
        """A full cue ends with a sentence or clause if it can."""
        later_part = range(stop, first + (stop - first) // 3, -1)
        if not "".join(self.texts[later_part.stop : stop]).replace(" ", "").isalnum():
            for ending, n in product((SENTENCE_END, CLAUSE_END), later_part):
                if ending.search(self.texts[n - 1]):
                    return n
        # Failing that, the last word is not left alone in the next cue.
        return stop - 2 if stop == len(self.texts) - 1 and stop - first > 4 else stop

    def _lines(self, first: int, stop: int) -> list[str]:
        """Return one line if the text fits, and else the two that are closest in length."""
        edges, cuts = self.edges, [first, stop]
        left, right = edges[first] + self.spaces[first] - self.label, edges[stop]
        if right - left > LINE_WIDTH and stop - first > 1:
            middle = bisect_right(edges, (left + right - 1) / 2, first + 1, stop - 1)
            widths = [
                (max(edges[n] - left, right - edges[n] - self.spaces[n]), n)
                for n in range(max(middle - 1, first + 1), min(middle + 2, stop))
            ]
            cuts.insert(1, min(widths)[1])
        return ["".join(self.texts[a:b]).lstrip() for a, b in pairwise(cuts)]


def _times(turn: ParsedTurn, text: str, *wanted: Sequence[float]) -> list[list[float]]:
    """Time places in the text by the turn's words or, if those have no times, by the turn's."""
    start, end = turn.start or 0, turn.end or 0
    places, times, position = [-1.0], [start], 0
    for word in turn.words or ():
        spelt = (word["text"] or "").strip()
        at = text.find(spelt, position, position + LONGEST_GAP + len(spelt)) if spelt else -1
        if at >= 0 and word["start"] is not None and word["end"] is not None:
            position = at + len(spelt)
            places += [at, position - 0.5]
            times += [word["start"], word["end"]]
    if len(places) == 1:
        start = min(start, end)
        pace = (end - start) / (len(text) - 0.5)
        return [[start + pace * place for place in own] for own in wanted]
    known = [min(time, end) for time in accumulate([*times, end], max)]
    places.append(len(text) - (0.5 if position < len(text) else 0))
    return np.interp(wanted, places, known).tolist()


def _unspaced_pieces(word: str) -> list[str]:
    first, *rest = UNSPACED_PIECE.findall(word.lstrip())
    return [" " + first if word[0] == " " else first, *rest]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (letter for letter in text if unicodedata.category(letter) != "Mn")
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in shown)
