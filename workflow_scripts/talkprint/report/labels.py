"""Synthetic calls and simulated errors say so in every table that they reach."""

import polars as pl

SYSTEM_COLUMNS = ("trained_on", "system", "other_system", "enrolled_on", "tested_on", "fitted_on")
LEADING = ("trained_on", "trained_difficulty", "system", "variant", "model", "difficulty")


def label_data(table: pl.DataFrame, synthetic: bool, simulated: list[str]) -> pl.DataFrame:
    """Add the `data` column, and put the columns that name a row first."""
    corrupted = pl.any_horizontal(
        False, *(pl.col(name).is_in(simulated) for name in SYSTEM_COLUMNS if name in table)
    )
    if not table.columns:
        return pl.DataFrame(schema={"data": pl.String})
    calls = "synthetic calls" if synthetic else "real calls"
    data = pl.when(corrupted).then(pl.lit(f"{calls}, simulated errors")).otherwise(pl.lit(calls))
    leading = [name for name in LEADING if name in table] if "system" in table else []
    return table.with_columns(data=data).select(*leading, pl.exclude(leading))
