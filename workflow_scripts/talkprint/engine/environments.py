"""Find conda environments, and build them side by side, even if other runs share TALKPRINT_HOME.

Jobs call an environment's Python directly. Snakemake's own support for conda would build one after
another, with no lock, retry or log, and would start conda for every run and every job.
"""

import os
import platform
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from talkprint.engine.folder_names import check_for_conda
from talkprint.errors import UserError
from talkprint.home import OWN_ENVIRONMENT, WORKFLOW, home
from talkprint.storage.files import content_digest

SHOWN_LOG_LINES = 15
OLDEST_GLIBC = (2, 28)  # what the pinned wheels need
FINISHED = ".env_setup_done"  # the suffix of the file that a build writes last
PREFIX_VARIABLE = "SNAKEMAKE_CONDA_PREFIX"


def environment_file(name: str) -> Path:
    return WORKFLOW / "envs" / f"{name}.yaml"


@cache
def pins_digest(name: str) -> str:
    return "" if name == OWN_ENVIRONMENT else content_digest(environment_file(name))[:16]


def default_prefix() -> Path:
    return Path(os.environ.get(PREFIX_VARIABLE) or home() / "envs")


def built_environment(pins: Path, prefix: Path | None = None) -> Path | None:
    """An environment is known by the copy of its pins beside it, whatever its name."""
    content = pins.read_bytes()
    for copy in sorted((prefix or default_prefix()).glob("*.yaml")):
        folder = copy.with_suffix("")
        is_finished = (folder / "bin/python").exists() and copy.with_suffix(FINISHED).exists()
        if is_finished and copy.read_bytes() == content:
            return folder
    return None


def folder_of(pins: Path, prefix: Path) -> Path:
    """Return where the environment is, or will be built."""
    return built_environment(pins, prefix) or prefix / _label(pins)


def _label(pins: Path) -> str:
    return f"{pins.stem.replace('.', '-')}-{content_digest(pins)[:10]}"


def scratch_of(pins: Path, prefix: Path) -> Path:
    return prefix / "builds" / _label(pins)


def require_recent_glibc() -> None:
    """Under an older one, pip would try for a long time to compile each library, and then fail."""
    library, version = platform.libc_ver()
    if library == "glibc" and tuple(map(int, version.split(".")[:2])) < OLDEST_GLIBC:
        raise UserError(
            f"This system has glibc {version}, and talkprint's libraries need "
            f"{'.'.join(map(str, OLDEST_GLIBC))} or later (RHEL 8, Debian 10, Ubuntu 20.04). "
            "Use a newer machine, or a container such as Apptainer."
        )


def build_missing(files: Iterable[Path], prefix: Path | None = None) -> None:
    """Build each environment that is not finished. One that fails does not stop the others."""
    prefix = Path(prefix or default_prefix()).absolute()
    if not (missing := [pins for pins in files if not built_environment(pins, prefix)]):
        return
    from talkprint.engine.conda import provide_conda

    require_recent_glibc()
    check_for_conda(prefix)
    provide_conda(install=True)
    names = ", ".join(pins.stem for pins in missing)
    print(f"Building environments: {names}. Logs are in {prefix / 'builds'}.", file=sys.stderr)
    with ThreadPoolExecutor(len(missing)) as pool:
        failures = list(filter(None, pool.map(_build, missing, [prefix] * len(missing))))
    if failures:
        raise UserError(*failures)


def _build(pins: Path, prefix: Path) -> str | None:
    """Return what went wrong, if anything did."""
    log = Path(f"{scratch_of(pins, prefix)}.log")
    log.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-P", "-m", "talkprint.engine.builder", str(pins), str(prefix)]
    with log.open("a") as output:
        subprocess.run(command, stdout=output, stderr=output)
    if built_environment(pins, prefix):
        print(f"The {pins.stem} environment is ready.", file=sys.stderr)
        return None
    ending = "\n".join(log.read_text(errors="replace").strip().splitlines()[-SHOWN_LOG_LINES:])
    return (
        f"Could not build the {pins.stem} environment. Its log, {log}, ends with:\n{ending}\n"
        "Check the network, the free disk space, and any conda or pip mirror that you have set. "
        "Then run the same command again: finished environments are kept."
    )
