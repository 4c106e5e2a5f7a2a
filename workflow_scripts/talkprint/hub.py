"""Pretrained models: fetched once into TALKPRINT_HOME, then read offline by every job."""

import json
import re
import shutil
import sys
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from talkprint.errors import UserError, full_disk
from talkprint.files import atomic, content_digest, digest, files_under, fingerprint, write_text
from talkprint.locks import one_at_a_time

SIZES = ".sizes"
SETTINGS_FILES = ("*.json", "*.txt", "*.model")


class ModelSource(BaseModel, frozen=True):
    """Where a model comes from: a Hugging Face id, or a folder."""

    id: str
    revision: str = "main"
    files: tuple[str, ...] = ()  # by default, its settings and one copy of its weights

    @property
    def folder(self) -> Path | None:
        path = Path(self.id).expanduser()
        return path.absolute() if path.is_dir() else None

    @property
    def key(self) -> str:
        """Name the model's folder in the home. Changing a local model changes its key."""
        version = fingerprint(files_under(self.folder)) if self.folder else self.revision
        readable = re.sub(r"[^A-Za-z0-9]+", "-", self.id).strip("-")[-60:]
        return f"{readable}-{digest(self.id, version, self.files)[:10]}"

    def problem(self) -> str | None:
        if self.folder or re.fullmatch(r"\w[\w.-]*/[\w.-]+", self.id):
            return None
        return (
            f'The model "{self.id}" is neither a folder nor a Hugging Face id. '
            "Correct the path, or give an id such as openai/whisper-base."
        )


class FetchedModel(BaseModel, frozen=True):
    id: str
    revision: str  # a commit, or the digest of a folder's files
    path: Path

    @classmethod
    def read(cls, record: Path) -> Self:
        """Read a record, whose path may be relative so that the home can be moved."""
        model = cls.model_validate_json(record.read_bytes())
        return model.model_copy(update={"path": record.parent / model.path})

    def write(self, record: Path) -> None:
        inside = self.path.is_relative_to(record.parent)
        path = self.path.relative_to(record.parent) if inside else self.path
        write_text(record, self.model_copy(update={"path": path}).model_dump_json())


def folder_digest(folder: Path) -> str:
    return digest([(p.relative_to(folder), content_digest(p)) for p in files_under(folder)])[:40]


def is_whole(folder: Path) -> bool:
    """Say whether a model's folder is there, with every file at the size that it was made with."""
    try:
        sizes = json.loads((folder / SIZES).read_bytes()) if (folder / SIZES).exists() else {}
        return folder.is_dir() and all((folder / n).stat().st_size == s for n, s in sizes.items())
    except (FileNotFoundError, ValueError):
        return False


def make_folder(folder: Path, fill: Callable[[Path], object]) -> None:
    """Make a model's folder unless it is whole, and clear away what a killed attempt left."""
    if is_whole(folder):
        return
    for leftover in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with atomic(folder) as scratch:
        fill(scratch)
        names = (path.relative_to(scratch) for path in files_under(scratch))
        sizes = {str(n): (scratch / n).stat().st_size for n in names if n.parts[0] != ".cache"}
        (scratch / SIZES).write_text(json.dumps(sizes))
        shutil.rmtree(folder, ignore_errors=True)


def forget_damaged(place: Path) -> None:
    """Remove the record of a download or conversion that was cut off, so that it is made again."""
    for record, folder in (("model.json", "files"), ("ctranslate2.json", "ctranslate2")):
        if (place / folder).exists() and not is_whole(place / folder):
            print(f"{place / folder} is damaged, and will be made again.", file=sys.stderr)
            (place / record).unlink(missing_ok=True)


def fetch(source: ModelSource, into: Path) -> FetchedModel:
    """Download a model, unless an earlier run did: that run's revision then stays."""
    if source.folder:
        return FetchedModel(id=source.id, revision=folder_digest(source.folder), path=source.folder)
    if not is_whole(into):
        with one_at_a_time(into.parent):
            if (recorded := into / "REVISION").exists():
                source = source.model_copy(update={"revision": recorded.read_text()})
            make_folder(into, lambda new: (new / "REVISION").write_text(_download(source, new)))
    return FetchedModel(id=source.id, revision=(into / "REVISION").read_text(), path=into)


def _download(source: ModelSource, into: Path) -> str:
    from huggingface_hub import model_info, snapshot_download

    print(f"Downloading {source.id}", flush=True)
    try:
        info = model_info(source.id, revision=source.revision)
        names = [file.rfilename for file in info.siblings or []]
        safe = any(fnmatch(name, "model*.safetensors") for name in names)
        weights = "*model*.safetensors" if safe else "*pytorch_model*.bin"
        snapshot_download(
            source.id,
            revision=info.sha,
            local_dir=into,
            allow_patterns=list(source.files or (*SETTINGS_FILES, weights)),
            ignore_patterns=["*.fp32*", "onnx/*", "openvino/*"],
        )
    except Exception as error:
        if isinstance(error, OSError) and full_disk(error):
            raise
        raise UserError(
            f'Could not download "{source.id}" at revision "{source.revision}": '
            f"{str(error).splitlines()[0]} Check the id and the network (compute nodes may need "
            "`talkprint run fetch` first), or give a folder that holds the model."
        ) from None
    return str(info.sha)
