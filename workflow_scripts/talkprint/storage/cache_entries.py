"""A key-value store. Each entry is a loose file until its job ends and gathers them in a pack.

A pack is a line of JSON that gives each key's size, then the compressed entries, so a truncated
pack loses only its last entries. Nothing is removed before its copy is in place, and no file is
ever changed, so jobs share a cache without locks.
"""

import json
import os
import uuid
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeVar

from talkprint.storage.files import atomic

T = TypeVar("T")
FORMAT = 1
SMALL_PACK = 100  # entries; a smaller pack is merged into the next one that is written


class PackedEntry(NamedTuple):
    pack: Path
    offset: int
    size: int

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError, zlib.error), self.pack.open("rb") as file:
            file.seek(self.offset)
            return zlib.decompress(file.read(self.size))
        return None


def _read_index(pack: Path) -> dict[str, PackedEntry]:
    with suppress(FileNotFoundError, ValueError, KeyError), pack.open("rb") as file:
        header = json.loads(file.readline())
        sizes = header["sizes"] if header["format"] == FORMAT else {}
        offsets = accumulate(sizes.values(), initial=file.tell())
        return {key: PackedEntry(pack, next(offsets), size) for key, size in sizes.items()}
    return {}


class CacheEntries:
    def __init__(self, folder: Path, suffix: str, group: str = "") -> None:
        # Each group has its own packs, so that a job indexes only those that it may need.
        self._folder, self._suffix, self._packs = folder, suffix, folder / "packs" / group
        self._by_pack: dict[str, dict[str, PackedEntry]] = {}
        self._by_key: dict[str, list[PackedEntry]] = defaultdict(list)
        self._loose: set[str] = set()

    def _file(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}{self._suffix}"

    def _index_new_packs(self) -> None:
        """Every miss asks this, so it makes no Path for a pack that is known."""
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for name in set(os.listdir(self._packs)) - self._by_pack.keys():  # noqa: PTH208
                if name.endswith(".pack") and not name.startswith("."):
                    self._by_pack[name] = _read_index(self._packs / name)
                    for key, entry in self._by_pack[name].items():
                        self._by_key[key].append(entry)

    def _read_packed(self, key: str) -> bytes | None:
        return next(filter(None, map(PackedEntry.read, self._by_key.get(key, ()))), None)

    def get(self, key: str, parse: Callable[[bytes], T]) -> T | None:
        """Return the entry, or None if it is missing or damaged (`parse` raises ValueError)."""
        with suppress(FileNotFoundError, ValueError):
            value = parse(self._file(key).read_bytes())
            self._loose.add(key)
            return value
        if not (content := self._read_packed(key)):
            self._index_new_packs()  # another job may have packed it since
            content = self._read_packed(key)
        with suppress(ValueError):
            return parse(content) if content else None
        return None

    def put(self, key: str, content: bytes) -> None:
        with atomic(self._file(key)) as scratch:
            scratch.write_bytes(content)
        self._loose.add(key)

    def pack(self) -> None:
        """Move the loose entries that this job used, and any small packs, to a new pack."""
        if not self._loose:
            return
        self._index_new_packs()
        small = {
            self._packs / name: index
            for name, index in self._by_pack.items()
            if 0 < len(index) < SMALL_PACK
        }
        packed = {
            key: zlib.compress(content, 1)
            for index in small.values()
            for key, entry in index.items()
            if (content := entry.read())
        }
        for key in self._loose:
            with suppress(FileNotFoundError):  # another job has packed it
                packed[key] = zlib.compress(self._file(key).read_bytes(), 1)
        header = {"format": FORMAT, "sizes": {key: len(blob) for key, blob in packed.items()}}
        if packed:
            pack = self._packs / f"{uuid.uuid4().hex}.pack"
            with atomic(pack) as scratch, scratch.open("wb") as file:
                file.writelines([json.dumps(header).encode(), b"\n", *packed.values()])
                file.flush()
                os.fsync(file.fileno())  # it is about to be the only copy
        for path in (*small, *map(self._file, self._loose)):
            path.unlink(missing_ok=True)
        self._loose.clear()
