"""Quality estimation from text alone, on simulated errors that jiwer counts."""

import json
import sys

import jiwer
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import balanced_accuracy_score
from support import turns_of
from talkprint import cli
from talkprint.config import QualitySettings
from talkprint.consensus.files import read_systems
from talkprint.errors import UserError
from talkprint.quality.features.consensus import backchannel_shares
from talkprint.quality.files import text_estimators_file
from talkprint.quality.stand_in import Passage
from talkprint.quality.text_command import judge_texts
from talkprint.quality.text_examples import TextExamples, share_turns
from talkprint.quality.text_quality import TextEstimator, TextEstimators
from talkprint.text.normalize import words
from vendors import RATES, simulate


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A folder with four vendors' transcripts and their estimator, and what was said."""
    root = tmp_path_factory.mktemp("vendors")
    systems, said = simulate(root, shared=0)
    examples = TextExamples.of(read_systems(systems), "none", None, whole_turns=True)
    fitted = TextEstimator.on_stand_in(examples, examples.table, QualitySettings(max_turns=400), 0)
    saved = {"study": "s", "synthetic": True, "normalizer": "none", "language": None}
    TextEstimators(**saved, fitted=[fitted]).write(text_estimators_file(root))
    return root, systems, said


def test_good_turns_are_told_from_bad_with_no_reference(study, monkeypatch, capsys):
    root, systems, said = study
    arguments = ["talkprint", "quality", "--study", root, "--text", *systems, "--json"]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main()
    printed = json.loads(capsys.readouterr().out)
    turns = pl.DataFrame(printed["turns"])
    wer = np.array([jiwer.wer(said[t["call"]][t["position"]], t["text"]) for t in printed["turns"]])
    for tau, column in ((0.05, "label"), (0.4, "label_at_0.4")):
        assert balanced_accuracy_score(wer <= tau, turns[column] == "good") > 0.85
    assert len(turns) == 4 * 120 and turns["expected_wer"].is_sorted(descending=True)
    assert [row["name"] for row in printed["systems"]] == list(RATES)
    assert printed["systems"][0]["estimated_wer_low"] is None
    assert len(printed["notes"]) == 1 and "stand-in" in printed["notes"][0]


def test_an_estimator_far_from_its_training_data_says_so(study, tmp_path):
    def notes(folder, rates):
        systems, _ = simulate(tmp_path / folder, ("a", "b"), 25, 0, rates)
        return judge_texts(systems, study[0], "bolt").as_text()

    assert "unlike those" not in notes("same", RATES)
    assert "unlike those" in notes("far", dict.fromkeys(RATES, 0.9))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"tau": 5}, "fraction below 1"),
        ({"tau": 0.3}, "has labels for 0.05, 0.4"),
        ({"system": "acne"}, "acme"),
    ],
)
def test_bad_options_are_refused(study, options, expected):
    with pytest.raises(UserError, match=expected):
        judge_texts(study[1], study[0], **options)


@pytest.mark.parametrize("text", ["", "yes"])
def test_too_little_text_is_refused(tmp_path, text):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(text)
    with pytest.raises(UserError, match=r"too little text|no words"):
        judge_texts(sorted(tmp_path.iterdir()))


def test_a_stand_in_sides_with_a_minority_as_often_as_the_vote_says():
    passage = Passage(np.array([[1, 1, 2, 0]]), np.array([[0.7, 0.7, 0.2, 0.1]]), [], 0)
    rng = np.random.default_rng(0)
    drawn = np.bincount([passage.draw(rng)[0] for _ in range(2000)]) / 2000
    assert drawn == pytest.approx([0.1, 0.7, 0.2], abs=0.03)


def test_backchannels_are_found_without_a_list():
    passages = [["ja ja das ist gut", "Ja. Ja, das ist gut."], ["Das ist ja gut."]]
    assert backchannel_shares(passages, words) == {"ja": 2 / (3 + 3)}


def test_turns_are_kept_only_if_all_systems_have_the_same():
    two = turns_of(("c", "A", "a b"), ("c", "B", "c d"), ("d", "A", "e"))
    one = turns_of(("c", "A", "a b c d"), ("x", "A", ""), ("d", "A", "e"))
    assert share_turns({"x": two, "y": two}) and not share_turns({"x": two, "y": one})


def test_passages_get_their_own_part_of_the_reference():
    said = [f"w{n}" for n in range(30)]
    systems = {name: turns_of(("c", "A", " ".join(said))) for name in "xy"}
    systems["z"] = turns_of(("c", "A", " ".join(said[:-3])))
    examples = TextExamples.of(systems, "none", None, whole_turns=False)
    reference = turns_of(("c", "A", " ".join(["other", *said[1:]])))
    errors = examples.table.hstack(examples.true_errors(reference, str.split))
    assert errors.filter(system="z").select("errors", "words").rows() == [(1, 15), (3, 15)]
    half = turns_of(("c", "A", " ".join(said[:15])), ("c", "B", None))
    assert examples.true_errors(half, str.split)["errors"].is_null().all()
