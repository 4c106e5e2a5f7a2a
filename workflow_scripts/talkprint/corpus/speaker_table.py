"""Read a folder's table of metadata: each side's speaker, sex and split, and the call's topic."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from talkprint import limits
from talkprint.corpus.splits import split_name
from talkprint.errors import UserError
from talkprint.formats.file_names import stem_of
from talkprint.formats.speaker_table_file import find_table  # noqa: F401
from talkprint.formats.spreadsheets import SheetRow, read_rows
from talkprint.formats.transcripts.values import channel_number, sex_of
from talkprint.storage.tables import Row, unescaped

METADATA_COLUMNS = ("speaker", "topic", "sex", "split")
SIDE_COLUMNS = ("label", "role", "side", "channel")
# What a proposed table says about its links, by which no error rate should be split.
PROPOSAL_COLUMNS = (
    "status",
    "confidence",
    "match_call",
    "match_label",
    "speech_seconds",
    "example_start",
    "example_end",
)


def normalise_metadata(metadata: dict[str, str], place: str) -> dict[str, str]:
    normalisers = {"topic": str.casefold, "sex": sex_of, "split": split_name, "speaker": str}
    try:
        return {name: normalisers[name](value) for name, value in metadata.items()}
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def _read(table: Path) -> list[SheetRow]:
    rows = read_rows(table, ["call"], (*SIDE_COLUMNS, *METADATA_COLUMNS, "gender"))
    for row in rows:  # a proposed table has an apostrophe before an id such as +4420
        row.values.update({name: unescaped(value) for name, value in row.values.items()})
        if "match_call" in row.others:
            for name in PROPOSAL_COLUMNS:
                row.others.pop(name, None)
    return rows


def last_letters(table: Path) -> dict[str, str]:
    """Return the last of A, B, ... that labels a side of each call, as diarized sides are."""
    rows = _read(table)
    labels = {row["label"].upper() for row in rows}
    letters = set(takewhile(labels.__contains__, limits.SIDES))  # L and R are no such letters
    labelled = sorted((row["label"].upper(), row["call"]) for row in rows)
    return {call: label for label, call in labelled if label in letters}


def apply_table(table: Path, sides: list[Row]) -> None:
    """Add the table's metadata to the sides, in place. Rows for other calls are ignored."""
    calls = defaultdict(list)
    for side in sides:
        calls[side["call"]].append(side)
    rows = _read(table)
    problems, any_matched = list[str](), False
    unpadded = {call.lstrip("0"): call for call in calls if call.isdecimal()}
    for row in rows:
        call = row["call"] if row["call"] in calls else stem_of(Path(row["call"]))
        if call not in calls and call in unpadded:
            problems.append(
                f'{row.place}: there is no call "{call}", but there is "{unpadded[call]}". '
                "Format that column as text: spreadsheets drop leading zeros."
            )
        any_matched |= call in calls
        try:
            _apply(row, calls.get(call, []))
        except UserError as error:
            problems += error.problems
    if not any_matched and not problems:
        problems.append(
            f'{table}: none of its calls, such as "{rows[0]["call"]}", is in the folder. '
            f'Use the files\' names, such as "{next(iter(calls))}".'
        )
    if problems:
        raise UserError(*problems)


def _apply(row: SheetRow, sides: list[Row]) -> None:
    row.values["sex"] = row["sex"] or row["gender"]
    metadata = normalise_metadata({c: row[c] for c in METADATA_COLUMNS if row[c]}, row.place)
    if "topic" in metadata:  # it holds for the whole call
        for side in sides:
            side["topic"] = metadata["topic"]
    if row["role"]:
        row.others["role"] = row["role"]
    if not sides or (metadata.keys() <= {"topic"} and not row.further_columns):
        return
    try:
        own = _sides_of_row(row, sides)
    except UserError:
        if metadata.keys() <= {"topic"} and not row["label"]:
            return  # a role that is not among the labels, beside a topic
        raise
    for side in own:
        side["side_columns"] = [*side.get("side_columns", ()), *row.further_columns]
        if metadata.keys() <= {"topic"}:
            continue
        if side.setdefault("row", row).values != row.values:
            raise UserError(f"{row.place}: {side['row'].place} is about the same side. Remove one.")
        side |= metadata


def _sides_of_row(row: SheetRow, sides: list[Row]) -> list[Row]:
    """Find the row's side by its label in the transcript, or by its letter or channel."""
    labels = {(side["label"] or side["side"]).casefold(): side for side in sides}
    given = [row[column] for column in SIDE_COLUMNS if row[column]]
    if not given and (len(sides) == 1 or not (row["speaker"] or row["sex"])):
        return sides
    names = [*given, row["speaker"]]
    for name in names:
        if name.casefold() in labels:
            return [labels[name.casefold()]]
    for side in sides:
        number = channel_number(row["channel"] or row["side"])
        if number is not None and number == side.get("channel"):
            return [side]
    raise UserError(
        f'{row.place}: call "{row["call"]}" has no side labelled "{names[0]}". '
        f"In a column named label, write one of: {', '.join(labels)}."
    )
