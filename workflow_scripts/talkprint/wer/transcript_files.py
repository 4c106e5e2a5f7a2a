"""Read a reference and a hypothesis from the user's files, and pair their calls by name."""

from collections.abc import Collection
from pathlib import Path

from talkprint.errors import UserError
from talkprint.formats.speaker_table_file import find_table
from talkprint.formats.transcripts.calls import Calls, filled_in, open_calls, transcript_files
from talkprint.formats.transcripts.shelf import HeldCalls, Shelf


def _open(
    path: Path, pattern: str | None, known: Collection[str], shelf: Shelf | None
) -> HeldCalls:
    speaker_table = find_table(path) if pattern is None else None
    if not (files := [file for file in transcript_files(path, pattern) if file != speaker_table]):
        raise UserError(f"{path} has no transcript that matches {pattern or '*'}. Check both.")
    return open_calls(files, path if path.is_dir() else path.parent, known, shelf=shelf)


def read_path(path: Path, pattern: str | None = None) -> Calls:
    """Read a transcript file or a folder of them."""
    return dict(_open(path, pattern, (), None))


def read_path_or_pattern(path: Path, known: Collection[str] = ()) -> Calls:
    return dict(open_path_or_pattern(path, known))


def open_path_or_pattern(
    path: Path, known: Collection[str] = (), shelf: Shelf | None = None
) -> HeldCalls:
    """Read a path, or if it does not exist, a folder and a pattern such as calls/*.stm.

    `known` holds the ids of the expected calls.
    """
    if not path.exists() and "*" in path.name and path.parent.is_dir():
        return _open(path.parent, path.name, known, shelf)
    return _open(path, None, known, shelf)


def pair_calls(
    reference_path: Path,
    reference: Calls,
    hypothesis_path: Path,
    hypothesis: Calls,
    skip_missing: bool,
) -> tuple[Calls, list[str]]:
    """Return those of the reference's calls that the hypothesis has, and notes on both."""
    names, notes = pair_names(reference_path, reference, hypothesis_path, hypothesis, skip_missing)
    notes += note_on_filled_in(filled_in(reference) + filled_in(hypothesis))
    return {call: hypothesis[name] for call, name in names.items()}, notes


def note_on_filled_in(words: int) -> list[str]:
    note = f"{words:,} word(s) took their times or speaker from their surroundings."
    return [note] if words else []


def pair_names(
    reference_path: Path,
    reference: Collection[str],
    hypothesis_path: Path,
    hypothesis: Collection[str],
    skip_missing: bool,
) -> tuple[dict[str, str], list[str]]:
    """Return the hypothesis's name for each call that both have, and notes on the other calls."""
    both_are_folders = reference_path.is_dir() and hypothesis_path.is_dir()
    if len(reference) == len(hypothesis) == 1 and not both_are_folders:
        return dict(zip(reference, hypothesis, strict=True)), []
    if not (shared := {*reference} & {*hypothesis}):
        raise UserError(
            f'{reference_path} has calls such as "{min(reference)}", and {hypothesis_path} only '
            f'others, such as "{min(hypothesis)}". Give the files, or the calls inside them, the '
            "same names."
        )
    missing, extra = sorted({*reference} - shared), sorted({*hypothesis} - shared)
    if missing and not skip_missing:
        raise UserError(
            *(
                f'{hypothesis_path} has no transcript of call "{call}". Add it, with no text if '
                "nothing was recognised; or pass --skip-missing, to score the other calls."
                for call in missing
            )
        )
    notes = [
        f'Not scored: {len(calls):,} call(s) that the {lacking} lacks, such as "{calls[0]}".'
        for calls, lacking in ((missing, "hypothesis"), (extra, "reference"))
        if calls
    ]
    return {call: call for call in shared}, notes
