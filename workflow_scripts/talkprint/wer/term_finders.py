"""Find terms among a transcript's normalised words: from a list, from tags, or by rule."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Protocol

import polars as pl

from talkprint.errors import UserError
from talkprint.formats.term_lists import read_terms
from talkprint.storage.tables import TURN, Row
from talkprint.text.english.word_classes import NEGATING_WORDS
from talkprint.text.normalizers import Normalize
from talkprint.text.piece_ranges import piece_ranges
from talkprint.wer.word_pairs import Stream

ALL_LISTED, NUMBERS, NEGATIONS = "all listed terms", "numbers", "negations"
Phrase = tuple[str, ...]
Found = Iterator[tuple[str, range]]  # each occurrence's class, and its words


class Finder(Protocol):
    source: str

    def in_reference(self, call: str, said: Stream) -> Found: ...

    def in_hypothesis(self, heard: Stream) -> Found: ...


class Phrases:
    """Words and phrases, each with its classes. One phrase may lie inside another."""

    def __init__(self) -> None:
        self.classes: dict[Phrase, set[str]] = defaultdict(set)
        self._openings: set[Phrase] = set()

    def add(self, phrase: Phrase, *classes: str) -> None:
        self.classes[phrase].update(classes)
        self._openings.update(phrase[:length] for length in range(1, len(phrase) + 1))

    def in_hypothesis(self, heard: Stream) -> Found:
        free_from: dict[Phrase, int] = {}  # "no no" occurs once in "no no no"
        for first in [n for n, word in enumerate(heard.words) if (word,) in self._openings]:
            for last in range(first + 1, len(heard.words) + 1):
                if (phrase := tuple(heard.words[first:last])) not in self._openings:
                    break
                if phrase in self.classes and free_from.get(phrase, 0) <= first:
                    free_from[phrase] = last
                    yield from ((name, range(first, last)) for name in sorted(self.classes[phrase]))


class ListedTerms(Phrases):
    """The user's list. `spellings` has each term as it was written there."""

    source = "list"

    def __init__(self, path: Path, normalize: Normalize) -> None:
        super().__init__()
        self.spellings: dict[Phrase, str] = {}
        class_names: dict[str, str] = {}  # in the letter case of their first use
        problems = []
        for place, text, name in read_terms(path):
            if not (phrase := tuple(normalize(text))):
                problems.append(
                    f'{place}: the normaliser leaves no word of "{text}". Remove that term, or '
                    "choose a normaliser that keeps it."
                )
            self.spellings.setdefault(phrase, text)
            classes = [class_names.setdefault(name.casefold(), name)] if name else []
            self.add(phrase, ALL_LISTED, *classes)
        if problems:
            raise UserError(*problems)

    def in_reference(self, call: str, said: Stream) -> Found:
        return self.in_hypothesis(said)


class TaggedTerms(Phrases):
    """The entities of a reference's turns. In a hypothesis, the same words are sought."""

    def __init__(self, source: str, turns: pl.DataFrame, normalize: Normalize) -> None:
        super().__init__()
        self.source, self._normalize = source, normalize
        tagged = turns.filter(pl.col("entities").list.len() > 0).select(*TURN, "text", "entities")
        self._turns = {tuple(row[:3]): row[3:] for row in tagged.iter_rows()}
        for text, entities in self._turns.values():
            for entity in entities:
                self.add(tuple(normalize(text[entity["first"] : entity["last"]])), entity["class"])

    def in_reference(self, call: str, said: Stream) -> Found:
        for turn, span in said.turns:
            if tagged := self._turns.get((call, turn.side, turn.position)):
                for name, words in dict.fromkeys(self._placed(turn.reference, *tagged)):
                    yield name, span[words.start : words.stop]

    def _placed(self, words: list[str], text: str, entities: list[Row]) -> Found:
        cuts = sorted({0, len(text), *(e[edge] for e in entities for edge in ("first", "last"))})
        ranges = piece_ranges([self._normalize(text[a:b]) for a, b in pairwise(cuts)], words)
        piece_at = {cut: number for number, cut in enumerate(cuts)}
        for entity in entities:
            if own := [*filter(None, ranges[piece_at[entity["first"]] : piece_at[entity["last"]]])]:
                yield entity["class"], range(own[0].start, own[-1].stop)


class EnglishRules:
    """Negations and numbers, which the standard normaliser gives one spelling."""

    source = "tagger"

    def __init__(self, numbers: bool) -> None:
        self._numbers = numbers

    def in_reference(self, call: str, said: Stream) -> Found:
        return self.in_hypothesis(said)

    def in_hypothesis(self, heard: Stream) -> Found:
        words = heard.words
        yield from (
            (NEGATIONS, range(n, n + 1)) for n, w in enumerate(words) if w in NEGATING_WORDS
        )
        for _, turn in heard.turns if self._numbers else ():
            if "".join(words[turn.start : turn.stop]).isalpha():
                continue
            # A phone number is one term. Alone, "one" is seldom a number.
            for _, run in groupby(turn, lambda n: words[n][0].isdigit() or words[n] == "one"):
                number = list(run)
                if any(words[n][0].isdigit() for n in number):
                    yield NUMBERS, range(number[0], number[-1] + 1)
