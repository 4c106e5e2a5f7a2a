"""Assign one transcript's words to another's turns, keeping their order and spelling."""

from itertools import pairwise

import numpy as np
import polars as pl

from talkprint.storage.tables import MIXED, TURNS, Row
from talkprint.text.normalize import words as normalised
from talkprint.text.placing import nearest_turns
from talkprint.text.speaker_matching import by_side, match_sides
from talkprint.text.word_alignment import turns_by_alignment


def resegment(targets: list[Row], sources: list[Row], by_time: bool = True) -> list[str]:
    """Share the source's words among the target's turns: by time if possible, else by alignment."""
    timed = by_time and all(None not in (t["start"], t["end"]) for t in targets + sources)
    spans = [(turn["start"], turn["end"]) for turn in sources if timed]
    if timed and nearest_turns(targets, spans) == list(range(len(targets))):
        return [turn["text"] or "" for turn in sources]
    turn_tokens = [(turn["text"] or "").split() for turn in sources]
    tokens = [token for turn in turn_tokens for token in turn]
    if timed:  # each turn's words are spread evenly over its time
        edges = (
            np.linspace(*span, len(own) + 1) for span, own in zip(spans, turn_tokens, strict=True)
        )
        indices = nearest_turns(targets, (span for times in edges for span in pairwise(times)))
    else:
        target_words = [normalised(turn["text"] or "") for turn in targets]
        indices = turns_by_alignment(target_words, ["".join(normalised(token)) for token in tokens])
    texts: list[list[str]] = [[] for _ in targets]
    # The running maximum keeps the words in order where turns overlap.
    for token, index in zip(tokens, np.maximum.accumulate([0, *indices])[1:], strict=True):
        texts[index].append(token)
    return list(map(" ".join, texts))


def assign_to_turns(
    target: pl.DataFrame, source: pl.DataFrame, by_time: bool = True
) -> pl.DataFrame:
    """Return the target's turns, with the source's text. Calls that it lacks are left out.

    Sides are paired by name, or by `match_sides` if no name is shared. If either transcript has no
    speakers, the whole call is one stream.
    """
    source_calls, rows = source.drop_nulls("text").partition_by("call", as_dict=True), []
    for (call,), turns in target.partition_by("call", as_dict=True).items():
        if (call,) not in source_calls:
            continue
        targets, sources = by_side(turns), by_side(source_calls[call,])
        if MIXED in (*targets, *sources):
            targets, sources = {MIXED: turns.to_dicts()}, {MIXED: source_calls[call,].to_dicts()}
        elif targets.keys().isdisjoint(sources):
            sources = {name: sources[side] for side, name in match_sides(targets, sources).items()}
        for side in targets.keys() & sources.keys():
            texts = resegment(targets[side], sources[side], by_time)
            for turn, text in zip(targets[side], texts, strict=True):
                rows.append(turn | {"text": text, "words": None})
    return pl.DataFrame(rows, schema=TURNS).sort("call", "position")
