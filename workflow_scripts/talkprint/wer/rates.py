"""Pool counts over calls, with intervals from resampling the calls."""

from typing import Any

import polars as pl

from talkprint.stats import Estimate, Resampling, ratio


def pooled(calls: pl.DataFrame, top: str, bottom: str, resampling: Resampling) -> Estimate:
    """Divide one column's sum by another's. Systems with the same calls get the same resamples."""
    ordered = calls.sort("call")
    counts = resampling.counts(len(calls))
    return Estimate(ratio(ordered[top].to_numpy() @ counts, ordered[bottom].to_numpy() @ counts))


def error_rates(calls: pl.DataFrame, resampling: Resampling) -> dict[str, Any]:
    """cpWER covers the calls with speakers. If there are none, the counts are speaker-agnostic."""
    labelled = calls.filter("has_speakers") if "has_speakers" in calls else calls
    counted = labelled if len(labelled) else calls
    agnostic = (
        pooled(calls, "agnostic_errors", "words", resampling)
        if "agnostic_errors" in calls
        else Estimate()
    )
    return {
        "errors": counted["errors"].sum(),
        "words": counted["words"].sum(),
        **pooled(labelled, "errors", "words", resampling).columns("cpwer"),
        **pooled(labelled, "turn_errors", "words", resampling).columns("turn_wer"),
        **{kind: counted[kind].sum() for kind in ("substitutions", "deletions", "insertions")},
        "calls": len(counted),
        **agnostic.columns("agnostic_wer"),
        "agnostic_calls": len(calls),
    }
