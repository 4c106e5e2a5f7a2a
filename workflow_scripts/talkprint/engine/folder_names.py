"""Refuse folder names that conda and Snakemake would hand to a shell without proper quoting."""

import re
import shutil
import sys
from pathlib import Path

from talkprint.errors import UserError
from talkprint.home import home

READ_WITHIN_DOUBLE_QUOTES = r"[$`\\\n]"
BREAK_AN_ENVIRONMENT = READ_WITHIN_DOUBLE_QUOTES + r"""|["':]"""  # a colon would split PATH
# conda's own scripts start with the path of its Python, unquoted.
BREAK_CONDA_ITSELF = BREAK_AN_ENVIRONMENT + r"|[\s&;|<>()]|\{.*(,|\.\.).*\}"
BREAK_A_CLUSTER_JOB = READ_WITHIN_DOUBLE_QUOTES + r"""|'.*"|".*'"""  # one kind of quote is safe


def check_for_conda(environments: Path) -> None:
    fix = "Set TALKPRINT_HOME to a folder whose path has no spaces or punctuation."
    if (home() / "conda").exists() or not shutil.which("conda"):  # else the user's own is used
        _refuse(home(), BREAK_CONDA_ITSELF, "conda cannot be run from", fix)
    _refuse(environments, BREAK_AN_ENVIRONMENT, "conda cannot keep environments in", fix)


def check_for_cluster(paths: list[Path]) -> None:
    """A job's command names the working directory and the configs, inside `sbatch --wrap="..."`."""
    try:
        for path in paths:
            _refuse(path, BREAK_A_CLUSTER_JOB, "a cluster job cannot be given", "Rename it.")
    except UserError as error:
        sys.exit(f"talkprint: {error}")


def _refuse(path: Path, pattern: str, obstacle: str, fix: str) -> None:
    if found := re.search(pattern, str(path)):
        name = "a space" if found[0] == " " else repr(found[0])
        raise UserError(f"{path} has {name} in it, and {obstacle} such a path. {fix}")
