"""The error measures. A record in `MEASURES` is counted, pooled and ranked with no other change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from talkprint.storage.names import Row
from talkprint.wer.call import Call

if TYPE_CHECKING:
    import polars as pl

DEFAULT_COLLAR = 5.0  # seconds, as in the CHiME challenges


@dataclass(frozen=True)
class Measure:
    """A kind of word error rate: its errors, divided by the words of the reference."""

    name: str  # the column of the pooled rate
    label: str  # for people
    errors_column: str  # the column of each call's errors
    count: Callable[[Call], int | None]  # None where it is undefined, as for a lack of times
    needs_speakers: bool
    ranks_systems: bool = True

    def covers(self, counts: Row) -> bool:
        """Tell whether this measure can score the call that has these counts."""
        defined = counts[self.errors_column] is not None
        return defined and (counts["has_speakers"] or not self.needs_speakers)

    def covered_calls(self, counts: "pl.DataFrame") -> "pl.DataFrame":
        """Return the rows of the calls that this measure can score."""
        defined = counts.drop_nulls(self.errors_column)
        return defined.filter("has_speakers") if self.needs_speakers else defined


def _cp_errors(call: Call) -> int:
    return sum(call.edits)


def _turn_errors(call: Call) -> int | None:
    if not call.has_speakers:
        return None
    return sum(call.turn_errors)


def _agnostic_errors(call: Call) -> int:
    return call.agnostic_errors


def _tcp_errors(call: Call, collar: float) -> int | None:
    from talkprint.wer.time_constrained import time_constrained_errors  # which loads NumPy

    return time_constrained_errors(call, collar)


MEASURES = [
    CPWER := Measure("cpwer", "cpWER", "errors", _cp_errors, needs_speakers=True),
    TURN_WER := Measure(
        "turn_wer",
        "Turn WER",
        "turn_errors",
        _turn_errors,
        needs_speakers=True,
        ranks_systems=False,
    ),
    AGNOSTIC_WER := Measure(
        "agnostic_wer",
        "Speaker-agnostic WER",
        "agnostic_errors",
        _agnostic_errors,
        needs_speakers=False,
    ),
]
# It is counted only where a collar is given, so it is not among the others.
TCPWER = Measure(
    "tcpwer",
    "tcpWER",
    "tcp_errors",
    partial(_tcp_errors, collar=DEFAULT_COLLAR),
    needs_speakers=True,
    ranks_systems=False,
)


def measures_with(collar: float | None) -> list[Measure]:
    if collar is None:
        return MEASURES
    return [*MEASURES, replace(TCPWER, count=partial(_tcp_errors, collar=collar))]
