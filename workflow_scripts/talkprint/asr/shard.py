"""Transcribe a shard of calls through the cache."""

from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from talkprint.asr import backend_of
from talkprint.asr.cache import Transcript, TranscriptCache
from talkprint.asr.decoding import Turn, decode_call
from talkprint.asr.recogniser import Recogniser
from talkprint.asr.transcriber import Listening
from talkprint.asr.transcriber import Transcriber as Transcriber
from talkprint.config import Device
from talkprint.corpus.model import Corpus
from talkprint.errors import UserError
from talkprint.hub import FetchedModel
from talkprint.progress import progress
from talkprint.scope import needed_by
from talkprint.systems import LocalSystem, Split
from talkprint.tables import SIDE, TURNS

BATCH_SIZES = {"cpu": 1, "cuda": 16}


class AudioTranscriber(Listening):
    """A backend and its model, which loads only when a call is not in the cache."""

    def __init__(self, system: LocalSystem, model: FetchedModel, device: Device) -> None:
        super().__init__()
        self._system, self._model, self._device = system, model, device
        self._backend = backend_of(system)

    @property
    def settings(self) -> dict[str, Any]:
        elsewhere = {"model", "revision", "batch_size", "splits", "audio"}
        return self._system.model_dump(exclude=elsewhere) | {
            "revision": self._model.revision,
            "precision": self._backend.precision[self._device],
            "temperature": 0,
            "recipe": self._backend.recipe,
        }

    @cached_property
    def _recogniser(self) -> Recogniser:
        return self._backend.load(self._system, self._model.path, self._device)

    def transcribe(self, turns: list[Turn]) -> Transcript:
        batch_size = self._system.batch_size or BATCH_SIZES[self._device]
        packed = self._system.mode == "packed"
        try:
            return decode_call(turns, self._recogniser, packed, batch_size, self._device)
        except (RuntimeError, MemoryError) as error:
            if isinstance(error, RuntimeError) and "out of memory" not in str(error).lower():
                raise
            raise UserError(
                f'Out of memory on call "{turns[0]["call"]}" with batch_size {batch_size}. Lower '
                "this system's batch_size, or use a smaller model. Finished calls are kept."
            ) from None


def shard_turns(
    corpus: Corpus,
    scope: pl.DataFrame,
    shard: int,
    size: int,
    ability: str,
    splits: list[Split] | None = None,
) -> pl.DataFrame:
    """Return a shard's needed turns with their audio. `ability` is a column of `side_summary`."""
    members = needed_by(scope.sort("call").slice(shard * size, size), splits).select("call")
    calls, turns = (t.join(members, on="call", how="semi") for t in (corpus.calls, corpus.turns))
    part = Corpus(calls, turns)
    sides = part.side_summary().filter(ability).select(*SIDE, "audio", "channel")
    return part.turns.join(sides, on=SIDE).sort("call", "position")


def transcribe_calls(
    turns: pl.DataFrame, transcriber: Transcriber, folder: Path, label: str
) -> tuple[pl.DataFrame, list[dict[str, Any]]]:
    """Return the recognised turns, and each call's speed as first measured."""
    store = TranscriptCache(folder, transcriber.settings)
    calls = [call.to_dicts() for call in turns.partition_by("call")]
    contents = list(map(transcriber.content, calls))
    found = {n: kept for n, content in enumerate(contents) if (kept := store.find(content))}
    # Any object with settings, content and transcribe will do.
    finish = getattr(transcriber, "finish", lambda turns: None)
    transcribe_all = getattr(type(transcriber), "transcribe_all", Transcriber.transcribe_all)
    for number in found:
        finish(calls[number])
    if missing := [number for number in range(len(calls)) if number not in found]:
        made = transcribe_all(transcriber, [calls[number] for number in missing])
        for place, transcript in progress(made, label, "calls", len(missing)):
            number = missing[place]
            found[number] = store.put(contents[number], transcript)
            finish(calls[number])
    print(f"{label}: {store.misses} calls decoded, {store.hits} from the cache", flush=True)
    recognised, speeds = [pl.DataFrame(schema=TURNS)], []
    for number, rows in enumerate(calls):
        heard = [row | result for row, result in zip(rows, found[number].turns, strict=True)]
        recognised.append(pl.DataFrame(heard, schema=TURNS, strict=False))  # 1 may stand for 1.0
        speeds.append(found[number].speed)
    return pl.concat(recognised), speeds
