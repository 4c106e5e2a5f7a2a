"""Old C libraries, CPUs and shells. The system's tools are stand-ins."""

import os
import platform
import shutil

import pytest
import yaml
from support import ROOT, shell
from talkprint.engine.environments import build_missing, environment_file
from talkprint.errors import UserError


def test_no_environment_is_built_under_an_old_glibc(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.17"))
    with pytest.raises(UserError, match=r"has glibc 2\.17, .* need 2\.28"):
        build_missing([environment_file("spacy")], tmp_path)


@pytest.mark.parametrize(
    ("system", "getconf", "said"),
    [
        ("Linux", "echo glibc 2.17", "has glibc 2.17, and talkprint's libraries need 2.28"),
        ("Linux", "echo glibc 2.5", "need 2.28"),
        ("Linux", "echo glibc 2.28", "Installing talkprint"),  # the next step
        ("Darwin", "exit 1", "run only on Linux"),
    ],
)
def test_run_looks_at_the_system_before_it_installs(system, getconf, said, tmp_path):
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    programs = {"uname": f"echo {system}", "getconf": getconf, "python3": "exit 1"}
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "BASH_COMPAT": "3.2"}
    assert said in shell([tmp_path / "run"], status=1, env=os.environ | variables)
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize("file", sorted(ROOT.glob("envs/*.yaml")), ids=lambda file: file.stem)
def test_every_environment_has_the_polars_that_needs_no_avx2(file):
    pins = yaml.safe_load(file.read_text())["dependencies"][-1]["pip"]
    assert any(pin.startswith("polars[rtcompat]==") for pin in pins)
