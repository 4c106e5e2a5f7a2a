"""Replace marked tokens with stand-ins, or with tags.

Stand-ins are drawn at random for each call. None is computed from what it replaces, so none can
be turned back.
"""

import random
import re
import string
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import groupby, pairwise
from typing import Self

from talkprint.anonymization.dates import DAY, is_month
from talkprint.anonymization.numbers import REPEATS, SEPARATORS, YEAR
from talkprint.anonymization.spellings import ALPHABET
from talkprint.anonymization.tokens import Kind, Token, Turn, adjoins, spans, streams
from talkprint.anonymization.word_lists import (
    DIGITS,
    HONORIFICS,
    MONTHS,
    ORDINALS,
    TEENS,
    TENS,
    TITLES,
)

PLACE_ENDINGS = ("ton", "ville", "field", "bury", "ford", "wick")
COMPANY_ENDINGS = ("co", "tech", "corp", "line", "way")
ALIKE = 0.7
RECENT_NUMBERS, SHARED_DIGITS, DRAWS = 20, 3, 20


@dataclass(frozen=True)
class NamePools:
    """Names to draw from. None is said in the corpus, so none can be taken for a real one."""

    female: list[str]
    male: list[str]
    unisex: list[str]
    surnames: list[str]
    places: list[str]
    companies: list[str]
    first_names: dict[str, bool]  # whether each known first name is a woman's

    @classmethod
    def avoiding(cls, said: Collection[str], replaced: Collection[str]) -> Self:
        from faker.providers.person.en_US import Provider

        def is_free(name: str) -> bool:
            word = name.lower()
            parts = (word[a:b] for a in range(len(word)) for b in range(a + 3, len(word) + 1))
            return word not in said and not any(part in replaced for part in parts)

        def free(names: Collection[str], endings: Sequence[str] = ("",)) -> list[str]:
            return list(filter(is_free, (name + end for name in names for end in endings)))

        female, male, last = (
            Provider.first_names_female,
            Provider.first_names_male,
            Provider.last_names,
        )
        sexes = {name.lower(): False for name in male} | {name.lower(): True for name in female}
        coined = free(last, PLACE_ENDINGS), free(last, COMPANY_ENDINGS)
        unisex = [name for name in female if name in male]
        return cls(free(female), free(male), free(unisex), free(last), *coined, sexes)


def _in_case_of(token: Token, text: str) -> str:
    if token.text.islower():
        return text.lower()
    return text.upper() if token.text.isupper() and len(token.text) > 4 else text


def _replace_all(tokens: Sequence[Token], text: str) -> None:
    """Put one text in the place of several tokens."""
    for token, following in pairwise(tokens):
        token.gap, following.out = "", ""
    tokens[0].out = text


def _phrases(tokens: list[Token]) -> Iterator[list[Token]]:
    """Split a run of tokens at its punctuation, as "Plano, Texas" is two places."""
    start = 0
    for end, (token, following) in enumerate(pairwise(tokens), start=1):
        if not adjoins(token, following):
            yield tokens[start:end]
            start = end
    yield tokens[start:]


def put_tags(call: Sequence[Turn]) -> None:
    for turn in call:
        for kind, tokens in spans(turn):
            _replace_all(tokens, f"[{kind.upper()}]")


