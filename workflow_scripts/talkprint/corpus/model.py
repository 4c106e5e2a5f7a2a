"""What every corpus becomes on the way in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import polars as pl
from pydantic import BaseModel

from talkprint.tables import CALLS, RANKING, SIDE, TURNS


class AudioUse(BaseModel, frozen=True):
    """What a side expects of its audio file."""

    path: str
    channel: int | None
    last_start: float


class ListedCall(BaseModel, frozen=True):
    call: str
    has_reference: bool = True
    fully_referenced: bool = True
    has_speakers: bool = True
    decodable: bool = False
    speech_seconds: float = 0
    audio: tuple[AudioUse, ...] = ()


class Repair(NamedTuple):
    place: str
    problem: str
    action: str


@dataclass(frozen=True)
class Corpus:
    calls: pl.DataFrame
    turns: pl.DataFrame
    roster: dict[str, str | None] = field(default_factory=dict)  # speakers in order, with splits
    repairs: list[Repair] = field(default_factory=list)

    @classmethod
    def from_rows(
        cls,
        calls: Iterable[Mapping[str, Any]],
        turns: Iterable[Mapping[str, Any]],
        ranked: bool = False,
    ) -> Self:
        return cls(
            pl.DataFrame(list(calls), schema=CALLS | RANKING if ranked else CALLS).sort(SIDE),
            pl.DataFrame(list(turns), schema=TURNS).sort("call", "position"),
        )

    def side_summary(self) -> pl.DataFrame:
        """Return the calls table, with what each side's turns allow.

        A side can be decoded if it has audio and its turns have times, or it is a single turn.
        """
        totals = self.turns.group_by(SIDE).agg(
            located=pl.col("start").is_not_null().all() | (pl.len() == 1),
            has_reference=pl.col("text").is_not_null().any(),
            fully_referenced=pl.col("text").is_not_null().all(),
            speech_seconds=(pl.col("end") - pl.col("start")).sum(),
            last_start=pl.col("start").max().fill_null(0),
        )
        sides = self.calls.join(totals, on=SIDE, maintain_order="left")
        return sides.with_columns(decodable=pl.col("located") & pl.col("audio").is_not_null())

    def listing(self) -> list[ListedCall]:
        decodable = pl.col("decodable")
        calls = self.side_summary().group_by("call", maintain_order=True)
        summary = calls.agg(
            pl.col("has_reference", "decodable").any(),
            pl.col("fully_referenced").all(),
            pl.col("speech_seconds").filter(decodable).sum(),
            has_speakers=pl.col("speaker").is_not_null().any(),
            audio=pl.struct("channel", "last_start", path="audio").filter(decodable),
        )
        return [ListedCall(**row) for row in summary.iter_rows(named=True)]

    def gaps(self) -> list[str]:
        """Say what some of the sides lack, and what that leaves out."""
        sides = self.side_summary()
        lacks = {
            "have no reference text, so they are not scored for WER": ~sides["has_reference"],
            "have no audio, so recognisers skip them": sides["audio"].is_null(),
            "have audio but no turn times, so recognisers skip them": (
                sides["audio"].is_not_null() & ~sides["located"]
            ),
            "have no known speaker, so they are in no trial": sides["speaker"].is_null(),
            "have no topic, which hard trials need": sides["topic"].is_null(),
        }
        repaired = f"Lines or files repaired or left out: {len(self.repairs):,}. See repairs.csv."
        return [repaired] * bool(self.repairs) + [
            f"{lacking.sum():,} of {len(sides):,} call sides {consequence}."
            for consequence, lacking in lacks.items()
            if lacking.any()
        ]
