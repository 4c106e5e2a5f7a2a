"""Send a call's speech in windows of up to 30 s, each paid for once.

A window is under 1 MB, so no recording can reach the 25 MB that these services accept.
"""

import io
import time
from functools import cached_property
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import Any

import soundfile
from pydantic import BaseModel

from talkprint import audio
from talkprint.asr.backends.openai import BACKEND
from talkprint.asr.backends.openai.client import Client, NoCreditError, Reply
from talkprint.asr.backends.service.transcriber import KEPT, ServiceTranscriber, cancel_if
from talkprint.asr.decoding import cut_call, finished_turn
from talkprint.asr.packing import Clip, Window, pack
from talkprint.asr.recogniser import Word, padded
from talkprint.asr.timed_text import UntimedText
from talkprint.errors import UserError
from talkprint.storage.files import digest, write_text
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript

RATE = 16_000


class Answer(BaseModel):
    reply: Reply
    seconds: float  # that it took


class Receipt(BaseModel):
    format: int = 1
    answers: dict[str, Answer] = {}  # by the turns and times of the window


class Conversation:
    """One call's requests. An answer that is in the receipt is not asked for again."""

    def __init__(self, client: Client, file: Path, stopped: Event) -> None:
        self._client, self._file, self._stopped = client, file, stopped
        saved = file.exists()
        self._receipt = Receipt.model_validate_json(file.read_bytes()) if saved else Receipt()
        self.words: dict[int, list[Word]] = {}  # by turn
        self.sent_seconds = self.waited_seconds = 0.0

    def hear(self, clips: list[Clip]) -> list[Word]:
        window = Window(clips, RATE)
        samples = padded(window.samples, RATE)
        key = digest([(clip.turn, clip.start, len(clip.samples)) for clip in clips])
        if key not in (answers := self._receipt.answers):
            cancel_if(self._stopped)
            soundfile.write(wav := io.BytesIO(), samples.clip(-1, 1), RATE, format="WAV")
            started = time.perf_counter()
            reply = self._client.transcribe(wav.getvalue())
            answers[key] = Answer(reply=reply, seconds=time.perf_counter() - started)
            write_text(self._file, self._receipt.model_dump_json(exclude_none=True))
        self.sent_seconds += len(samples) / RATE
        self.waited_seconds += answers[key].seconds
        words = answers[key].reply.heard(len(samples) / RATE)
        if len(clips) > 1 and words and not _has_times(words):  # they cannot be put in their turns
            return [word for clip in clips for word in self.hear([clip])]
        self.words |= {clip.turn: self.words.get(clip.turn, []) for clip in clips}
        for turn, word in window.unpack(words):
            self.words[turn].append(word)
        return words


def _has_times(words: list[Word]) -> bool:
    return bool(words) and not isinstance(words[0], UntimedText)


class OpenAiTranscriber(ServiceTranscriber):
    @property
    def settings(self) -> dict[str, Any]:
        """The address counts, since servers differ, and some ignore the model's name."""
        keys = {"backend", "model", "language", "prompt", "mode", "version"}
        chosen = self.system.model_dump(include=keys, exclude_none=True)
        return chosen | {"address": self.system.address, "temperature": 0, "recipe": BACKEND.recipe}

    @cached_property
    def _client(self) -> Client:
        return Client(self.system)

    def _fetch(self, turns: list[Row], stopped: Event) -> Transcript:
        """Turns go singly, longest first, until an answer shows that the server times its words."""
        with self._reading:
            cancel_if(stopped)
            clips = cut_call(turns, RATE)
        seconds = Window(clips, RATE).seconds
        waiting = [clip for clip in clips if audio.may_hold_speech(clip.samples, RATE)]
        call, packs = Conversation(self._client, self._receipt(turns), stopped), False
        while waiting and not packs:
            longest = max(range(len(waiting)), key=lambda n: len(waiting[n].samples))
            packs = _has_times(call.hear([waiting.pop(longest)])) and self.system.mode == "packed"
        for _, side in groupby(waiting, lambda clip: turns[clip.turn]["side"]):
            for window in pack(list(side), RATE):
                call.hear(window.clips)
        speed = {
            "audio_seconds": seconds,
            "sent_seconds": call.sent_seconds,
            "decode_seconds": call.waited_seconds,
            "device": "server",
            "mode": "packed" if packs else "turns",
        }
        heard = [finished_turn(call.words.get(number)) for number in range(len(turns))]
        return Transcript(turns=heard, speed=speed)

    def finish(self, turns: list[Row]) -> None:
        self._receipt(turns).unlink(missing_ok=True)

    def _fix(self, error: UserError, receipt: Path) -> str:
        status, variable = getattr(error, "status", 200), self.system.key_source
        if status in (401, 403) and variable:
            return f"Check that {variable} holds a key for this server and model."
        if status in (401, 403):
            return "No key was sent. Export one, and name its variable in key_variable."
        if status is None:
            return (
                f"Check that a server is at {self.system.address}. {super()._fix(error, receipt)}"
            )
        if status in (404, 405) or 300 <= status < 400:
            return (
                "Check model and base_url. Most addresses end in /v1, and whisper.cpp's ends in "
                "/inference."
            )
        if status == 413:
            return "Let the server, and any proxy before it, accept requests of 1 MB."
        if isinstance(error, NoCreditError):
            return f"Add funds to the account, and run again; {KEPT}"
        return super()._fix(error, receipt)


TRANSCRIBER = OpenAiTranscriber
