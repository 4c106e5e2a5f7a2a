"""Rev's NLP format, as in Earnings-21: a token on each line, in columns separated by `|`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from talkprint.errors import UserError
from talkprint.formats.json_text import parse_json
from talkprint.formats.text_files import read_lines
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, Word, turns_of
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat
from talkprint.formats.transcripts.values import check_span, seconds
from talkprint.storage.names import Row

Cells = defaultdict[str, str]  # by column; empty for a column that the line lacks
_TAG_ID, _TAG = re.compile(r"\w+"), re.compile(r"(\w+):(\w+)")


def read(file: TranscriptFile) -> list[ParsedTurn]:
    rows, words = [], []
    for number, row in _rows(file):
        try:
            words.append(_word(row))
        except UserError as error:
            raise UserError(f"{file.path}, line {number}: {error}") from None
        rows.append(row)
    timed = any(word["start"] is not None for word in words)
    if timed:
        _fill_in_times(words)
    turns = turns_of(words, str(file.path))
    classes = _entity_classes(file.path) if any(row["wer_tags"] for row in rows) else {}
    remaining = iter(rows)
    for turn in turns:
        own = turn.words or []
        turn.entities = _entities(list(islice(remaining, len(own))), own, classes) or None
        turn.words = own if timed else None
    return turns


def _entity_classes(path: Path) -> dict[str, str]:
    """Return the class of each id in `wer_tags`. Earnings-21 has a folder of them."""
    folders = path.parent, path.parent / "wer_tags", path.absolute().parent.parent / "wer_tags"
    files = (folder / f"{path.stem}.wer_tag.json" for folder in folders)
    if (file := next(filter(Path.is_file, files), None)) is None:
        return {}
    try:
        tags = parse_json("".join(read_lines(file)), str(file))
        return {name: str(tag["entity_type"]) for name, tag in tags.items()}
    except (ValueError, AttributeError, KeyError, TypeError):
        raise UserError(
            f'{file} does not give each tag\'s class, as in {{"0": {{"entity_type": "YEAR"}}}}. '
            "Restore it, or remove it."
        ) from None


def _entities(rows: list[Cells], words: list[Word], classes: dict[str, str]) -> list[Row]:
    """Place a turn's tags in its text. With no `classes`, the column `tags` has the main ones."""
    entities: dict[str, Row] = {}
    first = 0
    for row, word in zip(rows, words, strict=True):
        if classes:
            own = {n: classes[n] for n in _TAG_ID.findall(row["wer_tags"]) if n in classes}
        else:
            own = dict(_TAG.findall(row["tags"]))
        last = first + len(word["text"])
        for number, name in own.items():
            entities.setdefault(number, {"class": name, "first": first})["last"] = last
        first = last + 1
    return list(entities.values())


def _rows(file: TranscriptFile) -> Iterator[tuple[int, Cells]]:
    """Split the lines. This is no spreadsheet: a quotation mark or "total" is a token too."""
    header: list[str] = []
    for number, line in enumerate(map(str.strip, file.lines), start=1):
        cells = [*map(str.strip, unicodedata.normalize("NFC", line).split("|"))]
        names = [*map(str.casefold, cells)] if "token" in line.casefold() else []
        if not line or (header and names == header):
            continue
        if not header and "token" in names:
            header = names
        elif header and not any(cells[len(header) :]) and (len(cells) > 1 or len(header) == 1):
            if (row := defaultdict(str, zip(header, cells, strict=False)))["token"]:
                yield number, row
        else:
            raise UserError(
                f'{file.path}, line {number}: "{line[:60]}" cannot be read. Start the file with a '
                "header such as token|speaker|ts|endTs|punctuation, and give each line those "
                "columns."
            )


def _word(row: Cells) -> Word:
    start, end = seconds(row["ts"], "ts"), seconds(row["endts"], "endTs")
    start, end = end if start is None else start, start if end is None else end
    check_span(start, end)
    try:
        confidence = float(row["confidence"].replace(",", ".")) if row["confidence"] else None
    except ValueError:
        raise UserError(
            f'the confidence "{row["confidence"]}" is not a number. '
            "Write one from 0 to 1, or nothing."
        ) from None
    return {
        "text": row["prepunctuation"] + row["token"] + row["punctuation"],
        "speaker": row["speaker"] or None,
        "start": start,
        "end": end,
        "confidence": confidence,
    }


def _fill_in_times(words: list[Word]) -> None:
    """Place each word that the aligner left without times at the end of the word before it."""
    time = next(word["start"] for word in words if word["start"] is not None)
    for word in words:
        if word["start"] is None:
            word |= {"start": time, "end": time, "filled_in": True}
        time = word["end"]


FORMAT = TranscriptFormat("Rev's NLP", (".nlp",), read, one_call=True)
