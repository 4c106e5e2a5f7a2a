"""Models and probes that a release saved must still load, and give the same scores.

eee81d6 fitted the files in saved_by_release/, and f4e2c7c those in saved_by_second_release/, on
synthetic text. Each computed its expected.json. Do not regenerate them with newer code.
"""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from talkprint.attribution.idiolect.features import Speech
from talkprint.attribution.idiolect.model import Idiolect, model_file
from talkprint.attribution.probes import load_probes
from talkprint.attribution.probes.mlp import MlpProber
from talkprint.attribution.probes.pan import PanProber
from talkprint.attribution.vectors import Vectors
from talkprint.cli.compare import Source, compare

STUDY = Path(__file__).with_name("saved_by_release")
EXPECTED = json.loads((STUDY / "expected.json").read_bytes())
SECOND_STUDY = STUDY.with_name("saved_by_second_release")
SIDES = dict(enumerate(EXPECTED["sides"]))
TRIALS = pl.DataFrame(list(combinations(SIDES, 2)), ["first", "second"], orient="row")


def letter_vectors():
    """Return a stand-in for a neural model's vectors: counts of three letters."""
    counts = [[" ".join(side).count(letter) for letter in "eow"] for side in SIDES.values()]
    return Vectors.of(SIDES, np.array(counts) / 10)


def test_an_idiolect_model_gives_the_same_scores():
    model = Idiolect.read(model_file(STUDY, "reference", "plain"))
    scores = model.score_trials({n: Speech.of(side) for n, side in SIDES.items()}, TRIALS)
    assert scores == pytest.approx(EXPECTED["scores"]["idiolect"], abs=2e-4)  # rounded to 1e-4


def test_compare_gives_the_same_ratio_and_evidence(tmp_path):
    for n, name in enumerate("ab"):
        (tmp_path / f"{name}.txt").write_text("\n".join(SIDES[n]))
    verdict = compare(STUDY, *(Source(name, tmp_path / f"{name}.txt") for name in "ab"))
    actual, expected = json.loads(verdict.as_json()), EXPECTED["compare"]
    assert actual["log10_lr"] == pytest.approx(expected["log10_lr"], abs=2e-3)  # rounded to 1e-3
    assert (actual["words"], actual["error_rates"]) == (expected["words"], expected["error_rates"])
    for key in ("for_one_speaker", "for_two_speakers"):
        assert actual[key] == [pytest.approx(habit, abs=2e-3) for habit in expected[key]]


@pytest.mark.parametrize(
    "case",
    json.loads((SECOND_STUDY / "expected.json").read_bytes()),
    ids=["usual", "unusual", "with a background"],
)
def test_compare_shrinks_and_adapts_as_the_second_release_did(case, tmp_path):
    (tmp_path / "others").mkdir()
    others = {f"others/{n:02}": text for n, text in enumerate(case["background"])}
    for name, text in (others | {"a": case["a"], "b": case["b"]}).items():
        (tmp_path / f"{name}.txt").write_text(text)
    sources = (Source(name, tmp_path / f"{name}.txt") for name in "ab")
    verdict = compare(SECOND_STUDY, *sources, background=tmp_path / "others" if others else None)
    for key in ("log10_lr", "trust", "adapted_to"):
        assert getattr(verdict, key) == pytest.approx(case[key], abs=2e-3)


@pytest.mark.parametrize("model", ["mlp", "pangrams"])
def test_a_probe_gives_the_same_scores(model):
    probes, metadata = load_probes(STUDY / "probes" / f"{model}.npz")
    prober = MlpProber(letter_vectors()) if model == "mlp" else PanProber(SIDES)
    assert (metadata["system"], metadata["model"]) == ("reference", model)
    assert prober.score(probes["base"], TRIALS) == pytest.approx(EXPECTED["scores"][model])
