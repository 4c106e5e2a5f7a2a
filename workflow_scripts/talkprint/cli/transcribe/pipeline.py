"""Run a study's own steps on some recordings, so that the two share their models and cache."""

import json
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import polars as pl

from talkprint.asr.backends.openai import OpenAiSystem
from talkprint.asr.backends.sherpa import SherpaSystem
from talkprint.config import AudioSystem, Device, Settings
from talkprint.config.backends import backend_of
from talkprint.config.loading import validate
from talkprint.corpus.importers.folder import of_recordings
from talkprint.corpus.recordings import Recording
from talkprint.engine.single_step import provide_environments, run_step
from talkprint.engine.warm_start import KEEP_MEMORY
from talkprint.errors import UserError
from talkprint.formats.transcripts.writers import CallTranscript
from talkprint.home import OWN_ENVIRONMENT, home
from talkprint.planning.diarization import SEGMENTATION
from talkprint.planning.plan import CUDA_BUILDS
from talkprint.pretrained import resemblyzer
from talkprint.pretrained.download import fetch
from talkprint.pretrained.named_files import names_in
from talkprint.pretrained.onnx_sessions import use_the_free_cores
from talkprint.pretrained.records import ModelSource, is_whole
from talkprint.steps.corpus import join_segments
from talkprint.steps.exports import stored_calls
from talkprint.storage.tables import write_table

SYSTEM = "recogniser"


def _folder(key: str, kind: str = "files") -> Path:
    return home() / "models" / key / kind


def _source(system: AudioSystem) -> ModelSource:
    named = tuple(system.named_files.items())
    return ModelSource(id=system.model, files=system.downloads, named=named)


def system_for(model: str) -> dict[str, str]:
    """Download a model, and return the system that runs it."""
    source, onnx = ModelSource(id=model), {"backend": "sherpa-onnx", "model": model}
    if problem := source.problem():
        raise UserError(problem)
    if is_whole(_folder(_source(SherpaSystem.model_validate(onnx)).key)):
        return onnx
    if not is_whole(_folder(source.key)) and _is_for_sherpa(source):
        return onnx
    kind = None
    with suppress(OSError, ValueError, AttributeError):
        config = fetch(source, _folder(source.key)).path / "config.json"
        kind = json.loads(config.read_bytes()).get("model_type")
    if not kind:
        raise UserError(
            f'"{model}" has no config.json that names its model_type, and no ONNX files. Give a '
            "model for transformers or for sherpa-onnx. Other recognisers run in a study."
        )
    return {"backend": "whisper" if kind == "whisper" else "transformers", "model": model}


def _is_for_sherpa(source: ModelSource) -> bool:
    from huggingface_hub import model_info

    try:
        if source.folder:
            names = names_in(source.folder)
        else:
            names = [file.rfilename for file in model_info(source.id).siblings or []]
    except Exception:  # the download then says what is wrong
        return False
    has_onnx = any(name.endswith((".onnx", ".ort")) for name in names)
    return has_onnx and not any(name.endswith((".safetensors", "_model.bin")) for name in names)


def settings_for(system: Mapping[str, object], language: str | None, **others: object) -> Settings:
    """Return the settings of a study that has this one system."""
    study = {"study": "transcribe", "corpus": {"format": "folder"}, "language": language}
    return validate(study | {"systems": {SYSTEM: system}} | others)


class Pipeline:
    """Sets up the environments and models that are missing. Its files lie in `scratch`."""

    def __init__(self, settings: Settings, device: Device, scratch: Path) -> None:
        system = settings.systems[SYSTEM]
        assert isinstance(system, AudioSystem | OpenAiSystem)
        self._settings, self._system, self._scratch = settings, system, scratch
        self._device, backend = device, backend_of(system)
        self._environments = {
            "diarize": "diarization",
            "segment": "torch",
            "transcribe": backend.environment.get(backend.device(device), OWN_ENVIRONMENT),
        }
        if device == "cuda":
            on_gpu = {self._environments[step] for step in ("diarize", "transcribe")}
            names = self._environments.items()
            self._environments = {s: CUDA_BUILDS.get(n, n) if n in on_gpu else n for s, n in names}
        provide_environments(sorted({*self._environments.values()}))
        use_the_free_cores()

        self._model, self._segmentation, self._embedding = (
            scratch / f"{name}.json" for name in ("model", "segmentation", "embedding")
        )
        fetch(SEGMENTATION, _folder(SEGMENTATION.key)).write(self._segmentation)
        folder = _folder(resemblyzer.FOLDER)
        self._prepare("segment", "diarize.fetch_voice_encoder", folder, self._embedding)
        if not isinstance(system, AudioSystem):
            return
        source = _source(system)
        fetch(source, _folder(source.key)).write(self._model)
        if backend.converted:
            folder = _folder(source.key, "ctranslate2")
            step = "fetch.convert_whisper"
            self._prepare("transcribe", step, folder, self._model, model=self._model)

    def _prepare(self, stage: str, step: str, folder: Path, record: Path, **inputs: Path) -> None:
        if is_whole(folder):  # the step then only writes its record, which needs no environment
            function = pkgutil.resolve_name(f"talkprint.steps.{step.replace('.', ':')}")
            function(folder=folder, record=record, **inputs)
        else:
            print(f"Preparing {folder.parent.name}. This is done only once.", flush=True)
            run_step(self._environments[stage], step, folder=folder, record=record, **inputs)

    def transcribe(self, recordings: list[Recording], mix: bool) -> Iterator[CallTranscript]:
        """Find the speakers, turns and words. With `mix`, a file's channels are mixed first."""
        names = "calls turns scope diarization segments sides found transcript".split()
        calls, turns, scope, diarization, segments, sides, found, transcript = (
            self._scratch / f"{name}.parquet" for name in names
        )
        corpus = of_recordings({each.name: each.path.absolute() for each in recordings})
        write_table(corpus.calls, calls)
        write_table(corpus.turns, turns)
        write_table(
            pl.DataFrame({"call": [each.name for each in recordings], "needed": True}), scope
        )
        shard = {"shard": 0, "size": len(recordings), "cache": home() / "transcripts"}
        print("Finding who speaks when ...", flush=True)
        run_step(
            self._environments["diarize"],
            "diarize.main",
            calls=calls,
            turns=turns,
            segmentation=self._segmentation,
            embedding=self._embedding,
            settings=self._settings.diarization.model_dump(exclude_unset=True),
            device=self._device,
            always=mix,
            out=diarization,
            label="Speakers",
            **shard,
        )
        run_step(
            self._environments["segment"],
            "segment.main",
            calls=calls,
            turns=turns,
            diarization=diarization,
            always=False,
            out=segments,
            **shard,
        )
        join_segments([segments], sides, found)
        print(f"Recognising the words with {self._system.model} ...", flush=True)
        run_step(
            self._environments["transcribe"],
            "transcribe.main",
            KEEP_MEMORY,
            calls=sides,
            turns=found,
            scope=scope,
            system=self._system.model,
            settings=self._system.model_dump(exclude_unset=True),
            device=backend_of(self._system).device(self._device),
            model=self._model if isinstance(self._system, AudioSystem) else None,
            out=transcript,
            label="Words",
            **shard,
        )
        return stored_calls(transcript, diarization)
