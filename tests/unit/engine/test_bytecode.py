"""A real file size limit cuts real bytecode short."""

import os
import shlex
import shutil
import sys
import venv

import pytest
from support import shell
from talkprint.engine import bytecode
from talkprint.home import PACKAGE

LARGE_MODULE = f"TEXT = {'x' * 200_000!r}\nprint('imported', len(TEXT))\n"


def limited(*command):
    return ["bash", "-c", f"ulimit -f 64; exec {shlex.join(map(str, command))}"]


def cut_off(source):
    shell([sys.executable, "-m", "py_compile", source])
    [compiled] = source.parent.glob(f"__pycache__/{source.stem}.*.pyc")
    os.truncate(compiled, 65_536)
    return compiled


@pytest.fixture
def python(tmp_path):
    """Return the Python of a new environment that holds the module `large`."""
    venv.create(tmp_path / "env", symlinks=True)
    next(tmp_path.glob("env/lib/*/site-packages")).joinpath("large.py").write_text(LARGE_MODULE)
    return tmp_path / "env/bin/python"


def test_a_guarded_python_heals_what_was_cut_off_before_or_after(python, tmp_path):
    compiled = cut_off(next(tmp_path.glob("env/lib/*/site-packages/large.py")))
    command = [python, "-I", "-c", "import large"]
    assert "EOFError" in shell(command, status=1)
    shell([python, "-I", "-B", bytecode.__file__])
    for start in (limited(*command), command):
        assert shell(start) == "imported 200000\n"
    assert compiled.stat().st_size > 200_000


def test_a_job_leaves_its_environment_alone_and_outlives_a_cut_off_file(python, tmp_path):
    package = tmp_path / "talkprint"
    shutil.copytree(PACKAGE / "engine", package / "engine")
    for name in ("__init__.py", "launch.py"):
        shutil.copy(PACKAGE / name, package)
    (package / "steps.py").write_text("import large\ndef run(*arguments): pass")
    job = [python, "-I", "-B", package / "launch.py", "step"]
    options = {"env": os.environ | {"TALKPRINT_HOME": str(tmp_path / "home")}, "input": ""}
    before = sorted(tmp_path.glob("env/lib/**/*"))
    for start in (limited(*job), job):
        assert shell(start, **options) == "imported 200000\n"
    assert sorted(tmp_path.glob("env/lib/**/*")) == before
    [kept] = tmp_path.glob("home/scratch/bytecode/**/large.*.pyc")  # so the next job starts quickly
    assert kept.stat().st_size > 200_000
