"""The transcript cache: a JSON file for each call, named by all that decides its content."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from talkprint.files import digest, write_text


class Transcript(BaseModel):
    format: Literal[1] = 1
    turns: list[dict[str, Any]]  # text, words and flag, for each turn asked for
    speed: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class TranscriptCache:
    """The transcripts of one recogniser with one set of decoding settings."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder = folder
        self._settings = settings
        self.hits = self.misses = 0

    def _path(self, content: object) -> Path:
        key = digest(self._settings, content)
        return self._folder / key[:2] / f"{key}.json"

    def find(self, content: object) -> Transcript | None:
        try:
            transcript = Transcript.model_validate_json(self._path(content).read_bytes())
        except (FileNotFoundError, ValidationError):  # a damaged entry is a miss
            return None
        self.hits += 1
        return transcript

    def get(self, content: object, decode: Callable[[], Transcript]) -> Transcript:
        if transcript := self.find(content):
            return transcript
        transcript = decode().model_copy(update={"settings": self._settings})
        write_text(self._path(content), transcript.model_dump_json())
        self.misses += 1
        return transcript

    def put(self, content: object, transcript: Transcript) -> Transcript:
        """Keep a transcript, unless there is one already. Return the one that is kept."""
        return self.get(content, lambda: transcript)
