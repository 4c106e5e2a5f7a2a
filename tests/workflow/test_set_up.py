"""Set-up with the real Snakemake and conda: runs side by side, passing faults, and cut-off work."""

import os
import shutil
import subprocess
import sys

import pytest
from hub_mirror import FILES, MODEL, Mirror
from support import Study
from talkprint.engine.conda import provide_conda
from talkprint.engine.environments import build_missing, built_environment
from talkprint.errors import UserError
from talkprint.home import home
from talkprint.pretrained.records import ModelSource

BUILD = """import pathlib, sys
from talkprint.engine.environments import build_missing
prefix, *files = map(pathlib.Path, sys.argv[1:])
build_missing(files, prefix)"""


@pytest.fixture
def conda_calls(run_in, tmp_path, monkeypatch):
    """Wrap the real conda, to list the builds. The first fails if the file `fault` exists."""
    monkeypatch.setenv("PATH", os.environ["PATH"])
    provide_conda(install=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/conda").write_text(
        f"""#!/bin/sh
        if [ "$1" = create ]; then
          echo "$CONDA_PKGS_DIRS" >> '{tmp_path}/builds'
          rm '{tmp_path}/fault' 2>/dev/null && echo CondaHTTPError && exit 1
        fi
        exec '{shutil.which("conda")}' "$@"
        """
    )
    (tmp_path / "bin/conda").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda: (tmp_path / "builds").read_text().splitlines()


def pins(folder, name, package="python=3.11.17"):
    path = folder / f"{name}.yaml"
    path.write_text(f"# {name}\nchannels: [conda-forge]\ndependencies: ['{package}']\n")
    return path


def works(environment):
    return subprocess.call([environment / "bin/python", "-c", "import ssl"]) == 0


def test_two_runs_build_each_environment_once_and_share_no_package_cache(conda_calls, tmp_path):
    files, prefix = [pins(tmp_path, name) for name in ("one", "two")], tmp_path / "envs"
    runs = [subprocess.Popen([sys.executable, "-c", BUILD, prefix, *files]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(conda_calls()) == len(set(conda_calls())) == 2
    assert all(works(built_environment(file, prefix)) for file in files)

    # One was cut off before its end, and the other was deleted by hand.
    first, second = (built_environment(file, prefix) for file in files)
    first.with_suffix(".env_setup_done").unlink()
    shutil.rmtree(first / "lib")
    shutil.rmtree(second)
    build_missing(files, prefix)
    assert works(first) and works(second)


@pytest.mark.slow
@pytest.mark.parametrize("has_mirror", [False, True])
def test_uv_installs_from_pypi_unless_pip_has_a_mirror(tmp_path, monkeypatch, has_mirror):
    if has_mirror:
        download = [sys.executable, "-m", "pip", "download", "--dest", tmp_path, "tqdm==4.70.2"]
        subprocess.run(download, check=True)
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    (file := tmp_path / "one.yaml").write_text(
        "channels: [conda-forge]\ndependencies: [python=3.11.17, pip, pip: [tqdm==4.70.2]]\n"
    )
    build_missing([file], tmp_path / "envs")
    [installer] = built_environment(file, tmp_path / "envs").glob(
        "lib/python3.11/*/tqdm-*/INSTALLER"
    )
    assert installer.read_text().strip() == ("pip" if has_mirror else "uv")


@pytest.mark.slow
def test_a_passing_fault_is_retried(conda_calls, tmp_path):
    (tmp_path / "fault").touch()
    build_missing([file := pins(tmp_path, "one")], tmp_path / "envs")
    assert len(conda_calls()) == 2 and works(built_environment(file, tmp_path / "envs"))


@pytest.mark.slow
def test_a_failed_build_names_its_log_and_leaves_the_others(conda_calls, tmp_path):
    files = [pins(tmp_path, "broken", "python=3.11.999"), pins(tmp_path, "sound")]
    with pytest.raises(UserError, match="Could not build the broken environment") as error:
        build_missing(files, tmp_path / "envs")
    [log] = tmp_path.glob("envs/builds/broken-*.log")
    assert str(log) in str(error.value) and "3.11.999" in log.read_text()
    assert works(built_environment(files[1], tmp_path / "envs"))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serve one model, and give the test a home with no models."""
    (tmp_path / "home").mkdir()
    for shared in filter(os.path.exists, (home() / "envs", home() / "conda")):
        (tmp_path / "home" / shared.name).symlink_to(shared)
    with Mirror() as server:
        monkeypatch.setenv("TALKPRINT_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        server.folder = tmp_path / "home/models" / ModelSource(id=MODEL).key / "files"
        yield server
        server.shutdown()


def study_of(folder, *models):
    return Study(folder, models=list(models), experiments=["attribution"])


def assert_whole(folder):
    assert (folder / "model.safetensors").read_bytes() == FILES["model.safetensors"]
    assert not (folder / "README.md").exists()


def test_two_studies_download_a_model_once_despite_passing_faults(run_in, mirror, tmp_path):
    mirror.faults = {"GET main": [503], "GET model.safetensors": ["cut"], "HEAD config.json": [502]}
    studies = [study_of(tmp_path / name, MODEL) for name in "ab"]
    runs = [subprocess.Popen(study.command("fetch"), cwd=study.folder) for study in studies]
    assert [run.wait() for run in runs] == [0, 0]
    assert not any(mirror.faults.values()) and mirror.requests.count("GET config.json") == 1
    assert_whole(mirror.folder)

    os.truncate(mirror.folder / "model.safetensors", 1000)
    (leftover := mirror.folder.with_name(".files.killed")).mkdir()
    assert "is damaged" in studies[0].run("fetch")
    assert_whole(mirror.folder)
    assert not leftover.exists()


@pytest.mark.slow
def test_a_misspelt_model_fails_at_once_and_the_others_are_kept(run_in, mirror, tmp_path):
    output = study_of(tmp_path, "someone/tinny", MODEL).run("fetch", "--cores", "1", status=1)
    assert 'Could not download "someone/tinny"' in output and "logs/fetch_model" in output
    assert "Traceback" not in output and mirror.requests.count("GET main") == 2
    assert_whole(mirror.folder)
