"""Find the table of speakers in a folder, which must not be taken for a transcript."""

import os
from pathlib import Path

from talkprint.errors import UserError
from talkprint.formats.spreadsheets import read_rows

NAMES = ("speakers", "people", "metadata")
SUFFIXES = (".csv", ".tsv", ".xlsx")
_FILE_NAMES = {name + suffix for name in NAMES for suffix in SUFFIXES}


def find_table(folder: Path) -> Path | None:
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (there may be thousands)
    named = sorted(folder / name for name in names if name.lower() in _FILE_NAMES)
    return next((f for f in named if f.stem.lower() != "metadata" or _lists_calls(f)), None)


def _lists_calls(file: Path) -> bool:
    try:
        return bool(read_rows(file, ["call"]))
    except UserError:  # other tools write files of this name too
        return False
