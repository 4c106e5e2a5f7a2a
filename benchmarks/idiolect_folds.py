"""Cross-validate idiolect on SwDA's odd caller ids alone. Its constants were chosen this way.

python benchmarks/idiolect_folds.py /path/to/swda.zip [NAME=VALUE ...]

Each NAME=VALUE tries another value of a constant in attribution/idiolect/learning.py.
"""

import sys
from ast import literal_eval
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from talkprint.attribution.idiolect import learning
from talkprint.attribution.idiolect.fitting import training_set
from talkprint.attribution.trials import eligible_sides, numbered
from talkprint.config import TrialSettings
from talkprint.corpus.importers import swda

FOLDS, REPEATS = 4, 2


def folds(training: learning.TrainingSet, seed: int) -> Iterator[np.ndarray]:
    """Yield each fold's sides. Partners share a fold if there is room, to keep `harder` trials."""
    rng, speakers = np.random.default_rng(seed), training.speakers
    sizes, partners = np.bincount(speakers), training.calls[:, None] == training.calls
    np.fill_diagonal(partners, False)
    fold = rng.permutation(len(sizes)) % FOLDS
    for speaker in rng.permutation(np.tile(np.unique(speakers), 3)):
        is_other_fold = np.arange(FOLDS) != fold[speaker]
        load = np.bincount(fold, sizes, FOLDS) + np.where(is_other_fold, sizes[speaker], 0)
        shared_calls = np.bincount(fold[speakers], partners[speakers == speaker].sum(0), FOLDS)
        overload = np.where(load > 1.06 * len(speakers) / FOLDS, 99, 0)
        fold[speaker] = np.argmax(shared_calls - overload - load / 1e4)
    return (fold[speakers] == number for number in range(FOLDS))


def aucs(
    training: learning.TrainingSet, learner: learning.Learner, held_out: np.ndarray
) -> list[float]:
    space, test = learner.space(~held_out), training.subset(held_out)
    speaker, call, topic = (g[:, None] == g for g in (test.speakers, test.calls, test.topics))
    base = speaker & ~call, ~speaker & ~call
    hard = speaker & ~topic, ~speaker & ~call & topic
    harder = speaker & ~topic, ~speaker & call
    results = []
    for sides, trials in ((test.sides, (base, hard, harder)), (test.corrupted, (hard,))):
        scores = (points := space.embed(sides)).scores(points)
        results += [roc_auc_score(pos[pos | neg], scores[pos | neg]) for pos, neg in trials]
    return results


def main(path: str, *changes: str) -> None:
    corpus, settings = swda.read(Path(path)), TrialSettings()
    odd = corpus.calls.filter(pl.col("speaker").cast(int) % 2 == 1)
    sides = numbered(eligible_sides(odd, corpus.turns, settings))
    training = training_set(corpus.turns, sides, settings.skip_turns, seed=0)
    print(f"{'Before calibration':30} base   hard   harder hard with simulated errors")
    for change in ("", *changes):
        values = {n: literal_eval(v) for n, v in (c.split("=") for c in change.split())}
        with patch.dict(vars(learning), values):
            learner = learning.Learner(training)
            held_out = [fold for seed in range(REPEATS) for fold in folds(training, seed)]
            runs = [aucs(training, learner, fold) for fold in held_out]
        means = (f"{auc:.3f} " for auc in np.mean(runs, 0))
        print(f"{change or 'current constants':30}", *means, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
