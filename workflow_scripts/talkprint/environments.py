"""Build and enter conda environments faster than Snakemake does. Check this when its pin moves."""

import shlex
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import snakemake.api  # noqa: F401 (snakemake.dag cannot be the first to be imported)
from snakemake.dag import DAG
from snakemake.deployment.conda import Conda

from talkprint.home import home
from talkprint.locks import one_at_a_time

_build_in_turn, _activate = DAG.create_conda_envs, Conda.shellcmd


def enter_quickly() -> None:
    """Starting conda takes longer than most jobs do."""
    Conda._check = lambda conda: None  # home.py has seen to its version and its channel priority
    Conda.shellcmd = _enter


def _enter(conda: Conda, env_address: str, cmd: str) -> str:
    folder = Path(env_address).absolute()
    sets_more = any(
        (folder / part).exists() for part in ("etc/conda/activate.d", "conda-meta/state")
    )
    if sets_more or not (folder / "bin/python").exists():
        return _activate(conda, env_address, cmd)
    return f'export PATH={shlex.quote(str(folder / "bin"))}:"$PATH"; {cmd}'


def build_side_by_side() -> None:
    DAG.create_conda_envs = _build


def _build(dag: Any, dryrun: bool = False, quiet: bool = False) -> None:
    if dryrun or dag.workflow.dryrun or dag.workflow.touch:
        return _build_in_turn(dag, dryrun, quiet)
    ours = {env.address: env for env in dag.conda_envs.values() if not env.is_externally_managed}
    builds = []
    if all(Path(f"{folder}.env_setup_done").exists() for folder in ours):
        return _build_in_turn(dag, dryrun, quiet)
    # Snakemake takes an environment that another study is still building for a broken one.
    with one_at_a_time(home() / "envs"), ThreadPoolExecutor() as pool:
        for folder, env in ours.items():
            builds.append(pool.submit(env.create))
            # Two condas must not fill the package cache at once. Only pip's part, the slow one,
            # overlaps: it starts when conda has unpacked everything and linked pip.
            while wait(builds[-1:], timeout=0.2).not_done and not Path(folder, "bin/pip").exists():
                pass
            if builds[-1].done() and builds[-1].exception():
                break
    for build in builds:
        build.result()
