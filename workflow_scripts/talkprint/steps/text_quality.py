"""Fit, test and apply the quality estimators that need only text."""

from pathlib import Path

import polars as pl

from talkprint.config import QualitySettings
from talkprint.quality.examples import scored_split, with_splits
from talkprint.quality.review import REFERENCED
from talkprint.quality.text_examples import TextExamples, share_turns
from talkprint.quality.text_quality import TextEstimators, fit_text_estimators, most_able
from talkprint.stats import Resampling
from talkprint.storage.tables import Row, read_table, read_turns, write_rows, write_table
from talkprint.text.normalizers import normalizer_for


def judge_text(
    sources: list[Path],
    reference: Path,
    calls: Path,
    borrowed: Path | None,
    study: str,
    synthetic: bool,
    normalizer: str,
    language: str | None,
    same_turns: bool,
    quotes: bool,
    settings: QualitySettings,
    resampling: Resampling,
    scores: Path,
    estimates: Path,
    review: Path,
    estimators: Path,
    stand_in: Path,
) -> None:
    """`same_turns` says that all systems are known to have the same turns."""
    systems = {path.stem: read_table(path) for path in sources}
    examples = TextExamples.of(systems, normalizer, language, same_turns or share_turns(systems))
    errors = examples.true_errors(read_turns(reference), normalizer_for(normalizer, language))
    turns = with_splits(examples.table.hstack(errors), read_table(calls))
    own = fit_text_estimators(examples, turns, settings, resampling.seed)
    TextEstimators(
        study=study, synthetic=synthetic, normalizer=normalizer, language=language, fitted=own
    ).write(estimators)
    write_table(examples.drawn_reference(resampling.seed), stand_in)

    conditions = {"stand-in" if source.stand_in else "homogeneous": source for source in own}
    if borrowed:
        conditions = {"heterogeneous": TextEstimators.read(borrowed).lent()} | conditions
    by_preference = sorted(conditions.values(), key=lambda source: source.stand_in)
    reviewer = most_able(by_preference)
    accuracies, rates, lists = list[Row](), list[Row](), [pl.DataFrame()]
    for system in systems:
        heard = turns.filter(system=system)
        parts = {"test": scored_split(heard, "test"), "no-reference": heard.filter(~REFERENCED)}
        for condition, source in sorted(conditions.items(), key=lambda c: c[1] is not reviewer):
            labels = {"system": system, "trained_on": source.trained_on}
            for name, part in parts.items():
                if part.is_empty():
                    continue
                judged = source.apply(part)
                wrong, words = part.select("errors", "words").sum().row(0)
                truth = {"true_wer": wrong / words if words else None, "note": source.obstacle}
                rates.append(labels | {"calls": name} | judged.pooled_wer() | truth)
                if name == "test":
                    rows = judged.accuracies(settings, resampling)
                    accuracies += (labels | {"condition": condition} | row for row in rows)
                elif source is reviewer and len(listed := judged.worst_first()):
                    lists.append(listed.select(pl.lit(system).alias("system"), pl.all()))
    write_rows(accuracies, scores)
    write_rows(rates, estimates)
    worst = pl.concat(lists, how="diagonal_relaxed")
    worst = worst.rename({} if examples.whole_turns else {"position": "passage"}, strict=False)
    hidden = ["position"] if quotes else ["position", "text"]
    write_table(worst.drop(hidden, strict=False), review)
