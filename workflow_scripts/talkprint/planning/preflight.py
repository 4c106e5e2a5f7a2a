"""The tiny jobs of `check --probe`: one for each backend and environment that a study uses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.config import Device
from talkprint.config.systems import AnySystem
from talkprint.home import OWN_ENVIRONMENT
from talkprint.planning.plan import Plan
from talkprint.pretrained.records import ModelSource

CLIP_SECONDS = 2


class PreflightJob(BaseModel):
    title: str
    rule: str  # that of the real job, so that a profile gives this one the same resources
    environment: str | None  # None: talkprint's own Python
    device: Device = "cpu"
    model: ModelSource | None = None
    system: dict[str, Any] | None = None  # the settings of a recogniser to try
    encoder: str | None = None  # or the kind of an attribution model


def preflight_jobs(plan: Plan) -> list[PreflightJob]:
    """Systems that differ only in their settings for one model are tried once."""
    distinct: dict[object, PreflightJob] = {}
    for job in _model_jobs(plan):
        distinct.setdefault((job.rule, job.environment, job.model or job.title), job)
    covered = {job.environment for job in distinct.values() if job.environment}
    for job in distinct.values():
        job.environment = job.environment and plan.build_of(job.environment)
    return [*distinct.values()] + [
        PreflightJob(title=f"environment {name}", rule="start_environment", environment=name)
        for name in (OWN_ENVIRONMENT, *plan.environments)
        if name not in map(plan.build_of, covered)
    ]


def _model_jobs(plan: Plan) -> Iterator[PreflightJob]:
    for name in plan.audio_systems:
        rule: str = plan.backends[name].rule
        model = plan.recogniser_sources.get(name)
        device = plan.device_of(name) if model else "cpu" if rule == "upload" else plan.device
        yield PreflightJob(
            title=f"system {name}",
            rule="transcribe_on_cpu" if model and device != plan.device else rule,
            environment=plan.environment_of(name) if model else None,
            device=device,
            model=model,
            system=_values(plan.settings.systems[name]),
        )
    for slug in plan.neural_models:
        yield PreflightJob(
            title=f"model {plan.models[slug].name}",
            rule="embed",
            environment=plan.environment_of_model(slug),
            device=plan.device,
            model=plan.model_sources.get(slug),
            encoder=plan.models[slug].kind,
        )
    if plan.listens:
        aligner = plan.quality.aligner
        yield PreflightJob(
            title="quality aligner",
            rule="listen",
            environment=plan.aligner_environment,
            device=plan.device,
            model=aligner,
            system=_values(TransformersSystem(backend="transformers", model=aligner.id)),
        )


def _values(system: AnySystem) -> dict[str, Any]:
    return system.model_dump(mode="json", exclude_unset=True)


def speech_clip(plan: Plan) -> dict[str, Any] | None:
    """Return the start of one of the corpus's turns, as a turn for a recogniser to decode."""
    for use in (use for call in plan.calls for use in call.audio):
        times = {"start": use.last_start, "end": use.last_start + CLIP_SECONDS}
        return {"audio": use.path, "channel": use.channel, **times}
    return None


def files_to_see(plan: Plan) -> dict[str, Path]:
    """Return the user's files that jobs read, by what they are."""
    files = {"the corpus": plan.settings.corpus.path, "the trials": plan.settings.trials.file}
    if clip := speech_clip(plan):
        files["the audio"] = Path(clip["audio"])
    for name, system in plan.settings.systems.items():
        files[f"the files of {name}"] = next(iter(system.input_files()), None)
    files |= {f"the audio of {name}": folder for name, folder in plan.audio_folders.items()}
    files |= {f"the model {source.id}": source.folder for source in plan.sources.values()}
    return {what: path.absolute() for what, path in files.items() if path}
