"""Plain text, with or without speaker labels and times."""

from talkprint.errors import UserError
from talkprint.formats.spreadsheets import has_header
from talkprint.formats.transcripts import dialogue, table
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat


def read(file: TranscriptFile) -> list[ParsedTurn]:
    path, lines = file.path, file.lines
    if has_header(lines, "text", table.COLUMNS):  # spreadsheets save tab-separated tables as .txt
        return table.read(file)
    if "\0" in "".join(lines):
        raise UserError(f"{path} is not text. Save it as UTF-8.")
    place = f"{path}, line "
    return dialogue.turns_in([f"{place}{n}" for n in range(1, len(lines) + 1)], lines)


FORMAT = TranscriptFormat("plain text", (".txt",), read)
