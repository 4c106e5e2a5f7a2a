"""Measure an anonymised copy: what an attacker still finds, and what a reader has lost."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from talkprint.anonymization import attacks, usefulness
from talkprint.anonymization.annotation import with_annotations
from talkprint.attribution.idiolect import NAME, OTHER_CALLS
from talkprint.attribution.idiolect.model import Idiolect
from talkprint.attribution.probes import load_probes
from talkprint.attribution.vectors import Vectors
from talkprint.config import AttributionModel
from talkprint.stats import Floats, Resampling
from talkprint.steps.attribution import EvaluationSettings, read_prober
from talkprint.storage.tables import (
    PLAIN,
    TEXT,
    TURN,
    read_table,
    read_tables,
    write_rows,
)

SHOWN_HABITS = 15
Attack = tuple[str, pl.DataFrame, Floats]  # its method, its hits, and its scores of the test trials


def _write_attacks(
    found: list[Attack],
    testing: EvaluationSettings,
    trials: Path,
    sides: Path,
    quotes: bool,
    risk: Path,
    exposed: Path,
    **labels: str,
) -> None:
    evaluation = testing.evaluation(trials, sides)
    rates = (
        {"method": method}
        | attacks.top1_rate(hits, testing.resampling)
        | attacks.verification(scores, evaluation)
        for method, hits, scores in found
    )
    write_rows(rates, risk, **labels)
    speakers = (
        {"method": m} | row for m, hits, _ in found for row in attacks.exposed(hits, quotes)
    )
    write_rows(speakers, exposed, **labels)


def attack_with_idiolect(
    fitted: Path,
    links: Path,
    scores: Path,
    trials: Path,
    sides: Path,
    system: str,
    original: str | None,
    testing: EvaluationSettings,
    quotes: bool,
    risk: Path,
    exposed: Path,
    habits: Path,
) -> None:
    """Gather idiolect's searches of one transcript: in itself, and in its `original`."""
    hits, scored = read_table(links), read_table(scores)[PLAIN].to_numpy()
    pools = {"fitted": (system, scored), "originals": (original, scored * np.nan)}
    found = [
        (method, hits.filter(match=OTHER_CALLS, tested_on=system, enrolled_on=pool), values)
        for method, (pool, values) in pools.items()
        if pool and len(hits)
    ]
    _write_attacks(found, testing, trials, sides, quotes, risk, exposed, system=system, model=NAME)
    rows = []
    if space := Idiolect.read(fitted).space:
        heaviest = np.argsort(-space.scales, kind="stable")[:SHOWN_HABITS]
        rows = [
            {"habit": space.vocabulary.describe(n), "weight": float(space.scales[n] ** 2)}
            for n in heaviest
        ]
    write_rows(rows, habits, system=system)


def attack_with_vectors(
    vectors: Path,
    trials: Path,
    sides: Path,
    system: str,
    model: AttributionModel,
    testing: EvaluationSettings,
    quotes: bool,
    risk: Path,
    exposed: Path,
    probes: Path | None = None,
    probed: Path | None = None,
) -> None:
    """Search one transcript by a model's cosine, and by each of its probes."""
    embedded = Vectors.from_table(read_table(vectors))
    scorers: dict[str, attacks.Scorer] = {"cosine": embedded.cosines}
    if probes and probed:
        prober = read_prober(model, [probed], sides, testing.skip_turns)
        for difficulty, probe in load_probes(probes)[0].items():
            scorers[f"{difficulty} probe"] = partial(prober.score, probe)
    pool = read_table(sides).filter(pl.col("index").is_in(embedded.sides.tolist()))
    tested, seed = read_table(trials).filter(split="test"), testing.resampling.seed
    found = [
        (method, attacks.search(score, pool, seed), score(tested))
        for method, score in scorers.items()
        if len(pool)
    ]
    labels = {"system": system, "model": model.name}
    _write_attacks(found, testing, trials, sides, quotes, risk, exposed, **labels)


def measure_usefulness(
    source: Path,
    rewritten: Path,
    annotations: list[Path],
    calls: Path,
    system: str,
    resampling: Resampling,
    out: Path,
    moved: bool = False,
    similarity: Path | None = None,
) -> None:
    copied = read_table(rewritten, TEXT).rename({"text": "copy"})
    turns = read_table(source, TEXT).join(copied, on=TURN).sort(TURN)
    annotated = with_annotations(turns, read_tables(annotations))
    rows = [
        *usefulness.words_kept(annotated, resampling, moved),
        *usefulness.topic_accuracy(turns, read_table(calls), resampling),
        *(usefulness.mean_similarity(read_table(similarity), resampling) if similarity else ()),
    ]
    write_rows(rows, out, system=system)
