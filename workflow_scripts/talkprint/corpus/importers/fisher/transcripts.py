"""Read a Fisher transcript in the LDC or BBN encoding, and repair invalid times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from talkprint.corpus.archive import File
from talkprint.corpus.importers.fisher.packages import lines_of
from talkprint.corpus.model import Repair

MAX_UTTERANCE_SECONDS = 120
START_CORRECTIONS = {("11487", 31.09, 234.06): 231.09}  # by call, start and end as published
TIMES = re.compile(r"\s*(\d+\.?\d*)\s+(\d+\.?\d*)\s*")
NO_AUDIO = "kept its text; left out its audio"


@dataclass
class Utterance:
    place: str
    side: str
    text: str
    prefix: str  # what precedes the speaker marker: the times, in the LDC encoding
    start: float | None = None
    end: float | None = None


def _utterances(file: File, markers: dict[str, str], repairs: list[Repair]) -> Iterator[Utterance]:
    """Yield each line that holds a speaker marker anywhere, even with no text, as the paper did."""
    name = file.name
    for number, line in enumerate(lines_of(file), start=1):
        place, is_spoken = f"{name}, line {number}", False
        for side, marker in markers.items():
            if marker in line:
                prefix, text, *_ = line.split(marker)
                is_spoken = True
                yield Utterance(place, side, text.strip(), prefix)
        if not is_spoken and line.strip() and not line.startswith("#"):
            repairs.append(Repair(place, "no speaker's text", "left out"))


def read_bbn(file: File, repairs: list[Repair]) -> list[Utterance]:
    return list(_utterances(file, {"A": "L: ", "B": "R: "}, repairs))


def read_ldc(file: File, call: str, length: float | None, repairs: list[Repair]) -> list[Utterance]:
    """Return utterances with times. `length` is that of the audio in seconds, if there is any."""
    utterances, last_start = list(_utterances(file, {"A": "A: ", "B": "B: "}, repairs)), 0.0
    for utterance in utterances:
        utterance.start, utterance.end, fixes = _checked_times(utterance, call, last_start, length)
        for fix in fixes:
            repairs.append(Repair(utterance.place, *fix))
        last_start = utterance.start
    return utterances


def _checked_times(
    utterance: Utterance, call: str, fallback: float, length: float | None
) -> tuple[float, float, list[tuple[str, str]]]:
    """Return the start, end and repairs. Unusable times become an empty span at `fallback`."""
    if not (match := TIMES.fullmatch(utterance.prefix)):
        return fallback, fallback, [("no start and end", NO_AUDIO)]
    start, end = float(match[1]), float(match[2])
    fixes = [] if utterance.text else [("no text", "kept as an empty turn")]
    if corrected := START_CORRECTIONS.get((call, start, end)):
        fixes.append((f"starts at {start:g} s", f"moved to {corrected:g} s"))
        start = corrected
    if not 0 <= end - start <= MAX_UTTERANCE_SECONDS:
        return fallback, fallback, [(f"runs from {start:g} s to {end:g} s", NO_AUDIO)]
    if length is not None and start >= length:
        problem = f"starts at {start:g} s, after the audio's {length:g} s"
        return fallback, fallback, [(problem, NO_AUDIO)]
    if length is not None and end > length:
        fixes.append((f"ends {end - length:.3f} s after the audio", "trimmed"))
        end = length
    return start, end, fixes
