"""Rank several sets of transcript files against one reference, outside a study."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from talkprint.errors import UserError
from talkprint.formats.transcripts.shelf import Shelf
from talkprint.stats import Resampling
from talkprint.storage.tables import Row
from talkprint.wer.measures import AGNOSTIC_WER
from talkprint.wer.ranking import FEW_CALLS, rank_by
from talkprint.wer.score import Score, ScoreOptions, printable, score_calls
from talkprint.wer.shell_patterns import refuse_expanded_pattern
from talkprint.wer.transcript_files import open_path_or_pattern
from talkprint.wer.wording import in_unit, listed

Interval = tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class RankedScore(Score):
    """A system's `Score` on all of its calls, and its place on the calls that all systems have.

    `wer` is its speaker-agnostic WER on those calls, and `behind` is its gap to the best system.
    The 95% intervals come from resampling calls, so there are none for one call.
    """

    name: str
    rank: int
    wer: float
    interval: Interval
    behind: float | None
    behind_interval: Interval
    p_holm: float | None


@dataclass(frozen=True)
class Ranking:
    """The systems in the order given, and the `calls` and `words` that they were ranked on."""

    systems: list[RankedScore]
    calls: int
    words: int

    def as_json(self) -> str:
        return json.dumps(self, default=vars, indent=2)

    def as_text(self) -> str:
        ranked = sorted(self.systems, key=lambda system: system.rank)
        lines = [
            line
            for system in ranked
            if system.differences
            for line in (printable(f"{system.name}:"), *system.difference_lines(), "")
        ]
        legend = (in_unit(line, ranked[0].unit) for line in self._legend())
        return "\n".join([*lines, *_table(ranked), "", *legend, *_notes(ranked)])

    def _legend(self) -> Iterator[str]:
        yield (
            f"Ranked by word errors (speaker-agnostic WER) on {self.words:,} words in the "
            f"{self.calls:,} call(s) that all have; normalizer: {self.systems[0].normalizer}."
        )
        if any(_whole_cpwer(system) is not None for system in self.systems):
            yield "cpWER also counts words given to the wrong speaker."
            if any(len(system.by_call) > self.calls for system in self.systems):
                yield "It covers all of a system's calls, even those that other systems lack."
        if any(_whole_tcpwer(system) is not None for system in self.systems):
            collar = self.systems[0].collar
            yield f"tcpWER also counts words that are over {collar:g} s out of place."
        if any(system.terms for system in self.systems):
            if any(len(system.by_call) > self.calls for system in self.systems):
                yield "Terms are counted in all of a system's calls, so the totals can differ."
            yield "To see what each term became, score one system alone."
        if self.systems[0].normalizer == "paper":
            yield "OK for okay and 45 for forty five count as errors; try --normalizer standard."
        if self.calls == 1:
            yield "Confidence intervals need at least two calls."
            return
        yield "Brackets hold 95% intervals. A gap is beyond chance if its interval excludes zero."
        if self.calls < FEW_CALLS:
            yield f"With fewer than {FEW_CALLS} calls, only a large gap can be told from chance."


def _whole_cpwer(score: Score) -> float | None:
    """A cpWER on only some of a system's calls would mislead beside the other rates."""
    return score.cpwer if score.calls == len(score.by_call) else None


def _whole_tcpwer(score: Score) -> float | None:
    return score.tcpwer if score.tcp_words == score.agnostic_words else None


def _of(*counts: int | None) -> str:
    return " of ".join(f"{count:,}" for count in counts if count is not None)


