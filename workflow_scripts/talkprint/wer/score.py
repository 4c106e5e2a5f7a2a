"""Score one set of transcript files against another, outside a study."""

import json
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from talkprint.errors import UserError
from talkprint.formats.transcripts.shelf import HeldCalls, Shelf
from talkprint.storage.names import Row
from talkprint.text.languages import Unit, unit_of
from talkprint.text.normalizers import normalizer_for
from talkprint.wer.call import Call
from talkprint.wer.call_counts import (
    EDIT_COLUMNS,
    count_call,
    pool_counts,
    total,
    treat_silent_calls_like_the_rest,
)
from talkprint.wer.differences import word_diff
from talkprint.wer.measures import AGNOSTIC_WER, CPWER, TCPWER, TURN_WER, measures_with
from talkprint.wer.paired_files import PairedFiles, Transcripts
from talkprint.wer.transcript_files import open_path_or_pattern
from talkprint.wer.wording import in_columns, in_unit

if TYPE_CHECKING:  # terms need NumPy and Polars, which are slow to load
    from talkprint.wer.term_finders import ListedTerms

SHOWN_TERMS = 20


@dataclass(frozen=True)
class ScoreOptions:
    normalizer: str
    language: str | None
    skip_missing: bool
    differences: bool
    collar: float | None = None
    terms: Path | None = None

    def __post_init__(self) -> None:
        normalizer_for(self.normalizer, self.language)  # refuse either before any file is read
        if self.collar is not None and not 0 <= self.collar < math.inf:
            raise UserError(f"The collar is {self.collar}. Give seconds from 0 up, such as 5.")

    @cached_property
    def listed_terms(self) -> "ListedTerms | None":
        if not self.terms:
            return None
        from talkprint.wer.term_finders import ListedTerms

        return ListedTerms(self.terms, normalizer_for(self.normalizer, self.language))


@dataclass(frozen=True)
class Score:
    """Word errors, pooled over calls as in a study's `wer` table.

    `errors`, its three kinds, `words` and `calls` are those of cpWER, which covers the calls that
    have speakers. If `cpwer` is None, they are those of the speaker-agnostic WER, which covers all.
    Every count is of characters if that is the `unit`.

    With a `collar`, `tcpwer` covers the calls that have speakers and times, and their `tcp_words`.
    With a list of terms, `terms` counts their occurrences in the reference.
    """

    errors: int
    words: int
    cpwer: float | None
    agnostic_wer: float | None
    agnostic_errors: int
    substitutions: int
    deletions: int
    insertions: int
    calls: int
    normalizer: str
    notes: list[str] = field(default_factory=list)
    by_call: list[Row] = field(default_factory=list, repr=False)
    differences: list[dict[str, object]] = field(default_factory=list, repr=False)
    agnostic_words: int | None = None  # None: the same as `words`
    unit: Unit = "word"
    collar: float | None = None
    tcpwer: float | None = None
    tcp_errors: int | None = None
    tcp_words: int | None = None
    terms: int | None = None
    terms_missed: int | None = None
    terms_false_hits: int | None = None
    term_recall: float | None = None
    by_class: list[Row] = field(default_factory=list, repr=False)
    by_term: list[Row] = field(default_factory=list, repr=False)

    def as_json(self) -> str:
        # Python indents slowly, and there may be thousands of calls. So each takes one line.
        rows = ",".join(f"\n    {json.dumps(row)}" for row in self.by_call)
        text = json.dumps(vars(self) | {"by_call": []}, indent=2)
        return text.replace('\n  "by_call": []', f'\n  "by_call": [{rows}\n  ]')

    def difference_lines(self) -> list[str]:
        return [printable("{call}  {speaker}: {text}".format(**turn)) for turn in self.differences]

    def as_text(self) -> str:
        differences = [*self.difference_lines(), ""] if self.differences else []
        rates = (in_unit(line, self.unit) for line in self._rate_lines())
        return "\n".join([*differences, *rates, *self.notes, *self._term_lines()])

    def _term_lines(self) -> Iterator[str]:
        wrong = [row for row in self.by_term if row["missed"] or row["false_hits"]]
        yield from _term_table(self.by_class, "class")
        yield from _term_table(wrong[:SHOWN_TERMS], "term")
        if more := wrong[SHOWN_TERMS:]:
            yield f"{len(more):,} more terms have errors; --json lists them all."

    def _rate_lines(self) -> Iterator[str]:
        words = self.agnostic_words or self.words
        yield _rate_line(AGNOSTIC_WER.label, self.agnostic_wer, self.agnostic_errors, words) + (
            ": word errors, whoever spoke"
        )
        edits = ", ".join(f"{getattr(self, kind):,} {kind}" for kind in EDIT_COLUMNS)
        if self.cpwer is not None:
            labelled = [call for call in self.by_call if call["has_speakers"]]
            added = self.errors - sum(call["agnostic_errors"] for call in labelled)
            yield _rate_line(CPWER.label, self.cpwer, self.errors, self.words) + (
                f": wrong speakers add {added:,}"
                if added >= 0
                else f": {-added:,} fewer, as the order of overlapping speech does not count"
            )
            edits += " in cpWER"
        if self.tcp_errors is not None:
            yield _rate_line(TCPWER.label, self.tcpwer, self.tcp_errors, self.tcp_words or 0) + (
                f": wrong times add {self._added_by_times():,}, with a collar of {self.collar:g} s"
            )
        yield f"{edits}; {self.calls:,} call(s); normalizer: {self.normalizer}"

    def _added_by_times(self) -> int:
        timed = [call for call in self.by_call if call["tcp_errors"] is not None]
        return sum(call["tcp_errors"] - call["errors"] for call in timed)


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _rate_line(label: str, rate: float | None, errors: int, words: int) -> str:
    shown = "undefined" if rate is None else f"{rate:.2%}"
    return f"{label:<22}{shown:>9}  {errors:,} errors in {words:,} words"


