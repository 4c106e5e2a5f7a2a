"""The sound that pages play: clips inside them, and copies of recordings beside them."""

import base64
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

from talkprint import audio
from talkprint.audio.channels import native_rate
from talkprint.audio.opus import opus_rate, to_opus
from talkprint.errors import UserError
from talkprint.report.calls import AUDIO_FOLDER
from talkprint.storage.files import atomic, fingerprint
from talkprint.storage.tables import Row

Track = tuple[str, int | None]  # a file, and a channel or None for the mix of all
BROWSER_SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".opus", ".ogg", ".webm"}
LONGEST_CLIP_SECONDS = 30


def tracks_of(sides: list[Row], side: str | None = None) -> list[Track]:
    """Return the tracks on which a side may speak: for one that the call lacks, all of them."""
    chosen = [row for row in sides if row["side"] == side] or sides
    tracks = (track for row in chosen for track in row.get("tracks") or [row])
    return list(dict.fromkeys((t["audio"], t["channel"]) for t in tracks if t["audio"]))


def clip(tracks: list[Track], start: float, end: float) -> str | None:
    """Return the tracks' mix between two times as a data URL, or None if there is no such sound."""
    try:
        rate = _rate(tracks)
        first, last = round(start * rate), round(min(end, start + LONGEST_CLIP_SECONDS) * rate)
        parts = [_samples(track, rate)[first:last] for track in tracks]
    except UserError:
        return None
    mix = np.zeros(max(map(len, parts), default=0), np.float32)
    for part in parts:
        mix[: len(part)] += part
    if not len(mix):
        return None
    return "data:audio/ogg;base64," + base64.b64encode(to_opus(mix, rate)).decode()


def _rate(tracks: list[Track]) -> int:
    return opus_rate(max((native_rate(Path(file)) for file, _ in tracks), default=0))


def _samples(track: Track, rate: int) -> audio.Samples:
    path, channel = Path(track[0]), track[1]
    if channel is not None and channel >= audio.describe(path)[0]:
        raise UserError(f"{path} has no channel {channel + 1}.")
    return audio.read_channel(path, channel, rate)


def calls_to_copy(sides: pl.DataFrame, unreferenced: set[str], hours: float) -> Iterator[str]:
    """Yield the calls whose tracks fit into `hours`. Those that may be reviewed come first."""
    call, seconds = pl.col("call"), 0.0
    ordered = sides.drop_nulls("audio").sort(~call.is_in(unreferenced), call, maintain_order=True)
    for name, own in groupby(ordered.iter_rows(named=True), itemgetter("call")):
        with suppress(UserError):  # a study that decodes nothing may have unreadable recordings
            tracks = tracks_of(list(own))
            seconds += sum(audio.describe(Path(file))[1] for file, _ in tracks)
            if seconds > 3600 * hours:
                return
            yield name


def address_of(track: Track, folder: Path, copied: bool) -> str | None:
    """Return where a page in `folder` finds the track: in a copy, or else in the recording."""
    path, channel = Path(track[0]), track[1]
    if copied:
        # The name changes with the recording, so a copy that exists is never encoded again.
        name = f"{AUDIO_FOLDER}/{fingerprint([path])}-{'mix' if channel is None else channel}.opus"
        with suppress(UserError):
            if not (folder / name).exists():
                rate = _rate([track])
                with atomic(folder / name) as scratch:
                    scratch.write_bytes(to_opus(_samples(track, rate), rate))
            return name
    if path.suffix.lower() in BROWSER_SUFFIXES and path.is_file():
        return "./" + quote(os.path.relpath(path, folder))
    return None
