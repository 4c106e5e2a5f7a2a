"""One study on the demo's script, without audio, taken through the changes that users make."""

import os
import re

import polars as pl
import pytest
from support import Study, scripted_turns

JOINS = {"all", "compare", "generalize", "pick_example", "publish", "rank_systems", "report"}
JOINS |= {"look_up_sides", "rate_linkage", "transfer_idiolect"}  # these take every transcript
JOINS |= {"write_calls", "write_call_page"}
MARK_UP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    made = Study(
        tmp_path_factory.mktemp("my study"),
        systems={"noise": {"backend": "simulated", "wer": 0.3}},
        models=["pangrams", "idiolect"],
    )
    scripted_turns().with_columns(pl.col("text") + f" {MARK_UP}").write_csv(
        made.folder / "turns.csv"
    )
    assert f"The report is {made.results}/report.html" in made.run()
    return made


def test_the_tables_keep_the_contract(study):
    contract = {
        "wer": "system variant errors words cpwer turn_wer",
        "trials": "split difficulty label call1 side1 call2 side2",
        "attribution": "system variant model difficulty auc auc_low auc_high eer positives "
        "negatives",
        "probing": "trained_on trained_difficulty system model difficulty auc",
    }
    for name, columns in contract.items():
        assert set(columns.split()) <= set(study.table(name).columns)
    assert set(study.table("wer")["variant"]) == {"plain", "mask-content", "mask-style"}
    assert study.table("wer").filter(variant="plain")["cpwer"].item() == pytest.approx(
        0.3, abs=0.03
    )
    assert (
        study.table("probing").filter(model="pangrams")["auc"].count() == 2 * 3 * 2 * 3
    )  # trained by tested
    assert set(study.table("attribution").filter(variant="r-t50-u10")["auc"]) == {0.5}


def test_sides_are_linked_to_their_speakers_and_their_originals(study):
    linkage = study.table("linkage").filter("headline", variant="plain")
    assert len(linkage) == 2 * 2 + 2  # a side is not sought in its own transcript
    assert (linkage["top1"] > linkage["chance_top1"]).all()
    assert linkage.filter(match="own-original")["top1"].min() > 0.8
    page = (study.results / "report.html").read_text().lower()
    assert "forensic" in page and "voices were not tested" in page


@pytest.mark.slow
def test_a_corpus_without_speakers_borrows_the_model_and_gets_a_figure(study, tmp_path):
    other = Study(tmp_path, models=["idiolect"], idiolect={"train_study": "nowhere"})
    other.settings["corpus"]["speakers"] = "call"
    other.settings["report"] = {"quotes": False}
    assert "idiolect.train_study: nowhere is not a folder" in other.run(verb="check", status=1)
    other.settings["idiolect"]["train_study"] = str(study.results)
    assert "Split sides" in other.run(verb="check")
    other.run()
    (row,) = other.table("split_sides").to_dicts()
    assert row["borrowed_from"] == "small" and row["top1_low"] > row["chance_top1"]
    assert "an estimate from split sides" in (other.results / "report.html").read_text()
    assert study.table("split_sides")["borrowed_from"].to_list() == [None, None]


def test_the_report_stands_alone_and_quotes_text_as_text(study):
    page = (study.results / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>alert" not in page
    assert "noise (simulated)" in page
    assert all(source.startswith("data:") for source in re.findall('src="([^"]*)', page))
    links = re.findall('href="([^"]*)', page)
    assert all(link.startswith(("data:", "#", "calls/index.html")) for link in links)
    for suffix in ("png", "pdf"):
        assert len(list(study.results.glob(f"figures/figure-[1-4]-*.{suffix}"))) == 4


def test_a_second_run_does_nothing(study):
    assert "Nothing to be done" in study.run()


def test_a_new_system_runs_only_its_own_jobs_and_the_joins(study, monkeypatch):
    systems = study.settings["systems"] | {"new": {"backend": "simulated", "wer": 0.1}}
    monkeypatch.setitem(study.settings, "systems", systems)
    jobs = study.planned()
    assert {job.get("system") for rule, job in jobs if rule not in JOINS} == {"new"}
    assert {"derive", "mask", "count_grams", "probe", "report"} <= {rule for rule, _ in jobs}


def test_a_queued_job_runs_no_earlier_step_when_the_config_changes(study):
    job = "--mode remote --target-jobs make_trials: --allowed-rules make_trials --force"
    jobs = study.planned(*job.split(), "--config", "seed=1")
    assert [rule for rule, _ in jobs] == ["make_trials"]


def test_a_table_that_cannot_be_published_names_the_cause(tmp_path):
    study, part = Study(tmp_path), "results/small/data/parts/example.parquet"
    study.run(part)
    (tmp_path / part).write_bytes(b"PAR1 and nothing else PAR1")
    output = study.run("results/small/tables/example.csv", status=1)
    assert f"talkprint: {part} is damaged" in output and "Traceback" not in output


@pytest.mark.slow
def test_a_corpus_replaced_by_an_older_copy_is_read_again(study):
    path = study.folder / "turns.csv"
    other = Study(study.folder / "other")
    other.settings |= {"experiments": ["attribution"]}
    other.run("transcripts")
    (other.folder / "turns.csv").write_bytes(path.read_bytes())
    os.utime(other.folder / "turns.csv", (0, 0))
    assert "import_corpus" in {rule for rule, _ in other.planned("transcripts")}


def test_without_quotes_no_text_or_speaker_is_left(study):
    assert (study.results / "calls/index.html").exists()
    study.settings["report"] = {"quotes": False}
    study.run()
    assert not (study.results / "calls").exists()
    for file in [study.results / "report.html", *study.results.glob("tables/*")]:
        assert not re.search(r"alert\(1|-speaker-\d|→", file.read_text()), file
    assert not (study.results / "tables/errors.csv").exists()
