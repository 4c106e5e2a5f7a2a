"""Let a language model propose rewrites of an anonymised copy's sentences."""

from pathlib import Path

import polars as pl

from talkprint.anonymization.rewriter import Rewriter
from talkprint.config import Device
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.tables import read_table, write_table


def main(
    draft: Path, model: Path, out: Path, device: Device = "cpu", shard: int = 0, shards: int = 1
) -> None:
    """Rewrite one share of the sentences. The model sees them only after they were anonymised."""
    sentences = read_table(draft)["sentence"].gather_every(shards, shard).to_list()
    pairs = list(Rewriter(FetchedModel.read(model), device).rewrite(sentences))
    schema = {"sentence": pl.String, "rewrite": pl.String}
    write_table(pl.DataFrame(pairs, schema=schema, orient="row"), out)
