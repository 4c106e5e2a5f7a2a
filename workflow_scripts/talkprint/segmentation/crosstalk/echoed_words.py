"""Find the words of an imported transcript that are crosstalk, and drop them if asked.

The best evidence that a call has decides: its audio, its words' times, or the order of its turns.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl

from talkprint.segmentation.crosstalk.adjacent_turns import echoes_in_order
from talkprint.segmentation.crosstalk.caching import BleedCache, track_of
from talkprint.segmentation.crosstalk.own_speech import OwnSpeech
from talkprint.segmentation.crosstalk.shared_passages import Echo, Side, echoed_passages
from talkprint.segmentation.crosstalk.table import CROSSTALK, TRANSCRIPT
from talkprint.segmentation.crosstalk.timed_words import TimedWord, without_words
from talkprint.storage.tables import Row

ECHO_ONLY = 0.1  # a word is an echo if cancelling leaves less than this share of its power


def find_echoes(
    turns: pl.DataFrame,
    system: str,
    drop: bool,
    recordings: tuple[pl.DataFrame, BleedCache] | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a transcript, without its echoed words if `drop`, and its rows of crosstalk.csv.

    With `recordings`, which is a calls table and a cache, the audio decides wherever it can.
    """
    calls, rows = [turns.clear()], []
    for call in turns.partition_by("call"):
        name, timed = call["call"][0], call["side"].n_unique() > 1 and call["start"].count()
        sides = [Side(side.to_dicts()) for side in call.partition_by("side")] if timed else []
        tracks = []
        if recordings and sides:
            tracks = recordings[0].filter(call=name).drop_nulls("audio").to_dicts()
            tracks = recordings[1].added_to(tracks)
        echoes = list(_heard_echoes(sides, tracks)) or [
            echo for pair in combinations(sides, 2) for echo in echoed_passages(*pair)
        ]
        if drop and not timed:  # only on request, as a read-back may look the same
            echoes = list(_untimed_echoes(call))
        rows += [{"system": system, "call": name} | row for row in _counts(echoes, drop)]
        words = {word for echo in echoes if drop and echo.sure for word in echo.words}
        calls.append(_without(call, words) if words else call)
    if recordings:
        recordings[1].pack()
    return pl.concat(calls, rechunk=True), pl.DataFrame(rows, schema=CROSSTALK)


def _heard_echoes(sides: list[Side], tracks: list[Row]) -> Iterator[Echo]:
    """Yield the words at whose times a side's track holds nothing but crosstalk."""
    names = {track_of(track): track["side"] for track in tracks}
    leaky = {track["side"]: track for track in tracks if "bleed" in track}
    for side in sides:
        if track := leaky.get(side.name):
            own = OwnSpeech(track_of(track), track["bleed"])
            if words := [word for word in side.words if own.share(*word.span) < ECHO_ONLY]:
                yield Echo(side, names[own.source], words, sure=True)


def _untimed_echoes(call: pl.DataFrame) -> Iterator[Echo]:
    call = call.sort("position")
    in_order = call.with_columns(start=pl.int_range(pl.len()), end=pl.int_range(1, pl.len() + 1))
    sides = {side["side"][0]: Side(side.to_dicts()) for side in in_order.partition_by("side")}
    words = [word for side in sides.values() for word in side.words if word.text]
    words.sort(key=lambda word: (word.position, word.number))
    codes = np.unique([word.text for word in words], return_inverse=True)[1]
    turn = np.searchsorted(call["position"], [word.position for word in words])
    for side, source, places in echoes_in_order(codes, turn, call["side"].to_numpy()):
        yield Echo(sides[side], source, [words[place] for place in places], sure=True)


def _counts(echoes: list[Echo], drop: bool) -> Iterator[Row]:
    by_pair = defaultdict(list)
    for echo in echoes:
        by_pair[echo.side, echo.source].append(echo)
    for (side, source), own in by_pair.items():
        yield {"found_in": TRANSCRIPT, "side": side.name, "from_side": source} | {
            "echoed_words": len({word for echo in own for word in echo.words}),
            "dropped_words": len({w for echo in own if drop and echo.sure for w in echo.words}),
            "words": len(side.words),
        }


def _without(call: pl.DataFrame, words: set[TimedWord]) -> pl.DataFrame:
    """A turn that was all echo goes, unless its side would then have no turn."""
    numbers = defaultdict(set)
    for word in words:
        numbers[word.position].add(word.number)
    rows = [
        without_words(turn, numbers[turn["position"]]) if turn["position"] in numbers else turn
        for turn in call.to_dicts()
    ]
    stays = (pl.col("text") != "") | ~pl.col("position").is_in(list(numbers))
    only_turn = ~stays.any().over("side") & pl.col("side").is_first_distinct()
    kept = pl.DataFrame(rows, schema=call.schema).filter(stays | only_turn)
    return kept.with_columns(position=pl.int_range(pl.len()).cast(call.schema["position"]))
