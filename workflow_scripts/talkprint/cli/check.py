"""`talkprint check`: every problem of a study at once, or else what a run would take."""

import argparse
import copy
import os
import shutil
import sys
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from talkprint.asr.backends.files import FilesSystem, missing_calls, read_transcripts
from talkprint.cli import run
from talkprint.config import Settings
from talkprint.config.loading import validate
from talkprint.engine.environments import built_environment, environment_file
from talkprint.engine.preflight import Result, preflight
from talkprint.engine.runner import count_jobs, profile_arguments, read_profile
from talkprint.engine.startup import choose_device
from talkprint.errors import UserError
from talkprint.planning.forecast import forecast
from talkprint.planning.plan import Plan
from talkprint.planning.problems import missing_keys, problems_of
from talkprint.pretrained.devices import has_gpu


def add_arguments(command: argparse.ArgumentParser) -> None:
    run.add_arguments(command)
    command.description = (
        "List a study's problems, and say what a run would do. Without --probe, it downloads "
        "nothing and submits nothing."
    )
    command.add_argument("--profile", metavar="PROFILE", help="that of the run, such as slurm")
    command.add_argument(
        "--probe",
        action="store_true",
        help="also look up every model, set up, and run a tiny job for each backend and "
        "environment, through the profile",
    )


def main(options: argparse.Namespace) -> str:
    profile = profile_arguments(options.profile)
    overrides, jobs_get_gpu = read_profile(profile)
    options.config = options.config or overrides  # as in a run, the command line replaces them
    request, problems = run.request_of(options), list[str]()
    if configs := [word for word in options.others if word.endswith((".yaml", ".yml"))]:
        raise UserError(f"{configs[0]} is a config. Put --configfile before it.")
    if options.others:
        raise UserError(
            f'check does not take "{" ".join(options.others)}". Give --configfile FILE, '
            "--directory DIR, --config KEY=VALUE, --profile PROFILE or --probe."
        )
    request.directory.mkdir(parents=True, exist_ok=True)
    os.chdir(request.directory)
    try:
        validate(request.values)
    except UserError as error:
        problems += error.problems
    if settings := _valid_part(request.values):
        try:
            plan = Plan(settings, choose_device(settings, jobs_get_gpu))
            problems += [*problems_of(plan), *_machine_problems(plan), *_import_problems(plan)]
        except UserError as error:
            problems += error.problems
    if problems:
        raise UserError(*problems)
    lines = forecast(plan, count_jobs(request, profile), _new_environments(plan))
    summary = "\n".join(f"{title:<13}{text}" for title, text in lines)
    if not options.probe:
        return "\n".join([*missing_keys(plan)] or ["No problems found."]) + f"\n\n{summary}"
    print(summary, end="\n\n")
    results = preflight(plan, request, profile)
    print(_table(results), file=sys.__stdout__, flush=True)
    if failed := sum(not result.passed for result in results):
        raise UserError(f"{failed} of {len(results)} checks failed. Correct them, and probe again.")
    return f"All {len(results)} checks passed."


def _table(results: list[Result]) -> str:
    width = max(len(result.title) for result in results) + 2
    lines = []
    for title, passed, details in results:
        first, *others = "\n".join(details).splitlines()
        lines += [f"{'pass' if passed else 'FAIL'}  {title:<{width}}{first}"]
        lines += [f"      {'':<{width}}{line}" for line in others]
    return "\n".join(lines)


def _valid_part(values: dict[str, Any]) -> Settings | None:
    """Drop the wrong keys, so that the corpus and the other systems can still be checked."""
    values = copy.deepcopy(values)
    while True:
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            section, *inside = error.errors()[0]["loc"]
            holder = values.get(str(section))
            if section == "study":
                values["study"] = "unnamed"
            elif inside and isinstance(holder, dict) and inside[0] in holder:
                del holder[inside[0]]
            elif section in values:
                del values[str(section)]
            else:
                return None


def _new_environments(plan: Plan) -> list[str]:
    return [name for name in plan.environments if not built_environment(environment_file(name))]


def _machine_problems(plan: Plan) -> Iterator[str]:
    has_compiler = any(map(shutil.which, ("c++", "g++", "clang++")))
    if "meeteval" in _new_environments(plan) and not has_compiler:
        yield "There is no C++ compiler on PATH, and MeetEval needs one to install. Install g++."
    if plan.device == "cuda" and not has_gpu() and not shutil.which("sbatch"):
        yield 'config, device: "cuda", but this machine has no GPU and no SLURM. Use cpu or auto.'


def _import_problems(plan: Plan) -> Iterator[str]:
    """Read every imported transcript, which is too slow to do at the start of each run."""
    calls, settings = {call.call for call in plan.calls}, plan.settings
    for name, system in settings.systems.items():
        if not isinstance(system, FilesSystem) or not system.path.exists():
            continue
        needs_all = plan.needs_every_call and not system.splits and not settings.limit_calls
        try:
            found = read_transcripts(system.path, calls, system.pattern, settings.corpus.exclude)
            if needs_all and system.missing == "error":
                raise UserError(*missing_calls(calls, found, system.path))
        except UserError as error:
            yield from (f"systems.{name}: {problem}" for problem in error.problems)
