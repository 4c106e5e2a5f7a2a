"""Gather transcript files into calls, and give each speaker a side."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from talkprint import limits
from talkprint.errors import UserError
from talkprint.formats.file_names import files_in, name_files, stem_of
from talkprint.formats.stems import pair_by_stem
from talkprint.formats.transcripts import READERS, read_file
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, use_reference_texts
from talkprint.formats.transcripts.shelf import Held, HeldCalls, Shelf, fetched
from talkprint.storage.names import MIXED, Row

if TYPE_CHECKING:
    import polars as pl

Calls = dict[str, list[ParsedTurn]]
ROWS_AT_A_TIME = 20_000
OPENING_WORDS = 300
SAME_SPEECH = 0.4  # the `likeness` of unrelated speech is about half of this


def transcript_files(path: Path, pattern: str | None = None) -> list[Path]:
    return files_in(path, READERS, pattern) if path.is_dir() else [path]


def as_references(calls: Calls) -> Calls:
    """Take the human text from files that hold a recogniser's too, as NeMo's manifests do."""
    for turns in calls.values():
        use_reference_texts(turns)
    return calls


class _Contents(NamedTuple):
    """A file's turns, and the calls and speakers that they name."""

    turns: Held
    ids: set[str | None]
    speakers: set[str | None]


def read_calls(
    files: list[Path], root: Path, known: Collection[str] = (), speakers_only: bool = False
) -> Calls:
    """Return each call's turns in order. `known` holds the ids that calls are expected to have.

    With `speakers_only`, all that is wanted is who spoke when, so speakers need no sides.
    """
    return dict(open_calls(files, root, known, speakers_only))


def open_calls(
    files: list[Path],
    root: Path,
    known: Collection[str] = (),
    speakers_only: bool = False,
    shelf: Shelf | None = None,
) -> HeldCalls:
    """As `read_calls`. A call that goes on the `shelf` is put together and checked when used."""
    most_speakers = limits.SPEAKERS_IN_A_DIARIZATION if speakers_only else len(limits.SIDES)
    contents = _read_files(files, speakers_only, shelf)
    unnamed = [file for file, own in contents.items() if _is_named_by_file(file, own.ids, known)]
    sole_speakers = {
        file: next(iter(speakers)) or ""
        for file in unnamed
        if len(speakers := contents[file].speakers) == 1
    }
    names = name_files(unnamed, root, known, sole_speakers)
    label_uses = Counter((names[file][0], speaker) for file, speaker in sole_speakers.items())
    parts: dict[str, dict[Path, Held]] = defaultdict(dict)
    side_labels: dict[Path, str] = {}
    for file, own in contents.items():
        call, side = names.get(file, ("", None))
        if side:  # the files of a call's sides may all have one label, such as "Speaker"
            label = sole_speakers[file]
            side_labels[file] = label if label and label_uses[call, label] == 1 else side
        for name, turns in ({call: own.turns} if call else _by_call(own)).items():
            parts[name][file] = turns
    _rename_by_stem(parts, known)

    def assembled(call: str) -> list[ParsedTurn]:
        by_file = {file: fetched(turns) for file, turns in parts[call].items()}
        side_files = side_labels.keys() & by_file.keys()
        for file in side_files:
            for turn in by_file[file]:
                turn.speaker = side_labels[file]
        return _tidy_call(call, _join_files(call, by_file, side_files), most_speakers)

    calls, problems = dict[str, Held](), list[str]()
    for call, by_file in parts.items():
        # Tidying changes the turns, so it can be repeated only if all are fetched anew.
        shelved = all(map(callable, by_file.values()))
        try:
            calls[call] = partial(assembled, call) if shelved else assembled(call)
        except UserError as error:
            problems += error.problems
    if problems:
        raise UserError(*problems)
    return HeldCalls(calls)


def _read_files(
    files: list[Path], speakers_only: bool, shelf: Shelf | None
) -> dict[Path, _Contents]:
    contents, problems = {}, list[str]()
    for file in files:
        try:
            turns = read_file(file, speakers_only)
        except UserError as error:
            problems += error.problems
            continue
        ids, speakers = {turn.call for turn in turns}, {turn.speaker for turn in turns}
        held = shelf.hold(turns) if shelf and len(ids) == 1 else turns
        contents[file] = _Contents(held, ids, speakers)
    if problems:
        raise UserError(*problems)
    return contents


def _by_call(contents: _Contents) -> Mapping[str, Held]:
    if len(contents.ids) == 1:
        return {unicodedata.normalize("NFC", next(iter(contents.ids)) or ""): contents.turns}
    calls = defaultdict(list)
    for turn in fetched(contents.turns):
        calls[unicodedata.normalize("NFC", turn.call or "")].append(turn)
    return calls


def _is_named_by_file(file: Path, ids: set[str | None], known: Collection[str]) -> bool:
    """Tell whether the file's name is the call's id: it holds no id, or only its name is known."""
    if file.suffix.lower() == ".trn" and known and not any(name in known for name in ids):
        return True  # its ids name utterances, and the other transcript does not use them
    return ids == {None} or (
        len(ids) == 1 and min(ids, key=str) not in known and stem_of(file) in known
    )


