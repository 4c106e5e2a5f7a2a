"""Cut a hypothesis down to the passages that a person has corrected, so that only they count."""

import numpy as np
import polars as pl
import regex

from talkprint.corpus.corrections import passages_of
from talkprint.storage.tables import MIXED, SIDE, TURN, Row
from talkprint.text.multilingual import TAG
from talkprint.text.speaker_matching import words_as_ids
from talkprint.text.word_alignment import turns_by_alignment

SAME_TIME = 0.011  # seconds; saved times are rounded
KEPT = [*TURN, "start", "end", "text"]
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TOKEN = regex.compile(rf"{TAG} | ( [{_UNSPACED}] | [^\s{_UNSPACED}]+ )", regex.VERBOSE)


def on_corrected_passages(
    reference: pl.DataFrame, hypothesis: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Replace the sides that have no reference by their corrected passages, in both transcripts."""
    if (passages := passages_of(reference)).is_empty():
        return reference, hypothesis
    referenced = reference.drop_nulls("text")
    unlabelled = hypothesis.filter(side=MIXED)
    # Words with no speaker cannot be shared out between a whole side and another's passages.
    passages = passages.join(unlabelled.join(referenced, "call", "semi"), "call", "anti")
    heard = heard_in_passages(passages, hypothesis)
    # Where the hypothesis has no speakers, its passages must not pass for rightly attributed.
    no_speakers = pl.col("call").is_in(unlabelled["call"].implode())
    heard = heard.with_columns(side=pl.when(no_speakers).then(pl.lit(MIXED)).otherwise("side"))
    corrected = pl.col("call").is_in(passages["call"].implode())
    partly = pl.col("call").is_in(referenced["call"].implode())
    rest = hypothesis.filter(~corrected | partly).join(passages, SIDE, "anti")
    whole = reference.filter(~corrected | pl.col("text").is_not_null())
    return (
        pl.concat([whole, passages.select(KEPT)], how="diagonal_relaxed"),
        pl.concat([rest, heard.select(KEPT)], how="diagonal_relaxed"),
    )


def heard_in_passages(passages: pl.DataFrame, hypothesis: pl.DataFrame) -> pl.DataFrame:
    """Return the passages of the calls that the hypothesis has, with its words as their text."""
    calls = hypothesis.join(passages, "call", "semi").sort("position")
    turns = {call: own.to_dicts() for (call,), own in calls.group_by("call")}
    passages = passages.filter(pl.col("call").is_in(list(turns)))
    texts = [_heard(passage, turns[passage["call"]]) for passage in passages.iter_rows(named=True)]
    return passages.with_columns(text=pl.Series(texts, dtype=pl.String))


def _heard(passage: Row, turns: list[Row]) -> str:
    """Take a turn with the same times, or else cut by word times, or else by alignment."""
    own = [turn for turn in turns if turn["side"] == passage["side"]]
    only_this_speaker = bool(own) or passage["side"] == MIXED
    turns = own or turns
    start, end = passage["start"], passage["end"]
    if start is None or any(turn.get("start") is None and turn["text"] for turn in turns):
        return _aligned_part(passage, turns)
    turns = [t for t in turns if t["text"] and t["start"] <= end and t["end"] >= start]
    same = [t for t in turns if max(abs(t["start"] - start), abs(t["end"] - end)) < SAME_TIME]
    if len(same) == 1:
        return same[0]["text"]
    words = [_words_between(turn, start, end) for turn in turns]
    cut = [{"text": text} for text in words if text is not None]
    if len(cut) < len(turns):
        return _aligned_part(passage, turns)
    return _text_of(cut) if only_this_speaker else _aligned_part(passage, cut)


def _words_between(turn: Row, start: float, end: float) -> str | None:
    """Return the words whose midpoints lie in the span, or None if that cannot be told."""
    if turn["start"] > start - SAME_TIME and turn["end"] < end + SAME_TIME:
        return turn["text"]
    if min(end, turn["end"]) - max(start, turn["start"]) < SAME_TIME:
        return ""
    words = turn.get("words")
    if not words or any(None in (word["start"], word["end"]) for word in words):
        return None
    return _text_of([word for word in words if start <= (word["start"] + word["end"]) / 2 <= end])


def _text_of(parts: list[Row]) -> str:
    return " ".join(part["text"] for part in parts if part["text"])


def _aligned_part(passage: Row, turns: list[Row]) -> str:
    """Find the stretch closest to the passage in its context, and return the passage's share."""
    parts = [_keys(_tokens(passage[name] or "")) for name in ("before", "text", "after")]
    tokens = _tokens(_text_of(turns))
    keys = _keys(tokens)
    first, last = closest_stretch([key for part in parts for key in part], keys)
    if passage["start"] is None and passage["turn"] is not None:
        # A turn is saved with its context, so one that has none opens or closes the speech.
        first, last = first if parts[0] else 0, last if parts[2] else len(keys)
    owners = turns_by_alignment(parts, keys[first:last])
    found = (token for token, owner in zip(tokens[first:last], owners, strict=True) if owner == 1)
    return " ".join(found)


def _tokens(text: str) -> list[str]:
    """Split at spaces, and between the characters of scripts that are written without them."""
    return list(filter(None, _TOKEN.findall(text)))


def _keys(tokens: list[str]) -> list[str]:
    return ["".join(filter(str.isalnum, token.casefold())) for token in tokens]


def closest_stretch(wanted: list[str], words: list[str]) -> tuple[int, int]:
    """Return the bounds of the run of `words` that the fewest edits turn into `wanted`."""
    pattern, text = words_as_ids(wanted, words)
    end = _best_end(pattern, text)
    return end - _best_end(pattern[::-1], text[:end][::-1], anchored=True), end


def _best_end(pattern: list[int], text: list[int], anchored: bool = False) -> int:
    """Sellers' approximate search, a row at a time. Of equally good ends, the last is returned."""
    ids, steps = np.array(text, dtype=np.int64), np.arange(len(text) + 1)
    costs = steps if anchored else np.zeros_like(steps)
    for word in pattern:
        row = costs + 1
        row[1:] = np.minimum(row[1:], costs[:-1] + (ids != word))
        costs = np.minimum.accumulate(row - steps) + steps
    return len(text) - int(costs[::-1].argmin())
