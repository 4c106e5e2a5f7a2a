"""Tag each token with spaCy and two lexicons. All later rules read only what is stored here."""

import importlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from talkprint.anonymization.tokens import Token, Turn, tokenize
from talkprint.anonymization.word_lists import MONTHS, TITLES
from talkprint.progress import progress

TURNS_PER_BATCH = 2000
ANNOTATIONS = {  # a list for each turn, with a value for each token
    "tag": pl.List(pl.String),
    "entity": pl.List(pl.String),
    "capitalised": pl.List(pl.Float32),
    "listed": pl.List(pl.Boolean),
    "stop": pl.List(pl.Boolean),
}
NAME_LOCALES = "en en_US en_GB en_IE en_IN en_NZ en_PK en_NG es_MX".split()
# Many of these locales' names are common words in English, so only the others are taken.
OTHER_LOCALES = """
    cs_CZ da_DK de_CH de_DE en_KE es_ES fi_FI fr_BE fr_DZ fr_FR hr_HR id_ID it_IT nl_NL pl_PL pt_BR
    ro_RO sv_SE sw tr_TR tw_GH uz_UZ yo_NG zu_ZA
""".split()
UNSEEN = -20.0  # the log probability of a spelling that the lexicon lacks
TOO_RARE = -19.0  # the lexicon cannot tell whether a word as rare as this is a name
COMMON, SHORTEST_NAME = 0.3, 4  # see `Token.capitalised`; in letters
ALWAYS_CAPITAL = {"i", *MONTHS, *TITLES} - {"may", "march", "miss", "doctor", "nurse", "officer"}


def annotated_turn(row: dict[str, Any], index: int = 0) -> Turn:
    """Tokenise a row's text, and put its stored annotations on the tokens."""
    turn = tokenize(row["text"] or "", row.get("speaker"), index)
    for token, *values in zip(turn.tokens, *(row[name] for name in ANNOTATIONS), strict=True):
        token.tag, token.entity, token.capitalised, token.listed, token.stop = values
    return turn


def _names_of(locales: list[str]) -> set[str]:
    modules = (importlib.import_module(f"faker.providers.person.{locale}") for locale in locales)
    return {n.lower() for m in modules for n in (*m.Provider.first_names, *m.Provider.last_names)}


class Annotator:
    def __init__(self) -> None:
        import spacy
        from spacy.lookups import load_lookups

        self._pipeline = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger", "ner"])
        self._log_probability = load_lookups("en", ["lexeme_prob"]).get_table("lexeme_prob")
        self._names, self._other_names = _names_of(NAME_LOCALES), _names_of(OTHER_LOCALES)
        self._usage = cache(self._look_up)

    def _is_listed(self, word: str) -> bool:
        capitalised = self._usage(word)[0]
        is_common = (capitalised is not None and capitalised < COMMON) or len(word) < SHORTEST_NAME
        return word in self._names or (word in self._other_names and not is_common)

    def _look_up(self, word: str) -> tuple[float | None, bool]:
        """Return a word's `Token.capitalised`, and whether it is usually written as an acronym."""
        forms = (word, word.title(), word.upper(), "Mc" + word.removeprefix("mc").title())
        lower, title, upper, scottish = (self._log_probability.get(f, UNSEEN) for f in forms)
        title = max(title, scottish) if word.startswith("mc") else title
        if max(lower, title, upper) < TOO_RARE:
            return None, False
        return title - lower, upper > max(lower, title) + 1

    def _restored_case(self, token: Token, uncased: bool) -> str:
        """Give names their capitals, on which the recogniser depends, and other words none."""
        if not uncased and not token.text.islower():
            return token.text.replace("’", "'")
        if self._usage(token.word)[1]:
            return token.word.upper()
        is_name = token.is_proper and not token.is_fragment
        return token.word.title() if is_name or token.word in ALWAYS_CAPITAL else token.word

    def _document(self, turn: Turn) -> tuple[Any, list[int]]:
        """Return the turn without its fillers, and each word's index in that."""
        from spacy.tokens import Doc

        uncased = turn.text.isupper() and len(turn.tokens) > 2
        words, places = list[str](), []
        for token in turn.tokens:
            token.capitalised, token.listed = (
                self._usage(token.word)[0],
                self._is_listed(token.word),
            )
            token.stop = token.word in self._pipeline.Defaults.stop_words
            if token.capitalised is None and token.text.islower() and not turn.text.islower():
                token.capitalised = 0.0  # whoever wrote the turn's capitals took it for no name
            if not token.is_sound:
                places.append(len(words))
                words += [self._restored_case(token, uncased), *token.gap.strip()[:1]]
        return Doc(self._pipeline.vocab, words), places

    def _rows(self, texts: list[str]) -> Iterator[dict[str, Any]]:
        turns = [tokenize(text) for text in texts]
        documents, places = zip(*map(self._document, turns), strict=True)
        tagged = self._pipeline.pipe(documents, batch_size=128)
        for turn, document, indices in zip(turns, tagged, places, strict=True):
            spoken = (token for token in turn.tokens if not token.is_sound)
            for token, index in zip(spoken, indices, strict=True):
                token.tag, token.entity = document[index].tag_, document[index].ent_type_
            lists = {name: [getattr(token, name) for token in turn.tokens] for name in ANNOTATIONS}
            yield {"text": turn.text} | lists

    def annotate(self, texts: pl.Series) -> pl.DataFrame:
        """Return a row for each distinct text, with its ANNOTATIONS."""
        distinct = sorted(set(texts.fill_null("")), key=lambda text: (len(text), text))
        schema = {"text": pl.String} | ANNOTATIONS
        firsts = progress(range(0, len(distinct), TURNS_PER_BATCH), "finding names", "batches")
        batches = (self._rows(distinct[first : first + TURNS_PER_BATCH]) for first in firsts)
        tables = (pl.DataFrame(list(rows), schema=schema) for rows in batches)
        return pl.concat([pl.DataFrame(schema=schema), *tables])


def with_annotations(turns: pl.DataFrame, annotations: pl.DataFrame) -> pl.DataFrame:
    known = annotations.unique("text").rename({"text": "said"})
    said = turns.with_columns(said=pl.col("text").fill_null(""))
    return said.join(known, on="said", how="left", maintain_order="left").drop("said")
