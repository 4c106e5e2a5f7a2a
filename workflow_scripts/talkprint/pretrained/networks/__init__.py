"""Run the commonest architectures on a CPU without torch, and in 8-bit integers.

Each module builds one architecture for ONNX Runtime, straight from a model's safetensors. Its
`can_run` says whether it knows a model. Any other model goes through torch, as does a GPU.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from talkprint.config.section import Device

WEIGHTS = "model.safetensors"
# A study is planned before its models are downloaded, so it can tell only by name that one needs
# no torch. The torch environment can run these networks too, so other names lose no speed.
TORCH_FREE_MODELS = {
    "HuggingFaceTB/SmolLM2-135M",
    "facebook/wav2vec2-base-960h",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-MiniLM-L12-v2",
}


def environment_for(model: str, device: Device = "cpu", revision: str = "main") -> str:
    """Name the smallest environment that is sure to run a Hugging Face model."""
    is_known = model in TORCH_FREE_MODELS and revision == "main" and not Path(model).is_dir()
    return "whisper" if is_known and device == "cpu" else "torch"


def read_settings(file: Path) -> Any:
    """Return what a model's JSON file holds, or {} if it cannot be read: torch then says why."""
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}


def agrees(settings: Mapping[str, Any], **expected: Any) -> bool:
    """Say whether each of these settings has the expected value, or is left to its default."""
    return all(settings.get(key, value) == value for key, value in expected.items())
