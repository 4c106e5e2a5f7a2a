"""Zipformer transducers in TorchScript, as icefall exports them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from talkprint.config.backends import Backend
from talkprint.config.systems import AudioSystem
from talkprint.pretrained.named_files import find_files


class IcefallSystem(AudioSystem):
    backend: Literal["icefall"]
    tokens: str = "tokens.txt"
    search: Literal["greedy", "fast-beam"] = "greedy"
    keep_unk: bool = False
    checkpoint: str = "jit_script.pt"
    beam: float = Field(20.0, gt=0)
    max_contexts: int = Field(8, ge=1)
    max_states: int = Field(64, ge=1)

    @property
    def named_files(self) -> dict[str, str]:
        return {"tokens": self.tokens, "checkpoint": self.checkpoint}

    @property
    def downloads(self) -> tuple[str, ...]:
        return tuple(f"*{name}" for name in self.named_files.values())

    def find_files(self, folder: Path) -> dict[str, Path]:
        return find_files(self.model, self.named_files, folder)

    @property
    def backend_overrides(self) -> dict[str, Any]:
        return {"environment": {"cpu": "k2", "cuda": "k2"}} if self.search == "fast-beam" else {}


ICEFALL = Backend(
    f"{__name__}.icefall",
    settings=IcefallSystem,
    environment={"cpu": "torch", "cuda": "torch"},
    precision={"cpu": "float32", "cuda": "float32"},
)
