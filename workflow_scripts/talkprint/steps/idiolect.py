"""Fit idiolect, and test it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from talkprint.attribution.idiolect import NAME, assessment
from talkprint.attribution.idiolect.fitting import fit, training_set
from talkprint.attribution.idiolect.linkage import Embedded, linkage_rates, look_up, most_exposed
from talkprint.attribution.idiolect.model import Idiolect, Sides, speech_by_side
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.split_sides import split_side_rates
from talkprint.errors import UserError
from talkprint.stats import Resampling
from talkprint.steps.attribution import EvaluationSettings
from talkprint.storage.tables import (
    PLAIN,
    SIDE,
    TEXT,
    Row,
    read_metadata,
    read_table,
    read_tables,
    write_rows,
    write_table,
)
from talkprint.text.floors import FLOORS


def read_test_sides(text: Path, sides: pl.DataFrame, skip_turns: int, drops_echoes: bool) -> Sides:
    test = sides.filter(split="test")
    return speech_by_side(read_table(text, TEXT), test, skip_turns, drops_echoes)


def fit_idiolect(
    text: Path,
    sides: Path,
    skip_turns: int,
    seed: int,
    synthetic: bool,
    simulated: bool,
    out: Path,
    paired: Path | None = None,
    drops_echoes: bool = True,
) -> None:
    """Fit idiolect on the train sides of one view of one transcript."""
    train = read_table(sides).filter(split="train")
    other = read_table(paired, TEXT) if paired else None
    turns = read_table(text, TEXT)
    model = fit(
        training_set(turns, train, skip_turns, seed, paired=other, drops_echoes=drops_echoes)
    )
    model.model_copy(update={"synthetic": synthetic, "simulated": simulated}).write(out)


def borrow_idiolect(model: Path, study: str, out: Path) -> None:
    """Copy another study's model, so that this study's results stand alone."""
    fitted = Idiolect.read(model)
    if not fitted.space:
        raise UserError(
            f"config, idiolect.train_study: {model} is empty, as only {fitted.speakers} of that "
            "study's train speakers are in several calls. Name a study that has more."
        )
    fitted.model_copy(update={"borrowed_from": fitted.borrowed_from or study}).write(out)


def _scorer(model: Idiolect, tested: Sides, adapts: bool) -> Scorer:
    return Scorer.of(model, list(tested.values()), adapts)


def _marked(rows: Iterable[Row], scorer: Scorer) -> Iterator[Row]:
    return (row | {"adapted": scorer.adapted} for row in rows)


def score_idiolect(
    models: list[Path],
    texts: list[Path],
    sides: Path,
    trials: Path,
    system: str,
    testing: EvaluationSettings,
    scores: Path,
    calibration: Path,
    curves: Path,
    lengths: Path,
    adapts: bool = True,
    drops_echoes: bool = True,
) -> None:
    """Score the test trials in every variant of one transcript, and assess the ratios.

    `texts` has a file for each model, then perhaps one of floors, whose models are not saved.
    """
    all_sides, evaluation = read_table(sides), testing.evaluation(trials, sides)
    columns, adapted = {}, {}
    for path, text in zip(models, texts, strict=False):
        tested = read_test_sides(text, all_sides, testing.skip_turns, drops_echoes)
        scorer = _scorer(Idiolect.read(path), tested, adapts)
        columns[path.stem] = scorer.score_trials(tested, evaluation.trials)
        adapted[path.stem] = scorer.adapted
        if path.stem == PLAIN:
            ratios = scorer.ratios(columns[PLAIN])
            costs = assessment.calibration_rows(ratios, evaluation)
            tables = {
                calibration: (row | {"trust": scorer.trust} for row in costs),
                curves: assessment.curve_rows(ratios, evaluation),
                lengths: assessment.length_rows(scorer, tested, all_sides, evaluation),
            }
            for table, rows in tables.items():
                write_rows(_marked(rows, scorer), table, system=system)
    train, test = (all_sides.filter(split=split) for split in ("train", "test"))
    for floors in map(read_table, texts[len(models) :]):
        for variant in FLOORS:
            turns = floors.filter(variant=variant)
            training = training_set(
                turns, train, testing.skip_turns, seed=0, errors=False, drops_echoes=drops_echoes
            )
            tested = speech_by_side(turns, test, testing.skip_turns, drops_echoes)
            scorer = _scorer(fit(training, calibrated=False), tested, adapts)
            columns[variant] = scorer.score_trials(tested, evaluation.trials)
            adapted[variant] = scorer.adapted
    write_table(pl.DataFrame(columns), scores, system=system, model=NAME, adapted=adapted)


def transfer_idiolect(
    model: Path,
    texts: list[Path],
    scores: list[Path],
    sides: Path,
    trials: Path,
    trained_on: str,
    testing: EvaluationSettings,
    out: Path,
    adapts: bool = True,
    keeping_crosstalk: tuple[str, ...] = (),
) -> None:
    """Test the idiolect model of one system on the transcripts of every system."""
    fitted, evaluation = Idiolect.read(model), testing.evaluation(trials, sides)
    rows: list[Row] = []
    for text, path in zip(texts, scores, strict=True):
        metadata, transferred = read_metadata(path), None
        system, adapted = metadata["system"], metadata["adapted"][PLAIN]
        if system != trained_on:
            drops_echoes = system not in keeping_crosstalk
            tested = read_test_sides(text, read_table(sides), testing.skip_turns, drops_echoes)
            scorer = _scorer(fitted, tested, adapts)
            transferred, adapted = scorer.score_trials(tested, evaluation.trials), scorer.adapted
        own = read_table(path)[PLAIN].to_numpy()
        tested_rows = assessment.transfer_rows(system, own, transferred, evaluation)
        rows += (row | {"adapted": adapted} for row in tested_rows)
    write_rows(rows, out, trained_on=trained_on, model=NAME)


def look_up_sides(
    model: Path,
    texts: list[Path],
    systems: list[str],
    sides: Path,
    fitted_on: str,
    variant: str,
    skip_turns: int,
    out: Path,
    adapts: bool = True,
    keeping_crosstalk: tuple[str, ...] = (),
) -> None:
    """With one system's model, search for its test sides among every system's, and the reverse."""
    fitted, all_sides, tables = Idiolect.read(model), read_table(sides), []
    if not fitted.space:
        return write_table(pl.DataFrame(), out)

    def read(system: str) -> Sides:
        text, drops_echoes = texts[systems.index(system)], system not in keeping_crosstalk
        return read_test_sides(text, all_sides, skip_turns, drops_echoes)

    def embed(speech: Sides) -> Embedded:
        rows = all_sides.filter(pl.col("index").is_in(list(speech)))
        return rows, scorer.embed(list(speech.values()), pool=False)

    scorer = _scorer(fitted, own_speech := read(fitted_on), adapts)
    own = embed(own_speech)
    for system in systems:
        embedded = {fitted_on: own, system: own if system == fitted_on else embed(read(system))}
        for enrolled, tested in dict.fromkeys([(fitted_on, system), (system, fitted_on)]):
            names = {"variant": variant, "enrolled_on": enrolled, "tested_on": tested}
            labels = [pl.lit(value).alias(column) for column, value in names.items()]
            labels += [
                pl.lit(fitted_on).alias("fitted_on"),
                pl.lit(scorer.adapted).alias("adapted"),
            ]
            for hits in look_up(scorer, embedded[enrolled], embedded[tested], enrolled != tested):
                tables.append(hits.with_columns(*labels))
    write_table(pl.concat(tables) if tables else pl.DataFrame(), out)


def split_sides(
    text: Path,
    system: str,
    adapts: bool,
    resampling: Resampling,
    out: Path,
    model: Path | None = None,
    drops_echoes: bool = True,
) -> None:
    """Search for one half of each side by the other. `model` is a borrowed one, if any."""
    fitted = Idiolect.read(model) if model else None
    row = split_side_rates(read_table(text, TEXT), fitted, adapts, resampling, drops_echoes)
    write_rows(filter(None, [row]), out, system=system)


def rate_linkage(
    found: list[Path], resampling: Resampling, quotes: bool, linkage: Path, exposed: Path
) -> None:
    """Tabulate how often a side's speaker was identified, and which speakers most often."""
    hits = read_tables(found)
    write_table(linkage_rates(hits, resampling) if len(hits) else pl.DataFrame(), linkage)
    write_table(most_exposed(hits, not quotes) if len(hits) else pl.DataFrame(), exposed)


def screen_turns(
    model: Path,
    examples: Path,
    estimators: list[Path],
    sides: Path,
    trials: Path,
    system: str,
    testing: EvaluationSettings,
    out: Path,
    adapts: bool = True,
) -> None:
    """Rescore one recogniser's test trials, with turns predicted bad dropped or down-weighted."""
    from talkprint.quality.estimator import SystemEstimators  # here, to spare the other steps
    from talkprint.quality.review import screening_labels

    test_sides = read_table(sides).filter(split="test").select("index", *SIDE)
    turns = read_table(examples).join(test_sides, on=SIDE).sort("call", "position")
    turns = turns.filter(pl.int_range(pl.len()).over("index") >= testing.skip_turns)
    usable = (SystemEstimators.read(path).best_for(turns) for path in estimators)
    if turns.is_empty() or not (estimator := next(filter(None, usable), None)):
        return write_rows([], out)
    turns, tau = screening_labels(turns, estimator)
    evaluation, seed = testing.evaluation(trials, sides), testing.resampling.seed
    labelled = turns.select("index", "text", "expected_wer", "good")
    rows = assessment.screening_rows(Idiolect.read(model), adapts, labelled, evaluation, seed)
    write_rows((row | {"tau": tau} for row in rows), out, system=system)
