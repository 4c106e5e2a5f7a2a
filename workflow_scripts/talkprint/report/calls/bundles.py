"""Store calls for the page. A page that opens from disk cannot fetch, so each file is a script."""

import base64
import gzip
import json
from collections.abc import Iterable
from pathlib import Path

from talkprint.storage.files import write_text
from talkprint.storage.tables import Row

BUNDLE_CHARACTERS = 1_000_000  # before compression; a longer call is a bundle of its own


def packed(value: object) -> str:
    """Return compressed JSON in base 64, in which no text can pass for markup or code."""
    return _compressed(_as_json(value))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _compressed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _write_bundle(path: Path, entries: Iterable[str]) -> None:
    data = _compressed(f"[{','.join(entries)}]")
    write_text(path, f'document.currentScript.dataset.packed = "{data}";\n')


def write_bundles(calls: list[Row], folder: Path) -> list[str]:
    """Write the calls in order, and return the name of the file that holds each."""
    bundles, names, size = list[list[str]](), [], BUNDLE_CHARACTERS
    for text in map(_as_json, calls):
        if (size := size + len(text)) > BUNDLE_CHARACTERS:
            bundles.append([])
            size = len(text)
        bundles[-1].append(text)
        names.append(f"{len(bundles) - 1}.js")
    folder.mkdir(parents=True, exist_ok=True)
    for number, bundle in enumerate(bundles):
        _write_bundle(folder / f"{number}.js", bundle)
    return names
