"""A synthetic corpus in Fisher's layout, through every backend's real rule and runtime."""

import subprocess
import sys
import time
from random import Random

import numpy as np
import polars as pl
import psutil
import pytest
import soundfile
from assemblyai_server import KEY, Server
from fisher_layout import write_fisher
from rapidfuzz.distance import Levenshtein
from support import ROOT, Study
from talkprint.storage.tables import TURN, read_table
from tone_onnx import write_sherpa_model

SPEECH = "00009"
TONE_HEARERS = ("sherpa", "sherpa-beam", "icefall", "cloud", "program", "vendor")
WAV2VEC2_TWICE = {
    "speechbrain": {"backend": "speechbrain", "model": "speechbrain"},
    "ctc": {
        "backend": "transformers",
        "model": "facebook/wav2vec2-base-960h",
        "cpu_precision": "float32",  # as SpeechBrain's is
    },
}

pytestmark = pytest.mark.slow


def tone_calls():
    """Eight calls among eight speakers. The first has a turn of 40 s, of 2 ms, and of no length."""
    rng, calls = Random(0), {}
    for number in range(1, 9):
        texts = (" ".join(rng.sample(["red", "green", "blue"], 2)) for _ in range(4))
        calls[f"{number:05}"] = [
            ("AB"[n % 2], 1 + n / 2, 1.8 + n / 2, t) for n, t in enumerate(texts)
        ]
    calls["00001"] += [
        ("A", 4, 4.002, "[noise]"),
        ("B", 4, 4, "[noise]"),
        ("B", 5, 5.8, "grey red"),
    ]
    calls["00001"] += [("A", 6, 38, "red green " * 39 + "red blue")]
    return calls


def fisher_study(folder, systems, extra=None, recordings=None, **settings):
    calls = tone_calls() | (extra or {})
    pins = {call: (f"{n % 4}", f"{4 + n // 2 % 4}") for n, call in enumerate(calls)}
    root = write_fisher(folder / "fisher", calls, speakers=pins, recordings=recordings)
    study = Study(folder, root, systems=systems, **settings)
    study.settings["corpus"]["format"] = "fisher"
    study.settings["trials"] = {"protocol": "benchmark", "skip_turns": 0}
    study.settings["statistics"] = {"min_trials": 1, "resamples": 20}
    return study


def cloud(server):
    return {"backend": "assemblyai", "base_url": server.url, "poll_seconds": 0.05}


