import inspect
import json
import os
import re
import shlex
import traceback
from functools import cache

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from talkprint import steps
from talkprint.engine.environments import pins_digest
from talkprint.engine.warm_start import KEEP_MEMORY
from talkprint.home import OWN_ENVIRONMENT, PACKAGE
from talkprint.planning.code_digest import code_digest
from talkprint.stats import Resampling
from talkprint.storage.files import write_text

settings = plan.settings
GPUS = int(plan.device == "cuda")
RESAMPLING = Resampling(settings.statistics.resamples, settings.seed)
SKIP_TURNS = settings.trials.skip_turns
TESTING = {
    "skip_turns": SKIP_TURNS,
    "min_trials": settings.statistics.min_trials,
    "resampling": RESAMPLING,
}
SHARDING = {"size": settings.calls_per_job, "cache": plan.cache}

# The shell commands. The files go through standard input, as they can outgrow a command line.
LAUNCH = shlex.quote(str(PACKAGE / "launch.py"))
STEP = (
    "printf %s {params.job:q} |"
    " {params.python:q} -I -S -B {LAUNCH} {params.step} {params.settings:q} 2> {log:q}"
)
STEP_KEEPING_MEMORY = f"export {' '.join(map('='.join, KEEP_MEMORY.items()))}; " + STEP

# A step that is killed cannot say so itself.
shell.prefix(
    "set -euo pipefail; trap '(($? != 137)) || echo talkprint: the job was killed, perhaps because"
    " it ran out of memory. Finished calls are kept. >&2' EXIT; "
)


def step(name, version=None, environment=OWN_ENVIRONMENT, **values):
    """Return the params with which a rule calls a function of talkprint.steps, such as wer.score_wer.

    It gets the rule's named inputs and outputs, the wildcards that it asks for, and `values`.
    It runs in talkprint's own Python, unless `environment` names one of envs/. A job reruns when
    `values`, `version` or the environment's pins change; by default, `version` is a digest of the
    step's code. Each may be a function of the wildcards.
    """

    def evaluate(value, wildcards):
        value = value(wildcards) if callable(value) else value
        if isinstance(value, BaseModel):  # without defaults, so that a new key reruns nothing
            return value.model_dump(mode="json", exclude_unset=True)
        return to_jsonable_python(value)

    def job(wildcards, input, output):
        named = [*input.items(), *output.items()]
        files = {key: [paths] if isinstance(paths, str) else paths for key, paths in named}
        return json.dumps({"files": files, "wildcards": dict(wildcards.items())})

    def as_json(wildcards):
        return json.dumps({key: evaluate(value, wildcards) for key, value in values.items()})

    return {
        **interpreter(environment),
        "step": name,
        "job": signed(job),
        "settings": signed(as_json),
        "version": signed(lambda wildcards: evaluate(version, wildcards) or code_digest(name)),
    }


def signed(function):
    """Snakemake asks for a param's signature three times in each job, which is slow to work out."""
    function.__signature__ = inspect.signature(function)
    return function


def call_here(params, log):
    """Call a step in Snakemake's own process. The profile's force-use-threads keeps it there."""
    try:
        steps.call(params.step, params.settings, params.job)
    except (SystemExit, Exception) as error:
        said = f"{error}\n" if isinstance(error, SystemExit) else traceback.format_exc()
        write_text(Path(log[0]), said)
        raise WorkflowError("The step failed.") from None


@cache
def python_of(environment):
    return str(startup.provide_python(workflow, plan, environment))


def interpreter(environment):
    """`python` is a function, so that only the environments of the jobs in the graph are built."""

    def build(wildcards):
        return plan.build_of(environment(wildcards) if callable(environment) else environment)

    def pins(wildcards):
        return pins_digest(build(wildcards))

    return {
        # Snakemake does not track a param that takes `input`, so moving a folder reruns nothing.
        "python": signed(lambda wildcards, input: python_of(build(wildcards))),
        "pins": signed(pins) if callable(environment) else pins(None),
    }


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def scaled(base, per_input_mb):
    """Return a resource that grows with the job's input, and again with each retry."""

    def resource(wildcards, input, attempt):
        megabytes = sum(map(os.path.getsize, input)) / 2**20  # input.size_mb starts an event loop
        return round((base + per_input_mb * megabytes) * attempt)

    return resource


def decoding_minutes(wildcards, attempt):
    """Allow generously for a large model."""
    speech = sum(call.speech_seconds for call in plan.shards[wildcards.shard]) / 60
    has_model = wildcards.get("system") in plan.recogniser_sources
    device = plan.device_of(wildcards.system) if has_model else plan.device
    return round((15 + speech * {"cuda": 0.25, "cpu": 3}[device]) * attempt)


def model_settings(wildcards):
    return plan.models[wildcards.model]


# On a cluster these limit each job. On one machine they limit all running jobs together.
resource_scopes:
    gpu="local",
    runtime="local",


wildcard_constraints:
    system=one_of(plan.transcripts),
    model=one_of(plan.embedders),
    view="[a-z-]+",
    shard=r"\d+",
