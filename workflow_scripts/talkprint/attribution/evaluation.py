"""AUC, EER and means over the test trials, with one resample of the speakers for them all."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from talkprint.attribution.pairs import UNKNOWN, Indices
from talkprint.attribution.trials import codes
from talkprint.stats import Estimate, Floats, Resampling, ratio

Mask = NDArray[np.bool_]
RESAMPLES_PER_PASS = 32


@dataclass(frozen=True)
class Result:
    positives: int
    negatives: int
    speakers: int
    auc: Estimate = field(default_factory=Estimate)
    eer: Estimate = field(default_factory=Estimate)

    @property
    def counts(self) -> dict[str, int]:
        return {"positives": self.positives, "negatives": self.negatives, "speakers": self.speakers}

    def columns(self) -> dict[str, Any]:
        return self.auc.columns("auc") | self.eer.columns("eer") | self.counts


class Evaluation:
    """Statistics of values given for every test trial, NaN where a transcript lacks a side.

    In a resample a positive weighs as often as its speaker is drawn, and a negative the product
    of its two speakers' counts.
    """

    def __init__(
        self, trials: pl.DataFrame, sides: pl.DataFrame, resampling: Resampling, min_trials: int
    ) -> None:
        self.trials, self._min_trials = trials, min_trials
        self.positive: Mask = trials["label"].to_numpy() == 1
        ends = trials.select("first", "second").to_numpy()
        names, speakers = np.unique(codes(sides["speaker"])[ends], return_inverse=True)
        self._speakers: Indices = np.sort(speakers.reshape(-1, 2), axis=1)
        # A last row of ones stands for the second speaker of a positive.
        self._counts = np.pad(resampling.counts(len(names)), ((0, 1), (0, 0)), constant_values=1)
        pairs, self._pair = np.unique(self._speakers @ [len(names), 1], return_inverse=True)
        self._pairs = np.divmod(pairs, max(len(names), 1))
        one, two = self._pairs
        self._rows = one, np.where(one == two, len(names), two)
        topics = codes(sides["topic"])[ends]
        self.across_topics: Mask = (topics[:, 0] != topics[:, 1]) & (topics != UNKNOWN).all(axis=1)
        self._known: dict[tuple[int, int], Result] = {}

    def at(self, difficulty: str) -> Mask:
        return (self.trials["difficulty"] == difficulty).to_numpy()

    def enough(self, chosen: Mask) -> bool:
        """Say whether there are enough trials of both labels. One speaker's give no interval."""
        positives, negatives = chosen & self.positive, chosen & ~self.positive
        speakers = len(np.unique(self._speakers[positives]))
        return min(positives.sum(), negatives.sum()) >= self._min_trials and speakers > 1

    def measure(self, scores: Floats, chosen: Mask) -> Result:
        chosen = chosen & ~np.isnan(scores)
        key = hash(scores.tobytes()), hash(chosen.tobytes())
        if key not in self._known:
            positives = int((chosen & self.positive).sum())
            counts = (
                positives,
                int(chosen.sum()) - positives,
                len(np.unique(self._speakers[chosen])),
            )
            rates = self._rates(scores, chosen) if self.enough(chosen) else ()
            self._known[key] = Result(*counts, *rates)
        return self._known[key]

    def difference(self, scores: Floats, baseline: Floats, chosen: Mask) -> Estimate:
        """Return one AUC less another, on the trials that both cover."""
        shared = chosen & ~np.isnan(scores + baseline)
        return self.measure(scores, shared).auc - self.measure(baseline, shared).auc

    def means(self, values: Floats, chosen: Mask) -> tuple[Estimate, Estimate]:
        """Return the mean over the positives, and that over the negatives."""
        chosen = chosen & ~np.isnan(values)
        if not self.enough(chosen):
            return Estimate(), Estimate()
        means, shape = [], (len(self._counts),) * 2
        for trials in (chosen & self.positive, chosen & ~self.positive):
            ends = tuple(end[self._pair[trials]] for end in self._rows)
            totals = [
                (self._counts * (sparse.csr_array((w, ends), shape) @ self._counts)).sum(axis=0)
                for w in (values[trials], np.ones(trials.sum()))
            ]
            effects = self._pair_effects(values[trials], trials)
            means.append(Estimate(ratio(*totals), effects))
        return means[0], means[1]

    def _pair_weights(self, pairs: Indices) -> Any:
        """Yield the weight of each pair of speakers, a few resamples at a time."""
        one, two = (rows[pairs] for rows in self._rows)
        for first in range(0, self._counts.shape[1], RESAMPLES_PER_PASS):
            counts = self._counts[:, first : first + RESAMPLES_PER_PASS].astype(np.float32)
            yield counts.take(one, axis=0) * counts.take(two, axis=0)

    def _pair_effects(self, values: Floats, trials: Mask) -> Floats:
        effects = np.bincount(self._pair[trials], values - values.mean(), len(self._pairs[0]))
        return effects * (self._pairs[0] != self._pairs[1]) / len(values)

    def _rates(self, scores: Floats, chosen: Mask) -> tuple[Estimate, Estimate]:
        """Sort once, then reweight. Negatives that lie between two positives share a level."""
        positives, negatives = chosen & self.positive, chosen & ~self.positive
        steps = np.unique(scores[positives])
        level = np.searchsorted(steps, scores) + np.searchsorted(steps, scores, side="right")
        levels = 2 * len(steps) + 1
        pairs = np.unique(self._pair[chosen])
        tallies = [
            sparse.csr_array(
                (
                    np.ones(trials.sum(), np.float32),  # the sums are whole numbers, and so exact
                    (level[trials], np.searchsorted(pairs, self._pair[trials])),
                ),
                shape=(levels, len(pairs)),
            )
            for trials in (positives, negatives)
        ]
        passes = [
            _auc_and_eer(*((t @ w).astype(float) for t in tallies))
            for w in self._pair_weights(pairs)
        ]
        auc, eer = np.hstack(passes)

        share = np.bincount(level[positives], minlength=levels) / positives.sum()
        beaten_by = (1 - np.cumsum(share) + share / 2)[level[negatives]]
        return Estimate(auc, self._pair_effects(beaten_by, negatives)), Estimate(eer)


def _auc_and_eer(positives: Floats, negatives: Floats) -> Floats:
    """Take the weight at each rising score (row) in each resample (column)."""
    positives, negatives = (
        ratio(weights, weights.sum(axis=0)) for weights in (positives, negatives)
    )
    missed, rejected = np.cumsum(positives, axis=0), np.cumsum(negatives, axis=0)
    auc = (positives * (rejected - negatives / 2)).sum(axis=0)
    # Misses overtake false alarms within one level; the ROC curve is straight there.
    excess = missed - (1 - rejected)
    crossing = (excess > 0).argmax(axis=0), np.arange(excess.shape[1])
    overshoot = ratio(excess[crossing], positives[crossing] + negatives[crossing])
    return np.stack([auc, missed[crossing] - overshoot * positives[crossing]]).round(12)
