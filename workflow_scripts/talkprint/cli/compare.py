"""`talkprint compare`: how strongly two transcripts' words suggest one speaker."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from talkprint.attribution.idiolect.files import default_system, fitted_systems, model_file
from talkprint.attribution.idiolect.model import Idiolect
from talkprint.attribution.idiolect.speech import Speech, speech_in_call
from talkprint.attribution.idiolect.verdict import Verdict, compare_texts
from talkprint.errors import UserError, suggest
from talkprint.formats.transcripts.calls import read_calls, sides_of, transcript_files
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.storage.tables import PLAIN


@dataclass(frozen=True)
class Source:
    """A transcript file, and the speaker and call to take from it. `name` is "a" or "b"."""

    name: str
    path: Path
    speaker: str | None = None
    call: str | None = None


def _pick(source: Source, kind: str, asked: str | None, aliases: dict[str, str]) -> str:
    """Return the call or speaker asked for, or the only one. `aliases` maps spellings to names."""
    names = list(dict.fromkeys(aliases.values()))
    if asked is None and len(names) == 1:
        return names[0]
    if asked is None:
        fix = f"Pick one with --{kind}-{source.name}. {suggest('', names)}"
        raise UserError(f"{source.path} has {len(names):,} {kind}s. {fix}")
    caseless = {alias.casefold(): name for alias, name in aliases.items()}
    if name := aliases.get(asked) or caseless.get(asked.casefold()):
        return name
    raise UserError(f'{source.path} has no {kind} "{asked}". {suggest(asked, names)}')


def _by_speaker(turns: list[ParsedTurn], skip_turns: int, drops_echoes: bool) -> dict[str, Speech]:
    """Return the words of each speaker of a call. With no labels, the one speaker is ""."""
    speakers, texts = [turn.speaker or "" for turn in turns], [turn.text or "" for turn in turns]
    return speech_in_call(speakers, texts, skip_turns, drops_echoes)


def read_background(path: Path, skip_turns: int, drops_echoes: bool) -> list[Speech]:
    if not path.exists():
        raise UserError(f"--background {path} does not exist. Give a folder of transcripts.")
    if not (files := transcript_files(path)):
        raise UserError(f"--background {path} holds no transcripts. Give a folder that has some.")
    calls = read_calls(files, path if path.is_dir() else path.parent)
    by_call = (_by_speaker(calls[call], skip_turns, drops_echoes) for call in sorted(calls))
    return [side for sides in by_call for side in sides.values()]


def read_speech(source: Source, skip_turns: int = 0, drops_echoes: bool = True) -> Speech:
    if source.path.is_dir():
        raise UserError(f"{source.path} is a folder. Give one transcript file.")
    calls = read_calls([source.path], source.path.parent)
    if source.speaker and not source.call:  # a speaker who is in only one call identifies it
        speaks_in = [c for c in calls if any(t.speaker == source.speaker for t in calls[c])]
        calls = {call: calls[call] for call in speaks_in} or calls
    turns = calls[_pick(source, "call", source.call, {call: call for call in calls})]
    speaker = ""
    if sides := {side: speaker for speaker, side in sides_of(turns).items() if speaker}:
        speaker = _pick(source, "speaker", source.speaker, sides | {s: s for s in sides.values()})
    elif source.speaker:
        raise UserError(f"{source.path} names no speakers. Do not pick one with --speaker.")
    return _by_speaker(turns, skip_turns, drops_echoes).get(speaker, Speech.of([]))


def _read_model(study: Path, system: str | None) -> tuple[Idiolect, str]:
    systems = fitted_systems(study)
    if system is not None and system not in systems:
        raise UserError(f'--system "{system}" is not in {study}. {suggest(system, systems)}')
    system = system or default_system(systems)
    return Idiolect.read(model_file(study, system, PLAIN)), system


def compare(
    study: Path,
    a: Source,
    b: Source,
    system: str | None = None,
    skip_turns: int = 0,
    background: Path | None = None,
) -> Verdict:
    model, system = _read_model(study, system)
    if not (model.space and model.calibration):
        raise UserError(
            f"{study} cannot give a likelihood ratio for {system}: {model.speakers} of its train "
            "speakers are in several calls, too few to calibrate on. Run a study with more."
        )
    reading = skip_turns, model.settings.drops_echoes
    sides = [read_speech(source, *reading) for source in (a, b)]
    others = read_background(background, *reading) if background else []
    name = model.borrowed_from or study.resolve().name
    fitted_on = f"{system} transcripts of {model.speakers:,} speakers in {name}"
    if model.borrowed_from:  # it may have been fitted on another of that study's systems
        fitted_on = f"transcripts of {model.speakers:,} speakers in {name}"
    if model.synthetic:
        fitted_on += " (synthetic calls)"
    if model.simulated:
        fitted_on += " (simulated errors)"
    return compare_texts(model, sides, fitted_on, others)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'got "{text}". Give a whole number, from 0.')
    return int(text)


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Say how much likelier two transcripts are from one speaker than from two, with the "
        "idiolect model that a finished study saved. It is not fit for forensic or other "
        "high-stakes decisions."
    )
    for name in "ab":
        text = "plain text with a turn on each line, or any format that `wer` reads"
        command.add_argument(name, type=Path, metavar=name.upper(), help=text)
    command.add_argument("--study", type=Path, required=True, metavar="DIR", help="results/<study>")
    for kind, what in (("speaker", "a label, or a side's letter"), ("call", "an id")):
        for name in "ab":
            text = f"{what}, if {name.upper()} has several {kind}s"
            command.add_argument(f"--{kind}-{name}", metavar="NAME", help=text)
    command.add_argument("--speaker", metavar="NAME", help="the same label in both")
    command.add_argument(
        "--system", metavar="NAME", help="whose transcripts the model learnt from (the reference)"
    )
    command.add_argument(
        "--skip-turns",
        type=whole_number,
        default=0,
        metavar="N",
        help="leave out each speaker's first N turns, as a study does for introductions (0)",
    )
    command.add_argument(
        "--background",
        type=Path,
        metavar="DIR",
        help="other transcripts of the same kind as A and B, to adapt to; they need no speaker ids",
    )
    command.add_argument("--json", action="store_true", help="print JSON and nothing else")


def main(options: argparse.Namespace) -> str:
    a = Source("a", options.a, options.speaker_a or options.speaker, options.call_a)
    b = Source("b", options.b, options.speaker_b or options.speaker, options.call_b)
    found = compare(options.study, a, b, options.system, options.skip_turns, options.background)
    return found.as_json() if options.json else found.as_text()
