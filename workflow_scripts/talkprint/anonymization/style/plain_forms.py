"""One form for each set of words and phrases that mean the same."""

from talkprint.anonymization.style.editing import (
    PEOPLE,
    PREPOSITIONS,
    Condition,
    Sentence,
    Use,
    drop,
    opens_a_clause,
    phrases,
    say,
    uses,
)
from talkprint.anonymization.style.rations import Ration
from talkprint.anonymization.tokens import Phrases
from talkprint.anonymization.word_lists import SOUNDS_OF_NO, is_number, words

CONTRACTIONS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}  # before n't
NEVER_OWN = words("it that he she there what who here where how")  # so their 's is a verb
_ASKING = words("ask asked know tell told wonder decide")
_MOVES = words("go goes going went gone get got drive drove walk walked run ran travel see far")

_VARIANTS = {
    "no": ", ".join(SOUNDS_OF_NO),
    "going to": "gonna",
    "want to": "wanna",
    "have to": "gotta, have got to",
    "has to": "has got to",
    "have": "have got",
    "has": "has got",
    "got": "gotten",
    "should": "ought to",
    "because": "cuz, coz",
    "because of": "on account of",
    "them": "em",
    "everybody": "everyone",
    "somebody": "someone",
    "anybody": "anyone",
    "somewhere": "someplace, some place",
    "that": "which, who",
    "it": "that, this",
    "seems": "seems like",
    "until": "til, till",
    "when": "whenever",
    "if": "whether",
    "on": "upon",
    "among": "amongst",
    "before": "prior to",
    "to": "in order to",
    "and": "as well as",
    "toward": "towards",
    "though": "although, even though",
    "about": """
        approximately, roughly, like, in terms of, as far as, regarding, with regard to,
        with respect to, in regard to
    """,
    "almost": "nearly, just about, practically, virtually",
    "okay": "ok, alright",
    "thank you": "thanks, thank you very much, thank you so much, thanks a lot",
    "maybe": "perhaps, possibly",
    "i think": """
        i guess, i suppose, i bet, i reckon, i imagine, it seems to me, it seems to me like,
        it seems to me that, it seems as though, it seems as if, apparently, evidently
    """,
    "i hope": "hopefully",
    "a lot of": """
        lots of, a whole lot of, an awful lot of, a great deal of, a whole bunch of, a bunch of,
        quite a bit of
    """,
    "a lot": "a whole lot, an awful lot, quite a bit, a great deal",
    "many": "quite a few",
    "a long time": "quite a while",
    "a little": "a little bit",
    "a couple": "a couple of",
    "now": "nowadays, these days, currently, presently, at this point",
    "usually": "generally, typically, ordinarily, normally",
    "mostly": "mainly, primarily, for the most part, pretty much",
    "especially": "particularly",
    "people": "folks",
    "talking to": "talking with, speaking with",
    "kind of": "sort of, type of",
    "my spouse": "my husband, my wife",
}
PLAIN = {variant: plain for plain, variants in _VARIANTS.items() for variant in phrases(variants)}


def _names_a_subject(use: Use) -> bool:
    """Accept "as far as money", but neither "as far as I know" nor "we drove as far as Reno"."""
    return use.previous not in _MOVES and not use.precedes("PRP", "CD", "JJ")


def _asks(use: Use) -> bool:
    return "?" in (use.later or use.said)[-1].gap or any(
        t.word in _ASKING for t in use.earlier[-3:]
    )


def _is_an_amount(use: Use) -> bool:
    return use.following != "one" and is_number(use.following)


def _is_a_pronoun(use: Use) -> bool:
    """Accept "that is hard" and "I did that", but neither "that car" nor "cars like that"."""
    is_subject = use.precedes("VBZ", "VBD", "MD") and not use.follows("NN")
    is_object = (use.follows("VB") or use.previous in PREPOSITIONS) and not use.precedes(
        "NN", "JJ", "CD", "RB", "VB", "PRP", "DT"
    )
    is_needed = any(t.word == "it" or t.kind for t in use.later[:2])  # "that is it", "this is Ann"
    is_compared = use.previous in ("like", "is", "was")
    confirms = [t.word for t in use.later[:2]] in (["is", "right"], ["is", "correct"])
    stays = is_needed or is_compared or confirms
    return use.said[0].tag == "DT" and (is_subject or is_object) and not stays


