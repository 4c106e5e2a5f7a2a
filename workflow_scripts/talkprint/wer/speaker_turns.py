"""Who spoke when in a study's tables, as the turns that the diarization measures take."""

from collections.abc import Callable, Iterator
from itertools import count

import polars as pl

from talkprint.storage.tables import MIXED, OTHER
from talkprint.wer.der import SpeakerTurn, TimedCall, compare
from talkprint.wer.speaker_timeline import Timeline

COLUMNS = ("call", "side", "start", "end")


def who_spoke(transcript: pl.DataFrame, diarization: pl.DataFrame | None) -> pl.DataFrame:
    """Return a transcript's sides and times; for a call that was diarized, the diarizer's own.

    The turns that recognisers are given are padded, and overlapping speech is in only one of them.
    """
    turns = transcript.select(COLUMNS)
    if diarization is None:
        return turns
    tables = [turns.join(diarization, "call", "anti")]
    transcribed = turns.join(diarization, "call", "semi").partition_by("call", as_dict=True)
    for call, found in diarization.select(COLUMNS).partition_by("call", as_dict=True).items():
        if call in transcribed:
            tables.append(_named_as_in(transcribed[call], found))
    return pl.concat(tables, how="vertical_relaxed")


def _named_as_in(transcript: pl.DataFrame, diarization: pl.DataFrame) -> pl.DataFrame:
    """Follow the transcript where its speakers were renamed after the reference's sides."""
    labels, sides = diarization["side"].unique(maintain_order=True), set(transcript["side"])
    if not sides.isdisjoint(labels):
        return diarization
    names = compare(TimedCall("", _turns(transcript), _turns(diarization))).matches
    spare = (name for number in count(1) if (name := f"{OTHER}{number}") not in sides)
    names |= {label: next(spare) for label in labels if label not in names}
    return diarization.with_columns(pl.col("side").replace_strict(names))


def timed_calls(reference: pl.DataFrame, hypothesis: pl.DataFrame) -> Iterator[TimedCall]:
    """Yield the calls in which both have times and a speaker for every turn."""
    labelled = (pl.col("side") != MIXED) | (pl.col("start") == pl.col("end"))  # or it is silent
    usable = (pl.col("start").is_not_null() & labelled).all().over("call")
    for call, truth, heard in _by_call(reference.filter(usable), hypothesis.filter(usable)):
        marks = truth.get_column("ignored_spans", default=())
        ignored = [(s["start"], s["end"]) for own in marks if own is not None for s in own]
        yield TimedCall(call, _turns(truth), _turns(heard), ignored)


def word_timelines(
    reference: pl.DataFrame, hypothesis: pl.DataFrame, normalize: Callable[[str], list[str]]
) -> Iterator[Timeline]:
    """Yield the timeline of each call that both transcripts have, from their words alone."""

    def words(turns: pl.DataFrame) -> list[tuple[str, str]]:
        rows = turns.sort("position").select("side", "text").iter_rows()
        return [(side, word) for side, text in rows for word in normalize(text or "")]

    for call, truth, heard in _by_call(reference, hypothesis):
        yield Timeline.by_words(call, words(truth), words(heard))


def _by_call(
    reference: pl.DataFrame, hypothesis: pl.DataFrame
) -> Iterator[tuple[str, pl.DataFrame, pl.DataFrame]]:
    heard = hypothesis.partition_by("call", as_dict=True)
    for call, truth in reference.sort("call").partition_by("call", as_dict=True).items():
        if call in heard:
            yield str(call[0]), truth, heard[call]


def _turns(table: pl.DataFrame) -> list[SpeakerTurn]:
    return list(
        map(SpeakerTurn._make, zip(*(table[name].to_list() for name in COLUMNS[1:]), strict=True))
    )
