"""Whole calls through AssemblyAI, each paid for once."""

import io
import json
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import soundfile

from talkprint import audio
from talkprint.asr.backends.assemblyai import BACKEND
from talkprint.asr.backends.assemblyai.client import Client, ForeignUploadError
from talkprint.asr.backends.service.connection import RefusalError, ServiceError
from talkprint.asr.backends.service.transcriber import KEPT, ServiceTranscriber, cancel_if
from talkprint.asr.decoding import finished_turn
from talkprint.asr.recogniser import AttachedWord, Word
from talkprint.errors import UserError
from talkprint.formats.transcripts.json_words import UNSPACED
from talkprint.segmentation.crosstalk.cancelling import read_track
from talkprint.storage.files import write_text
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript
from talkprint.text.placing import nearest_turns

SHORTEST_SECONDS = 0.2  # the service refuses less than 160 ms
UPLOAD_LIFE_SECONDS = 40 * 3600  # the service keeps an upload for two days
NO_CREDIT = "account balance"
DELETED = "Deleted by user."
Source = tuple[str, int | None]  # a file and its channel


class CloudTranscriber(ServiceTranscriber):
    """A receipt file records each call's upload and job id, until its transcript is cached."""

    title = "AssemblyAI"

    @property
    def settings(self) -> dict[str, Any]:
        return {"backend": "assemblyai", **self.system.request, "recipe": BACKEND.recipe}

    @cached_property
    def _client(self) -> Client:
        return Client(self.system.address, self.system.max_in_flight)

    def finish(self, turns: list[Row]) -> None:
        if not (receipt := self._receipt(turns)).exists():
            return
        if self.system.delete_after_download and (
            job := json.loads(receipt.read_bytes()).get("id")
        ):
            try:
                self._client.delete(job)
            except ServiceError as error:
                if error.status != 404:
                    raise UserError(
                        f'AssemblyAI, call "{turns[0]["call"]}": its words are saved, but it was '
                        f"not deleted there: {error}. Run again to retry, or remove {receipt} "
                        "to stop trying."
                    ) from None
        receipt.unlink()

    def _start(
        self, client: Client, receipt: Path, turns: list[Row], sources: list[Source], stopped: Event
    ) -> dict[str, Any]:
        """Return the receipt's content, after whichever of upload and submission it still lacks."""
        options = self.system.request | {"multichannel": len(sources) > 1}
        if receipt.exists():
            known, uploaded = json.loads(receipt.read_bytes()), receipt.stat().st_mtime
            if job := known.get("id") or client.find(known["upload"], since=uploaded):
                return known | {"id": job}
            if time.time() - uploaded < UPLOAD_LIFE_SECONDS:
                with suppress(ForeignUploadError):
                    return known | {"id": client.submit(known["upload"], options)}
        with self._reading:
            cancel_if(stopped)
            for file in dict.fromkeys(file for file, _ in sources):
                audio.check_turns(Path(file), [turn for turn in turns if turn["audio"] == file])
            recording, seconds = _recording(sources, turns)
        cancel_if(stopped)
        known = {"format": 1, "upload": client.upload(recording), "seconds": seconds}
        write_text(receipt, json.dumps(known))
        cancel_if(stopped)
        return known | {"id": client.submit(known["upload"], options)}

    def _fetch(self, turns: list[Row], stopped: Event) -> Transcript:
        """Only the job's own report of failure drops a receipt. No HTTP status proves enough."""
        client, started, receipt = self._client, time.perf_counter(), self._receipt(turns)
        sources: list[Source] = list(
            dict.fromkeys(map(_source, sorted(turns, key=lambda t: t["side"])))
        )
        known = self._start(client, receipt, turns, sources, stopped)
        write_text(receipt, json.dumps(known))
        while (job := client.get(known["id"]))["status"] in ("queued", "processing"):
            client.wait(self.system.poll_seconds)
        if job["status"] != "completed" or (job.get("text") == DELETED and not job.get("words")):
            self.finish(turns)
            reason = client.redacted(job.get("error") or job.get("text")).rstrip(".")
            kind = RefusalError if NO_CREDIT in reason else ServiceError
            raise kind(f"the job failed ({reason})", 200)
        speed = {
            "audio_seconds": known["seconds"] * len(sources),
            "decode_seconds": time.perf_counter() - started,
            "device": "cloud",
            "mode": f"whole calls, {job.get('speech_model_used') or self.system.model}",
        }
        return Transcript(turns=_assign_to_turns(job, turns, sources), speed=speed)

    def _fix(self, error: UserError, receipt: Path) -> str:
        status = getattr(error, "status", 200)
        if status == 401:
            return "Check the key, and that it is for this region."
        if NO_CREDIT in str(error):
            return f"Add funds to the account, and run again; {KEPT}"
        if status in (400, 404) and not isinstance(error, RefusalError):
            return (
                "Run again with a key of the project that submitted this job. If the job is really "
                f"gone, remove {receipt} to pay for the call again."
            )
        return super()._fix(error, receipt)


def _source(turn: Row) -> Source:
    return turn["audio"], turn["channel"]


def _recording(sources: list[Source], turns: list[Row]) -> tuple[bytes, float]:
    """Return a FLAC file with a channel for each source, and its length."""
    rate = audio.native_rate(Path(sources[0][0]))
    bleeds = {_source(turn): turn.get("bleed") for turn in turns}
    channels = [read_track(source, rate, bleeds[source]) for source in sources]
    length = max(round(SHORTEST_SECONDS * rate), *map(len, channels))
    samples = np.column_stack([np.pad(c, (0, length - len(c))) for c in channels]).clip(-1, 1)
    soundfile.write(buffer := io.BytesIO(), samples, rate, format="FLAC")
    return buffer.getvalue(), length / rate


def _assign_to_turns(
    job: dict[str, Any], turns: list[Row], sources: list[Source]
) -> list[dict[str, Any]]:
    recognised = job.get("words") or [w for u in job.get("utterances") or [] for w in u["words"]]
    by_turn: list[list[Word]] = [[] for _ in turns]
    for channel, source in enumerate(sources, start=1):
        own = [number for number, turn in enumerate(turns) if _source(turn) == source]
        words = [
            Word(word["text"], word["start"] / 1000, word["end"] / 1000, word["confidence"])
            for word in recognised
            if int(word.get("channel") or 1) == channel
        ]
        places = nearest_turns([turns[n] for n in own], ((w.start, w.end) for w in words))
        for word, place in zip(words, places, strict=True):
            said = by_turn[own[place]]
            attached = said and UNSPACED.search(said[-1].text[-1:] + word.text[:1])
            said.append(AttachedWord(**vars(word)) if attached else word)
    return list(map(finished_turn, by_turn))


TRANSCRIBER = CloudTranscriber
