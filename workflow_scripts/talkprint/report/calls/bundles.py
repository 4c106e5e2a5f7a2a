"""Store calls for the page. A page that opens from disk cannot fetch, so each file is a script."""

import base64
import gzip
from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_json

from talkprint.storage.files import write_text
from talkprint.storage.tables import Row

BUNDLE_BYTES = 1_000_000  # before compression; a longer call is a bundle of its own


def packed(value: object) -> str:
    """Return compressed JSON in base 64, in which no text can pass for markup or code."""
    return _compressed(_as_json(value))


def _as_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _compressed(text: bytes) -> str:
    return base64.b64encode(gzip.compress(text, 3, mtime=0)).decode()


def _write_bundle(path: Path, entries: Iterable[bytes]) -> None:
    data = _compressed(b"[%s]" % b",".join(entries))
    write_text(path, f'document.currentScript.dataset.packed = "{data}";\n')


def write_bundles(calls: list[Row], folder: Path) -> list[str]:
    """Write the calls in order, and return the name of the file that holds each."""
    bundles, names, size = list[list[bytes]](), [], BUNDLE_BYTES
    for text in map(_as_json, calls):
        if (size := size + len(text)) > BUNDLE_BYTES:
            bundles.append([])
            size = len(text)
        bundles[-1].append(text)
        names.append(f"{len(bundles) - 1}.js")
    folder.mkdir(parents=True, exist_ok=True)
    for number, bundle in enumerate(bundles):
        _write_bundle(folder / f"{number}.js", bundle)
    return names
