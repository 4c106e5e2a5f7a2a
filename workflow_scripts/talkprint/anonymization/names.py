"""Find the names of people, places and organisations.

The entity recogniser was trained on edited text and misses much of speech, so its findings are
joined by what the lexicons know, and by the phrases with which people give their names.
"""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import groupby, pairwise

from talkprint.anonymization.tokens import NAMES, Kind, Phrases, Token, adjoins, mark, suspect
from talkprint.anonymization.word_lists import HONORIFICS, MONTHS, NUMBER_WORDS, TITLES, words

Stream = Sequence[Token]
ENTITIES = {"PERSON": Kind.PERSON, "ORG": Kind.ORGANISATION} | dict.fromkeys(
    ("GPE", "LOC", "FAC"), Kind.PLACE
)
OTHER_ENTITIES = words("NORP LANGUAGE DATE TIME EVENT LAW")
# Whatever follows one of these is a name. After the next, it must also look like one.
GIVES_A_NAME = Phrases(
    [
        *(f"{whose} name {verb}" for whose in ("my", "his", "her") for verb in ("is", "'s", "was")),
        *"my name|my names|first name is|last name is|middle name is|full name is".split("|"),
        *"maiden name is|surname is|mr|mister|mrs|missus|ms|dr|prof".split("|"),
    ]
)
# Even a word that no list knows is a name after one of these, unless it is a common word.
MEANS_A_PERSON = {
    *"this is|name is|name's|named|call me|speaking with|speaking to|speak to|over to".split("|"),
    *"speak with|talk to|talked to|spoke to|spoke with|joined by|hi|hello|hey|dear".split("|"),
    *"thanks|thank you|bye|morning|afternoon|evening".split("|"),
    *"wife husband son daughter brother sister mother father friend partner colleague".split(),
    *"boss manager director president ceo cfo".split(),
    *TITLES,
}
MAY_GIVE_A_NAME = Phrases([*MEANS_A_PERSON, "it's", "i'm", "i am", "called"])
SPEAKS = words("said says mentioned noted asked told explained described answered talked thinks")
ASKS_FOR_A_NAME = Phrases(
    ["your name", "your full name", "your first name", "your last name", "surname", "who's calling"]
)
# These ask for a name too, unless they go on to give it.
NAMES_A_NAME = Phrases(
    f"{which} name" for which in "maiden first middle last family full his her their 's".split()
)
# The answer to a security question may be any word.
ASKS_FOR_A_SECRET = Phrases(
    [
        *"maiden name|memorable word|memorable place|security word|security answer".split("|"),
        *"first pet|pet's name|first school|your password".split("|"),
    ]
)
ORGANISATIONS = words("""
    bank hospital clinic university college school academy institute church company corporation
    corp inc incorporated ltd limited llc plc group insurance electric energy gas airlines motors
    pharmacy union associates partners capital securities holdings industries
""")
INTRODUCES_AN_ORGANISATION = words("is calling reached from at called")
PLACES = words("valley county city lake river beach springs heights hills island park ranch falls")
QUANTIFIERS = words("several many few most various different more less")
OFFICES = words("chief executive financial officer president director manager first second third")
NATIONALITY_ENDINGS = ("an", "ans", "ish", "ese", "ic", "ch")
OFTEN_CAPITALISED = words("""
    mom mum mama dad mother father mommy daddy granny spring summer fall autumn winter north south
    east west earth state day eve
""")
PARTICLES = words("van von de del der di da la le bin al el st")
NOUN_TAGS = ("NN", "NNP", "NNS", "NNPS")
WORDS_IN_A_NAME, WORDS_IN_AN_ANSWER, MISHEARD = 3, 6, 0.8
LONGEST_COMMON_NAME = 6  # in letters


def find_names(stream: Stream) -> None:
    _after_introductions(stream)
    _before_common_nouns(stream)
    _entities(stream)
    _proper_nouns(stream)
    _lone_capitals(stream)
    _by_what_follows(stream)
    extend_names(stream)


def _may_name(token: Token) -> bool:
    return token.could_name and token.word not in TITLES and token.word not in NUMBER_WORDS


