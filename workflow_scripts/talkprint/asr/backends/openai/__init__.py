"""Any server with OpenAI's transcription API, such as Groq's, vLLM or whisper.cpp's."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import field_validator, model_validator

from talkprint.asr.backends.service import ServiceSystem, is_safe_for_a_key
from talkprint.asr.whisper_languages import whisper_code
from talkprint.config.backends import Backend

PATH = "/audio/transcriptions"
WHISPER_CPP_PATH = "/inference"
# A service's usual variable is read only for that service, so no key reaches another unasked.
KEY_VARIABLES = {"api.openai.com": "OPENAI_API_KEY", "api.groq.com": "GROQ_API_KEY"}


class OpenAiSystem(ServiceSystem):
    backend: Literal["openai"]
    model: str
    base_url: str = "https://api.openai.com/v1"
    key_variable: str | None = None
    language: str = "en"
    prompt: str | None = None
    mode: Literal["packed", "turns"] = "packed"
    version: str | int | float = 1

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, address: str) -> str:
        """The address is shown in logs and results, so it may hold no secret."""
        parts = urlsplit(address := address.strip())
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if not is_web or "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(
                "write an address such as https://HOST/v1 or http://localhost:8000/v1, "
                "with no login and no query."
            )
        return address.rstrip("/")

    @field_validator("key_variable")
    @classmethod
    def _is_a_name_and_no_key(cls, name: str) -> str:
        if not re.fullmatch("[A-Z_][A-Z0-9_]*", name):
            raise ValueError(
                "give the name of an environment variable in capitals, such as MY_API_KEY, "
                "and export the key in that."
            )
        return name

    @model_validator(mode="after")
    def _key_travels_encrypted(self) -> Self:
        if self.key_source and not is_safe_for_a_key(self.base_url):
            raise ValueError(
                "a key is sent only over https, or to localhost. Write https://HOST in base_url."
            )
        return self

    def language_name(self, code: str) -> str:
        return whisper_code(code)

    @property
    def address(self) -> str:
        is_whole = self.base_url.endswith((PATH, WHISPER_CPP_PATH))
        return self.base_url if is_whole else self.base_url + PATH

    @property
    def key_source(self) -> str | None:
        return self.key_variable or KEY_VARIABLES.get(str(urlsplit(self.base_url).hostname))


BACKEND = Backend(f"{__name__}.transcriber", settings=OpenAiSystem, rule="upload")