def _rename_by_stem(parts: dict[str, dict[Path, Held]], known: Collection[str]) -> None:
    """Give the known id to each call whose name only adds a prefix or a suffix to it."""
    for name, call in sorted(pair_by_stem(parts.keys(), known).items()):
        if call in parts:
            raise UserError(
                f'{min(parts[call])} and {min(parts[name])} could both be call "{call}". Keep one, '
                "or choose the files with a pattern such as *_final.txt (in a config: "
                "corpus.references, or a system's pattern)."
            )
        parts[call] = parts.pop(name)


def opening_of(turns: list[ParsedTurn]) -> str:
    """Return the first words without case or punctuation, to recognise a transcript by."""
    words = (word for turn in turns for word in re.findall(r"\w+", (turn.text or "").casefold()))
    return " ".join(islice(words, OPENING_WORDS))


def likeness(opening: str, other: str) -> float:
    """Return the share of two openings' words that they have in common and in the same order."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(opening.split(), other.split())


def _join_files(
    call: str, by_file: dict[Path, list[ParsedTurn]], side_files: set[Path]
) -> list[ParsedTurn]:
    """Join a call's files. Each must hold a speaker of its own, as MeetEval's CTM files do."""
    files = [file for file, turns in by_file.items() if turns[0].text is not None] or [*by_file]
    if len(files) > 1:
        for file in (file for file in files if file.suffix.lower() == ".ctm"):
            for turn in by_file[file]:
                turn.speaker = turn.speaker or file.stem
        speakers = [{turn.speaker for turn in by_file[file]} for file in files]
        one_each = len(set().union(*speakers) - {None}) == sum(map(len, speakers)) == len(files)
        same_source = side_files >= set(files) or len({file.suffix for file in files}) == 1
        if not (one_each and same_source) or _are_rival_transcripts(by_file, side_files):
            raise UserError(
                f'{files[1]}: call "{call}" is also in {files[0]}. Keep one, or choose the files '
                "with a pattern such as *.stm (in a config: corpus.references, or a system's "
                "pattern)."
            )
    return [turn for file in files for turn in by_file[file]]


def _are_rival_transcripts(by_file: dict[Path, list[ParsedTurn]], side_files: set[Path]) -> bool:
    """Notice two systems' folders, in which each system gives the whole call to one speaker."""
    openings = {file.parent: opening_of(by_file[file]) for file in by_file.keys() - side_files}
    pairs = combinations(filter(None, openings.values()), 2)
    return any(likeness(*pair) >= SAME_SPEECH for pair in pairs)


def _tidy_call(call: str, turns: list[ParsedTurn], most_speakers: int) -> list[ParsedTurn]:
    """Sort the turns, fill in missing speakers by channel or the turn before, and check limits."""
    if all(turn.start is not None for turn in turns):
        turns = sorted(turns, key=lambda turn: turn.start or 0)
    channels = {turn.channel for turn in turns if turn.channel is not None}
    for turn in turns if channels else ():
        # One channel for everybody says nothing: many tools write 1 whatever the audio.
        if turn.channel is None or len(channels) == 1:
            turn.channel = None
            continue
        if 0 not in channels:  # the file counts from 1
            turn.channel -= 1
        if turn.speaker is None:
            turn.speaker = f"channel {turn.channel + 1}"
    spelling: dict[str, str] = {}  # each speaker's label, as it was first typed
    speaker = next((turn.speaker for turn in turns if turn.speaker), None)
    for turn in turns if speaker else ():
        if turn.speaker is None and turn.words:
            turn.filled_in = len(turn.words)
        speaker = unicodedata.normalize("NFC", turn.speaker or speaker or "").strip()
        as_meant = unicodedata.normalize("NFKC", speaker).casefold().removesuffix(".")
        turn.speaker = spelling.setdefault(as_meant, speaker)
    place = turns[0].place.rpartition(", ")[0] or turns[0].place
    limits.check_speakers(place, call, len(spelling), most_speakers)
    limits.check_text(place, call, sum(len(turn.text or "") for turn in turns))
    return turns


def sides_of(turns: list[ParsedTurn]) -> dict[str | None, str]:
    """Give the speakers the sides A, B, ... in the order of their channels, or first turns."""
    ordered = dict.fromkeys(t.speaker for t in sorted(turns, key=lambda turn: turn.channel or 0))
    return {None: MIXED} if None in ordered else dict(zip(ordered, limits.SIDES, strict=False))


def turn_rows(call: str, turns: list[ParsedTurn]) -> list[Row]:
    sides = sides_of(turns)
    return [
        dict(vars(turn), call=call, side=sides[turn.speaker], position=position)
        for position, turn in enumerate(turns)
    ]


def as_table(calls: Calls) -> "pl.DataFrame":
    import polars as pl

    from talkprint.storage.tables import MARKS, TURNS

    schema = TURNS | MARKS | {"speaker": pl.String, "channel": pl.Int32}
    rows = (row for call, turns in sorted(calls.items()) for row in turn_rows(call, turns))
    tables = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, ROWS_AT_A_TIME)):
        tables.append(pl.DataFrame(batch, schema=schema, strict=False))
    return pl.concat(tables, rechunk=True)


def filled_in(calls: Calls) -> int:
    """Count the words whose times or speaker were taken from their surroundings."""
    return sum(turn.filled_in for turns in calls.values() for turn in turns)
