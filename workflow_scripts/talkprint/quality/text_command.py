"""Judge several systems' transcript files by each other, with no audio and no reference."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from talkprint.config import QualitySettings
from talkprint.consensus.files import read_systems
from talkprint.errors import UserError, suggest
from talkprint.quality.review import TWO_SYSTEMS, choose_tau, warnings_of
from talkprint.quality.text_examples import TextExamples, share_turns
from talkprint.quality.text_quality import TextEstimator, TextEstimators
from talkprint.storage.tables import Row
from talkprint.text.normalizers import normalizer_for
from talkprint.wer.score import printable

SHOWN_TURNS = 20


@dataclass(frozen=True)
class TextReport:
    trained_on: str
    synthetic: bool  # whether it was trained on synthetic calls
    tau: float | None
    systems: list[Row]  # best first
    turns: list[Row]  # worst first
    notes: list[str]

    def as_json(self) -> str:
        return json.dumps(vars(self), indent=2)

    def as_text(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        width = max(len("System"), *(len(row["name"]) for row in self.systems))
        yield f"{'System':<{width}}  Estimated WER  Bad turns"
        for row in self.systems:
            rate = "–" if row["estimated_wer"] is None else f"{row['estimated_wer']:.1%}"
            bad = "–" if self.tau is None else f"{row['bad_turns']:,} of {row['turns']:,}"
            yield f"{row['name']:<{width}}  {rate:>13}  {bad}"
        yield ""
        yield f"{'System':<{width}}   Expected WER  Call: text"
        for turn in self.turns[:SHOWN_TURNS]:
            time = "" if turn["start"] is None else f", at {turn['start']:.1f} s"
            text = " ".join(turn["text"].split()) or "(nothing)"
            wer = turn["expected_wer"]
            yield f"{turn['system']:<{width}}  {wer:>13.0%}  {turn['call']}{time}: {text}"
        yield ""
        if len(self.turns) > SHOWN_TURNS:
            yield f"These are the worst {SHOWN_TURNS} of {len(self.turns):,}; --json lists all."
        if self.tau is None:
            yield "There were too few good or bad turns to learn labels from."
        else:
            yield f"Bad means a WER above {self.tau:g}."
        yield f"Trained on: {self.trained_on}{' (synthetic calls)' * self.synthetic}."
        yield from self.notes


def judge_texts(
    paths: Sequence[Path],
    study: Path | None = None,
    system: str | None = None,
    tau: float | None = None,
    normalizer: str | None = None,
    language: str | None = None,
) -> TextReport:
    """Use the study's estimator, or with no study, fit one to these systems' consensus."""
    if tau is not None and not 0 <= tau < 1:
        raise UserError(f"--tau is {tau:g}. Give a WER as a fraction below 1, such as 0.4.")
    saved = TextEstimators.of_study(study) if study else None
    normalizer = normalizer or (saved.normalizer if saved else "standard")
    language = language or (saved.language if saved else None)
    normalizer_for(normalizer, language)  # refuse either before any file is read
    transcripts = read_systems(paths)
    if system is not None and system not in transcripts:
        raise UserError(f'--system "{system}" is not under --text. {suggest(system, transcripts)}')
    examples = TextExamples.of(transcripts, normalizer, language, share_turns(transcripts))
    if saved:
        source = saved.lent()
    else:
        settings = QualitySettings() if tau is None else QualitySettings(tau=[tau])
        source = TextEstimator.on_stand_in(examples, examples.table, settings, seed=0)
    if not source.estimator or examples.table.is_empty():
        raise UserError(
            f"{study} has no estimator for text ({source.obstacle}). Leave out --study."
            if saved and not source.estimator
            else "The systems have too little text in common to judge. Give more, or longer, calls."
        )
    tau = choose_tau(source.estimator, tau if saved else None)

    rows, lists = [], []
    for name in [system] if system else transcripts:
        if len(turns := examples.table.filter(system=name).with_columns(unit="call")):
            judged = source.apply(turns)
            row, listed = judged.pooled_wer(), judged.worst_first(tau)
            rows.append({"name": name} | row | {"bad_turns": (listed["label"] == "bad").sum()})
            lists.append(listed.select(pl.lit(name).alias("system"), pl.exclude("tau")))
    if not rows:
        raise UserError(f"No other system has text for the calls of {system}. Add one that has.")
    worst = pl.concat(lists).sort("expected_wer", descending=True, maintain_order=True)
    return TextReport(
        source.trained_on,
        bool(saved and saved.synthetic),
        tau,
        sorted(rows, key=lambda row: row["estimated_wer"] or 0),
        worst.with_columns(pl.col("expected_wer", "p_good").round(4)).to_dicts(),
        [*([TWO_SYSTEMS] if len(transcripts) == 2 else []), *warnings_of(rows, "name")],
    )
