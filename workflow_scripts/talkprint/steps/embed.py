"""Embed the sides of one split's trials, in one view of one transcript, with one model."""

from pathlib import Path

import polars as pl

from talkprint.attribution import KINDS
from talkprint.attribution.embedding import embed_sides, load_encoder, sides_of_trials
from talkprint.attribution.models import utterances
from talkprint.config import AttributionModel, Device
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.tables import read_table, write_table
from talkprint.text.floors import FLOORS, FLOORS_VIEW


def main(
    text: Path,
    sides: Path,
    trials: Path,
    system: str,
    view: str,
    split: str,
    model: AttributionModel,
    skip_turns: int,
    out: Path,
    device: Device = "cpu",
    weights: Path | None = None,
) -> None:
    all_sides = read_table(sides)
    needed = sides_of_trials(read_table(trials).filter(split=split), all_sides)
    train = all_sides.clear() if KINDS[model.kind].neural else all_sides.filter(split="train")
    folder = weights and FetchedModel.read(weights).path
    encoder = load_encoder(model.kind, folder, device, int8=model.cpu_precision == "auto")

    turns = read_table(text)
    tables, truncation = [], []
    for variant in FLOORS if view == FLOORS_VIEW else [view]:
        variant_turns = turns.filter(variant=variant) if view == FLOORS_VIEW else turns
        texts, train_texts = (utterances(variant_turns, s, skip_turns) for s in (needed, train))
        label = f"{model.name} on {system}, {variant}, {split}"
        vectors, truncated = embed_sides(encoder, texts, train_texts, label)
        tables.append(vectors.to_table().with_columns(variant=pl.lit(variant)))
        truncation.append({"variant": variant} | truncated)
    write_table(pl.concat(tables), out, truncation=truncation)
