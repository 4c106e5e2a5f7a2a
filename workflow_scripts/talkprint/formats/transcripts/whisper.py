"""The JSON of Whisper and WhisperX: segments, words, or only a text."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from talkprint.formats.file_names import file_stem
from talkprint.formats.transcripts.json_files import (
    JSON_SUFFIXES,
    expecting,
    speaker_of,
    text_of,
    time_of,
)
from talkprint.formats.transcripts.json_words import parse_words
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, turn_of, turns_of
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat


def detect(file: TranscriptFile) -> bool:
    match file.json:
        case {"segments": [first, *_]} | [first, *_]:
            return _is_segment(first)
        case {"words": [first, *_]}:
            return _is_word(first)
        case {"text": str()}:
            # Other services put their speakers under these keys, in shapes of their own.
            return not any(file.json.get(key) for key in ("segments", "words", "utterances"))
        case {"segments": []}:
            return True
    return False


def _is_segment(entry: Any) -> bool:
    match entry:
        case {"words": [first, *_]}:
            return _is_word(first)
        case {"text": _} | {"start": _, "end": _, "words": []}:
            return True
    return False


def _is_word(entry: Any) -> bool:
    return isinstance(entry, dict) and ("word" in entry or "text" in entry)


def read(file: TranscriptFile) -> list[ParsedTurn]:
    turns = _turns(file)
    match file.json:  # talkprint's own files hold the id, which a file's name cannot always spell
        case {"call": str(call)} if call != file_stem(call) == file.path.stem:
            return [replace(turn, call=call) for turn in turns]
    return turns


def _turns(file: TranscriptFile) -> list[ParsedTurn]:
    result: Any = {"segments": file.json} if isinstance(file.json, list) else file.json
    with expecting(FORMAT.label, file.path):
        if result.get("segments"):
            return [
                turn
                for number, segment in enumerate(result["segments"], start=1)
                for turn in _segment_turns(segment, f"{file.path}, segment {number}")
            ]
        if result.get("words"):
            return turns_of(parse_words(result["words"], result.get("text")), str(file.path))
        return [ParsedTurn(str(file.path), text_of(result.get("text") or "").strip())]


def _segment_turns(segment: dict[str, Any], place: str) -> list[ParsedTurn]:
    """Return a segment as one turn, or as several if its words change speaker."""
    start, end = time_of(segment, "start", place), time_of(segment, "end", place)
    if not segment.get("words"):
        return [
            ParsedTurn(place, text_of(segment["text"]).strip(), speaker_of(segment), start, end)
        ]
    words = parse_words(segment["words"], segment.get("text"), speaker_of(segment), start, end)
    turns = [turn_of(list(run), place) for _, run in groupby(words, lambda word: word["speaker"])]
    if len(turns) == 1 and start is not None:
        turns[0].start, turns[0].end = start, end
    return turns


FORMAT = TranscriptFormat("Whisper or WhisperX JSON", JSON_SUFFIXES, read, detect)
