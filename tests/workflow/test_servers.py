"""The openai backend in a study: against a stand-in, and against whisper.cpp's real server."""

import re
import sys

import polars as pl
import pytest
import whisper_cpp
from fisher_layout import write_fisher
from openai_server import KEY, Server
from support import ROOT, Study, shell
from talkprint.home import home
from talkprint.pretrained.records import ModelSource
from talkprint.storage.tables import read_table
from tone_calls import CALLS

pytestmark = pytest.mark.slow


def test_check_tells_the_cost_and_a_new_price_sends_nothing_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with Server() as timed, Server() as untimed:
        untimed.gives = "text"
        keys = {"backend": "openai", "model": "m", "key_variable": "MY_KEY"}
        systems = {
            "timed": keys | {"base_url": timed.url, "price_per_hour": 3600},  # 1 a second
            "untimed": keys | {"base_url": untimed.url, "price_per_hour": 0},
        }
        root = write_fisher(tmp_path / "fisher", CALLS)
        study = Study(tmp_path, root, systems=systems, experiments=["wer"])
        study.settings["corpus"]["format"] = "fisher"
        foreseen = re.search(r"at 3600 an hour, that would cost (\S+)", study.run(verb="check"))
        assert not timed.requests and not untimed.requests
        study.run()
        sent = sum(len(wav) - 44 for wav in timed.paid) / 32_000  # after the header, in 16 bits
        timed.shutdown()
        untimed.shutdown()
    assert sent <= float(foreseen[1]) < 1.1 * sent
    assert study.table("speed").filter(system="timed")["sent_seconds"][0] == pytest.approx(sent)
    assert study.table("wer")["cpwer"].to_list() == [0, 0]
    assert (study.results / "figures/trade_offs.png").exists()
    files = (file for file in tmp_path.rglob("*") if file.is_file())
    assert not [file for file in files if KEY.encode() in file.read_bytes()]

    systems["timed"]["price_per_hour"] = 0.5
    assert {rule for rule, _ in study.planned()} == {"report", "all"}


def test_whisper_cpps_server_gives_the_words_with_times_and_confidences(spoken, tmp_path):
    installed = home() / "tools/whisper.cpp-1.8.3"
    if not (program := installed / "bin/whisper-server").exists():
        installer = ROOT / "workflow_scripts/talkprint/engine/bootstrap.py"
        shell([sys.executable, "-I", installer, installed, "whisper.cpp=1.8.3"])
    tiny = home() / "models" / ModelSource(id="openai/whisper-tiny").key / "files"
    whisper_cpp.convert(tiny, model := tmp_path / "tiny.bin")
    turns = pl.read_csv(spoken).filter(pl.col("end") - pl.col("start") < 5, call="demo-001").head(2)
    turns.with_columns(audio=pl.lit(str(spoken.parent / turns["audio"][0]))).write_csv(
        tmp_path / "two.csv"
    )
    with whisper_cpp.serving(program, model) as address:
        systems = {"cpp": {"backend": "openai", "model": "tiny", "base_url": address}}
        study = Study(tmp_path, tmp_path / "two.csv", systems=systems, experiments=["wer"])
        study.run("results/small/tables/wer.csv")
    heard = read_table(study.results / "transcripts/cpp.parquet")
    words = heard.select("words").explode("words").unnest("words")
    assert study.table("wer")["cpwer"][0] < 0.35 and words["start"].n_unique() > len(words) / 2
    assert words["confidence"].is_between(0, 1).all() and words["confidence"].std() > 0.01
