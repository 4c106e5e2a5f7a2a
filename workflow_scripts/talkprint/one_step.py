"""Run a step in its environment, without the cost of planning a workflow."""

import os
import subprocess
import sys
import tempfile

from talkprint import home
from talkprint.errors import UserError

PREFIX = "talkprint: "


def provide_environments(names: list[str]) -> None:
    """Have the workflow build those that are missing."""
    if missing := [name for name in names if not home.built_environment(name)]:
        print(f"Building the environments {', '.join(missing)}.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            workflow = ["--snakefile", home.WORKFLOW / "Snakefile", "--directory", folder]
            targets = ["--cores", "1", "--force", *map(home.environment_marker, missing)]
            command = [sys.executable, "-m", "snakemake", *map(str, [*workflow, *targets])]
            if subprocess.run(command, stdout=sys.stderr).returncode:
                raise UserError("The environments did not build. Mend what is named above.")


def run_step(environment: str, step: str, **flags: object) -> None:
    """Its progress goes to standard error, and its libraries' chatter shows only on failure."""
    python = f"{home.built_environment(environment)}/bin/python"
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    done = subprocess.run(
        [python, "-I", str(home.PACKAGE / "launch.py"), step, *arguments],
        stdout=sys.stderr,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TALKPRINT_HOME": str(home.home())},
    )
    if done.returncode:
        _, found, message = done.stderr.rpartition(PREFIX)
        raise UserError(message.strip() if found else f"The step {step} failed:\n{done.stderr}")
