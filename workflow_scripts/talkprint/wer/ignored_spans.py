"""Leave out a hypothesis's words in the spans of time that its reference says to ignore."""

from bisect import bisect_right

from talkprint.storage.names import Row
from talkprint.text.speaker_matching import sides_in


def texts_without_ignored_words(reference: list[Row], hypothesis: list[Row]) -> list[str]:
    """Drop each word whose midpoint is in an ignored span of its side, and in none of its turns.

    Both are the turns of one call. A side that the reference lacks may be anybody, so it is
    compared with the whole call.
    """
    sides, times, texts = sides_in(reference), {}, []
    for side in {turn["side"] for turn in hypothesis}:
        truth = sides.get(side) or reference
        spans = [span for turn in truth for span in turn["ignored_spans"] or ()]
        times[side] = _Times(spans), _Times([turn for turn in truth if turn["text"]])
    for turn in hypothesis:
        (ignored, scored), words = times[turn["side"]], _timed_words(turn)
        kept = [word for word, middle in words if middle not in ignored or middle in scored]
        texts.append(turn["text"] if len(kept) == len(words) else " ".join(kept))
    return texts


class _Times:
    """Spans of time, which may overlap."""

    def __init__(self, spans: list[Row]) -> None:
        self._starts, self._ends = (sorted(s[end] for s in spans) for end in ("start", "end"))

    def __contains__(self, time: float) -> bool:
        return bisect_right(self._starts, time) > bisect_right(self._ends, time)


def _timed_words(turn: Row) -> list[tuple[str, float]]:
    """Return a turn's words and their midpoints. Those with no times are spread over the turn."""
    words = turn.get("words")
    if words and all(None not in (word.get("start"), word.get("end")) for word in words):
        return [(word["text"], (word["start"] + word["end"]) / 2) for word in words]
    if None in (turn["start"], turn["end"]) or not (tokens := (turn["text"] or "").split()):
        return []
    half = (turn["end"] - turn["start"]) / (2 * len(tokens))
    return [(token, turn["start"] + (2 * n + 1) * half) for n, token in enumerate(tokens)]
