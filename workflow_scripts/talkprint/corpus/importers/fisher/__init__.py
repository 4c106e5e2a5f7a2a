"""Fisher English, parts 1 and 2, from the Linguistic Data Consortium (LDC). Audio is optional."""

import re
from collections import Counter
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import polars as pl

from talkprint import audio
from talkprint.corpus.importers.fisher import packages, transcripts
from talkprint.corpus.importers.fisher.packages import Packages
from talkprint.corpus.model import AudioUse, Corpus, ListedCall, Repair
from talkprint.errors import UserError
from talkprint.storage.tables import TURNS, Row

CHANNELS = {"A": 0, "B": 1}
EXTENSIONS = {"ldc": "txt", "bbn": "txo"}
CALL_SECONDS = 600  # a call's nominal length, for planning
DAMAGED_AUDIO = {"00446", "01243", "06716"}  # in some copies; any other damaged file is an error


def source_files(path: Path) -> list[Path]:
    return [f for f in packages.walk(path, packages.FIX) if isinstance(f, Path)] or [path]


def _call_data(found: Packages) -> dict[str, dict[str, str]]:
    columns = ("CALL_ID", "TOPICID", "APIN", "BPIN")
    rows = (row for file in found.calldata for row in packages.read_columns(file, *columns))
    return {row["CALL_ID"].zfill(5): row for row in rows}


def _audio_file(found: Packages, call: str, encoding: str, repairs: list[Repair]) -> str | None:
    """Return the call's audio file if it can be cut into turns, which needs the LDC's times."""
    file = found.files["sph"].get(call)
    if file is None or encoding != "ldc" or call not in found.files["txt"]:
        return None
    if not isinstance(file, Path):
        raise UserError(f"{file}: audio cannot be read from a zip file. Unpack it.")
    if call in DAMAGED_AUDIO and _duration(str(file)) is None:
        repairs.append(Repair(file.name, "is known to be damaged", "left out"))
        return None
    return str(file)


def _duration(file: str) -> float | None:
    try:
        return audio.describe(Path(file))[1]
    except UserError:  # planning names the file, if a recogniser needs it
        return None


def list_calls(path: Path, encoding: str = "ldc") -> list[ListedCall]:
    found = packages.find(path)
    return [
        ListedCall(
            call=call,
            has_reference=call in found.files[EXTENSIONS[encoding]],
            timed=call in found.files[EXTENSIONS[encoding]],
            decodable=bool(file),
            speech_seconds=CALL_SECONDS if file else 0,
            audio=(AudioUse(path=file, channel=1, last_start=0),) if file else (),
        )
        for call in _call_data(found)
        for file in [_audio_file(found, call, encoding, [])]
    ]


def read(path: Path, encoding: str = "ldc") -> Corpus:
    found, repairs = packages.find(path), list[Repair]()
    calls = _call_data(found)
    roster, side_metadata = _speakers(found, calls, repairs)
    sides, turns = [], [_turn_table("", [])]
    for call, row in calls.items():
        file = _audio_file(found, call, encoding, repairs)
        utterances = {"ldc": list[transcripts.Utterance](), "bbn": []}
        if untimed := found.files["txo"].get(call):
            utterances["bbn"] = transcripts.read_bbn(untimed, repairs if encoding == "bbn" else [])
        if encoding == "ldc" and (timed := found.files["txt"].get(call)):
            duration = _duration(file) if file else None
            utterances["ldc"] = transcripts.read_ldc(timed, call, duration, repairs)
        if call not in found.files[EXTENSIONS[encoding]]:
            repairs.append(Repair(f"fe_03_{call}.{EXTENSIONS[encoding]}", "is missing", "left out"))
        counts = [Counter(u.side for u in utterances[name]) for name in {"bbn", encoding}]
        sides += [
            {"call": call, "side": side, "speaker": row[f"{side}PIN"] or None}
            | {"topic": row["TOPICID"] or None, "audio": file, "channel": channel}
            | {"fewest_turns": min(count[side] for count in counts)}
            | side_metadata.get((call, side), {})
            for side, channel in CHANNELS.items()
        ]
        turns.append(_turn_table(call, utterances[encoding]))
    repairs += [
        Repair(file.name, "has no row in the call data", "left out")
        for call, file in found.files[EXTENSIONS[encoding]].items()
        if call not in calls
    ]
    corpus = Corpus.from_rows(sides, [], ranked=True)
    parts = [pl.DataFrame(schema=TURNS), pl.concat(turns, rechunk=True)]
    all_turns = pl.concat(parts, how="diagonal").sort("call", "position")
    return replace(corpus, turns=all_turns, roster=dict.fromkeys(roster), repairs=repairs)


def _turn_table(call: str, utterances: list[transcripts.Utterance]) -> pl.DataFrame:
    columns: Row = {"call": [call] * len(utterances), "position": list(range(len(utterances)))}
    for name in ("side", "start", "end", "text"):
        columns[name] = list(map(attrgetter(name), utterances))
    return pl.DataFrame(columns, {name: TURNS[name] for name in columns})


def _speakers(
    found: Packages, calls: dict[str, dict[str, str]], repairs: list[Repair]
) -> tuple[list[str], dict[tuple[str, str], Row]]:
    """Return the speakers in file order, and the speaker table's metadata for each call side.

    Only a side whose audited sex matches the speaker's gets a rank, which the benchmark requires.
    """
    file, sides = found.speaker_table, dict[tuple[str, str], Row]()
    rows = packages.read_columns(file, "PIN", "S_SEX", "SIDE_DATA")
    for row in rows:
        sex = row["S_SEX"].lower()
        for rank, entry in enumerate(row["SIDE_DATA"].split(";")):
            if not (match := re.match(r"\s*(\d{5})_([AB])", entry)) or match[1] not in calls:
                continue
            metadata: Row = {"speaker": row["PIN"], "sex": sex or None}
            metadata["rank"] = rank if sex and sex in entry else None
            if sides.setdefault((match[1], match[2]), metadata) is not metadata:
                repairs.append(Repair(file.name, f"lists {match[0]} twice", "kept the first"))
    return [row["PIN"] for row in rows], sides
