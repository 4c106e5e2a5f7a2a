"""Whisper without torch: through ONNX Runtime on a CPU, and CTranslate2 on a GPU or with a beam."""

from functools import cache
from typing import Literal

from talkprint.asr.whisper_languages import MultilingualSystem
from talkprint.config.backends import Backend
from talkprint.config.section import Device


class WhisperSystem(MultilingualSystem):
    backend: Literal["whisper"]
    context: Literal["short", "full"] = "short"


@cache
def usable_precision(device: Device, wanted: str) -> str:
    """CTranslate2 refuses float16 below compute capability 7, and every card has float32."""
    if device == "cpu":
        return wanted
    import ctranslate2

    try:
        return wanted if wanted in ctranslate2.get_supported_compute_types(device) else "float32"
    except (RuntimeError, ValueError):  # no usable card: loading says why, if a call is not cached
        return wanted


BACKEND = Backend(
    f"{__name__}.decoder",
    settings=WhisperSystem,
    environment={"cpu": "whisper", "cuda": "whisper-cuda"},
    megabytes={"whisper": 1000, "whisper-cuda": 2000},
    precision={"cpu": "int8", "cuda": "float16"},
    recipe=3,
    also_reads=(2, 1),
    cpu_batch=8,
    converted=True,
    usable_precision=usable_precision,
)
