"""Read who spoke when from the user's files: RTTM, or any transcript that has times."""

from collections.abc import Collection
from pathlib import Path

from talkprint.errors import UserError
from talkprint.formats.speaker_table_file import find_table
from talkprint.formats.transcripts.calls import Calls, read_calls, transcript_files


def read_speaker_turns(path: Path, known: Collection[str] = ()) -> Calls:
    """Read a file, a folder, or a pattern such as calls/*.stm. Of a folder, RTTM is preferred."""
    pattern = None
    if not path.exists() and "*" in path.name and path.parent.is_dir():
        path, pattern = path.parent, path.name
    speaker_table = find_table(path)
    files = [file for file in transcript_files(path, pattern) if file != speaker_table]
    if not files:
        raise UserError(f"{path} has no RTTM or transcript named {pattern or '*'}. Check both.")
    files = [file for file in files if file.suffix.lower() == ".rttm"] or files
    calls = read_calls(files, path if path.is_dir() else path.parent, known, speakers_only=True)
    untimed = (
        next((turn for turn in turns if turn.start is None and turn.text), None)
        for turns in calls.values()
    )
    if places := [turn.place for turn in untimed if turn]:
        fix = "Give RTTM, or a transcript in which every turn has a start and an end."
        raise UserError(*(f"{place}: the turn has no times. {fix}" for place in places))
    return {call: [t for t in turns if t.start is not None] for call, turns in calls.items()}
