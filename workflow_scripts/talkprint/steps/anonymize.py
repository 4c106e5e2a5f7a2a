"""Make a study's anonymised copy."""

import random
from pathlib import Path

import polars as pl

from talkprint.anonymization import rewrites
from talkprint.anonymization.annotation import with_annotations
from talkprint.anonymization.originals import of_corpus
from talkprint.anonymization.release import Release, write_folder
from talkprint.asr.backends.anonymized import AnonymizedSystem
from talkprint.config import CorpusSettings
from talkprint.errors import UserError
from talkprint.storage.files import atomic, content_digest, seed_of
from talkprint.storage.tables import TURNS, read_table, read_tables, write_table


def _release(
    source: Path,
    calls: Path,
    annotations: list[Path],
    system: str,
    settings: AnonymizedSystem,
    corpus: CorpusSettings,
    seed: int,
    pilot: Path | None,
) -> Release:
    turns = read_table(source).filter(pl.col("text").is_not_null().any().over("call"))
    if pilot:
        turns = turns.join(read_table(pilot).filter("needed"), on="call", how="semi")
    if turns.is_empty():
        raise UserError(f'config, systems.{system}.of: "{settings.of}" has no text. Name another.')
    originals = of_corpus(read_table(calls), turns.sort("call", "position"), corpus)
    # A rerun draws the same stand-ins, but nobody can repeat the draws without all of the original.
    rng = random.Random(content_digest(source) + str(seed_of(seed, system)))
    return Release.make(with_annotations(originals, read_tables(annotations)), settings, rng)


def draft(
    source: Path,
    calls: Path,
    annotations: list[Path],
    system: str,
    settings: AnonymizedSystem,
    corpus: CorpusSettings,
    seed: int,
    out: Path,
    pilot: Path | None = None,
) -> None:
    """Write the sentences for the rewriting model. `main` makes the very same draws again."""
    release = _release(source, calls, annotations, system, settings, corpus, seed, pilot)
    write_table(release.copy.draft(), out)


def main(
    source: Path,
    calls: Path,
    annotations: list[Path],
    system: str,
    settings: AnonymizedSystem,
    corpus: CorpusSettings,
    seed: int,
    transcript: Path,
    folder: Path,
    counts: Path,
    proposals: list[Path],
    pilot: Path | None = None,
) -> None:
    """Write the copy twice: under new ids to be sent, and under the study's ids to be measured."""
    release = _release(source, calls, annotations, system, settings, corpus, seed, pilot)
    spans = [release.counts()]
    if proposals:
        proposed = read_tables(proposals)
        release = release.rewritten(accepted := rewrites.accepted(proposed))
        spans.append(rewrites.counts(proposed, accepted))
    if earlier := release.write_private_files(settings):
        print(f"The key of an earlier copy was moved to {earlier}.")
    with atomic(folder) as scratch:
        write_folder(release, scratch)
    copy = release.copy.turns.with_columns(flag=pl.lit(None, pl.String)).select(*TURNS)
    write_table(copy, transcript, settings={"backend": settings.backend})
    write_table(
        pl.concat(spans, how="vertical_relaxed").select(pl.lit(system).alias("system"), pl.all()),
        counts,
    )
