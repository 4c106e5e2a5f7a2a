"""Read a model's weights as NumPy arrays, in environments that have no torch."""

import json
import os
import pickle
import struct
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

Weights = dict[str, np.ndarray]
BFLOAT16 = "<u2"  # NumPy has no such type
SAFETENSORS_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": BFLOAT16}
TORCH_TYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "BFloat16Storage": BFLOAT16}
CTRANSLATE2_TYPES, CTRANSLATE2_VERSION = {0: "<f4", 2: "<i2", 4: "<f2", 5: BFLOAT16}, 6


def read_weights(folder: Path) -> Weights:
    """Return the weights of all of a model's shards. Raise a ValueError if they cannot be read."""
    readers = {
        "model.safetensors": _safetensors,
        "pytorch_model.bin": _checkpoint,
        "model.bin": _ctranslate2,
    }
    for name, read in readers.items():
        if (folder / name).exists():
            shards = {name}
        elif (index := folder / f"{name}.index.json").exists():
            shards = set(json.loads(index.read_bytes())["weight_map"].values())
        else:
            continue
        weights: Weights = {}
        for shard in sorted(shards):
            try:
                weights |= read(folder / shard)
            except (ValueError, struct.error, pickle.UnpicklingError, zipfile.BadZipFile) as error:
                raise ValueError(f"{shard} cannot be read: {error}") from None
        return weights
    raise ValueError("it has neither model.safetensors nor pytorch_model.bin")


def _array(data: Any, kind: str) -> np.ndarray:
    values = np.frombuffer(data, kind)
    return (values.astype(np.uint32) << 16).view(np.float32) if kind == BFLOAT16 else values


def _safetensors(path: Path) -> Weights:
    """The `safetensors` package cannot give NumPy the bfloat16 of many fine-tuned models."""
    file = np.memmap(path, np.uint8, "r")
    end = 8 + int.from_bytes(file[:8].tobytes(), "little")
    return {
        name: _array(file[end:][slice(*tensor["data_offsets"])], kind).reshape(tensor["shape"])
        for name, tensor in json.loads(file[8:end].tobytes()).items()
        if (kind := SAFETENSORS_TYPES.get(tensor.get("dtype")))
    }


def _ctranslate2(path: Path) -> Weights:
    """Names are spelt as torch would: a/layer_norm/gamma becomes a.layer_norm.weight."""
    with path.open("rb") as file:

        def numbers(kinds: str) -> tuple[int, ...]:
            return struct.unpack(f"<{kinds}", file.read(struct.calcsize(f"<{kinds}")))

        def next_name() -> str:
            text = file.read(*numbers("H"))[:-1].decode()
            return text.replace("/gamma", "/weight").replace("/beta", "/bias").replace("/", ".")

        if numbers("I") != (CTRANSLATE2_VERSION,):
            raise ValueError("another version of CTranslate2 wrote it")
        next_name()  # that of the architecture
        _revision, count = numbers("II")
        whole, weights = np.memmap(path, np.uint8, "r"), {}
        for _ in range(count):
            name = next_name()
            *shape, code, size = numbers("I" * numbers("B")[0] + "BI")
            if kind := CTRANSLATE2_TYPES.get(code):
                weights[name] = _array(whole[file.tell() :][:size], kind).reshape(shape)
            file.seek(size, os.SEEK_CUR)
        aliases = [(next_name(), next_name()) for _ in range(*numbers("I"))]
    return weights | {alias: weights[name] for alias, name in aliases}


def _checkpoint(path: Path) -> Weights:
    with zipfile.ZipFile(path) as archive:
        return _TensorsOnly(archive).load()


class _TensorsOnly(pickle.Unpickler):
    """Reads what `torch.save` writes, and runs no code from the file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._root = archive, archive.namelist()[0].partition("/")[0]
        super().__init__(archive.open(f"{self._root}/data.pkl"))

    def find_class(self, module: str, name: str) -> Any:
        known = {f"torch.{storage}": kind for storage, kind in TORCH_TYPES.items()}
        allowed = known | {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": _view,
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"it holds a {module}.{name}, which is not a weight")
        return allowed[f"{module}.{name}"]

    def persistent_load(self, storage: Any) -> np.ndarray:
        _, kind, key, *_ = storage
        return _array(self._archive.read(f"{self._root}/data/{key}"), kind)


def _view(values: np.ndarray, offset: int, shape: Any, strides: Any, *_: object) -> np.ndarray:
    size = values.itemsize  # unlike `as_strided`, this constructor checks the bounds
    return np.ndarray(shape, values.dtype, values, offset * size, [s * size for s in strides])
