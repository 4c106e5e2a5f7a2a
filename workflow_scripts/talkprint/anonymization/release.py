"""Write the copy that is to be sent, and apart from it the private key and list for review."""

import os
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Self

import polars as pl

from talkprint.anonymization.copies import REPLACED, Copy, anonymize
from talkprint.anonymization.pseudonyms import pseudonyms
from talkprint.anonymization.writers import WRITERS
from talkprint.anonymization.writers.corpora import LAYOUTS
from talkprint.asr.backends.anonymized import AnonymizedSystem
from talkprint.formats.file_names import SIDE
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.table import METADATA_COLUMNS
from talkprint.storage.files import atomic
from talkprint.storage.tables import Row, to_csv

OWNER_ONLY = 0o600


@dataclass(frozen=True)
class Release:
    copy: Copy
    ids: pl.DataFrame  # from `pseudonyms`
    describes_speakers: bool  # whether their sex and split stay, which would help to link calls

    @classmethod
    def make(cls, originals: pl.DataFrame, settings: AnonymizedSystem, rng: random.Random) -> Self:
        """Anonymise ORIGINALS that have ANNOTATIONS, for the command and the workflow alike."""
        linked, layout = settings.link_speakers, LAYOUTS.get(originals["format"][0])
        digits = layout.call_digits if layout else 0
        copy, ids = anonymize(originals, settings, rng), pseudonyms(originals, linked, digits, rng)
        return cls(copy, ids, linked or settings.level != "style")

    def rewritten(self, accepted: Mapping[str, str]) -> Self:
        return replace(self, copy=self.copy.rewritten(accepted))

    @property
    def _turns(self) -> pl.DataFrame:
        keys = ["call", "label"]
        turns = self.copy.turns.join(self.ids, on=keys, nulls_equal=True, maintain_order="left")
        hidden = (
            {}
            if self.describes_speakers
            else dict.fromkeys(("sex", "split"), pl.lit(None, pl.String))
        )
        return turns.with_columns(call="new_call", label="new_label", **hidden)

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        """Yield each file's name and content. Nothing of an original file's path is kept."""
        turns, uses = self._turns, Counter[str]()
        if layout := LAYOUTS.get(turns["format"][0]):
            yield from layout.write(turns).items()
            return
        for own in turns.partition_by("file"):
            first = own.row(0, named=True)
            stem = first["call"] if own["call"].n_unique() == 1 else "calls"
            if first["side"] and not first["has_id"] and own["side"].n_unique() == 1:
                stem += "_" + side_name(first["side"], first["label"])
            uses[name := stem + first["suffix"].lower()] += 1
            name = (stem if uses[name] == 1 else f"{stem}.{uses[name]}") + first["suffix"]
            parsed = list(map(_parsed, own.iter_rows(named=True)))
            yield name, WRITERS[first["format"]](parsed, first["suffix"].lower())

    def key(self) -> pl.DataFrame:
        """Return what each id and each identifier became."""
        ids, calls = self.ids, self.ids.select("call", "new_call").unique(maintain_order=True)
        speakers = ids.filter(pl.col("label") != pl.col("new_label"))
        spans = self.copy.findings.filter(status=REPLACED)
        rows = [
            calls.select("call", kind=pl.lit("call"), original="call", stand_in="new_call"),
            speakers.select("call", kind=pl.lit("speaker"), original="label", stand_in="new_label"),
            spans.select("call", "kind", "original", "stand_in").unique(maintain_order=True),
        ]
        return pl.concat(rows).sort("call", maintain_order=True)

    def counts(self) -> pl.DataFrame:
        return self.copy.findings.group_by("status", "kind").len("spans").sort("status", "kind")

    def write_private_files(self, settings: AnonymizedSystem) -> Path | None:
        """Return where an earlier key now is, if one was in the way."""
        if settings.review:
            _write_private(to_csv(self.copy.findings.drop("stand_in")), settings.review)
        if not settings.key:
            return None
        earlier = _move_aside(settings.key, key := to_csv(self.key()))
        _write_private(key, settings.key)
        return earlier


def side_name(side: str, otherwise: str | None) -> str:
    """Keep a side's name in a file's name only if it is a role, a letter or a channel."""
    return side if SIDE.fullmatch(side) else otherwise or "side"


def _parsed(row: Row) -> ParsedTurn:
    fields = {name: row[name] for name in ("text", "start", "end", "channel", "words")}
    metadata = {name: row[name] for name in METADATA_COLUMNS if row[name]}
    call = row["call"] if row["has_id"] else None
    return ParsedTurn("", **fields, speaker=row["label"], call=call, metadata=metadata)


def write_file(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_folder(release: Release, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in sorted(release.files()):  # the order of writing must say nothing either
        write_file(folder / name, content)


def _move_aside(key: Path, new_text: str) -> Path | None:
    """Save a key that is about to be replaced, since it is the only mapping of its copy."""
    if not key.is_file() or key.read_bytes() in (b"", new_text.encode()):
        return None
    names = (key.with_stem(f"{key.stem}.old-{number}") for number in count(1))
    key.chmod(OWNER_ONLY)
    return key.rename(next(name for name in names if not os.path.lexists(name)))


def _write_private(text: str, path: Path) -> None:
    """Write a file that nobody but its owner can read, at any moment."""
    with atomic(path) as scratch:
        descriptor = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY)
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            file.write(text)
