"""Fitting, testing and storing estimators, on synthetic turns whose errors follow one feature."""

import base64
import io
import json
import zlib

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.metrics import balanced_accuracy_score
from talkprint.config import QualitySettings
from talkprint.errors import UserError
from talkprint.quality import learners
from talkprint.quality.estimator import SystemEstimators
from talkprint.quality.evaluation import BASE_METHODS, METHODS, evaluate
from talkprint.quality.fitting import fit
from talkprint.quality.word_model import WordModel
from talkprint.stats import Resampling

QUICK = QualitySettings(draws=1, search=1, tau=[0.2])


@pytest.fixture(autouse=True, scope="module")
def small_forests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learners, "TREES", 8)
        patch.setattr(learners, "SUBSAMPLES", 12)
        yield


def synthetic(size, seed, harder=0.0):
    """`fit.loss` decides the errors, `asr.score` hints at them, and the rest is noise."""
    rng = np.random.default_rng(seed)
    difficulty, length = rng.normal(harder, size=size), rng.integers(8, 20, size)
    errors = rng.binomial(length, 1 / (1 + np.exp(1.8 - 1.5 * difficulty)))
    return pl.DataFrame(
        {f"hybrid.noise_{n}": rng.normal(size=size) for n in range(8)}
        | {"fit.loss": difficulty, "asr.score": rng.normal(difficulty)}
        | {"textual.words": length, "heard_words": length, "signal.duration": length / 3}
        | {"unit": [f"{seed}-{n // 10}" for n in range(size)], "tags": [[1, 2]] * size}
        | {"errors": errors, "words": length, "wer": errors / length}
    )


def accuracies(train, test, settings=QUICK):
    outcome = evaluate(train, test, settings, Resampling(50), "")
    scores = {(row["features"], row["method"]): row["balanced_accuracy"] for row in outcome.scores}
    return scores, outcome


@pytest.fixture(scope="module")
def estimator():
    return fit(synthetic(600, 1), "everything", QUICK.model_copy(update={"search": 2}), 0)


@pytest.mark.parametrize("method", BASE_METHODS)
def test_stored_models_predict_as_scikit_learn_does(method):
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 150, 6)).astype(np.float32)
    target, classifies = x[:, 0] * x[:, 1] + x[:, 2], method in learners.CLASSIFIERS
    learner = (learners.REGRESSORS | learners.CLASSIFIERS)[method]
    model = learner.make(0, 6, **learner.defaults).fit(x, target > 0.5 if classifies else target)
    if method.startswith("xt"):
        kind = ExtraTreesClassifier if classifies else ExtraTreesRegressor
        peer = kind(learners.TREES, random_state=0, **learner.defaults)
        peer.fit(x, target > 0.5 if classifies else target)
        expected = peer.predict_proba(new)[:, 1] - 0.5 if classifies else peer.predict(new)
    else:
        expected = model.decision_function(new) if classifies else model.predict(new)
    assert learner.export(model).predict(new) == pytest.approx(expected, abs=1e-4)


def test_each_feature_set_does_as_well_as_its_features_allow():
    test = synthetic(1500, 2)
    scores, outcome = accuracies(synthetic(400, 1), test)
    assert 0.44 < scores["black-box", "stacking"] < 0.56
    assert 0.65 < scores["all", "stacking"] < 0.8 < scores["agreement", "stacking"]
    assert scores["agreement", "oracle"] >= max(scores["agreement", m] for m in BASE_METHODS)
    assert scores["agreement", "majority"] == 0.5
    predicted_good = outcome.estimators["all"].predict(test).scores[0.2]["stacking"] > 0
    peer = balanced_accuracy_score(test["wer"] <= 0.2, predicted_good)
    assert scores["all", "stacking"] == pytest.approx(peer)
    kept = {
        r["feature"] for r in outcome.selected if r["features"] == "agreement" and r["selected"]
    }
    assert "loss" in kept
    caught = {(row["features"], row["read"]): row["caught"] for row in outcome.curve}
    assert caught["black-box", 0.2] < 0.3 < 0.45 < caught["agreement", 0.2] <= caught["oracle", 0.2]


