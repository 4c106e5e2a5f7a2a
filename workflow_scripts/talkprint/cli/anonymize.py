"""`talkprint anonymize`: write a copy of transcripts that is safer to share."""

import argparse
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import polars as pl
import psutil

from talkprint.anonymization import rewrites, silence
from talkprint.anonymization.annotation import with_annotations
from talkprint.anonymization.copies import DOUBTFUL, REPLACED
from talkprint.anonymization.originals import read_originals
from talkprint.anonymization.release import Release, write_file, write_folder
from talkprint.anonymization.tokens import Kind
from talkprint.anonymization.writers.documents import zipped
from talkprint.asr.backends.anonymized import AnonymizedSystem, Level
from talkprint.engine.single_step import provide_environments, run_step
from talkprint.errors import UserError
from talkprint.home import home, redirect_caches
from talkprint.pretrained.download import fetch
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.files import atomic
from talkprint.storage.tables import read_table, read_tables, write_table

CHARACTERS_PER_PROCESS, MOST_PROCESSES = 150_000, 8  # loading the tagger takes seconds
LIMITS = {
    "identifiers": "Speakers can still be recognised by how they talk: --level style reduces that.",
    "style": "The content can still give a speaker away, and the original can be matched to it.",
}
SPANS = {  # what to call one, and several
    Kind.PERSON: ("name", "names"),
    Kind.PLACE: ("place", "places"),
    Kind.ORGANISATION: ("organisation", "organisations"),
    Kind.STREET: ("street", "streets"),
    Kind.DATE: ("date", "dates"),
    Kind.NUMBER: ("number", "numbers"),
    Kind.SPELLING: ("spelt word", "spelt words"),
    Kind.CODE: ("email or reference", "emails or references"),
    Kind.TERM: ("listed term", "listed terms"),
}
PLACES = {
    "path": "input",
    "audio": "audio",
    "hide": "list of terms to hide",
    "keep": "list of terms to keep",
    "output": "output",
    "key": "key",
    "review": "review list",
}


def _overlap(name: str, path: Path, other: str, used: Path) -> str:
    """Say why the place of the option `name` cannot lie in that of `other`."""
    subject = f"The {PLACES[name]} {path}"
    reason = "" if name == "output" else " It reveals the real names."
    if path.resolve() == used.resolve():
        return f"{subject} is also the {PLACES[other]}. Choose another name for it."
    wanted = "a folder" if name == "output" else "a place"
    return f"{subject} is inside the {PLACES[other]} folder.{reason} Choose {wanted} outside it."


def _check_places(options: argparse.Namespace) -> None:
    """Refuse to overwrite an input, or to put anything private into what is sent."""
    places = {name: path for name in PLACES if (path := getattr(options, name))}
    for name in (name for name in ("output", "key", "review") if name in places):
        path = places[name]
        for other, used in places.items():
            if name != other and path.resolve().is_relative_to(used.resolve()):
                raise UserError(_overlap(name, path, other, used))
        if name != "output" and path.is_dir():
            raise UserError(f"--{name} {path} is a folder. Give a file, such as {name}.csv.")
    if options.output.is_dir() and any(options.output.iterdir()):
        raise UserError(
            f"--output {options.output} is not empty, and must hold nothing but the copy. "
            "Empty it, or give a new folder."
        )


def _is_one_file(path: Path, output: Path, with_audio: bool) -> bool:
    """Tell whether the output is a file, and not a folder."""
    if path.is_dir() or output.is_dir() or (path.suffix and not output.suffix):
        if output.is_file():
            raise UserError(
                f"--output {output} is a file, but the copy is a folder. Give a new one."
            )
        return False
    if output.suffix.lower() != path.suffix.lower():
        raise UserError(
            f"--output {output}: the copy has the format that was read. End its name in "
            f"{path.suffix or 'no suffix'}, or give a folder."
        )
    if with_audio:
        raise UserError(f"--output {output}: with --audio there are several files. Give a folder.")
    return True


def _as_one_file(files: dict[str, str | bytes], output: Path) -> str | bytes:
    if output.suffix.lower() == ".zip":
        return zipped(dict(sorted(files.items())))
    if len(files) > 1:
        raise UserError(f"--output {output}: the copy has {len(files)} files. Give a folder.")
    return next(iter(files.values()))


def _annotations(turns: pl.DataFrame) -> pl.DataFrame:
    provide_environments(["spacy"])
    characters = int(turns["text"].unique().str.len_chars().sum())
    cores = len(psutil.Process().cpu_affinity())
    shards = min(cores, MOST_PROCESSES, 1 + characters // CHARACTERS_PER_PROCESS)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(shards) as pool:
        write_table(turns.select("call", "text"), said := Path(scratch, "said"))

        def annotate(shard: int) -> Path:
            out, one_thread = Path(scratch, str(shard)), {"OMP_NUM_THREADS": "1"}
            arguments = {"transcript": said, "out": out, "shard": shard, "shards": shards}
            run_step("spacy", "annotate.main", one_thread, **arguments)
            return out

        return read_tables(list(pool.map(annotate, range(shards))))


def _proposals(draft: pl.DataFrame, rewriter: FetchedModel) -> pl.DataFrame:
    provide_environments(["torch"])
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, name) for name in ("draft", "model", "out")}
        write_table(draft, files["draft"])
        rewriter.write(files["model"])
        run_step("torch", "rewrite.main", None, **files)
        return read_table(files["out"])


