"""Take the speaker's habits out of a call: everyone is made to talk in the same plain way."""

import random
from collections import Counter
from collections.abc import Sequence

from talkprint.anonymization.style import backchannels, consent, restarts
from talkprint.anonymization.style.editing import Sentence, drop, left
from talkprint.anonymization.style.pet_phrases import drop_pet_phrases, drop_small_words
from talkprint.anonymization.style.plain_forms import expand_contractions, use_plain_forms
from talkprint.anonymization.style.punctuation import punctuate, sentences_of, split_clauses
from talkprint.anonymization.style.rations import Ration
from talkprint.anonymization.tokens import Token, Turn


def plain_style(call: Sequence[Turn], rng: random.Random) -> None:
    """Rewrite the call's tokens. Negations, numbers and stand-ins are never dropped."""
    spoken = Counter(turn.speaker for turn in call for _ in turn.tokens)
    rations = {speaker: Ration(words, rng) for speaker, words in spoken.items()}
    punctuated = any("." in turn.text or "," in turn.text for turn in call)
    asked_by: list[str | None] = []  # whoever ended the last turn with a question
    proposed_by: list[str | None] = []  # or with what a party wants or will do
    for turn in call:
        if all(token.is_sound for token in turn.tokens):
            drop(turn.tokens)
        else:
            sentences = sentences_of(turn)
            asks = any(map(backchannels.is_question, sentences[-2:]))
            replies = asked_by not in ([], [turn.speaker])
            consents = proposed_by not in ([], [turn.speaker]) and consent.confirms(sentences[0])
            _rewrite_turn(turn, replies, consents, punctuated, rations[turn.speaker])
            proposes = any(map(consent.proposes, list(filter(left, sentences))[-1:]))
            proposed_by = [turn.speaker] if proposes else []
            asked_by = [turn.speaker] if asks and left(turn.tokens) else []
        punctuate(turn)


def _rewrite_turn(
    turn: Turn, replies: bool, consents: bool, punctuated: bool, ration: Ration
) -> None:
    is_answer = replies or consents
    for sentence in sentences_of(turn):
        if answer := _rewrite_sentence(sentence, is_answer, ration):
            answer.out = "yes" if replies else consent.plain_word(answer)
        if "?" not in sentence[-1].gap:
            split_clauses(left(sentence), punctuated)
        is_answer = is_answer and not left(sentence)
    if not (replies or consents):
        backchannels.drop_echo(left(turn.tokens))


def _rewrite_sentence(sentence: Sentence, is_answer: bool, ration: Ration) -> Token | None:
    """Return the word with which an answer agrees."""
    for token in sentence:
        if token.is_sound or token.is_fragment:
            drop([token])
    expand_contractions(left(sentence))
    restarts.drop_repeats(left(sentence))
    answer = backchannels.agreement(left(sentence)) if is_answer else None
    use_plain_forms(left(sentence), ration)
    drop_pet_phrases(left(sentence), ration)
    backchannels.drop_openers(left(sentence))
    drop_small_words(left(sentence))
    restarts.drop_repeats(left(sentence))
    restarts.drop_false_starts(left(sentence))
    if not is_answer:
        backchannels.drop_backchannel(left(sentence))
    return answer
