"""`check --probe`: look up every model, and send tiny jobs through the profile of a real run."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
from pydantic import BaseModel

from talkprint.config.backends import BACKENDS
from talkprint.engine.runner import Request
from talkprint.engine.single_step import run_step
from talkprint.errors import UserError
from talkprint.home import WORKFLOW, home
from talkprint.planning.plan import Plan
from talkprint.planning.preflight import (
    CLIP_SECONDS,
    PreflightJob,
    files_to_see,
    preflight_jobs,
    speech_clip,
)
from talkprint.pretrained.devices import visible_card
from talkprint.pretrained.download import look_up
from talkprint.pretrained.records import FetchedModel

SHARED_STORAGE = "Move it to storage that the nodes share, under the same path."


class JobList(BaseModel):
    jobs: list[PreflightJob]
    must_see: dict[str, Path]
    clip: dict[str, Any]
    records: Path  # the study's records of its models


class Result(NamedTuple):
    title: str
    passed: bool
    details: list[str]


def preflight(plan: Plan, request: Request, profile: list[str]) -> list[Result]:
    """`profile` holds Snakemake's arguments that name one, if any."""
    results, missing = [], set()
    for source in (source for source in plan.sources.values() if not source.folder):
        try:
            results.append(Result(source.id, True, [look_up(source, home() / "models")]))
        except UserError as error:
            results.append(Result(source.id, False, [str(error)]))
            missing.add(source)
    print("Setting up, as `talkprint run fetch` does.", file=sys.stderr)
    if failure := _snakemake("fetch", *request.arguments, *profile):
        results += [] if missing else [Result("set-up", False, [failure])]
    jobs = [job for job in preflight_jobs(plan) if job.model not in missing]
    folder = (plan.results / "logs" / "preflight").absolute()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with ExitStack() as stack:
        must_see = files_to_see(plan)
        # A node may have an empty folder of the same name, so it must find a new file there.
        for what, shared in {"TALKPRINT_HOME": home(), "the cache": plan.cache}.items():
            shared.mkdir(parents=True, exist_ok=True)
            must_see[what] = shared.absolute() / f".preflight-{uuid.uuid4().hex}"
            must_see[what].touch()
            stack.callback(must_see[what].unlink)
        records = (plan.results / "data" / "models").absolute()
        clip = speech_clip(plan) or _tone(folder / "tone.wav")
        listed = JobList(jobs=jobs, must_see=must_see, clip=clip, records=records)
        (folder / "jobs.json").touch(0o600)  # a command's arguments may hold a secret
        (folder / "jobs.json").write_text(listed.model_dump_json())
        stack.callback((folder / "jobs.json").unlink)
        print(f"Running {len(jobs)} small job(s).", file=sys.stderr)
        failure = _snakemake(
            *("--snakefile", WORKFLOW / "rules" / "preflight.smk", *profile),
            *("--workflow-profile", WORKFLOW / "profiles" / "default"),
            *("--logger-talkprint-failures", folder / "failures.jsonl"),
            *("--config", f"preflight={folder.relative_to(Path.cwd())}"),
        )
    return [*results, *_job_results(jobs, folder, failure)]


def _snakemake(*arguments: object) -> str | None:
    """Run Snakemake without retries. If it fails, return the end of its output."""
    cores = [] if "--profile" in arguments else ["--cores", "all"]
    command = [sys.executable, "-m", "snakemake", *map(str, arguments), *cores, "--retries", "0"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "\n".join(done.stdout.splitlines()[-20:]) if done.returncode else None


def _tone(path: Path, rate: int = 16_000) -> dict[str, Any]:
    """Stand in for speech where the corpus has no recording yet, as the demo's has not."""
    soundfile.write(path, 0.1 * np.sin(np.arange(CLIP_SECONDS * rate) / 5), rate)
    return {"audio": str(path), "channel": None, "start": 0, "end": CLIP_SECONDS, "is_tone": True}


def _job_results(jobs: list[PreflightJob], folder: Path, output: str | None) -> Iterator[Result]:
    log = folder / "failures.jsonl"
    failures = dict(map(json.loads, log.read_text().splitlines())) if log.exists() else {}
    for number, job in enumerate(jobs):
        if (path := folder / f"{number}.json").exists():
            report = json.loads(path.read_bytes())
            yield Result(job.title, "problem" not in report, [*filter(None, report.values())])
        else:
            cause = failures.get(str(path.relative_to(Path.cwd())), output or "")
            yield Result(job.title, False, _explain_lost_job(job, cause))


def _explain_lost_job(job: PreflightJob, cause: str) -> list[str]:
    refusal, submitted, _ = cause.partition("sbatch call:")
    if submitted:
        fix = "Correct its partition, account, QOS or GPU in the profile; `sinfo` lists them."
        return [refusal.strip(), f"SLURM refused the job of rule {job.rule}. {fix}"]
    return [
        cause,
        f"The job ended without a report. Nodes must be able to see and run {sys.executable}, and "
        f"to write to {Path.cwd()}. Keep both on storage that the nodes share.",
    ]


def run_on_node(listed: JobList, number: int, report: dict[str, str]) -> None:
    """Add to the report line by line, and raise a UserError at the first fault."""
    job, card = listed.jobs[number], visible_card()
    gpu = f"{card.name} with driver {card.driver}" if card else "no GPU"
    report["node"] = f"node {socket.gethostname()}, {gpu}"
    problems = [
        f"It cannot see {what} ({path.parent if path.name.startswith('.preflight') else path}). "
        + SHARED_STORAGE
        for what, path in listed.must_see.items()
        if not path.exists()
    ]
    if job.device == "cuda" and not card:
        problems.append(
            f"It asked for a GPU and got none. In the profile's set-resources, give {job.rule} a "
            "GPU partition and gpu: 1, or pass --config device=cpu."
        )
    if problems:
        raise UserError(*problems)
    report["folders"] = "sees the shared folders"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.json")
        arguments = job.model_dump(include={"system", "encoder", "device"})
        model = _fetched_model(job, listed.records, Path(scratch))
        run_step(
            job.environment,
            "preflight.try_model",
            **arguments,
            model=model,
            clip=listed.clip,
            out=out,
        )
        report |= json.loads(out.read_bytes())
    if job.system:
        sound = "a test tone" if listed.clip.get("is_tone") else "the corpus's speech"
        report["outcome"] += f" from {CLIP_SECONDS} s of {sound}"


def _fetched_model(job: PreflightJob, records: Path, scratch: Path) -> FetchedModel | None:
    if not job.model:
        return None
    backend = BACKENDS[job.system["backend"]] if job.system else None
    kind = "speechbrain" if backend and backend.prepared else "model"
    if not (record := records / job.model.key / f"{kind}.json").exists():
        raise UserError(f"{job.model.id} is not set up. Run `talkprint run fetch` to see why.")
    if backend and backend.converted:
        folder, converted = home() / "models" / job.model.key / "ctranslate2", scratch / "model"
        step = "fetch.convert_whisper"
        run_step(job.environment, step, model=record, folder=folder, record=converted)
        record = converted
    return FetchedModel.read(record)