def _looks_like_a_name(token: Token) -> bool:
    """Accept "Brown" and "brown", which is a surname, but not "calling"."""
    known = token.listed and token.capitalised is not None
    return _may_name(token) and (
        token.is_proper
        or (token.listed and token.has_capital)
        or (known and (token.capitalised or 0) > -1 and token.tag[:2] in ("NN", "JJ", "VB"))
    )


def _after_introductions(stream: Stream) -> None:
    for _, end, phrase in GIVES_A_NAME.find(stream):
        following = list(stream[end : end + WORDS_IN_A_NAME])
        if not following or not _may_name(first := following[0]):
            continue
        unsure = first.turn != stream[end - 1].turn or phrase == "my name"
        if _looks_like_a_name(first) or not (unsure or first.tag in ("VBN", "VBG")) or first.listed:
            mark([first], Kind.PERSON)
            # A recogniser may turn a surname into any word, but hardly into a verb or an adverb.
            for second in following[1:2] if "name" in phrase else ():
                if adjoins(first, second) and _may_name(second) and second.tag in NOUN_TAGS:
                    mark([second], Kind.PERSON)
    for _, end, phrase in MAY_GIVE_A_NAME.find(stream):
        for token in stream[end : end + 1]:
            said_together = token.turn == stream[end - 1].turn and not token.opens
            is_noun = token.tag in NOUN_TAGS or token.is_proper
            is_written_so = token.text.istitle() and token.tag == "NNP" and _may_name(token)
            is_known = token.listed and is_noun and _looks_like_a_name(token)
            is_rare = phrase in MEANS_A_PERSON and _is_no_common_word(token)
            if said_together and (
                is_known or is_rare or (is_written_so and token.word not in MONTHS)
            ):
                mark([token], Kind.PERSON)


def _is_no_common_word(token: Token) -> bool:
    """Accept a word that English writes with a capital more often than not, or does not know."""
    is_rare = token.capitalised is None or token.capitalised > 0
    is_other = token.word in MONTHS or token.is_fragment or _is_a_nationality(token)
    return _may_name(token) and is_rare and not is_other


def is_only_a_name(token: Token, kind: Kind) -> bool:
    """Whether a word that was found as a name is too rare to be anything else, anywhere."""
    has_other_uses = token.listed or token.word in PLACES or token.word in ORGANISATIONS
    is_rare = kind == Kind.PERSON and not has_other_uses and _is_no_common_word(token)
    return token.is_proper or (is_rare and (token.text.islower() or token.has_capital))


def _is_a_nationality(token: Token) -> bool:
    return token.entity == "NORP" and token.word.endswith(NATIONALITY_ENDINGS)


def _by_what_follows(stream: Stream) -> None:
    """Mark "as senn said", and two rare words in a row, which are a first name and a surname."""
    for token, after in pairwise(stream):
        if adjoins(token, after) and not token.kind and _is_no_common_word(token):
            if after.word in SPEAKS:
                mark([token], Kind.PERSON)
            elif token.is_proper and after.is_proper and _is_no_common_word(after):
                is_unknown = None in (token.capitalised, after.capitalised)
                mark([token, after] if is_unknown and token.word != after.word else [], Kind.PERSON)


def find_answers(turns: Sequence[Stream]) -> None:
    """Mark the name in a short answer to "what is your name?"."""
    for number, question in enumerate(turns):
        if any(ASKS_FOR_A_NAME.find(question)) or _ends_by_asking(question, NAMES_A_NAME):
            for answer in turns[number + 1 : number + 3]:
                opening = answer[:WORDS_IN_AN_ANSWER]
                mark(filter(_looks_like_a_name, opening), Kind.PERSON)
        if asked := _ends_by_asking(question, ASKS_FOR_A_SECRET):
            for answer in turns[number + 1 : number + 2]:
                # "Reset your password" asks for nothing.
                _mark_secret(answer[:WORDS_IN_AN_ANSWER], certain=asked != "your password")


