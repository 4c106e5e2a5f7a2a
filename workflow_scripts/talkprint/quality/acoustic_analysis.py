"""Compute the acoustic features of calls, with a cache entry for each call."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.model_transcriber import ModelTranscriber
from talkprint.config import Device
from talkprint.pretrained.records import FetchedModel
from talkprint.progress import progress
from talkprint.quality.acoustics import ACOUSTICS
from talkprint.segmentation.crosstalk.caching import BleedCache
from talkprint.storage.files import digest
from talkprint.storage.table_cache import TableCache
from talkprint.storage.tables import TURN
from talkprint.storage.transcript_cache import TranscriptCache

if TYPE_CHECKING:
    from talkprint.quality.aligner import Aligner

RECIPE = 1  # part of every cache key: raise it when the acoustic features change


class AcousticAnalyser:
    def __init__(self, model: FetchedModel, device: Device, cache: Path) -> None:
        self._model, self._device, self._cache = model, device, cache
        system = TransformersSystem(backend="transformers", model=model.id)
        self._transcriber = ModelTranscriber(system, model, device)

    @cached_property
    def aligner(self) -> "Aligner":
        from talkprint.quality.aligner import Aligner  # only on the first cache miss

        return Aligner(self._transcriber.system, self._model.path, self._device)

    def analyse(self, turns: pl.DataFrame, label: str) -> tuple[pl.DataFrame, dict[str, Any]]:
        """Return the `ACOUSTICS` table, and as metadata the alphabet and the uncached CPU time."""
        cache, settings = TableCache(self._cache / "sounds"), self._transcriber.settings
        earlier = self._transcriber.earlier_settings
        transcripts = TranscriptCache(self._cache, settings, earlier)
        bleeds = BleedCache(self._cache, self._transcriber.hash_of)
        tables, alphabet, cpu_seconds = [pl.DataFrame(schema=ACOUSTICS)], None, 0.0
        for call in progress(turns.partition_by("call"), label, "calls"):
            content = self._transcriber.content(call_turns := bleeds.added_to(call.to_dicts()))
            keys = [digest(RECIPE, each, content) for each in (settings, *earlier)]
            key, entry = next(((k, e) for k in keys if (e := cache.get(k))), (keys[0], None))
            if not entry:
                rows, transcript, seconds = self.aligner.analyse_call(call_turns)
                # A system that uses the aligner's model will find its transcript already cached.
                transcripts.put(content, transcript)
                table = pl.DataFrame(rows, schema=ACOUSTICS).drop(*TURN, "key")
                alphabet = asdict(self.aligner.alphabet)
                entry = cache.put(key, table, alphabet=alphabet, cpu_seconds=seconds)
            table, metadata = entry
            tables.append(call.select(*TURN, key=pl.lit(key)).hstack(table).select(*ACOUSTICS))
            alphabet, cpu_seconds = metadata["alphabet"], cpu_seconds + metadata["cpu_seconds"]
        cache.pack()
        transcripts.pack()
        bleeds.pack()
        return pl.concat(tables), {"alphabet": alphabet, "cpu_seconds": cpu_seconds}
