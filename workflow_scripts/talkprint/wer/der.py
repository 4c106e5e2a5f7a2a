"""The diarization error rate (DER): time that is missed, invented or given to the wrong speaker.

A speaker's turns that touch or overlap are joined first, so that the result does not depend on how
a file cuts them. The counts equal those of pyannote.metrics on the joined turns.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from talkprint.stats import Floats, Resampling
from talkprint.storage.tables import Row
from talkprint.text.speaker_matching import cheapest_assignment
from talkprint.wer.rates import pooled

Span = tuple[float, float]  # a start and an end, in seconds
KINDS = ("missed", "false_alarm", "confusion")
PRECISION = 1e-6  # in seconds: a shorter turn or pause comes from rounding
COUNTS = {"call": pl.String, "speech_seconds": pl.Float64}
COUNTS |= {f"{kind}_seconds": pl.Float64 for kind in KINDS}
COUNTS |= {"reference_speakers": pl.Int64, "hypothesis_speakers": pl.Int64}


class SpeakerTurn(NamedTuple):
    speaker: str
    start: float
    end: float


@dataclass(frozen=True)
class TimedCall:
    call: str
    reference: list[SpeakerTurn]
    hypothesis: list[SpeakerTurn]
    ignored: Sequence[Span] = ()  # NIST's spans that are not scored

    @cached_property
    def spans(self) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Each speaker's joined turns in the reference, and in the hypothesis."""
        truth = _by_speaker(self.reference)
        return truth, truth if self.hypothesis == self.reference else _by_speaker(self.hypothesis)

    @property
    def shares_turns(self) -> bool:
        """Whether the system has the reference's own turns, and so had no speakers to find."""
        truth, heard = self.spans
        return [*truth] == [*heard] and all(np.array_equal(truth[s], heard[s]) for s in truth)

    @cached_property
    def comparison(self) -> "Comparison":
        """`compare` over the whole call, with no collar."""
        return compare(self)


@dataclass(frozen=True)
class Comparison:
    """Who speaks in two accounts of a call, in each stretch between two consecutive `edges`."""

    edges: Floats
    seconds: Floats  # how much of the stretch is scored: all of it, or none
    reference: Floats  # the number of speakers in the stretch
    hypothesis: Floats
    correct: Floats
    matches: dict[str, str]  # the reference's speaker for each matched speaker of the hypothesis

    def errors(self) -> dict[str, Floats]:
        """Return each stretch's number of speakers with each of the `KINDS` of error."""
        shared = np.minimum(self.reference, self.hypothesis)
        counts = self.reference - shared, self.hypothesis - shared, shared - self.correct
        return dict(zip(KINDS, counts, strict=True))


def compare(
    call: TimedCall,
    collar: float = 0.0,
    skip_overlap: bool = False,
    regions: Sequence[Span] | None = None,
) -> Comparison:
    """Match the speakers of one call so that they share the most time.

    Only `regions` are scored, if they are given, and never the ignored spans or the `collar`
    seconds on each side of a reference turn's start and end.
    """
    truth, heard = call.spans
    all_truth, all_heard = _spans(*truth.values()), _spans(*heard.values())
    unscored = _spans(all_truth.reshape(-1, 1) + np.array([-collar, collar]), call.ignored)
    edges = np.unique(_spans(all_truth, all_heard, unscored, regions or ()))

    def active(spans: Floats) -> Floats:
        steps = np.zeros(len(edges))
        np.add.at(steps, np.searchsorted(edges, spans), (1, -1))
        return steps.cumsum()[:-1]

    in_reference = active(all_truth)
    scored = active(unscored) == 0
    if regions is not None:
        scored &= active(_spans(regions)) > 0
    if skip_overlap:
        scored &= in_reference < 2
    seconds = np.diff(edges) * scored

    # One reference speaker at a time, so that memory does not grow with the number of speakers.
    owners = np.repeat(np.arange(len(heard)), [len(spans) for spans in heard.values()])
    firsts, lasts = np.searchsorted(edges, all_heard).T
    together = np.zeros((len(truth), len(heard)))
    for row, spans in enumerate(truth.values()):
        spoken = np.concatenate([[0], (active(spans) * seconds).cumsum()])
        together[row] = np.bincount(owners, spoken[lasts] - spoken[firsts], len(heard))
    matches, correct = {}, np.zeros(len(seconds))
    for row, column in cheapest_assignment((-together).tolist()):
        if together[row, column] > 0:
            true_name, heard_name = [*truth][row], [*heard][column]
            matches[heard_name] = true_name
            correct += np.minimum(active(truth[true_name]), active(heard[heard_name]))
    return Comparison(edges, seconds, in_reference, active(all_heard), correct, matches)


def _spans(*groups: Floats | Sequence[Span]) -> Floats:
    return np.concatenate([np.zeros((0, 2)), *(np.reshape(group, (-1, 2)) for group in groups)])


def _by_speaker(turns: Iterable[SpeakerTurn]) -> dict[str, Floats]:
    return {
        speaker: np.array([turn[1:] for turn in own])
        for speaker, own in groupby(joined(turns), lambda turn: turn.speaker)
    }


def joined(turns: Iterable[SpeakerTurn], pause: float = PRECISION) -> list[SpeakerTurn]:
    """Join each speaker's turns that overlap or are at most `pause` apart. Sort them by speaker."""
    kept: list[SpeakerTurn] = []
    for turn in sorted(turn for turn in turns if turn.end - turn.start > PRECISION):
        if kept and kept[-1].speaker == turn.speaker and turn.start - kept[-1].end <= pause:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, turn.end))
        else:
            kept.append(turn)
    return kept


def count_call(
    call: TimedCall, collar: float, skip_overlap: bool, regions: Sequence[Span] | None
) -> Row:
    """Return one call's row of `COUNTS`. The arguments are those of `compare`."""
    is_whole = not (collar or skip_overlap) and regions is None
    found = call.comparison if is_whole else compare(call, collar, skip_overlap, regions)
    speakers = {"speech": found.reference} | found.errors()
    return {
        "call": call.call,
        **{f"{name}_seconds": round(float(n @ found.seconds), 9) for name, n in speakers.items()},
        "reference_speakers": len(call.spans[0]),
        "hypothesis_speakers": len(call.spans[1]),
    }


def with_rates(counts: Iterable[Row]) -> pl.DataFrame:
    """Return the calls' counts as a table, with each call's DER. With no speech it is empty."""
    speech = pl.col("speech_seconds")
    errors = pl.sum_horizontal(f"{kind}_seconds" for kind in KINDS)
    rate = pl.when(speech > 0).then(errors / speech).alias("der")
    return pl.DataFrame(list(counts), schema=COUNTS).select("call", rate, pl.exclude("call"))


def pooled_der(by_call: pl.DataFrame, resampling: Resampling) -> Row:
    """Divide all calls' seconds of each kind of error by their seconds of reference speech."""
    parts = {k: pooled(by_call, f"{k}_seconds", "speech_seconds", resampling) for k in KINDS}
    errors = by_call.with_columns(errors=pl.sum_horizontal(f"{k}_seconds" for k in KINDS))
    total = pooled(errors, "errors", "speech_seconds", resampling)
    return {
        **total.columns("der"),
        **{kind: part.value for kind, part in parts.items()},
        **by_call.select(pl.col("^.*_seconds$").sum().round(6)).row(0, named=True),
        "calls": len(by_call),
    }
