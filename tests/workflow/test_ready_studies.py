import polars as pl
import pytest
from support import ROOT, TALKPRINT, shell

pytestmark = pytest.mark.slow


def test_the_demo_runs_every_experiment(tmp_path):
    shell([TALKPRINT], tmp_path)
    tables = {path.stem: pl.read_csv(path) for path in tmp_path.glob("results/demo/tables/*.csv")}
    assert all(table["data"].str.starts_with("synthetic").all() for table in tables.values())
    for name in ("attribution", "probing", "generalization", "control"):
        assert tables[name]["auc"].null_count() == 0, name
    assert tables["quality"]["balanced_accuracy"].count() and len(tables["review"]) == 2 * 12
    floor = tables["attribution"].filter(variant="r-t50-u10")
    assert (set(floor["model"]), set(floor["auc"])) == ({"pangrams", "sbert"}, {0.5})
    assert "Synthetic data" in (tmp_path / "results/demo/report.html").read_text()
    assert "Nothing to be done" in shell([TALKPRINT], tmp_path)


def test_packed_whisper_on_harper_valley(public_data, tmp_path):
    overrides = f"corpus={{path: '{public_data('harper-valley')}'}}", "experiments=[wer]"
    shell(
        [
            TALKPRINT,
            "run",
            "--configfile",
            ROOT / "config/harper-valley.yaml",
            "--config",
            *overrides,
        ],
        tmp_path,
    )
    rates = pl.read_csv(tmp_path / "results/harper-valley/tables/wer.csv")
    packed = rates.row(by_predicate=pl.col("system") == "whisper-base", named=True)
    assert packed["cpwer"] <= 0.22 and abs(packed["turn_wer"] - packed["cpwer"]) <= 0.03
    assert rates["cpwer"].count() == 3
