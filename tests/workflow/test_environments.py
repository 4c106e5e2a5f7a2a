"""Run the tests that need torch, spaCy or sherpa-onnx inside the environments that have them."""

import importlib
import shutil
from pathlib import Path

import pytest
from scripted_onnx import STAND_INS, write_stand_in
from talkprint.engine.single_step import provide_environments
from tone_onnx import write_sherpa_model

PYTEST_MODULES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "pygments", "packaging")


@pytest.mark.parametrize(
    "name", ["torch", "spacy", "whisper", pytest.param("sherpa-onnx", marks=pytest.mark.slow)]
)
def test_inside(name, run_in, spoken, tmp_path):
    provide_environments([name])
    if name == "sherpa-onnx":
        for family in STAND_INS:
            write_stand_in(family, tmp_path / "stand-ins")
        write_sherpa_model(tmp_path / "stand-ins/zipformer")
    for module in map(importlib.import_module, PYTEST_MODULES):
        source = Path(module.__file__)
        source = source.parent if source.stem == "__init__" else source
        (tmp_path / source.name).symlink_to(source)
    shutil.copy(spoken.with_name("demo-001.wav"), tmp_path / "speech.wav")
    tests = Path(__file__).parents[1] / "envs" / name
    options = "-q", "--noconftest", "-p", "no:cacheprovider"
    output = run_in(name, "-m", "pytest", tests, *options, folder=tmp_path, path=[tmp_path])
    assert " passed" in output and " skipped" not in output
