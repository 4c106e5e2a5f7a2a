"""`talkprint init`: inspect a corpus, and write a commented config that is ready to run."""

import argparse
import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from talkprint.config import CorpusSettings, SplitSettings, TrialSettings
from talkprint.corpus import speaker_table
from talkprint.corpus.detection import detect_format
from talkprint.corpus.listing import audio_problems_of, unpaired
from talkprint.corpus.loading import load
from talkprint.corpus.metadata_table import find_metadata_tables
from talkprint.corpus.model import Corpus, ListedCall
from talkprint.corpus.transcript_groups import TranscriptGroup, transcript_groups
from talkprint.errors import UserError
from talkprint.formats.file_names import AUDIO_SUFFIXES, files_in
from talkprint.storage.tables import REFERENCE
from talkprint.text.languages import script_note

RECOGNISER = "whisper-base"
COMMENT_WIDTH = 98


def _quoted(value: object) -> str:
    """Quote a value for YAML, which accepts any JSON string."""
    return json.dumps(str(value), ensure_ascii=not str(value).isprintable())


def _comment(text: str) -> str:
    return "# " + "".join(filter(str.isprintable, " ".join(text.split())))


def _slug(name: str, default: str, keep: str = "") -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(rf"[^A-Za-z0-9{keep}]+", "-", plain).strip("-._").lower()[:60] or default


def starter_config(path: Path) -> str:
    name, path = detect_format(path.expanduser().absolute())
    groups = transcript_groups(path) if name == "folder" and path.is_dir() else []
    reference = groups[0] if groups and groups[0].openings else None
    if reference and reference.is_automatic and (groups[1:] or files_in(path, AUDIO_SUFFIXES)):
        reference = None  # treat a recogniser's output as a system, not as the reference
    values: dict[str, Any] = {"format": name, "path": path}
    if groups:
        values["references"] = reference.pattern if reference else "none"
    errors = reference.problems if reference else {}
    unreadable = {file.relative_to(path).as_posix(): error for file, error in errors.items()}
    corpus = load(CorpusSettings(**values, exclude=[*unreadable]), SplitSettings(), 0, False)
    calls = corpus.listing()
    if tables := _metadata_tables(path, {call.call for call in calls}):
        values["metadata"] = tables
        groups = [g for g in groups if not {*path.glob(g.pattern)} <= {*tables} or g is reference]
    bad_audio = {c.call: problems[0] for c in calls if (problems := audio_problems_of(c))}
    if len(bad_audio) == len(calls):
        raise UserError(*bad_audio.values())
    calls = [call for call in calls if call.call not in bad_audio]
    lines = [
        f"# A study of {len(calls):,} call(s): "
        f"{sum(call.decodable for call in calls):,} with audio, "
        f"{sum(call.has_reference for call in calls):,} with a reference.",
        *map(_comment, unpaired(calls)),
        *_guess_lines(reference, groups),
        "# Run it with: talkprint run --configfile THIS_FILE",
        f"study: {_quoted(_slug(path.stem if path.is_file() else path.resolve().name, 'calls'))}",
        *_language_lines(corpus, groups),
        *_corpus_lines(values, corpus, calls, unreadable | bad_audio),
        *_system_lines(path, groups[1:] if reference else groups, calls),
        *_option_lines(corpus, calls),
    ]
    return "\n".join(lines)


def _guess_lines(reference: TranscriptGroup | None, groups: list[TranscriptGroup]) -> Iterator[str]:
    """Warn if the reference is one of several sets that differ in nothing but their names."""
    if (
        reference
        and not reference.is_human
        and any(
            group.rank()[:-1] == reference.rank()[:-1] and not group.copy_of for group in groups[1:]
        )
    ):
        note = (
            f"CHECK THIS: {reference.pattern} is the reference only because its name sorts first. "
            "If a recogniser made it, set references to none and add it under systems."
        )
        yield from map(_comment, textwrap.wrap(note, COMMENT_WIDTH))


def _metadata_tables(path: Path, calls: set[str]) -> list[Path]:
    """Find tables of call metadata in or beside the corpus. A folder reads its speakers' itself."""
    folder = path if path.is_dir() else path.parent
    already_read = path, speaker_table.find_table(path)
    return [file for file in find_metadata_tables(folder, calls) if file not in already_read]


def _language_lines(corpus: Corpus, groups: list[TranscriptGroup]) -> Iterator[str]:
    others = (text for group in groups for text in group.openings.values())
    if note := script_note(corpus.turns["text"].drop_nulls().to_list() or others):
        yield from map(_comment, textwrap.wrap(note, COMMENT_WIDTH))
    else:
        yield "# language: en  # the calls' language, which chooses the rules for scoring"


