"""What can be known before any job: no study here builds an environment or runs a job."""

import os

import numpy as np
import pytest
import soundfile
from support import Study

RECOGNISERS = {
    "big": {"backend": "whisper", "model": "nobody/no-such-whisper"},
    "ctc": {"backend": "transformers", "model": "nobody/no-such-ctc"},
}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("TALKPRINT_HOME", str(tmp_path / "empty-home"))
    soundfile.write(tmp_path / "a.wav", np.zeros(8000 * 36), 8000)
    rows = (f"{call},{who},hello,0,36,a.wav\n" for call in range(5) for who in "ab")
    (tmp_path / "calls.csv").write_text("call,speaker,text,start,end,audio\n" + "".join(rows))
    return Study(tmp_path, "calls.csv", systems=dict(RECOGNISERS), device="cuda")


@pytest.mark.parametrize(("calls_per_job", "shards"), [(2, 3), (1, 5)])
def test_a_dry_run_lists_every_shard_and_system(study, calls_per_job, shards):
    jobs = study.planned("--profile", "slurm", "--config", f"calls_per_job={calls_per_job}")
    found = [(job["system"], int(job["shard"])) for rule, job in jobs if rule == "transcribe"]
    assert sorted(found) == [(system, n) for system in RECOGNISERS for n in range(shards)]
    assert not list(study.folder.glob("empty-home/[cm]*"))  # no conda, no models


def test_a_large_dry_run_lists_the_jobs_that_snakemake_would(study):
    rows = (f"{call},{who},hello,0,36,a.wav\n" for call in range(151) for who in "ab")
    (study.folder / "calls.csv").write_text("call,speaker,text,start,end,audio\n" + "".join(rows))
    study.settings |= {"calls_per_job": 1, "experiments": ["wer"]}
    assert "resources:" not in study.run("-n")
    brief, full = (sorted(map(str, study.planned(*flags))) for flags in ([], ["--printshellcmds"]))
    assert brief == full and sum("transcribe" in job for job in brief) == 302


@pytest.mark.parametrize("flag", ["--forcerun", "--omit-from"])
def test_a_flag_may_name_a_rule_that_the_study_does_not_use(study, flag):
    study.settings["experiments"] = ["wer"]
    plain, flagged = (sorted(map(str, study.planned(*flags))) for flags in ([], [flag, "embed"]))
    assert plain and flagged == plain


def test_cuda_libraries_are_fetched_on_a_node_with_no_gpu(study):
    output = study.run("-n", verb="fetch")
    for name in ("whisper", "torch"):
        assert f"/{name}-cuda.ready" in output and f"/{name}.ready" not in output


def test_a_misspelt_flag_gets_its_fix(study):
    assert study.run("--dry-rn", status=1).endswith("Did you mean --dry-run?\n")


def test_check_lists_every_problem_at_once(study):
    (study.folder / "a.wav").unlink()
    study.settings |= {"tager": "spacy", "device": "cpu", "experiments": ["wer"]}
    study.settings["systems"]["odd"] = {"backend": "simulated", "wer": 7}
    for name, words in {"lost": "lost.py", "module": "-m json.tool"}.items():
        study.settings["systems"][name] = {"backend": "command", "command": f"python3 {words}"}
    output = study.run(verb="check", status=1)
    assert all(part in output for part in ('"tagger"?', "systems.odd.wer", "a.wav: no such audio"))
    assert '"lost.py" does not exist' in output and "systems.module" not in output
    assert "Traceback" not in output


def test_check_says_what_lies_ahead(study):
    study.settings |= {"device": "cpu", "calls_per_job": 2, "splits": {"test": 1}}
    study.settings["trials"] = {"skip_turns": 0, "min_turns": 1}
    output = study.run(verb="check")
    # Two speakers share five calls: each has 5 x 4 / 2 pairs, and there are 5 x 4 across calls.
    assert "base, 20 of one speaker and 20 of two\n" in output and "are roles" in output
    assert "hard, 0 of one speaker and 0 of two: TOO FEW" in output
    assert all(
        part in output for part in ("0.10 hours", "6 decode audio", "nobody/no-such-ctc", "GB")
    )


def test_an_experiment_that_the_corpus_cannot_support_stops_the_run(study):
    study.settings["corpus"]["speakers"] = "call"
    study.settings["experiments"] = ["attribution"]
    assert "speakers are not known across calls" in study.run(status=1)
    assert not study.results.exists()


def test_a_sites_profile_may_keep_the_environments_elsewhere(tmp_path):
    study = Study(tmp_path, experiments=["attribution", "masking"])
    (study.folder / "site").mkdir()
    (study.folder / "site/config.yaml").write_text(f"conda-prefix: {study.folder}/elsewhere")
    commands = study.run("--profile", "site", "--cores", "1", "--dry-run", "--printshellcmds")
    assert f"{study.folder}/elsewhere/spacy-" in commands


def test_check_takes_the_device_from_a_profile_as_a_run_does(study, monkeypatch):
    monkeypatch.setenv("PATH", f"{study.folder}:{os.environ['PATH']}")
    (study.folder / "sbatch").touch(0o755)  # or cuda would be a problem on this machine
    study.settings["device"] = "cpu"
    assert "whisper-cuda environment" in study.run("--profile", "slurm", verb="check")
