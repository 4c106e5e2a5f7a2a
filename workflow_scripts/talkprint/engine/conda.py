"""Provide a recent conda: talkprint's own if it exists, or else the user's."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tenacity import retry, stop_after_attempt, wait_exponential

from talkprint.engine import bytecode
from talkprint.errors import UserError
from talkprint.home import home
from talkprint.storage.locks import locked

OLDEST_CONDA = (24, 7, 1)  # what Snakemake demands


def provide_conda(install: bool) -> None:
    """Put conda on PATH. With `install`, download one first if there is none."""
    prefix = home() / "conda"
    finished = prefix / ".finished"
    if install and not finished.exists() and not _users_conda_is_recent():
        try:
            with locked(prefix):
                if not finished.exists():
                    print(f"Installing conda into {prefix}.", file=sys.stderr)
                    _install(prefix)
                    finished.touch()
        except Exception as error:
            raise UserError(
                f"Could not install conda into {prefix}: {error}. Run `talkprint run fetch` where "
                "there is a network, with TALKPRINT_HOME set to a folder that you can write."
            ) from None
    if finished.exists():
        if install and not any(prefix.glob(f"lib/python*/site-packages/{bytecode.NAME}.pth")):
            # This fails in a home that the user cannot write, and so cannot damage.
            command = [f"{prefix}/bin/python", "-I", "-B", bytecode.__file__]
            subprocess.run(command, capture_output=True)
        # It is installed without bytecode, and would take seconds at every start.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if (programs := str(prefix / "condabin")) not in os.get_exec_path():
            os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"


@retry(stop=stop_after_attempt(3), wait=wait_exponential(2), reraise=True)
def _install(prefix: Path) -> None:
    from talkprint.engine import bootstrap

    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted attempt left
    with ThreadPoolExecutor() as pool:  # Snakemake's event loop may be running in this thread
        pool.submit(bootstrap.install, prefix, ["conda=26"]).result()


def _users_conda_is_recent() -> bool:
    if not shutil.which("conda"):
        return False
    version = subprocess.run(["conda", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_CONDA
