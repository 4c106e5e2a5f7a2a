"""A Kaldi data folder, or a folder of them named for their splits. A recording is a call."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from talkprint import audio
from talkprint.corpus.model import Corpus, ListedCall
from talkprint.errors import UserError
from talkprint.sheets import read_lines
from talkprint.tables import SPLIT_NAMES

FILES = ("wav.scp", "text", "utt2spk", "spk2gender", "segments")


class _Entry(NamedTuple):
    place: str
    value: str


class _Utterance(NamedTuple):
    name: str
    start: float | None = None
    end: float | None = None


def _folders(path: Path) -> list[Path]:
    if (path / "wav.scp").is_file():
        return [path]
    found = sorted(file.parent for file in path.glob("*/wav.scp"))
    if splits := [folder for folder in found if folder.name.lower() in SPLIT_NAMES]:
        return splits
    if found:
        raise UserError(
            f"{path} holds the data folders {', '.join(f.name for f in found)}, none named for a "
            "split. Point corpus.path at one of them, or link them as train, dev and test."
        )
    raise UserError(f"{path} holds no wav.scp. Point corpus.path at a Kaldi data folder.")


def source_files(path: Path) -> list[Path]:
    return [folder / name for folder in _folders(path) for name in FILES]


def list_calls(path: Path) -> list[ListedCall]:
    return [_with_length(listed) for listed in read(path).listing()]


def _with_length(listed: ListedCall) -> ListedCall:
    """A recording with no segments is speech from end to end."""
    if not listed.speech_seconds and listed.audio:
        with suppress(UserError):  # planning names every unreadable file at once
            seconds = audio.describe(Path(listed.audio[0].path))[1]
            return listed.model_copy(update={"speech_seconds": seconds})
    return listed


def read(path: Path) -> Corpus:
    calls: list[dict[str, Any]] = []
    turns: list[dict[str, Any]] = []
    problems: list[str] = []
    seen: dict[str, str] = {}
    for folder in _folders(path):
        recordings, texts, speakers, sexes, segments = (_entries(folder / name) for name in FILES)
        utterances = _utterances(recordings, segments, problems)
        known = {utterance.name for spoken in utterances.values() for utterance in spoken}
        problems += [
            f'{entry.place}: the utterance "{name}" is not in '
            f"{'segments' if segments else 'wav.scp'}. Correct its id, or remove the line."
            for name, entry in texts.items()
            if name not in known
        ]
        for call, spoken in utterances.items():
            entry = recordings[call]
            if seen.setdefault(call, entry.place) != entry.place:
                problems.append(
                    f'{entry.place}: the recording "{call}" is also at {seen[call]}. '
                    "Keep each recording in one split."
                )
            of = {u.name: speakers[u.name].value if u.name in speakers else None for u in spoken}
            sides = dict(zip(dict.fromkeys(of.values()), ascii_uppercase, strict=False))
            if len(sides) < len(set(of.values())):
                problems.append(
                    f'{entry.place}: "{call}" has over 26 speakers. Check utt2spk, or remove it.'
                )
                continue
            file = _audio_path(folder, entry, problems)
            calls += [
                {"call": call, "side": side, "speaker": speaker, "audio": file}
                | {"split": SPLIT_NAMES.get(folder.name.lower()) if folder != path else None}
                | {"sex": sexes[speaker].value.lower() if speaker in sexes else None}
                for speaker, side in sides.items()
            ]
            turns += [
                {"call": call, "side": sides[of[name]], "position": position}
                | {"start": start, "end": end, "text": texts[name].value if name in texts else None}
                for position, (name, start, end) in enumerate(spoken)
            ]
    if not calls and not problems:
        problems.append(f"{path}: wav.scp lists no recordings. Add a line for each: id, then file.")
    if problems:
        raise UserError(*problems)
    return Corpus.from_rows(calls, turns)


def _entries(file: Path) -> dict[str, _Entry]:
    """Read lines of an id and a value. A file that is not there has none."""
    entries: dict[str, _Entry] = {}
    for number, line in enumerate(read_lines(file) if file.exists() else [], start=1):
        if fields := line.strip().split(maxsplit=1):
            entry = _Entry(f"{file}, line {number}", "".join(fields[1:]))
            if (first := entries.setdefault(fields[0], entry)).value != entry.value:
                raise UserError(
                    f'{entry.place}: the id "{fields[0]}" is also at {first.place}. Remove one.'
                )
    return entries


def _utterances(
    recordings: dict[str, _Entry], segments: dict[str, _Entry], problems: list[str]
) -> dict[str, list[_Utterance]]:
    if not segments:
        return {name: [_Utterance(name)] for name in recordings}
    found = defaultdict(list)
    for name, entry in segments.items():
        try:
            recording, *times = entry.value.replace(",", ".").split()
            start, end = map(float, times)
            if not (0 <= start <= end or (start >= 0 and end == -1)):
                raise ValueError
        except ValueError:
            problems.append(
                f'{entry.place}: "{entry.value}" is no segment. '
                "Write the recording, then the start and the end in seconds."
            )
            continue
        if recording in recordings:
            found[recording].append(_Utterance(name, start, None if end == -1 else end))
        else:
            problems.append(
                f'{entry.place}: the recording "{recording}" is not in wav.scp. Correct its id.'
            )
    return {call: sorted(spoken, key=lambda u: u.start or 0) for call, spoken in found.items()}


def _audio_path(folder: Path, entry: _Entry, problems: list[str]) -> str:
    """Kaldi's paths start where its scripts ran: usually a folder above, else the working one."""
    if not entry.value or entry.value.endswith("|"):
        problems.append(
            f'{entry.place}: "{entry.value}" is no file, and commands are not run. '
            "Give the audio file's path."
        )
    given = Path(entry.value.strip('"').replace("\\", "/")).expanduser()
    places = [base / given for base in (folder, *folder.parents[:2], Path())]
    return str(next((place for place in places if place.is_file()), folder / given))
