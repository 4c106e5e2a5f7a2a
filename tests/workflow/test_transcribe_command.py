"""`talkprint transcribe` with real models, on the demo's synthetic speech."""

import os
import uuid

import numpy as np
import polars as pl
import pytest
import soundfile
from openai_server import Server
from scripted_onnx import write_stand_in
from support import TALKPRINT, Study, shell
from talkprint import score, score_der

MODEL = "openai/whisper-tiny"
TURNS = 4


@pytest.fixture
def calls(spoken, tmp_path):
    """Write the start of a call in stereo and as a mix, with references in `truth`."""
    turns = pl.read_csv(spoken).drop_nulls("audio").head(TURNS)
    sound, rate = soundfile.read(spoken.parent / turns["audio"][0])
    sound = sound[: round((turns["end"].max() + 0.1) * rate)]
    for folder in ("calls", "truth"):
        (tmp_path / folder).mkdir()
    for name, samples in (("stereo", sound), ("mono", sound.sum(axis=1))):
        with soundfile.SoundFile(tmp_path / f"calls/{name}.wav", "w", rate, samples.ndim) as file:
            file.comment = uuid.uuid4().hex  # so that no earlier run has cached it
            file.write(samples)
        own = turns.select("speaker", "start", "end", "text")
        own.write_csv(tmp_path / f"truth/{name}.csv")
    return tmp_path / "calls"


def transcribe(folder, *arguments, status=0):
    return shell([TALKPRINT, "transcribe", "--model", MODEL, *arguments], folder, status)


def test_a_folder_of_good_and_bad_recordings(calls, tmp_path):
    soundfile.write(calls / "silence.wav", np.zeros(4000), 8000)
    (calls / "broken.wav").write_bytes(b"RIFF")
    (calls / "mono.txt").write_text("A person's own transcript.")
    said = transcribe(tmp_path, "calls", "--output", "calls", "--speakers", "2", status=1)
    assert "broken.wav: unreadable audio" in said and "mono.txt exists, and was kept" in said
    assert "silence.wav: no words were heard" in said and "Traceback" not in said
    assert (calls / "mono.txt").read_text() == "A person's own transcript."
    assert (calls / "silence.vtt").read_text() == "WEBVTT\n"
    truth = tmp_path / "truth"
    rates = {score(truth, calls / f"*.{name}").cpwer for name in ("srt", "vtt", "json", "stm")}
    assert len(rates) == 1 and rates.pop() < 0.25
    assert score_der(truth, calls, collar=0.25).der < 0.2


@pytest.mark.slow
def test_a_model_for_sherpa_onnx_and_a_server_write_subtitles(calls, tmp_path):
    """Both are stand-ins, and neither gives word times."""
    model = write_stand_in("moonshine", tmp_path)
    with Server() as server:
        server.gives = "text"
        for options, word in ((["--model", model], "RED"), (["--base-url", server.url], "noise")):
            transcribe(tmp_path, "calls/stereo.wav", "--output", word, *options)
            assert word in (tmp_path / word / "stereo.srt").read_text()
        server.shutdown()


@pytest.mark.slow
def test_odd_recordings_get_no_invented_speakers(calls, tmp_path):
    sound, rate = soundfile.read(calls / "stereo.wav")
    alone, times = sound[:, 0], np.arange(rate) / rate
    chords = [np.sin(2 * np.pi * np.outer(times, [f, 1.25 * f, 1.5 * f])) for f in (220, 294, 330)]
    music = np.concatenate([chord.sum(axis=1) * np.exp(-3 * times) / 5 for chord in chords] * 4)
    (odd := tmp_path / "odd").mkdir()
    recordings = {"alone": alone, "music": music, "silence": np.zeros(12 * rate)}
    recordings["short"] = alone[abs(alone).argmax() :][: rate // 2]
    for name, samples in recordings.items():
        soundfile.write(odd / f"{name}.wav", samples, rate)
    said = transcribe(tmp_path, "odd", "calls/mono.wav", "--output", "out")
    assert "alone.wav: 1 speaker" in said and "mono.wav: 2 speaker" in said
    assert "music.wav: no words" in said and "silence.wav: no words" in said
    assert "short.wav: 1 speaker" in said or "short.wav: no words" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "txt,str"], 'Did you mean "srt"'),
        (["--speakers", "0"], "give a number from 1 to 26"),
        (["--language", "klingon!"], "not the code of a language"),
        (["--model", "openai/whisper-tiny.en", "--language", "de"], "knows only English"),
        (["--model", "whisper"], "neither a folder nor a Hugging Face id"),
        (["--model", "."], "has no config.json"),
        (["--key-variable", "MY_KEY"], "is for a server"),
        (["--base-url", "http://127.0.0.1/v1"], "needs --model"),
        (["--output", "a.wav"], "is a file"),
    ],
)
def test_bad_options_are_refused_before_any_work(tmp_path, monkeypatch, arguments, message):
    from talkprint.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("sys.argv", ["talkprint", "transcribe", "a.wav", "-o", "out", *arguments])
    soundfile.write("a.wav", np.zeros(8000), 8000)
    with pytest.raises(SystemExit, match=message):
        main()


@pytest.mark.slow
def test_a_study_finds_the_commands_transcripts_cached_and_exports_the_same(calls, tmp_path):
    assert "1 calls decoded" in transcribe(tmp_path, "calls", "--output", "out")
    for reference in (tmp_path / "truth").iterdir():  # with no times, so the study finds the turns
        pl.read_csv(reference).drop("start", "end").write_csv(calls / reference.name)
    study = Study(tmp_path, calls, systems={"tiny": {"backend": "whisper", "model": MODEL}})
    study.settings["corpus"]["format"] = "folder"
    del study.settings["cache"]
    said = study.run("results/small/exports/tiny.rttm", "--cores", "1")
    assert "0 calls decoded, 2 from the cache" in said
    exports = study.results / "exports"
    assert score(tmp_path / "out/*.srt", exports / "calls/tiny/srt").cpwer == 0
    assert score_der(tmp_path / "out", exports / "tiny.rttm").der == 0
