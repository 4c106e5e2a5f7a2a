"""Folders go untouched through `init` and `run`, and are ranked as jiwer ranks the same text."""

import json
import zipfile
from collections import defaultdict

import jiwer
import layouts
import polars as pl
import pytest
from support import TALKPRINT, shell


def study_of(folder, extra=""):
    config = shell([TALKPRINT, "init", folder]) + extra
    (folder.parent / "study.yaml").write_text(config)
    shell([TALKPRINT, "run", "--configfile", "study.yaml", "-C", "experiments=wer"], folder.parent)
    return folder.parent / "results" / folder.name


def table(results, name):
    return pl.read_csv(results / f"tables/{name}.csv")


def scored_text(results, system):
    words = defaultdict(list)
    for turn in json.loads((results / f"exports/{system}.seglst.json").read_bytes()):
        words[turn["session_id"]] += turn["words"].split()
    return {call: " ".join(own) for call, own in words.items()}


def ranking_checked_by_jiwer(results):
    ranked = table(results, "ranking").filter(measure="agnostic_wer", normalizer="standard")
    reference = scored_text(results, "reference")
    texts = {system: scored_text(results, system) for system in ranked["system"]}
    calls = sorted(set(reference).intersection(*texts.values()))
    theirs = [
        jiwer.wer([reference[call] for call in calls], [own[call] for call in calls])
        for own in texts.values()
    ]
    assert (ranked["errors"] / ranked["words"]).to_list() == pytest.approx(theirs)
    assert theirs == sorted(theirs)
    assert len(texts) == len(ranked) and set(ranked["calls"]) == {len(calls)}
    return ranked


@pytest.mark.slow
def test_the_report_leads_with_word_errors(tmp_path):
    results = study_of(layouts.earnings(tmp_path / "calls"))
    ranked = ranking_checked_by_jiwer(results)
    assert ranked["system"].to_list() == ["acme", "bolt", "lab-new", "lab-old"]
    assert ranked["speakers_add"][:2].to_list() == pytest.approx([32 / layouts.WORDS, 0])
    formatting = table(results, "formatting").filter(pl.col("formatting_errors") != 0)
    assert formatting.select("system", "formatting_errors").rows() == [("acme", 1)]
    page = (results / "report.html").read_text()
    assert "acme has the lowest speaker-agnostic" in page and "bolt has the lowest cpWER" in page
    assert "100% of the errors of acme" in page


@pytest.mark.slow
def test_systems_that_add_a_suffix_and_lack_calls(tmp_path):
    ranked = ranking_checked_by_jiwer(study_of(layouts.consultations(tmp_path / "calls")))
    assert ranked.select("system", "errors", "calls").rows() == [
        ("part", 2, 2),
        ("whole-2.5", 4, 2),
    ]


@pytest.mark.slow
def test_a_studys_language_reaches_its_tables_exports_and_report(tmp_path):
    folder = layouts.write(
        tmp_path / "calls", {"ref/1.txt": "天气很好。", "acme/1.txt": "天汽很好"}
    )
    assert "language: zh" in (study_of(folder) / "report.html").read_text()
    results = study_of(folder, "language: zh\n")
    for name in ("wer", "wer_by_call", "ranking", "worst_turns"):
        rows = table(results, name).select("errors", "words", "unit").rows()
        assert set(rows) == {(1, 4, "character")}
    assert scored_text(results, "acme") == {"1": "天 汽 很 好"}
    page = (results / "report.html").read_text()
    assert "character error rate (CER) of 25.0%" in page and "no language is given" not in page


@pytest.mark.slow
def test_earnings21(public_data, tmp_path):
    zipfile.ZipFile(public_data("earnings21/earnings21.zip")).extractall(tmp_path / "calls")
    results = study_of(tmp_path / "calls")
    assert len(ranked := ranking_checked_by_jiwer(results)) == 7
    sectors = table(results, "groups").filter(by="sector")
    assert (sectors["wer_low"].is_null() == (sectors["calls"] == 1)).all()
    totals = sectors.group_by("system").agg(pl.sum("words"))
    assert totals["words"].to_list() == ranked["words"].to_list()
    assert table(results, "term_classes").filter(pl.col("class") == "PERSON")["wer"].count() == 7


@pytest.mark.slow
@pytest.mark.parametrize("as_published", [False, True])
def test_primock57(public_data, tmp_path, as_published):
    """Under their published names, the first three systems stand for all."""
    zipfile.ZipFile(public_data("primock57/primock57.zip")).extractall(folder := tmp_path / "calls")
    systems = sorted(folder.glob("systems/*"))
    if as_published:
        for system in systems[3:]:
            system.rename(tmp_path / system.name)
        for file in list(folder.glob("systems/*/*.txt")):
            file.rename(file.with_stem(f"{file.stem}_conversation_transcript"))
    ranked = ranking_checked_by_jiwer(study_of(folder))
    expected = systems[:3] if as_published else systems
    assert sorted(ranked["system"]) == sorted(system.name for system in expected)
    assert ranked["calls"][0] >= 32
