"""Transcript formats. Each is a module with a `FORMAT`, and a line in `TRANSCRIPT_FORMATS`."""

import importlib
import os
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from talkprint import limits
from talkprint.errors import UserError
from talkprint.formats.transcripts.json_files import JSON_SUFFIXES
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.rttm import read_speaker_records
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat
from talkprint.formats.transcripts.values import check_span

# The order matters twice. A suffix that comes earlier is likelier to be a human reference, and
# among the formats of one suffix, the first whose `detect` accepts a file reads it.
# whisper.cpp leads the JSON formats, as its files may not decode; Whisper's loose shape ends them.
TRANSCRIPT_FORMATS = {
    "stm": "talkprint.formats.transcripts.stm",
    "textgrid": "talkprint.formats.transcripts.textgrid",
    "nlp": "talkprint.formats.transcripts.nlp",
    "elan": "talkprint.formats.transcripts.elan",
    "chat": "talkprint.formats.transcripts.chat",
    "trn": "talkprint.formats.transcripts.trn",
    "table": "talkprint.formats.transcripts.table",
    "plain": "talkprint.formats.transcripts.plain",
    "docx": "talkprint.formats.transcripts.docx",
    "vtt": "talkprint.formats.transcripts.vtt",
    "srt": "talkprint.formats.transcripts.srt",
    "whisper.cpp": "talkprint.formats.transcripts.whisper_cpp",
    "job-reply": "talkprint.formats.transcripts.job_replies",
    "seglst": "talkprint.formats.transcripts.seglst",
    "nemo": "talkprint.formats.transcripts.nemo",
    "json-table": "talkprint.formats.transcripts.json_table",
    "aws": "talkprint.formats.transcripts.aws",
    "google": "talkprint.formats.transcripts.google",
    "azure": "talkprint.formats.transcripts.azure",
    "deepgram": "talkprint.formats.transcripts.deepgram",
    "speechmatics": "talkprint.formats.transcripts.speechmatics",
    "rev": "talkprint.formats.transcripts.rev",
    "elevenlabs": "talkprint.formats.transcripts.elevenlabs",
    "assemblyai": "talkprint.formats.transcripts.assemblyai",
    "whisper": "talkprint.formats.transcripts.whisper",
    "ctm": "talkprint.formats.transcripts.ctm",
    "rttm": "talkprint.formats.transcripts.rttm",
}

Reader = Callable[[Path], list[ParsedTurn]]


@dataclass(frozen=True)
class _BuiltInReader:
    """Reads a file in whichever of a suffix's formats it is in."""

    formats: dict[str, TranscriptFormat]

    def __call__(self, path: Path) -> list[ParsedTurn]:
        file = TranscriptFile(path)
        return self.formats[self.detect_module(file)].read(file)

    @cached_property
    def one_call(self) -> bool:
        return all(record.one_call for record in self.formats.values())

    def detect_module(self, file: TranscriptFile) -> str:
        for module, record in self.formats.items():
            if record.detect is not None and record.detect(file):
                return module
        for module, record in self.formats.items():
            if record.detect is None:
                return module
        labels = ", ".join(record.label for record in self.formats.values() if record.label)
        raise UserError(
            f"{file.path} is not in a known transcript format{_shape(file)}. Give one of: {labels}."
        )


@cache
def _built_in_readers(modules: tuple[str, ...]) -> dict[str, Reader]:
    """Load the formats, and return the reader of each suffix."""
    by_suffix: dict[str, dict[str, TranscriptFormat]] = {}
    for module in modules:
        record = importlib.import_module(module).FORMAT
        for suffix in record.suffixes:
            by_suffix.setdefault(suffix, {})[module] = record
    return {suffix: _BuiltInReader(formats) for suffix, formats in by_suffix.items()}


def _shape(file: TranscriptFile) -> str:
    """Describe JSON that no format knows, so that the user can tell which file it is."""
    if file.path.suffix.lower() not in JSON_SUFFIXES:
        return ""
    first = file.json[0] if isinstance(file.json, list) and file.json else file.json
    keys = ", ".join(ascii(key[:30]) for key in [*first][:8]) if isinstance(first, dict) else ""
    return ": the shape of its JSON is unknown" + (f" (it has the keys {keys})" if keys else "")


class _Readers(MutableMapping[str, Reader]):
    """The reader of each suffix: those of `TRANSCRIPT_FORMATS`, with a user's program's changes."""

    def __init__(self) -> None:
        self._changes: dict[str, Reader | None] = {}  # None: the suffix was removed

    def _current(self) -> dict[str, Reader]:
        built_in = _built_in_readers(tuple(TRANSCRIPT_FORMATS.values()))
        if not self._changes:
            return built_in
        return {suffix: read for suffix, read in (built_in | self._changes).items() if read}

    def __getitem__(self, suffix: str) -> Reader:
        return self._current()[suffix]

    def __setitem__(self, suffix: str, reader: Reader) -> None:
        self._changes[suffix] = reader

    def __delitem__(self, suffix: str) -> None:
        if suffix not in self:
            raise KeyError(suffix)
        self._changes[suffix] = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._current())

    def __len__(self) -> int:
        return len(self._current())


READERS = _Readers()


def _reader_of(path: Path) -> Reader:
    """Return the reader for a file's suffix, if the file exists and is within the size limit."""
    if not path.is_file():
        raise UserError(f"{path} does not exist. Correct the path.")
    reader = READERS.get(path.suffix.lower() or ".txt")
    if reader is None:
        raise UserError(
            f"{path} is not a transcript that can be read. Give a file that ends in one of "
            f"{', '.join(READERS)}."
        )
    limits.check_file(path, isinstance(reader, _BuiltInReader) and reader.one_call)
    return reader


def format_module(path: Path) -> str | None:
    """Return the module of the format that would read this file.

    Return None if no format would (a reader of the user's is none), or if the file is unreadable.
    """
    try:
        reader = _reader_of(path)
        if isinstance(reader, _BuiltInReader) and os.access(path, os.R_OK):
            return reader.detect_module(TranscriptFile(path))
    except (UserError, OSError):
        pass
    return None


def read_file(path: Path, speakers_only: bool = False) -> list[ParsedTurn]:
    """Return a file's turns in the order that it lists them, or one empty turn if it has none.

    With `speakers_only`, an RTTM file's SPEAKER records come before its words.
    """
    reader, turns, problems = _reader_of(path), [], []
    if speakers_only and path.suffix.lower() == ".rttm":
        turns = read_speaker_records(TranscriptFile(path))
    turns = turns or reader(path)
    for turn in turns:
        try:
            check_span(turn.start, turn.end)
        except UserError as error:
            problems.append(f"{turn.place}: {error}")
    if problems:
        raise UserError(*problems)
    return turns or [ParsedTurn(str(path), "")]
