"""Read several systems' transcripts from the user's files, and write their combination."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mode

import polars as pl

from talkprint.corpus.unreferenced import common_ids
from talkprint.errors import UserError, suggest
from talkprint.formats.file_names import file_stem
from talkprint.formats.transcripts.calls import as_table, transcript_files
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.writers import WRITERS, CallTranscript
from talkprint.storage.files import write_text
from talkprint.wer.ranked_scores import name_systems
from talkprint.wer.transcript_files import read_path_or_pattern


def read_systems(paths: Sequence[Path] | Mapping[str, Path]) -> dict[str, pl.DataFrame]:
    """Return each system's turns, with the calls paired by name. A mapping names the systems."""
    named = paths if isinstance(paths, Mapping) else name_systems(paths)
    if len(named) < 2:
        raise UserError(
            "A consensus needs at least two systems, and three to rank them. Give a folder or a "
            "file for each; calls/*/ stands for every folder in calls."
        )
    calls = {name: read_path_or_pattern(path) for name, path in named.items()}
    if all(len(own) == 1 for own in calls.values()) and not all(map(Path.is_dir, named.values())):
        call = mode(sorted((min(own) for own in calls.values()), key=lambda id: (len(id), id)))
        calls = {name: {call: turns} for name, own in calls.items() for turns in own.values()}
    ids = set(common_ids(list(calls.values())))
    for name, path in named.items():
        if not calls[name].keys() <= ids:  # its files add a suffix, as in call1_transcript.txt
            calls[name] = read_path_or_pattern(path, ids)
    for name, path in named.items():
        others = {call for other, own in calls.items() if other != name for call in own}
        if others.isdisjoint(calls[name]):
            raise UserError(
                f'{path} has calls such as "{min(calls[name])}", and the other systems only '
                f'others, such as "{min(others)}". Give the files, or the calls inside them, the '
                "same names."
            )
    tables = {name: as_table(own) for name, own in calls.items()}
    for name, turns in tables.items():
        if not turns["text"].count():
            raise UserError(
                f"{named[name]} tells who spoke when, but has no words. Give a transcript."
            )
    return tables


def check_output(folder: Path, format: str, systems: Iterable[Path]) -> None:
    """Refuse a folder in which the combination would replace a system's files, or pass for them."""
    if format not in WRITERS:
        raise UserError(f'The format "{format}" is unknown. {suggest(format, WRITERS)}')
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a folder for the combined transcripts.")
    for path in systems:
        output, own = folder.resolve(), path.resolve()
        if output.is_relative_to(own) or own.is_relative_to(output):
            raise UserError(
                f"In {folder}, the combined transcripts would be mixed up with those of {path}. "
                "Give them a folder of their own."
            )


def write_calls(turns: pl.DataFrame, folder: Path, format: str) -> Iterator[str]:
    """Write a file for each call, and yield notes for the user."""
    writer, written = WRITERS[format], set()
    if writer.needs_times and len(untimed := turns.filter(pl.col("start").is_null())):
        raise UserError(
            f'No system has times for call "{untimed["call"][0]}", and {format} needs them. '
            "Choose the format json or txt."
        )
    for (call,), own in turns.partition_by("call", as_dict=True).items():
        rows = own.select("text", "speaker", "start", "end", "words").iter_rows(named=True)
        transcript = CallTranscript(call, [ParsedTurn("", **row) for row in rows])
        written.add(file := folder / f"{file_stem(call)}.{format}")
        write_text(file, writer.write(transcript))
    yield f"The combined transcripts of {len(written):,} call(s) are in {folder}."
    listed = set(transcript_files(folder))
    if hidden := sorted(written - listed):
        yield f"A file named like {hidden[0].name} is skipped when its folder is read. Rename it."
    if older := sorted(listed - written):
        yield (
            f"That folder also holds {len(older):,} other transcript(s), such as {older[0].name}. "
            "Move them away before you score the folder."
        )
