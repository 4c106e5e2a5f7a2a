"""Measure the intervals that a few minutes of corrected passages give.

python benchmarks/few_references.py DATA [--calls held-out|development|all] [--minutes 10]

DATA is as for consensus.py. The person who corrects is simulated: a passage gets the words of the
corpus's reference that align with it. Each trial draws another list of passages.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from consensus import Systems, Words, corpora, only, wer, words_of
from scipy.special import stdtrit
from talkprint.consensus.passage_errors import change_in_errors
from talkprint.consensus.passage_sample import PassageSample
from talkprint.consensus.prediction_powered import CorrectedRates
from talkprint.consensus.sampling import PriorityOrder
from talkprint.text.word_alignment import turns_by_alignment


def true_counts(sample: PassageSample, truth: Words) -> tuple[np.ndarray, np.ndarray]:
    """Return every passage's true errors for each system, and its true number of words."""
    changes, words = [], []
    for (name,), own in sample.table.group_by("call", maintain_order=True):
        call, slots = sample.calls[name], own.select("first_slot", "end_slot").rows()
        drafts = [[call.vocabulary[w] for w in call.best[slice(*span)] if w] for span in slots]
        said = [[] for _ in slots]
        for word, passage in zip(truth[name], turns_by_alignment(drafts, truth[name]), strict=True):
            said[passage].append(word)
        changes += [change_in_errors(call, *span, s) for span, s in zip(slots, said, strict=True)]
        words += map(len, said)
    return sample.predictions.errors + changes, np.array(words, float)


def first_minutes(rows: np.ndarray, lengths: np.ndarray, minutes: float) -> np.ndarray:
    return rows[lengths[rows].cumsum() - lengths[rows] < minutes]


def labels_alone(errors: np.ndarray, words: np.ndarray, share: float) -> tuple[np.ndarray, ...]:
    """Return the ratio estimate from a simple random sample, and its interval's half-width."""
    rates = errors.sum(axis=0) / words.sum()
    spread = (errors - words[:, None] * rates).std(axis=0, ddof=1)
    error = spread * np.sqrt((1 - share) * len(words)) / words.sum()
    return rates, stdtrit(len(words) - 1, 0.975) * error


def measure(truth: Words, systems: Systems, minutes: float, trials: int) -> Iterator[str]:
    sample = PassageSample.of(systems, "whisper", None)
    true = np.array([wer(truth, words_of(systems[name])) for name in sample.systems])
    errors, words = true_counts(sample, truth)
    lengths, every = sample.table["minutes"].to_numpy(), np.arange(len(words))

    def corrected(order: PriorityOrder, minutes: float) -> CorrectedRates:
        taken = order.sample(np.isin(every, first_minutes(order.rows, lengths, minutes)))
        counts = errors[taken.rows], words[taken.rows]
        return CorrectedRates.of(sample.predictions, order, taken, *counts)

    powered, alone, asked, settled, wrong = [], [], [], [], []
    for seed in range(trials):
        rates = corrected(order := replace(sample, seed=seed).order, minutes)
        powered.append((rates.wer, rates.margins))
        rows = first_minutes(np.random.default_rng(seed).permutation(every), lengths, minutes)
        alone.append(labels_alone(errors[rows], words[rows], len(rows) / len(every)))
        if seed < 100:
            wrong.append((rates.is_worse & (true[:, None] < true)).sum() / rates.is_worse.sum())
            asked.append(more := rates.minutes_to_settle(lengths)[rates.wer.argmin()])
            later = corrected(order, minutes + more) if more else rates
            is_settled = later.is_worse[:, later.wer.argmin()].sum() == len(true) - 1
            settled.append((is_settled, is_settled and later.wer.argmin() != true.argmin()))
    yield f"{len(every):,} passages, {lengths.sum():.0f} minutes"
    widths = []
    for name, found in (("corrected estimate", powered), ("references alone", alone)):
        rates, margins = np.array(found).transpose(1, 0, 2)
        covered = (np.abs(rates - true) <= margins).mean(axis=0)
        widths.append(margins.mean(axis=0))
        yield (
            f"{name}: coverage {covered.mean():.1%} (by system {covered.min():.1%} to "
            f"{covered.max():.1%}), half-width {margins.mean():.4f}, "
            f"bias {(rates - true).mean():+.4f}"
        )
    gains = 1 - widths[0] / widths[1]
    yield (
        f"narrower by {1 - widths[0].sum() / widths[1].sum():.1%} "
        f"(by system {gains.min():.0%} to {gains.max():.0%})"
    )
    yield f"of the pairs declared different, {np.mean(wrong):.2%} are in the wrong order"
    yield (
        f"first place: median {np.median(asked):.0f} more minutes asked for; then settled in "
        "{:.0%} of trials, for the wrong system in {:.0%}".format(*np.mean(settled, axis=0))
    )


def chosen_calls(data: Path, which: str) -> Iterator[tuple[str, pl.DataFrame, Systems]]:
    """Yield each set's title, reference and systems, on the calls that all its systems have."""
    with TemporaryDirectory() as folder:
        for name, reference, systems, development in corpora(data, Path(folder)):
            calls = set.intersection(*(set(turns["call"]) for turns in systems.values()))
            if which != "all":
                calls = {c for c in calls if (c in development) == (which == "development")}
            yield f"{name}, {len(calls)} calls ({which})", reference, only(systems, calls)


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--calls", choices=["held-out", "development", "all"], default="held-out")
    return parser


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--trials", type=int, default=300)
    options = parser.parse_args()
    for title, reference, systems in chosen_calls(options.data, options.calls):
        print(title)
        for line in measure(words_of(reference), systems, options.minutes, options.trials):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
