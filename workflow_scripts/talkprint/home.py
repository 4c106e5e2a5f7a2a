"""TALKPRINT_HOME: the environments, models and transcript cache that all studies share."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from talkprint.errors import UserError
from talkprint.files import content_digest

PACKAGE = Path(__file__).parent
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
USERS_OWN = "TALKPRINT_USERS_VARIABLES"
OLDEST_CONDA = (24, 7, 1)  # what Snakemake demands


def home() -> Path:
    import platformdirs  # the rules' environments lack it

    chosen = os.environ.get("TALKPRINT_HOME") or platformdirs.user_cache_dir("talkprint")
    return Path(chosen).expanduser().absolute()


def environment_file(name: str) -> Path:
    return WORKFLOW / "envs" / f"{name}.yaml"


def environment_marker(name: str) -> Path:
    """The target that builds an environment."""
    return home() / "envs" / f"{name}.{content_digest(environment_file(name))[:10]}.ready"


def built_environment(name: str) -> Path | None:
    """Find the folder by the copy of the pins that Snakemake leaves beside it."""
    pins = environment_file(name).read_bytes()
    copies = (file for file in home().glob("envs/*.yaml") if file.read_bytes() == pins)
    done = (file for file in copies if file.with_suffix(".env_setup_done").exists())
    return next((file.with_suffix("") for file in done), None)


def redirect_caches() -> None:
    """Keep conda, pip and the rest out of the user's home folder, which clusters keep small."""
    folder = home()
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hub_home = Path(os.environ.get("HF_HOME") or user_cache / "huggingface")
    os.environ.setdefault("HF_TOKEN_PATH", str(hub_home / "token"))  # a login must still be found
    redirected = dict(  # noqa: C408
        TALKPRINT_HOME=str(folder),
        XDG_CACHE_HOME=str(folder / "scratch"),
        MPLCONFIGDIR=str(folder / "scratch" / "matplotlib"),
        CONDA_PKGS_DIRS=str(folder / "scratch" / "conda"),
        CONDA_ENVS_DIRS=str(folder / "envs"),
        PIP_NO_CACHE_DIR="1",
        PIP_COMPILE="0",  # jobs compile the few modules that they import
        CONDA_OVERRIDE_CUDA="",  # CUDA comes from PyPI, and looking for it slows every start
        CONDA_REGISTER_ENVS="false",
        CONDA_CHANNEL_PRIORITY="strict",
    )
    before = {name: os.environ.get(name) for name in ("PATH", *redirected)}
    os.environ.setdefault(USERS_OWN, json.dumps(before))
    os.environ.update(redirected)


def users_variables() -> dict[str, str]:
    """Return the environment variables as they were before talkprint changed them."""
    variables = os.environ | json.loads(os.environ.get(USERS_OWN, "{}"))
    return {name: value for name, value in variables.items() if value is not None}


def provide_conda(install: bool) -> None:
    """Put a conda on PATH that Snakemake accepts: talkprint's own, or else the user's."""
    prefix = home() / "conda"
    finished = prefix / ".finished"
    if not finished.exists() and install and not _conda_will_do():
        from talkprint import bootstrap

        print(f"Installing conda into {prefix}.", file=sys.stderr)
        try:
            bootstrap.install(prefix, ["conda=26"])
        except Exception as error:
            raise UserError(
                f"Could not install conda into {prefix}: {error}. Run `talkprint run fetch` where "
                "there is a network, with TALKPRINT_HOME set to a folder that you can write."
            ) from None
        finished.touch()
    if finished.exists():
        # It is installed without bytecode, and would take seconds to start, for every job.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PATH"] = f"{prefix / 'condabin'}{os.pathsep}{os.environ['PATH']}"


def _conda_will_do() -> bool:
    if not shutil.which("conda"):
        return False
    version = subprocess.run(["conda", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_CONDA


def has_gpu() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout.startswith(b"GPU")