def _summary(release: Release, settings: AnonymizedSystem) -> list[str]:
    """Say what was done in counts alone, so that this text quotes nothing of the calls."""
    counts = release.counts()
    spans = dict(counts.filter(status=REPLACED).select("kind", "spans").rows())
    replaced = ", ".join(_counted(spans[kind], *SPANS[kind]) for kind in SPANS if kind in spans)
    calls = _counted(release.ids["call"].n_unique(), "call", "calls")
    doubts = "No span was doubtful."
    if doubtful := int(counts.filter(status=DOUBTFUL)["spans"].sum()):
        left = _counted(doubtful, "doubtful span was", "doubtful spans were")
        where = f"See {settings.review}." if settings.review else "Add --review FILE for a list."
        doubts = f"{left} left in the copy. {where}"
    return [
        f"Copied {calls}, and replaced {replaced or 'nothing'}.",
        doubts,
        LIMITS[settings.level],
        "Some names may be missed, so read the copy before you send it.",
    ]


def _counted(amount: int, one: str, several: str) -> str:
    return f"{amount:,} {one if amount == 1 else several}"


def _what_to_send(output: Path, private: list[Path]) -> str:
    if not private:
        return f"Send only {output}."
    *others, last = map(str, private)
    files = f"{', '.join(others)} and {last}" if others else last
    reveal = "they reveal" if others else "it reveals"
    return f"Send only {output}. Keep {files} private, because {reveal} the real names."


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Write a copy of English transcripts in the format that was read, with names, places, "
        "dates, numbers and ids replaced. Nothing leaves this machine."
    )
    add = command.add_argument
    add("path", type=Path, metavar="PATH", help="a transcript, a folder of them, or a corpus")
    add("--output", type=Path, required=True, metavar="PATH", help="a file, or a new folder")
    add(
        "--level",
        choices=get_args(Level),
        default="identifiers",
        help="style also removes the habits that give a speaker away (default: identifiers)",
    )
    add("--tags", action="store_true", help="write tags such as [PERSON] instead of stand-ins")
    add("--link-speakers", action="store_true", help="give a speaker one id in all calls")
    add(
        "--even-turns",
        action="store_true",
        help="with style, share out the words of the turns that a speaker takes in a row",
    )
    add(
        "--rewriter",
        metavar="MODEL",
        help="with style, a language model that mends the grammar, such as google/flan-t5-small",
    )
    for name, text in {
        "hide": "more terms to hide, one on each line",
        "keep": "terms to leave as they are, one on each line",
        "key": "write what each name and id became; keep this file private",
        "review": "write the replaced and doubtful spans; keep this file private",
    }.items():
        add(f"--{name}", type=Path, metavar="FILE", help=text)
    add(
        "--audio",
        type=Path,
        metavar="PATH",
        help="the recording, or a folder of them, to copy with the replaced spans silenced",
    )


def main(options: argparse.Namespace) -> str:
    redirect_caches()
    chosen = {
        key: value for key, value in vars(options).items() if key in AnonymizedSystem.model_fields
    }
    settings = AnonymizedSystem(backend="anonymized", **chosen)
    _check_places(options)
    if problems := [problem.partition(":") for problem in settings.problems()]:
        raise UserError(*(f"--{key.replace('_', '-')}:{text}" for key, _, text in problems))
    originals = read_originals(options.path)
    one_file = _is_one_file(options.path, options.output, bool(options.audio))
    recordings = silence.find_recordings(options.audio, originals.turns) if options.audio else {}
    source = settings.rewriter_source
    rewriter = fetch(source, home() / "models" / source.key / "files") if source else None
    annotated = with_annotations(originals.turns, _annotations(originals.turns))
    release = Release.make(annotated, settings, random.SystemRandom())
    notes = list(originals.notes)
    if rewriter:
        proposals = _proposals(release.copy.draft(), rewriter)
        release = release.rewritten(accepted := rewrites.accepted(proposals))
        outcomes = rewrites.counts(proposals, accepted).select("status", "spans").rows()
        notes.append(f"Sentences: {', '.join(f'{status} {n:,}' for status, n in outcomes)}.")
    with atomic(options.output.resolve()) as scratch:
        if not one_file:
            write_folder(release, scratch)
        else:
            write_file(scratch, _as_one_file(dict(release.files()), options.output))
        for recording, spans, name in silence.silenced_copies(release, recordings):
            silence.silence(recording, spans, scratch / name)
        earlier_key = release.write_private_files(settings)
        if options.output.is_dir():  # it is empty, and may be the working directory
            for entry in sorted(scratch.iterdir()):
                entry.replace(options.output / entry.name)
    if recordings:
        notes.append("The voices in the recordings are not hidden.")
    if earlier_key:
        notes.append(f"{settings.key} already existed, so the old file is now {earlier_key}.")
    private = list(filter(None, (settings.key, earlier_key, settings.review)))
    return "\n".join([*_summary(release, settings), *notes, _what_to_send(options.output, private)])
