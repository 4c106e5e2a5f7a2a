"""Write a table of turns as files: one for all calls, as scorers want, or one for each call."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import polars as pl

from talkprint.formats.file_names import file_stem
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.stm import LABELS
from talkprint.formats.transcripts.writers import WRITERS, CallTranscript, as_rttm, nist_id
from talkprint.storage.files import atomic
from talkprint.storage.tables import MIXED


def export(turns: pl.DataFrame, stem: Path) -> None:
    """Write `<stem>.seglst.json` and `<stem>.stm`.

    Scorers order turns by their start, so starts are raised where they would run backwards within
    a side. If a call has no times, each turn's position stands in for them.
    """
    timed = pl.col("start").is_not_null().all().over("call")
    start = pl.when(timed).then("start").otherwise("position").cum_max().over("call", "side")
    end = pl.when(timed).then("end").otherwise(pl.col("position") + 1)
    rows = turns.sort("call", "position").select(
        session_id="call",
        speaker="side",
        start_time=start.round(3),
        end_time=pl.max_horizontal(start, end).round(3),
        words=pl.col("text").str.replace_all(r"\s+", " ").str.strip_chars(),
    )
    with (
        atomic(Path(f"{stem}.seglst.json")) as scratch,
        scratch.open("w", encoding="utf-8") as file,
    ):
        file.write("[")
        for number, part in enumerate(rows.iter_slices()):
            segments = part.select(pl.struct(pl.all()).struct.json_encode().str.join(",\n"))
            file.write((",\n" if number else "\n") + segments.item())
        file.write("\n]\n")
    with atomic(Path(f"{stem}.stm")) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(map(_stm_lines, rows.iter_slices()))


def _stm_lines(rows: pl.DataFrame) -> str:
    """Write what `stm_line` would for each row, many times as quickly."""
    ids = (
        pl.col(column).replace({name: nist_id(name) for name in rows[column].unique()})
        for column in ("session_id", "speaker")
    )
    words = pl.col("words").str.replace(f"(?i)^({LABELS.pattern})", "<o> $1")
    fields = rows.with_columns(*ids, words).insert_column(1, pl.lit("1").alias("channel"))
    return fields.cast({"start_time": pl.Float64, "end_time": pl.Float64}).write_csv(
        include_header=False, separator=" ", quote_style="never", float_precision=3
    )


def call_transcripts(turns: pl.DataFrame, speech: pl.DataFrame) -> Iterator[CallTranscript]:
    """Yield each call of a turns table. `speech` has the columns call, side, start and end."""
    timed = pl.col("start").is_not_null().all().over("call")
    start = pl.when(timed).then("start").cum_max().over("call", "side")
    ordered = (
        turns.sort("call", "position")
        .with_columns(start=start, end=pl.when(timed).then(pl.max_horizontal(start, "end")))
        .sort("call", "start", "position")
    )
    spans = speech.select("call", "side", "start", "end").partition_by(
        "call", as_dict=True, include_key=False
    )
    shown = ordered.select("call", "text", "side", "start", "end", "words")
    for (call,), own in shown.partition_by("call", as_dict=True, include_key=False).items():
        parsed = [
            ParsedTurn("", text, None if side == MIXED else side, begins, ends, words=words)
            for text, side, begins, ends, words in own.rows()
        ]
        yield CallTranscript(str(call), parsed, spans[call,].rows() if (call,) in spans else [])


def export_calls(
    calls: Iterable[CallTranscript], formats: list[str], folder: Path, rttm: Path
) -> None:
    """Write `folder/<format>/<call>.<format>`, and who spoke when in all calls to `rttm`.

    A call with no times is left out of the formats that need them.
    """
    with (
        atomic(folder) as scratch,
        atomic(rttm) as all_calls,
        all_calls.open("w", encoding="utf-8") as speech,
    ):
        scratch.mkdir()

        @cache
        def folder_for(name: str) -> Path:
            (scratch / name).mkdir()
            return scratch / name

        for call in calls:
            stem, timed = file_stem(call.call), call.timed
            speech.write(as_rttm(call) if timed else "")
            for name in (name for name in formats if timed or not WRITERS[name].needs_times):
                file = folder_for(name) / f"{stem}.{name}"
                file.write_bytes(WRITERS[name].write(call).encode())
