"""Download a model from the Hugging Face Hub, or from a mirror of it."""

from fnmatch import fnmatch
from pathlib import Path

import tenacity

from talkprint.errors import UserError, full_disk
from talkprint.pretrained.named_files import UNUSED_FILES, choose_files, find_files, with_weights
from talkprint.pretrained.records import (
    FetchedModel,
    ModelSource,
    folder_digest,
    is_whole,
    make_folder,
)

SETTINGS_FILES = ("*.json", "*.txt", "*.model", "*.jinja")


def _may_pass(error: BaseException) -> bool:
    """Tell a network fault from a refusal, such as that of a misspelt model id."""
    from huggingface_hub import is_offline_mode

    if not isinstance(error, Exception) or isinstance(error, ValueError) or is_offline_mode():
        return False
    status = getattr(getattr(error, "response", None), "status_code", None) or 500
    return (status in (408, 429) or status >= 500) and not full_disk(error)


retrying = tenacity.retry(
    retry=tenacity.retry_if_exception(_may_pass),
    stop=tenacity.stop_after_attempt(5),
    wait=tenacity.wait_exponential(),
    reraise=True,
)


def fetch(source: ModelSource, into: Path) -> FetchedModel:
    """Download a model, unless an earlier run did: that run's revision then stays."""
    if source.folder:
        find_files(source.id, dict(source.named), source.folder)
        return FetchedModel(id=source.id, revision=folder_digest(source.folder), path=source.folder)
    recorded = into / "REVISION"

    def download(scratch: Path) -> None:
        revision = recorded.read_text() if recorded.exists() else source.revision
        try:
            (scratch / recorded.name).write_text(_download(source, revision, scratch))
        except UserError:
            raise
        except Exception as error:
            raise _failure(source, revision, error) from None

    make_folder(into, download)
    find_files(source.id, dict(source.named), into)  # an earlier download may hold several
    return FetchedModel(id=source.id, revision=recorded.read_text(), path=into)


def look_up(source: ModelSource, models: Path) -> str:
    """Say whether a model is downloaded or can be. Raise a UserError if it is neither."""
    from huggingface_hub import model_info

    if is_whole(folder := models / source.key / "files"):
        return f"downloaded, at revision {(folder / 'REVISION').read_text()[:10]}"
    try:
        info = retrying(model_info)(source.id, revision=source.revision)
    except Exception as error:
        raise _failure(source, source.revision, error) from None
    _wanted(source, [file.rfilename for file in info.siblings or []])
    return f"found, at revision {str(info.sha)[:10]}"


def _failure(source: ModelSource, revision: str, error: Exception) -> UserError:
    cause = str(error).strip().partition("\n")[0]
    return UserError(
        full_disk(error)
        or f'Could not download "{source.id}" at revision "{revision}": {cause} Check the id and '
        "the network (compute nodes may need `talkprint run fetch` first), or give a folder that "
        "holds the model."
    )


def _download(source: ModelSource, revision: str, into: Path) -> str:
    """Return the commit. Files are listed only once, since mirrors may not list a commit."""
    from huggingface_hub import hf_hub_download, model_info

    print(f"Downloading {source.id}", flush=True)
    info = retrying(model_info)(source.id, revision=revision)
    wanted = _wanted(source, [file.rfilename for file in info.siblings or []])
    into.mkdir()
    for name in wanted:
        retrying(hf_hub_download)(source.id, name, revision=info.sha, local_dir=into)
    return str(info.sha)


def _wanted(source: ModelSource, names: list[str]) -> list[str]:
    if source.named:
        return with_weights(choose_files(source.id, dict(source.named), names).values(), names)
    names = [name for name in names if not any(fnmatch(name, p) for p in UNUSED_FILES)]
    has_safetensors = any(fnmatch(name, "model*.safetensors") for name in names)
    weights = "*model*.safetensors" if has_safetensors else "*pytorch_model*.bin"
    if not source.files and not any(fnmatch(name, weights) for name in names):
        raise UserError(
            f'"{source.id}" has neither model.safetensors nor pytorch_model.bin. Give the id of '
            "the original model, not of a copy that was converted for another library."
        )
    patterns = source.files or (*SETTINGS_FILES, weights)
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
