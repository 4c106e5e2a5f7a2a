"""Mark the identifiers in a call."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from talkprint.anonymization import names, numbers
from talkprint.anonymization.addresses import (
    find_addresses,
    find_streets_again,
    spare_kinds_of_street,
)
from talkprint.anonymization.dates import find_dates
from talkprint.anonymization.postcodes import find_postcodes
from talkprint.anonymization.spellings import find_spellings
from talkprint.anonymization.tokens import (
    Kind,
    Phrases,
    Token,
    Turn,
    mark,
    spans,
    streams,
    tokenize,
)
from talkprint.anonymization.word_lists import TITLES

WORDS_AFTER_A_CUE, WORDS_IN_A_QUESTION = 8, 12
ROLES = frozenset(
    """
    agent caller callee customer client doctor patient nurse interviewer interviewee operator
    moderator host guest teacher student therapist participant
    """.split()
)
GENERIC_LABELS = ROLES | TITLES | {"speaker", "spk", "channel", "unknown", "mixed", "other", "room"}


@dataclass(frozen=True)
class Terms:
    """What the user, or the rest of the corpus, knows about the words of any call."""

    hide: Phrases = field(default_factory=lambda: Phrases([]))
    keep: Phrases = field(default_factory=lambda: Phrases([]))
    names: Mapping[str, Kind] = field(default_factory=dict)  # words that are names wherever said


def names_in_labels(labels: Iterable[str]) -> set[str]:
    """Return the words of speakers' labels that may be names: "ann" and "lee" of "Dr. Ann_Lee"."""
    tokens = (t for label in labels for t in tokenize(re.sub(r"[_\d.@]", " ", label)).tokens)
    return {token.word for token in tokens if token.could_name} - GENERIC_LABELS


def _cue_finder(call: Sequence[Turn]) -> numbers.Cued:
    spoken = [token for turn in call for token in turn.tokens if not token.is_sound]
    place = {token: index for index, token in enumerate(spoken)}

    def cued(token: Token, cues: frozenset[str]) -> bool:
        # An answer is cued by the question, which may have ended some words ago.
        index = place[token]
        recent = spoken[max(0, index - WORDS_AFTER_A_CUE) : index]
        if any(other.turn != token.turn for other in recent[-4:]):
            recent = spoken[max(0, index - WORDS_IN_A_QUESTION - 4) : index]
        return any(
            other.word in cues and not (other.word == "number" and after.word == "of")
            for other, after in zip(recent, [*recent[1:], token], strict=False)
        )

    return cued


def find_identifiers(call: Sequence[Turn], terms: Terms) -> None:
    """Set the `kind` of each token that identifies, and the `doubt` of each that might."""
    by_speaker, cued = streams(call), _cue_finder(call)
    worded = list(filter(None, ([t for t in turn.tokens if not t.is_sound] for turn in call)))
    for index, tokens in enumerate(worded):  # a turn of noises does not interrupt a number
        for token in tokens:
            token.turn = index
    for stream in by_speaker:
        for start, end, _ in terms.hide.find(stream):
            mark(stream[start:end], Kind.TERM)
        numbers.find_codes(stream)
        find_postcodes(stream, cued)
        find_dates(stream, cued)
        find_addresses(stream, cued)
        numbers.find_numbers(stream, cued)
        find_spellings(stream, cued)
    numbers.find_read_back(by_speaker)
    find_streets_again(by_speaker)
    names.find_answers(worded)
    for stream in by_speaker:
        names.find_names(stream)
        spare_kinds_of_street(stream)
    _find_repeats(call, by_speaker, terms)
    for stream in by_speaker:
        spare_kinds_of_street(stream)
        for start, end, _ in terms.keep.find(stream):
            for token in stream[start:end]:
                token.kind, token.doubt = token.kind if token.kind == Kind.TERM else None, None


def _find_repeats(call: Sequence[Turn], by_speaker: list[list[Token]], terms: Terms) -> None:
    in_call = dict.fromkeys(names_in_labels({turn.speaker or "" for turn in call}), Kind.PERSON)
    in_call |= {token.word: kind for token, kind in names.names_in(list(chain(*by_speaker)))}
    phrases = {}  # a place or company with a name of common words is known by all of them
    for kind, tokens in chain.from_iterable(map(spans, call)):
        if kind in (Kind.PLACE, Kind.ORGANISATION) and len(tokens) > 1:
            phrases[" ".join(token.word for token in tokens)] = kind
        elif kind == Kind.SPELLING:
            spelt = "".join(token.word for token in tokens if len(token.word) == 1)
            in_call.setdefault(spelt, Kind.PERSON)
    repeated = Phrases(phrases)
    for stream in by_speaker:
        for start, end, phrase in repeated.find(stream):
            mark(stream[start:end], phrases[phrase])
        names.find_repeats(stream, terms.names, in_call)
        names.extend_names(stream)
