"""Carry a recogniser's word times over to the rewritten turn."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from talkprint.anonymization.tokens import Token, Turn
from talkprint.formats.transcripts.parsed_turn import Word
from talkprint.storage.tables import Row

Times = tuple[float | None, float | None]


def _words_of_tokens(turn: Turn, words: Sequence[Word] | None) -> dict[Token, list[Word]] | None:
    """Return the timed words that each token lies in, or None if they do not spell the turn."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    spelt = [letters(word["text"] or "") for word in words or ()]
    if not words or "".join(spelt) != letters(turn.text):
        return None
    ends, found = list(accumulate(map(len, spelt))), {}
    done = len(letters(turn.lead))
    for token in turn.tokens:
        size = len(letters(token.text))
        first, last = (bisect_right(ends, place) for place in (done, done + max(size - 1, 0)))
        found[token] = list(words[min(first, len(words) - 1) : last + 1])
        done += size + len(letters(token.gap))
    return found


def span_times(turn: Turn, row: Row, spans: Sequence[Sequence[Token]]) -> Iterator[Times]:
    """Yield when each span was said. Without its words' times, that is all of the turn."""
    words = _words_of_tokens(turn, row["words"]) if spans else None
    for tokens in spans:
        start, end = (
            (words[tokens[0]][0]["start"], words[tokens[-1]][-1]["end"]) if words else (0, 0)
        )
        timed = start is not None and end is not None and start < end
        yield (start, end) if timed else (row["start"], row["end"])


def rewritten_words(turn: Turn, words: Sequence[Word] | None) -> list[Word] | None:
    """Give each word of the copy the times of those that it replaces."""
    if (sources := _words_of_tokens(turn, words)) is None:
        return None
    ends = list(accumulate((len(t.out + t.gap) for t in turn.tokens), initial=len(turn.lead)))[1:]
    placed = []
    for chunk in re.finditer(r"\S+", turn.rewritten()) if turn.tokens else ():
        first, last = (
            min(bisect_right(ends, n), len(ends) - 1) for n in (chunk.start(), chunk.end() - 1)
        )
        if not chunk[0][0].isalnum() and chunk.start() < ends[first] <= chunk.end() - 1:
            first = last  # an opening quote or sign belongs to the gap after the word before
        placed.append((chunk[0], sources[turn.tokens[first]][0], sources[turn.tokens[last]][-1]))
    rewritten = []
    for _, group in groupby(placed, lambda entry: id(entry[1])):
        texts, firsts, lasts = zip(*group, strict=True)
        rewritten += spread(texts, firsts[0]["start"], lasts[-1]["end"], firsts[0]["confidence"])
    return rewritten


def retell(row: Row, text: str) -> None:
    """Give a turn another text. If its words had times, the new ones share the turn's time."""
    if text != row["text"]:
        row["text"] = text
        row["words"] = row["words"] and spread(text.split(), row["start"], row["end"])


def spread(
    texts: Sequence[str], start: float | None, end: float | None, confidence: float | None = None
) -> list[Word]:
    """Share a stretch of time equally among words."""
    edges: list[float | None] = [start, *[None] * (len(texts) - 1), end]
    if start is not None and end is not None:
        edges[1:-1] = [
            round(start + (end - start) * n / len(texts), 3) for n in range(1, len(texts))
        ]
    return [
        {"text": text, "start": edges[n], "end": edges[n + 1], "confidence": confidence}
        for n, text in enumerate(texts)
    ]
