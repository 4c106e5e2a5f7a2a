"""The turns that a call's page shows, each with what every system wrote in it.

Where there is no reference, one system's text stands in as the draft, which a reader can correct.
"""

from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter

import polars as pl

from talkprint.corpus.corrections import passages_of
from talkprint.report.calls.edits import edits_of
from talkprint.storage.tables import MIXED, SIDE, TURN, TURNS, Row
from talkprint.text.normalizers import Normalize, normalizer_for
from talkprint.text.speaker_matching import assign_to_sides
from talkprint.wer.pairing import calls_of, paired_turns
from talkprint.wer.passages import SAME_TIME

Transcripts = dict[str, pl.DataFrame]  # by system, the best draft first
CONTEXT_WORDS = 8
SHOWN = [*TURN, "start", "end", "text"]
SAVED = ["call", "side", "start", "end", "system", "turn", "number", "before", "after"]


@dataclass(frozen=True)
class Scoring:
    normalizer: str
    language: str | None

    @property
    def normalize(self) -> Normalize:
        return normalizer_for(self.normalizer, self.language)


def shown_turns(
    reference: pl.DataFrame, transcripts: Transcripts, scoring: Scoring
) -> dict[str, list[Row]]:
    """Return each call's turns in order.

    A turn's `kind` is reference, corrected or draft. One that has `only` is that system's alone,
    from a speaker whom the others lack. One that has `passage` can be corrected.
    """
    passages = passages_of(reference)
    saved = pl.struct(*(pl.col("saved_side" if n == "side" else n).alias(n) for n in SAVED))
    truth = [
        *reference.drop_nulls("text").select(*SHOWN, kind=pl.lit("reference")).to_dicts(),
        *passages.select(*SHOWN, kind=pl.lit("corrected"), passage=saved).to_dicts(),
    ]
    pairs = {name: paired_turns(reference, turns) for name, turns in transcripts.items()}
    turns = _with_edits(truth, pairs, scoring, "reference")

    heard = {name: unreferenced(reference, turns) for name, turns in transcripts.items()}
    drafts = choose_drafts(heard)
    pairs = {name: _paired_with(drafts, turns, scoring) for name, turns in heard.items()}
    rows = drafts.select(*SHOWN, kind=pl.lit("draft"), passage=pl.struct(SAVED)).to_dicts()
    corrected = Corrected(passages)
    turns += [
        turn
        for turn in _with_edits(rows, pairs, scoring, "draft")
        if not corrected.cover(turn.get("passage", turn))
    ]
    calls = defaultdict(list)
    for turn in turns:
        calls[turn.pop("call")].append(turn)
    return {call: _in_order(own) for call, own in sorted(calls.items())}


def unreferenced(reference: pl.DataFrame, turns: pl.DataFrame) -> pl.DataFrame:
    """Return a system's turns on the sides that have no reference."""
    referenced = reference.drop_nulls("text")
    open_sides = reference.select(SIDE).join(referenced, SIDE, "anti")
    parts = [
        turns.join(referenced, "call", "anti"),
        turns.join(referenced, "call", "semi").join(open_sides, SIDE, "semi"),
    ]
    return pl.concat(parts).drop_nulls("text").sort("call", "position")


def choose_drafts(heard: Transcripts) -> pl.DataFrame:
    """Return each call's turns from the first system that has words and times for it, or words."""
    tables = [with_context(turns, name) for name, turns in heard.items()]
    if not tables:
        return with_context(pl.DataFrame(schema=TURNS), "")
    spoken = pl.col("text") != ""
    turns = pl.concat(tables, how="diagonal_relaxed")
    offers = turns.group_by("call", "system", maintain_order=True).agg(
        timed=(spoken & pl.col("start").is_not_null()).any(), spoken=spoken.any()
    )
    best = offers.sort("timed", "spoken", descending=True, maintain_order=True)
    best = best.unique("call", keep="first")
    return turns.join(best, ["call", "system"], "semi", maintain_order="left")


