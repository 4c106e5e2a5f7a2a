"""Read a CSV or TSV file as people and spreadsheets save it. Every value stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from talkprint.errors import UserError

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30


@dataclass(frozen=True)
class Row:
    place: str
    values: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.values.get(column, "").strip()


def read_rows(path: Path, required: Collection[str], optional: Collection[str] = ()) -> list[Row]:
    """Return the rows under the first line that names every required column."""
    lines = read_lines(path)
    known = [*required, *optional]
    top, separator, header = _find_header(path, lines, required)
    if twice := [name for name in known if header.count(name) > 1]:
        raise UserError(f'{path}, line {top + 1}: two columns are named "{twice[0]}". Rename one.')
    rows, problems = [], []
    for number, cells in _records(path, lines, top + 1, separator, len(header)):
        place = f"{path}, line {number}"
        if not "".join(cells).strip() or list(map(_column_name, cells)) == header:
            continue
        if extra := "".join(cells[len(header) :]).strip():
            problems.append(
                f'{place}: "{extra}" lies beyond the last column. '
                f"Put quotes around a value that holds {separator!r}."
            )
        rows.append(Row(place, {n: c for n, c in zip(header, cells, strict=False) if n in known}))
    if problems:
        raise UserError(*problems)
    if not rows:
        raise UserError(f"{path} has a header but no rows. Add them below it.")
    return rows


def names_columns(lines: list[str], column: str, known: Collection[str]) -> bool:
    """Tell whether one of the top lines is a header, with this column and another known one."""
    headers = ({*header} & {*known} for _, _, header in _possible_headers(lines))
    return any(column in header and len(header) > 1 for header in headers)


def read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the path of a CSV or TSV table.")
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    return io.StringIO(str(text.best() or ""), newline=None).readlines()


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "", cell.casefold()).strip('\ufeff"#')


def _possible_headers(lines: list[str]) -> list[tuple[int, str, list[str]]]:
    return [
        (
            number,
            separator,
            [_column_name(c) for c in next(csv.reader([line], delimiter=separator))],
        )
        for number, line in enumerate(line[:10_000] for line in lines[:LINES_ABOVE_HEADER])
        for separator in SEPARATORS
    ]


def _find_header(
    path: Path, lines: list[str], required: Collection[str]
) -> tuple[int, str, list[str]]:
    candidates = _possible_headers(lines)
    best = max(candidates, key=lambda c: len(set(required) & set(c[2])), default=(0, ",", []))
    if missing := [name for name in required if name not in best[2]]:
        raise UserError(
            f"{path}, line {best[0] + 1}: the header has no column named {', '.join(missing)}. "
            f"Save the table as CSV or TSV, with a header that names {', '.join(required)}."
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
