"""The JSON of whisper.cpp: segments (-oj), or segments with their tokens (-ojf)."""

import re
from contextlib import suppress
from math import fsum
from typing import Any

from talkprint.errors import UserError
from talkprint.formats.json_text import parse_file
from talkprint.formats.transcripts.json_files import (
    JSON_SUFFIXES,
    Entry,
    expecting,
    speaker_of,
    text_of,
    time_of,
)
from talkprint.formats.transcripts.json_words import UNSPACED, complete, word
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, Word, turn_of
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat

SPECIAL_TOKEN = re.compile(r"\[_[A-Za-z_0-9]+\]|<\|[^|]*\|>|\[(?:BLANK_AUDIO|SPEAKER_TURN)\]")
BROKEN = "\N{REPLACEMENT CHARACTER}"


def detect(file: TranscriptFile) -> bool:
    match _with_broken_tokens(file) or file.json:
        case {"transcription": [{"text": _, "offsets": _} | {"text": _, "timestamps": _}, *_]}:
            return True
        case {"transcription": [], "systeminfo": _}:
            return True
    return False


def _with_broken_tokens(file: TranscriptFile) -> Any:
    """Parse a file that is UTF-8 but for its tokens, which may each hold part of a character."""
    with suppress(OSError, UserError, LookupError, TypeError), file.path.open("rb") as stream:
        head = stream.read(100)
        text = (head + stream.read()).decode(errors="replace") if b'"systeminfo"' in head else ""
        if BROKEN in text:
            content = parse_file(text, file.path)
            if not any(BROKEN in segment["text"] for segment in content["transcription"]):
                return content
    return None


def read(file: TranscriptFile) -> list[ParsedTurn]:
    segments = (_with_broken_tokens(file) or file.json)["transcription"]
    turns: list[ParsedTurn] = []
    with expecting(FORMAT.label, file.path):
        texts = [SPECIAL_TOKEN.sub("", text_of(segment["text"])) for segment in segments]
        spaces_start_words = any(text.startswith(" ") for text in texts)
        for number, (segment, text) in enumerate(zip(segments, texts, strict=True), start=1):
            if not text.strip():
                continue
            turn = _turn(segment, text, f"{file.path}, segment {number}")
            # With --max-len, a segment may end in the middle of a word.
            if spaces_start_words and turns and turns[-1].end == turn.start and _continues(text):
                _extend(turns[-1], turn)
            else:
                turns.append(turn)
    return turns


def _continues(text: str) -> bool:
    return not (text[0].isspace() or text[0].isupper() or UNSPACED.match(text))


def _extend(turn: ParsedTurn, rest: ParsedTurn) -> None:
    turn.text, turn.end = f"{turn.text}{rest.text}", rest.end
    if turn.words and rest.words:
        turn.words[-1:] = [_joined([turn.words[-1], rest.words[0]]), *rest.words[1:]]
    else:
        turn.words = None


def _turn(segment: Entry, text: str, place: str) -> ParsedTurn:
    start, end = _span(segment, place)
    words = _words(segment.get("tokens") or [], place)
    # Broken tokens do not spell the text, and then there are no word times to keep.
    is_whole = "".join(word["text"] for word in words).split() == text.split()
    stored = turn_of(complete(words, text, start, end), place).words if is_whole else None
    speaker = None if segment.get("speaker") == "?" else speaker_of(segment)
    return ParsedTurn(place, text.strip(), speaker, start, end, words=stored)


def _words(tokens: list[Entry], place: str) -> list[Word]:
    """Join the tokens of each word. In a script without spaces, each token is a word."""
    groups: list[list[Word]] = []
    for token in tokens:
        if text := SPECIAL_TOKEN.sub("", text_of(token["text"])):
            if not groups or text[0].isspace() or UNSPACED.match(text):
                groups.append([])
            groups[-1].append(word(text, *_span(token, place), token.get("p")))
    return [joined for joined in map(_joined, groups) if joined["text"].strip()]


def _joined(pieces: list[Word]) -> Word:
    known = [piece["confidence"] for piece in pieces if piece["confidence"] is not None]
    return pieces[0] | {
        "text": "".join(piece["text"] for piece in pieces),
        "end": pieces[-1]["end"],
        "confidence": fsum(known) / len(known) if known else None,
    }


def _span(entry: Entry, place: str) -> tuple[float | None, float | None]:
    if offsets := entry.get("offsets"):
        start, end = float(offsets["from"]) / 1000, float(offsets["to"]) / 1000
        return start, max(start, end)
    stamps = entry.get("timestamps") or {}
    return time_of(stamps, "from", place), time_of(stamps, "to", place)


FORMAT = TranscriptFormat("whisper.cpp JSON", JSON_SUFFIXES, read, detect)