@pytest.fixture(scope="module")
def study(run_in, spoken, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backends")
    run_in("torch", ROOT / "tests/envs/build_stand_ins.py", folder=folder, path=[ROOT / "tests"])
    said = pl.read_csv(spoken).filter(call="demo-001").head(4)
    lines = said.select(
        pl.col("channel").replace_strict([0, 1], ["A", "B"]), "start", "end", "text"
    )
    extra = {SPEECH: lines.rows()}
    pl.DataFrame(
        {"call": call, "speaker": f"voice {side}", "text": text.upper()}
        for call, turns in (tone_calls() | extra).items()
        for side, _, _, text in turns
    ).write_csv(folder / "vendor.csv")
    sherpa = {"backend": "sherpa-onnx", "model": str(write_sherpa_model(folder / "sherpa"))}
    with Server() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSEMBLYAI_API_KEY", KEY)
        systems = {
            "sherpa": sherpa,
            "sherpa-beam": sherpa | {"search": "modified-beam", "batch_size": 3},
            "icefall": {
                "backend": "icefall",
                "model": "icefall",
                "keep_unk": True,
                "batch_size": 3,
            },
            **WAV2VEC2_TWICE,
            "whisper": {"backend": "whisper", "model": "openai/whisper-tiny", "splits": "test"},
            "cloud": cloud(server),
            "program": {
                "backend": "command",
                "command": [sys.executable, str(ROOT / "tests/hear_tones.py"), "ctm"],
            },
            "vendor": {"backend": "files", "path": "vendor.csv"},
        }
        recordings = {SPEECH: soundfile.read(spoken.with_name("demo-001.wav"))[0]}
        made = fisher_study(folder, systems, extra, recordings, experiments=["wer"])
        made.output = made.run()
        server.shutdown()
    return made


def transcript(study, system):
    return read_table(study.results / "transcripts" / f"{system}.parquet")


@pytest.mark.parametrize("system", TONE_HEARERS)
def test_every_tone_is_heard_in_its_turn(study, system):
    said, heard = (
        transcript(study, s).filter(pl.col("call") != SPEECH) for s in ("reference", system)
    )
    grey = {"icefall": "?? ", "sherpa": "", "sherpa-beam": ""}.get(system, "grey ")
    expected = said["text"].str.replace("grey ", grey)
    texts = heard["text"].str.to_lowercase()
    assert heard.select(TURN).equals(said.select(TURN))
    assert texts.replace("[noise]", "").to_list() == expected.replace("[noise]", "").to_list()
    if system != "vendor":
        last = heard.filter(call="00001")["words"][-1][-1]
        assert last["start"] == pytest.approx(37.68, abs=0.1) and 0.5 < last["confidence"] <= 1


def test_speechbrain_hears_what_transformers_does(study):
    theirs, ours = (transcript(study, s).filter(call=SPEECH) for s in ("ctc", "speechbrain"))
    texts = [" ".join(turns["text"]) for turns in (theirs, ours)]
    assert len(texts[0]) > 50 and Levenshtein.normalized_distance(*texts) < 0.02
    starts = [[turn[0]["start"] for turn in turns["words"]] for turns in (theirs, ours)]
    assert np.allclose(*starts, atol=0.03)


def test_speechbrain_hears_real_speech_as_transformers_does(run_in, public_data, tmp_path):
    calls = public_data("harper-valley")
    run_in("torch", ROOT / "tests/envs/build_stand_ins.py", folder=tmp_path, path=[ROOT / "tests"])
    real = Study(tmp_path, calls, systems=WAV2VEC2_TWICE, experiments=["wer"])
    real.settings["corpus"]["format"] = "harper-valley"
    real.run()
    words = [" ".join(transcript(real, system)["text"]).split() for system in WAV2VEC2_TWICE]
    print(Levenshtein.distance(*words), "of", len(words[0]), "words differ")
    assert len(words[0]) > 900 and Levenshtein.normalized_distance(*words) < 0.02


def test_the_report_has_every_system_and_the_papers_figures(study):
    rates = study.table("wer")
    assert set(rates["system"]) == set(study.settings["systems"])
    assert (
        0 < rates.filter(system="whisper")["calls"][0] < rates.filter(system="ctc")["calls"][0] == 9
    )
    assert study.table("speed").filter(system="sherpa")["short_turns"][0] == 2
    assert "paper 18.9%" in (study.results / "report.html").read_text()


def test_the_key_is_in_no_log_or_result(study):
    files = [file for file in study.folder.rglob("*") if file.is_file()]
    assert any("logs/upload" in str(file) for file in files) and KEY not in study.output
    assert not [file for file in files if KEY.encode() in file.read_bytes()]


def test_a_pilot_killed_in_mid_poll_and_then_the_whole_pay_once_for_each_call(assemblyai, tmp_path):
    study = fisher_study(tmp_path, {"cloud": cloud(assemblyai)}, limit_calls=3)
    study.settings["experiments"] = ["wer", "attribution"]
    assert "(3 calls, each channel counted)" in study.run(verb="check") and not assemblyai.requests
    assemblyai.held = True
    with subprocess.Popen(study.command("transcripts"), cwd=tmp_path) as controller:
        while (
            controller.poll() is None
            and [j["status"] for j in assemblyai.jobs] != ["processing"] * 3
        ):
            time.sleep(0.02)
        for job in psutil.Process(controller.pid).children(recursive=True):
            job.kill()
    assemblyai.held = False
    study.run()
    assert len(assemblyai.jobs) == len(assemblyai.uploads) == study.table("wer")["calls"][0] == 3
    speed = study.table("speed").row(0, named=True)
    assert (
        speed["projected_calls"] == 8 and speed["projected_hours"] > speed["decode_seconds"] / 3600
    )
    page = (study.results / "report.html").read_text()
    assert "A pilot" in page and "cloud would decode 8 calls" in page and "0.00 hours" not in page

    del study.settings["limit_calls"]
    assert "5 calls decoded, 3 from the cache" in study.run("transcripts")
    assert len(assemblyai.jobs) == 8
