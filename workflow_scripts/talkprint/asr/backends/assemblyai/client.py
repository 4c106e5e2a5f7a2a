"""AssemblyAI's REST API."""

import time
from datetime import UTC, datetime
from typing import Any

from talkprint.asr.backends.assemblyai import KEY_VARIABLE
from talkprint.asr.backends.service.connection import (
    Connection,
    OutageError,
    RateLimitError,
    RefusalError,
    ServiceError,
)

JOBS_PER_PAGE = 200
CLOCK_ERROR_SECONDS = 3600


class ForeignUploadError(ServiceError):
    """The upload was made with the key of another project."""


class Client(Connection):
    def __init__(self, address: str, connections: int) -> None:
        super().__init__(address, connections, KEY_VARIABLE)

    def _kind_of_error(self, path: str, status: int, body: str) -> type[ServiceError]:
        if status == 403:
            is_foreign = "cannot access uploaded file" in body.lower()
            return ForeignUploadError if is_foreign else RateLimitError
        about_a_job = path.startswith("/v2/transcript/") and status in (400, 404)
        about_a_recording = path == "/v2/upload" and status in (413, 422)
        if about_a_job or about_a_recording:
            return ServiceError
        return super()._kind_of_error(path, status, body)

    def upload(self, recording: bytes) -> str:
        return self._request("POST", "/v2/upload", body=recording)["upload_url"]

    def submit(self, upload: str, options: dict[str, Any]) -> str:
        """Return the job's id. A lost answer may hide a paid job, so look before asking again."""
        started, maybe_sent = time.time(), False

        def attempt() -> str:
            nonlocal maybe_sent
            if maybe_sent and (job := self._search(upload, started)):
                return job
            try:
                request = options | {"audio_url": upload}
                return self._send("POST", "/v2/transcript", json=request)["id"]
            except OutageError as error:
                maybe_sent |= not isinstance(error, RateLimitError)
                raise

        return self._retrying(attempt)

    def find(self, upload: str, since: float) -> str | None:
        """Return the id of an upload's job, if one was submitted since that time."""
        return self._retrying(self._search, upload, since)

    def _search(self, upload: str, since: float) -> str | None:
        page = newest = f"/v2/transcript?limit={JOBS_PER_PAGE}"
        while True:
            try:
                jobs = self._send("GET", page).get("transcripts") or []
            except RefusalError as error:
                if error.status in (404, 405):  # a server that keeps no list
                    return None
                raise
            if found := [job["id"] for job in jobs if job.get("audio_url") == upload]:
                return found[0]
            if len(jobs) < JOBS_PER_PAGE or _created(jobs[-1]) < since - CLOCK_ERROR_SECONDS:
                return None
            page = f"{newest}&before_id={jobs[-1]['id']}"

    def get(self, job: str) -> dict[str, Any]:
        return self._request("GET", f"/v2/transcript/{job}")

    def delete(self, job: str) -> None:
        self._request("DELETE", f"/v2/transcript/{job}")


def _created(job: dict[str, Any]) -> float:
    return datetime.fromisoformat(job["created"]).replace(tzinfo=UTC).timestamp()
