"""Find the turns in lines of text, as people type them and as meeting tools export them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from talkprint.formats.transcripts import title_lines
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.speaker_labels import (
    LABELLED,
    NAME,
    TIME,
    known_speaker,
    looks_like_a_name,
    split_labels,
    without_brackets,
)
from talkprint.formats.transcripts.subtitles import with_padded_times
from talkprint.formats.transcripts.values import seconds

# Signs without which a file has no such thing. Most files are then read several times as quickly.
LABEL_OR_TIME, CLOCK = re.compile(r"[:：\t\[(]"), re.compile(r":\d")
SPAN = rf"(?P<start>{TIME})(?:\s*(?:-+>?|–|\t)\s*(?P<end>{TIME}))?"
TIMESTAMP = re.compile(rf"(?P<open>[\[(])?{SPAN}(?(open)[\])]:?|(?: -|:)?(?!\S))\s*")
# A name and then a time, with the words after them or below: Otter, Teams, Zoom, Rev.
HEADING = re.compile(
    rf"(?P<name>{NAME})(?P<gap>:?\s{{1,40}}(?:[-|•] )?)(?P<open>[\[(])?{SPAN}(?(open)[\])]):?"
    r"(?:\s+(?P<text>.*))?"
)


@dataclass
class _Line:
    turn: ParsedTurn
    text: str
    apart: bool  # an empty line follows
    stamped: bool = False  # it had a time
    name: str | None = None

    def take_times(self, match: re.Match[str]) -> None:
        self.stamped = True
        if match["end"]:
            self.turn.start = seconds(match["start"], "start")
            self.turn.end = seconds(match["end"], "end")


def turns_in(places: list[str], texts: list[str]) -> list[ParsedTurn]:
    """Return a turn for each speaker label, or if there are none, for each line."""
    texts = [text.replace("\xa0", " ").strip() for text in texts]
    if not LABEL_OR_TIME.search(whole := "\n".join(texts)):
        return [ParsedTurn(place, text) for place, text in zip(places, texts, strict=True) if text]
    if has_times := CLOCK.search(whole):
        texts = with_padded_times(texts)
    lines = [
        _Line(ParsedTurn(place, ""), text, not below)
        for place, (text, below) in zip(places, pairwise([*texts, ""]), strict=True)
        if text
    ]
    if has_times:
        _take_timestamps(lines)
    if has_times and _take_headings(lines):
        _take_labels_of_known_speakers(lines)
    elif not _take_names_beside_timestamps(lines):
        _take_labels(lines)
    names = {line.name for line in lines if line.name}
    if names or any(line.stamped for line in lines):
        lines = [line for line in lines if line.name or not title_lines.is_notice(line.text, names)]
        lines = lines[_title_length(lines) :]
    return _join(lines, bool(names))


def _take_timestamps(lines: list[_Line]) -> None:
    """Remove the time that starts a line, unless it may be speech, as in "10:30 suits me"."""
    found = [(line, match) for line in lines if (match := TIMESTAMP.match(line.text))]
    usual = len(found) > 1 and 4 * len(found) >= len(lines)
    for line, match in found:
        rest = line.text[match.end() :]
        exact = match["open"] or match["start"].count(":") > 1 or "-->" in match[0]
        if usual or exact or LABELLED.fullmatch(rest):
            line.text = rest
            line.take_times(match)


def _take_headings(lines: list[_Line]) -> bool:
    """Read `Ann Lee  0:03` and `[Ann Lee] 10:15:03`, but not "See you at 10:30"."""
    found = [
        (line, match)
        for line in lines
        if (match := HEADING.fullmatch(line.text)) and not title_lines.is_header(line.text)
    ]
    uses = Counter(match["name"] for _, match in found)
    from_zero = bool(found) and found[0][1]["start"].startswith(("0:", "00:"))
    headings, certain = [], False
    for line, match in found:
        name, gap, alone = match["name"], match["gap"], not match["text"]
        wide = gap.isspace() and gap != " "
        exact = wide or bool(match["open"]) or match["start"].count(":") > 1
        if looks_like_a_name(name):
            plausible = exact or from_zero or (alone and ":" not in gap)
        else:
            plausible = (uses[name] > 1 and (exact or from_zero)) or (wide and alone)
        if plausible:
            headings.append((line, match))
            certain |= wide or (exact and alone)
    usual = len(headings) > 1 and 4 * len(headings) >= len(lines)
    # In a file of `Ann: words` lines, a line that has a time too is just one more of them.
    taken = {id(line) for line, _ in headings}
    others = (x.text for x in lines if id(x) not in taken and not title_lines.is_header(x.text))
    labels = sum(bool(LABELLED.match(text)) for text in others)
    colons = any(LABELLED.match(line.text) for line, _ in headings)
    if not (certain or usual) or labels > (0 if colons else len(headings)):
        for line, match in headings if certain else ():
            if not (match["text"] or match["end"]):  # a heading among labels is read as a label
                line.text = f"{match['name']}:"
        return False
    for line, match in headings:
        line.name, line.text = without_brackets(match["name"].strip()), match["text"] or ""
        line.take_times(match)
    return True


def _take_labels_of_known_speakers(lines: list[_Line]) -> None:
    names = {line.name.casefold() for line in lines if line.name}
    for line in lines:
        match = None if line.name else LABELLED.fullmatch(line.text)
        if match and match[1].casefold() in names:
            line.name, line.text = match.groups()


def _take_names_beside_timestamps(lines: list[_Line]) -> bool:
    """Read a name that stands alone after, below or above every time: Word, Teams, Fireflies."""
    stamps = [number for number, line in enumerate(lines) if line.stamped]
    for offset in (0, 1, -1) if stamps else ():
        if stamps[0] + offset < 0 or stamps[-1] + max(offset, 0) + 1 >= len(lines):
            continue
        named = [lines[number + offset] for number in stamps]
        uses = Counter(line.text for line in named)
        if (
            (offset == 0 or not any(lines[number].text for number in stamps))
            and not any(lines[number + max(offset, 0) + 1].stamped for number in stamps)
            and all(re.fullmatch(NAME, name) for name in uses)
            and 2 * sum(n for name, n in uses.items() if n > 1 or _is_name(name)) > len(stamps)
        ):
            for number, line in zip(stamps, named, strict=True):
                lines[number].name = line.text
                line.text = ""
            return True
    return False


def _is_name(text: str) -> bool:
    return looks_like_a_name(text) and not title_lines.SPOKEN.search(text)


def _take_labels(lines: list[_Line]) -> None:
    """Read `Ann: words`. A field of the header, such as `Date: 1 May`, is no label."""
    below_header = 0
    uses = Counter[str]()
    for number, line in enumerate(lines):
        label, is_header = LABELLED.fullmatch(line.text), title_lines.is_header(line.text)
        if label and is_header and not uses:
            uses.update(m[1] for other in lines if (m := LABELLED.match(other.text)))
        # An interview may have a "Subject:".
        if line.stamped or (label and (not is_header or uses[label[1]] > 1)):
            break
        if is_header:
            below_header = number + 1
    worded = [line for line in lines[below_header:] if line.text]
    for line, parts in zip(worded, split_labels([line.text for line in worded]), strict=True):
        line.name, line.text = parts


def _title_length(lines: list[_Line]) -> int:
    first = next((n for n, line in enumerate(lines) if line.name or line.stamped), 0)
    spaced = all(line.apart for line in lines)
    return title_lines.title_length([(x.text, x.apart and not spaced) for x in lines[:first]])


def _join(lines: list[_Line], labelled: bool) -> list[ParsedTurn]:
    """Add a line to the turn above, unless it has a label or times, or the file has no labels."""
    turns: list[tuple[_Line, list[str]]] = []
    for line in lines:
        above = turns[-1] if turns else None
        if line.name and above and not above[0].name and not above[1] and line.turn.start is None:
            above[0].name = line.name  # its times were on the line above
        elif (
            line.name
            or line.turn.start is not None
            or (line.text and not (above and (labelled or _holds_a_span(above, line))))
        ):
            turns.append((line, []))
        if line.text:
            turns[-1][1].append(line.text)
    for line, texts in turns:
        line.turn.speaker, line.turn.text = known_speaker(line.name or ""), " ".join(texts)
    return [line.turn for line, _ in turns]


def _holds_a_span(above: tuple[_Line, list[str]], line: _Line) -> bool:
    """Tell whether the turn above began with times on a line of their own, as a subtitle does."""
    return above[0].turn.start is not None and not above[0].text and not line.stamped
