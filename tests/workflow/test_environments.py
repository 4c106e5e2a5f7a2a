"""Run the tests that need torch, spaCy, sherpa-onnx or a GPU inside their environments."""

import importlib
import shutil
from pathlib import Path

import pytest
from scripted_onnx import STAND_INS, write_stand_in
from support import ROOT
from talkprint.engine.single_step import provide_environments
from talkprint.home import home
from talkprint.pretrained.devices import has_gpu
from talkprint.pretrained.download import fetch
from talkprint.pretrained.records import ModelSource
from tone_onnx import write_sherpa_model

PYTEST_MODULES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "pygments", "packaging")
NEEDS_A_GPU = pytest.mark.skipif(not has_gpu(), reason="this machine has no GPU")
WHISPER_BASE = ModelSource(id="openai/whisper-base")


@pytest.mark.parametrize(
    "name",
    [
        *("torch", "spacy", "whisper"),
        pytest.param("sherpa-onnx", marks=pytest.mark.slow),
        *(pytest.param(f"{name}-cuda", marks=NEEDS_A_GPU) for name in ("torch", "whisper")),
    ],
)
def test_inside(name, run_in, spoken, tmp_path):
    provide_environments([name])
    if name.endswith("-cuda"):
        fetch(WHISPER_BASE, home() / "models" / WHISPER_BASE.key / "files")
    if name == "sherpa-onnx":
        for family in STAND_INS:
            write_stand_in(family, tmp_path / "stand-ins")
        write_sherpa_model(tmp_path / "stand-ins/zipformer")
    for module in map(importlib.import_module, PYTEST_MODULES):
        source = Path(module.__file__)
        source = source.parent if source.stem == "__init__" else source
        (tmp_path / source.name).symlink_to(source)
    shutil.copy(spoken.with_name("demo-001.wav"), tmp_path / "speech.wav")
    tests = ROOT / "tests/envs" / name
    options = "-q", "--noconftest", "-p", "no:cacheprovider"
    path = tmp_path, ROOT / "tests"
    output = run_in(name, "-m", "pytest", tests, *options, folder=tmp_path, path=path)
    assert " passed" in output and " skipped" not in output
