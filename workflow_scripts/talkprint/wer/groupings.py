"""The ways to split a reference into groups: by the user's columns, and by what can be measured."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from talkprint.formats.transcripts.values import SEXES
from talkprint.storage.tables import SIDE, TURN

MOST_GROUPS = 50  # of one column; the smaller ones are joined
OTHERS = "(all others)"
NOISE = "signal-to-noise ratio (dB)"
FEW_VALUES = 8  # a column with no more has a group for each, even if they are numbers
FEWEST_WORDS = 4  # in a turn, for it to have a speaking rate
OVERLAP_SECONDS = 0.1  # less is within the error of turn times
_NUMBERED_LABEL = r"(?i)^((speaker|spk|spkr|s|channel|ch|side)[ _-]*)?(\d+|[a-z])$"
_ID_COLUMN = r"(?i)(^|[ _-])(id|code|number|no)$"


class Grouping(NamedTuple):
    name: str
    members: pl.DataFrame  # the key of a call, a side or a turn, and its `group`


def groupings(
    calls: pl.DataFrame, turns: pl.DataFrame, metadata: pl.DataFrame, noise: pl.DataFrame | None
) -> Iterator[Grouping]:
    """Yield each grouping once. The user's own column wins over a measure of the same name."""
    taken = set()
    for name, values in (*_own_columns(calls, turns, metadata), *_known(calls, turns, noise)):
        if name.casefold() not in taken and (members := _grouped(name, values)) is not None:
            taken.add(name.casefold())
            yield Grouping(name, members)


def _own_columns(
    calls: pl.DataFrame, turns: pl.DataFrame, metadata: pl.DataFrame
) -> Iterator[tuple[str, pl.DataFrame]]:
    tables = [
        metadata.drop_nulls("call").drop("speaker"),
        calls.select(*SIDE, "speaker").join(metadata.drop("call"), on="speaker").drop("speaker"),
    ]
    for table, key, column in ((calls, SIDE, "side_columns"), (turns, TURN, "turn_columns")):
        if column in table:
            cells = table.select(*key, column).drop_nulls().explode(column, empty_as_null=False)
            tables.append(cells.unnest(column))
    for table in tables:
        for (name,), cells in table.partition_by("name", as_dict=True, include_key=False).items():
            cells = cells.unique(pl.exclude("value"), keep="first", maintain_order=True)
            yield name, _filled_in(cells, turns) if "position" in cells else cells


def _filled_in(cells: pl.DataFrame, turns: pl.DataFrame) -> pl.DataFrame:
    """Spread a value that is written only on the first row of each call, or of each side."""
    for key in (["call"], SIDE):
        first_turns = turns.group_by(key).agg(pl.min("position"))
        if cells.join(first_turns, on=[*key, "position"], how="anti").is_empty():
            return cells.select(*key, "value")
    return cells


def _known(
    calls: pl.DataFrame, turns: pl.DataFrame, noise: pl.DataFrame | None
) -> Iterator[tuple[str, pl.DataFrame]]:
    label = pl.coalesce(pl.col("^label$"), "speaker")
    # A role is a label that most calls have, and that says more than "Speaker 1".
    recurs = 2 * pl.col("call").n_unique().over("value") > pl.col("call").n_unique()
    named = ~pl.col("value").str.contains(_NUMBERED_LABEL)
    yield "role", calls.select(*SIDE, value=label).filter(recurs & named)
    yield "sex", calls.select(*SIDE, value=pl.col("sex").replace(SEXES))
    yield "topic", calls.select(*SIDE, value="topic")
    timed = turns.filter(pl.col("end") > pl.col("start"), pl.col("text") != "")
    words = pl.col("text").str.count_matches(r"\S+")
    minutes = (pl.col("end") - pl.col("start")) / 60
    rates = timed.filter(words >= FEWEST_WORDS).select(*TURN, value=(words / minutes).round())
    yield "speaking rate (words a minute)", rates
    yield "overlap", _overlap(calls, timed)
    if noise is not None:
        yield NOISE, noise.select(*SIDE, value=pl.col("snr").round())


