"""Part-of-speech taggers. Each imports its library when loaded, in its own environment."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from talkprint.config.language_codes import base_language
from talkprint.errors import UserError
from talkprint.text.masking import Tagger, Tags
from talkprint.text.spacy_pipelines import load_pipeline

STANZA_PROCESSORS = "tokenize,pos"  # Stanza adds mwt, which splits contractions, where there is one


def tagger_language(code: str | None) -> str:
    """Return the name that Stanza and spaCy give to a study's language."""
    language, *subtags = (code or "en").split("-")
    traditional = "Hans" not in subtags and {"Hant", "TW", "HK", "MO"} & set(subtags)
    if language == "zh" and traditional:
        return "zh-hant"
    return {"no": "nb", "fil": "tl"}.get(language, language)


def load_spacy(folder: Path | None, language: str = "en") -> Tagger:
    # The parser stays: the model tells auxiliaries from main verbs by their dependencies.
    pipeline = load_pipeline(["ner", "lemmatizer"], folder)
    if language == "en":
        pipeline.tokenizer.infix_finditer = None  # keeps "uh-huh" whole
    elif pipeline.lang not in (base_language(language), "xx"):  # xx is multilingual
        raise UserError(
            f'{folder} is a spaCy pipeline for "{pipeline.lang}", but the study\'s language is '
            f'"{language}". Point tagger_model at a pipeline for that language.'
        )

    def tag(texts: list[str]) -> Iterator[Tags]:
        for document in pipeline.pipe(texts, batch_size=64):
            yield [(token.idx, token.pos_) for token in document]

    return tag


def load_stanza(folder: Path | None, language: str = "en") -> Tagger:
    import stanza

    try:
        pipeline = stanza.Pipeline(
            language,
            dir=str(folder),
            processors=STANZA_PROCESSORS,
            download_method=None,  # by default every start goes online
            tokenize_no_ssplit=True,
            use_gpu=False,
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f'{folder} holds no Stanza model for "{language}" ({error}). Point tagger_model at the '
            "folder that stanza.download filled, or remove that key to have it downloaded."
        ) from None

    def tag(texts: list[str]) -> Iterator[Tags]:
        for document in pipeline.bulk_process(texts) if texts else []:
            yield [pair for token in document.iter_tokens() for pair in _word_tags(token)]

    return tag


def _word_tags(token: Any) -> Iterator[tuple[int, str]]:
    """Place the words of a contraction by their lengths: only tokens have dependable offsets."""
    offset = token.start_char
    for word in token.words:
        yield min(offset, token.end_char - 1), word.upos
        offset += len(word.text)


TAGGERS = {"spacy": load_spacy, "stanza": load_stanza}
