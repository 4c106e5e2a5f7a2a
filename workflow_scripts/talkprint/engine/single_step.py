"""Run one step in its environment, without the cost of planning a workflow."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic_core import to_json

from talkprint.engine.environments import build_missing, built_environment, environment_file
from talkprint.errors import PROBLEMS_FILE, UserError
from talkprint.home import OWN_ENVIRONMENT, PACKAGE
from talkprint.planning.plan import CUDA_BUILDS


def _pins(name: str) -> Path:
    """A CUDA build runs on the CPU too, so one that a study has built spares a second."""
    builds = map(environment_file, (name, CUDA_BUILDS.get(name, name)))
    return next(filter(built_environment, builds), environment_file(name))


def provide_environments(names: list[str]) -> None:
    build_missing(_pins(name) for name in names if name != OWN_ENVIRONMENT)


def run_step(
    environment: str | None,
    step: str,
    variables: dict[str, str] | None = None,
    /,
    **arguments: object,
) -> None:
    """Run a step in an environment or, with None, in this Python, with more `variables` if given.

    Its progress goes to standard error, and its libraries' warnings show only on failure.
    """
    python = Path(sys.executable)
    if environment and environment != OWN_ENVIRONMENT:
        if not (folder := built_environment(_pins(environment))):
            raise UserError(f"The {environment} environment is not built. Run talkprint run fetch.")
        python = folder / "bin/python"
    with tempfile.TemporaryDirectory() as scratch:
        problems = Path(scratch, "problems.json")
        done = subprocess.run(
            [python, "-I", "-B", PACKAGE / "launch.py", step, to_json(arguments)],
            input=json.dumps({"files": {}, "wildcards": {}}),
            stdout=sys.stderr,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (variables or {}) | {PROBLEMS_FILE: str(problems)},
        )
        if problems.exists():
            raise UserError(*json.loads(problems.read_bytes()))
    if done.returncode:
        raise UserError(f"The step {step} failed:\n{done.stderr}")
