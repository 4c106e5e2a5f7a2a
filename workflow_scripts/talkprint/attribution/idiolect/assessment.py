"""Evaluate idiolect on the test trials: its likelihood ratios, and its AUC on altered text."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.isotonic import IsotonicRegression

from talkprint.attribution.evaluation import Evaluation
from talkprint.attribution.idiolect.learning import LENGTHS
from talkprint.attribution.idiolect.model import Idiolect, Sides
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.speech import Speech, tokenize
from talkprint.stats import Estimate, Floats
from talkprint.storage.files import seed_of
from talkprint.storage.tables import DIFFICULTIES, Row

CURVE_STEP = 0.05
MAX_TRUNCATED_SIDES = 2000


def cllr_costs(log10_lr: Floats, same: np.ndarray) -> Floats:
    """Return each trial's cost in bits. Cllr averages the two labels' mean costs."""
    return np.logaddexp(0, np.where(same, -log10_lr, log10_lr) * np.log(10)) / np.log(2)


def optimal_ratios(scores: Floats, same: np.ndarray) -> Floats:
    """Return the log10 ratios of least Cllr that keep the scores' order (isotonic regression)."""
    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
    posterior = IsotonicRegression().fit_transform(scores, same, sample_weight=weights)
    with np.errstate(divide="ignore"):
        return np.log10(posterior) - np.log10(1 - posterior)


def calibration_rows(log10_lr: Floats, evaluation: Evaluation) -> Iterator[Row]:
    for difficulty in DIFFICULTIES:
        selected = evaluation.at(difficulty) & ~np.isnan(log10_lr)
        row: Row = {"difficulty": difficulty}
        optimal = np.full(len(log10_lr), np.nan)
        if evaluation.enough(selected):
            optimal[selected] = optimal_ratios(log10_lr[selected], evaluation.positive[selected])
        for name, ratios in (("cllr", log10_lr), ("min_cllr", optimal)):
            with np.errstate(invalid="ignore"):
                costs = cllr_costs(ratios, evaluation.positive)
                same, different = evaluation.means(costs, selected)
            row |= ((same + different) * 0.5).columns(name)
        yield row | evaluation.measure(log10_lr, selected).counts


def curve_rows(log10_lr: Floats, evaluation: Evaluation) -> Iterator[Row]:
    """Yield the miss and false alarm rates at each threshold, for the DET and Tippett plots."""
    for difficulty in DIFFICULTIES:
        selected = evaluation.at(difficulty) & ~np.isnan(log10_lr)
        if not evaluation.enough(selected):
            continue
        positives = np.sort(log10_lr[selected & evaluation.positive])
        negatives = np.sort(log10_lr[selected & ~evaluation.positive])
        steps = np.floor(log10_lr[selected] / CURVE_STEP)
        for threshold in (np.arange(steps.min(), steps.max() + 2) * CURVE_STEP).round(2):
            yield {
                "difficulty": difficulty,
                "log10_lr": threshold,
                "misses": np.searchsorted(positives, threshold) / len(positives),
                "false_alarms": 1 - np.searchsorted(negatives, threshold) / len(negatives),
            }


def _sampled_speakers(sides: Sides, labels: pl.DataFrame) -> Sides:
    """Keep whole speakers, drawn call by call so that partners stay together."""
    labels = labels.filter(pl.col("index").is_in(list(sides)))
    order = pl.Series([seed_of("lengths", call) >> 1 for call in labels["call"]], dtype=pl.Int64)
    labels = labels.with_columns(order=order).sort(pl.min("order").over("speaker"), "speaker")
    return {n: sides[n] for n in labels["index"].head(MAX_TRUNCATED_SIDES).sort()}


def length_rows(
    scorer: Scorer, sides: Sides, labels: pl.DataFrame, evaluation: Evaluation
) -> Iterator[Row]:
    """Yield the AUC with every side truncated to each length. Shorter sides are left out."""
    sides = _sampled_speakers(sides, labels)
    for words in LENGTHS:
        truncated = {n: side.truncated(words) for n, side in sides.items() if side.words >= words}
        scores = scorer.score_trials(truncated, evaluation.trials)
        for difficulty in DIFFICULTIES:
            result = evaluation.measure(scores, evaluation.at(difficulty))
            if result.auc.value is not None:
                yield {"difficulty": difficulty, "words": words} | result.columns()


def transfer_rows(
    system: str, own: Floats, transferred: Floats | None, evaluation: Evaluation
) -> Iterator[Row]:
    """Yield probing table rows: the scores of another system's model, if given, else its own."""
    for difficulty in DIFFICULTIES:
        selected, scores, mismatch = evaluation.at(difficulty), own, Estimate()
        if transferred is not None:
            scores, mismatch = transferred, evaluation.difference(transferred, own, selected)
        row = {"trained_difficulty": difficulty, "system": system, "difficulty": difficulty}
        result = evaluation.measure(scores, selected).columns() | Estimate().columns("change")
        yield row | result | mismatch.columns("mismatch") | {"train_trials": 0}


def screening_rows(
    model: Idiolect, adapts: bool, turns: pl.DataFrame, evaluation: Evaluation, seed: int
) -> Iterator[Row]:
    """Yield the AUC with the turns that quality estimation calls bad down-weighted, in each way.

    The ordered turns have index, text, expected_wer and good.
    """
    turns = turns.with_columns(
        words=pl.Series([len(tokenize(t)) for t in turns["text"]], dtype=pl.Int64)
    )
    turns = turns.filter(pl.col("words") > 0)
    good = pl.col("good").cast(float)
    weights = {
        "all": pl.lit(1.0),
        "drop-bad": good,
        "drop-random": good.shuffle(seed).over("index"),  # a control for having fewer words
        "weigh": 1 - pl.col("expected_wer"),
    }
    turns = turns.with_columns(**weights)
    by_side = turns.group_by("index").agg("text", *weights).sort("index")
    sides = {index: Speech.of(texts) for index, texts in by_side.select("index", "text").rows()}
    scorer = Scorer.of(model, list(sides.values()), adapts)
    scores = {
        name: scorer.score_trials(sides, evaluation.trials, by_side[name].to_list())
        for name in weights
        if not turns[name].has_nulls()
    }
    for name in scores:
        kept = np.average(turns[name], weights=turns["words"]) if len(turns) else None
        for difficulty in DIFFICULTIES:
            selected = evaluation.at(difficulty)
            change = evaluation.difference(scores[name], scores["all"], selected)
            yield {
                "treatment": name,
                "difficulty": difficulty,
                "words_kept": kept,
                **evaluation.measure(scores[name], selected).columns(),
                **change.columns("change"),
                "p_value": change.p_value,
                "adapted": scorer.adapted,
            }
