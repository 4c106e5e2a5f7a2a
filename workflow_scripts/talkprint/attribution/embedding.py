"""Embed the sides that the trials need, in each variant of a transcript."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from talkprint.attribution import KINDS
from talkprint.attribution.models import Embedding, Encoder, Utterances
from talkprint.attribution.vectors import Vectors
from talkprint.config import Device


def load_encoder(kind: str, folder: Path | None, device: Device, int8: bool = True) -> Encoder:
    load = importlib.import_module(KINDS[kind].module).load
    return load(folder, device, int8) if KINDS[kind].has_network else load(folder, device)


def sides_of_trials(trials: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    used = np.union1d(trials["first"], trials["second"])
    return sides.filter(np.isin(sides["index"], used))


def embed_sides(
    encoder: Encoder, sides: Utterances, train: Utterances, label: str
) -> tuple[Vectors, dict[str, Any]]:
    """Return a vector for each side, and counts of what the model's token limit truncated."""
    embedding = encoder.embed(list(sides.values()), list(train.values()), label)
    if embedding is None:
        return Vectors.of([], np.zeros((0, 1))), {}
    return Vectors.of(sides, embedding.values), _truncation(embedding)


def _truncation(embedding: Embedding) -> dict[str, Any]:
    if embedding.tokens is None or embedding.limit is None:
        return {}
    excess = np.maximum(embedding.tokens - embedding.limit, 0)
    return {
        "token_limit": embedding.limit,
        "utterances": len(excess),
        "utterances_cut": int(np.count_nonzero(excess)),
        "tokens": int(embedding.tokens.sum()),
        "tokens_cut": int(excess.sum()),
    }
