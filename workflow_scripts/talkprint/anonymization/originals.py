"""Read what is to be anonymised into one table, which also says how to write each turn back."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from talkprint.anonymization.writers import NUMBERS_ITS_SPEAKERS, WRITERS
from talkprint.anonymization.writers.corpora import LAYOUTS
from talkprint.config import CorpusSettings
from talkprint.corpus import listing, open_format
from talkprint.corpus.corrections import without_corrections
from talkprint.corpus.detection import detect_format
from talkprint.corpus.exclusion import is_file_listed
from talkprint.corpus.speaker_table import find_table
from talkprint.errors import UserError
from talkprint.formats.file_names import AUDIO_SUFFIXES, files_in, name_files
from talkprint.formats.spreadsheets import has_header
from talkprint.formats.text_files import read_lines
from talkprint.formats.transcripts import READERS, TRANSCRIPT_FORMATS, format_module, read_file
from talkprint.formats.transcripts.calls import read_calls, transcript_files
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


def _formats_in_folder(corpus: CorpusSettings) -> dict[tuple[str, str], list[str] | None]:
    """Return the calls that were read in each format, or None for them if there is one format."""
    path = open_format(corpus)[1]
    tables = filter(None, [corpus.table or find_table(path), *corpus.metadata])
    others, by_format = {table.resolve() for table in tables}, dict[tuple[str, str], list[Path]]()
    for file in without_corrections(transcript_files(path, corpus.references), corpus.corrections):
        is_read = file.resolve() not in others and not is_file_listed(corpus.exclude, file)
        if is_read and (written := format_of(file)):
            by_format.setdefault(written, []).append(file)
    if len(by_format) < 2:
        return dict.fromkeys(by_format)
    heard = {call for call, _ in name_files(files_in(path, AUDIO_SUFFIXES), path).values()}
    # An RTTM file may only say who speaks in another file, so it comes last.
    ordered = sorted(by_format, key=lambda written: written[0] == "rttm")
    return {written: list(read_calls(by_format[written], path, heard)) for written in ordered}


def _sources(calls: list[str], corpus: CorpusSettings) -> pl.DataFrame:
    """Return each call's SOURCE."""
    usual = (corpus.format, "") if corpus.format in LAYOUTS else TURNS_TABLE
    own: dict[str, tuple[str, str]] = {}
    if corpus.format == "turns":
        usual = next(filter(None, map(format_of, listing.source_files(corpus))), usual)
    elif corpus.format == "folder":
        for written, read in _formats_in_folder(corpus).items():
            own = dict.fromkeys(calls if read is None else read, written) | own
    rows = [
        _source(*written)
        | {"call": call, "has_id": written[0] != "google"}
        | {"file": number if corpus.format == "folder" else 0}
        for number, call in enumerate(calls)
        for written in [own.get(call, usual)]
    ]
    return pl.DataFrame(rows, schema={"call": pl.String} | SOURCE)


def of_corpus(calls: pl.DataFrame, turns: pl.DataFrame, corpus: CorpusSettings) -> pl.DataFrame:
    """Return a study's turns as ORIGINALS, each call to be written in the format that was read."""
    named = pl.coalesce("speaker", pl.col("^label$"), "side")
    sides = calls.select(*SIDE, "channel", "topic", "sex", "split", label=named)
    sources = _sources(sorted(set(turns["call"])), corpus)
    label = pl.coalesce("label", "side")
    return (
        turns.join(sides, on=SIDE, how="left", maintain_order="left")
        .join(sources, on="call", maintain_order="left")
        .with_columns(speaker=label, label=pl.when(label != MIXED).then(label))
        .select(pl.col(name).cast(kind) for name, kind in ORIGINALS.items())
    )
