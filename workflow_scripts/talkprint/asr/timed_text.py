"""Words from a recogniser that gives a text, and perhaps the times of its tokens."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

from talkprint.asr.pieces import Piece
from talkprint.asr.recogniser import AttachedWord, Word
from talkprint.formats.transcripts.json_words import UNSPACED

LEAST_TIMED_SHARE = 0.5  # of the text's letters; with fewer, the pieces do not spell this text


@dataclass(frozen=True)
class UntimedText(Word):
    """All that was said in a window. Its turn is stored with a text, but with no timed words."""


def words_of(text: str, pieces: Sequence[Piece], seconds: float) -> list[Word]:
    """Return the words of a window's text, each timed by the pieces that spell it.

    The text decides the spelling, since pieces may lack its punctuation, capitals or spaces.
    """
    words = list(_split(text))
    if not words:
        return []
    letters, word_of = _letters([word for word, _ in words])
    spelt, piece_of = _letters([piece.text for piece in pieces])
    blocks = SequenceMatcher(None, letters, spelt, autojunk=False).get_matching_blocks()
    if not pieces or sum(block.size for block in blocks) < LEAST_TIMED_SHARE * len(letters):
        return [UntimedText(" ".join(text.split()), 0, seconds, None)]
    spelt_by: list[dict[int, Piece]] = [{} for _ in words]
    for a, b, size in blocks:
        for word, piece in zip(word_of[a : a + size], piece_of[b : b + size], strict=True):
            spelt_by[word][piece] = pieces[piece]
    timed: list[Word] = []
    for (spelling, kind), found in zip(words, spelt_by, strict=True):
        # A word that no piece spells, such as a dash, stays beside the one before it.
        own = list(found.values())
        previous = timed[-1].end if timed else pieces[0].start
        start, end = (own[0].start, own[-1].end) if own else (previous, previous)
        known = [p for piece in own or pieces for p in piece.probabilities]
        confidence = round(fmean(known), 4) if known else None
        timed.append(kind(spelling, start, max(start, end, previous), confidence))
    return timed


def _split(text: str) -> Iterator[tuple[str, type[Word]]]:
    """Split at spaces, and before each character of a script that has none."""
    for spaced in text.split():
        first, *others = re.split(rf"(?<=.)(?=\w)(?={UNSPACED.pattern})", spaced)
        yield first, Word
        yield from ((other, AttachedWord) for other in others)


def _letters(texts: list[str]) -> tuple[str, list[int]]:
    """Return the texts' letters and digits, and the number of the text that each is from."""
    kept = ["".join(filter(str.isalnum, text.casefold())) for text in texts]
    return "".join(kept), [number for number, text in enumerate(kept) for _ in text]