class StandIns:
    """The stand-ins of one call."""

    def __init__(self, pools: NamePools, rng: random.Random) -> None:
        self._pools, self._rng = pools, rng
        self._chosen: dict[str, str] = {}
        self._names: set[str] = set()  # a stand-in that is like one of these would hint at it
        self._numbers: list[tuple[str, str]] = []

    def put(self, call: Sequence[Turn]) -> None:
        by_speaker = streams(call)
        self._names = {t.word for stream in by_speaker for t in stream if t.kind == Kind.PERSON}
        self._draw_unlisted_first_names(by_speaker)
        for stream in by_speaker:
            for before, token, after in zip(
                [None, *stream], stream, [*stream[1:], None], strict=False
            ):
                if token.kind == Kind.PERSON and token.word in HONORIFICS:
                    token.out = _in_case_of(token, "Mx")  # "Mrs" tells a sex and a marriage
                elif token.kind == Kind.PERSON:
                    token.out = _in_case_of(token, self._person(token.word, before))
                elif token.kind == Kind.DATE:
                    token.out = self._date_part(token, after)
                elif token.kind == Kind.CODE:
                    token.out = self._code(token)
        runs = (groupby(stream, lambda token: token.kind) for stream in by_speaker)
        numbers = [list(run) for own in runs for kind, run in own if kind == Kind.NUMBER]
        for run in sorted(numbers, key=lambda run: -sum(len(token.digits) for token in run)):
            self._put_number(run)
        for turn in call:
            for kind, tokens in spans(turn):
                self._put_span(kind, tokens)

    def _put_span(self, kind: Kind, tokens: list[Token]) -> None:
        pools = self._pools
        named = {Kind.PLACE: pools.places, Kind.STREET: pools.surnames}
        if kind == Kind.TERM:
            _replace_all(tokens, f"[{kind.upper()}]")
        elif kind == Kind.SPELLING:
            spelt = "".join(token.word for token in tokens if len(token.word) == 1)
            name = self._draw(spelt or tokens[0].word, pools.surnames)
            _replace_all(tokens, _in_case_of(tokens[0], " ".join(name.upper())))
        elif kind == Kind.NUMBER:
            for token, following in pairwise(tokens):
                token.gap = token.gap if following.out else ""
        elif kind in (*named, Kind.ORGANISATION):
            for phrase in _phrases(tokens):
                said = " ".join(token.word for token in phrase)
                name = self._draw(said, named.get(kind, pools.companies))
                _replace_all(phrase, _in_case_of(phrase[0], name))

    def _draw(self, original: str, pool: Sequence[str]) -> str:
        """Return the call's stand-in for this original, which no other original has."""
        if original not in self._chosen:
            taken = {original, *self._chosen.values()}
            draws = (self._rng.choice(pool) for _ in range(DRAWS if pool else 0))
            unlike = (n for n in draws if not get_close_matches(n.lower(), self._names, 1, ALIKE))
            name = next((name for name in unlike if name not in taken), None)
            self._chosen[original] = name or self._coined()
        return self._chosen[original]

    def _coined(self) -> str:
        return "".join(map(self._rng.choice, ["bdfklmnprstvz", "aeiou"] * 4)).title()

    def _draw_unlisted_first_names(self, by_speaker: list[list[Token]]) -> None:
        """Give the first word of a full name a first name that suits either sex."""
        pools = self._pools
        pairs = [p for stream in by_speaker for p in pairwise(stream) if p[1].kind == Kind.PERSON]
        titled = {name.word for title, name in pairs if title.word in HONORIFICS}
        full = [(a.word, b.word) for a, b in pairs if a.kind == Kind.PERSON and adjoins(a, b)]
        others = {*HONORIFICS, *titled, *(last for _, last in full)}
        for first, _ in full:
            if len(first) > 1 and first not in others and first not in pools.first_names:
                self._draw(first, pools.unisex)

    def _person(self, word: str, before: Token | None) -> str:
        pools = self._pools
        if len(word) == 1:
            return self._draw(word, string.ascii_uppercase)
        follows = before is not None and (before.kind == Kind.PERSON or before.word in TITLES)
        if follows or word not in pools.first_names:
            return self._draw(word, pools.surnames)
        return self._draw(word, pools.female if pools.first_names[word] else pools.male)

    def _other(self, word: str, choices: Sequence[str]) -> str:
        others = [choice for choice in choices if choice != word]
        return self._chosen.setdefault(f"date {word}", self._rng.choice(others))

    def _date_part(self, token: Token, after: Token | None) -> str:
        word, following = token.word, after.word if after else ""
        if is_month(token):
            month = next(month for month in MONTHS if month.startswith(word))
            return _in_case_of(token, self._other(month, MONTHS).title())
        if YEAR.fullmatch(word):
            return self._other(word, [str(int(word) - back) for back in range(1, 16)])
        if DAY.fullmatch(word):
            day = self._other(str(int(word.rstrip("stndrh"))), [str(n) for n in range(4, 21)])
            return day if word.isdecimal() else f"{day}th"
        if word[0].isdecimal():
            return re.sub(r"\d+", self._date_field, word)
        is_century = word in ("nineteen", "two") and following in (*TENS, "thousand")
        if is_century or word in ("twenty", "thirty") or word in ("oh", "thousand", "zero"):
            return "twenty" if word == "thirty" else token.text
        kinds = (DIGITS[1:9], TEENS, TENS[2:], ORDINALS[:8])
        return self._other(
            word, next((k for k in kinds if word in k), kinds[3] if word in ORDINALS else kinds[0])
        )

    def _date_field(self, field: re.Match[str]) -> str:
        value = int(field[0])
        values = range(max(1, value - 15), value) if value > 31 else range(1, 13)
        return self._other(field[0], [f"{other:0{len(field[0])}}" for other in values])

    def _code(self, token: Token) -> str:
        word, rng = token.word, self._rng
        if "@" in word:
            return f"{self._draw(word, self._pools.surnames).lower()}@example.com"
        if "." in word:
            return "example.com"
        for spoken in (DIGITS, TEENS, TENS, sorted(ALPHABET)):
            if (said := "zero" if word == "oh" else word) in spoken:
                return _in_case_of(token, self._other(said, spoken))
        if word in REPEATS:
            return token.text
        if word.isalpha() and (len(word) != 2 or word in self._names):
            return _in_case_of(token, self._person(word, None))
        shaped = (
            rng.choice(string.digits if c.isdecimal() else string.ascii_uppercase) for c in word
        )
        return _in_case_of(token, self._chosen.setdefault(word, "".join(shaped)))

    def _digits_for(self, digits: str) -> str:
        """Draw digits, but reuse those of another number as far as it is the same."""
        for original, stand_in in self._numbers:
            if (start := original.find(digits)) >= 0:
                return stand_in[start : start + len(digits)]
        while (drawn := self._rng.choices(string.digits, k=len(digits))) == list(digits):
            pass
        for original, stand_in in self._numbers[-RECENT_NUMBERS:]:
            for old, new, size in SequenceMatcher(None, original, digits).get_matching_blocks():
                if size >= SHARED_DIGITS:
                    drawn[new : new + size] = stand_in[old : old + size]
        self._numbers.append((digits, "".join(drawn)))
        return "".join(drawn)

    def _put_number(self, run: list[Token]) -> None:
        digits = iter(self._digits_for("".join(token.digits for token in run) or "0"))
        for token in run:
            if token.word[0].isdecimal():
                token.out = "".join(next(digits) if c.isdecimal() else c for c in token.text)
            elif token.word not in SEPARATORS:
                token.out = " ".join(DIGITS[int(next(digits))] for _ in token.digits)
