"""Find the names of people and organisations in English text, with spaCy's tagger."""

import re
from collections.abc import Iterable, Iterator

from talkprint.storage.tables import Row
from talkprint.text.spacy_pipelines import load_pipeline

CLASSES = {"PERSON": "names", "ORG": "organisations"}
_UNUSED = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
_TAG = re.compile(r"\[[^\[\]]*\]|<[^<>\s]*>")


def find_entities(texts: Iterable[str]) -> Iterator[list[Row]]:
    """Yield each text's entities, as `storage.tables.ENTITY` has them."""
    pipeline = load_pipeline(_UNUSED)
    blanked = (_TAG.sub(lambda tag: " " * len(tag[0]), text) for text in texts)
    for document in pipeline.pipe(blanked, batch_size=256):
        yield [
            {"class": CLASSES[found.label_], "first": found.start_char, "last": found.end_char}
            for found in document.ents
            if found.label_ in CLASSES
        ]
