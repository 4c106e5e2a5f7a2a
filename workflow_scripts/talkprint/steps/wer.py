"""Score transcripts against the reference."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polars as pl

import talkprint.text.english.standard  # noqa: F401 (slow to load, so the warm server does it once)
from talkprint.config import FloorSettings, WerSettings
from talkprint.corpus.metadata_table import FACTS, read_metadata_table
from talkprint.corpus.scope import sample_by_words
from talkprint.stats import Resampling
from talkprint.storage.tables import (
    MARKS,
    PLAIN,
    SIDE,
    TEXT,
    read_metadata,
    read_table,
    read_tables,
    read_turns,
    write_rows,
    write_table,
)
from talkprint.text.floors import FLOORS, floor_turns
from talkprint.text.languages import script_note, unit_of
from talkprint.text.normalize import MASK
from talkprint.wer.call import Call
from talkprint.wer.counts import count_calls
from talkprint.wer.error_analysis import ErrorAnalysis
from talkprint.wer.groupings import NOISE, Grouping, groupings
from talkprint.wer.groups import group_rates
from talkprint.wer.pairing import calls_of, paired_turns
from talkprint.wer.ranking import ranking
from talkprint.wer.rates import error_rates, formatting_errors, pooled


def scored_pairs(
    reference: Path, hypothesis: Path, scope: Path, word_times: bool = False
) -> pl.DataFrame:
    scored = read_table(scope).filter("scored")
    words = ["words"] if word_times else []
    reference_turns = read_turns(reference, *MARKS, *words).join(scored, on="call", how="semi")
    if {"ignored_spans", "passages"} & {*reference_turns.columns}:
        words = ["words"]
    return paired_turns(reference_turns, read_turns(hypothesis, *words), word_times)


def sample_calls(reference: Path, scope: Path, words: int | None, seed: int, out: Path) -> None:
    """Write the scope again, cut down to the calls on which the costly breakdowns are made."""
    calls = read_table(scope)
    scored = read_table(reference, TEXT).join(calls.filter("scored"), "call", "semi")
    if (chosen := sample_by_words(scored, words, seed)) is not None:
        calls = calls.with_columns(pl.col("scored", "needed") & pl.col("call").is_in(chosen))
    write_table(calls, out, sampled_calls=chosen and len(chosen))


def sampled_calls(sample: Path | None) -> int | None:
    """Return the size of the sample, or None if it holds all calls."""
    return read_metadata(sample)["sampled_calls"] if sample else None


def score_wer(
    reference: Path,
    hypothesis: Path,
    scope: Path,
    system: str,
    variant: str,
    resampling: Resampling,
    pooled: Path,
    by_call: Path,
    settings: WerSettings,
    language: str | None = None,
) -> None:
    """Count one transcript's word errors in each call, and pool them."""
    # Only the paper's normaliser keeps <mask> as a word.
    normalizer = settings.normalizer if variant == PLAIN else "paper"
    collar = settings.collar if variant == PLAIN else None  # a masked view has no times
    pairs = scored_pairs(reference, hypothesis, scope, word_times=collar is not None)
    unit = unit_of(language)
    counts = count_calls(pairs, f"WER of {system}", normalizer, settings.scorer, language, collar)
    note = None if language else script_note(pairs["reference"].filter(pairs["reference"] != ""))
    row = error_rates(counts, resampling) | {"unit": unit, "note": note}
    row["collar"] = None if row.get("tcp_errors") is None else collar
    write_rows([row], pooled, system=system, variant=variant)
    labels = pl.lit(system).alias("system"), pl.lit(variant).alias("variant")
    write_table(counts.select(*labels, pl.all(), unit=pl.lit(unit)), by_call)


