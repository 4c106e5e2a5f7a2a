"""Measure how identifiable a corpus is: search for each side's speaker in a pool of sides."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from talkprint.attribution.idiolect import OTHER_CALLS, OWN_ORIGINAL
from talkprint.attribution.idiolect.model import TIE_DECIMALS, Idiolect
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.space import Points
from talkprint.attribution.trials import codes
from talkprint.stats import Floats, Resampling, pooled_rate
from talkprint.storage.files import seed_of

TOPS = (1, 5)
MAX_QUERIES, QUERIES_PER_BATCH, MAX_EXPOSED = 2000, 500, 10
CASE = ["variant", "enrolled_on", "tested_on", "match"]
Embedded = tuple[pl.DataFrame, Points]  # rows of the sides table, and their embeddings


def hit_probability(top: int, ahead: np.ndarray, tied: np.ndarray, targets: np.ndarray) -> Floats:
    """Return the probability that a target ranks within `top`, if ties are ordered at random.

    `tied` sides share the best target's score, `targets` of them are targets, and `ahead` beat it.
    """
    missed = np.ones(len(tied))
    for rank in range(top):
        non_target = np.maximum(tied - targets - rank, 0) / np.maximum(tied - rank, 1)
        missed *= np.where(ahead + rank < top, non_target, 1)
    return 1 - missed


def top_hits(scores: np.ndarray, target: np.ndarray, allowed: np.ndarray) -> dict[str, np.ndarray]:
    """Return each query's hit probabilities, from matrices of queries (rows) by pool sides."""
    target, pool = target & allowed, allowed.sum(1)
    best = np.where(target, scores, -np.inf).max(1, keepdims=True)
    tied, ahead = allowed & (scores == best), (allowed & (scores > best)).sum(1)
    hits = {"pool": pool, "findable": target.any(1)}
    for top in TOPS:
        hits[f"top{top}"] = hit_probability(top, ahead, tied.sum(1), (tied & target).sum(1))
        hits[f"chance_top{top}"] = hit_probability(top, np.zeros_like(pool), pool, target.sum(1))
    return hits


def look_up(
    model: Idiolect | Scorer, enrolled: Embedded, tested: Embedded, copies: bool
) -> Iterator[pl.DataFrame]:
    """Yield a row for each query with a target in the pool. `copies` also seeks its original."""
    (pool, pool_points), (sides, points) = enrolled, tested
    if pool.is_empty():
        return
    order = np.argsort([seed_of("linkage", *side) for side in sides.select("call", "side").rows()])
    both = pl.concat([sides, pool])
    speakers, calls, indices = (
        np.split(codes(both[column]), [len(sides)]) for column in ("speaker", "call", "index")
    )
    for first in range(0, min(len(sides), MAX_QUERIES), QUERIES_PER_BATCH):
        rows = np.sort(order[first : first + QUERIES_PER_BATCH])
        scores = model.score_pairs(points[rows], pool_points).round(TIE_DECIMALS)
        same_speaker, same_call, same_side = (
            queries[rows, None] == pooled for queries, pooled in (speakers, calls, indices)
        )
        searches = {OTHER_CALLS: (same_speaker, ~same_call)}
        if copies:
            searches[OWN_ORIGINAL] = same_side, np.ones_like(same_side)
        for match, (target, allowed) in searches.items():
            hits = pl.DataFrame(top_hits(scores, target, allowed))
            hits = hits.with_columns(sides["speaker"].gather(rows), match=pl.lit(match))
            yield hits.with_columns(pool_speakers=pool["speaker"].n_unique()).filter("findable")


def linkage_rates(hits: pl.DataFrame, resampling: Resampling) -> pl.DataFrame:
    """Return the hit rates of each case and model. A case's best model is its `headline`."""
    rows = []
    for sides in hits.partition_by(*CASE, "fitted_on"):
        speakers = sides.group_by("speaker").agg(pl.len(), pl.sum("^top.$")).sort("speaker")
        counts = resampling.counts(len(speakers))
        row = sides.select(*CASE, "fitted_on", "^adapted$").row(0, named=True)
        for top in (f"top{n}" for n in TOPS):
            share = pooled_rate(speakers[top].to_numpy(), speakers["len"].to_numpy(), counts)
            row |= share.columns(top)
            row[f"chance_{top}"] = sides[f"chance_{top}"].mean()
        sizes = sides.select(pl.col("pool").median().round().cast(int), pl.max("pool_speakers"))
        row |= sizes.row(0, named=True)
        rows.append(row | {"sides": len(sides), "speakers": len(speakers)})
    strongest = pl.struct("top1", "top5").rank("ordinal", descending=True).over(CASE) == 1
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(headline=strongest)


def most_exposed(hits: pl.DataFrame, anonymous: bool) -> pl.DataFrame:
    """List the speakers whose top-1 rate is furthest above chance, by system and variant."""
    if anonymous:
        hits = hits.with_columns(speaker=pl.format("speaker {}", pl.col("speaker").rank("dense")))
    speakers = (
        hits.filter(match=OTHER_CALLS, enrolled_on=pl.col("tested_on"))
        .group_by(pl.col("tested_on").alias("system"), "variant", "speaker")
        .agg(pl.len().alias("sides"), pl.mean("^top.$", "chance_top1"))
    )
    # Add two imaginary sides at chance level, so that one lucky match does not head the list.
    margin = (pl.col("top1") - pl.col("chance_top1")) * pl.col("sides") / (pl.col("sides") + 2)
    ranked = speakers.filter(margin > 0).sort("system", "variant", -margin, "speaker")
    return ranked.group_by("system", "variant", maintain_order=True).head(MAX_EXPOSED)
