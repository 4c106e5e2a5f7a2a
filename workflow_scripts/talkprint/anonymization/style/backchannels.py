"""Words that only show that the speaker is listening, is starting, or is taking leave."""

import re
from itertools import pairwise

from talkprint.anonymization.style.editing import (
    ASKS_WHAT,
    AUXILIARIES,
    SUBJECTS,
    Sentence,
    drop,
    left,
)
from talkprint.anonymization.tokens import Token, adjoins
from talkprint.anonymization.word_lists import SOUNDS_OF_YES, words

LONGEST_BACKCHANNEL = 14
YES = SOUNDS_OF_YES | words("yes sure right exactly absolutely definitely certainly okay ok")
# These say nothing wherever they stand. OPENERS say nothing at the start of a sentence.
NOISES = SOUNDS_OF_YES | words("""
    oh ohh ooh aw wow whoa huh hum gosh gee jeez geez golly uh-oh ha haha well anyway anyhow anyways
""")
OPENERS = NOISES | YES | words("and so but now then plus see hey boy man god like alright again")
_HAVE_A_MEANING = words("right see like man boy god now")
TRAILING = words("and so but or the a because though okay")
_PRAISE = """
    true|right|good|great|nice|neat|interesting|wonderful|funny|amazing|cool|fine|okay|it|something
    |fun|fascinating|terrific|fantastic|incredible|a\\ good\\ (?:point|idea)
"""
BACKCHANNEL = re.compile(
    rf"""(?:(?:
          (?:that\ (?:is|would\ be)\ |(?:that\ |it\ )?sounds\ |how\ )?
          (?:(?:pretty|real|kind\ of|so|definitely|absolutely|probably)\ )?(?:{_PRAISE})
        | i\ (?:see|know|agree|bet|understand|(?:can\ )?imagine) | i\ will\ bet
        | it\ is\ interesting | there\ you\ go | you\ are\ right | you\ bet | is\ that\ (?:right|so)
        | go\ ahead
        | (?:my\ )?(?:goodness|god|dear) | my | yes | sure | exactly | boy | man
        | (?:(?:it\ (?:was|is|has\ been)\ )?(?:good|nice|great|fun)|(?:i\ (?:have\ )?)?enjoyed)
          \ (?:talking|speaking|chatting|to\ talk)(?:\ (?:to|with)\ you)?
        | (?:you\ )?have\ a\ (?:good|nice)\ (?:day|evening|night) | talk\ to\ you\ later
        | you\ too | same\ here | take\ care | bye | bye-bye | goodbye | good\ bye | good\ night
        | and | so | but | or | the | a
        | (?:i|we|you|they|it|that|there)(?:\ (?:is|am|are)$)?
    )(?:\ |$))+""",
    re.VERBOSE,
)


def is_question(sentence: Sentence) -> bool:
    said = [token for token in sentence if token.word not in OPENERS and not token.is_sound]
    inverted = any(
        verb.word in AUXILIARIES
        and subject.word in SUBJECTS | {"your"}
        and adjoins(verb, subject)
        and (n == 0 or (subject.word in ("you", "there") and verb.word not in ("have", "had")))
        for n, (verb, subject) in enumerate(pairwise(said))
    )
    first = said[0].word if said else ""
    return "?" in sentence[-1].gap or first == "any" or (inverted and first not in ASKS_WHAT)


def agreement(tokens: Sentence) -> Token | None:
    """Return the word that says yes to a question, which is a fact and no backchannel."""
    said = [token.word for token in tokens]
    for index, token in enumerate(tokens):
        if said[index:] in (["all", "right"], ["of", "course"]):
            return token
        if token.word in YES or token.word == "alright":
            is_denial = said[index + 1 : index + 2] == ["not"] and adjoins(token, tokens[index + 1])
            return None if is_denial and token.word.endswith("ly") else token  # "certainly not"
        if token.word not in OPENERS:
            break
    return None


def _only_opens(token: Token) -> bool:
    has_meaning = token.word in _HAVE_A_MEANING and token.tag != "UH" and "," not in token.gap
    return token.word in OPENERS and not has_meaning


def drop_openers(tokens: Sentence) -> None:
    """Drop the empty words that start a sentence, or trail off at its end."""
    opens = True
    for token in tokens:
        if token.word == "well" and token.tag != "UH" and not opens:
            continue
        if token.word in NOISES or (opens and _only_opens(token)):
            drop([token])
        else:
            opens = False
    rest = left(tokens)
    for before, token in reversed(list(zip([None, *rest], rest, strict=False))):
        completes = (  # "I think so", "a week or so", "it was okay"
            token.word in ("so", "okay")
            and before is not None
            and adjoins(before, token)
            and (before.tag[:2] in ("VB", "RB", "MD", "PR") or before.word == "or")
        )
        is_letter = before is not None and token.text == "A"
        if token.word not in TRAILING or is_letter or completes:
            break
        drop([token])


def drop_echo(tokens: Sentence) -> None:
    """Drop a whole turn such as "Do you?" or "They are.", which only echoes the partner."""
    said = {token.word for token in tokens}
    if said <= AUXILIARIES | SUBJECTS and len(tokens) <= 2 and tokens and tokens[-1].gap.strip():
        drop(tokens)


def drop_backchannel(tokens: Sentence) -> None:
    # "That is good" comments on the partner's turn, also once it has become "it is good".
    said = ["that" if token.text.lower() == "that" else token.word for token in tokens]
    if len(said) <= LONGEST_BACKCHANNEL and BACKCHANNEL.fullmatch(" ".join(said)):
        drop(tokens)
