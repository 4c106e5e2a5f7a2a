"""Send several calls to a service at once, and stop at an error that every call would get."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import cached_property
from pathlib import Path
from threading import Event, Lock

from talkprint.asr.backends.service import RUN_VARIABLE
from talkprint.asr.backends.service.connection import Connection, OutageError, RefusalError
from talkprint.asr.transcriber import Transcriber
from talkprint.errors import UserError
from talkprint.storage.files import digest, write_text
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript

KEPT = "finished calls and uploads are kept."


def cancel_if(stopped: Event) -> None:
    if stopped.is_set():
        raise CancelledError


class ServiceTranscriber(Transcriber):
    """A call's receipt is a file of what has been paid for, until its transcript is cached."""

    title = "The server"  # for messages
    _reading = Lock()  # one recording is read at a time

    @cached_property
    def _client(self) -> Connection:
        raise NotImplementedError

    def _fetch(self, turns: list[Row], stopped: Event) -> Transcript:
        """Transcribe a call, in a thread. Once `stopped` is set, pay for nothing more."""
        raise NotImplementedError

    def _receipt(self, turns: list[Row]) -> Path:
        key = digest(self.system.address, self.settings, self.content(turns))
        return self.cache / f"{self.system.backend}-jobs" / f"{key}.receipt"

    @property
    def _refusal(self) -> Path | None:
        """The file through which a refusal reaches this run's other shards, and their retries."""
        if not (run := os.environ.get(RUN_VARIABLE)):
            return None
        key = digest(self.system.address, self.settings, run)
        return self.cache / f"{self.system.backend}-jobs" / f"{key}.refusal"

    def transcribe_all(self, calls: Iterable[list[Row]]) -> Iterator[tuple[int, Transcript]]:
        """After a refusal or an outage no call is begun, but jobs under way are still collected."""
        if self._refusal and self._refusal.exists():
            refusal = self._refusal.read_text(encoding="utf-8")
            raise UserError(
                f"Nothing was sent, because of a refusal earlier in this run. {refusal}"
            )
        client, calls, stopped = self._client, list(calls), Event()
        problems: dict[object, str] = {}

        def fetch(turns: list[Row]) -> Transcript | None:
            try:
                cancel_if(stopped)
                return self._fetch(turns, stopped)
            except CancelledError:
                return None
            except UserError as error:
                call, stops = turns[0]["call"], isinstance(error, RefusalError | OutageError)
                if stops:
                    stopped.set()
                fix = self._fix(error, self._receipt(turns))
                problem = f'{self.title}, call "{call}": {error}. {fix}'
                problems.setdefault(type(error) if stops else call, problem)
                if isinstance(error, RefusalError) and self._refusal:
                    write_text(self._refusal, problem)
                return None

        with ThreadPoolExecutor(self.system.max_in_flight) as pool:
            try:
                jobs = {pool.submit(fetch, turns): number for number, turns in enumerate(calls)}
                for job in as_completed(jobs):
                    if transcript := job.result():
                        yield jobs[job], transcript
            except BaseException:  # such as Ctrl-C; the receipts let the next run go on
                stopped.set()
                client.close()
                raise
        if problems:
            raise UserError(*problems.values())

    def _fix(self, error: UserError, receipt: Path) -> str:
        if getattr(error, "status", 200) is None:
            return (
                f"Check the network, and HTTPS_PROXY if this host needs a proxy. Run again; {KEPT}"
            )
        if isinstance(error, RefusalError):
            return f"Correct the system's settings or the account, and run again; {KEPT}"
        return f"Run again to retry; {KEPT}"
