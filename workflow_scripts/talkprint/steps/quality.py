"""Fit, test and apply the quality estimators."""

from pathlib import Path

import polars as pl

from talkprint.config import QualitySettings
from talkprint.pretrained.records import FetchedModel
from talkprint.quality.estimator import SystemEstimators
from talkprint.quality.evaluation import estimators_to_save, evaluate, sample_turns
from talkprint.quality.examples import assemble, own_features, scored_split, word_errors
from talkprint.quality.files import Index, ModelUsed
from talkprint.quality.fitting import data_shortage, fit, without_search
from talkprint.quality.review import estimate_and_review
from talkprint.stats import Resampling
from talkprint.storage.tables import (
    TEXT,
    TURN,
    read_metadata,
    read_table,
    read_tables,
    write_rows,
    write_table,
)
from talkprint.text.resegmentation import assign_to_turns


def resegment(transcript: Path, acoustics: list[Path], turns: Path, out: Path) -> None:
    """Assign the words of an imported transcript to the segments that the aligner analysed.

    Words with no times are aligned with the aligner's hypothesis, never with the reference.
    """
    decoded = pl.concat(read_table(path, [*TURN, "heard"]) for path in acoustics)
    decoded = decoded.rename({"heard": "text"})
    segments = decoded.join(read_table(turns).drop("text"), on=TURN, maintain_order="left")
    imported = read_table(transcript).join(segments, on="call", how="semi", maintain_order="left")
    write_table(assign_to_turns(segments, imported.with_columns(pl.col("text").fill_null(""))), out)


COSTS = ("audio_seconds", "shared_cpu_seconds", "own_cpu_seconds")


def join_examples(
    features: list[Path],
    tags: Path,
    transcript: Path,
    others: list[Path],
    reference: Path,
    calls: Path,
    system: str,
    is_aligner: bool,
    out: Path,
    cost: Path,
    segments: Path | None = None,
) -> None:
    """Join one system's features, add its agreement with the others, and count its errors."""
    hypothesis, truth = read_table(transcript, [*TEXT, "start", "end"]), read_table(reference, TEXT)
    if segments:  # segment the reference as the audio was
        by_vad = read_table(segments).filter("by_vad")
        cut = assign_to_turns(hypothesis.join(by_vad, on="call", how="semi"), truth, by_time=False)
        truth = pl.concat([truth.join(by_vad, on="call", how="anti"), cut.select(TEXT)])
    examples = assemble(
        own_features(read_tables(features), read_table(tags)),
        hypothesis,
        [read_table(other, TEXT) for other in others],
        truth,
        read_table(calls),
        is_aligner,
    )
    write_table(examples, out)
    metadata = [read_metadata(file) for file in features]
    row = {
        "is_aligner": is_aligner,
        "turns": len(examples),
        "left_out": len(hypothesis) - len(examples),
    }
    write_rows([row | {n: float(sum(f[n] for f in metadata)) for n in COSTS}], cost, system=system)


def fit_quality(
    examples: Path,
    system: str,
    settings: QualitySettings,
    resampling: Resampling,
    scores: Path,
    selected: Path,
    curve: Path,
    estimators: Path,
    learnt: Path,
) -> None:
    """Fit and test every method on one system's own transcripts, and save its estimators."""
    turns = read_table(examples)
    train, test = scored_split(turns, "train"), scored_split(turns, "test")
    train = sample_turns(train, settings.max_turns * settings.draws, resampling.seed)
    outcome = evaluate(train, test, settings, resampling, f"fitting {system}")
    write_rows(outcome.scores, scores, system=system, condition="homogeneous", trained_on=system)
    write_rows(outcome.selected, selected, system=system)
    write_rows(outcome.curve, curve, system=system)
    estimators_to_save(outcome, train, settings, resampling.seed).write(estimators)
    write_table(train.drop("text"), learnt)


def fit_on_stand_in(
    examples: Path,
    stand_in: Path,
    settings: QualitySettings,
    seed: int,
    estimators: Path,
    learnt: Path,
) -> None:
    """Fit the estimator for single transcripts, with a drawn reference in place of a real one."""
    turns = read_table(examples)
    errors = word_errors(turns, read_table(stand_in))
    turns = turns.with_columns(*errors, split=pl.lit("train"))  # nothing can be tested
    train = sample_turns(scored_split(turns, "train"), settings.max_turns, seed)
    obstacle = data_shortage(train, None, settings.min_examples, "train")
    fitted = {} if obstacle else {"alone": fit(train, "alone", without_search(settings), seed)}
    SystemEstimators(estimators=fitted, obstacle=obstacle).write(estimators)
    write_table(train.drop("text"), learnt)


def transfer_quality(
    examples: Path,
    source: Path,
    system: str,
    trained_on: str,
    settings: QualitySettings,
    resampling: Resampling,
    scores: Path,
) -> None:
    """Fit every method on another study or another recogniser, and test it on this system."""
    test = scored_split(read_table(examples), "test")
    # Another study may have trained on speakers who are test speakers here.
    train = scored_split(read_table(source), "train").join(test, on="unit", how="anti")
    outcome = evaluate(train, test, settings, resampling, f"from {trained_on} to {system}")
    write_rows(
        outcome.scores, scores, system=system, condition="heterogeneous", trained_on=trained_on
    )


def estimate_wer(
    examples: Path,
    estimators: list[Path],
    trained_on: list[str],
    system: str,
    quotes: bool,
    estimates: Path,
    review: Path,
) -> None:
    """Estimate one system's WER, and list its turns that have no reference, worst first."""
    sources = dict(zip(trained_on, map(SystemEstimators.read, estimators), strict=True))
    rows, turns = estimate_and_review(read_table(examples), system, sources)
    write_rows(rows, estimates, system=system)
    write_table(turns if quotes else turns.drop("text", strict=False), review)


def index_estimators(
    study: str,
    synthetic: bool,
    systems: dict[str, bool],
    stand_in: bool,
    aligner: Path,
    language_model: Path,
    out: Path,
) -> None:
    """Record which systems have estimators, and the models that their features need."""
    Index(
        study=study,
        synthetic=synthetic,
        aligner=ModelUsed.of(FetchedModel.read(aligner)),
        language_model=ModelUsed.of(FetchedModel.read(language_model)),
        systems=systems,
        stand_in=stand_in,
    ).write(out)
