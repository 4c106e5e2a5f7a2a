"""Where a system's errors fall: on which words, speakers and lengths, and in which turns."""

import heapq
from collections.abc import Iterable, Iterator
from operator import attrgetter

import polars as pl

from talkprint.formats.transcripts.values import SEXES
from talkprint.stats import Resampling
from talkprint.storage.tables import SIDE, TURNS, Row
from talkprint.wer.call import NO_EXAMPLE, Call, TurnPair, errors_of
from talkprint.wer.commonest_errors import CommonestErrors
from talkprint.wer.rates import pooled

WORST_TURNS = 50
TURN_COUNTS = {name: TURNS[name] for name in NO_EXAMPLE} | {"errors": pl.Int64, "words": pl.Int64}
TURN_LENGTHS = {"0": 0, "1–2": 2, "3–5": 5, "6–10": 10, "11–20": 20, "over 20": float("inf")}


class ErrorAnalysis:
    """The errors of one system, found by aligning each turn on its own.

    `standard` has the same calls under the standard normaliser, unless that is their own.
    """

    def __init__(
        self,
        calls: Iterable[Call],
        standard: Iterator[Call] | None = None,
        language: str | None = None,
    ) -> None:
        self._commonest = CommonestErrors(language)
        self._worst: list[tuple[int, str, str, int, TurnPair]] = []  # a heap
        aligned, heard = [pl.DataFrame(schema=TURN_COUNTS)], [pl.DataFrame(schema=TURN_COUNTS)]
        for call in calls:
            aligned.append(_turn_counts(call.name, call.aligned_turns(), call.turn_errors))
            if (turns := call.heard_turns()) is call.aligned_turns():
                errors, counts = call.turn_errors, aligned[-1]
            else:
                counts = _turn_counts(call.name, turns, errors := errors_of(turns))
            heard.append(counts)
            unformatted = next(standard).heard_turns() if standard else turns
            self._commonest.add(call.name, turns, unformatted)
            self._keep_worst(call.name, turns, errors)
        self._by_length = _by_length(pl.concat(aligned))
        self.turn_counts = pl.concat(heard, rechunk=True)

    def _keep_worst(self, call: str, turns: list[TurnPair], errors: list[int]) -> None:
        least = self._worst[0][0] if len(self._worst) == WORST_TURNS else 1
        for turn, own in zip(turns, errors, strict=True):
            if own >= least:
                push = heapq.heappush if len(self._worst) < WORST_TURNS else heapq.heappushpop
                push(self._worst, (own, call, turn.side, turn.position, turn))

    def commonest(self, top: int = 20, examples: bool = False) -> pl.DataFrame:
        """Return the most frequent errors of each kind, optionally with a turn that has each."""
        return self._commonest.table(top, examples)

    def worst_turns(self) -> Iterator[Row]:
        """Yield the turns with the most errors, worst first."""
        for rank, (errors, call, *_, turn) in enumerate(sorted(self._worst, reverse=True), 1):
            yield {
                **turn.location(call),
                "rank": rank,
                "errors": errors,
                "words": turn.words,
                "wer": errors / turn.words if turn.words else None,
                "reference": " ".join(turn.reference),
                "hypothesis": " ".join(turn.hypothesis),
            }

    def breakdown(
        self, calls: pl.DataFrame, resampling: Resampling, anonymous: bool
    ) -> Iterator[Row]:
        """Pool turn errors by turn length, sex and speaker (or label, if speakers are unknown)."""
        speaker = pl.coalesce(pl.col("^(speaker|label)$"))
        if anonymous:
            speaker = pl.format("speaker {}", speaker.rank("dense"))
        sides = calls.select(*SIDE, speaker=speaker, sex=pl.col("sex").replace(SEXES))
        counts = self._by_length.join(sides, on=SIDE, how="left")
        for by in ("turn_length", "sex", "speaker"):
            groups = counts.drop_nulls(by).group_by(by, "call").agg(pl.sum("errors", "words"))
            order = pl.col(by).cast(pl.Enum([*TURN_LENGTHS])) if by == "turn_length" else by
            for group in groups.sort(order).partition_by(by):
                rate = pooled(group, "errors", "words", resampling).columns("wer")
                yield {
                    "by": by,
                    "group": group[by][0],
                    "errors": group["errors"].sum(),
                    "words": group["words"].sum(),
                    **rate,
                    "calls": len(group),
                }


def _turn_counts(call: str, turns: list[TurnPair], errors: list[int]) -> pl.DataFrame:
    names = ("side", "position", "reference_start", "reference_end")
    places = (list(map(attrgetter(name), turns)) for name in names)
    columns = [[call] * len(turns), *places, errors, [turn.words for turn in turns]]
    return pl.DataFrame(columns, TURN_COUNTS, orient="col")


def _by_length(turns: pl.DataFrame) -> pl.DataFrame:
    """Sum the errors and words of each side's turns of each length."""
    limits = [*TURN_LENGTHS.values()][:-1]
    number = pl.sum_horizontal(pl.col("words") > most for most in limits)
    sums = turns.group_by(*SIDE, turn_length=number).agg(pl.sum("errors", "words"))
    names = dict(enumerate(TURN_LENGTHS))
    return sums.with_columns(pl.col("turn_length").replace_strict(names, return_dtype=pl.String))
