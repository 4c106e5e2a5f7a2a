"""Fit idiolect: the embedding space on all train speakers, the calibration by cross-validation."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from talkprint.attribution.idiolect.calibration import Calibration, ErrorRates, length_terms
from talkprint.attribution.idiolect.domain_check import Group, fit_norms
from talkprint.attribution.idiolect.features import ranked_words
from talkprint.attribution.idiolect.learning import LENGTHS, Learner, TrainingSet, min_sides
from talkprint.attribution.idiolect.mishearing import with_errors
from talkprint.attribution.idiolect.model import Idiolect, speech_by_side
from talkprint.attribution.idiolect.recipes import LATEST
from talkprint.attribution.idiolect.space import Space
from talkprint.attribution.trials import codes, pairs_within
from talkprint.storage.files import seed_of

MAX_SIDES = 4000
FOLDS, SIDES_PER_FOLD, PAIRS_PER_LABEL = 4, 400, 20_000
HELD_OUT_SIDES = 800  # once the folds hold so many, no more are scored
MIN_SPEAKERS, MIN_PAIRS = 2, 10
WHOLE, MIXED = 0, -1  # special lengths: an untruncated side, and a pair truncated unequally
Fold = tuple[Space, np.ndarray]  # a space, and the rows of sides whose speakers it has not seen


def training_set(
    turns: pl.DataFrame,
    sides: pl.DataFrame,
    skip_turns: int,
    seed: int,
    errors: bool = True,
    paired: pl.DataFrame | None = None,
    drops_echoes: bool = True,
) -> TrainingSet:
    """Select up to MAX_SIDES, speaker by speaker in seeded order, repeat speakers first.

    `paired` is another transcript of the same calls: a recogniser's for the reference, or the
    reverse. Its real differences replace the simulated errors of every second side.
    """
    sides = sides.join(turns.drop_nulls("text"), on=["call", "side"], how="semi")
    order = [seed_of("idiolect", seed, speaker) >> 1 for speaker in sides["speaker"]]
    sides = sides.with_columns(order=pl.Series(order, dtype=pl.Int64))
    sides = sides.sort(pl.len().over("speaker") == 1, "order", "index").head(MAX_SIDES)
    by_side = speech_by_side(turns, sides, skip_turns, drops_echoes)
    sides = sides.filter(pl.col("index").is_in([n for n, side in by_side.items() if side.words]))
    speech = [by_side[n] for n in sides["index"]]
    groups = (codes(sides[column]) for column in ("order", "call", "topic"))
    corrupted = with_errors(speech, seed_of("misheard", seed)) if errors else speech
    if paired is not None:
        real = speech_by_side(paired, sides[::2], skip_turns, drops_echoes)
        versions = zip(map(real.get, sides["index"]), corrupted, strict=True)
        corrupted = [side if side and side.words else simulated for side, simulated in versions]
    return TrainingSet(speech, corrupted, *groups)


def fit(training: TrainingSet, calibrated: bool = True) -> Idiolect:
    if (speakers := training.repeat_speakers) < MIN_SPEAKERS:
        return Idiolect(speakers=speakers)
    learner, held_out = Learner(training), list(_folds(training)) if calibrated else []
    folds = [(learner.space(~own), np.flatnonzero(own)[:SIDES_PER_FOLD]) for own in held_out]
    calibration, space = _calibrate(training, folds), learner.space()
    groups = [_with_others_words(training, own) for own in held_out]
    norms = list(fit_norms(LENGTHS, space, groups)) if calibration else []
    return Idiolect(
        space=space, calibration=calibration, usual=norms, speakers=speakers, recipe=LATEST
    )


def _with_others_words(training: TrainingSet, held_out: np.ndarray) -> Group:
    others, own = training.subset(~held_out).sides, training.subset(held_out).sides
    return ranked_words(others, min_sides(len(others))), own[:SIDES_PER_FOLD]


def _folds(training: TrainingSet) -> Iterator[np.ndarray]:
    """Yield which sides each fold holds."""
    _, speaker, sizes = np.unique(training.speakers, return_inverse=True, return_counts=True)
    if (folds := min(training.repeat_speakers // MIN_SPEAKERS, FOLDS)) < 2:
        return
    # Deal the speakers out to the folds in turn, from the one with the most sides down.
    fold_of = (np.argsort(np.argsort(-sizes, kind="stable")) % folds)[speaker]
    needed = math.ceil(HELD_OUT_SIDES / min(len(speaker) / folds, SIDES_PER_FOLD))
    yield from (fold_of == fold for fold in range(min(folds, needed)))


def _held_out_pairs(training: TrainingSet, folds: list[Fold]) -> Iterator[pl.DataFrame]:
    """Score pairs of each fold's sides, whole and truncated."""
    rng, sides, speaker = np.random.default_rng(0), training.sides, training.speakers
    for space, rows in folds:
        versions = [(row, n) for row in rows for n in (WHOLE, *LENGTHS) if n <= sides[row].words]
        texts = [sides[row] if n == WHOLE else sides[row].truncated(n) for row, n in versions]
        points = space.embed(texts)
        row, length = np.array(versions).T
        who, call, scores = speaker[row], training.calls[row], points.scores(points)
        for same in (True, False):
            groups, differ_in = (who, [call]) if same else (np.zeros_like(who), [call, who])
            limit, seed = PAIRS_PER_LABEL * len(LENGTHS), int(rng.integers(2**32))
            first, second = pairs_within(groups, differ_in, limit, seed)
            yield pl.DataFrame(
                {
                    "score": scores[first, second],
                    "words_a": points.words[first],
                    "words_b": points.words[second],
                    "length": np.where(length[first] == length[second], length[first], MIXED),
                    "speaker": who[first],
                }
            ).with_columns(same=same)


