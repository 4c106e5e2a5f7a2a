"""TALKPRINT_HOME: the environments, models and transcript cache that all studies share."""

import json
import os
from pathlib import Path

PACKAGE = Path(__file__).parent
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
OWN_ENVIRONMENT = "analysis"  # the Python that talkprint is installed in, for the light steps
ORIGINAL_VARIABLES = "TALKPRINT_USERS_VARIABLES"


def home() -> Path:
    import platformdirs  # the rules' environments lack it

    chosen = os.environ.get("TALKPRINT_HOME") or platformdirs.user_cache_dir("talkprint")
    return Path(chosen).expanduser().absolute()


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
        UV_CACHE_DIR=str(folder / "scratch" / "uv"),
        PIP_NO_CACHE_DIR="1",
        PIP_COMPILE="0",  # jobs compile the few modules that they import
        CONDA_OVERRIDE_CUDA="",  # CUDA comes from PyPI, and looking for it slows every start
        CONDA_REGISTER_ENVS="false",
        CONDA_CHANNEL_PRIORITY="strict",
    )
    before = {name: os.environ.get(name) for name in ("PATH", *redirected)}
    os.environ.setdefault(ORIGINAL_VARIABLES, json.dumps(before))
    os.environ.update(redirected)


def users_variables() -> dict[str, str]:
    """Return the environment variables as they were before talkprint changed them."""
    variables = os.environ | json.loads(os.environ.get(ORIGINAL_VARIABLES, "{}"))
    return {name: value for name, value in variables.items() if value is not None}