def score_files(reference_path: Path, hypothesis_path: Path, options: ScoreOptions) -> Score:
    reference = open_path_or_pattern(reference_path, shelf=(shelf := Shelf()))
    hypothesis = open_path_or_pattern(hypothesis_path, set(reference), shelf)
    return score_calls(reference_path, reference, hypothesis_path, hypothesis, options)


def score_calls(
    reference_path: Path,
    reference_calls: HeldCalls,
    hypothesis_path: Path,
    hypothesis_calls: HeldCalls,
    options: ScoreOptions,
) -> Score:
    files = PairedFiles(
        Transcripts(reference_path, reference_calls),
        Transcripts(hypothesis_path, hypothesis_calls),
        options.skip_missing,
        options.language,
    )
    measures = [measure for measure in measures_with(options.collar) if measure is not TURN_WER]
    counts, differences = list[Row](), list[Row]()

    def counted_calls() -> Iterator[Call]:
        for call, reference in files.calls(options.normalizer):
            counts.append(count_call(call, measures))
            if options.differences:
                differences.extend(_differing_turns(call, reference))
            yield call

    term_scores = _term_scores(counted_calls(), options)
    treat_silent_calls_like_the_rest(counts)
    notes, unit = list(files.notes()), unit_of(options.language)
    totals, cpwer = pool_counts(counts, measures), in_unit(CPWER.label, unit)
    all_have_speakers = all(row["has_speakers"] for row in counts)
    if not all_have_speakers and totals["cpwer"] is None:
        # A call with no reference words passes as having speakers, but must not be all that counts.
        totals = pool_counts([row | {"has_speakers": False} for row in counts], measures)
        unlabelled = "hypothesis" if files.reference.has_labels else "reference"
        notes.append(f"There is no {cpwer}, as the {unlabelled} has no speaker labels.")
    elif not all_have_speakers:
        notes.append(
            f"{cpwer} and its counts cover {totals['calls']:,} of the {len(counts):,} calls. In "
            "the others, speaker labels are missing from one of the two transcripts."
        )
    if options.collar is not None and (untimed := sum(r["tcp_errors"] is None for r in counts)):
        notes.append(
            f"{in_unit(TCPWER.label, unit)} leaves out {untimed:,} of the {len(counts):,} call(s). "
            "It needs speaker labels, and a start and an end for every turn, in both transcripts."
        )
    return Score(
        **{column.name: totals[column.name] for column in fields(Score) if column.name in totals},
        agnostic_errors=total(counts, "agnostic_errors"),
        agnostic_words=total(counts, "words"),
        normalizer=options.normalizer,
        unit=unit,
        collar=options.collar,
        **term_scores,
        notes=notes,
        by_call=counts,
        differences=differences,
    )


def _term_table(rows: list[Row], name: str) -> Iterator[str]:
    if not rows:
        return
    became = "Became" if "became" in rows[0] else ""
    lines = [[name.capitalize(), "Recall", "Missed", "False hits", became]]
    for row in rows:
        recall = "" if row["recall"] is None else f"{row['recall']:.2%}"
        missed = f"{row['missed']:,} of {row['occurrences']:,}"
        lines.append([row[name], recall, missed, f"{row['false_hits']:,}", row.get("became") or ""])
    yield ""
    yield from map(printable, in_columns(lines))


def _term_scores(calls: Iterator[Call], options: ScoreOptions) -> Row:
    """Go through all the calls, even if there are no terms to seek in them."""
    if not options.listed_terms:
        deque(calls, maxlen=0)
        return {}
    from talkprint.stats import Resampling
    from talkprint.wer.terms import TermErrors

    errors = TermErrors(calls, [options.listed_terms], Resampling(), options.language)
    overall, *_ = by_class = list(errors.by_class())
    return {
        "terms": overall["occurrences"],
        "terms_missed": overall["missed"],
        "terms_false_hits": overall["false_hits"],
        "term_recall": overall["recall"],
        "by_class": by_class,
        "by_term": list(errors.by_term()),
    }


def _differing_turns(call: Call, reference: list[Row]) -> Iterator[Row]:
    speakers = {turn["side"]: turn["speaker"] for turn in reference}
    for turn in call.aligned_turns():
        if turn.reference != turn.hypothesis:
            yield {
                "call": call.name,
                "speaker": speakers.get(turn.side) or turn.side,
                "text": word_diff(turn.reference, turn.hypothesis),
            }
