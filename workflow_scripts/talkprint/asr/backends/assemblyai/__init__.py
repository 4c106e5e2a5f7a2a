"""AssemblyAI's cloud service."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator

from talkprint.asr.backends.service import ServiceSystem, is_safe_for_a_key
from talkprint.asr.whisper_languages import whisper_code
from talkprint.config.backends import Backend
from talkprint.config.language_codes import is_english
from talkprint.config.systems import Crosstalk

KEY_VARIABLE = "ASSEMBLYAI_API_KEY"
REGIONS = {"us": "https://api.assemblyai.com", "eu": "https://api.eu.assemblyai.com"}
ENGLISH_DIALECTS = {"en-GB": "en_uk", "en-AU": "en_au"}


class AssemblyAiSystem(ServiceSystem):
    sends_whole_calls: ClassVar[bool] = True
    backend: Literal["assemblyai"]
    model: str = "universal-2"
    language: str = "en_us"
    crosstalk: Crosstalk = "keep"  # dropping it would pay again for calls that are cached
    disfluencies: bool = True
    punctuate: bool = False
    format_text: bool = True
    region: Literal["us", "eu"] = "us"
    base_url: str | None = None
    delete_after_download: bool = False
    poll_seconds: float = Field(3.0, gt=0)

    @field_validator("base_url")
    @classmethod
    def _key_travels_encrypted(cls, address: str) -> str:
        if not is_safe_for_a_key(address):
            raise ValueError(
                "the key is sent only over https, or to localhost. Write https://HOST."
            )
        return address

    def language_name(self, code: str) -> str:
        """Apart from the dialects of English, the service's codes are the same as Whisper's."""
        return ENGLISH_DIALECTS.get(code, "en_us") if is_english(code) else whisper_code(code)

    def in_language(self, code: str) -> Self:
        """The service offers to keep fillers only in English."""
        system = super().in_language(code)
        if system is self or is_english(code) or "disfluencies" in self.model_fields_set:
            return system
        return system.model_copy(update={"disfluencies": False})

    @property
    def address(self) -> str:
        return self.base_url or REGIONS[self.region]

    @property
    def key_source(self) -> str:
        return KEY_VARIABLE

    @property
    def request(self) -> dict[str, Any]:
        chosen = self.model_dump(include={"disfluencies", "punctuate", "format_text"})
        return chosen | {"speech_models": [self.model], "language_code": self.language}


BACKEND = Backend(f"{__name__}.transcriber", settings=AssemblyAiSystem, rule="upload")
