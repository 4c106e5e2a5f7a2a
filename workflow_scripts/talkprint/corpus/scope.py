"""Which calls a study needs transcribed, and for which splits."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import polars as pl

from talkprint.storage.files import seed_of
from talkprint.storage.tables import SIDE


@dataclass(frozen=True)
class Needs:
    every_call: bool = False  # if false, only the calls of the test trials, plus:
    trains: bool = True  # the calls of the train split's sides
    reviews: bool = False  # the calls that have no reference, for quality estimation
    limit: int | None = None  # the number of calls in a pilot run
    seed: int = 0


def study_scope(
    calls: pl.DataFrame,
    turns: pl.DataFrame,
    sides: pl.DataFrame | None,
    trials: pl.DataFrame | None,
    needs: Needs,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return this run's calls, marked as `scored` and `needed`, and the same with no limit."""
    scored = wanted = calls
    pairs = []
    if sides is not None and trials is not None:
        first, second = (sides[trials.filter(split="test")[end]] for end in ("first", "second"))
        pairs = list(zip(first["call"], second["call"], strict=True))
        if not needs.every_call:
            scored = pl.concat([first, second])
            parts = [scored]
            if needs.trains:
                parts.append(sides.filter(split="train"))
            if needs.reviews:
                untranscribed = turns.filter(pl.col("text").is_null())
                parts.append(calls.join(untranscribed, on=SIDE, how="semi"))
            wanted = pl.concat(part.select("call", "split") for part in parts)
    splits = wanted.group_by("call").agg(splits=pl.col("split").unique().sort())
    seconds = turns.group_by("call").agg(seconds=(pl.col("end") - pl.col("start")).sum())
    unlimited = (
        calls.select("call")
        .unique()
        .join(splits, on="call", how="left")
        .join(seconds, on="call", how="left")
        .with_columns(
            scored=pl.col("call").is_in(scored["call"].implode()),
            needed=pl.col("splits").is_not_null(),
        )
        .sort("call")
    )
    return (_pilot(unlimited, pairs, needs) if needs.limit else unlimited), unlimited


def _pilot(scope: pl.DataFrame, pairs: Sequence[tuple[str, ...]], needs: Needs) -> pl.DataFrame:
    """Keep a seeded sample of the needed calls. A larger pilot includes every smaller one.

    Calls come two at a time, as the `pairs` of the test trials, so that some trials remain.
    """

    def shuffled(groups: Sequence[tuple[str, ...]]) -> list[str]:
        ordered = sorted(set(groups), key=lambda group: seed_of("pilot", needs.seed, group))
        return [call for group in ordered for call in group]

    drawn = shuffled(pairs) + shuffled(scope.filter("needed").select("call").rows())
    return scope.filter(pl.col("call").is_in(list(dict.fromkeys(drawn))[: needs.limit]))


def sample_by_words(turns: pl.DataFrame, words: int | None, seed: int) -> list[str] | None:
    """Draw calls until they have this many words. Return None if that takes all of them."""
    if words is None:
        return None
    lengths = turns.group_by("call").agg(pl.col("text").str.count_matches(r"\S+").sum())
    drawn = sorted(lengths.rows(), key=lambda row: seed_of("sample", seed, row[0]))
    totals = list(accumulate(length for _, length in drawn))
    needed = bisect_left(totals, words) + 1
    return [call for call, _ in drawn[:needed]] if needed < len(drawn) else None


def needed_by(scope: pl.DataFrame, splits: Sequence[str] | None) -> pl.DataFrame:
    """Return the calls that a system which is run on these splits must transcribe."""
    needed = scope.filter("needed")
    if splits is None:
        return needed
    return needed.filter(pl.col("splits").list.set_intersection(list(splits)).list.len() > 0)