def _ends_by_asking(question: Stream, asked: Phrases) -> str | None:
    """Return the phrase that a turn ends on, as "maiden name, please" does."""
    ending = question[-WORDS_IN_AN_ANSWER:]
    found = asked.find(ending)
    return next((phrase for _, end, phrase in found if not any(map(_may_name, ending[end:]))), None)


def _mark_secret(answer: Stream, certain: bool) -> None:
    """Mark the answer's first word of substance if it stands alone. Otherwise doubt it."""
    for before, token, after in zip([None, *answer], answer, [*answer[1:], None], strict=False):
        if token.could_name and token.word not in ("sure", "right"):
            is_alone = not (after and adjoins(token, after) and after.word != "like")
            is_bare = before is None or before.word not in ("a", "the", "not", "n't")
            (mark if certain and is_alone and is_bare else suspect)([token], Kind.PERSON)
            return


def _before_common_nouns(stream: Stream) -> None:
    """Mark the "first federal" of "this is first federal bank", and the "mill" of "Mill Valley"."""
    for end, head in enumerate(stream):
        if head.word not in ORGANISATIONS and head.word not in PLACES:
            continue
        start = end
        while start > max(0, end - 4) and adjoins(stream[start - 1], stream[start]):
            before = stream[start - 1]
            if not _may_name(before) or (before.tag[:2] in ("VB", "RB") and not before.is_proper):
                break
            start -= 1
        name = stream[start:end]
        named = [n for n, token in enumerate(name) if token.is_proper and token.entity != "NORP"]
        introduced = start > 0 and stream[start - 1].word in INTRODUCES_AN_ORGANISATION
        announced = any(t.word in ("company", "name") for t in stream[max(0, start - 3) : start])
        if head.word in PLACES:
            has_region = any(t.is_proper and t.entity == "GPE" for t in stream[end + 1 : end + 2])
            if name and (has_region or len(name) - 1 in named):
                following = [token.word for token in stream[end + 1 : end + 3]]
                if ORGANISATIONS.isdisjoint(following):
                    mark([name[-1], head], Kind.PLACE)
        elif named or (
            introduced and len(name) > 1 - announced and name[0].word not in QUANTIFIERS
        ):
            for token in name[0 if introduced else named[0] :]:
                token.kind = Kind.ORGANISATION if token.kind in (None, *NAMES) else token.kind


def _entities(stream: Stream) -> None:
    for (label, _), run in groupby(stream, lambda token: (token.entity, token.turn)):
        if not (kind := ENTITIES.get(label)):
            continue
        named = [token for token in run if _may_name(token) and token.word not in ORGANISATIONS]
        if any(token.kind not in (None, *NAMES) for token in named):
            named = [token for token in named if token.is_proper]
        capitals = [token for token in named if token.has_capital or token.is_proper]
        if len(capitals) > 1 or any(map(_is_credible, named)):
            mark((token for token in named if token in capitals or token.listed), kind)
            mark(filter(_is_credible, named), kind)
        else:
            suspect(capitals, kind)


def _is_credible(token: Token) -> bool:
    """Reject "Paracetamol" and "Great", which the recogniser takes for names by their capitals."""
    if token.is_proper:
        return token.listed or token.tag not in ("UH", "RB")
    is_acronym = token.text.isupper() and token.has_capital
    usual = (token.capitalised or 0) > (-1 if token.listed and token.entity == "PERSON" else 0)
    return is_acronym or (token.has_capital and (usual or token.listed))


def _proper_nouns(stream: Stream) -> None:
    for token in stream:
        if token.kind or not _may_name(token) or token.word in MONTHS or token.is_fragment:
            continue
        is_capitalised = token.is_proper or token.has_capital
        if token.listed and is_capitalised and not _is_a_nationality(token):
            if token.is_proper or (token.tag == "NNP" and (token.capitalised or 0) > -1):
                mark([token], Kind.PERSON)
            else:
                suspect([token], Kind.PERSON)
        elif token.is_proper and token.tag in NOUN_TAGS and token.entity not in OTHER_ENTITIES:
            is_addressed = token.text.istitle() and token.gap.strip()  # "Heitor, it is me."
            if token.capitalised is not None or token.has_capital or is_addressed:
                mark([token], Kind.PERSON)
            else:
                suspect([token], Kind.PERSON)
        elif token.is_proper and token.capitalised is None:
            suspect([token], Kind.PERSON)


