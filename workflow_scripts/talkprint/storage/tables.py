"""The stored tables: versioned Parquet between steps, and CSV for the user."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from talkprint.errors import UserError
from talkprint.storage.files import atomic, write_text
from talkprint.storage.names import CHANNEL, MIXED, OTHER, SIDE, SPEAKER, TURN, Row  # noqa: F401

FORMAT_VERSION = 1
ROWS_IN_A_GROUP = 50_000  # a job that needs a few calls reads only the groups that hold them
REFERENCE = "reference"
PLAIN = "plain"  # the variant of a transcript in which no words are masked
SPLITS = ("train", "val", "test")
SPLIT_NAMES = {s: s for s in SPLITS} | dict.fromkeys(("dev", "valid", "validation"), "val")
DIFFICULTIES = ("base", "hard", "harder")
TEXT = [*TURN, "text"]  # the columns that every view of a transcript has

Schema = dict[str, Any]

CALLS: Schema = {
    "call": pl.String,
    "side": pl.String,
    "speaker": pl.String,
    "audio": pl.String,
    "channel": pl.Int32,  # from 0; null mixes all channels
    "topic": pl.String,
    "sex": pl.String,
    "split": pl.String,
}
TRACK = pl.Struct({"audio": pl.String, "channel": pl.Int32})
COLUMNS = pl.List(pl.Struct({"name": pl.String, "value": pl.String}))  # a user's own
EXTRAS: Schema = {  # further columns of the calls table, where a corpus has them
    "side_columns": COLUMNS,
    "clock_offset": pl.Float64,  # seconds that put the side's times on the other sides' clock
    "label": pl.String,  # what the transcript calls the side, such as "agent"
    "tracks": pl.List(TRACK),  # candidate files and channels, if the side's own is unknown
    "command": pl.String,  # a shell command that outputs the audio; it is never stored
    "by_letter": pl.Boolean,  # the speaker table knows it by the letter that diarization gives it
}
RANKING: Schema = {  # further columns of the calls table, for the benchmark protocol
    "rank": pl.Int64,  # the side's position in the protocol's order; null if it is not eligible
    "fewest_turns": pl.Int32,  # the side's turn count, in the shortest encoding that is checked
}
WORD = pl.Struct(
    {"text": pl.String, "start": pl.Float64, "end": pl.Float64, "confidence": pl.Float64}
)
TURNS: Schema = {
    "call": pl.String,
    "side": pl.String,
    "position": pl.Int32,  # within the call
    "start": pl.Float64,  # seconds into the side's audio file
    "end": pl.Float64,
    "text": pl.String,  # null: nobody transcribed it; empty: nothing was said
    "words": pl.List(WORD),
    "flag": pl.String,  # "silent" or "loop"
}
PASSAGE = pl.Struct(  # what a person heard in part of a call that has no reference
    {"side": pl.String, "start": pl.Float64, "end": pl.Float64}
    | dict.fromkeys(("text", "system", "before", "after"), pl.String)
    | dict.fromkeys(("turn", "number"), pl.Int64)
)
ENTITY = pl.Struct({"class": pl.String, "first": pl.Int64, "last": pl.Int64})  # text[first:last]
ANNOTATIONS: Schema = {  # further columns of a reference: the corpus's tags, and the user's
    "entities": pl.List(ENTITY),
    "turn_columns": COLUMNS,
}
MARKS: Schema = {  # further columns of a reference: NIST's marks, and corrections
    "passages": pl.List(PASSAGE),  # on one turn of a call
    "marked_text": pl.String,  # the turn as written; `text` has only its first alternatives
    # On one turn of a side: the times in which the hypothesis's words are not scored.
    "ignored_spans": pl.List(pl.Struct({"start": pl.Float64, "end": pl.Float64})),
}
AS_WRITTEN = pl.coalesce(pl.col("^marked_text$"), "text").alias("text")
TRIALS: Schema = {
    "split": pl.String,
    "difficulty": pl.String,
    "label": pl.Int8,  # 1: same speaker; 0: different speakers
    "first": pl.Int64,  # rows of the sides table
    "second": pl.Int64,
}

_FORMULA = r"[=+\-@\t\r]"


def to_parquet(table: pl.DataFrame, metadata: dict[str, Any]) -> bytes:
    buffer, versioned = io.BytesIO(), {"format": FORMAT_VERSION, **metadata}
    table.write_parquet(
        buffer, metadata={"talkprint": json.dumps(versioned)}, row_group_size=ROWS_IN_A_GROUP
    )
    return buffer.getvalue()


def write_table(table: pl.DataFrame, path: Path, **metadata: Any) -> None:
    """Store a table with its format version, and any metadata about it as a whole."""
    # Python does the writing, so that a full disk is an OSError like any other.
    with atomic(path) as scratch:
        scratch.write_bytes(to_parquet(table, metadata))


def write_rows(rows: Iterable[Row], path: Path, **labels: str) -> None:
    """Store rows of results, with the labels as constant leading columns."""
    write_table(pl.DataFrame([labels | row for row in rows], infer_schema_length=None), path)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.ComputeError, pl.exceptions.PanicException, OSError) as error:
        if getattr(error, "errno", None) or not path.is_file():  # the system's, not the parser's
            raise
        raise UserError(
            f"{path} is damaged ({str(error).strip()}). Delete it, and run its study again."
        ) from None


def read_metadata(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, _naming_damage(path):
        metadata = json.loads(pl.read_parquet_metadata(file)["talkprint"])
    if metadata["format"] > FORMAT_VERSION:
        raise UserError(
            f"{path} has format {metadata['format']}, but this talkprint reads up to "
            f"{FORMAT_VERSION}. Upgrade talkprint."
        )
    return metadata


def read_table(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    read_metadata(path)
    with _naming_damage(path):
        return pl.read_parquet(path, columns=columns, glob=False)


def read_turns(path: Path, *optional: str) -> pl.DataFrame:
    """Read a transcript's text, and its times and `optional` columns: a masked view has none."""
    with path.open("rb") as file:
        stored = pl.read_parquet_schema(file)
    return read_table(path, [name for name in (*TEXT, "start", "end", *optional) if name in stored])


def read_rows_of(path: Path, calls: list[str], columns: list[str] | None = None) -> pl.DataFrame:
    """Read only these calls' rows, so that memory does not grow with the study."""
    read_metadata(path)
    with _naming_damage(path):
        rows = pl.scan_parquet(path, glob=False).filter(pl.col("call").is_in(calls))
        return rows.select(columns or pl.all()).collect()


def read_tables(paths: list[Path]) -> pl.DataFrame:
    return pl.concat([read_table(path) for path in paths], how="diagonal_relaxed")


def to_csv(table: pl.DataFrame, separator: str = ",") -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula, and round."""
    return table.with_columns(
        pl.col(pl.String).str.replace(f"^({_FORMULA})", "'$1"),
        pl.col(pl.Float64).fill_nan(None).round_sig_figs(6),
    ).write_csv(separator=separator)


def write_csv(table: pl.DataFrame, path: Path) -> None:
    write_text(path, to_csv(table))


def unescaped(text: str) -> str:
    """Remove the apostrophe that `write_csv` puts before text that looks like a formula."""
    return re.sub(f"^'(?={_FORMULA})", "", text)
