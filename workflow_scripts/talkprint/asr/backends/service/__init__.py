"""What the backends that send audio to a service have in common."""

from typing import ClassVar
from urllib.parse import urlsplit

from pydantic import Field

from talkprint.config.systems import AudioBasedSystem

RUN_VARIABLE = "TALKPRINT_RUN"  # the controller gives all the jobs of one run the same value


class ServiceSystem(AudioBasedSystem):
    sends_whole_calls: ClassVar[bool] = False  # or else only their turns
    max_in_flight: int = Field(5, ge=1, le=200)

    @property
    def address(self) -> str:
        raise NotImplementedError

    @property
    def key_source(self) -> str | None:
        """The environment variable that holds the key, or None if no key is sent."""
        raise NotImplementedError


def is_safe_for_a_key(address: str) -> bool:
    parts = urlsplit(address)
    local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return (local or parts.scheme == "https") and bool(parts.hostname) and not parts.username
