"""The steps that run a part-of-speech tagger."""

from pathlib import Path

import polars as pl

from talkprint.pretrained.records import FetchedModel
from talkprint.progress import progress
from talkprint.quality.features.tags import tag_ids
from talkprint.storage.tables import ANNOTATIONS, TEXT, TURN, read_table, read_turns, write_table
from talkprint.text.entities import find_entities
from talkprint.text.masking import (
    MASK_CONTENT,
    MASK_STYLE,
    TEXTS_PER_BATCH,
    mask_both_ways,
    tagger_input,
)
from talkprint.text.taggers import TAGGERS, load_spacy


def mask(
    transcript: Path,
    scope: Path,
    tagger: str,
    content: Path,
    style: Path,
    model: Path | None = None,
    language: str = "en",
) -> None:
    """Mask one transcript's content words, and then its style words."""
    needed = read_table(scope).filter("needed")
    turns = read_table(transcript, TEXT).drop_nulls("text").join(needed, on="call", how="semi")
    tag = TAGGERS[tagger](model and FetchedModel.read(model).path, language)
    masked = mask_both_ways(turns["text"].to_list(), tag, f"tagging {transcript.stem}")
    for variant, path in ((MASK_CONTENT, content), (MASK_STYLE, style)):
        write_table(turns.with_columns(text=pl.Series(masked[variant], dtype=pl.String)), path)


def tag_entities(reference: Path, scope: Path, out: Path) -> None:
    """Find the names in the scored turns of the reference, unless the corpus has tagged them."""
    scored = read_table(scope).filter("scored")
    turns = read_turns(reference, "entities").drop_nulls("text").join(scored, "call", "semi")
    turns = turns.clear() if "entities" in turns else turns
    texts = turns["text"].unique(maintain_order=True).to_list()  # short turns recur
    found = find_entities(progress(texts, "finding names", "turns"))
    by_text = dict(zip(texts, found, strict=False))  # with no texts, spaCy is never loaded
    entities = pl.Series([by_text[text] for text in turns["text"]], dtype=ANNOTATIONS["entities"])
    write_table(turns.select(TEXT).with_columns(entities=entities), out)


def tag_words(transcript: Path, out: Path) -> None:
    """Tag the parts of speech in each turn of one transcript."""
    turns, tag = read_table(transcript, TEXT), load_spacy(None)
    batches = list(turns.iter_slices(TEXTS_PER_BATCH))
    tags = [
        tag_ids([part for _, part in tagged])
        for batch in progress(batches, f"tagging {transcript.stem}", "batches")
        for tagged in tag([tagger_input(text) for text in batch["text"]])
    ]
    write_table(turns.select(*TURN, tags=pl.Series(tags, dtype=pl.List(pl.UInt8))), out)
