import os

import pytest
from support import ROOT, TALKPRINT, shell
from talkprint.engine.environments import built_environment, environment_file
from talkprint.engine.single_step import provide_environments
from talkprint.home import home


@pytest.fixture(scope="session")
def run_in(tmp_path_factory):
    """Fetch all that the demo needs, and return a function that runs an environment's Python."""
    shell([TALKPRINT, "run", "fetch", "--config", "device=cpu"], tmp_path_factory.mktemp("fetch"))

    def run(name, *arguments, folder=ROOT, path=()):
        provide_environments([name])
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, [ROOT / "workflow_scripts", *path])),
            "OMP_NUM_THREADS": "1",  # on a busy machine, two are many times slower
            "TALKPRINT_HOME": str(home()),
        }
        return shell(
            [built_environment(environment_file(name)) / "bin/python", *arguments],
            folder,
            env=os.environ | variables,
        )

    return run


@pytest.fixture(scope="session")
def spoken(run_in, tmp_path_factory):
    """Return the demo's script as a `turns` table, with audio for the first four calls."""
    folder = tmp_path_factory.mktemp("spoken")
    run_in("piper", ROOT / "tests/envs/speak.py", folder=folder)
    return folder / "turns.csv"
