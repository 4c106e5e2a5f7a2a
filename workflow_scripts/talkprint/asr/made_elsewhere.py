"""Transcripts made elsewhere: read them, and fit their words into the corpus's sides and turns."""

from collections.abc import Collection
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from talkprint.asr.decoding import Turn
from talkprint.asr.placing import nearest_turns
from talkprint.corpus import turns as turns_format
from talkprint.errors import UserError
from talkprint.tables import SIDE, TURNS
from talkprint.text.normalize import words as normalised

SUFFIXES = (".csv", ".tsv", ".txt")
Sides = dict[str, list[Turn]]


def tables_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() in SUFFIXES)


def read_transcripts(path: Path, known: Collection[str]) -> pl.DataFrame:
    """Return the rows of every table, each with its speaker's label and its channel."""
    if not path.exists() or not (files := tables_at(path)):
        raise UserError(f"{path} holds no CSV or TSV table of turns. Correct the system's path.")
    tables, seen = [], dict[str, Path]()
    for file in files:
        corpus = turns_format.read(file)
        for call in corpus.calls["call"].unique(maintain_order=True):
            if seen.setdefault(call, file) != file:
                raise UserError(f'{file}: call "{call}" is also in {seen[call]}. Keep one.')
        sides = corpus.calls.select(*SIDE, "speaker", "channel")
        tables.append(corpus.turns.join(sides, on=SIDE, maintain_order="left"))
    if not seen.keys() & set(known):
        raise UserError(
            f'{path}: none of its calls, such as "{next(iter(seen))}", is in the corpus. '
            "Use the corpus's ids (spreadsheets drop leading zeros)."
        )
    return pl.concat(tables).with_columns(pl.col("text").fill_null(""))


def fit(wanted: pl.DataFrame, theirs: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Return the wanted turns with their text. A side that says nothing gets empty turns."""
    given, rows, problems = theirs.partition_by("call", as_dict=True), [], []
    for (call,), turns in wanted.partition_by("call", as_dict=True).items():
        if (call,) not in given:
            problems.append(
                f'{path} has no row for call "{call}". Add its transcript, or one row with no text '
                "if nothing was heard; or limit this system with splits."
            )
            continue
        ours, other = _sides(turns), _sides(given[call,])
        if len(other) > len(ours):
            problems.append(
                f'{path}: call "{call}" has {len(other)} speakers, but {len(ours)} in the corpus. '
                "Give each side's rows one speaker."
            )
            continue
        matched = _match(ours, other)
        for side, own in ours.items():
            texts = _recut(own, other[matched[side]] if side in matched else [])
            rows += [t | {"text": text, "words": None} for t, text in zip(own, texts, strict=True)]
    if problems:
        raise UserError(*problems)
    return pl.DataFrame(rows, schema=TURNS).sort("call", "position")


def _sides(turns: pl.DataFrame) -> Sides:
    return {side: t.to_dicts() for (side,), t in turns.partition_by("side", as_dict=True).items()}


def _match(ours: Sides, theirs: Sides) -> dict[str, str]:
    """Match sides by speaker, channel or letter; failing those, by words or by who spoke first."""
    clues = (
        (lambda turn: turn["speaker"], lambda turn: turn["speaker"]),
        (lambda turn: turn["channel"], lambda turn: turn["channel"]),
        (lambda turn: turn["side"], lambda turn: turn["speaker"].upper()),
    )
    referenced = all(turns[0]["text"] is not None for turns in ours.values())
    # Another tool's A is whoever it heard first, so words are the better guide where there are any.
    for our_clue, their_clue in clues[: 2 if referenced else 3]:
        by_clue = {our_clue(turns[0]): side for side, turns in ours.items()}
        found = {by_clue.get(their_clue(turns[0])): side for side, turns in theirs.items()}
        if (
            len(by_clue) == len(ours)
            and None not in (*by_clue, *found)
            and len(found) == len(theirs)
        ):
            return {side: other for side, other in found.items() if side}
    if not referenced:
        first = (sorted(s, key=lambda side: s[side][0]["position"]) for s in (ours, theirs))
        return dict(zip(*first, strict=False))
    said, heard = ([_words(turns) for turns in sides.values()] for sides in (ours, theirs))
    costs = [[Levenshtein.distance(s, h) - len(s) for h in heard] for s in said]
    return {
        list(ours)[r]: list(theirs)[c] for r, c in zip(*linear_sum_assignment(costs), strict=True)
    }


def _words(turns: list[Turn]) -> list[str]:
    return [word for turn in turns for word in normalised(turn["text"] or "")]


def _recut(ours: list[Turn], theirs: list[Turn]) -> list[str]:
    """Return a text for each of our turns. The words keep their order and spelling."""
    timed = all(turn["start"] is not None and turn["end"] is not None for turn in ours + theirs)
    if len(ours) == len(theirs) and (
        not timed or nearest_turns(ours, map(_span, theirs)) == list(range(len(ours)))
    ):
        return [turn["text"] for turn in theirs]
    tokens = [token for turn in theirs for token in turn["text"].split()]
    places = _by_time(ours, theirs) if timed else _by_words(ours, tokens)
    texts: list[list[str]] = [[] for _ in ours]
    for token, place in zip(tokens, np.maximum.accumulate([0, *places])[1:], strict=True):
        texts[place].append(token)
    return list(map(" ".join, texts))


def _span(turn: dict[str, Any]) -> tuple[float, float]:
    return turn["start"], turn["end"]


def _by_time(ours: list[Turn], theirs: list[Turn]) -> list[int]:
    """Spread each row's words evenly over its time."""
    edges = (np.linspace(*_span(turn), len(turn["text"].split()) + 1) for turn in theirs)
    return nearest_turns(ours, (span for times in edges for span in pairwise(times)))


def _by_words(ours: list[Turn], tokens: list[str]) -> list[int]:
    """Give each word to the turn of the reference word that it lines up with."""
    owners = [number for number, turn in enumerate(ours) for _ in _words([turn])] or [0]
    places = []
    for edit in Levenshtein.opcodes(_words(ours), ["".join(normalised(t)) for t in tokens]):
        for step in range(edit.dest_end - edit.dest_start):
            source = edit.src_start - 1 if edit.tag == "insert" else edit.src_start + step
            places.append(owners[max(source, 0)])
    return places
