"""Where a system's errors fall: on which words, speakers and lengths, and in which turns."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from talkprint.formats.transcripts.values import SEXES
from talkprint.stats import Resampling
from talkprint.storage.tables import SIDE, TURNS, Row
from talkprint.wer.call import NO_EXAMPLE, Call, TurnPair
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
        self._errors, self._words = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        self._worst: list[tuple[int, str, str, int, TurnPair]] = []  # a heap
        tables = [pl.DataFrame(schema=TURN_COUNTS)]
        for call in calls:
            for turn in call.aligned_turns():
                length = next(name for name, most in TURN_LENGTHS.items() if turn.words <= most)
                self._errors[call.name, turn.side, length] += turn.errors
                self._words[call.name, turn.side, length] += turn.words
            turns = call.heard_turns()
            unformatted = next(standard).heard_turns() if standard else turns
            self._commonest.add(call.name, turns, unformatted)
            for turn in (turn for turn in turns if turn.errors):
                push = heapq.heappush if len(self._worst) < WORST_TURNS else heapq.heappushpop
                push(self._worst, (turn.errors, call.name, turn.side, turn.position, turn))
            rows = [(*t.location(call.name).values(), t.errors, t.words) for t in turns]
            tables.append(pl.DataFrame(rows, TURN_COUNTS, orient="row"))
        self.turn_counts = pl.concat(tables, rechunk=True)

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
        keys = dict.fromkeys((*SIDE, "turn_length"), pl.String)
        schema = keys | {"errors": pl.Int64, "words": pl.Int64}
        rows = [(*key, self._errors[key], words) for key, words in self._words.items()]
        speaker = pl.coalesce(pl.col("^(speaker|label)$"))
        if anonymous:
            speaker = pl.format("speaker {}", speaker.rank("dense"))
        sides = calls.select(*SIDE, speaker=speaker, sex=pl.col("sex").replace(SEXES))
        counts = pl.DataFrame(rows, schema, orient="row").join(sides, on=SIDE, how="left")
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
