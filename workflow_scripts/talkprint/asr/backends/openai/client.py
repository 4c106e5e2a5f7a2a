"""The one request of OpenAI's transcription API, and the ways in which servers answer it."""

from typing import Any

from pydantic import BaseModel, ValidationError

from talkprint.asr.backends.openai import OpenAiSystem
from talkprint.asr.backends.service.connection import Connection, RefusalError, ServiceError
from talkprint.asr.pieces import Piece
from talkprint.asr.recogniser import Word
from talkprint.asr.timed_text import words_of

WITH_TIMES = {"response_format": "verbose_json", "timestamp_granularities[]": "word"}
TEXT_ONLY = {"response_format": "json"}
NO_CREDIT = "insufficient_quota"
BAD_REQUEST = (400, 422)


class NoCreditError(RefusalError):
    """It comes with the status of a rate limit, but waiting does not help."""


class Token(BaseModel):
    """A word, or from whisper.cpp a piece of one."""

    word: str
    start: float | None = None
    end: float | None = None
    probability: float | None = None


class Segment(BaseModel):
    text: str = ""
    words: list[Token] | None = None


class Reply(BaseModel):
    text: str
    words: list[Token] | None = None
    segments: list[Segment] | None = None

    def heard(self, seconds: float) -> list[Word]:
        segments, text = self.segments or [], self.text
        if segments and text == "".join(f"{segment.text}\n" for segment in segments):
            text = text.replace("\n", "")  # whisper.cpp may end a segment within a word
        tokens = self.words or [token for segment in segments for token in segment.words or []]
        pieces = [
            Piece(t.word, t.start, t.end, [] if t.probability is None else [t.probability])
            for t in tokens
            if t.start is not None and t.end is not None
        ]
        return words_of(text, pieces, seconds)


class Client(Connection):
    key_prefix = "Bearer "

    def __init__(self, system: OpenAiSystem) -> None:
        super().__init__(system.address, system.max_in_flight, system.key_source)
        self._fields = system.model_dump(include={"model", "language", "prompt"}, exclude_none=True)
        self._format: dict[str, str] | None = None  # the one that the server has accepted

    def transcribe(self, wav: bytes) -> Reply:
        """Ask for word times, unless the server turns that down. A refusal costs nothing."""
        accepted = self._format
        try:
            return self._post(wav, accepted or WITH_TIMES)
        except RefusalError as error:
            if error.status not in BAD_REQUEST:
                raise
            if accepted:  # the same settings have worked, so only this audio is at fault
                raise ServiceError(str(error), error.status) from None
        return self._post(wav, TEXT_ONLY)

    def _post(self, wav: bytes, wanted: dict[str, str]) -> Reply:
        file = {"file": ("speech.wav", wav, "audio/wav")}
        fields: dict[str, Any] = self._fields | wanted | {"temperature": "0"} | file
        answer = self._request("POST", "", fields=fields)
        try:
            reply = Reply.model_validate(answer)
        except ValidationError:
            raise RefusalError(
                f"its answer is no transcript: {self.redacted(answer)}", 200
            ) from None
        self._format = wanted
        return reply

    def _kind_of_error(self, path: str, status: int, body: str) -> type[ServiceError]:
        if NO_CREDIT in body:
            return NoCreditError
        return super()._kind_of_error(path, status, body)