def test_the_word_model_finds_the_wrong_words_and_counts_them():
    rng = np.random.default_rng(0)
    losses = [rng.normal(size=length) for length in [0, *rng.integers(1, 12, 400)]]
    probabilities = [1 / (1 + np.exp(2 - 2 * loss)) for loss in losses]
    turns = pl.DataFrame(
        {
            "textual.words": list(map(len, losses)),
            "word:fit.loss": pl.Series([loss.tolist() for loss in losses], dtype=pl.List(float)),
            "wrong_words": pl.Series(
                [(rng.random(len(c)) < c).tolist() for c in probabilities], dtype=pl.List(bool)
            ),
        }
    )
    model, held_out = WordModel.fit(
        turns, ["word:fit.loss"], ["textual.words"], np.array_split(np.arange(401), 5)
    )
    true = np.array([1, *(probability.mean() for probability in probabilities[1:])])
    for described in (held_out, model.add_features(turns)):
        assert np.abs(described["words.wrong_share"].to_numpy() - true).mean() < 0.03


def test_with_shuffled_labels_only_the_oracle_beats_chance():
    labels = pl.col("errors", "words", "wer").shuffle(3)
    scores, _ = accuracies(*(synthetic(n, n).with_columns(labels) for n in (300, 2000)))
    for (_, method), score in scores.items():
        assert score > 0.55 if method == "oracle" else abs(score - 0.5) < 0.04


def test_the_test_turns_do_not_reach_the_fit():
    train = synthetic(60, 1)
    first, second = (accuracies(train, synthetic(80, n, harder=n))[1].estimators for n in (0, 1))
    assert first["everything"].model_dump_json() == second["everything"].model_dump_json()


def test_an_estimator_needs_nothing_that_comes_from_the_reference(estimator):
    test = synthetic(50, 2)
    blind = estimator.predict(test.drop("errors", "words", "wer"))
    assert (blind.expected_wer == estimator.predict(test).expected_wer).all()


def test_a_class_with_too_few_examples_is_named_and_gets_no_figure():
    train = synthetic(60, 1).with_columns(
        wer=pl.when(pl.int_range(60) < 3).then(0.0).otherwise(0.5)
    )
    scores, outcome = accuracies(train, synthetic(80, 2))
    assert len(scores) == 4 * len(METHODS) and set(scores.values()) == {None}
    assert {row["note"] for row in outcome.scores} == {
        "too few good train turns: 3 of the 10 needed"
    }


def test_probabilities_are_calibrated(estimator):
    test = synthetic(6000, 2)
    probability, good = estimator.predict(test).p_good[0.2], test["wer"].to_numpy() <= 0.2
    for low in (0, 0.25, 0.5, 0.75):
        among = (low <= probability) & (probability < low + 0.25)
        assert good[among].mean() == pytest.approx(probability[among].mean(), abs=0.08)


@pytest.mark.parametrize("harder", [-0.5, 0, 0.7])
def test_the_estimated_wer_follows_the_true_one(estimator, harder):
    test = synthetic(1500, 2, harder)
    found = estimator.totals.pooled_wer(test, estimator.predict(test).predicted_wer)
    true = test["errors"].sum() / test["words"].sum()
    assert found["estimated_wer"] == pytest.approx(true, abs=0.04)  # which runs from 0.14 to 0.36
    if not harder:  # the interval is for speech like that trained on
        assert found["estimated_wer_low"] < true < found["estimated_wer_high"] < true + 0.03


def test_a_loop_is_the_worst_turn_and_its_words_count_as_errors(estimator):
    easy = synthetic(2, 2).with_columns(pl.lit(-2.0).alias("fit.loss"), heard_words=10)
    turns = easy.with_columns(pl.Series("textual.words", [10, 200]))
    predictions = estimator.predict(turns)
    normal, loop = predictions.expected_wer
    assert normal < 0.2 and loop == 1
    assert estimator.totals.pooled_wer(turns, predictions.predicted_wer)["estimated_wer"] > 5


def test_a_saved_estimator_gives_the_same_answers(estimator, tmp_path):
    SystemEstimators(estimators={"everything": estimator}).write(tmp_path / "saved.json")
    test, saved = synthetic(50, 2), SystemEstimators.read(tmp_path / "saved.json")
    assert (
        saved.best_for(test).predict(test).expected_wer == estimator.predict(test).expected_wer
    ).all()
    assert saved.best_for(test.drop("asr.score")) is None


def test_loading_refuses_pickles_and_later_formats(estimator, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(buffer := io.BytesIO(), np.array([Trap()]), allow_pickle=True)
    values = json.loads(SystemEstimators(estimators={"all": estimator}).model_dump_json())
    trap = base64.b64encode(zlib.compress(buffer.getvalue())).decode()
    values["estimators"]["all"]["scaling"]["knots"] = trap
    for change, message in (({}, "is damaged"), ({"format": 2}, "Upgrade talkprint")):
        (tmp_path / "saved.json").write_text(json.dumps(values | change))
        with pytest.raises(UserError, match=message):
            SystemEstimators.read(tmp_path / "saved.json")
    assert not (tmp_path / "ran").exists()