# The variants that have other meanings too, and when they have this one.
ONLY_IF: dict[str, Condition] = {
    "which": lambda use: (use.follows("NN") or use.following == "is") and not _asks(use),
    "sort of": lambda use: use.follows("DT", "WD", "WP", "JJ", "CD"),
    "who": lambda use: use.follows("NNS") and not _asks(use),
    "that": _is_a_pronoun,
    "this": lambda use: _is_a_pronoun(use) and bool(use.earlier),
    "seems like": lambda use: not use.precedes("VBG"),
    "whether": lambda use: use.follows("VB", "JJ") and all(t.word != "or" for t in use.later),
    "till": lambda use: not use.follows("DT"),
    "whenever": lambda use: use.following in PEOPLE,
    "upon": lambda use: use.previous != "once",
    "as well as": lambda use: use.follows("NN") and use.following not in PEOPLE | {"you"},
    "as far as": _names_a_subject,
    "like": lambda use: use.follows("VB", "IN") and use.said[0].tag == "IN" and _is_an_amount(use),
    "roughly": _is_an_amount,
    "nearly": lambda use: not use.is_negated,
    "just about": lambda use: use.following.startswith(("every", "any", "all")),
    "thanks": lambda use: use.following != "to" and not use.before,
    "possibly": lambda use: not use.follows("MD", "RB"),
    "particularly": lambda use: not use.is_negated,
    "normally": lambda use: bool(use.after),
    "virtually": lambda use: bool(use.after),
    "practically": lambda use: bool(use.after),
    "a great deal": lambda use: use.follows("VB") and use.previous not in ("is", "was", "got"),
    "a little bit": lambda use: use.following != "of",
    "have got": lambda use: not use.precedes("VB", "JJ"),
    "has got": lambda use: not use.precedes("VB", "JJ"),
    "i bet": lambda use: not use.precedes("CD") and use.following not in ("on", "a"),
} | dict.fromkeys(
    phrases("apparently, evidently, hopefully, it seems to me, i imagine"),
    lambda use: opens_a_clause(use.later),
)
_PHRASES = Phrases(PLAIN)


def use_plain_forms(tokens: Sentence, ration: Ration) -> None:
    for use in uses(_PHRASES, tokens):
        has_other_meaning = use.phrase in ONLY_IF and not ONLY_IF[use.phrase](use)
        if has_other_meaning or any(t.kind for t in use.said) or ration.allows(use.phrase):
            continue
        # Each word of the plain form takes a token of its own, as far as there are enough.
        plain = PLAIN[use.phrase].split(maxsplit=len(use.said) - 1)
        for token, text in zip(use.said, plain, strict=False):
            say(token, text)
        use.said[len(plain) - 1].gap = use.said[-1].gap
        drop(use.said[len(plain) :])


def expand_contractions(tokens: Sentence) -> None:
    for index, token in enumerate(tokens):
        if token.kind:
            continue
        before = tokens[index - 1].word if index else ""
        ahead = [t for t in tokens[index + 1 : index + 4] if t.tag != "RB"][:1]
        is_perfect = any(t.word in ("been", "got", "had", "gotten", "better") for t in ahead)
        if token.word == "'s" and before == "let":
            say(token, "us")
        elif token.word == "'s" and (token.tag == "VBZ" or before in NEVER_OWN):
            say(token, "has" if is_perfect and ahead[0].word != "better" else "is")
        elif token.word == "'d":
            say(token, "had" if is_perfect or any(t.tag == "VBN" for t in ahead) else "would")
        elif token.word in CONTRACTIONS:
            say(token, CONTRACTIONS[token.word])
        elif token.word in STEMS and not token.gap and index + 1 < len(tokens):
            say(token, STEMS[token.word])
