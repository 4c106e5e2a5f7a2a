"""What NIST's line formats (STM, CTM and RTTM) share: comments, times and ignored spans."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from talkprint.errors import UserError
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.transcript_format import TranscriptFile
from talkprint.formats.transcripts.values import check_span


def content_lines(file: TranscriptFile) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of each line that is neither blank nor a comment."""
    path = str(file.path)
    for number, line in enumerate(map(str.strip, file.lines), start=1):
        if line and not line.startswith((";", "# ")):
            yield f"{path}, line {number}", line


def parse_lines(
    file: TranscriptFile, parse: Callable[[str], Any], start_column: int, expected: str
) -> Iterator[tuple[str, Any]]:
    """Yield the place and the parsed form of each line that is not a comment.

    The two times, from `start_column` on, may have decimal commas. `expected` describes a valid
    line, for the error message.
    """
    problems, times = [], slice(start_column, start_column + 2)
    for place, line in content_lines(file):
        fields = line.split(maxsplit=times.stop)
        fields[times] = [time.replace(",", ".") for time in fields[times]]
        try:
            yield place, parse(" ".join(fields))
        except (ValueError, AssertionError, ArithmeticError):
            problems.append(
                f'{place}: "{line[:60]}" cannot be read. Write {expected}, with no space inside '
                "an id; start a comment with ;;."
            )
    if problems:
        raise UserError(*problems)


def confidence_of(field: str) -> float | None:
    """Return a probability, or None for anything else, such as NA or a log likelihood."""
    field = field.replace(",", ".")
    return min(float(field), 1) if re.fullmatch(r"\d*\.?\d+", field) else None


def with_ignored_spans(turns: list[ParsedTurn], spans: list[ParsedTurn]) -> list[ParsedTurn]:
    """Give each span to every speaker on its channel. A channel with none gets an empty turn."""
    by_channel = defaultdict(list)
    for span in spans:
        try:
            check_span(span.start, span.end)
        except UserError as error:
            raise UserError(f"{span.place}: {error}") from None
        by_channel[span.call, span.channel].append(span)
    spoken = {(turn.call, turn.channel) for turn in turns}
    calls = {call for call, _ in spoken or by_channel}  # a call that is all ignored is left out
    silent = [
        replace(own[0], text="")
        for (call, channel), own in by_channel.items()
        if call in calls and (call, channel) not in spoken
    ]
    one_turn_each = {(turn.call, turn.channel, turn.speaker): turn for turn in turns + silent}
    for turn in one_turn_each.values():
        if own := by_channel.get((turn.call, turn.channel)):
            turn.ignored_spans = [{"start": s.start or 0, "end": s.end or 0} for s in own]
    return turns + silent
