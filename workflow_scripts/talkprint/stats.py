"""Bootstrap statistics. Compared estimates share their resamples, so differences are paired."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import scipy  # loads scipy.special, which is slow to import, only when it is used
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ALPHA = 0.05  # the significance level, which gives 95% confidence intervals
MAX_CACHED_UNITS = 16
TINY = 1e-12  # smaller than any real difference, and larger than rounding error


@dataclass(frozen=True)
class Resampling:
    resamples: int = 1000
    seed: int = 0

    def counts(self, units: int) -> Floats:
        """Return how often each speaker or call (row) is drawn in each resample (column).

        Column 0 is all ones, so a statistic's first value is that of the sample itself.
        """
        draw = _counts_of_few if units <= MAX_CACHED_UNITS else _counts_of_many
        return draw(units, self.resamples, self.seed)


def _draw_counts(units: int, resamples: int, seed: int) -> Floats:
    counts = np.ones((units, resamples + 1))
    if units:
        rng = np.random.default_rng(seed)
        counts[:, 1:] = rng.multinomial(units, np.full(units, 1 / units), resamples).T
    counts.flags.writeable = False
    return counts


_counts_of_few = cache(_draw_counts)  # thousands of speakers have the same small numbers of calls
_counts_of_many = lru_cache(maxsize=1)(_draw_counts)  # a table's rates mostly cover the same calls


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, with NaN where the result is undefined."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


@dataclass(frozen=True)
class Estimate:
    """A statistic's value on the sample (`draws[0]`), then on each resample. NaN means undefined.

    In a resample, a trial between two speakers is weighted by the product of their counts. That
    product has variance 3, not 1, which triples the variance due to each pair of speakers.
    `pair_effects` holds each pair's effect on the statistic, so that the excess can be removed.

    A few calls or speakers may agree by luck, and then so do all their resamples. The other fields
    say how much data there is, so that the interval can allow for that.
    """

    draws: Floats = field(default_factory=lambda: np.array([np.nan]))
    pair_effects: Floats = field(default_factory=lambda: np.zeros(1))
    units: float | None = None  # `effective_units`; if unknown, the interval is a percentile one
    trials: float | None = None  # of a rate: it is no surer than this many independent trials
    can_exceed_one: bool = False  # of a rate, as insertions let a WER
    unit_variances: Floats | None = None  # of a rate: each unit's part, if its count were Poisson
    least_error: float = 0.0  # of a difference: the standard error of the counts behind it
    nonnegative: bool = False  # of a mean: its interval stops at zero
    alpha: float = ALPHA

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.draws + other.draws,
            self.pair_effects + other.pair_effects,
            _least(self.units, other.units),
            least_error=max(self.least_error, other.least_error),
            nonnegative=self.nonnegative and other.nonnegative,
        )

    def __mul__(self, factor: float) -> "Estimate":
        least_error = self.least_error * abs(factor)
        draws, effects = self.draws * factor, self.pair_effects * factor
        sign_kept = self.nonnegative and factor >= 0
        return Estimate(draws, effects, self.units, least_error=least_error, nonnegative=sign_kept)

    def __sub__(self, other: "Estimate") -> "Estimate":
        difference = self + other * -1
        if not (self.trials and other.trials):
            return difference
        variance = min(self.trials, other.trials) ** -2  # one trial could have gone the other way
        if self.unit_variances is not None and other.unit_variances is not None:
            # As in McNemar's test, only what the two do not share can vary.
            variance = max(variance, np.abs(self.unit_variances - other.unit_variances).sum())
        return replace(difference, least_error=float(np.sqrt(variance)))

    @property
    def value(self) -> float | None:
        return None if np.isnan(self.draws[0]) else float(self.draws[0])

    @cached_property
    def _corrected_draws(self) -> Floats | None:
        """Return the resampled values, shrunk to remove the excess variance of speaker pairs."""
        draws = self.draws[1:][~np.isnan(self.draws[1:])]
        if self.value is None or len(draws) < 2 or (self.units is not None and self.units < 2):
            return None
        if (variance := draws.var()) == 0:
            return draws
        # Among few speakers, a pair's effect is largely its two speakers' own, which must stay.
        excess = 2 * np.square(self.pair_effects).sum() * max(0, 1 - 2 / self._degrees_of_freedom)
        variance_kept = max(1 - excess / variance, 1 / 3)
        return self.value + np.sqrt(variance_kept) * (draws - self.value)

    @property
    def _degrees_of_freedom(self) -> float:
        return np.inf if self.units is None else self.units - 1

    def _standard_error(self, draws: Floats) -> float:
        """Resampling n units finds only (n - 1) / n of their variance."""
        return float(draws.std(ddof=1) * np.sqrt(1 + 1 / self._degrees_of_freedom))

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        if (draws := self._corrected_draws) is None:
            return None, None
        if self.units is None:
            low, high = np.quantile(draws, [self.alpha / 2, 1 - self.alpha / 2])
            return float(low), float(high)
        value, level = float(self.draws[0]), 1 - self.alpha / 2
        normal = float(scipy.special.ndtri(level))
        student = float(scipy.special.stdtrit(self._degrees_of_freedom, level))
        margin = student * self._standard_error(draws)
        if self.trials:
            return self._rate_interval(value, (margin / normal) ** 2, self.trials)
        margin = max(margin, normal * self.least_error)
        return max(value - margin, 0.0 if self.nonnegative else -np.inf), value + margin

    def _rate_interval(self, rate: float, variance: float, most: float) -> tuple[float, float]:
        """Return Korn and Graubard's interval: the exact one for as many independent trials as
        would give this variance. A rate that can exceed 1 is taken as Poisson, not as binomial.
        """
        of_one_trial, tail = rate * (1 if self.can_exceed_one else 1 - rate), self.alpha / 2
        trials = min(most, of_one_trial / variance) if variance > 0 < of_one_trial else most
        events = rate * trials
        if self.can_exceed_one:
            low, high = scipy.special.gammaincinv([events, events + 1], [tail, 1 - tail]) / trials
        else:
            quantile = scipy.special.betaincinv
            low = quantile(events, trials - events + 1, tail)
            high = quantile(events + 1, trials - events, 1 - tail) if rate < 1 else 1
        return float(low) if rate > 0 else 0.0, float(high)

    @property
    def p_value(self) -> float | None:
        """Return the p-value of a two-sided t-test against zero, with the bootstrap standard error.

        Given `units`, it is below `alpha` exactly when a difference's interval excludes zero.
        A percentile test could not give a p-value small enough to survive Holm's correction.
        """
        if (draws := self._corrected_draws) is None:
            return None
        if (distance := abs(self.draws[0])) < TINY:
            return 1.0
        t = distance / (self._standard_error(draws) + TINY)
        by_units = scipy.special.stdtr(self._degrees_of_freedom, -t)
        return float(2 * max(by_units, scipy.special.ndtr(-distance / (self.least_error + TINY))))

    def columns(self, name: str) -> dict[str, float | None]:
        low, high = self.interval
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


def _least(*values: float | None) -> float | None:
    return min((value for value in values if value is not None), default=None)


def effective_units(sizes: NDArray[Any]) -> float:
    """Return Kish's effective number of calls or speakers: fewer, if their sizes are unequal."""
    sizes = sizes[sizes > 0].astype(float)
    return max(2.0, sizes.sum() ** 2 / np.square(sizes).sum()) if len(sizes) > 1 else len(sizes)


