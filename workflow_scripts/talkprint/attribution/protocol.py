"""Make a study's trials in the way that its settings choose."""

import polars as pl

from talkprint.attribution.benchmark import benchmark
from talkprint.attribution.trial_file import trials_from_file
from talkprint.attribution.trials import all_pairs, eligible_sides, numbered
from talkprint.config import TrialSettings


def sides_and_trials(
    calls: pl.DataFrame, turns: pl.DataFrame, rules: TrialSettings, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    eligible = eligible_sides(calls, turns, rules)
    if rules.file:
        return trials_from_file(rules.file, calls, eligible)
    if rules.protocol == "benchmark":
        return benchmark(calls, turns, rules, seed)
    sides = numbered(eligible)
    return sides, all_pairs(sides, rules.max_negatives, seed)
