"""Pair a hypothesis with its reference: which turns are scored, and which belong together."""

from collections.abc import Iterator

import polars as pl

from talkprint.progress import progress
from talkprint.storage.tables import MIXED, OTHER, SIDE, TURN
from talkprint.text.normalizers import normalizer_for
from talkprint.wer.call import Call
from talkprint.wer.ignored_spans import texts_without_ignored_words
from talkprint.wer.passages import on_corrected_passages


def _without_ignored_words(reference: pl.DataFrame, hypothesis: pl.DataFrame) -> pl.DataFrame:
    if "ignored_spans" not in reference or "start" not in hypothesis:
        return hypothesis
    has_spans = pl.col("ignored_spans").is_not_null().any().over("call")
    if not (calls := reference.filter(has_spans).partition_by("call", as_dict=True)):
        return hypothesis
    texts = hypothesis["text"].to_list()
    for call, turns in hypothesis.with_row_index().partition_by("call", as_dict=True).items():
        if call in calls:
            kept = texts_without_ignored_words(calls[call].to_dicts(), turns.to_dicts())
            for row, text in zip(turns["index"], kept, strict=True):
                texts[row] = text
    return hypothesis.with_columns(text=pl.Series(texts, dtype=pl.String))


def _columns_as(role: str, turns: pl.DataFrame, word_times: bool) -> pl.DataFrame:
    """Name a transcript's text and times after its role. Times that it lacks become null."""
    times = (
        (pl.col(name) if name in turns else pl.lit(None, pl.Float64)).alias(f"{role}_{name}")
        for name in ("start", "end")
    )
    marks = ["marked_text"] if role == "reference" and "marked_text" in turns else []
    text, present = pl.col("text").alias(role), pl.lit(True).alias(f"in_{role}")
    words = [pl.col("words").alias(f"{role}_words")] if word_times and "words" in turns else []
    return turns.select(*TURN, text, *times, present, *marks, *words)


def paired_turns(
    reference: pl.DataFrame, hypothesis: pl.DataFrame, word_times: bool = False
) -> pl.DataFrame:
    """Return each turn's text and times in both transcripts, for the sides that both cover.

    If their segmentation differs, a row may be in only one of them. The hypothesis's text lacks
    the words in the reference's ignored spans. `word_times` keeps each word's own times too.
    """
    hypothesis = _without_ignored_words(reference, hypothesis)
    reference, hypothesis = on_corrected_passages(reference, hypothesis)
    pairs = (
        _columns_as("reference", reference.drop_nulls("text"), word_times)
        .join(_columns_as("hypothesis", hypothesis, word_times), on=TURN, how="full", coalesce=True)
        .with_columns(
            pl.col("reference", "hypothesis").fill_null(""),
            pl.col("in_reference", "in_hypothesis").fill_null(False),
        )
    )
    untranscribed = reference.group_by(SIDE).agg(pl.col("text").is_null().all()).filter("text")
    in_both, side = pl.col("in_reference").any() & pl.col("in_hypothesis").any(), pl.col("side")
    covered = (
        # Words with no speaker may be anybody's, so every side then needs a reference.
        pl.when((side == MIXED).any().over("call"))
        .then(~pl.col("call").is_in(untranscribed["call"].implode()))
        .otherwise(in_both.over(SIDE) | side.str.starts_with(OTHER))
    )
    return pairs.filter(covered & in_both.over("call")).sort("call", "position", "side")


def calls_of(
    pairs: pl.DataFrame,
    label: str | None,
    normalizer: str = "paper",
    scorer: str = "rapidfuzz",
    language: str | None = None,
) -> Iterator[Call]:
    """Yield each call of `paired_turns`. Progress is shown under `label`, unless that is None."""
    calls = pairs.partition_by("call")
    for turns in calls if label is None else progress(calls, label, "calls"):
        columns = turns.to_dict(as_series=False)
        yield Call(columns["call"][0], columns, normalizer_for(normalizer, language), scorer)