def _corpus_lines(
    values: dict[str, Any], corpus: Corpus, calls: list[ListedCall], unreadable: dict[str, str]
) -> Iterator[str]:
    yield from ("corpus:", f"  format: {values['format']}", f"  path: {_quoted(values['path'])}")
    if pattern := values.get("references"):
        yield f"  references: {_quoted(pattern)}  # a glob for the reference transcripts, or none"
    if tables := values.get("metadata"):
        yield f"  metadata: [{', '.join(map(_quoted, tables))}]  # each column splits the results"
    speakers = corpus.calls["speaker"]
    if values["format"] == "folder" and (table := speaker_table.find_table(values["path"])):
        yield "  " + _comment(f"{table.name} names {speakers.drop_nulls().n_unique():,} speakers.")
    elif values["format"] == "folder":
        yield "  # As it is, a study only estimates how identifiable the speakers are."
        yield "  # Speaker attribution needs to know who is in each call. Uncomment one of these:"
        yield "  # speakers: corpus     # if a label means the same person in every call"
        yield "  # table: speakers.csv  # columns: call, label, speaker; optionally topic and sex"
    elif corpus.calls["call"].n_unique() > 1 and len(speakers) == speakers.n_unique() * len(calls):
        yield "  speakers: call  # every call has the same labels, so they are taken as roles"
    if any(call.needs_command for call in calls):
        yield "  # run_commands: true  # runs the corpus's audio commands; review them first"
    if unreadable:
        yield "  exclude:  # left out for every system; remove an entry once you have fixed it"
        yield from (
            f"    - {_quoted(name)}  {_comment(reason)}" for name, reason in unreadable.items()
        )


def _system_lines(
    folder: Path, groups: list[TranscriptGroup], calls: list[ListedCall]
) -> Iterator[str]:
    can_decode = any(c.decodable for c in calls) and not any(c.needs_command for c in calls)
    yield "systems:"
    whisper = f"{RECOGNISER}: {{backend: whisper, model: openai/whisper-base}}"
    yield f"  {whisper}" if can_decode else f"  # {whisper}"
    yield "  # whisper-turbo: {backend: whisper, model: openai/whisper-large-v3-turbo}  # for a GPU"
    yield "  # wav2vec2: {backend: transformers, model: facebook/wav2vec2-base-960h}"
    if any(call.has_reference for call in calls):
        yield "  # noise-25: {backend: simulated, wer: 0.25}  # the reference with random errors"
    ids, taken = {call.call for call in calls}, {RECOGNISER, REFERENCE}
    names, unused = [], []
    for group in groups:
        try:
            missing = len(ids - _calls_of_system(group, ids, folder))
        except UserError as error:
            unused.append((group, error.problems[0]))
            continue
        entry = _files_system(group, folder, taken)
        skip = f", missing: skip}}  # it has no transcript for {missing:,} call(s)"
        yield f"  {entry}{skip if missing else '}'}"
        names.append(entry.partition(":")[0])
    if len(names) > 2:
        yield f"  # voted: {{backend: consensus, of: [{', '.join(names)}]}}  # their combination"
    for group, reason in unused:
        yield "  " + _comment(f"Not used, {group.pattern}: {reason}")
        if group.openings and group.has_words and not group.copy_of:
            yield f"  # {_files_system(group, folder, taken)}}}"


def _calls_of_system(group: TranscriptGroup, ids: set[str], folder: Path) -> set[str]:
    """Return the corpus's calls that a group has, or raise the reason why it is not a system."""
    if group.problems:
        raise UserError(*group.problems.values())
    if group.copy_of:
        raise UserError(f"It has the same words as {group.copy_of.pattern}.")
    if not group.has_words:
        raise UserError("It tells who spoke when, but has no words.")
    if not (calls := group.calls_among(ids, folder)):
        raise UserError("None of its calls is in the corpus.")
    return calls


def _files_system(group: TranscriptGroup, folder: Path, taken: set[str]) -> str:
    """Return a system's entry without its closing brace. Its name is added to `taken`."""
    name = _slug(group.name, "other", keep="._")
    while name in taken:
        name += "-" + group.suffix[1:]
    taken.add(name)
    where = f"path: {_quoted(folder)}, pattern: {_quoted(group.pattern)}"
    return f"{_quoted(name)}: {{backend: files, {where}"


def _option_lines(corpus: Corpus, calls: list[ListedCall]) -> Iterator[str]:
    if any(call.has_reference for call in calls):
        yield "wer:"
        yield "  normalizer: standard  # OK equals okay, and 45 forty-five; under paper they differ"
        yield "  # terms: terms.txt  # words and phrases that matter, such as drug or product names"
        yield "# experiments: [wer]  # word error rate only; the default is all that apply"
    if any(call.decodable for call in calls):
        yield "# segments: vad  # find turns by voice activity detection, even if times are given"
    if len(calls) > 100:
        yield "# limit_calls: 20  # a pilot run, which estimates how long the whole study will take"
    sides = corpus.side_summary().filter("has_reference").drop_nulls("speaker")
    defaults = TrialSettings()
    turns = int(sides.select(pl.col("turns").median().fill_null(0)).item())
    if 3 <= turns < defaults.skip_turns + defaults.min_turns:
        yield f"# A speaker has only about {turns} turns per call, so the defaults are lowered."
        yield f"trials: {{skip_turns: {turns // 4}, min_turns: {turns // 2}}}"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Look at a corpus, and print a commented config that runs as it is: "
        "talkprint init calls/ > study.yaml, then talkprint run --configfile study.yaml."
    )
    command.add_argument(
        "path",
        type=Path,
        metavar="PATH",
        help="a folder of recordings and transcripts, a table of turns, or a Kaldi, lhotse, "
        "Fisher, SwDA or Harper Valley corpus",
    )


def main(options: argparse.Namespace) -> str:
    return starter_config(options.path)
