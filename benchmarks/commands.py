"""Measure `talkprint wer` on two short files and on many, beside an earlier release.

python benchmarks/commands.py --released CHECKOUT [--files N] [--only short utterances ...]

CHECKOUT must have its own .venv. The transcripts are synthetic, and their errors are simulated.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import fisher_shaped
import numpy as np
from talkprint.asr.backends.simulated import corrupt

Turns = list[tuple[str, str]]  # each one's speaker and text
TURNS_IN_A_FILE = {"utterances": 1, "exchanges": 12, "calls": fisher_shaped.TURNS_IN_A_CALL}
DISTINCT_CALLS, TURN_SECONDS, REPEATS = 200, 3, 3
COMPARED = ("errors", "words", "cpwer", "agnostic_wer")


class Run(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float
    output: str


def as_text(turns: Turns) -> str:
    return "".join(f"{who}: {text}\n" if len(turns) > 1 else f"{text}\n" for who, text in turns)


def as_stm(turns: Turns) -> str:
    times = (f"{n * TURN_SECONDS} {(n + 1) * TURN_SECONDS}" for n in range(len(turns)))
    return "".join(
        f"call 1 {who} {at} {text}\n" for (who, text), at in zip(turns, times, strict=True)
    )


def as_assemblyai(turns: Turns) -> str:
    said = [(who, word) for who, text in turns for word in text.split()]
    words = [
        {"text": word, "start": 300 * n, "end": 300 * n + 250, "confidence": 0.9, "speaker": who}
        for n, (who, word) in enumerate(said)
    ]
    text = " ".join(word for _, word in said)
    return json.dumps({"id": "call", "status": "completed", "text": text, "words": words})


def pairs_of(turns: int, calls: int) -> Iterator[tuple[Turns, Turns]]:
    """Yield references with this many turns, each with a hypothesis that is a fifth wrong."""
    errors = random.Random(0)
    for call in range(calls):
        lines = fisher_shaped.call_lines(np.random.default_rng(call), [0, 1], 0)
        for first in range(0, len(lines) - turns + 1, turns):
            said = [(who, f"{text.capitalize()}.") for who, text in lines[first : first + turns]]
            yield said, [(who, corrupt(text, 0.2, errors)) for who, text in said]


def write_short(folder: Path) -> dict[str, list[Path]]:
    said, heard = next(pairs_of(TURNS_IN_A_FILE["exchanges"], 1))
    files = {"ref.txt": as_text(said), "hyp.txt": as_text(heard), "hyp.json": as_assemblyai(heard)}
    for name, text in (files | {"ref.stm": as_stm(said), "hyp.stm": as_stm(heard)}).items():
        (folder / name).write_text(text)
    return {
        "plain text": [folder / "ref.txt", folder / "hyp.txt"],
        "STM": [folder / "ref.stm", folder / "hyp.stm"],
        "vendor's JSON": [folder / "ref.stm", folder / "hyp.json"],
    }


def write_many(folder: Path, files: int, turns: int) -> list[Path]:
    """Write half of the files as references. Beyond `DISTINCT_CALLS`, the texts repeat."""
    texts = [tuple(map(as_text, pair)) for pair in pairs_of(turns, DISTINCT_CALLS)]
    folders = [folder / "references", folder / "hypotheses"]
    for role, own in enumerate(folders):
        own.mkdir()
        for number in range(files // 2):
            (own / f"call{number:06}.txt").write_text(texts[number % len(texts)][role])
    return folders


def run(talkprint: Path, arguments: list[Path | str]) -> Run:
    """GNU time measures it, since a child of this process would start with its peak of memory."""
    own = talkprint.parent == Path(sys.executable).parent
    variables = {k: v for k, v in os.environ.items() if own or k != "PYTHONPATH"}
    command = ["time", "--format=%U %S %M", talkprint, "wer", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(done.stderr)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(user + system, kilobytes / 1000, done.stdout)


def compare(name: str, released: Path, arguments: list[Path | str], repeats: int = 1) -> None:
    commands = released / ".venv/bin/talkprint", Path(sys.executable).with_name("talkprint")
    old, new = zip(*([run(c, arguments) for c in commands] for _ in range(repeats)), strict=True)
    if "--json" in arguments:
        scores = [[json.loads(runs[0].output)[key] for key in COMPARED] for runs in (old, new)]
        if scores[0] != scores[1]:
            sys.exit(f"{name}: the two versions give different {COMPARED}: {scores}")
    before, after = (median(one.seconds for one in runs) for runs in (old, new))
    print(
        f"{name:42}{before:9.2f}{after:8.2f}{before / after:8.1f}"
        f"{old[0].megabytes:10.0f}{new[0].megabytes:7.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", type=Path, required=True, metavar="CHECKOUT")
    parser.add_argument("--files", type=int, default=20_000, help="references and hypotheses")
    kinds = ["short", *TURNS_IN_A_FILE]
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds[:-1])
    options = parser.parse_args()
    print(f"{'':42}{'CPU seconds':>17}{'Times':>8}{'Peak MB':>17}")
    print(f"{'':42}{'released':>9}{'now':>8}{'faster':>8}{'released':>10}{'now':>7}")
    for kind in options.only:
        with tempfile.TemporaryDirectory() as folder:
            if kind != "short":
                folders = write_many(Path(folder), options.files, TURNS_IN_A_FILE[kind])
                name = f"{options.files:,} files of {TURNS_IN_A_FILE[kind]} turn(s)"
                compare(name, options.released, [*folders, "--json"])
                continue
            for name, files in write_short(Path(folder)).items():
                for flags in ([], ["--json"]):
                    label = " ".join([f"Two short files: {name}", *flags])
                    compare(label, options.released, [*files, *flags], REPEATS)


if __name__ == "__main__":
    main()
