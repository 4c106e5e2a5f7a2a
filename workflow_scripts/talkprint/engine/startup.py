"""What the Snakefile does as it loads: set up the home, check the config, and make the plan."""

import logging
import os
import sys
import uuid
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod

from talkprint import home
from talkprint.asr.backends.service import RUN_VARIABLE
from talkprint.config import Device, Settings
from talkprint.config.loading import read_config, validate
from talkprint.engine import leftovers, slurm
from talkprint.engine.conda import provide_conda
from talkprint.engine.dry_run import shorten_if_large
from talkprint.engine.environments import (
    PREFIX_VARIABLE,
    build_missing,
    default_prefix,
    environment_file,
    folder_of,
)
from talkprint.engine.folder_names import check_for_conda
from talkprint.engine.slurm_names import keep_names
from talkprint.errors import UserError
from talkprint.home import OWN_ENVIRONMENT
from talkprint.planning.plan import Plan
from talkprint.planning.problems import problems_of
from talkprint.pretrained.devices import CTRANSLATE2, TORCH, card_problem, visible_card
from talkprint.pretrained.records import forget_damaged
from talkprint.storage import locks
from talkprint.storage.damage import clear_damaged

# Cluster jobs read the Snakefile again on other machines, and must use the controller's device.
CHOSEN_DEVICE = "TALKPRINT_CHOSEN_DEVICE"
FLAGS_FOR_RULES = ("--forcerun", "-R", "--until", "-U", "--omit-from", "-O", "--prioritize", "-P")


def choose_device(settings: Settings, jobs_get_gpu: bool = False) -> Device:
    if settings.device != "auto":
        return settings.device
    if jobs_get_gpu:
        return "cuda"
    if not (card := visible_card()):
        return "cpu"
    has_whisper = any(system.backend == "whisper" for system in settings.systems.values())
    if problem := card_problem(card, [TORCH, CTRANSLATE2] if has_whisper else [TORCH]):
        print(f"Using the CPU, as {problem}, or set device: cpu.", file=sys.stderr)
    return "cpu" if problem else "cuda"


def start(workflow: Any, config: dict[str, Any]) -> Plan:
    """Return the plan, or end the process with every problem found."""
    home.redirect_caches()
    logging.raiseExceptions = False  # on a full disk, each message would bring a traceback
    try:
        if workflow.is_main_process:
            return _start_controller(workflow, config)
        device = os.environ.get(CHOSEN_DEVICE)
        settings = validate(config | {"device": device} if device else config)
        return Plan(settings, choose_device(settings))
    except UserError as error:
        sys.exit(f"talkprint: {error}")


def _start_controller(workflow: Any, config: dict[str, Any]) -> Plan:
    for path in workflow.overwrite_configfiles:
        read_config(path)  # finds the repeated keys that Snakemake lets pass
    settings, dry_run = validate(config), workflow.output_settings.dryrun
    check_for_conda(default_prefix())
    if not dry_run:
        _take_over_study(settings.study)
    _adapt_to_slurm(workflow, settings.study)
    # A command line's --config replaces the profile's, and with it the profile's device.
    resources = workflow.resource_settings.overwrite_resources.get("transcribe", {})
    plan = Plan(settings, choose_device(settings, "gpu" in resources or "gres" in resources))
    if problems := problems_of(plan):
        raise UserError(*problems)
    os.environ[CHOSEN_DEVICE] = plan.device
    os.environ[RUN_VARIABLE] = uuid.uuid4().hex  # so that a refused upload stops every shard
    # By default, one job at a time uses a machine's GPU, and one shard at a time uploads.
    for name in ("gpu", "uploads"):
        if name not in workflow.global_resources:
            workflow.register_resource(name, 1)
    os.environ[PREFIX_VARIABLE] = str(_prefix(workflow))
    if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
        provide_conda(install=not dry_run)  # a site's profile says so, and Snakemake will call it
    clear_damaged(plan.results, dry_run)
    if dry_run:
        shorten_if_large(workflow, len(plan.shards) * len(plan.systems))
    else:
        forget_damaged(plan.results / "data" / "models")
    return plan


def names_rules() -> bool:
    """Say whether a flag may name any rule. Snakemake refuses one that is not included."""
    return any(word.startswith(FLAGS_FOR_RULES) for word in sys.argv)


def start_preflight(workflow: Any) -> None:
    """What rules/preflight.smk does as it loads."""
    os.environ[PREFIX_VARIABLE] = str(_prefix(workflow))
    provide_conda(install=False)
    if workflow.is_main_process:
        _take_over_study(".preflight")  # no study can have this name
        _adapt_to_slurm(workflow, ".preflight")


def _adapt_to_slurm(workflow: Any, study: str) -> None:
    slurm.register_executor(study)
    keep_names(workflow.resource_settings)


@cache  # which keeps the lock until the process ends
def _take_over_study(study: str) -> object:
    lock = locks.acquire(Path(".snakemake/talkprint", f"{study}.lock"), f"running {study} here")
    leftovers.stop_slurm_jobs(study)
    leftovers.stop_local_jobs(study)
    return lock


def _prefix(workflow: Any) -> Path:
    return Path(workflow.deployment_settings.conda_prefix or default_prefix()).absolute()


def provide_python(workflow: Any, plan: Plan, environment: str) -> Path:
    """Return an environment's Python, when a job asks for it. A real run builds it first."""
    if environment == OWN_ENVIRONMENT:
        return Path(sys.executable)
    executes = workflow.execution_settings and not (workflow.dryrun or workflow.touch)
    if workflow.is_main_process and (executes or "--conda-create-envs-only" in sys.argv):
        needs_all = set(workflow.dag_settings.targets or ()) <= {"all", "fetch"}
        names = sorted({environment, *(plan.environments if needs_all else ())})
        try:
            build_missing(map(environment_file, names), _prefix(workflow))
        except UserError as error:
            sys.exit(f"talkprint: {error}")
    return folder_of(environment_file(environment), _prefix(workflow)) / "bin/python"
