"""Quality estimation through its real rules and its command, on synthetic speech."""

import json
import re
import subprocess

import polars as pl
import pytest
from support import TALKPRINT, Study, shell

SETTINGS = {
    "systems": {
        "ctc": {"backend": "transformers", "model": "facebook/wav2vec2-base-960h"},
        "tiny": {"backend": "whisper", "model": "openai/whisper-tiny"},
    },
    "experiments": ["wer", "quality"],
    "quality": {"tau": [0.2, 0.99], "draws": 1, "search": 1, "min_examples": 2},
}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def said(spoken):
    """Four calls, each with speakers of its own: two to train on, and two to test."""
    turns = pl.read_csv(spoken).drop_nulls("audio")
    return turns.with_columns(
        audio=f"{spoken.parent}/" + pl.col("audio"),
        speaker=pl.col("call") + pl.col("speaker"),
        split=pl.when(pl.col("call") <= "demo-002").then(pl.lit("train")).otherwise(pl.lit("test")),
    )


@pytest.fixture(scope="module")
def study(said, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quality")
    withheld = pl.when(pl.col("call") != "demo-004").then("text")
    said.with_columns(text=withheld).write_csv(folder / "turns.csv")
    made = Study(folder, folder / "turns.csv", **SETTINGS)
    made.output = made.run()
    return made


def test_the_table_is_whole_and_says_where_a_class_is_too_small(study):
    table = study.table("quality")
    keys = ["system", "condition", "tau", "features", "method"]
    assert len(table) == table.n_unique(keys) == 2 * 2 * 2 * 4 * 9
    assert (table["balanced_accuracy"].is_null() == table["note"].is_not_null()).all()
    assert table.filter(system="tiny", tau=0.2)["balanced_accuracy"].is_not_null().all()
    scarce = table.filter(pl.min_horizontal("good", "bad") < 2)
    assert len(scarce) and scarce["note"].is_not_null().all()
    assert set(table.filter(system="tiny", condition="heterogeneous")["trained_on"]) == {"ctc"}
    page = (study.results / "report.html").read_text()
    assert "ctc (the aligner)" in page and re.search("too few (good|bad)", page)


def test_the_aligner_decodes_once_for_itself_and_for_the_features(study):
    assert "ctc, shard 0: 0 calls decoded, 4 from the cache" in study.output


def test_the_call_with_no_reference_is_reviewed_and_estimated(study):
    review = study.table("review").filter(system="tiny")
    assert len(review) == 12 and set(review["call"]) == {"demo-004"}
    assert review["expected_wer"].is_sorted(descending=True)
    assert ((review["p_good"] >= 0.5) == (review["label"] == "good")).all()
    rows = study.table("estimated_wer").filter(calls="no-reference").sort("estimated_wer")
    assert rows["system"].to_list() == ["tiny", "ctc"] and rows["true_wer"].is_null().all()
    assert (rows["estimated_wer_low"] < rows["estimated_wer_high"]).all()


def test_the_command_finds_plain_lines_in_the_audio(study, said, tmp_path):
    call = said.filter(call="demo-003")
    (tmp_path / "said.txt").write_text("\n".join(call["text"]))
    command = [TALKPRINT, "quality", "--study", study.results, call["audio"][0], "said.txt"]
    done = subprocess.run([*command, "--json"], cwd=tmp_path, capture_output=True, check=True)
    answer = json.loads(done.stdout)
    turns = pl.DataFrame(answer["turns"])
    assert answer["system"] == "tiny" and turns["expected_wer"].is_sorted(descending=True)
    assert turns["p_good"].is_between(0, 1).all() and set(turns["label"]) <= {"good", "bad"}
    assert turns.sort("start")["text"].to_list() == call["text"].to_list()
    assert (turns.sort("start")["start"] - call["start"]).abs().max() < 0.5
    assert "the study has labels for 0.2" in shell([*command, "--tau", "0.3"], tmp_path, status=1)


def test_a_study_with_no_reference_borrows_anothers_estimator(study, said, tmp_path):
    said.filter(call="demo-004").with_columns(text=None).write_csv(tmp_path / "turns.csv")
    borrower = Study(
        tmp_path,
        tmp_path / "turns.csv",
        systems=SETTINGS["systems"],
        experiments=["quality"],
        cache=str(study.folder / "cache"),
        quality={"train_study": str(study.results)},
    )
    borrower.run()
    assert borrower.table("review").equals(study.table("review"))
    assert borrower.table("estimated_wer")["trained_on"].to_list() == ["small/ctc", "small/tiny"]
