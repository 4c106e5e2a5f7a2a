"""Cut turns into subtitles that can be read in the time that they are shown."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from talkprint.formats.transcripts.json_words import LONGEST_GAP, UNSPACED
from talkprint.formats.transcripts.parsed_turn import PAUSE_SECONDS, ParsedTurn

LINE_WIDTH = 42  # in Latin letters; a Chinese character takes the room of two
LONGEST_SECONDS, SHORTEST_SECONDS = 7.0, 1.0
LEAST_SECONDS = 0.1  # even where the next cue follows at once: players skip a cue of no length
SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)]*$")
CLAUSE_END = re.compile(r"[,;:，、；]$")
# In a script with no spaces, a line may end after any character and the punctuation behind it.
UNSPACED_PIECE = regex.compile(
    rf"(?:(?={UNSPACED.pattern})\X|(?:(?!{UNSPACED.pattern})\X)+)\p{{P}}*"
)


class Piece(NamedTuple):
    """A word, or another part of a text that must stay on one line."""

    text: str  # with the space before it, if it has one
    start: float
    end: float
    width: int


@dataclass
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
        label = len(f"{turn.speaker}: ") if turn.speaker else 0
        for start, end, lines in _as_one_cue(turn, label) or _as_cues(turn, label):
            # A speaker's words keep their order, even where that speaker's own turns overlap.
            start = latest[turn.speaker] = max(start, latest.get(turn.speaker, 0))
            cues.append(Cue(turn.speaker, start, end, lines))
    cues.sort(key=lambda cue: cue.start)
    limits = [*(cue.start for cue in cues[1:]), max((turn.end or 0 for turn in turns), default=0)]
    for cue, limit in zip(cues, limits, strict=False):
        lingering = min(cue.start + SHORTEST_SECONDS, limit)
        cue.end = min(
            max(cue.end, lingering, cue.start + LEAST_SECONDS), cue.start + LONGEST_SECONDS
        )
    return cues


def _as_cues(turn: ParsedTurn, label: int) -> list[Shown]:
    runs = _cut(_pieces(turn), label)
    return [(pieces[0].start, pieces[-1].end, _lines(pieces, label)) for pieces in runs]


def _as_one_cue(turn: ParsedTurn, label: int) -> list[Shown] | None:
    """Return what `_as_cues` would for a short, plain turn, without timing each of its words."""
    text, start, end = " ".join((turn.text or "").split()), turn.start or 0, turn.end or 0
    # Between two words, a space and half a letter go by.
    has_pauses = " " in text and 2 * (end - start) >= PAUSE_SECONDS * (len(text) - 0.5)
    if turn.words or not text.isascii() or has_pauses or not 0 <= end - start <= LONGEST_SECONDS:
        return None
    if label + len(text) <= LINE_WIDTH or " " not in text:
        return [(start, end, [text])]
    middle = max(len(text) - 1 - label, 0) // 2
    spaces = (at for at in (text.rfind(" ", 0, middle + 1), text.find(" ", middle + 1)) if at > 0)
    width, at = min((max(label + at, len(text) - at - 1), at) for at in spaces)
    return [(start, end, [text[:at], text[at + 1 :]])] if width <= LINE_WIDTH else None


def _pieces(turn: ParsedTurn) -> list[Piece]:
    """Time each piece by the turn's words or, if those have no times, by its place in the text."""
    text = " ".join((turn.text or "").split())
    texts = re.findall(r" ?\S+", text)
    if not text.isascii() and UNSPACED.search(text):
        texts = [piece for word in texts for piece in _unspaced_pieces(word)]
    places, times, position = [-1.0], [turn.start or 0], 0
    for word in turn.words or ():
        spelt = (word["text"] or "").strip()
        at = text.find(spelt, position, position + LONGEST_GAP + len(spelt)) if spelt else -1
        if at >= 0 and word["start"] is not None and word["end"] is not None:
            position = at + len(spelt)
            places += [at, position - 0.5]
            times += [word["start"], word["end"]]
    if len(places) == 1:
        places = [0.0]
    times.append(end := turn.end or 0)
    known = [min(time, end) for time in accumulate(times, max)]
    stops = list(accumulate(map(len, texts)))
    firsts = [stop - len(piece.lstrip()) for stop, piece in zip(stops, texts, strict=True)]
    places.append(len(text) - (0.5 if position < len(text) else 0))
    starts, ends = np.interp([firsts, [stop - 0.5 for stop in stops]], places, known).tolist()
    widths = map(len if text.isascii() else _width, texts)
    return list(map(Piece._make, zip(texts, starts, ends, widths, strict=True)))


def _unspaced_pieces(word: str) -> list[str]:
    first, *rest = UNSPACED_PIECE.findall(word.lstrip())
    return [" " + first if word[0] == " " else first, *rest]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (letter for letter in text if unicodedata.category(letter) != "Mn")
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in shown)


def _cut(pieces: list[Piece], label: int) -> Iterator[list[Piece]]:
    """Yield runs that fit a cue. A full cue ends with a sentence or clause if it can."""
    first = 0
    while first < len(pieces):
        stop, full = _furthest(pieces, first, label)
        if full:
            later_part = range(stop, first + (stop - first) // 3, -1)
            ends = (
                n
                for ending in (SENTENCE_END, CLAUSE_END)
                for n in later_part
                if ending.search(pieces[n - 1].text)
            )
            # Failing that, the last word is not left alone in the next cue.
            stop = next(ends, stop - 2 if stop == len(pieces) - 1 and stop - first > 4 else stop)
        yield pieces[first:stop]
        first = stop


def _furthest(pieces: list[Piece], first: int, label: int) -> tuple[int, bool]:
    """Return where a cue must stop, and whether that is for lack of room rather than at a pause."""
    lines, width = 1, label + _width(pieces[first].text.lstrip())
    for stop in range(first + 1, len(pieces)):
        piece = pieces[stop]
        if piece.start - pieces[stop - 1].end >= PAUSE_SECONDS:
            return stop, False
        if (width := width + piece.width) > LINE_WIDTH:
            lines, width = lines + 1, _width(piece.text.lstrip())
        if lines > 2 or piece.end - pieces[first].start > LONGEST_SECONDS:
            return stop, True
    return len(pieces), False


def _lines(pieces: list[Piece], label: int) -> list[str]:
    """Return one line if the text fits, and else the two that are closest in length."""
    texts = [pieces[0].text.lstrip(), *(piece.text for piece in pieces[1:])]
    *before, total = accumulate([label, _width(texts[0]), *[p.width for p in pieces[1:]]])
    if total <= LINE_WIDTH or len(texts) == 1:
        return ["".join(texts)]
    split = min(
        range(1, len(texts)),
        key=lambda n: max(before[n], total - before[n] - texts[n].startswith(" ")),
    )
    return ["".join(texts[:split]), "".join(texts[split:]).lstrip()]
