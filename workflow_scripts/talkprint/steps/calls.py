"""Write the pages on which calls are read, heard and corrected."""

import json
from pathlib import Path

import polars as pl

from talkprint.config.settings import ReportSettings
from talkprint.corpus.corrections import passages_of
from talkprint.report.calls import CALLS_PER_SHARD, TEXT_FOLDER, documents, queues, sound, viewer
from talkprint.report.calls.bundles import write_bundles
from talkprint.report.calls.turns import SAVED, Corrected, Scoring, shown_turns, unreferenced
from talkprint.storage.files import fingerprint, write_text
from talkprint.storage.tables import MARKS, SIDE, Row, read_rows_of, read_table, read_turns
from talkprint.wer.measures import AGNOSTIC_WER


def write_calls(
    calls: Path,
    channels: Path,
    scope: Path,
    reference: Path,
    transcripts: list[Path],
    review: Path | None,
    shard: int,
    scoring: Scoring,
    settings: ReportSettings,
    text: Path,
    listing: Path,
) -> None:
    """Write one shard's calls, the copies of their sound, and their rows of the list of calls."""
    folder, wanted = text.parents[1], read_table(scope)["call"].sort()
    names = wanted.slice(shard * CALLS_PER_SHARD, CALLS_PER_SHARD).to_list()
    truth, systems = read_rows_of(reference, names), _read_systems(transcripts, review, names)
    people, tracks = _by_call(read_rows_of(calls, names)), _tracks(calls, channels, wanted)
    copied = set()
    if settings.has_sound:
        copied = {*sound.calls_to_copy(tracks, {*_unreferenced(reference)}, settings.audio_hours)}
    sides = _by_call(tracks.filter(pl.col("call").is_in(names))) if settings.has_sound else {}
    tables = [table.partition_by("call", as_dict=True) for table in (truth, *systems.values())]
    pages: list[Row] = []
    for name, turns in shown_turns(truth, systems, scoring).items():
        if files := documents.sound_of(sides.get(name, []), folder, name in copied):
            sources = [table[name,].to_dicts() for table in tables if (name,) in table]
            documents.time_words(turns, sources, scoring.normalize)
        speakers = documents.speakers_of(people[name])
        pages.append({"name": name, "speakers": speakers, "sound": files, "turns": turns})
    rows = [
        documents.summary(page) | {"file": f"{TEXT_FOLDER}/{text.name}/{file}"}
        for page, file in zip(pages, write_bundles(pages, text), strict=True)
    ]
    write_text(listing, json.dumps({"calls": rows}))


def write_page(
    calls: Path,
    channels: Path,
    reference: Path,
    transcripts: list[Path],
    tables: list[Path],
    ranking: Path | None,
    listings: list[Path],
    scoring: Scoring,
    settings: ReportSettings,
    study: Row,
    page: Path,
) -> None:
    """Write the page, with the list of calls and the queues for review."""
    listed = {row["name"]: row for f in listings for row in json.loads(f.read_bytes())["calls"]}
    passages = passages_of(read_turns(reference, *MARKS))
    offered = []
    if transcripts and (open_calls := [c for c in _unreferenced(reference) if c in listed]):
        stored = {path.stem: read_table(path) for path in tables}
        order = queues.draft_order([path.stem for path in transcripts], stored.get("review"))
        names = queues.queued_calls(stored, open_calls, order[0], len(passages))
        truth, files = read_rows_of(reference, names), {path.stem: path for path in transcripts}
        heard = {name: unreferenced(truth, read_rows_of(files[name], names)) for name in order}
        offered = queues.queues(stored, heard, Corrected(passages), scoring)
        people = _by_call(read_rows_of(calls, names))
        sides = _by_call(_tracks(calls, channels, pl.Series(names, dtype=pl.String)))
        for turn in sorted((t for q in offered for t in q["turns"]), key=lambda t: t["call"]):
            call, side = turn["call"], turn["side"]
            turn["speaker"] = documents.speakers_of(people[call]).get(side)
            if settings.has_sound and not listed[call]["sound"] and turn["start"] is not None:
                tracks = sound.tracks_of(sides.get(call, []), side)
                turn["clip"] = sound.clip(tracks, turn["start"], turn["end"])
    saved = passages.with_columns(side="saved_side").select(*SAVED, "text")
    study["systems"] = _best_first(study["systems"], ranking, scoring.normalizer)
    content = study | {"calls": [*listed.values()], "queues": offered, "saved": saved.to_dicts()}
    content |= {"hasSound": settings.has_sound}
    content |= {"hasRecordings": read_table(calls)["audio"].count() > 0}
    # This keeps a browser from showing text that it has cached from an earlier run.
    content |= {"version": fingerprint(listings)}
    write_text(page, viewer.render(content))
    used = {row["file"] for row in listed.values()}
    used |= {file for row in listed.values() for file in row["sound"].get("", ())}
    viewer.remove_unused(page.parent, used)


def _best_first(systems: list[str], ranking: Path | None, normalizer: str) -> list[str]:
    if ranking is None or (table := read_table(ranking)).is_empty():
        return systems
    ranked = table.filter(measure=AGNOSTIC_WER.name, normalizer=normalizer).drop_nulls("wer")
    rates = dict(ranked.select("system", "wer").rows())
    return sorted(systems, key=lambda system: rates.get(system, float("inf")))


def _read_systems(
    transcripts: list[Path], review: Path | None, calls: list[str]
) -> dict[str, pl.DataFrame]:
    files = {path.stem: path for path in transcripts}
    order = queues.draft_order([*files], read_table(review) if review else None)
    return {name: read_rows_of(files[name], calls) for name in order}


def _unreferenced(reference: Path) -> list[str]:
    """Every shard asks this, so only the calls that have a turn with no text are read whole."""
    lacking = pl.scan_parquet(reference, glob=False).filter(pl.col("text").is_null()).select("call")
    calls = lacking.unique().collect()["call"].to_list()
    turns = read_rows_of(reference, calls, [*SIDE, "text"])
    return turns.filter(pl.col("text").is_null().all().over(SIDE))["call"].unique().sort().to_list()


def _tracks(calls: Path, channels: Path, wanted: pl.Series) -> pl.DataFrame:
    """Return the sides' files and channels, as found in the audio where the corpus gave none."""
    found = read_table(channels)
    sides = pl.concat(
        [found, read_table(calls).join(found, "call", "anti")], how="diagonal_relaxed"
    )
    return sides.filter(pl.col("call").is_in(wanted.implode()))


def _by_call(sides: pl.DataFrame) -> dict[str, list[Row]]:
    return {str(call): own.to_dicts() for (call,), own in sides.group_by("call")}
