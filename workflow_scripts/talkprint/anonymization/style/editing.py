"""The two edits that the rules make, and the words around a phrase, on which they decide."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from talkprint.anonymization.tokens import Phrases, Token, adjoins
from talkprint.anonymization.word_lists import NEGATIONS, is_number, words

Sentence = list[Token]
AUXILIARIES = words("do does did is are was were have has had can could would will should shall")
ASKS_WHAT = words("what when where who why how which")
PEOPLE = words("i we he she they")
SUBJECTS = PEOPLE | words("you it that there")
PREPOSITIONS = words("in of to for on at with from about by")


def is_fixed(token: Token) -> bool:
    return bool(token.kind) or token.word in NEGATIONS or is_number(token.word)


def left(tokens: Sequence[Token]) -> Sentence:
    return [token for token in tokens if token.out]


def drop(tokens: Sequence[Token]) -> None:
    """Drop all of the tokens, or none if one is a negation, a number or a stand-in."""
    if not any(map(is_fixed, tokens)):
        for token in tokens:
            token.out = ""


def say(token: Token, text: str) -> None:
    token.out = token.word = text


def phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


@dataclass(frozen=True, slots=True)
class Use:
    """One use of a listed phrase in a sentence."""

    phrase: str
    earlier: Sentence
    said: Sentence
    later: Sentence

    @property
    def before(self) -> Token | None:
        """The word before, unless a pause comes between."""
        last = self.earlier[-1:]
        return last[0] if last and adjoins(last[0], self.said[0]) else None

    @property
    def after(self) -> Token | None:
        return self.later[0] if self.later and adjoins(self.said[-1], self.later[0]) else None

    @property
    def previous(self) -> str:
        return self.before.word if self.before else ""

    @property
    def following(self) -> str:
        return self.after.word if self.after else ""

    @property
    def is_negated(self) -> bool:
        return any(token.word in NEGATIONS for token in self.earlier[-3:])

    def follows(self, *tags: str) -> bool:
        return self.before is not None and self.before.tag.startswith(tags)

    def precedes(self, *tags: str) -> bool:
        return self.after is not None and self.after.tag.startswith(tags)


Condition = Callable[[Use], bool]


def uses(listed: Phrases, tokens: Sentence) -> Iterator[Use]:
    for start, end, phrase in list(listed.find(tokens)):
        yield Use(phrase, left(tokens[:start]), tokens[start:end], tokens[end:])


def opens_a_clause(tokens: Sequence[Token]) -> bool:
    """Whether the words start with a subject: "I" does, and so does "that is", but not "that"."""
    first, second = [*(token.word for token in tokens[:2]), "", ""][:2]
    has_verb = second in AUXILIARIES or any(token.tag[:2] in ("VB", "MD") for token in tokens[1:2])
    return first in SUBJECTS and (has_verb or (first in PEOPLE and bool(second)))
