"""Cut a turn into short sentences, and punctuate them all alike."""

import re

from talkprint.anonymization.style.editing import AUXILIARIES, Sentence, drop, left, opens_a_clause
from talkprint.anonymization.tokens import SENTENCE_END, Token, Turn, adjoins
from talkprint.anonymization.word_lists import NEGATIONS, words

LINKS = words("and so because")
# After one of these, the next clause may be supposed and not stated, so it must keep its link.
SUPPOSES = words("if unless when whenever whether suppose say once until wish hope")
REPORTS = words("said says told believe")  # what follows may be a part of the report
SIGN = re.compile(r"(?:(?<!\S)-)?[$£€#]?$")


def sentences_of(turn: Turn) -> list[Sentence]:
    sentences: list[Sentence] = []
    for token in turn.tokens:
        if not sentences or SENTENCE_END.search(sentences[-1][-1].gap):
            sentences.append([])
        sentences[-1].append(token)
    return sentences


def split_clauses(tokens: Sentence, punctuated: bool) -> None:
    """Make two sentences of "it rained and we left", and of "we left, because it rained"."""
    clause: Sentence = []
    for index, token in enumerate(tokens):
        if token.word in SUPPOSES:
            return
        if token.word in LINKS and _joins_statements(clause, token, tokens[index + 1 :]):
            drop([token])
            token.gap = ". " if clause and punctuated else token.gap
            clause = []
        else:
            clause.append(token)


def _joins_statements(earlier: Sentence, link: Token, later: Sentence) -> bool:
    if not earlier or not adjoins(earlier[-1], link):
        starts = bool(later) and later[0].tag[:2] in ("DT", "NN", "PR", "WR", "IN", "EX")
        starts_anew = link.word != "and" and starts and later[0].word != "of"
        return opens_a_clause(later) or starts_anew
    # Not "it is because I left", "I did not leave because I was ill" or "I ran so I could win".
    has_verb = any(token.tag[:2] in ("VB", "MD") for token in earlier)
    is_denied = link.word != "and" and any(token.word in NEGATIONS for token in earlier)
    is_bound = earlier[-1].word in AUXILIARIES or earlier[-1].word in ("only", "maybe", "probably")
    is_purpose = link.word == "so" and any(t.tag == "MD" or t.word in NEGATIONS for t in later[:3])
    is_reported = any(token.word in REPORTS for token in earlier)
    stays = is_denied or is_bound or is_purpose or is_reported
    return opens_a_clause(later) and has_verb and not (stays or _joins_people(earlier, link, later))


def _joins_people(earlier: Sentence, link: Token, later: Sentence) -> bool:
    """Accept "you and I", "Ann and I" and "my friend and I"."""
    is_person = earlier[-1].word in ("you", "he", "she") or earlier[-1].tag == "NNP"
    is_owned = any(token.tag == "PRP$" for token in earlier[-3:-1])
    return link.word == "and" and [t.word for t in later[:1]] == ["i"] and (is_person or is_owned)


def punctuate(turn: Turn) -> None:
    """Keep full stops and question marks, and the signs that belong to a number or a word."""
    signs = [turn.lead, *(token.text + token.gap for token in turn.tokens)]
    for token, before in zip(turn.tokens, signs, strict=False):
        if token.out[:1].isdecimal() and (sign := SIGN.search(before)):
            token.out = sign[0] + token.out
    turn.lead, last = "", None
    for sentence in sentences_of(turn):
        ending = _ending(sentence[-1].gap)
        for token, following in zip(sentence, [*sentence[1:], None], strict=True):
            token.gap = _gap(token, following) if token.out else ""
        if kept := left(sentence):
            last = kept[-1]
            last.gap = last.gap.rstrip(" -/") + ending + " "
            if ending or not turn.text.islower():
                for token in kept:
                    if token is kept[0] or token.out.split()[0] == "i":
                        token.out = token.out[0].upper() + token.out[1:]
    if last:
        last.gap = last.gap.rstrip()


def _ending(gap: str) -> str:
    if "?" in gap:
        return "?"
    return "." if SENTENCE_END.search(gap) else ""


def _gap(token: Token, following: Token | None) -> str:
    if following and following.out and token.gap in ("-", "/"):
        return token.gap
    if following and not token.gap and following.out == following.text == "'s":
        return ""
    return "% " if token.gap.startswith("%") else " "
