"""Tables whose cells have types (xlsx, Parquet, JSON Lines), turned into rows of text."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any

from talkprint import limits
from talkprint.errors import UserError
from talkprint.formats.json_text import parse_json
from talkprint.formats.text_files import read_lines

Sheet = list[tuple[int, list[str]]]  # each row's number and cells; the header is among them


def _cell_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime.timedelta():
            return str(value.total_seconds())
    return str(value)


def _workbook(path: Path) -> list[Sheet]:
    import zipfile

    import python_calamine

    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_unpacked(path, sum(member.file_size for member in archive.infolist()))
        book = python_calamine.load_workbook(str(path))
        sheets = [
            book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
        ]
    except (python_calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        raise UserError(f"{path} is not a workbook ({error}). Save it again as .xlsx.") from None
    return [
        [(n, [*map(_cell_text, row)]) for n, row in enumerate(rows, start=1)] for rows in sheets
    ]


def _parquet(path: Path) -> list[Sheet]:
    import polars as pl

    try:
        table = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{path} is not valid Parquet ({error}). Write it again.") from None
    rows = ((n, [*map(_cell_text, row)]) for n, row in enumerate(table.iter_rows(), start=1))
    return [[(0, table.columns), *rows]]


def _json_rows(path: Path) -> list[Sheet]:
    """Read JSON Lines or a JSON list. Numbers stay as they were written, since they may be ids."""
    lines, records = read_lines(path), []
    one_document = path.suffix.lower() == ".json" and "".join(lines).lstrip().startswith("[")
    for number, line in enumerate(["".join(lines)] if one_document else lines, start=1):
        place = f"{path}, line {number}"
        try:
            parsed = parse_json(line, place, parse_int=str, parse_float=str) if line.strip() else []
            rows = parsed if isinstance(parsed, list) else [parsed]
            records += [
                (n, {key.casefold(): value for key, value in row.items()})
                for n, row in enumerate(rows, start=number)
            ]
        except (ValueError, AttributeError):
            raise UserError(
                f'{place}: "{line.strip()[:60]}" is not a JSON object. Write one '
                'for each row, as in {"call": "1", "speaker": "a", "text": "hi"}.'
            ) from None
    header = list(dict.fromkeys(key for _, record in records for key in record))
    return [[(0, header), *((n, [_cell_text(r.get(key)) for key in header]) for n, r in records)]]


READERS: dict[str, Callable[[Path], list[Sheet]]] = {
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".jsonl": _json_rows,
    ".json": _json_rows,
}
