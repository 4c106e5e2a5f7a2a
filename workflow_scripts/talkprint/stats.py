"""The bootstrap: one seeded resample of speakers or calls, applied to all that is compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
ALPHA = 0.05
FEW_UNITS = 16


@dataclass(frozen=True)
class Resampling:
    resamples: int = 1000
    seed: int = 0

    def counts(self, units: int) -> Floats:
        """Return how often each unit (row) is drawn in each resample (column).

        Column 0 is all ones, so a statistic's first value is that of the sample itself.
        """
        return (
            _counts(units, self.resamples, self.seed)
            if units > FEW_UNITS
            else _few(units, self.resamples, self.seed)
        )


def _counts(units: int, resamples: int, seed: int) -> Floats:
    counts = np.ones((units, resamples + 1))
    if units:
        rng = np.random.default_rng(seed)
        counts[:, 1:] = rng.multinomial(units, np.full(units, 1 / units), resamples).T
    counts.flags.writeable = False
    return counts


_few = cache(_counts)  # thousands of speakers have the same few numbers of calls


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, with NaN where the result is undefined."""
    return top / np.where(bottom == 0, np.nan, bottom)


@dataclass(frozen=True)
class Estimate:
    """A statistic on the sample (first), then on each resample. NaN is undefined.

    A trial between two speakers weighs the product of their counts. That product has variance 3,
    not 1, so resamples count the noise of each pair of speakers three times. `pair_effects` holds
    each pair's effect on the statistic, by which intervals and tests take the excess out again.
    """

    draws: Floats = field(default_factory=lambda: np.array([np.nan]))
    pair_effects: Floats = field(default_factory=lambda: np.zeros(1))

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.draws + other.draws, self.pair_effects + other.pair_effects)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.draws * factor, self.pair_effects * factor)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1

    def __truediv__(self, other: "Estimate") -> "Estimate":
        draws = ratio(self.draws, other.draws)
        effects = ratio(self.pair_effects - draws[0] * other.pair_effects, other.draws[:1])
        return Estimate(draws, effects)

    @property
    def value(self) -> float | None:
        return None if np.isnan(self.draws[0]) else float(self.draws[0])

    @cached_property
    def _resampled(self) -> Floats | None:
        draws = self.draws[1:][~np.isnan(self.draws[1:])]
        if self.value is None or len(draws) < 2:
            return None
        if (variance := draws.var()) == 0:
            return draws
        kept = max(1 - 2 * np.square(self.pair_effects).sum() / variance, 1 / 3)
        return self.value + np.sqrt(kept) * (draws - self.value)

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        if self._resampled is None:
            return None, None
        low, high = np.quantile(self._resampled, [ALPHA / 2, 1 - ALPHA / 2])
        return float(low), float(high)

    @property
    def p_value(self) -> float | None:
        """Test against zero, two-sided, taking the resamples' spread as the standard error.

        Counting resamples beyond zero would give no p small enough to survive a correction.
        """
        if self._resampled is None:
            return None
        distance, spread = abs(self.draws[0]), self._resampled.std(ddof=1)
        return float(2 * ndtr(-distance / spread)) if spread > 1e-12 else float(distance < 1e-12)

    def columns(self, name: str) -> dict[str, float | None]:
        low, high = self.interval
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    return sum(estimates[1:], estimates[0]) * (1 / len(estimates)) if estimates else Estimate()


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust a family of p-values by Holm's step-down method. Undefined ones do not count."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = floor = min(1.0, max(floor, p * (len(ranked) - rank)))
    return adjusted
