"""A step's digest follows the code that it runs, and nothing else."""

import shutil

import pytest
from talkprint.home import PACKAGE
from talkprint.planning import code_digest as digests

STEPS = {
    "corpus.import_corpus": [
        "talkprint.corpus.importers.folder",
        "talkprint.formats.transcripts.stm",
    ],
    "embed.main": ["talkprint.attribution.models.sentence"],
    "corpus.make_trials": [],
    "wer.score_wer": [],
    "report.main": [],
}


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """Return a function that edits a copy of the package, and names the steps that would rerun."""
    shutil.copytree(PACKAGE, copy := tmp_path / "talkprint", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setenv("TALKPRINT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(digests, "PACKAGE", copy)

    def all_digests():
        for name in ("_file_of", "_read", "_known_digests", "code_digest"):
            getattr(digests, name).cache_clear()
        return {step: digests.code_digest(step, *modules) for step, modules in STEPS.items()}

    def edit(name, old, new):
        before, text = all_digests(), (copy / name).read_text()
        assert old in text
        (copy / name).write_text(text.replace(old, new, 1))
        return {step for step, value in all_digests().items() if value != before[step]}

    yield edit
    monkeypatch.undo()
    all_digests()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("storage/tables.py", '"""', '"""Reworded. '),
        ("storage/files.py", '    """', '    """Reworded. '),
        ("storage/files.py", "def ", "def unused() -> int:\n    return 1  # a remark\n\n\ndef "),
        ("config/settings.py", "    format: str\n", "    format: str\n    new_key: int = 1\n"),
        ("config/settings.py", "    skip_turns:", "    new_key: int = 1\n    skip_turns:"),
        ("corpus/__init__.py", "FORMATS = {", 'FORMATS = {"new": "talkprint.corpus.model",'),
        ("formats/transcripts/__init__.py", "FORMATS = {", 'FORMATS = {"new": "talkprint.api",'),
        ("formats/transcripts/srt.py", "def ", "print()\n\n\ndef "),
        ("config/backends.py", '"files":', '"new": "talkprint.api:BACKEND", "files":'),
    ],
)
def test_an_edit_that_no_step_runs_reruns_nothing(changed_by, name, old, new):
    assert changed_by(name, old, new) == set()


@pytest.mark.parametrize(
    ("name", "old", "new", "steps"),
    [
        ("storage/tables.py", "FORMAT_VERSION = 1", "FORMAT_VERSION = 2", set(STEPS)),
        ("config/settings.py", "Field(100_000, ge=1)", "Field(9, ge=1)", {"corpus.make_trials"}),
        ("formats/transcripts/stm.py", "def ", "print()\n\n\ndef ", {"corpus.import_corpus"}),
        ("attribution/models/batching.py", "return ", "return 1, ", {"embed.main"}),
        ("report/assets/report.css", "{", "{ ", {"report.main"}),
    ],
)
def test_an_edit_reruns_the_steps_that_run_it(changed_by, name, old, new, steps):
    assert changed_by(name, old, new) == steps
