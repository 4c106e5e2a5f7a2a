"""A job that the server forks, or does itself, behaves as one that starts afresh."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from talkprint import launch
from talkprint.home import PACKAGE

STEPS = """import json, os, sys, time
def set_up_libraries(): pass
def run(step, settings, job):
    seen = os.getpid(), os.getppid(), os.getcwd(), os.environ.get("WORD"), job
    print(json.dumps(seen), flush=True)
    exec(settings)
"""


@pytest.fixture(params=[[launch.FORK], []], ids=["forked", "in turn"])
def server(tmp_path_factory, request):
    package = tmp_path_factory.mktemp("warm") / "talkprint"
    shutil.copytree(PACKAGE / "engine", package / "engine")
    for name in ("__init__.py", "launch.py"):
        shutil.copy(PACKAGE / name, package)
    (package / "steps.py").write_text(STEPS)
    command = [sys.executable, "-I", "-S", "-B", str(package / "launch.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, launch.SERVE, *request.param], **pipes) as process:
        process.address, process.launch = process.stdout.readline().strip(), command
        process.forks = bool(request.param)
        yield process
    ended_with_its_job = not process.forks and process.returncode != 0
    assert Path(process.address).parent.exists() == ended_with_its_job
    shutil.rmtree(Path(process.address).parent, ignore_errors=True)


def start(server, code, folder, threads=1, address=None):
    variables = {
        launch.SERVER_VARIABLE: f"{sys.executable}\n{address or server.address}",
        "OMP_NUM_THREADS": str(threads),
        "WORD": "é $HOME",
    }
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*server.launch, "any.main", code]
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, text=True, **pipes)


@pytest.mark.parametrize(
    "code", ["pass", "sys.exit()", "sys.exit(3)", "sys.exit('talkprint: no')", "1 / 0"]
)
def test_a_served_job_ends_as_a_fresh_one_does(server, tmp_path, code):
    outcomes = []
    for threads in (1, 1, 2):
        job = start(server, code, tmp_path, threads)
        output, errors = job.communicate(files := "x" * 300_000)
        own, parent, *seen = json.loads(output)
        assert ((parent if server.forks else own) == server.pid) == (threads == 1)
        assert seen == [str(tmp_path), "é $HOME", files]
        outcomes.append((job.returncode, errors.splitlines()[-1:]))
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_a_job_starts_afresh_if_the_server_has_gone(server, tmp_path):
    job = start(server, "pass", tmp_path, address=tmp_path / "gone")
    assert json.loads(job.communicate("")[0])[0] == job.pid and job.returncode == 0


@pytest.mark.parametrize("killed", ["launcher", "job"])
def test_the_job_and_its_launcher_end_together(server, tmp_path, killed):
    with start(server, "time.sleep(600)", tmp_path) as launcher:
        launcher.stdin.close()
        job = psutil.Process(json.loads(launcher.stdout.readline())[0])
        os.kill(launcher.pid if killed == "launcher" else job.pid, signal.SIGKILL)
        assert launcher.stdout.read() == ""  # which ends when neither holds the pipe
    assert launcher.returncode == (-signal.SIGKILL if killed == "launcher" else launch.KILLED)
