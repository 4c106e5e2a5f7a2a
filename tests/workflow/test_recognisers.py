"""The real backends, through their real rules, on synthetic speech."""

import json
import subprocess
import time

import polars as pl
import psutil
import pytest
from support import ROOT, Study
from talkprint.storage.tables import TURN, read_metadata, read_table

TINY = {"backend": "whisper", "model": "openai/whisper-tiny"}
SYSTEMS = {
    "packed": TINY,
    "turns": TINY | {"mode": "turns", "batch_size": 4},
    "torch-whisper": TINY | {"backend": "transformers", "batch_size": 2},
    "ctc": {"backend": "transformers", "model": "facebook/wav2vec2-base-960h"},
}
LOAD_ON_GPU = """import json, pathlib, sys
from talkprint.config.backends import BACKENDS
from talkprint.errors import UserError
backend = BACKENDS[(system := json.loads(sys.argv[1]))["backend"]]
try:
    backend.load(backend.settings(**system), pathlib.Path(), "cuda")
except UserError as error:
    print(error)"""


@pytest.fixture(scope="module")
def study(spoken, tmp_path_factory):
    made = Study(tmp_path_factory.mktemp("asr"), spoken, systems=SYSTEMS, experiments=["wer"])
    made.run()
    return made


@pytest.mark.parametrize(
    ("system", "limit"), [("packed", 0.35), ("turns", 0.35), ("torch-whisper", 0.35), ("ctc", 0.65)]
)
def test_the_right_words_come_in_the_right_turns(study, system, limit):
    row = study.table("wer").row(by_predicate=pl.col("system") == system, named=True)
    assert row["calls"] == 4 and row["cpwer"] < limit
    assert row["turn_wer"] - row["cpwer"] < 0.05


@pytest.mark.parametrize("system", SYSTEMS)
def test_words_have_times_and_confidences(study, system):
    path = study.results / "transcripts" / f"{system}.parquet"
    turns = read_table(path).select(*TURN, "words", first="start", last="end")
    words = turns.explode("words").drop_nulls("words").unnest("words")
    in_turn = (words["first"] - 0.001 <= words["start"]) & (words["end"] <= words["last"] + 0.001)
    assert in_turn.all() and (words["start"] <= words["end"]).all()
    assert 0.1 < (words["end"] - words["start"]).median() < 0.6
    assert words["confidence"].is_between(0, 1).all() and words["confidence"].std() > 0.01
    assert read_metadata(path)["settings"].items() >= {"temperature": 0, "language": "en"}.items()


@pytest.mark.slow
def test_a_new_shard_size_decodes_nothing_again(study):
    cached, speed = study.cached(), study.table("speed")
    assert "transcribe" in study.run("--config", "calls_per_job=35")
    assert study.cached() == cached and len(cached) == 4 * len(SYSTEMS)
    assert study.table("speed").equals(speed)


@pytest.mark.slow
def test_a_killed_job_resumes_and_gives_the_same_words(study, spoken, tmp_path):
    again = Study(tmp_path, spoken, systems={"packed": TINY | {"batch_size": 2}})  # a call a batch
    with subprocess.Popen(again.command("transcripts"), cwd=tmp_path) as controller:
        while not again.cached() and controller.poll() is None:
            time.sleep(0.02)
        for job in psutil.Process(controller.pid).children(recursive=True):
            job.kill()
    finished = again.cached()
    assert controller.returncode == 1 and 0 < len(finished) < 4

    output = again.run("transcripts")
    assert f"{4 - len(finished)} calls decoded, {len(finished)} from the cache" in output
    assert finished.items() <= again.cached().items()
    first, second = (read_table(s.results / "transcripts/packed.parquet") for s in (study, again))
    assert first.equals(second)


@pytest.mark.slow
def test_memory_does_not_grow_with_each_new_length_of_clip(run_in):
    gained_mb = run_in("whisper", ROOT / "tests/envs/hear_many_lengths.py").split()[-1]
    assert int(gained_mb) < 200


@pytest.mark.parametrize(("name", "system"), [("torch", "ctc"), ("whisper", "packed")])
def test_a_job_that_wants_a_gpu_and_finds_none_fails(run_in, name, system, monkeypatch):
    """It runs in the CPU builds, which are already there. The CUDA ones take gigabytes."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "this job sees no GPU" in run_in(name, "-c", LOAD_ON_GPU, json.dumps(SYSTEMS[system]))


def test_a_missing_model_is_an_error(spoken, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    missing = Study(tmp_path, spoken, systems={"x": TINY | {"model": "nobody/no-such-model"}})
    output = missing.run("transcripts", status=1)
    assert 'Could not download "nobody/no-such-model"' in output and "Traceback" not in output