def _calibrate(training: TrainingSet, folds: list[Fold]) -> Calibration | None:
    """Fit the calibration by logistic regression, with equal total weight for both labels."""
    if not (parts := list(_held_out_pairs(training, folds))):
        return None
    pairs = pl.concat(parts)
    whole = pairs.filter(length=WHOLE)
    positives, negatives = int(whole["same"].sum()), int((~whole["same"]).sum())
    if min(positives, negatives) < MIN_PAIRS:
        return None
    score, same = pairs["score"].to_numpy(), pairs["same"].to_numpy()
    words = pairs.select("words_a", "words_b").to_numpy().T
    word_range = float(words.min()), float(words.max())
    terms = np.column_stack(length_terms(words[0], words[1], word_range))
    # A study compares whole sides, so their pairs get as much weight as all the truncated ones.
    stratum = 2 * (pairs["length"] == WHOLE).to_numpy() + same
    weight = 1 / np.bincount(stratum)[stratum]
    speakers = pairs.filter("same")["speaker"].n_unique()
    # Pairs are far from independent, so regularise as if each stratum had one pair per speaker.
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(
        np.hstack([terms[:, :-1] * score[:, None], terms]).astype(float),
        same,
        sample_weight=weight * 4 * speakers / weight.sum(),
    )
    slope, offset = np.split(regression.coef_[0] / np.log(10), [terms.shape[1] - 1])
    calibration = Calibration(
        slope=slope,
        offset=offset,
        word_range=word_range,
        bounds=(-np.log10(positives), np.log10(negatives)),
        speakers=speakers,
    )
    pairs = pairs.with_columns(wrong=(calibration.log10_lr(score, *words) > 0) != same)
    return calibration.model_copy(update={"error_rates": list(_error_rates(pairs))})


def _error_rates(pairs: pl.DataFrame) -> Iterator[ErrorRates]:
    for group in pairs.filter(pl.col("length") != MIXED).sort("length").partition_by("length"):
        positives, negatives = group.filter("same"), group.filter(~pl.col("same"))
        if min(len(positives), len(negatives)) >= MIN_PAIRS:
            yield ErrorRates(
                words=round(group.select(pl.min_horizontal("words_a", "words_b").median()).item()),
                misses=positives["wrong"].sum() / len(positives),
                false_alarms=negatives["wrong"].sum() / len(negatives),
                positives=len(positives),
                negatives=len(negatives),
            )