def pooled_rate(numerators: NDArray[Any], denominators: NDArray[Any], counts: Floats) -> Estimate:
    """Divide one sum over the units by another. `counts` has their rows of `Resampling.counts`."""
    draws, total = ratio(numerators @ counts, denominators @ counts), float(denominators.sum())
    rate = Estimate(draws, units=effective_units(denominators))
    if not total or (numerators < 0).any():  # a difference of counts is no rate
        return rate
    return replace(
        rate,
        trials=total,
        can_exceed_one=bool((numerators > denominators).any()),
        unit_variances=numerators / total**2,
    )


def ratio_columns(name: str, top: Estimate, bottom: Estimate) -> dict[str, float | None]:
    """Divide two means that cannot be negative, with Fieller's interval if that has an upper end.

    It holds each factor for which `top - bottom * factor` could be zero. So it excludes 1 exactly
    when the difference of the means is significant.
    """
    value = None if top.value is None or not bottom.value else top.value / bottom.value

    def p_above_alpha(factor: float) -> float:
        p_value = (top - bottom * factor).p_value
        return (1.0 if p_value is None else p_value) - ALPHA

    def bound(inside: float, outward: Iterable[float]) -> float | None:
        for factor in outward:
            if p_above_alpha(factor) < 0:
                return float(scipy.optimize.brentq(p_above_alpha, inside, factor))
            inside = factor
        return None

    low = high = None
    if value is not None:
        high = bound(value, (2.0**power for power in range(20) if 2**power > value))
        if high is not None:
            low = bound(value, (factor for factor in (1.0, 0.0) if factor < value)) or 0.0
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    if not estimates:
        return Estimate()
    mean = sum(estimates[1:], estimates[0]) * (1 / len(estimates))
    return replace(mean, trials=_least(*(estimate.trials for estimate in estimates)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust a family of p-values by Holm's step-down method. Undefined ones are skipped."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    previous = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = previous = min(1.0, max(previous, p * (len(ranked) - rank)))
    return adjusted


def holm_family(differences: Sequence[Estimate]) -> list[tuple[Estimate, float | None]]:
    """Return each difference with its adjusted p-value, and with an interval that agrees with it.

    The intervals take the level at which Holm's method stopped, which makes them wider.
    """
    adjusted = holm([difference.p_value for difference in differences])
    alpha = ALPHA / max(1, sum(p >= ALPHA for p in adjusted if p is not None))
    return [(replace(d, alpha=alpha), p) for d, p in zip(differences, adjusted, strict=True)]
