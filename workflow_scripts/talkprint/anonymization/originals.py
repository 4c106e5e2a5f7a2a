"""Read what is to be anonymised into one table, which also says how to write each turn back."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from talkprint.anonymization.writers import NUMBERS_ITS_SPEAKERS, WRITERS
from talkprint.anonymization.writers.corpora import LAYOUTS
from talkprint.config import CorpusSettings
from talkprint.corpus import listing, open_format
from talkprint.corpus.detection import detect_format
from talkprint.corpus.speaker_table import find_table
from talkprint.errors import UserError
from talkprint.formats.file_names import files_in, name_files
from talkprint.formats.spreadsheets import has_header
from talkprint.formats.text_files import read_lines
from talkprint.formats.transcripts import READERS, TRANSCRIPT_FORMATS, format_module, read_file
from talkprint.formats.transcripts.table import COLUMNS, METADATA_COLUMNS
from talkprint.storage.tables import MIXED, SIDE, TURNS, Row, Schema

SOURCE: Schema = {
    "file": pl.Int64,  # turns with one number go into one file
    "format": pl.String,  # a name in WRITERS or LAYOUTS
    "suffix": pl.String,
    "has_id": pl.Boolean,  # the file names its calls itself
    "numbered": pl.Boolean,  # see NUMBERS_ITS_SPEAKERS
}
ORIGINALS: Schema = (
    {name: TURNS[name] for name in ("call", "side", "position", "start", "end", "text", "words")}
    | {"label": pl.String}  # the speaker, as the file writes it
    | {"speaker": pl.String, "channel": pl.Int32}  # tells the call's speakers apart in any case
    | dict.fromkeys(METADATA_COLUMNS, pl.String)
    | SOURCE
)
TURNS_TABLE = ("table", ".csv")


@dataclass(frozen=True)
class Originals:
    turns: pl.DataFrame
    notes: list[str]  # on what the copy will lack


def format_of(file: Path) -> tuple[str, str] | None:
    """Return the name of a transcript's format, and its suffix."""
    names = {module: name for name, module in TRANSCRIPT_FORMATS.items()}
    name = names.get(format_module(file) or "")
    if name == "plain" and has_header(read_lines(file), "text", COLUMNS):
        name = "table"
    suffix = ".seglst.json" if file.name.lower().endswith(".seglst.json") else file.suffix
    return (name, suffix) if name in WRITERS and name else None


def read_originals(path: Path) -> Originals:
    """Read a transcript, a folder of them, or a published corpus."""
    is_transcript = path.is_file() and path.suffix.lower() in ("", *READERS)
    corpus_format, place = ("folder", path) if is_transcript else detect_format(path)
    if corpus_format in ("folder", "turns"):
        return _read_files(path)
    settings = CorpusSettings(format=corpus_format, path=place)
    corpus = open_format(settings)[0].read(place)
    return Originals(of_corpus(corpus.calls, corpus.turns, settings), [])


def _read_files(path: Path) -> Originals:
    found = files_in(path, READERS) if path.is_dir() else [path]
    speakers = find_table(path)
    files = [file for file in found if file != speakers]
    contents, problems = {}, list[str]()
    for file in files:
        try:
            contents[file] = read_file(file)
        except UserError as error:
            problems += error.problems
    if problems or not files:
        raise UserError(*problems or [f"{path} holds no transcripts. Give a folder that does."])
    unnamed = {file: turns for file, turns in contents.items() if turns[0].call is None}
    sole = {f: t[0].speaker or "" for f, t in unnamed.items() if len({x.speaker for x in t}) == 1}
    names = name_files(list(unnamed), path if path.is_dir() else path.parent, (), sole)
    tables = []
    for number, (file, turns) in enumerate(contents.items()):
        if not (written := format_of(file)):
            raise UserError(f"{file} is in a format that cannot be written. Convert it to a table.")
        call, side = names.get(file, (file.stem, None))
        source = _source(*written) | {"file": number, "has_id": file not in unnamed}
        rows: list[Row] = [
            vars(turn)
            | turn.metadata
            | source
            | {"call": turn.call or call, "side": side, "label": turn.speaker}
            | {"speaker": turn.speaker or side or f"channel {turn.channel}"}
            for turn in turns
        ]
        tables.append(pl.DataFrame(rows, schema=ORIGINALS, strict=False))
    start = pl.when(pl.col("start").is_not_null().all().over("call")).then("start").otherwise(0)
    turns_read = pl.concat(tables).with_columns(position=start)
    ranked = turns_read.with_columns(pl.col("position").rank("ordinal").over("call").cast(pl.Int32))
    return Originals(ranked, ["The folder's table of speakers is left out."] if speakers else [])


def _source(name: str, suffix: str) -> Row:
    return {"format": name, "suffix": suffix, "numbered": name in NUMBERS_ITS_SPEAKERS}


def of_corpus(calls: pl.DataFrame, turns: pl.DataFrame, corpus: CorpusSettings) -> pl.DataFrame:
    """Return a study's turns as ORIGINALS, to be written in the corpus's format."""
    written, file = (corpus.format, "") if corpus.format in LAYOUTS else TURNS_TABLE, pl.lit(0)
    if corpus.format in ("turns", "folder"):
        formats = filter(None, map(format_of, listing.source_files(corpus)))
        # A table in a folder may list speakers, and RTTM is for speakers too.
        written = min(formats, key=lambda f: f[0] in ("table", "rttm"), default=TURNS_TABLE)
        file = pl.col("call").rank("dense") if corpus.format == "folder" else file
    named = pl.coalesce("speaker", pl.col("^label$"), "side")
    sides = calls.select(*SIDE, "channel", "topic", "sex", "split", label=named)
    constants = {name: pl.lit(value) for name, value in _source(*written).items()}
    label = pl.coalesce("label", "side")
    return (
        turns.join(sides, on=SIDE, how="left", maintain_order="left")
        .with_columns(**constants, file=file, has_id=written[0] != "google")
        .with_columns(speaker=label, label=pl.when(label != MIXED).then(label))
        .select(pl.col(name).cast(kind) for name, kind in ORIGINALS.items())
    )
