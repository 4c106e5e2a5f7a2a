"""Read the transcript of one recording: a `turns` table, or plain text with a turn on each line."""

import re
from pathlib import Path

import polars as pl

from talkprint import audio
from talkprint.corpus import turns
from talkprint.corpus.listing import audio_problems_of
from talkprint.corpus.model import Corpus
from talkprint.errors import UserError
from talkprint.quality.sound import LONGEST_TURN_SECONDS
from talkprint.sheets import names_columns, read_lines
from talkprint.tables import SIDE

TABLES = (".csv", ".tsv")
UNREAD = (
    ".json .jsonl .srt .vtt .stm .ctm .textgrid .xlsx .xls .parquet .docx .doc .pdf .rtf".split()
)
LABELLED = re.compile(r"([^\s:]+(?: [^\s:]+)?):(?:\s+(.*))?")


def read_recording(recording: Path, transcript: Path) -> pl.DataFrame:
    """Return the turns, each with its speaker, audio file and channel."""
    if recording.suffix.lower() in (*TABLES, ".txt"):
        raise UserError(f"{recording} is no recording. Give the audio first, then the transcript.")
    seconds = audio.describe(recording)[1]
    if not transcript.is_file() or transcript.suffix.lower() in UNREAD:
        raise UserError(
            f"{transcript} is no transcript that can be read. Give a CSV or TSV table of turns, "
            "or plain text with a turn on each line."
        )
    lines = read_lines(transcript)
    if transcript.suffix.lower() in TABLES or names_columns(lines, "text", turns.COLUMNS):
        corpus = _this_call(turns.read(transcript, one_call=True), recording, transcript)
    else:
        corpus = _plain(lines, transcript)
    corpus = Corpus(corpus.calls.with_columns(audio=pl.lit(str(recording))), corpus.turns)
    sides = corpus.calls.select(*SIDE, "speaker", "audio", "channel")
    found = corpus.turns.join(sides, on=SIDE, maintain_order="left")
    problems = audio_problems_of(corpus.listing()[0])
    longest = (found["end"].fill_null(seconds).clip(0, seconds) - found["start"].fill_null(0)).max()
    if isinstance(longest, float) and longest > LONGEST_TURN_SECONDS:
        problems.append(
            f"{transcript}: {longest / 60:.0f} minutes of audio would be aligned in one piece, and "
            f"the limit is {LONGEST_TURN_SECONDS // 60}. Give each turn's start and end."
        )
    if problems:
        raise UserError(*problems)
    return found.with_columns(
        pl.col("text").fill_null(""), pl.col("speaker").replace(turns.UNNAMED, None)
    )


def _this_call(corpus: Corpus, recording: Path, transcript: Path) -> Corpus:
    """A table may hold many calls, or many files of one call."""
    sides = corpus.calls.select(*SIDE, "audio").rows()
    if len({(call, file) for call, _, file in sides}) == 1:
        return corpus
    tests = (
        lambda call, file: file and Path(file).resolve() == recording.resolve(),
        lambda call, file: file and Path(file).name == recording.name,
        lambda call, file: call == recording.stem,
    )
    for test in tests:
        ours = corpus.calls.filter([bool(test(call, file)) for call, _, file in sides])
        if ours["call"].n_unique() == ours["audio"].n_unique() == 1:
            return Corpus(ours, corpus.turns.join(ours, on=SIDE, how="semi", maintain_order="left"))
    raise UserError(
        f"{transcript} holds several calls or files, and not just one of them is {recording.name}. "
        "Keep only that recording's rows, or name it in an audio column."
    )


def _plain(lines: list[str], transcript: Path) -> Corpus:
    if not lines and transcript.stat().st_size > 3:  # a byte-order mark alone is an empty file
        raise UserError(f"{transcript} is not text. Give the audio first, then the transcript.")
    said = [line.strip() for line in lines if line.strip()] or [""]
    labels = [match for line in said if (match := LABELLED.fullmatch(line))]
    rows = (
        [(m[1], m[2] or "") for m in labels]
        if len(labels) == len(said)
        else [("", s) for s in said]
    )
    return Corpus.from_rows(
        [{"call": "", "side": name, "speaker": name or None} for name in dict(rows)],
        [{"call": "", "side": name, "position": n, "text": t} for n, (name, t) in enumerate(rows)],
    )
