"""Measure how identifiable a corpus is without speaker labels, by splitting its sides in two."""

import numpy as np
import polars as pl

from talkprint.attribution.idiolect.adaptation import learn_without_labels
from talkprint.attribution.idiolect.linkage import TOPS, top_hits
from talkprint.attribution.idiolect.model import TIE_DECIMALS, Idiolect, speech_by_side
from talkprint.attribution.idiolect.neighbours import sample
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.trials import codes
from talkprint.stats import Resampling, pooled_rate
from talkprint.storage.tables import MIXED, SIDE, Row

MIN_WORDS, MIN_SIDES, MAX_SIDES, MAX_CALLS = 20, 10, 1000, 1000


def split_side_rates(
    turns: pl.DataFrame,
    model: Idiolect | None,
    adapts: bool,
    resampling: Resampling,
    drops_echoes: bool = True,
) -> Row | None:
    """Search for each side's first half among the second halves of its own and other calls.

    The model is adapted to the halves, or else learnt from them. It is not told which two belong
    together. Return None if there are too few sides.
    """
    # Counting every word of a large corpus would take longer than the search.
    calls = turns["call"].unique().sort()
    turns = turns.filter(pl.col("call").is_in(calls[sample(len(calls), MAX_CALLS)].implode()))
    spoken = turns.filter(pl.col("side") != MIXED).group_by(SIDE)
    sides = spoken.agg(words=pl.col("text").str.count_matches(r"\S+").sum())
    sides = sides.filter(pl.col("words") >= MIN_WORDS).sort(SIDE)
    sides = sides[sample(len(sides), MAX_SIDES)].with_row_index("index")
    speech = speech_by_side(turns, sides, 0, drops_echoes)
    speech = {n: side for n, side in speech.items() if side.words >= MIN_WORDS}
    if (count := len(speech)) < MIN_SIDES:
        return None
    first, second = zip(*(side.halves() for side in speech.values()), strict=True)
    halves = [*first, *second]
    if model and model.space:
        scorer = Scorer.of(model, halves, adapts)
        points, adapted = scorer.embed(halves, pool=False), scorer.adapted
    elif space := learn_without_labels(halves):
        points, adapted = space.embed(halves), True
    else:
        return None
    scores = points[:count].scores(points[count:]).round(TIE_DECIMALS)
    call = codes(sides["call"].gather(list(speech)))
    own, others = np.eye(count, dtype=bool), call[:, None] != call
    hits = top_hits(scores, own, own | others)
    beaten = (np.sign(np.diag(scores)[:, None] - scores) + 1) / 2
    sizes, counts = np.bincount(call), resampling.counts(call.max() + 1)
    row: Row = {"borrowed_from": model.borrowed_from if model else None, "adapted": adapted}
    for top in (f"top{n}" for n in TOPS):
        row |= pooled_rate(np.bincount(call, hits[top]), sizes, counts).columns(top)
        row[f"chance_{top}"] = hits[f"chance_{top}"].mean()
    ranks = (beaten * others).sum(1) / np.maximum(others.sum(1), 1)
    row |= pooled_rate(np.bincount(call, ranks), sizes, counts).columns("auc")
    words = round(float(np.median(points.words)))
    return row | {"pool": round(float(np.median(hits["pool"]))), "sides": count, "words": words}
