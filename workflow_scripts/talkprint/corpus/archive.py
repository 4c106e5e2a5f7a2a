"""The files of a corpus that may be a folder or a zip file."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from talkprint.errors import UserError

File = Path | zipfile.Path


def walk(path: Path, fix: str) -> Iterator[File]:
    """Yield every file that is not hidden, following links."""
    if path.is_dir():
        yield from _walk(path, set())
    elif zipfile.is_zipfile(path):
        archive = zipfile.Path(path)
        names = (name for name in sorted(archive.root.namelist()) if not name.endswith("/"))
        yield from (archive / name for name in names if "/." not in f"/{name}")
    else:
        raise UserError(f"{path} is neither a folder nor a whole zip file. {fix}")


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # a link may lead back up
        return
    seen.add(folder.resolve())
    found = []
    with suppress(PermissionError), os.scandir(folder) as entries:  # as with lost+found
        found = sorted((e.name, e.is_dir()) for e in entries if not e.name.startswith("."))
    for name, is_folder in found:
        yield from _walk(folder / name, seen) if is_folder else [folder / name]
