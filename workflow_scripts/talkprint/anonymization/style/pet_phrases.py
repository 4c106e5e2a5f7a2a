"""Phrases that some speakers use far more than others, and that state no fact.

idiolect's heaviest features showed which kinds of phrase to list.
"""

from talkprint.anonymization.style.editing import (
    ASKS_WHAT,
    AUXILIARIES,
    PEOPLE,
    PREPOSITIONS,
    SUBJECTS,
    Condition,
    Sentence,
    Use,
    drop,
    opens_a_clause,
    phrases,
    uses,
)
from talkprint.anonymization.style.rations import Ration
from talkprint.anonymization.tokens import Phrases
from talkprint.anonymization.word_lists import NEGATIONS, words

_GOVERNS = AUXILIARIES | ASKS_WHAT | words("if not as let because")
_OBJECTS = words("about of so him her them me not")
# The verbs that a clause can follow, by their first letters. After others, "that" may be an object.
_TAKE_A_CLAUSE = tuple(
    """
    is are am was were be say said tell told think thought kn feel felt find found hear read see saw
    mean hope hoping wish guess suppos assum realiz realis understand understood notic remember forg
    agree admit argu claim decid discover doubt expect explain figur happen imagin indicat learn
    mention prov promis recogni recommend report show suggest suspect confirm insist worr concern
    convinc surpris amaz appear requir stat determin consider complain ensur request advis note
    """.split()
)


def _is_a_comment(use: Use) -> bool:
    """Accept "it was, you know, fine", but not "do you know him"."""
    has_object = use.following in _OBJECTS or (use.phrase == "you see" and use.said[-1].gap == " ")
    return not has_object and (use.previous not in _GOVERNS or "," in use.said[-1].gap)


def _is_a_filler(like: Use) -> bool:
    tag = like.said[0].tag
    joins_nothing = like.previous in PREPOSITIONS or like.following in PREPOSITIONS | {"if"}
    stands_apart = not like.after and not like.before
    return tag == "UH" or stands_apart or (tag == "IN" and joins_nothing and like.previous != "to")


def _only_stresses(use: Use) -> bool:
    """A negation gives a word of degree a meaning: "not very good" is not "not good"."""
    return not use.is_negated and use.said[0].tag != "JJ"


def _means_only(just: Use) -> bool:
    return just.precedes("CD") or just.following in ("me", "us", "him", "them")


def _stresses_a_quality(use: Use) -> bool:
    return use.previous not in NEGATIONS and use.precedes("JJ", "RB")


def _has_no_result(use: Use) -> bool:
    """Accept "it is so big", but not "it is so big that it sank"."""
    has_result = any(t.word in ("that", "as") for t in use.later) or any(
        token.word in SUBJECTS for token in use.later[:4]
    )
    return not use.is_negated and not has_result and use.following not in ("far", "long")


def _is_an_addition(use: Use) -> bool:
    """Accept "I like it too", but neither "too big" nor "me too"."""
    needed = use.previous in AUXILIARIES or (use.previous == "me" and len(use.earlier) == 1)
    is_compared = use.phrase == "as well" and use.is_negated  # "I do not sleep as well"
    return not (needed or is_compared or use.after)


def _leads_in(use: Use) -> bool:
    """Accept "it is like, we left", but not "what it is like, we know"."""
    goes_on = not use.after or use.following in ASKS_WHAT | {"if"} or opens_a_clause(use.later)
    return bool(use.later) and goes_on and use.previous not in ASKS_WHAT


def _ends_a_phrase(use: Use) -> bool:
    return not use.after or opens_a_clause(use.later)