def find_errors(
    reference: Path,
    hypothesis: Path,
    scope: Path,
    system: str,
    out: Path,
    calls: Path,
    by_call: Path,
    settings: WerSettings,
    quotes: bool,
    resampling: Resampling,
    worst: Path,
    breakdown: Path,
    counts: Path,
    formatting: Path,
    groups: Path,
    metadata: list[Path],
    noise: list[Path],
    sample: Path | None = None,
    language: str | None = None,
) -> None:
    """Find where one system's errors fall, and count them under the other normalisers."""
    pairs, unit = scored_pairs(reference, hypothesis, scope), unit_of(language)
    standard_errors: list[tuple[str, int]] = []

    def under_standard() -> Iterator[Call]:
        """Count these calls as they pass, so that they are normalised and aligned only once."""
        for call in calls_of(pairs, None, "standard", language=language):
            standard_errors.append((call.name, call.agnostic_errors))
            yield call

    scored = calls_of(pairs, f"errors of {system}", settings.normalizer, language=language)
    standard = None if settings.normalizer == "standard" else under_standard()
    analysis = ErrorAnalysis(scored, standard, language)
    sides = read_table(calls)
    splits = _groupings(sides, reference, metadata, noise, sampled_calls(sample) is not None)

    @cache
    def counted(name: str) -> pl.DataFrame:
        if name == settings.normalizer:
            return read_table(by_call).drop("system", "variant", "unit", "tcp_errors")
        if name == "standard":  # only formatting is judged by it, and that ignores speakers
            schema = {"call": pl.String, "agnostic_errors": pl.Int64}
            return pl.DataFrame(standard_errors, schema, orient="row")
        return count_calls(pairs, f"WER of {system}, {name}", name, settings.scorer, language)

    for path, rows in (
        (out, analysis.commonest(examples=True).iter_rows(named=True)),
        (worst, analysis.worst_turns()),
        (breakdown, analysis.breakdown(sides, resampling, not quotes)),
        (groups, group_rates(analysis.turn_counts, splits, resampling, None if quotes else sides)),
        (formatting, [formatting_errors(counted("paper"), counted("standard"), resampling)]),
    ):
        write_rows((row | {"unit": unit} for row in rows), path, system=system)
    labelled = (
        counted(name).with_columns(system=pl.lit(system), normalizer=pl.lit(name))
        for name in dict.fromkeys([settings.normalizer, "paper", "whisper"])
    )
    write_table(pl.concat(labelled), counts)


def _groupings(
    sides: pl.DataFrame, reference: Path, tables: list[Path], noise: list[Path], sampled: bool
) -> Iterator[Grouping]:
    ids = set(sides["call"])
    facts = [pl.DataFrame(schema=FACTS), *(read_metadata_table(table, ids) for table in tables)]
    # All of the reference is grouped, so that systems with different calls get the same groups.
    turns = read_turns(reference, "turn_columns").drop_nulls("text")
    for grouping in groupings(
        sides, turns, pl.concat(facts), read_tables(noise) if noise else None
    ):
        is_sampled = sampled and grouping.name == NOISE
        yield (
            grouping._replace(name=f"{NOISE}, in a sample of the calls") if is_sampled else grouping
        )


def rank_systems(
    counts: list[Path],
    turn_times: dict[str, str | None],
    resampling: Resampling,
    out: Path,
    segments: Path | None = None,
    language: str | None = None,
) -> None:
    """Rank the systems on their common calls, and note where each one's turn times came from.

    A system whose `turn_times` is null was given the study's segments.
    """
    scored, default = read_tables(counts), "reference"
    if segments:
        by_vad = read_table(segments).join(scored, on="call", how="semi")["by_vad"]
        if by_vad.any():
            default = "vad" if by_vad.all() else "partly vad"
    rows = (
        row | {"turn_times": turn_times[row["system"]] or default, "unit": unit_of(language)}
        for row in ranking(scored, resampling)
    )
    write_rows(rows, out)


def count_content(
    content: Path, style: Path, scope: Path, system: str, resampling: Resampling, out: Path
) -> None:
    """Measure the share of content words in one transcript."""
    masks = pl.col("text").str.count_matches(MASK, literal=True).sum()
    calls = read_table(scope).filter("scored").select("call")
    for name, path in (("content", content), ("style", style)):
        calls = calls.join(read_table(path).group_by("call").agg(masks.alias(name)), on="call")
    calls = calls.with_columns(words=pl.col("content") + pl.col("style"))
    row = pooled(calls, "content", "words", resampling).columns("content_share")
    totals = {f"{name}_words": calls[name].sum() for name in ("content", "style")}
    write_rows([row | totals | {"calls": len(calls)}], out, system=system)


def make_floors(
    reference: Path,
    sides: Path,
    floors: FloorSettings,
    skip_turns: int,
    resampling: Resampling,
    view: Path,
    table: Path,
    language: str | None = None,
) -> None:
    """Write the reference under every floor, and score the first floor as a hypothesis."""
    turns, members = read_table(reference, TEXT), read_table(sides)
    used = turns.join(members.filter(pl.col("split") != "val"), on=SIDE, how="semi")
    views = {name: floor_turns(used, floor, floors, skip_turns) for name, floor in FLOORS.items()}
    write_table(pl.concat(v.with_columns(variant=pl.lit(name)) for name, v in views.items()), view)

    tested = turns.join(members.filter(split="test"), on=SIDE, how="semi")
    # Floors number each side's turns anew; cpWER joins a side's words, so it does not matter.
    counts = count_calls(paired_turns(tested, views["r"]), "WER of the floor", language=language)
    wer = pooled(counts, "errors", "words", resampling).columns("cpwer") | {"calls": len(counts)}
    rows = [{"variant": name, "keeps": floor.keeps} for name, floor in FLOORS.items()]
    write_rows([rows[0] | wer, *rows[1:]], table)
