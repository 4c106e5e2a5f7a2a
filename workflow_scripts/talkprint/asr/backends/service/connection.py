"""Paced and retried requests to a service. The key goes into one header and nowhere else."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Event, Lock
from typing import Any, ClassVar, TypeVar

import urllib3
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from talkprint.asr.backends.service.proxy import connections_to
from talkprint.errors import UserError

T = TypeVar("T")
REQUESTS_PER_SECOND = 20  # AssemblyAI allows 20,000 in five minutes, which is 67 a second
TRIES = 9
FIRST_PAUSE_SECONDS = 1.0
ANNOUNCED_PAUSE_SECONDS = 8
LONGEST_PAUSE_SECONDS = 60


class ServiceError(UserError):
    """The service did not do something for one call."""

    def __init__(self, problem: str, status: int | None = None, pause: float | None = None) -> None:
        super().__init__(problem)
        self.status, self.pause = status, pause


class RefusalError(ServiceError):
    """Every call would get this answer, until the user changes something."""


class OutageError(ServiceError):
    """There was no answer, or a server error. The request may still have had its effect."""


class RateLimitError(OutageError):
    """The request had no effect."""


class Connection:
    """A subclass adds a service's requests, and may say what its statuses mean."""

    key_prefix: ClassVar[str] = ""

    def __init__(self, address: str, connections: int, key_variable: str | None) -> None:
        self._address = address.rstrip("/")
        self._key = key = os.environ.get(key_variable, "").strip() if key_variable else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise UserError(f"{key_variable} holds no key. Export your key for {address} in it.")
        self._pool = connections_to(address, maxsize=connections, block=True, timeout=300)
        self._closed, self._pacing, self._next_request = Event(), Lock(), 0.0

    def redacted(self, text: object) -> str:
        return (str(text).replace(self._key, "[key]") if self._key else str(text))[:300]

    def close(self) -> None:
        """End every thread's wait, and send nothing more."""
        self._closed.set()

    def wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise CancelledError

    def _wait_for_turn(self) -> None:
        with self._pacing:
            now = time.monotonic()
            turn = max(now, self._next_request)
            self._next_request = turn + 1 / REQUESTS_PER_SECOND
        self.wait(turn - now)

    def _send(self, method: str, path: str, **content: Any) -> Any:
        """Return the JSON of the answer. No redirect is followed."""
        self._wait_for_turn()
        headers = {"authorization": self.key_prefix + self._key} if self._key else {}
        headers |= {"content-type": "application/octet-stream"} if "body" in content else {}
        try:
            reply = self._pool.request(
                method, self._address + path, headers=headers, retries=False, **content
            )
            if reply.status == 200:
                return reply.json()
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            if "Tunnel connection failed: 4" in str(error):
                raise RefusalError(f"the proxy refused ({self.redacted(error)})") from None
            raise OutageError(f"no usable answer ({self.redacted(error)})") from None
        status, body = reply.status, reply.data.decode(errors="replace")
        problem = f"{method} {path or self._address} gave {status}: {self.redacted(body)}"
        asked = reply.headers.get("Retry-After", "")
        error_kind = self._kind_of_error(path, status, body)
        raise error_kind(problem, status, int(asked) if asked.isdecimal() else None)

    def _kind_of_error(self, path: str, status: int, body: str) -> type[ServiceError]:
        if status == 429:
            return RateLimitError
        return OutageError if status >= 500 or status == 408 else RefusalError

    def _retrying(self, attempt: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        return Retrying(
            sleep=self.wait,
            stop=stop_after_attempt(TRIES),
            wait=_pause,
            retry=retry_if_exception_type(OutageError),
            before_sleep=self._announce_long_pause,
            reraise=True,
        )(attempt, *arguments, **keywords)

    def _request(self, method: str, path: str, **content: Any) -> Any:
        return self._retrying(self._send, method, path, **content)

    def _announce_long_pause(self, state: RetryCallState) -> None:
        if (seconds := state.upcoming_sleep) >= ANNOUNCED_PAUSE_SECONDS:
            said = f"{self._address}: {_error(state)}. Trying again in {seconds:g} s."
            print(said, file=sys.stderr)


def _error(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def _pause(state: RetryCallState) -> float:
    """A rate limit with status 403 lasts five minutes, which the tries must outlast."""
    error, doubled = _error(state), FIRST_PAUSE_SECONDS * 2 ** (state.attempt_number - 1)
    usual = LONGEST_PAUSE_SECONDS if error.status == 403 else min(doubled, LONGEST_PAUSE_SECONDS)
    return error.pause or usual