# Each group of phrases, and when it can go.
_GROUPS: dict[str, Condition] = {
    # Asides
    """
    you know what i mean, you know what i am saying, like i said, as i said, like i say, as i say,
    like you said, like you say, as you say, as you said, as a matter of fact, matter of fact,
    for example, for instance, to be honest with you, to be honest, to tell you the truth,
    in other words, on the other hand, at any rate, so to speak, as it were, per se, go ahead and,
    of course, in fact, actually, basically, obviously, frankly, essentially, indeed, incidentally,
    fortunately, unfortunately, luckily, also
    """: lambda use: True,
    """
    i will tell you what, i tell you what, i will tell you, i tell you, i must say, i have to say,
    i must admit, i have to admit, if you will, after all, in any case, that is to say, let us see,
    let me see, let me think
    """: _ends_a_phrase,
    "for sure": lambda use: _ends_a_phrase(use) and not use.is_negated,
    "by the way": lambda use: not (use.before and use.after),
    "personally, literally, honestly": lambda use: bool(use.after or not use.before),
    "you know, you see, i mean": _is_a_comment,
    "like": _is_a_filler,
    "all right": lambda use: not use.before,
    # Lead-ins to a clause
    """
    it is like, it was like, that is like, it is just like, it is kind of like, it is sort of like,
    it is just that, it is interesting that, it is interesting, it is funny that, it is funny,
    the thing is that, the thing is
    """: _leads_in,
    "i know": lambda use: not use.before and use.following in PEOPLE,
    # Vague endings of lists
    """
    or something like that, or anything like that, and stuff like that, and things like that,
    and all that stuff, and all that kind of stuff, and so forth, and whatnot,
    and what have you, et cetera, and stuff, and everything like that, and that kind of thing,
    and that kind of stuff
    """: lambda use: True,
    "that kind of thing, that kind of stuff": lambda use: not use.before and not use.after,
    """
    and things, and all, and all that, and such, and everything, and everything else,
    and whatever, or whatever, or something, or anything, and the like, type thing,
    kind of thing, and so on
    """: lambda use: _ends_a_phrase(use) and not use.follows("DT", "WDT", "WP"),
    # Words that stress or soften
    """
    very, quite, fairly, somewhat, totally, absolutely, definitely, certainly, extremely, awfully,
    truly, simply, completely, terribly, incredibly, surely, entirely
    """: _only_stresses,
    "just": lambda use: use.previous not in NEGATIONS and not _means_only(use),
    "really": lambda use: use.previous not in NEGATIONS or use.precedes("VB"),
    "pretty, real, rather, awful": lambda use: _stresses_a_quality(use) and use.previous != "would",
    "so": lambda use: use.said[0].tag == "RB" and use.precedes("JJ") and _has_no_result(use),
    "such": lambda use: use.following in ("a", "an") and _has_no_result(use),
    "kind of, sort of, kinda, sorta": lambda use: not use.follows("DT", "WD", "WP", "JJ", "CD"),
    "at all": lambda use: _ends_a_phrase(use) and bool(use.before),
    "even": lambda use: use.said[0].tag == "RB" and use.precedes("VB") and use.is_negated,
    "ever": lambda use: use.previous in SUBJECTS | {"never"} and use.precedes("VB"),
    # Words that only tie a sentence to the last
    "too, as well": _is_an_addition,
    "though": lambda use: not use.later and bool(use.earlier),
    "either": lambda use: not use.later and any(t.word in NEGATIONS for t in use.earlier),
    "then": lambda use: use.previous in ("but", "so") or not use.earlier,
}
CAN_GO = {phrase: condition for group, condition in _GROUPS.items() for phrase in phrases(group)}


def _is_a_conjunction(that: Use) -> bool:
    """Accept "I said that it was" and "the car that I drive", but not "the car that hit me"."""
    tag, has_subject = that.said[0].tag, opens_a_clause(that.later)
    if that.follows("VB", "JJ") and tag == "IN":
        if that.follows("VB") and not that.previous.startswith(_TAKE_A_CLAUSE):
            return False  # "i can not pay that i was away" lacks a full stop
        return has_subject or that.precedes("DT", "PRP", "NN", "IN", "WRB")
    return that.follows("NN") and tag in ("IN", "WDT") and has_subject


def _only_points(use: Use) -> bool:
    """Accept the "up" of "it is cold up here", but not that of "I grew up here"."""
    return use.following in ("here", "there") and use.precedes("RB") and use.said[0].tag != "RP"


# Small words that grammar can do without, once the pet phrases around them have gone.
OPTIONAL: dict[str, Condition] = dict.fromkeys(("up", "down", "out", "over"), _only_points) | {
    "that": _is_a_conjunction,
    "of": lambda use: use.previous in ("all", "both", "off") and use.precedes("DT", "PRP$"),
    "myself": lambda use: not use.follows("VB", "IN", "TO", "CC") and not use.after,
    "so": lambda use: not use.before and not use.after,
}
_PET_PHRASES, _SMALL_WORDS = Phrases(CAN_GO), Phrases(OPTIONAL)


def drop_pet_phrases(tokens: Sentence, ration: Ration) -> None:
    for use in uses(_PET_PHRASES, tokens):
        if CAN_GO[use.phrase](use) and not ration.allows(use.phrase):
            drop(use.said)


def drop_small_words(tokens: Sentence) -> None:
    for use in uses(_SMALL_WORDS, tokens):
        if OPTIONAL[use.phrase](use):
            drop(use.said)
