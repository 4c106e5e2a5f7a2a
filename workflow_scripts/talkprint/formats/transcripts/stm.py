"""NIST's STM (segment time mark): a turn on each line."""

import re
from dataclasses import replace

from talkprint.formats.transcripts.nist import parse_lines, with_ignored_spans
from talkprint.formats.transcripts.nist_marks import with_marks
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat
from talkprint.formats.transcripts.values import SEXES, channel_number

COLUMNS = "the call, channel, speaker, start and end in seconds, then the words"
LABELS = re.compile(r"<(o|na|[^<>\s]*,[^<>\s]*)>\s*", re.IGNORECASE)  # as in <o,f0,male>
# Either may stand for the speaker or for the words.
IGNORED = {"ignore_time_segment_in_scoring", "excluded_region"}
GAP = "inter_segment_gap"  # nobody speaks, so a hypothesis's words there are insertions
NOBODY = {*IGNORED, GAP}


def _parse(line: str) -> tuple[str, int | None, str, float, float, str]:
    call, channel, speaker, start, end, *text = line.split(maxsplit=5)
    return call, channel_number(channel), speaker, float(start), float(end), "".join(text)


def read(file: TranscriptFile) -> list[ParsedTurn]:
    turns, spans = [], []
    for place, (call, channel, speaker, start, end, text) in parse_lines(file, _parse, 3, COLUMNS):
        metadata = {}
        if labels := LABELS.match(text):
            text = text[labels.end() :]
            if sexes := SEXES.keys() & labels[1].lower().split(","):
                metadata["sex"] = min(sexes)
        turn = ParsedTurn(place, text, speaker, start, end, call, channel, metadata=metadata)
        names = {speaker.lower(), text.lower()}
        if names & IGNORED:
            spans.append(replace(turn, speaker=None) if speaker.lower() in NOBODY else turn)
        elif GAP not in names:
            turns.append(with_marks(turn))
    return with_ignored_spans(turns, spans)


FORMAT = TranscriptFormat("STM", (".stm",), read)
