"""Hugging Face speech-to-text models, through torch."""

from typing import Any, Literal

from talkprint.asr.whisper_languages import MultilingualSystem
from talkprint.config.backends import Backend


class TransformersSystem(MultilingualSystem):
    backend: Literal["transformers"]
    cpu_precision: Literal["float32", "bfloat16", "int8"] = "float32"
    prompt: str | None = None  # for an audio language model

    @property
    def backend_overrides(self) -> dict[str, Any]:
        return {"precision": {**BACKEND.precision, "cpu": self.cpu_precision}}


BACKEND = Backend(
    f"{__name__}.loading",
    settings=TransformersSystem,
    environment={"cpu": "torch", "cuda": "torch"},
    precision={"cpu": "float32", "cuda": "float16"},
)
