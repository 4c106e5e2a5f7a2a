"""Choose an example turn, to show how each system transcribed it."""

import polars as pl

from talkprint.storage.tables import SIDE, TEXT, TURN
from talkprint.text.normalize import words
from talkprint.text.resegmentation import assign_to_turns

READABLE_WORDS = (8, 25)
CANDIDATES = 2000
RESEGMENTED_CALLS = 20


def example_turn(transcripts: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Choose a turn that most systems cover, of readable length, where they differ most."""
    transcripts = _on_first_calls(transcripts)
    first = next(iter(transcripts.values())).drop_nulls("text")
    turns = pl.concat(
        _in_turns_of(first, table.drop_nulls("text")).select(pl.lit(system).alias("system"), *TEXT)
        for system, table in transcripts.items()
    )
    length = pl.col("text").first().str.count_matches(r"\S+")
    candidates = turns.group_by(TURN).agg(
        "text", systems=pl.len(), readable=length.is_between(*READABLE_WORDS), length=length
    )
    best = candidates.sort(-pl.col("systems").cast(int), ~pl.col("readable"), *TURN).head(
        CANDIDATES
    )
    versions = [len({tuple(words(text)) for text in texts}) for texts in best["text"].to_list()]
    ranked = best.with_columns(versions=pl.Series(versions, dtype=pl.Int64)).sort(
        "systems", "readable", "versions", "length", descending=True, maintain_order=True
    )
    return turns.join(ranked.head(1).select(TURN), on=TURN, maintain_order="left")


def _on_first_calls(transcripts: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Keep enough calls for the candidates, from those that most systems have."""
    calls = [table.drop_nulls("text").select("call").unique() for table in transcripts.values()]
    offered = pl.concat(calls).join(calls[0], "call", "semi").group_by("call").len()
    kept = offered.sort("len", "call", descending=[True, False]).head(CANDIDATES)
    return {
        system: table.join(kept, "call", "semi", maintain_order="left")
        for system, table in transcripts.items()
    }


def _in_turns_of(first: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """Return a system's text in the first transcript's turns.

    Resegmenting is slow, so of the calls whose segmentation differs only a few are kept.
    """
    shared = table.join(first, on="call", how="semi")
    extra = shared.join(first, on=TURN, how="anti")
    missing = first.join(shared, on=SIDE, how="semi").join(shared, on=TURN, how="anti")
    differing = pl.concat([extra.select("call"), missing.select("call")])
    sample = differing.unique().sort("call").head(RESEGMENTED_CALLS)
    target, source = (
        t.join(sample, on="call", how="semi", maintain_order="left") for t in (first, table)
    )
    unchanged = table.join(differing, on="call", how="anti", maintain_order="left").select(TEXT)
    return pl.concat([unchanged, assign_to_turns(target, source, by_time=False).select(TEXT)])
