"""A confirmation of what a party wants or will do is an answer, and no backchannel."""

import re

from talkprint.anonymization.style.backchannels import OPENERS, agreement
from talkprint.anonymization.style.editing import ASKS_WHAT, Sentence, left
from talkprint.anonymization.style.punctuation import SUPPOSES
from talkprint.anonymization.tokens import Token, adjoins

WORDS_IN_A_PROPOSAL = 20
_PROPOSAL = re.compile(
    r"""  (?:i|we|you)\ (?:will|(?:am|are)\ (?:not\ )?going\ to)\ (?!(?:bet|tell|say|admit)\b)
        | (?:i|we|you)\ would\ (?:not\ )?like\b
        | (?:i|we)\ (?:do\ not\ )?want\ to\b
        | you\ (?:do\ not\ )?(?:want|wish|agree|consent|authori[sz]e|accept)\b
    """,
    re.VERBOSE,
)
_CONFIRMATION = re.compile(
    r"(?:that (?:is|'s) |sounds )?(?:right|correct|fine|okay)\b"
    r"|sounds good|go ahead|i (?:do|agree)$"
)
_ONLY_SUPPOSES = SUPPOSES | ASKS_WHAT | {"whatever", "as", "than"}
_AS_SAID = dict.fromkeys(("ok", "okay", "alright", "all"), "okay") | {"right": "right"}


def proposes(sentence: Sentence) -> bool:
    """Accept a rewritten "so you want to close it", but not "if you want to close it"."""
    ending = sentence[-WORDS_IN_A_PROPOSAL:]
    for index, token in enumerate(ending):
        if token.out and token.word in ("i", "we", "you"):
            before = ending[index - 1] if index else None
            is_governed = before and adjoins(before, token) and before.word in _ONLY_SUPPOSES
            said = " ".join(other.word for other in left(ending[index:]))
            if not is_governed and _PROPOSAL.match(said):
                return True
    return False


def confirms(reply: Sentence) -> bool:
    """Accept "okay, sure" and "that's fine", but not "oh, that's nice"."""
    spoken = [token for token in reply if not token.is_sound]
    said = " ".join(token.word for token in spoken if token.word not in OPENERS - {"right", "okay"})
    return bool(agreement(spoken) or _CONFIRMATION.match(said))


def plain_word(agreeing: Token) -> str:
    """Keep "okay" and "right", which may grant less than "yes" would."""
    return _AS_SAID.get(agreeing.word, "yes")
