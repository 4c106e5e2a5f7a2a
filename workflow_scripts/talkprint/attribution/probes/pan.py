"""The probe for PANgrams, trained as in the PAN shared task: a vocabulary and two thresholds."""

import numpy as np
import polars as pl

from talkprint.attribution.models import Utterances
from talkprint.attribution.models.pangrams import Counts, Vocabulary
from talkprint.attribution.probes import Probe
from talkprint.attribution.vectors import Vectors
from talkprint.stats import Floats

THRESHOLDS = np.arange(1, 99) / 100
UNDECIDED, MARGIN = 0.5, 0.49  # a decided score lies within the margin of 0 or of 1


def rescale(cosines: Floats, low: float, high: float) -> Floats:
    """Map cosines between the thresholds to 0.5 (undecided), and the rest below or above it."""
    below, above = MARGIN * cosines / low, 1 - MARGIN + MARGIN * (cosines - high) / (1 - high)
    return np.where(cosines <= low, below, np.where(cosines < high, UNDECIDED, above))


def pan_scores(cosines: Floats, same: np.ndarray, low: Floats, high: Floats) -> Floats:
    """Return PAN's overall score of the rescaled cosines, for each pair of thresholds.

    It is the mean of AUC, c@1, F0.5u, F1 and 1 minus the Brier score. All of these follow from sums
    over the three bands of the sorted trials: no, undecided and yes.
    """
    order = np.argsort(cosines)
    cosines, same = cosines[order], same[order]
    edges = cosines.searchsorted(low, side="right"), cosines.searchsorted(high)

    def by_band(values: np.ndarray) -> Floats:
        running = np.cumsum([0, *values])
        return np.diff(running[np.array(edges)], axis=0, prepend=0, append=running[-1])

    misses, open_positives, hits = by_band(same)
    rejections, open_negatives, false_alarms = by_band(~same)
    total, positives, undecided = len(same), same.sum(), open_positives + open_negatives
    negatives = cosines[~same]
    beaten = (negatives.searchsorted(cosines) + negatives.searchsorted(cosines, side="right")) / 2
    wins_below, _, wins_above = by_band(beaten * same)
    wins = wins_below + open_positives * (rejections + open_negatives / 2) + wins_above
    auc = wins / positives / len(negatives)
    c_at_1 = (hits + rejections) * (1 + undecided / total) / total
    f_half = 1.25 * hits / (1.25 * hits + 0.25 * (misses + undecided) + false_alarms)
    f_one = 2 * hits / np.maximum(2 * hits + false_alarms + misses, 1)

    # Within a band, a trial's score is `start + slope * cosine`.
    slope = np.array([MARGIN / low, np.zeros_like(low), MARGIN / (1 - high)])
    start = np.array([np.zeros_like(low), np.full_like(low, UNDECIDED), 1 - slope[2]])
    count, sums, squares = (by_band(cosines**power) for power in range(3))
    squared_scores = start**2 * count + 2 * start * slope * sums + slope**2 * squares
    true_scores = start * by_band(same) + slope * by_band(cosines * same)
    brier = ((squared_scores - 2 * true_scores).sum(axis=0) + positives) / total
    return np.mean([auc, c_at_1, f_half, f_one, 1 - brier], axis=0)


def best_thresholds(cosines: Floats, same: np.ndarray) -> tuple[float, float]:
    """Return the first pair of thresholds with the best score to three decimals, as PAN does."""
    low, high = THRESHOLDS[np.array(np.triu_indices(len(THRESHOLDS), 1))]
    best = pan_scores(cosines, same, low, high).round(3).argmax()
    return low[best], high[best]


class PanProber:
    def __init__(self, sides: Utterances) -> None:
        self._counts = Counts(list(sides.values()))
        self.sides = np.fromiter(sides, np.int64)

    def _cosines(self, vocabulary: Vocabulary, trials: pl.DataFrame) -> Floats:
        return Vectors(self.sides, vocabulary.vectors(self._counts)).cosines(trials)

    def fit(self, trials: pl.DataFrame) -> Probe:
        rows = np.searchsorted(self.sides, trials.select("first", "second")).ravel()
        trials_per_side = np.bincount(rows, minlength=len(self.sides))
        vocabulary = Vocabulary.fit(self._counts, trials_per_side)
        same = trials["label"].to_numpy() == 1
        thresholds = best_thresholds(self._cosines(vocabulary, trials), same)
        return {"grams": vocabulary.grams, "idf": vocabulary.idf, "thresholds": thresholds}

    def score(self, probe: Probe, trials: pl.DataFrame) -> Floats:
        cosines = self._cosines(Vocabulary(probe["grams"], probe["idf"]), trials)
        return rescale(cosines, *probe["thresholds"])
