"""Apply fitted estimators to a system's turns: estimate its WER, and list turns for review."""

from collections.abc import Iterator, Sequence

import polars as pl

from talkprint.errors import UserError
from talkprint.quality.estimator import STAND_IN_WARNING, Estimator, Predictions, SystemEstimators
from talkprint.quality.files import STAND_IN
from talkprint.quality.training_range import distance_warning
from talkprint.storage.tables import Row

TOO_LONG = "more than twice as long as any turn trained on"
TWO_SYSTEMS = (
    "Two systems show where they differ, but not which of them is right, so both get much the same "
    "labels. Add a third, unrelated system."
)
NO_INTERVAL = {"estimated_wer_low": None, "estimated_wer_high": None}
REFERENCED = pl.col("errors").is_not_null()


def estimate_and_review(
    turns: pl.DataFrame, system: str, sources: dict[str, SystemEstimators]
) -> tuple[list[Row], pl.DataFrame]:
    """Return the rows of `estimated_wer.csv`, and the turns with no reference, worst first.

    `sources` is keyed by the system trained on. The first usable one orders the review.
    """
    rows, review = [], pl.DataFrame()
    for source, saved in sources.items():
        estimator = saved.best_for(turns)
        parts = {"test": REFERENCED & (pl.col("split") == "test"), "no-reference": ~REFERENCED}
        if source != system:  # another study's estimator has trained on none of these calls
            parts["referenced"] = REFERENCED
        for calls, condition in parts.items():
            if (part := turns.filter(condition)).is_empty():
                continue
            row = {"trained_on": source, "calls": calls, "estimated_wer": None, "turns": len(part)}
            row["warning"] = None
            if estimator:
                predictions = estimator.predict(part)
                row |= pooled_wer(estimator, part, predictions, source.endswith(STAND_IN))
                if calls == "no-reference" and review.is_empty():
                    tau = next(iter(predictions.p_good), None)
                    review = worst_first(part, estimator, predictions, tau)
                    review = review.select(pl.lit(system).alias("system"), pl.all())
            errors, words = part.select("errors", "words").sum().row(0)
            row |= {"true_wer": errors / words if words else None, "note": saved.obstacle}
            rows.append(row)
    return rows, review


def pooled_wer(
    estimator: Estimator, turns: pl.DataFrame, predictions: Predictions, stand_in: bool
) -> Row:
    """Return the turns' estimated WER, with a `warning` if there is reason to doubt it."""
    row = estimator.totals.pooled_wer(turns, predictions.predicted_wer)
    if stand_in:  # no interval could allow for the errors that all systems share
        row |= NO_INTERVAL
    warnings = STAND_IN_WARNING if stand_in else None, distance_warning(estimator, turns)
    return row | {"warning": " ".join(filter(None, warnings)) or None}


def warnings_of(rows: Sequence[Row], name: str = "system") -> Iterator[str]:
    """Yield the warnings of these rows of `pooled_wer`, each kind once."""
    if any(STAND_IN_WARNING in (row.get("warning") or "") for row in rows):
        yield STAND_IN_WARNING
    far = {
        row[name]: w
        for row in rows
        if (w := (row.get("warning") or "").removeprefix(STAND_IN_WARNING))
    }
    if far:
        yield f"{', '.join(far)}: {next(iter(far.values())).strip()}"


def choose_tau(estimator: Estimator, asked: float | None) -> float | None:
    trained = [stack.tau for stack in estimator.stacks]
    if asked is not None and asked not in trained:
        raise UserError(
            f"--tau {asked:g}: the study has labels for {', '.join(map(str, trained)) or 'no τ'}. "
            "Give one of those, or add this fraction to quality.tau and run the study again."
        )
    return next(iter(trained), None) if asked is None else asked


def worst_first(
    turns: pl.DataFrame,
    estimator: Estimator,
    predictions: Predictions,
    tau: float | None,
    further_columns: Sequence[str] = (),
) -> pl.DataFrame:
    """Label the turns and sort them by falling expected WER. With no τ, the labels are null."""
    p_good = predictions.p_good[tau] if tau is not None else [None] * len(turns)
    seconds = pl.col("signal.duration").cast(float).round(3)
    # A turn with audio but no times is a whole recording. One with no audio keeps its null times.
    start = pl.coalesce("start", pl.when(seconds > 0).then(0.0))
    longest = estimator.longest_seconds or float("inf")  # 0: it was trained with no times
    table = turns.with_columns(p_good=pl.Series(p_good, dtype=pl.Float64)).select(
        "call",
        "side",
        start,
        pl.coalesce("end", start + seconds),
        "text",
        expected_wer=pl.Series(predictions.expected_wer),
        label=(pl.col("p_good") >= 0.5).replace_strict({True: "good", False: "bad"}, default=None),
        p_good="p_good",
        tau=pl.lit(tau, pl.Float64),
        note=pl.when(seconds > 2 * longest).then(pl.lit(TOO_LONG)),
        **{name: name for name in further_columns},
    )
    return table.sort(-pl.col("expected_wer"), "p_good", maintain_order=True)


def screening_labels(
    turns: pl.DataFrame, estimator: Estimator
) -> tuple[pl.DataFrame, float | None]:
    """Add `expected_wer` and `good`, and return the τ used: the largest, to keep enough turns."""
    predictions = estimator.predict(turns)
    tau = max(predictions.p_good, default=None)
    good = pl.lit(None) if tau is None else pl.Series(predictions.p_good[tau] >= 0.5)
    return turns.with_columns(expected_wer=pl.Series(predictions.expected_wer), good=good), tau