def _table(ranked: list[RankedScore]) -> Iterator[str]:
    def estimate(value: float | None, interval: Interval, style: str) -> str:
        bounds = f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
        return "" if value is None else f"{value:{style}}{bounds}"

    def p_value(p: float | None) -> str:
        return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"

    columns = {
        "Rank": [str(s.rank) for s in ranked],
        "System": [printable(s.name) for s in ranked],
        "Word errors (WER)": [estimate(s.wer, s.interval, ".2%") for s in ranked],
        "Gap to best": [estimate(s.behind, s.behind_interval, "+.2%") for s in ranked],
        "p (Holm)": [p_value(s.p_holm) for s in ranked],
        "With speaker errors (cpWER)": [estimate(_whole_cpwer(s), None, ".2%") for s in ranked],
        "With time errors (tcpWER)": [estimate(_whole_tcpwer(s), None, ".2%") for s in ranked],
        "Terms missed": [_of(s.terms_missed, s.terms) for s in ranked],
        "False hits": [_of(s.terms_false_hits) for s in ranked],
    }
    shown = [[in_unit(name, ranked[0].unit), *own] for name, own in columns.items() if any(own)]
    padded = ([cell.ljust(max(map(len, column))) for cell in column] for column in shown)
    return ("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _notes(ranked: list[RankedScore]) -> Iterator[str]:
    """Yield each note once, after the systems that it is about unless that is all of them."""
    for note in dict.fromkeys(note for system in ranked for note in system.notes):
        names = [system.name for system in ranked if note in system.notes]
        yield printable(note if len(names) == len(ranked) else f"{listed(names)}: {note}")


def name_systems(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each after its folder or its file, with as much of its path as tells them apart."""
    whole = [path.parent.resolve() / path.name for path in paths]
    if twice := [path for path in whole if whole.count(path) > 1]:
        raise UserError(f"{twice[0]} is given twice. Give each hypothesis once.")

    def names_of(path: Path) -> list[str]:
        tails = [Path(*path.parts[first:]).as_posix() for first in range(len(path.parts))][::-1]
        if path.is_dir():
            return [path.name, path.name, path.name, *tails]
        short = path.parent.name if path.stem == "*" else path.stem
        return [short, path.parent.name, path.name, *tails]

    choices = list(map(names_of, whole))

    def first_unique(own: list[str]) -> str:
        for level, name in enumerate(own):
            rivals = (other[min(level, len(other) - 1)] for other in choices if other is not own)
            if name and name not in rivals:
                return name
        return own[-1]

    names = list(map(first_unique, choices))
    return dict(
        zip(names if len(set(names)) == len(names) else map(str, paths), paths, strict=True)
    )


def rank_files(reference_path: Path, paths: Mapping[str, Path], options: ScoreOptions) -> Ranking:
    if not paths:
        raise UserError("There is no hypothesis to rank. Give at least one.")
    reference = open_path_or_pattern(reference_path, shelf=(shelf := Shelf()))
    calls = {path: open_path_or_pattern(path, set(reference), shelf) for path in paths.values()}
    refuse_expanded_pattern(reference_path, reference, calls)
    scores = {
        name: score_calls(reference_path, reference, path, calls[path], options)
        for name, path in paths.items()
    }
    counts = pl.DataFrame(
        [call | {"system": name} for name, score in scores.items() for call in score.by_call],
        infer_schema_length=None,
    )
    rows = {row["system"]: row for row in rank_by(AGNOSTIC_WER, counts, Resampling())}
    if rows.keys() != scores.keys():
        raise UserError(
            f"No call of {reference_path} that has words is in every hypothesis, so they cannot be "
            "ranked. Leave out a hypothesis, or score each on its own."
        )
    systems = [_ranked_score(scores[name], rows[name]) for name in paths]
    any_row = rows[systems[0].name]
    return Ranking(systems, any_row["calls"], any_row["words"])


def _ranked_score(score: Score, row: Row) -> RankedScore:
    def interval(column: str) -> Interval:
        low, high = row[f"{column}_low"], row[f"{column}_high"]
        return None if low is None else (low, high)

    return RankedScore(
        **vars(score),
        **{column: row[column] for column in ("rank", "wer", "behind", "p_holm")},
        name=row["system"],
        interval=interval("wer"),
        behind_interval=interval("behind"),
    )
