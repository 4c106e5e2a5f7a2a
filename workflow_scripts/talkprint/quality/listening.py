"""Listen to calls through a cache, which holds a table for each."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from talkprint.asr.cache import TranscriptCache
from talkprint.asr.shard import AudioTranscriber
from talkprint.config import Device, TransformersSystem
from talkprint.files import digest
from talkprint.hub import FetchedModel
from talkprint.progress import progress
from talkprint.quality.cache import TableCache
from talkprint.quality.sound import SOUNDS
from talkprint.tables import TURN

if TYPE_CHECKING:
    from talkprint.quality.aligner import Aligner

RECIPE = 1  # part of every cache key: raise it when the rows of SOUNDS would change


class Listener:
    def __init__(self, model: FetchedModel, device: Device, cache: Path) -> None:
        self._model, self._device, self._cache = model, device, cache
        self._system = TransformersSystem(backend="transformers", model=model.id)
        self._transcriber = AudioTranscriber(self._system, model, device)

    @cached_property
    def aligner(self) -> "Aligner":
        from talkprint.quality.aligner import Aligner  # torch loads only on the first miss

        return Aligner(self._system, self._model.path, self._device)

    def listen(self, turns: pl.DataFrame, label: str) -> tuple[pl.DataFrame, dict[str, Any]]:
        """Return the turns' sounds, with the alphabet and the CPU seconds as first measured."""
        cache, settings = TableCache(self._cache / "sounds"), self._transcriber.settings
        transcripts = TranscriptCache(self._cache, settings)
        tables, alphabet, seconds = [pl.DataFrame(schema=SOUNDS)], None, 0.0
        for call in progress(turns.partition_by("call"), label, "calls"):
            content = self._transcriber.content(rows := call.to_dicts())
            key = digest(RECIPE, settings, content)
            if not (entry := cache.get(key)):
                heard, transcript, spent = self.aligner.listen(rows)
                # A system that is the aligner then has nothing left to decode.
                transcripts.put(content, transcript)
                table = pl.DataFrame(heard, schema=SOUNDS).drop(*TURN, "key")
                entry = cache.put(
                    key, table, alphabet=asdict(self.aligner.alphabet), cpu_seconds=spent
                )
            sounds, facts = entry
            tables.append(call.select(*TURN, key=pl.lit(key)).hstack(sounds).select(*SOUNDS))
            alphabet, seconds = facts["alphabet"], seconds + facts["cpu_seconds"]
        cache.pack()
        transcripts.pack()
        return pl.concat(tables), {"alphabet": alphabet, "cpu_seconds": seconds}
