"""Build one environment: `python -m talkprint.engine.builder PINS PREFIX`.

It is a process of its own, so that it keeps its lock if it outlives a killed run. conda installs
the packages from conda-forge, and uv those from PyPI, many times faster than pip would.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential
from uv import find_uv_bin

from talkprint.engine.environments import FINISHED, built_environment, folder_of, scratch_of
from talkprint.storage import locks

ATTEMPTS = 3
PIP_MIRROR = re.compile(r"\.(index-url|no-index|proxy)=")


def build(pins: Path, prefix: Path) -> None:
    scratch = scratch_of(pins, prefix)
    with locks.locked(scratch):
        if built_environment(pins, prefix):
            return
        folder = folder_of(pins, prefix)
        folder.with_suffix(FINISHED).unlink(missing_ok=True)
        for attempt in Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(2),
            reraise=True,
        ):
            with attempt:
                for leftover in (folder, scratch):
                    shutil.rmtree(leftover, ignore_errors=True)
                _install(pins, folder, scratch, attempt.retry_state.attempt_number == 1)
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copyfile(pins, folder.with_suffix(".yaml"))
        folder.with_suffix(FINISHED).touch()


def _may_pass(error: BaseException) -> bool:
    """A signal, such as Ctrl-C, is final."""
    return isinstance(error, subprocess.CalledProcessError) and error.returncode > 0


def _install(pins: Path, folder: Path, scratch: Path, is_first_attempt: bool) -> None:
    listed = yaml.safe_load(pins.read_bytes())
    packages = [entry for entry in listed["dependencies"] if isinstance(entry, str)]
    wheels = [
        pin for entry in listed["dependencies"] if entry not in packages for pin in entry["pip"]
    ]
    channels = [f"--channel={channel}" for channel in listed["channels"]]
    options = "--yes", "--quiet", "--no-default-packages", "--override-channels", *channels
    scratch.mkdir(parents=True)
    subprocess.run(
        ["conda", "create", *options, "--prefix", folder, *packages],
        env=os.environ | {"CONDA_PKGS_DIRS": str(scratch)},  # two condas cannot share a cache
        check=True,
    )
    if not wheels:
        return
    (requirements := scratch / "requirements.txt").write_text("\n".join(wheels))
    python = folder / "bin/python"
    pip = [str(python), "-I", "-m", "pip"]
    # uv reads none of pip's settings, so pip takes over for a mirror, or after a failure.
    settings = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    if is_first_attempt and not PIP_MIRROR.search(settings):
        command = [find_uv_bin(), "pip", "install", "--no-config", "--python", str(python)]
    else:
        command = [*pip, "install"]
    subprocess.run([*command, "--requirement", requirements], check=True)


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]), Path(sys.argv[2]))
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # the log has that program's own message
