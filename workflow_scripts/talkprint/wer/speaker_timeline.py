"""One call's timeline: who speaks in the reference, who in a hypothesis, and where they differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein

from talkprint.storage.tables import Row, Schema
from talkprint.text.speaker_matching import words_as_ids
from talkprint.wer.der import SpeakerTurn, TimedCall, joined

SLICES = 40
RIGHT, SILENT = "o", "."
MARKS = {"confusion": "X", "missed": "m", "false_alarm": "f"}
# A smaller error in a slice is usually a boundary that is slightly off.
MARKED_SHARE, MARKED_LENGTH = 0.2, 0.25  # of the slice's speech, and in seconds or words
STRIPS = {"call": pl.String, "timeline": pl.String, "axis": pl.String, "length": pl.Float64}
STRETCHES: Schema = dict.fromkeys(("call", "lane", "name", "stands_for", "axis"), pl.String)
STRETCHES |= {"start": pl.Float64, "end": pl.Float64}


@dataclass(frozen=True)
class Timeline:
    call: TimedCall
    axis: Literal["seconds", "words"] = "seconds"

    @classmethod
    def by_words(
        cls, call: str, reference: list[tuple[str, str]], hypothesis: list[tuple[str, str]]
    ) -> "Timeline":
        """With no times, align the (speaker, word) pairs, and count in the reference's words."""
        ids = words_as_ids(*([word for _, word in said] for said in (reference, hypothesis)))
        aligned = [
            (block.src_start + n, reference[block.src_start + n], hypothesis[block.dest_start + n])
            for block in Levenshtein.opcodes(*ids)
            if block.tag in ("equal", "replace")
            for n in range(block.src_end - block.src_start)
        ]
        truth, heard = [], []
        for (speaker, label), run in groupby(aligned, lambda pair: (pair[1][0], pair[2][0])):
            places = [place for place, *_ in run]
            truth.append(SpeakerTurn(speaker, places[0], places[-1] + 1))
            heard.append(SpeakerTurn(label, places[0], places[-1] + 1))
        return cls(TimedCall(call, truth, heard), "words")

    @cached_property
    def length(self) -> float:
        turns = (*self.call.reference, *self.call.hypothesis)
        return float(max((turn.end for turn in turns if turn.end > turn.start), default=0))

    def summary(self) -> Row:
        """Return the call's row of `STRIPS`."""
        return dict(
            zip(STRIPS, (self.call.call, self.strip(), self.axis, self.length), strict=True)
        )

    def stretches(self) -> Iterator[Row]:
        """Yield rows of `STRETCHES`, in the lanes `reference`, `hypothesis` and `error`.

        An error's `name` is its kind. Otherwise it is the speaker, and `stands_for` is the
        reference's speaker that they are matched to, if any.
        """
        found = self.call.comparison
        errors = (
            SpeakerTurn(kind, *found.edges[n : n + 2].tolist())
            for kind, counts in found.errors().items()
            for n in np.flatnonzero(counts * found.seconds)
        )
        for lane, turns, matches in (
            ("reference", self.call.reference, {t.speaker: t.speaker for t in self.call.reference}),
            ("hypothesis", self.call.hypothesis, found.matches),
            ("error", errors, {}),
        ):
            for name, start, end in joined(turns):
                row = self.call.call, lane, name, matches.get(name), self.axis, start, end
                yield dict(zip(STRETCHES, row, strict=True))

    def strip(self) -> str:
        """Return a letter for each of `SLICES` equal parts of the call: its main error, if any."""
        if len(self.call.comparison.edges) < 2:
            return ""
        found, bounds = self.call.comparison, np.linspace(0, self.length, SLICES + 1)

        def by_slice(counts: np.ndarray) -> np.ndarray:
            so_far = np.concatenate([[0], (counts * found.seconds).cumsum()])
            return np.diff(np.interp(bounds, found.edges, so_far))

        speech = by_slice(np.maximum(found.reference, found.hypothesis))
        errors = found.errors()
        wrong = np.array([by_slice(errors[kind]) for kind in MARKS])
        letters = np.array([*MARKS.values()])[wrong.argmax(axis=0)]
        least = np.maximum(MARKED_SHARE * speech, min(MARKED_LENGTH, bounds[1] / 2))
        letters[wrong.max(axis=0) < least] = RIGHT
        letters[speech < 1e-9] = SILENT
        return "".join(letters)


def worst_first(calls: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `speakers_by_call` that have errors of speakers, worst first."""
    shows_error = pl.col("timeline").str.contains_any([*MARKS.values()])
    # With no second wrong, as on the reference's own turns, the two rates differ by word order.
    misplaces_words = (pl.col("speaker_errors") > 0) & pl.col("der").ne_missing(0)
    marked = calls.filter(shows_error | misplaces_words)
    confused = pl.col("timeline").str.count_matches(MARKS["confusion"])
    order = pl.col("speaker_errors").fill_null(0), confused, pl.col("der").fill_null(0)
    return marked.sort("call", maintain_order=True).sort(
        order, descending=True, maintain_order=True
    )
