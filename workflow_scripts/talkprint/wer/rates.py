"""Pool counts over calls, with intervals from resampling the calls."""

import numpy as np
import polars as pl

from talkprint.stats import Estimate, Resampling, pooled_rate
from talkprint.storage.tables import Row
from talkprint.wer.call_counts import pool_counts
from talkprint.wer.measures import MEASURES, TCPWER, Measure


def pooled(
    calls: pl.DataFrame, numerator: str, denominator: str, resampling: Resampling
) -> Estimate:
    """Divide one column's sum by another's. Systems with the same calls get the same resamples."""
    order = np.argsort(calls["call"].to_list())  # a query for each of many groups would be slow
    top, bottom = (calls[column].to_numpy()[order] for column in (numerator, denominator))
    return pooled_rate(top, bottom, resampling.counts(len(calls)))


def formatting_errors(paper: pl.DataFrame, standard: pl.DataFrame, resampling: Resampling) -> Row:
    """Count how many fewer word errors the same calls have under `standard` than under `paper`."""
    calls = paper.select("call", paper="agnostic_errors").join(
        standard.select("call", standard="agnostic_errors"), on="call"
    )
    calls = calls.with_columns(formatting=pl.col("paper") - pl.col("standard"))
    return {
        **{f"{name}_errors": calls[name].sum() for name in ("paper", "standard", "formatting")},
        **pooled(calls, "formatting", "paper", resampling).columns("formatting_share"),
        "calls": len(calls),
    }


def error_rates(counts: pl.DataFrame, resampling: Resampling) -> Row:
    """Pool the rows of `count_calls` as `pool_counts` does, and give each rate its interval."""

    def rate(measure: Measure, covered: list[Row]) -> Row:
        calls = pl.DataFrame(covered, counts.schema)
        return pooled(calls, measure.errors_column, "words", resampling).columns(measure.name)

    timed = [TCPWER] if TCPWER.errors_column in counts else []
    return pool_counts(counts.to_dicts(), [*MEASURES, *timed], rate)
