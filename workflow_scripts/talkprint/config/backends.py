"""The record that describes a recogniser backend, and the registry of them."""

import importlib
import pkgutil
from collections import UserDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, SerializeAsAny, TypeAdapter
from pydantic_core import PydanticCustomError

from talkprint.config.section import Device
from talkprint.config.systems import AnySystem, AudioSystem

Rule = Literal[
    "transcribe", "run_command", "upload", "derive", "combine", "anonymize", "import_transcripts"
]


@dataclass(frozen=True)
class Backend:
    """docs/development.md says which function the `module` needs for each kind of `rule`."""

    module: str
    # Names of files in envs/. "torch" and "k2" stand for the build that suits the study.
    environment: Mapping[Device, str] = field(default_factory=dict)
    precision: Mapping[Device, str] = field(default_factory=dict)
    # Part of every cache key. Raise it when a change to the backend, to packing or to reading
    # audio changes the output, and only then: it makes users decode everything again.
    recipe: int = 1
    converted: bool = False  # whether it reads a CTranslate2 conversion of the model
    prepared: bool = False  # whether it must be loaded once online, to fetch its base model
    also_reads: tuple[int, ...] = ()  # earlier recipes, whose cached transcripts are as good
    cpu_batch: int = 1
    settings: type[AnySystem] = AudioSystem
    rule: Rule = "transcribe"
    megabytes: Mapping[str, int] = field(default_factory=dict)  # of environments that it adds
    reads: Callable[[Any], Sequence[str]] = lambda system: ()  # the systems that it is made from
    # For a precision that some hardware lacks: return the one that this machine will use.
    usable_precision: Callable[[Device, str], str] = lambda device, wanted: wanted

    def device(self, wanted: Device) -> Device:
        """Return where it runs: a backend with no GPU environment is never sent to a GPU."""
        return wanted if wanted in self.environment else "cpu"

    def precision_on(self, device: Device) -> str:
        """Only a job may ask, since the answer can depend on its card."""
        return self.usable_precision(device, self.precision[device])

    def load(self, system: AudioSystem, folder: Path, device: Device) -> Any:
        """Return the model as an `asr.recogniser.Recogniser`."""
        module = importlib.import_module(self.module)
        return module.load(system, folder, device, self.precision_on(device))


class Backends(UserDict[str, Any]):
    """Maps names to records. An entry may be "module:name", which is imported on first use."""

    def __getitem__(self, name: str) -> Backend:
        entry = self.data[name]
        return pkgutil.resolve_name(entry) if isinstance(entry, str) else entry

    def __setitem__(self, name: str, entry: Backend | str) -> None:
        if name in self and isinstance(entry, Backend) and entry.settings is AudioSystem:
            entry = replace(entry, settings=self[name].settings)  # a replacement keeps the keys
        self.data[name] = entry


BACKENDS = Backends(
    {
        "whisper": "talkprint.asr.backends.whisper:BACKEND",
        "transformers": "talkprint.asr.backends.transformers:BACKEND",
        "sherpa-onnx": "talkprint.asr.backends.sherpa:BACKEND",
        "icefall": "talkprint.asr.backends.transducers:ICEFALL",
        "speechbrain": "talkprint.asr.backends.speechbrain:BACKEND",
        "assemblyai": "talkprint.asr.backends.assemblyai:BACKEND",
        "openai": "talkprint.asr.backends.openai:BACKEND",
        "command": "talkprint.asr.backends.command:BACKEND",
        "files": "talkprint.asr.backends.files:BACKEND",
        "simulated": "talkprint.asr.backends.simulated:BACKEND",
        "consensus": "talkprint.asr.backends.consensus:BACKEND",
        "anonymized": "talkprint.asr.backends.anonymized:BACKEND",
    }
)


def backend_of(system: AnySystem) -> Backend:
    return replace(BACKENDS[system.backend], **system.backend_overrides)


def _validate_system(values: Any) -> Any:
    if not isinstance(values, dict):
        return values
    if (name := str(values.get("backend"))) not in BACKENDS:
        raise PydanticCustomError("unknown_backend", "unknown backend")
    return BACKENDS[name].settings.model_validate(values)


class _SchemaOfEveryBackend:
    def __get_pydantic_json_schema__(self, _: Any, handler: Any) -> dict[str, Any]:
        return {"anyOf": [handler(TypeAdapter(b.settings).core_schema) for b in BACKENDS.values()]}


System = Annotated[
    SerializeAsAny[AnySystem], BeforeValidator(_validate_system), _SchemaOfEveryBackend()
]
