"""The passages that the review page offers for correction, in the order in which it plays them."""

from itertools import islice

import polars as pl

from talkprint.corpus.corrections import COLUMNS
from talkprint.report.calls.edits import edits_of
from talkprint.report.calls.turns import (
    SAVED,
    Corrected,
    Scoring,
    Transcripts,
    choose_drafts,
    with_context,
)
from talkprint.storage.tables import SIDE, Row
from talkprint.wer.passages import heard_in_passages

LONGEST_QUEUE = 300
Tables = dict[str, pl.DataFrame]


def draft_order(systems: list[str], review: pl.DataFrame | None) -> list[str]:
    """Put first the system whose text is expected to need the fewest corrections."""
    if review is None or review.is_empty():
        return systems
    expected = dict(review.group_by("system").agg(pl.mean("expected_wer")).drop_nulls().rows())
    return sorted(systems, key=lambda system: expected.get(system, float("inf")))


def queued_calls(tables: Tables, unreferenced: list[str], best: str, done: int) -> list[str]:
    """Return the calls that the queues can reach, so that no others need be read."""
    calls = unreferenced[: LONGEST_QUEUE + done]
    for name, table in tables.items():
        if len(table):
            own = table.filter(system=best) if name == "review" else table
            calls += own["call"].unique(maintain_order=True).head(LONGEST_QUEUE + done).to_list()
    return sorted(set(calls) & set(unreferenced))


def queues(tables: Tables, heard: Transcripts, corrected: Corrected, scoring: Scoring) -> list[Row]:
    """Return each queue's kind, and its turns in the shape of a call's."""
    tables = {name: table for name, table in tables.items() if len(table)}
    offered = dict([_worst_first(tables, heard)])
    if "passages" in tables:
        offered["sample"] = tables["passages"].sort("number")
    found = (
        {"kind": kind, "turns": _as_turns(table, heard, corrected, scoring)}
        for kind, table in offered.items()
    )
    return [queue for queue in found if queue["turns"]]


def _worst_first(tables: Tables, heard: Transcripts) -> tuple[str, pl.DataFrame]:
    best, start = next(iter(heard)), pl.col("start").cast(pl.Float64).fill_null(0).round(2)
    lists_turns = "review" in tables and "passage" not in tables["review"]
    if lists_turns and len(review := tables["review"].filter(system=best)):
        key = [*SIDE, "text", "at"]
        ranked = review.with_columns(at=start).select(*key, "expected_wer")
        ranked = ranked.sort("expected_wer", descending=True, nulls_last=True, maintain_order=True)
        turns = with_context(heard[best], best).with_columns(at=start)
        ranked = ranked.unique(key, keep="first", maintain_order=True)
        if len(found := ranked.join(turns, key, maintain_order="left")):
            return "expected", found
    if "disagreements" in tables:
        passages = tables["disagreements"].sort("rank").unique("rank", keep="first")
        timed = passages.drop_nulls("start").sort("rank")
        if len(timed):
            return "disagreement", timed.select(*SIDE, "start", "end", text="consensus")
    return "order", choose_drafts(heard).filter(pl.col("text") != "").sort("call", "position")


def _as_turns(
    table: pl.DataFrame, heard: Transcripts, corrected: Corrected, scoring: Scoring
) -> list[Row]:
    schema = COLUMNS | {"expected_wer": pl.Float64}
    table = table.select(
        (pl.col(name) if name in table else pl.lit(None)).cast(kind).alias(name)
        for name, kind in schema.items()
    )
    calls = {call for turns in heard.values() for call in turns["call"].unique()}
    rows = (row for row in table.iter_rows(named=True) if row["call"] in calls)
    kept = list(islice((row for row in rows if not corrected.cover(row)), LONGEST_QUEUE))
    turns = [
        {name: row[name] for name in ("call", "side", "start", "end", "text", "expected_wer")}
        | {"kind": "draft", "words": scoring.normalize(row["text"] or ""), "edits": {}}
        | {"passage": {name: row[name] for name in SAVED}}
        for row in kept
    ]
    passages = pl.DataFrame(kept, schema).with_row_index()
    for system, hypothesis in heard.items():
        for index, text in heard_in_passages(passages, hypothesis).select("index", "text").rows():
            words = turns[index]["words"]
            turns[index]["edits"][system] = edits_of(words, words, scoring.normalize(text))
    return turns
