"""Drop what a speaker broke off or said twice."""

from talkprint.anonymization.style.editing import (
    AUXILIARIES,
    PREPOSITIONS,
    SUBJECTS,
    Sentence,
    drop,
    opens_a_clause,
)
from talkprint.anonymization.tokens import adjoins
from talkprint.anonymization.word_lists import words

LONGEST_REPEAT, LONGEST_FALSE_START = 8, 4
# A few of these words that the speaker breaks off say nothing yet.
RESTARTED = SUBJECTS | AUXILIARIES | PREPOSITIONS | words("am be been the a an and if my this")
SUBORDINATES = words("if when unless as what all")


def drop_repeats(tokens: Sentence) -> None:
    """Keep the last of "I, I think" and of "in the, in a house"."""
    said = [token.word for token in tokens]
    for start, word in enumerate(said):
        for length in range(1, min(LONGEST_REPEAT, len(said) - start - 1) + 1):
            again = start + length
            if said[again] != word or not tokens[start].out:
                continue
            first, second = said[start:again], said[again : again + length]
            corrected = "," in tokens[again - 1].gap and set(first) - RESTARTED <= set(second)
            is_clause = start > 0 and said[start - 1] in SUBORDINATES  # "when I can, I do"
            if first == second or (corrected and length <= LONGEST_FALSE_START and not is_clause):
                drop(tokens[start:again])
                break


def drop_false_starts(tokens: Sentence) -> None:
    """Drop the "that is" of "that is, I wanted one"."""
    start = 0
    for end, token in enumerate(tokens[:-1], start=1):
        if not adjoins(token, tokens[end]):
            begun = [token.word for token in tokens[start:end]]
            is_hollow = len(begun) <= LONGEST_FALSE_START and RESTARTED.issuperset(begun)
            if is_hollow and begun[0] in SUBJECTS and opens_a_clause(tokens[end:]):
                drop(tokens[start:end])
            start = end
        elif token.tag == "CC":
            start = end
