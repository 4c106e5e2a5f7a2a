"""Surface measures of a trial's two sides: word overlap, and the length of utterances."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, product
from statistics import fmean

import numpy as np
import polars as pl
from scipy import sparse, stats

from talkprint.attribution.distinct import distinct
from talkprint.attribution.evaluation import Evaluation
from talkprint.attribution.models import Utterances
from talkprint.attribution.vectors import Vectors, fill_uncovered
from talkprint.stats import Floats, ratio_columns
from talkprint.storage.tables import DIFFICULTIES, Row
from talkprint.text.normalize import words

BOUNDARY = ""  # between utterances


def _overlap(sides: Utterances, used: list[np.ndarray], trials: pl.DataFrame) -> Floats:
    """`used` has the ids of each side's distinct n-grams."""
    if not sides:
        return np.full(len(trials), np.nan)
    grams, columns = np.unique(np.concatenate(used), return_inverse=True)
    ones, starts = np.ones(len(columns), np.float32), np.cumsum([0, *map(len, used)])
    indicators = sparse.csr_array((ones, columns, starts), (len(used), max(len(grams), 1)))
    return Vectors.of(sides, indicators).products(trials)


def overlaps(sides: Utterances, trials: pl.DataFrame) -> dict[str, Floats]:
    """Count the distinct words, and pairs of words within an utterance, that both sides use."""
    id_of = defaultdict(count().__next__, {BOUNDARY: -1})
    unigrams, bigrams = [], []
    for texts in sides.values():
        said = chain.from_iterable([*words(text), BOUNDARY] for text in texts)
        ids = np.fromiter(map(id_of.__getitem__, said), np.int64)
        unigrams.append(distinct(ids[ids >= 0]))
        bigrams.append(distinct((ids[:-1] << 32 | ids[1:])[(ids[:-1] >= 0) & (ids[1:] >= 0)]))
    grams = {"unigrams": unigrams, "bigrams": bigrams}
    return {name: _overlap(sides, used, trials) for name, used in grams.items()}


def lengths(sides: Utterances, trials: pl.DataFrame) -> dict[str, Floats]:
    """Return the mean, and the absolute difference, of the two sides' tokens per utterance."""
    means = {n: fmean(len(text.split()) for text in texts) for n, texts in sides.items() if texts}
    length = Vectors.of(means, np.array(list(means.values())))
    covered, first, second = length.rows(trials)
    one, two = length.values[first], length.values[second]
    measures = {"length": (one + two) / 2, "gap": abs(one - two)}
    return {name: fill_uncovered(values, covered) for name, values in measures.items()}


def contrasts(measures: dict[str, Floats], evaluation: Evaluation) -> Iterator[Row]:
    """Compare the means of positives and negatives. The paper's t-test ignores shared speakers."""
    for (measure, values), difficulty in product(measures.items(), DIFFICULTIES):
        selected = evaluation.at(difficulty) & ~np.isnan(values)
        same, different = evaluation.means(values, selected)
        groups = values[selected & evaluation.positive], values[selected & ~evaluation.positive]
        with warnings.catch_warnings(action="ignore"):  # constant values give NaN, as they should
            t_test = None if same.value is None else float(stats.ttest_ind(*groups).pvalue)
        yield {
            "measure": measure,
            "difficulty": difficulty,
            **same.columns("same"),
            **different.columns("different"),
            **ratio_columns("ratio", same, different),
            "p_value": (same - different).p_value,
            "p_t_test": t_test,
            "positives": len(groups[0]),
            "negatives": len(groups[1]),
        }
