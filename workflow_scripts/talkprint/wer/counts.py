"""Count each call's word errors into a table. Rates come later, from the sums."""

import polars as pl

from talkprint.wer.call_counts import EDIT_COLUMNS, count_call, treat_silent_calls_like_the_rest
from talkprint.wer.measures import measures_with
from talkprint.wer.pairing import calls_of


def count_calls(
    pairs: pl.DataFrame,
    label: str | None,
    normalizer: str = "paper",
    scorer: str = "rapidfuzz",
    language: str | None = None,
    collar: float | None = None,
) -> pl.DataFrame:
    """Return a row of counts for each call of `paired_turns`. `label` names the progress lines.

    With a `collar`, in seconds, the errors of tcpWER are counted too.
    """
    calls, measures = calls_of(pairs, label, normalizer, scorer, language), measures_with(collar)
    rows = [count_call(call, measures) for call in calls]
    treat_silent_calls_like_the_rest(rows)
    counts = ["errors", "words", *EDIT_COLUMNS, *(measure.errors_column for measure in measures)]
    schema = {"call": pl.String, **dict.fromkeys(counts, pl.Int64), "has_speakers": pl.Boolean}
    return pl.DataFrame(rows, schema=schema | {"first_reading_words": pl.Int64})
