"""Rank systems on the calls that they all have."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from talkprint.stats import Estimate, Resampling, holm
from talkprint.wer.rates import pooled

MEASURES = {"cpwer": "errors", "agnostic_wer": "agnostic_errors"}


def ranking(counts: pl.DataFrame, resampling: Resampling) -> Iterator[dict[str, Any]]:
    """Take each call's counts for each system and normaliser. cpWER ranks those with speakers."""
    for scored in counts.partition_by("normalizer"):
        for measure, errors in MEASURES.items():
            able = scored.filter("has_speakers") if measure == "cpwer" else scored
            # A system that lacks a side has fewer reference words, and so another test.
            everyone = (pl.len() == able["system"].n_unique()) & (pl.col("words").n_unique() == 1)
            shared = able.filter(everyone.over("call")).partition_by("system")
            for row in _ranked(shared, errors, resampling):
                yield {"normalizer": scored["normalizer"][0], "measure": measure} | row


def _ranked(
    systems: list[pl.DataFrame], errors: str, resampling: Resampling
) -> Iterator[dict[str, Any]]:
    systems = sorted((s for s in systems if s["words"].sum()), key=lambda s: s[errors].sum())
    totals = [calls[errors].sum() for calls in systems]
    rates = [pooled(calls, errors, "words", resampling) for calls in systems]
    gaps = [rate - rates[0] if number else Estimate() for number, rate in enumerate(rates)]
    tested = holm([gap.p_value if len(systems[0]) > 1 else None for gap in gaps])
    for calls, total, rate, gap, p_holm in zip(systems, totals, rates, gaps, tested, strict=True):
        yield {
            "system": calls["system"][0],
            "rank": totals.index(total) + 1,
            **rate.columns("wer"),
            **gap.columns("behind"),
            "p_holm": p_holm,
            "errors": total,
            "words": calls["words"].sum(),
            "calls": len(calls),
        }