def _overlap(calls: pl.DataFrame, timed: pl.DataFrame) -> pl.DataFrame:
    """Say for how much of each turn somebody else speaks too."""
    if "clock_offset" in calls:
        timed = timed.join(calls.select(*SIDE, "clock_offset"), on=SIDE)
        timed = timed.with_columns(pl.col("start", "end") + pl.col("clock_offset").fill_null(0))
    calls_in_turn = timed.select(*TURN, "start", "end").partition_by("call")
    values: list[str] = []
    for call in calls_in_turn:
        spans = np.column_stack([call["start"].to_numpy(), call["end"].to_numpy()])
        sides = call["side"].to_numpy()
        edges = np.unique(spans)
        places, speakers = edges.searchsorted(spans), np.zeros(len(edges))
        for side in set(sides):
            starts, ends = (np.bincount(p, minlength=len(edges)) for p in places[sides == side].T)
            speakers += np.cumsum(starts - ends) > 0
        shared_until = np.append(0, np.cumsum(np.diff(edges) * (speakers[:-1] > 1)))
        shared, lengths = np.diff(shared_until[places])[:, 0], np.diff(spans)[:, 0]
        kinds = [shared < OVERLAP_SECONDS, shared < lengths / 2]
        names = ["none", "under half of the turn"]
        values += np.select(kinds, names, "half of the turn or more").tolist()
    turns = pl.concat(calls_in_turn) if calls_in_turn else timed
    return turns.select(*TURN, value=pl.Series(values, dtype=pl.String))


def _grouped(name: str, values: pl.DataFrame) -> pl.DataFrame | None:
    """Turn values into groups. Return None if there is one group, or nearly one for each row."""
    values, value = values.drop_nulls("value"), pl.col("value")
    is_text = values["value"].dtype == pl.String
    numbers = _as_numbers(values["value"]) if is_text else values["value"]
    numbers = numbers.set(~numbers.is_finite().fill_null(False), None)
    is_measure = not is_text or (
        not pl.Series([name]).str.contains(_ID_COLUMN).item()
        and numbers.count() > 0.9 * len(numbers)  # a few cells may say "unknown"
        and (numbers.n_unique() > FEW_VALUES or (numbers != numbers.round()).any())
    )
    if is_measure and numbers.count():
        members = _in_thirds(values.with_columns(value=numbers).drop_nulls("value"))
    else:
        spelt = values.with_columns(value.first().over(value.cast(pl.String).str.to_lowercase()))
        distinct = spelt["value"].n_unique()
        few = FEW_VALUES if "position" in values else MOST_GROUPS
        if distinct > few and 2 * distinct > len(spelt):  # ids, or free text
            return None
        largest = spelt["value"].value_counts().sort(-pl.col("count").cast(int), "value")
        kept = value.is_in(largest["value"].head(MOST_GROUPS).implode())
        group = pl.when(kept).then(value.cast(pl.String)).otherwise(pl.lit(OTHERS))
        members = spelt.with_columns(group=group).sort(~kept, "group")
    return members.drop("value") if members["group"].n_unique() > 1 else None


def _as_numbers(cells: pl.Series) -> pl.Series:
    """Read a column as 1,234.5 or as 1.234,5, whichever fits more of its cells."""
    cells, readings = cells.str.replace_all(" ", ""), []
    for comma, point in (",.", ".,"):
        grouped = cells.str.contains(rf"^-?[1-9]\d{{0,2}}([{comma}]\d{{3}})+([{point}]\d+)?$")
        plain = cells.str.replace_all(comma, "", literal=True).str.replace(point, ".", literal=True)
        fits = grouped | ~cells.str.contains(comma, literal=True)
        readings.append(plain.cast(pl.Float64, strict=False).set(~fits, None))
    return max(readings, key=pl.Series.count)


def _in_thirds(values: pl.DataFrame) -> pl.DataFrame:
    """Cut at values that occur, so that each group's name can give its true range."""
    value, ordered = pl.col("value"), values["value"].sort()
    low, high = (ordered[(len(ordered) * third - 1) // 3] for third in (1, 2))
    third = (value > low).cast(int) + (value > high).cast(int)
    thirds = [
        own.with_columns(group=pl.lit(" to ".join(f"{x:.10g}" for x in _ends(own["value"]))))
        for _, own in values.sort("value").group_by(third, maintain_order=True)
    ]
    return pl.concat(thirds)


def _ends(ordered: pl.Series) -> list[float]:
    return list(dict.fromkeys([ordered[0], ordered[-1]]))
