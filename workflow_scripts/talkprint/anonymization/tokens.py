"""Split a turn into tokens, which the rules mark and rewrite, and put it together again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from talkprint.anonymization.word_lists import DRUGS, FUNCTION_WORDS, NOT_NAMES, is_filler
from talkprint.text.normalize import fold

# Anything else in brackets is read as words, since a transcriber's note may hold a name.
_SOUND = (
    r"(?:(?:vocalized|background)[ _-])?(?:noise|laugh(?:ter|s|ing)?|coughs?|sighs?|breath|music"
    r"|silence|sil|pause|unk|unknown|unintelligible|inaudible|crosstalk|unsure|unin|mask|mn)"
)
_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"""
      \[{_SOUND}\] | </?{_SOUND}/?>
    | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+ | (?:https?://|www\.)\S*[\w/]
    | [\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{0,3}}\.(?:com|org|net|edu|gov|io|co\.uk)\b
    | (?:uh|um|mm|hm|huh|hum)-(?:huh|hum|hmm?|uh|um|mm|oh)\b | bye-bye\b
    | \d+(?:[.,:/]\d+)+\w*
    | can(?=not\b) | [a-z]{{2,6}}(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|m|re|ve|ll|d)\b
    | {_LETTER}+(?:(?:&|['’](?!(?:s|m|re|ve|ll|d)\b)){_LETTER}+)*
    """,
    re.VERBOSE | re.IGNORECASE,
)
SENTENCE_END = re.compile(r"[.?!](?!\w)")
# The natural log of how much commoner a word is with a capital. "Dallas" has 2.7, and "hello" 1.1.
PROPER, PROPER_IF_LISTED = 1.5, 0.8


class Kind(StrEnum):
    PERSON = "person"
    PLACE = "place"
    ORGANISATION = "organisation"
    STREET = "street"
    DATE = "date"
    NUMBER = "number"
    SPELLING = "spelling"
    CODE = "code"  # an email or web address, a postcode, or a reference with letters and digits
    TERM = "term"  # one that the user listed


NAMES = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.STREET)


@dataclass(slots=True, eq=False)
class Token:
    text: str
    word: str  # in lower case
    start: int  # in the turn's text
    gap: str  # the spaces and punctuation that follow it
    out: str  # what the copy has in its place; empty if it is dropped
    turn: int = 0  # the index of its turn in the call
    opens: bool = False  # it is the first of a sentence
    # What `annotation` finds out:
    tag: str = ""  # its part of speech, in the Penn Treebank's notation
    entity: str = ""  # the label of the named entity that it is part of
    capitalised: float | None = 0.0  # see PROPER; None for an unknown word
    listed: bool = False  # it is a known first name or surname
    stop: bool = False  # it is on spaCy's list of stop words
    # What the rules decide:
    kind: Kind | None = None
    doubt: Kind | None = None  # what it might be, though it stays
    digits: str = ""  # of a token in a number: those that it stands for

    @property
    def is_sound(self) -> bool:
        """Whether it is a filler or a tag, which may stand inside a name or a number."""
        return is_filler(self.word) or self.word[0] in "[<"

    @property
    def is_fragment(self) -> bool:
        return self.gap[:1] == "-" and self.gap[1:2] in (" ", ",", ".") and self.word.isalpha()

    @property
    def could_name(self) -> bool:
        word = self.word
        plain = (
            word in FUNCTION_WORDS
            or is_filler(word)
            or word in NOT_NAMES
            or (word.endswith(DRUGS) and not self.listed)
        )
        return not plain and len(word) > 1 and word[0].isalpha() and word[-1] not in "0123456789"

    @property
    def is_proper(self) -> bool:
        """Whether English usually writes it with a capital, or does not know it."""
        least = PROPER_IF_LISTED if self.listed else PROPER
        return self.could_name and (self.capitalised is None or self.capitalised >= least)

    @property
    def has_capital(self) -> bool:
        """Whether its transcriber gave it a capital that its place does not explain."""
        return self.text[0].isupper() and not self.opens


@dataclass(slots=True)
class Turn:
    speaker: str | None
    text: str
    lead: str  # what comes before the first token
    tokens: list[Token]

    def rewritten(self) -> str:
        return self.lead + "".join(token.out + token.gap for token in self.tokens)


def tokenize(text: str, speaker: str | None = None, index: int = 0) -> Turn:
    matches = list(_TOKEN.finditer(text))
    starts = [match.start() for match in matches] + [len(text)]
    tokens, opens = [], True
    for match, following in zip(matches, starts[1:], strict=True):
        written, gap = match[0], text[match.end() : following]
        tokens.append(Token(written, fold(written), match.start(), gap, written, index, opens))
        opens = bool(SENTENCE_END.search(gap)) or (opens and written[0] in "[<")
    return Turn(speaker, text, text[: starts[0]], tokens)


def streams(call: Sequence[Turn]) -> list[list[Token]]:
    """Return each speaker's words in order, so that a name or number may run across turns."""
    by_speaker: dict[str | None, list[Token]] = {}
    for turn in call:
        by_speaker.setdefault(turn.speaker, []).extend(t for t in turn.tokens if not t.is_sound)
    return list(by_speaker.values())


def mark(tokens: Iterable[Token], kind: Kind) -> None:
    for token in tokens:
        token.kind = token.kind or kind


def suspect(tokens: Iterable[Token], kind: Kind) -> None:
    for token in tokens:
        token.doubt = token.doubt or kind


def adjoins(first: Token, second: Token) -> bool:
    """Whether no turn ends, and no punctuation stands, between two consecutive words."""
    return first.turn == second.turn and first.gap.strip() in ("", "-", "'", "’")


def spans(turn: Turn) -> Iterator[tuple[Kind, list[Token]]]:
    """Yield the turn's runs of tokens that are marked as one kind of identifier."""
    for kind, run in groupby(turn.tokens, lambda token: token.kind):
        if kind:
            yield kind, list(run)


class Phrases:
    """Finds listed phrases among tokens, whatever their case and punctuation."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = {}
        for phrase in sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase)):
            if words := [token.word for token in tokenize(phrase).tokens]:
                self._by_first_word.setdefault(words[0], []).append((words, phrase))

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and phrase of each match, the longest first, with no overlaps."""
        end = 0
        for start, token in enumerate(tokens):
            for words, phrase in self._by_first_word.get(token.word, ()) if start >= end else ():
                if [other.word for other in tokens[start : start + len(words)]] == words:
                    end = start + len(words)
                    yield start, end, phrase
                    break
