"""Find street addresses, with the town, state and postcode that follow them."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from talkprint.anonymization.names import PLACES
from talkprint.anonymization.numbers import (
    TURNS_APART,
    Cued,
    is_amount,
    read_digits,
    runs_of_digits,
)
from talkprint.anonymization.tokens import NAMES, Kind, Phrases, Token, adjoins, mark
from talkprint.anonymization.word_lists import FUNCTION_WORDS, is_number, words

STREETS = words("street avenue boulevard road lane crescent terrace parkway ave blvd rd st")
# These have other meanings, and so need a house number and a cue, or else a name.
ALSO_STREETS = words("drive way court place close circle square highway gardens row trail")
FLATS = words("apartment apt flat suite unit box")
CUES = words("address live lives living located mail send ship deliver moved")
# These lead from one part of an address to the next.
LINKS = FLATS | words("in at and the is 's it that city town state zip code postcode number okay")
GIVES_AN_ADDRESS = Phrases(["address is", "email address is", "live at", "lives at"])
HOUSES = words("house door building")  # "number" follows these
DOORS = FLATS | HOUSES | {"number"}
LETTERED = re.compile(r"\d{1,4}[a-z]|[a-z]\d{1,4}")  # such as 3B
SIGN_OFFS = words("correct right great perfect sure good fine got")
WORDS_IN_A_STREET, WORDS_AFTER_A_STREET = 3, 14


def _mark_number(run: Sequence[Token]) -> None:
    read_digits(run)
    mark(run, Kind.NUMBER)


def find_addresses(stream: Sequence[Token], cued: Cued) -> None:
    heads = [n for n, t in enumerate(stream) if t.word in STREETS or t.word in ALSO_STREETS]
    doors = [n for n, token in enumerate(stream[:-1]) if token.word in DOORS]
    given = [end for _, end, phrase in GIVES_AN_ADDRESS.find(stream) if "email" not in phrase]
    runs = dict(runs_of_digits(stream)) if heads or doors or given else {}
    starts = {end: start for start, end in runs.items()}
    for head in heads:
        start = head
        while start > max(0, head - WORDS_IN_A_STREET) and start not in starts:
            before = stream[start - 1]
            is_verb = before.tag.startswith("VB") and not before.is_proper
            if before.word in FUNCTION_WORDS or (is_verb and start - 1 not in starts):
                break
            if not adjoins(before, stream[start]) and start - 1 not in starts:
                break
            start -= 1
        name, numbered, has_cue = stream[start:head], start in starts, cued(stream[head], CUES)
        proper = [n for n, token in enumerate(name) if token.is_proper or token.has_capital]
        plain = stream[head].word in STREETS
        lanes = stream[head].word in ("road", "highway") and [t.word for t in name] == ["lane"]
        if not name or lanes:
            continue
        if numbered and (plain or has_cue or proper):
            _mark_number(stream[starts[start] : start])
        elif proper and (plain or (has_cue and stream[head].has_capital)):
            name = name[proper[0] :]
        elif not (plain and has_cue and stream[start - 1].word not in ("a", "the", "this", "that")):
            continue
        for token in name:
            token.kind = Kind.STREET
        if numbered or has_cue:
            _rest_of_address(stream, head, runs)
    for start in filter(runs.__contains__, given):
        # The word "street" may be misheard, or come only after the name has been spelt.
        _mark_number(stream[start : runs[start]])
        name = stream[runs[start] : runs[start] + WORDS_IN_A_STREET]
        mark(
            takewhile(lambda t: t.could_name and t.word not in STREETS | ALSO_STREETS, name),
            Kind.STREET,
        )
    for door in doors:
        if adjoins(stream[door], stream[door + 1]) and _names_a_door(stream, door, cued):
            _mark_door(stream, door + 1, runs)
    for token, following in pairwise(stream) if heads else ():
        if following.kind == Kind.STREET and LETTERED.fullmatch(token.word):
            mark([token], Kind.CODE)


def _names_a_door(stream: Sequence[Token], index: int, cued: Cued) -> bool:
    """Accept "in apartment 3" and "lives at number 12", but not "an apartment two of us share"."""
    token, before = stream[index], stream[index - 1] if index else None
    in_address = cued(token, CUES) or any(
        other.kind == Kind.STREET for other in stream[max(0, index - 20) : index]
    )
    previous = before.word if before and adjoins(before, token) else ""
    if token.word == "number":
        is_home = previous in HOUSES or previous in ("apartment", "apt", "flat", "suite")
        is_given = previous in ("", "is", "'s") and cued(token, frozenset({"address"}))
        return is_home or is_given or (in_address and previous in FLATS | {"at", "in", "to"})
    is_named = token.word not in ("unit", "box") and previous in ("", "in", "at", "to", "is", "'s")
    return token.word in FLATS and (in_address or is_named)


def _mark_door(stream: Sequence[Token], start: int, runs: dict[int, int]) -> None:
    """Mark "12", "3B", "three b" or "b twelve"."""

    def letter_at(index: int) -> list[Token]:
        return [
            token
            for token in stream[index : index + 1]
            if re.fullmatch("[b-h]|[A-H]", token.text) and adjoins(stream[index - 1], token)
        ]

    if LETTERED.fullmatch(stream[start].word):
        mark([stream[start]], Kind.CODE)
    mark(letter := letter_at(start), Kind.CODE)
    start += len(letter)
    if start in runs and not is_amount(stream, start, runs[start]):
        _mark_number(stream[start : runs[start]])
        mark(letter_at(runs[start]), Kind.CODE)


def spare_kinds_of_street(stream: Sequence[Token]) -> None:
    """Leave the "Avenue" of "Maple Avenue", whose capital makes it look like a name."""
    for name, token in pairwise(stream):
        is_kind = name.kind == Kind.STREET and token.word in STREETS | ALSO_STREETS
        if (is_kind or token.word in ("apartment", "suite")) and token.kind != Kind.STREET:
            token.kind, token.doubt = None if token.kind in NAMES else token.kind, None


def find_streets_again(streams: Sequence[Sequence[Token]]) -> None:
    """Mark the "main" of "main street" where it is read back with no house number."""
    known = {token.word for stream in streams for token in stream if token.kind == Kind.STREET}
    for stream in streams:
        for token, following in pairwise(stream):
            if token.word in known and following.word in STREETS | ALSO_STREETS:
                mark([token], Kind.STREET)


def _rest_of_address(stream: Sequence[Token], head: int, runs: dict[int, int]) -> None:
    """Mark the nouns and numbers after a street. A town's name may be made of common words."""
    places = 0
    for index in range(head + 1, min(len(stream), head + WORDS_AFTER_A_STREET)):
        token, previous = stream[index], stream[index - 1]
        if token.turn - previous.turn > TURNS_APART:
            return
        if index in runs:
            run = stream[index : runs[index]]
            if len(read_digits(run)) > 2 or previous.word in FLATS:
                mark(run, Kind.NUMBER)
        elif token.word in LINKS or token.kind not in (None, *NAMES) or is_number(token.word):
            continue
        elif token.could_name and token.word not in SIGN_OFFS and places < 4:
            if not (token.is_proper or token.word in PLACES or token.tag[:2] in ("NN", "JJ")):
                return
            token.kind, places = Kind.PLACE, places + 1
        else:
            return
