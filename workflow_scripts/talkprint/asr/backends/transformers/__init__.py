"""Hugging Face speech-to-text models."""

from pathlib import Path
from typing import Any, Literal, Self

from talkprint.asr.whisper_languages import MultilingualSystem
from talkprint.config.backends import Backend
from talkprint.pretrained.networks import environment_for


class TransformersSystem(MultilingualSystem):
    backend: Literal["transformers"]
    cpu_precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto"
    prompt: str | None = None  # for an audio language model

    @property
    def backend_overrides(self) -> dict[str, Any]:
        needs_torch = self.cpu_precision == "bfloat16" or self.prompt
        environment = "torch" if needs_torch else environment_for(self.model, "cpu", self.revision)
        precision = "float32" if self.cpu_precision == "auto" else self.cpu_precision
        return {
            "environment": {**BACKEND.environment, "cpu": environment},
            "precision": {**BACKEND.precision, "cpu": precision},
        }

    def for_model(self, folder: Path) -> Self:
        from talkprint.asr.backends.transformers.ctc_onnx import suits_int8

        if self.cpu_precision == "auto" and suits_int8(folder):
            return self.model_copy(update={"cpu_precision": "int8"})
        return self


BACKEND = Backend(
    f"{__name__}.ctc_onnx",
    settings=TransformersSystem,
    environment={"cpu": "torch", "cuda": "torch"},
    precision={"cpu": "float32", "cuda": "float16"},
)
