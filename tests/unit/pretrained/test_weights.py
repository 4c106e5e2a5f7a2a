import json
import pickle
import zipfile

import numpy as np
import pytest
from talkprint.pretrained.weights import read_weights


def safetensors(kind: str, data: bytes) -> bytes:
    tensor = {"dtype": kind, "shape": [1, 2], "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {"format": "pt"}, "w": tensor}).encode()
    return len(header).to_bytes(8, "little") + header + data


@pytest.mark.parametrize(
    ("kind", "data"),
    [("F32", "0000803f000020c0"), ("F16", "003c00c1"), ("BF16", "803f20c0")],
)
def test_each_kind_of_float_is_read(kind, data, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(safetensors(kind, bytes.fromhex(data)))
    np.testing.assert_array_equal(read_weights(tmp_path)["w"], [[1, -2.5]])


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_a_file_that_is_cut_off_anywhere_is_named(name, tmp_path):
    whole = safetensors("F32", bytes(8))
    for length in range(len(whole)):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(ValueError, match=f"{name} cannot be read"):
            read_weights(tmp_path)


def test_a_checkpoint_that_holds_anything_but_weights_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "pytorch_model.bin", "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps({"w": print}))
    with pytest.raises(ValueError, match=r"holds a builtins\.print, which is not a weight"):
        read_weights(tmp_path)
