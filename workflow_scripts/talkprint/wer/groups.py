"""A system's word errors in each group, and whether a group differs from the others."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtri

from talkprint.stats import ALPHA, Estimate, Floats, Resampling, holm_family, pooled_rate
from talkprint.storage.tables import SIDE, Row
from talkprint.wer.call import NO_EXAMPLE
from talkprint.wer.groupings import Grouping


def group_rates(
    turns: pl.DataFrame,
    groupings: Iterable[Grouping],
    resampling: Resampling,
    speakers: pl.DataFrame | None = None,
) -> Iterator[Row]:
    """Yield each group's rate, and its gap to the other groups together. All gaps are one family.

    `turns` has each turn's location, errors and words. Given the sides' `speakers`, a group of one
    call or of one speaker is numbered, as its name could identify somebody.
    """
    turns = turns.with_columns(unit=pl.col("call").rank("dense") - 1)
    draws = resampling.counts(turns["call"].n_unique())
    rows: list[tuple[Row, int, int]] = []  # each with the number and the sign of its gap
    gaps: list[Estimate] = []
    for name, members in groupings:
        key = [column for column in members.columns if column != "group"]
        grouped = members.join(turns, on=key, maintain_order="left_right")
        groups = [own for own in grouped.partition_by("group") if own["words"].sum()]
        counts = [_by_call(own, len(draws)) for own in groups]
        total = sum(counts)
        for number, own in enumerate(groups if len(groups) > 1 else []):
            mirrored = len(groups) == 2 and number == 1  # two groups have one gap between them
            if not mirrored:
                gaps.append(_gap(counts[number], total - counts[number], draws))
            hidden = speakers is not None and _could_identify(own, speakers)
            names = {"by": name, "group": f"group {number + 1}" if hidden else own["group"][0]}
            row = names | _rate(own, counts[number], draws)
            rows.append((row, len(gaps) - 1, -1 if mirrored else 1))
    tested = holm_family(gaps)
    for row, number, sign in rows:
        gap, p_holm = tested[number]
        yield row | replace(gap * sign, alpha=gap.alpha).columns("gap") | {"p_holm": p_holm}


def _rate(turns: pl.DataFrame, by_call: Floats, draws: Floats) -> Row:
    worst = turns.row(turns["errors"].arg_max() or 0, named=True)
    return {
        "errors": turns["errors"].sum(),
        "words": turns["words"].sum(),
        **pooled_rate(by_call[0], by_call[1], draws).columns("wer"),
        "calls": turns["call"].n_unique(),
        "turns": len(turns),
        **{column: worst[column] for column in NO_EXAMPLE},
    }


def _by_call(turns: pl.DataFrame, calls: int) -> Floats:
    """Return a row of errors and a row of words, with a column for every call of the system."""
    return np.array([np.bincount(turns["unit"], turns[c], calls) for c in ("errors", "words")])


def _gap(own: Floats, others: Floats, draws: Floats) -> Estimate:
    gap = pooled_rate(own[0], own[1], draws) - pooled_rate(others[0], others[1], draws)
    # The groups have different words, so the errors of both vary by chance.
    errors, words = (own + others).sum(axis=1)
    steps = 1 / own[1].sum() + 1 / others[1].sum()
    error = np.sqrt(max(errors, 1) / words * steps)
    continuity = steps / 2 / ndtri(1 - ALPHA / 2)  # Yates's correction, for a handful of errors
    return replace(gap, least_error=float(error + continuity))


def _could_identify(turns: pl.DataFrame, speakers: pl.DataFrame) -> bool:
    people = speakers.join(turns, on=SIDE, how="semi")["speaker"]
    return turns["call"].n_unique() == 1 or (people.n_unique() == 1 and not people.has_nulls())