def _lone_capitals(stream: Stream) -> None:
    """Trust a transcriber who writes "ask Forest": many names are common words too.

    Several capitals in a row are more often a title, which the entity recogniser has to judge.
    """
    for before, token, after in zip(stream, stream[1:], [*stream[2:], None], strict=False):
        is_written_so = token.has_capital and token.text.istitle() and token.tag == "NNP"
        if not is_written_so or token.kind or token.entity in OTHER_ENTITIES:
            continue
        pairs = [(before, token), *([(token, after)] if after else [])]
        in_a_title = any(adjoins(a, b) and a.has_capital and b.has_capital for a, b in pairs)
        is_numbered = after is not None and adjoins(token, after) and after.tag == "CD"  # Form 10
        is_other = token.word in MONTHS or token.word in OFTEN_CAPITALISED or token.word in OFFICES
        if _may_name(token) and not (in_a_title or is_numbered or is_other):
            # Medicines and illnesses get capitals too, but their names are long.
            (mark if len(token.word) <= LONGEST_COMMON_NAME else suspect)([token], Kind.PERSON)


def extend_names(stream: Stream) -> None:
    """Add the other parts of each person's name: a surname, a first name, an initial."""

    def is_part(token: Token, name: Token, together: bool) -> bool:
        if token.kind or name.kind != Kind.PERSON or token.word in OFFICES:
            return False
        if token.is_fragment:
            return name.word.startswith(token.word) and name.turn == token.turn
        is_initial = len(token.word) == 1 and token.word not in "ai" and token.word.isalpha()
        written = token.has_capital and _may_name(token) and token.tag == "NNP"
        is_rare = _is_no_common_word(token) and token.tag in NOUN_TAGS
        return together and (_looks_like_a_name(token) or written or is_initial or is_rare)

    for first, second in pairwise(stream):
        # A pause may split a name into two turns, and a filler may put a comma into it.
        split = first.turn != second.turn and not first.gap.strip() and second.tag in NOUN_TAGS
        together = adjoins(first, second) or split or len(first.word) == 1
        if is_part(second, first, together) and (second.tag != "VBZ" or second.is_proper):
            second.kind = Kind.PERSON
    for second, first in pairwise(reversed(stream)):
        together = adjoins(first, second) and (first.tag in NOUN_TAGS or first.is_proper)
        if is_part(first, second, together) or (first.word in PARTICLES and second.kind in NAMES):
            first.kind = first.kind or second.kind
        elif first.word in HONORIFICS and second.kind == Kind.PERSON:
            mark([first], Kind.PERSON)


def names_in(stream: Stream) -> Iterator[tuple[Token, Kind]]:
    return ((t, t.kind) for t in stream if t.kind and t.kind in NAMES and _may_name(t))


def find_repeats(stream: Stream, known: Mapping[str, Kind], in_call: Mapping[str, Kind]) -> None:
    """Mark what is a name elsewhere: in any call if it is `known`, else in this one."""
    people = [word for word, kind in in_call.items() if kind == Kind.PERSON and len(word) > 3]
    for token in stream:
        if token.kind or not token.could_name:
            continue
        kind = in_call.get(token.word)
        if token.word in known and token.word not in MONTHS:
            token.kind = kind or known[token.word]
        elif kind == Kind.PERSON and token.tag != "MD" and (token.listed or token.tag == "NNP"):
            token.kind = kind if (token.capitalised or 0) > -1 or token.tag in NOUN_TAGS else None
        elif kind and (token.has_capital or is_only_a_name(token, kind)):
            token.kind = kind
        elif token.is_proper and get_close_matches(token.word, people, 1, MISHEARD):
            token.kind = Kind.PERSON
        if kind == Kind.PERSON:
            suspect([token], kind)
