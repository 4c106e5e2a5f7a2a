"""Find a folder's files, and tell from their names which call, and which side, each belongs to."""

import glob
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path

from talkprint.storage.files import digest

LONGEST_NAME_BYTES = 200
AUDIO_SUFFIXES = ".wav .flac .mp3 .m4a .mp4 .aac .opus .ogg .oga .webm .sph .aif .aiff".split()
SIDE = re.compile(
    r"[ablr]|left|right|in|out|agent|caller|callee|customer|client|doctor|patient|interviewe[er]"
    r"|(?:ch|chan|channel|side|speaker|spk)[ _-]?(?:\d+|[a-z])",
    re.IGNORECASE,
)
SUFFIXED = re.compile(rf"(.+?)[ _.-]({SIDE.pattern}|[^ _.-]+)", re.IGNORECASE)
GENERIC_STEMS = {"audio", "recording", "transcript", "transcription", "reference", "ref", "text"}
ENDING = re.compile("[a-z]{2,}", re.IGNORECASE)  # as in call_transcript.txt and call.en.vtt
IGNORED_NAMES = re.compile(
    r"(readme|licen[cs]e|copying|notes?|requirements|changelog)\b|[.~]", re.I
)
Name = tuple[str, str | None]  # the call, and the side if the file has only one


def files_in(folder: Path, suffixes: Collection[str], pattern: str | None = None) -> list[Path]:
    """List the files of these kinds at any depth, without hidden ones or a study's results."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen or (here.name == "results" and any(here.glob("*/logs"))):
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [here / name for name in names if not IGNORED_NAMES.match(name)]
    wanted = set(suffixes)
    files = sorted((f for f in found if f.suffix.lower() in wanted), key=attrgetter("parts"))
    return matching(files, folder, pattern)


def matching(files: list[Path], folder: Path, pattern: str | None) -> list[Path]:
    """Filter by a pattern, ignoring case. `*` stays within a folder; `**/` spans any folders.

    In `*.txt !*_asr.txt`, the files that match what follows the `!` are left out.
    """
    if pattern is None:
        return files
    wanted, *unwanted = pattern.split(" !")
    left_out = {file for other in unwanted for file in _matching_glob(files, folder, other)}
    return [file for file in _matching_glob(files, folder, wanted) if file not in left_out]


def glob_escaped(name: str) -> str:
    """Return the pattern that matches only this name."""
    return glob.escape(name).replace(" !", "[ ]!")


def _matching_glob(files: list[Path], folder: Path, pattern: str) -> list[Path]:
    head, anywhere, tail = pattern.lower().removeprefix("./").partition("**/")
    first = head.rstrip("/").split("/") if head else []
    last = tail.split("/") if anywhere else []

    def fits(parts: list[str]) -> bool:
        spare = len(parts) - len(first) - len(last)
        ends = parts[: len(first)] + parts[len(parts) - len(last) :]
        depth_fits = spare >= 0 if anywhere else spare == 0
        return depth_fits and all(map(fnmatchcase, ends, first + last))

    return [f for f in files if fits(f.relative_to(folder).as_posix().lower().split("/"))]


def stem_of(file: Path) -> str:
    """Return the name without its suffix, or without both in a name such as call.mp3.json."""
    if "." not in (name := unicodedata.normalize("NFC", file.stem)):
        return name
    stem = Path(name)
    return stem.stem if stem.suffix.lower() in (*AUDIO_SUFFIXES, ".seglst") else stem.name


def name_files(
    files: list[Path],
    root: Path,
    known: Collection[str] = (),
    sole_speakers: Mapping[Path, str] | None = None,
) -> dict[Path, Name]:
    """Find each file's call and side, as in call-agent.wav, agent/call.wav or call/agent.wav.

    `known` holds the ids of the expected calls. `sole_speakers` is None for recordings. For
    transcripts it maps each file of one speaker to that speaker: only such a file can be a side.
    """
    names: dict[Path, Name] = {}
    groups: dict[str, dict[Path, str]] = defaultdict(dict)
    for file in files:
        stem, parents = stem_of(file), file.parts[:-1]
        in_folder = parents and parents != root.parts
        folder = unicodedata.normalize("NFC", file.parent.name) if in_folder else ""
        names[file] = (folder if folder and stem.lower() in GENERIC_STEMS else stem), None
        if folder and SIDE.fullmatch(folder):
            groups[stem][file] = folder
        elif stem in known and sole_speakers is None:
            continue
        elif folder and (
            SIDE.fullmatch(stem) or (folder in known and stem.lower() not in GENERIC_STEMS)
        ):
            groups[folder][file] = stem
        elif match := SUFFIXED.fullmatch(stem):
            groups[match[1]][file] = match[2]
            if sole_speakers is not None and match[1] in known and stem not in known:
                names[file] = (match[1] if ENDING.fullmatch(match[2]) else stem), None

    def is_side(file: Path, call: str, side: str) -> bool:
        if sole_speakers is None:
            return call in known or bool(SIDE.fullmatch(side))
        speaker = sole_speakers.get(file)
        return speaker is not None and bool(SIDE.fullmatch(side) or speaker.lower() == side.lower())

    for call, sides in groups.items():
        several = len(set(sides.values())) > 1 or call in known
        if several and all(is_side(file, call, side) for file, side in sides.items()):
            names |= {file: (call, side) for file, side in sides.items()}
    return names


def file_stem(call: str) -> str:
    """Percent-encode what would make an id a path or a hidden file, and shorten a long one."""
    stem = re.sub(r"[/\\%\x00-\x1f]|^\.", lambda match: f"%{ord(match[0]):02X}", call)
    if len(stem.encode()) <= LONGEST_NAME_BYTES:
        return stem
    return f"{stem[: LONGEST_NAME_BYTES // 5]}-{digest(call)[:16]}"
