"""Accept a model's rewrite of a sentence only if it says the same.

Any word may flip a fact: "before", "if", "she" and "may" as much as "not". So a rewrite must have
the same words in the same order, but for repetitions, case, most punctuation and a few small words.
"""

import re
from collections.abc import Mapping

import polars as pl

from talkprint.anonymization.word_lists import NEGATIONS, is_number, words

MAY_BE_ADDED = words("a an the that")
MAY_BE_DROPPED = MAY_BE_ADDED | {"and"}
NEED_THEIR_ARTICLE = words("few little")  # "a few" is not "few"
# A shorter sentence has nothing to mend, and small models lose their way in a longer one.
LEAST_WORDS, MOST_WORDS, LONGEST_REPEAT = 4, 60, 6
_SENTENCE_BREAK = re.compile(r"(?<=[.?]) ")
_PIECE = re.compile(r"\w+(?:[-.,:/']\w+)*|\S")
_PAUSES = frozenset(".,;:")


def sentences_to_rewrite(texts: pl.Series) -> list[str]:
    found = {s for text in texts.drop_nulls() for s in _SENTENCE_BREAK.split(text)}
    return sorted(s for s in found if LEAST_WORDS <= len(s.split()) <= MOST_WORDS)


def _is_needed(before: str, after: str) -> bool:
    """Whether a small word between these has a meaning, as in "not that big" and "I want that"."""
    ends = not after[:1].isalnum()
    return ends or before in NEGATIONS or after in NEED_THEIR_ARTICLE or is_number(after)


def _meaningful(text: str) -> list[str]:
    """Return the words and signs that a rewrite must keep, each repetition once."""
    pieces, kept = _PIECE.findall(text.lower()), list[str]()
    for before, piece, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        if piece in _PAUSES:
            if after and (before in NEGATIONS or is_number(before)):  # "no, I left"; "sixty, five"
                kept.append(",")
        elif piece not in MAY_BE_DROPPED or _is_needed(before, after):
            kept.append(piece)
        for length in range(1, LONGEST_REPEAT + 1):
            last = kept[-length:]
            counts = any(word in NEGATIONS or is_number(word) for word in last)
            if last == kept[-2 * length : -length] and not counts:
                del kept[-length:]
    return kept


def says_the_same(sentence: str, rewrite: str) -> bool:
    before, after = (_PIECE.findall(text.lower()) for text in (sentence, rewrite))
    added = {word for word in after if after.count(word) > before.count(word)}
    return added <= MAY_BE_ADDED | _PAUSES and _meaningful(sentence) == _meaningful(rewrite)


def accepted(proposals: pl.DataFrame) -> dict[str, str]:
    """Return the rewrites that differ from their `sentence`, and say the same."""
    pairs = ((old, " ".join(new.split())) for old, new in proposals["sentence", "rewrite"].rows())
    return {old: new for old, new in pairs if new != old and says_the_same(old, new)}


def counts(proposals: pl.DataFrame, taken: Mapping[str, str]) -> pl.DataFrame:
    """Count the distinct sentences by what became of the model's answer."""
    same = int((proposals["sentence"] == proposals["rewrite"].str.strip_chars()).sum())
    spans = {"rewritten": len(taken), "unchanged": same}
    spans["rewrite refused"] = len(proposals) - sum(spans.values())
    return pl.DataFrame({"status": list(spans), "kind": "sentence", "spans": list(spans.values())})


def with_rewrites(text: str, rewrites: Mapping[str, str]) -> str:
    return " ".join(rewrites.get(sentence, sentence) for sentence in _SENTENCE_BREAK.split(text))
