"""The steps of quality estimation that run pretrained models."""

from pathlib import Path

import polars as pl

from talkprint.asr.shard import read_shard
from talkprint.config import Device
from talkprint.pretrained.records import FetchedModel
from talkprint.quality.acoustic_analysis import AcousticAnalyser
from talkprint.quality.acoustics import Alphabet
from talkprint.quality.feature_extraction import extract_features
from talkprint.quality.turn_alignment import fill_missing_times
from talkprint.storage.tables import TURN, read_metadata, read_table, write_table


def analyse_acoustics(
    calls: Path,
    turns: Path,
    scope: Path,
    aligner: Path,
    device: Device,
    shard: int,
    size: int,
    cache: Path,
    out: Path,
) -> None:
    """Compute the acoustic features of one shard of calls."""
    segments = read_shard(calls, turns, scope, shard, size)
    analyser = AcousticAnalyser(FetchedModel.read(aligner), device, cache)
    acoustics, metadata = analyser.analyse(segments, f"analysing audio, shard {shard}")
    write_table(acoustics, out, **metadata)


def extract_shard_features(
    transcript: Path, acoustics: Path, language_model: Path, cache: Path, out: Path
) -> None:
    """Extract one system's features for one shard of calls."""
    turns, rows, metadata = read_table(transcript), read_table(acoustics), read_metadata(acoustics)
    features, seconds = rows.select(TURN), 0.0
    if len(rows):
        model, alphabet = FetchedModel.read(language_model), Alphabet(**metadata["alphabet"])
        label = f"extracting features of {out.parent.name}"
        features, seconds = extract_features(turns, rows, alphabet, model, cache, label)
    write_table(
        features,
        out,
        audio_seconds=rows["duration"].sum(),
        shared_cpu_seconds=metadata["cpu_seconds"],
        own_cpu_seconds=seconds,
    )


def extract_recording_features(
    transcript: Path,
    aligner: FetchedModel,
    language_model: FetchedModel,
    cache: Path,
    out: Path,
) -> None:
    """Extract the features of one recording's turns, after aligning any that have no times."""
    analyser = AcousticAnalyser(aligner, "cpu", cache)
    channels = read_table(transcript).partition_by("channel")
    turns = pl.concat(fill_missing_times(turns, analyser) for turns in channels).sort("position")
    acoustics, _ = analyser.analyse(turns, "analysing audio")
    alphabet, label = analyser.aligner.alphabet, "extracting features"
    features, _ = extract_features(turns, acoustics, alphabet, language_model, cache, label)
    write_table(turns.join(features, on=TURN, maintain_order="left"), out)
