"""A study with an anonymised copy, on the demo's script with introductions added."""

import re
import stat

import polars as pl
import pytest
from support import Study, scripted_turns

pytestmark = pytest.mark.slow
INTRODUCTION = "my name is patricia okafor and my number is four one five five five oh one nine"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    copy = {"backend": "anonymized", "of": "reference", "level": "style", "key": "key.csv"}
    made = Study(
        tmp_path_factory.mktemp("copy"),
        systems={"shareable": copy},
        models=["idiolect", "pangrams"],
        experiments=["probing"],
        report={"quotes": False},
    )
    opens = pl.int_range(pl.len()).over("call") == 0
    scripted_turns().with_columns(
        call="case-" + pl.col("call"),
        speaker="person-" + pl.col("speaker"),
        text=pl.when(opens).then(pl.lit(INTRODUCTION)).otherwise("text"),
    ).write_csv(made.folder / "turns.csv")
    made.output = made.run()
    return made


def test_no_name_or_id_is_in_the_copy_the_logs_or_the_report(study):
    (copy,) = (file for file in (study.results / "share").rglob("*") if file.is_file())
    files = [copy, study.results / "report.html", *(study.results / "logs").rglob("*.log")]
    texts = [study.output, *(re.sub(r"base64,[\w+/=]+", "", file.read_text()) for file in files)]
    assert not re.search(
        "patricia|okafor|five five five oh one|case-demo|person-", "\n".join(texts), re.I
    )
    assert len(pl.read_csv(copy)) == len(scripted_turns())
    assert not list((study.results / "exports").rglob("shareable*"))
    key = study.folder / "key.csv"
    assert "patricia okafor" in key.read_text() and stat.S_IMODE(key.stat().st_mode) == 0o600


def test_the_copy_is_attacked_and_has_no_error_rate(study):
    risk, linkage = study.table("copy_risk").filter(method="fitted"), study.table("linkage")
    for system, top1 in risk.select("system", "top1").iter_rows():
        own = linkage.filter(tested_on=system, enrolled_on=system, match="other-calls")
        assert top1 == pytest.approx(own["top1"].item())
    assert {"cosine", "base probe"} <= set(study.table("copy_risk")["method"])
    assert set(risk["system"]) == {"reference", "shareable"}
    assert study.table("copy_usefulness").filter(measure="negations kept")["value"].item() == 1
    assert not (study.results / "tables/wer.csv").exists()


def test_the_report_opens_with_the_copy_and_says_what_measuring_would_take(study):
    opening = (study.results / "report.html").read_text().partition("<main>")[2]
    opening = opening.partition("</section>")[0]
    assert "Before and after anonymising" in opening and "Voices are not hidden" in opening
    assert "This corpus is too small" in opening and "at least 10 test speakers" in opening
    assert re.search(r"It replaces [\d,]+ spans, and leaves (none in doubt|\d+ doubtful)", opening)


def test_a_study_of_copies_leads_with_their_tables_and_asks_nothing_of_recognisers(study):
    page = (study.results / "report.html").read_text()
    assert "1 anonymised copy" in page and "This study cannot say" not in page
    assert page.index("What each copy keeps") < page.index("<h2>The evidence")
