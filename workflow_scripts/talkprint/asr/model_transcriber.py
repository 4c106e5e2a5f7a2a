"""Transcribe with a pretrained model, which loads only when a call is not in the cache."""

import importlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from talkprint.asr import backend_of
from talkprint.asr.decoding import Decoder
from talkprint.asr.recogniser import Recogniser
from talkprint.asr.transcriber import Transcriber
from talkprint.config import AudioSystem, Device
from talkprint.config.systems import AnySystem
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript

GPU_BATCH_SIZE = 16


class ModelTranscriber(Transcriber):
    def __init__(self, system: AudioSystem, model: FetchedModel, device: Device) -> None:
        super().__init__(system.for_model(model.path), device=device)
        self._model, self._backend = model, backend_of(self.system)
        self._general_backend = backend_of(system)  # before it is adapted to the model

    @property
    def settings(self) -> dict[str, Any]:
        return self.system.cache_settings | {
            "revision": self._model.revision,
            "precision": self._backend.precision_on(self.device),
            "temperature": 0,
            "recipe": self._backend.recipe,
        }

    @property
    def earlier_settings(self) -> list[dict[str, Any]]:
        earlier = [self.settings | {"recipe": recipe} for recipe in self._backend.also_reads]
        # A default may have become a lower precision since this model's calls were decoded.
        precise = self.settings | {"precision": self._general_backend.precision_on(self.device)}
        return earlier if precise == self.settings else [*earlier, precise]

    @cached_property
    def _recogniser(self) -> Recogniser:
        return self._backend.load(self.system, self._model.path, self.device)

    def transcribe_all(self, calls: Iterable[list[Row]]) -> Iterator[tuple[int, Transcript]]:
        on_cpu = getattr(self._recogniser, "cpu_batch", self._backend.cpu_batch)
        on_gpu = getattr(self._recogniser, "gpu_batch", GPU_BATCH_SIZE)
        size = self.system.batch_size or (on_cpu if self.device == "cpu" else on_gpu)
        packed = self.system.mode == "packed"
        return Decoder(self._recogniser, packed, size, self.device).decode(calls)


def open_transcriber(
    system: AnySystem,
    name: str,
    device: Device,
    cache: Path,
    model: FetchedModel | None,
    sources: Sequence[Path] = (),
) -> Transcriber:
    """Return the transcriber of any system that is not read from files."""
    if model and isinstance(system, AudioSystem):
        return ModelTranscriber(system, model, device)
    module = importlib.import_module(backend_of(system).module)
    return module.TRANSCRIBER(system, name, device, cache, sources)