def with_context(turns: pl.DataFrame, system: str) -> pl.DataFrame:
    """Add what a correction of each turn is saved with, so that any system's words can be found."""
    text = pl.when(pl.col("text") != "").then("text")
    before = text.shift(1).forward_fill().over(SIDE).str.extract_all(r"\S+")
    after = text.shift(-1).backward_fill().over(SIDE).str.extract_all(r"\S+")
    return turns.with_columns(
        system=pl.lit(system),
        turn=pl.col("position").cast(pl.Int64),
        number=pl.lit(None, pl.Int64),
        before=before.list.tail(CONTEXT_WORDS).list.join(" "),
        after=after.list.head(CONTEXT_WORDS).list.join(" "),
    )


def _paired_with(drafts: pl.DataFrame, turns: pl.DataFrame, scoring: Scoring) -> pl.DataFrame:
    shared = turns.join(drafts, "call", "semi", maintain_order="left")
    return paired_turns(drafts, assign_to_sides(drafts, shared, scoring.language))


def _with_edits(
    turns: list[Row], pairs: dict[str, pl.DataFrame], scoring: Scoring, kind: str
) -> list[Row]:
    by_key = dict(zip(map(itemgetter(*TURN), turns), turns, strict=True))
    normalize = scoring.normalize
    for turn in turns:
        turn["words"], turn["edits"] = normalize(turn["text"]), {}
    extra = []
    for system, table in pairs.items():
        for call in calls_of(table, None, scoring.normalizer, language=scoring.language):
            for pair in call.aligned_turns():
                if turn := by_key.get((call.name, pair.side, pair.position), {}):
                    turn["edits"][system] = edits_of(turn["words"], pair.reference, pair.hypothesis)
                    if pair.words != len(turn["words"]):
                        turn.setdefault("lengths", {})[system] = pair.words
                elif pair.hypothesis:
                    extra.append(
                        {"call": call.name, "side": pair.side, "position": pair.position}
                        | {"start": pair.hypothesis_start, "end": pair.hypothesis_end}
                        | {"kind": kind, "only": system, "text": "", "words": []}
                        | {"edits": {system: edits_of([], [], pair.hypothesis)}}
                    )
    return turns + extra


class Corrected:
    """The passages that are done, and so need not be offered again."""

    def __init__(self, passages: pl.DataFrame) -> None:
        self._calls = {call: own.to_dicts() for (call,), own in passages.group_by("call")}

    def cover(self, turn: Row) -> bool:
        return any(_covers(passage, turn) for passage in self._calls.get(turn["call"], ()))


def _covers(passage: Row, turn: Row) -> bool:
    if passage["start"] is None or turn["start"] is None:
        names = ("system", "turn", "number")
        return "turn" in turn and all(passage[name] == turn[name] for name in names)
    if turn.get("number") is not None:  # a sample needs this very passage
        return all(abs(passage[end] - turn[end]) < SAME_TIME for end in ("start", "end"))
    overlap = min(passage["end"], turn["end"]) - max(passage["start"], turn["start"])
    sides = {passage["saved_side"] or MIXED, turn["side"]}
    return (len(sides) == 1 or MIXED in sides) and overlap >= 0.8 * (turn["end"] - turn["start"])


def _in_order(turns: list[Row]) -> list[Row]:
    """Keep the transcript's own order, as sides may have separate clocks. Fit in others by time."""
    main = next((t["kind"] for t in turns if t["kind"] != "corrected" and "only" not in t), None)
    keyed, clock = [], 0.0
    timed = all(turn["start"] is not None for turn in turns if turn["text"] or "only" in turn)
    for turn in turns:
        is_main = turn["kind"] == main and "only" not in turn
        if not timed:
            place = turn.get("passage", {}).get("turn")
            keyed.append((turn["position"] if place is None else place, turn))
        elif is_main:
            keyed.append((clock := max(clock, turn["start"] or 0), turn))
        else:
            keyed.append((turn["start"] or 0, turn))
    return [turn for _, turn in sorted(keyed, key=lambda pair: pair[0])]
