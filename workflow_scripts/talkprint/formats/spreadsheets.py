"""Read a table as people and spreadsheets save it. Every value stays text."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from talkprint import limits
from talkprint.errors import UserError
from talkprint.formats import typed_spreadsheets
from talkprint.formats.text_files import read_lines

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


class MissingColumnError(UserError):
    """A table lacks a required column."""


@dataclass(frozen=True)
class SheetRow:
    place: str
    values: dict[str, str]
    others: dict[str, str] = field(default_factory=dict)  # unknown columns, by their own headings

    @property
    def further_columns(self) -> list[dict[str, str]]:
        """The cells of `others` that are filled in, as `storage.tables.COLUMNS`."""
        cells = ((n, unicodedata.normalize("NFC", c).split()) for n, c in self.others.items())
        return [{"name": name, "value": " ".join(words)} for name, words in cells if words]

    def __getitem__(self, column: str) -> str:
        """Return a cell. Ids are Unicode-normalised; paths and text must stay as written."""
        value = self.values.get(column, "").strip()
        return value if column in ("audio", "text") else unicodedata.normalize("NFC", value)


def read_rows(
    path: Path, required: Collection[str], optional: Collection[str] = ()
) -> list[SheetRow]:
    """Return the rows under the first line that names every required column."""
    known = [*required, *optional]
    if path.is_file():
        limits.check_file(path)
    if path.is_file() and (read := typed_spreadsheets.READERS.get(path.suffix.lower())):
        unit, separator, sheets = "row", ",", read(path)
        candidates = [
            (top, sheet, list(map(_column_name, cells)))
            for sheet in sheets
            for top, (_, cells) in enumerate(sheet[:LINES_ABOVE_HEADER])
        ]
        top, sheet, header = _best_header(path, candidates, required)
        records, headings = iter(sheet[top + 1 :]), sheet[top][1]
    else:
        unit, lines = "line", read_lines(path)
        top, separator, header = _best_header(path, _possible_headers(lines), required)
        records = _records(path, lines, top + 1, separator, len(header))
        headings = next(csv.reader([lines[top][:10_000]], delimiter=separator))
    if repeated := [name for name in known if header.count(name) > 1]:
        raise UserError(
            f'{path}, {unit} {top + 1}: two columns are named "{repeated[0]}". Rename one.'
        )
    rows, problems = [], []
    unknown = {
        n: headings[n].strip(' \ufeff"#') for n, c in enumerate(header) if c and c not in known
    }
    for number, cells in records:
        place = f"{path}, {unit} {number}"
        if not "".join(cells).strip() or list(map(_column_name, cells)) == header:
            continue
        if _is_total(header, cells):
            continue
        if extra := "".join(cells[len(header) :]).strip():
            problems.append(
                f'{place}: "{extra}" lies beyond the last column. '
                f"Put quotes around a value that holds {separator!r}."
            )
        values = {n: c for n, c in zip(header, cells, strict=False) if n in known}
        others = {heading: cells[n] for n, heading in unknown.items() if n < len(cells)}
        rows.append(SheetRow(place, values, others))
    if problems:
        raise UserError(*problems)
    if not rows:
        raise UserError(f"{path} has a header but no rows. Add them below it.")
    return rows


def has_header(lines: list[str], column: str, known: Collection[str]) -> bool:
    """Tell whether one of the top lines is a header, with this column and another known one."""
    if column not in _column_name("".join(lines[:LINES_ABOVE_HEADER])).replace('"', ""):
        return False  # as for most transcripts, and much sooner than by splitting each line
    headers = ({*header} & {*known} for _, _, header in _possible_headers(lines))
    return any(column in header and len(header) > 1 for header in headers)


def _is_total(header: list[str], cells: list[str]) -> bool:
    """Recognise a row of totals: it says Total where an id belongs, then has only figures."""
    return (
        header[0] != "text"
        and TOTAL.fullmatch(cells[0].strip()) is not None
        and not any(map(str.isalpha, "".join(cells[1:])))
    )


def _column_name(cell: str) -> str:
    return "".join(cell.casefold().split()).replace("_", "").replace("-", "").strip('\ufeff"#')


def _possible_headers(lines: list[str]) -> list[tuple[int, str, list[str]]]:
    """Split each top line by each separator. Return the line's index, separator and names."""
    return [
        (
            number,
            separator,
            [_column_name(c) for c in next(csv.reader([line], delimiter=separator))],
        )
        for number, line in enumerate(line[:10_000] for line in lines[:LINES_ABOVE_HEADER])
        for separator in SEPARATORS
    ]


def _best_header(
    path: Path, candidates: list[tuple[int, Any, list[str]]], required: Collection[str]
) -> tuple[int, Any, list[str]]:
    """Choose the candidate with the most required columns; of equals, the first and widest."""
    best: tuple[int, Any, list[str]] = max(
        candidates,
        key=lambda c: (len({*required} & {*c[2]}), -c[0], len(c[2])),
        default=(0, "", []),
    )
    if missing := [name for name in required if name not in best[2]]:
        raise MissingColumnError(
            f"{path}, line {best[0] + 1}: the header has no column named {', '.join(missing)}. "
            f"Give the table a header that names {', '.join(required)}."
        )
    return best


def _records(
    path: Path, lines: list[str], first: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with its line number, and never let a stray quote swallow other rows."""
    csv.field_size_limit(2**31 - 1)

    def is_whole_row(line: str) -> bool:
        return line.count(separator) == width - 1

    start = first
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            cells, span = next(reader), reader.line_num
        except csv.Error:
            cells, span = None, 1
        spanned = lines[start : start + span]
        if cells is None or (span > 1 and all(is_whole_row(x) for x in spanned if x.strip())):
            if not is_whole_row(lines[start]) or cells is not None:
                raise UserError(
                    f"{path}, line {start + 1}: a quote opens here and does not close with its "
                    'value. Put quotes around the whole value, and double ("") those inside it.'
                )
            cells = lines[start].rstrip("\n").split(separator)  # the quote is part of the text
        yield start + 1, cells
        start += span
