"""Audio that a manifest gives as a shell command. Plain decoding is parsed instead of run."""

import os
import re
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from talkprint import home
from talkprint.corpus.model import Corpus
from talkprint.errors import UserError
from talkprint.pretrained.onnx_sessions import job_threads
from talkprint.storage.files import atomic, digest, fingerprint

OUTPUTS = Path("results/.audio")
_FILE = r"""(?P<file>"[^"$`]+"|'[^']+'|[^\s|;&<>$`"'*?()-][^\s|;&<>$`"'*?()]*)"""
_FLAGS = r"(?:\s+(?:-f\s*\w+|-[pua]|-c\s*(?P<channel{}>[12])))*"
DECODING_COMMANDS = (
    re.compile(rf"(?:\S*/)?sph2pipe{_FLAGS.format('')}\s+{_FILE}{_FLAGS.format('_after')}"),
    re.compile(rf"(?:cat|(?:\S*/)?flac(?:\s+-[cds]+)+)\s+{_FILE}"),
)


def find_audio(name: str, bases: Iterable[Path]) -> str:
    """Resolve a manifest's path against the first base folder in which the file exists."""
    given = Path(name.strip("\"'").replace("\\", "/")).expanduser()
    paths = [base / given for base in bases]
    return str(next((path for path in paths if path.is_file()), paths[0]))


def audio_columns(command: str, bases: Iterable[Path]) -> dict[str, Any]:
    """Return the columns of the calls table that say where this audio is."""
    command = command.strip().removesuffix("|").strip()
    for pattern in DECODING_COMMANDS:
        if match := pattern.fullmatch(command):
            channel = match.groupdict().get("channel") or match.groupdict().get("channel_after")
            index = int(channel) - 1 if channel else None
            return {"audio": find_audio(match["file"], bases), "channel": index}
    return {"audio": str(OUTPUTS), "channel": None, "command": command}


def run_audio_commands(corpus: Corpus, allowed: bool) -> Corpus:
    """Replace each command with a file of its output. If not allowed, its sides have no audio."""
    if "command" not in corpus.calls:
        return corpus
    calls = dict(corpus.calls.select("command", "call").drop_nulls().rows()) if allowed else {}
    with ThreadPoolExecutor(job_threads()) as pool:
        files = dict(zip(calls, pool.map(_run_once, calls, calls.values()), strict=True))
    outputs = pl.col("command").replace_strict(files, default=None, return_dtype=pl.String)
    audio = pl.when(pl.col("command").is_null()).then("audio").otherwise(outputs)
    return replace(corpus, calls=corpus.calls.with_columns(audio=audio).drop("command"))


def _run_once(command: str, call: str) -> str:
    inputs = [Path(word) for word in command.split() if os.path.isfile(word)]  # noqa: PTH113
    file = OUTPUTS / f"{digest(command, fingerprint(inputs))[:32]}.wav"
    if not file.exists():
        with atomic(file) as scratch, scratch.open("wb") as output:
            process = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env=home.users_variables(),
            )
            if process.returncode:
                raise UserError(
                    f'call "{call}": its audio command exited with status {process.returncode} '
                    f"({process.stderr.decode(errors='replace').strip()[-300:]}). Fix the "
                    "command, or list the call under corpus.exclude."
                )
    return str(file)
