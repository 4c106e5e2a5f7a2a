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
    assert (set(floor["model"]), set(floor["auc"])) == ({"pangrams", "sbert", "idiolect"}, {0.5})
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


def test_quality_estimation_on_speechocean762(public_data, tmp_path):
    """This takes about three CPU hours."""
    corpus = f"corpus={{path: '{public_data('speechocean762')}'}}"
    config = ROOT / "config/speechocean762.yaml"
    shell([TALKPRINT, "run", "--configfile", config, "--config", corpus], tmp_path)
    tables = tmp_path / "results/speechocean762/tables"
    table = pl.read_csv(tables / "quality.csv")
    stacking = table.filter(system="whisper-base", condition="homogeneous", method="stacking")
    least = {"black-box": (0.72, 0.68), "agreement": (0.79, 0.83), "everything": (0.84, 0.86)}
    for features, floors in least.items():
        found = stacking.filter(features=features).sort("tau")["balanced_accuracy"]
        assert (found >= pl.Series(floors)).all()
    means = dict(table.group_by("method").agg(pl.mean("balanced_accuracy")).rows())
    assert means["stacking"] >= means["cv-best"]
    estimates = pl.read_csv(tables / "estimated_wer.csv")
    assert (estimates["estimated_wer"] - estimates["true_wer"]).abs().max() < 0.03
