import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import shell
from talkprint.environments import DAG, Conda, build_side_by_side, enter_quickly


def build(monkeypatch, folder, **creators):
    """Build stand-in environments, each by calling its function."""
    monkeypatch.setattr(DAG, "create_conda_envs", DAG.create_conda_envs)  # restored afterwards
    build_side_by_side()
    envs = {
        name: SimpleNamespace(address=folder / name, is_externally_managed=False, create=create)
        for name, create in creators.items()
    }
    workflow = SimpleNamespace(dryrun=False, touch=False)
    DAG.create_conda_envs(SimpleNamespace(conda_envs=envs, workflow=workflow))


def test_builds_overlap_only_once_conda_has_linked_pip(monkeypatch, tmp_path):
    second_started = threading.Event()

    def first():
        assert not second_started.wait(0.5)
        Path(tmp_path, "first/bin").mkdir(parents=True)
        Path(tmp_path, "first/bin/pip").touch()
        assert second_started.wait(60)

    build(monkeypatch, tmp_path, first=first, second=second_started.set)
    assert second_started.is_set()


def test_a_failed_build_is_raised_and_stops_the_rest(monkeypatch, tmp_path):
    def offline():
        raise OSError("no network")

    second_started = threading.Event()
    with pytest.raises(OSError, match="no network"):
        build(monkeypatch, tmp_path, first=offline, second=second_started.set)
    assert not second_started.is_set()


def test_conda_starts_only_for_an_environment_that_has_scripts(monkeypatch, tmp_path):
    for method in ("_check", "shellcmd"):
        monkeypatch.setattr(Conda, method, getattr(Conda, method))  # restored afterwards
    enter_quickly()
    folder = tmp_path / "my env"
    (folder / "bin").mkdir(parents=True)
    (folder / "bin/python").symlink_to("/bin/echo")
    (tmp_path / "activate").write_text("python() { echo by conda; }")
    conda = SimpleNamespace(bin_path=lambda: str(tmp_path))

    def entered():
        return shell(["bash", "-c", Conda.shellcmd(conda, str(folder), "python by path")])

    assert entered() == "by path\n"
    (folder / "etc/conda/activate.d").mkdir(parents=True)
    assert entered() == "by conda\n"
