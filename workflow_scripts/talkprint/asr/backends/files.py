"""Transcripts made elsewhere: read them, and match their speakers to the corpus's sides."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

import polars as pl

from talkprint.config.backends import Backend
from talkprint.config.section import UserPath
from talkprint.config.systems import AnySystem, Crosstalk
from talkprint.corpus.exclusion import is_file_listed
from talkprint.errors import UserError
from talkprint.formats.speaker_table_file import find_table
from talkprint.formats.transcripts.calls import Calls, as_table, read_calls, transcript_files
from talkprint.text.speaker_matching import assign_to_sides


class FilesSystem(AnySystem):
    backend: Literal["files"]
    path: UserPath
    pattern: str | None = None
    missing: Literal["error", "skip"] = "error"
    crosstalk: Crosstalk = "keep"

    def input_files(self) -> list[Path]:
        return transcript_files(self.path, self.pattern)

    def problems(self) -> Iterator[str]:
        if not self.path.exists():
            yield f'path: "{self.path}" does not exist. Correct it.'


BACKEND = Backend(__name__, settings=FilesSystem, rule="import_transcripts")


def read_transcripts(
    path: Path, known: Collection[str], pattern: str | None = None, exclude: Collection[str] = ()
) -> Calls:
    speaker_table = find_table(path)
    files = [f for f in transcript_files(path, pattern) if f != speaker_table]
    if not files:
        raise UserError(f"{path} has no transcript that matches {pattern or '*'}. Check both.")
    calls = read_calls([f for f in files if not is_file_listed(exclude, f)], path, set(known))
    if len(calls) == len(set(known)) == 1 and path.is_file():
        return dict(zip(known, calls.values(), strict=False))
    if not calls.keys() & set(known):
        raise UserError(
            f'{path}: none of its calls, such as "{next(iter(calls), "")}", is in the corpus. '
            f'Use its ids, such as "{min(known)}" (spreadsheets drop leading zeros).'
        )
    return calls


def missing_calls(wanted: Collection[str], hypotheses: Calls, path: Path) -> list[str]:
    return [
        f'{path} has no transcript of call "{call}". Add it, with no text if nothing was heard; '
        "or give this system missing: skip, to compare it on the calls that it has."
        for call in sorted(set(wanted) - hypotheses.keys())
    ]


def on_corpus_sides(wanted: pl.DataFrame, hypotheses: Calls, language: str | None) -> pl.DataFrame:
    """Return the wanted calls' turns, segmented as in the files, under the corpus's sides."""
    calls = {call: hypotheses[call] for call in set(wanted["call"]) & hypotheses.keys()}
    turns = as_table(calls).with_columns(pl.col("text").fill_null(""))
    return assign_to_sides(wanted, turns, language)
