import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neural_network import MLPClassifier
from talkprint.attribution.evaluation import Evaluation
from talkprint.attribution.models.pangrams import Pangrams
from talkprint.attribution.probes import load_probes, probe_sample, save_probes, train_probes
from talkprint.attribution.probes.mlp import MlpProber
from talkprint.attribution.probes.pan import best_thresholds, pan_scores, rescale
from talkprint.attribution.probes.testing import relies_on_topic, topic_rows
from talkprint.attribution.trials import all_pairs, codes, numbered
from talkprint.attribution.vectors import Vectors
from talkprint.pretrained.batches import padded_batches
from talkprint.stats import Estimate, Resampling

TEXTS = st.lists(
    st.text("abC ", min_size=8, max_size=40).map(lambda t: f"abab{t}"), min_size=2, max_size=5
)


@given(TEXTS, TEXTS)
def test_pangrams_matches_scikit_learn(train, test):
    peer = TfidfVectorizer(analyzer="char", ngram_range=(4, 4), max_features=3000).fit(train)
    actual = Pangrams().embed([[text] for text in test], [[text] for text in train], "").values
    assert cosine_similarity(actual) == pytest.approx(
        cosine_similarity(peer.transform(test)), abs=1e-5
    )


def test_cosines_across_blocks_match_scikit_learn():
    rng = np.random.default_rng(0)
    values, (first, second) = rng.normal(size=(1200, 5)), rng.integers(0, 1200, (2, 3000))
    found = Vectors(np.arange(1200), values).cosines(
        pl.DataFrame({"first": first, "second": second})
    )
    assert found == pytest.approx(cosine_similarity(values)[first, second])


@given(st.lists(st.integers(1, 50)))
def test_batches_hold_everything_once_within_the_budget(sizes):
    sizes = np.array(sizes, np.int64)
    found = list(padded_batches(sizes, 100))
    assert sorted(index for batch in found for index in batch) == list(range(len(sizes)))
    assert all(len(batch) * sizes[batch].max() <= 100 for batch in found)


def pan_score(scores, same):
    yes, no = scores > 0.5, scores < 0.5
    hits, false_alarms, misses = (yes & same).sum(), (yes & ~same).sum(), (no & same).sum()
    undecided = (scores == 0.5).sum()
    c_at_1 = (hits + (no & ~same).sum()) * (1 + undecided / len(same)) / len(same)
    f_half = 1.25 * hits / (1.25 * hits + 0.25 * (misses + undecided) + false_alarms)
    f_one = 2 * hits / max(2 * hits + false_alarms + misses, 1)
    brier = np.square(scores - same).mean()
    return np.mean([roc_auc_score(same, scores), c_at_1, f_half, f_one, 1 - brier])


@pytest.mark.parametrize("decimals", [1, 2, 9])  # few make ties, and cosines on the thresholds
def test_pans_scores_at_once_are_those_of_each_rescaling(decimals):
    rng = np.random.default_rng(0)
    same = rng.random(60) < 0.4
    cosines = rng.normal(0.4 + 0.2 * same, 0.3).clip(0, 1).round(decimals)
    low, high = np.array([(0.01, 0.02), (0.01, 0.98), (0.3, 0.6), (0.45, 0.46), (0.97, 0.98)]).T
    expected = [pan_score(rescale(cosines, *pair), same) for pair in zip(low, high, strict=True)]
    assert pan_scores(cosines, same, low, high) == pytest.approx(expected)


def test_pans_overall_score_by_hand():
    scores, same = np.array([0.9, 0.5, 0.6, 0.1]), np.array([True, True, False, False])
    auc, c_at_1, f_half, f_one, brier = 3 / 4, 2.5 / 4, 1.25 / 2.5, 2 / 3, 1 - 0.63 / 4
    assert pan_score(scores, same) == pytest.approx(np.mean([auc, c_at_1, f_half, f_one, brier]))


def test_pans_thresholds_separate_what_can_be_separated():
    cosines, same = np.array([0.1, 0.2, 0.3, 0.35, 0.4, 0.45]), np.arange(6) > 2
    assert ((rescale(cosines, *best_thresholds(cosines, same)) > 0.5) == same).all()


@pytest.fixture(scope="module")
def sides_and_trials():
    rng = np.random.default_rng(0)
    sides = numbered(
        pl.DataFrame(
            {
                "call": f"{split}{call}",
                "side": side,
                "speaker": f"{split}{speaker}",
                "topic": str(call % 4),
                "split": split,
            }
            for split in ("train", "test")
            for call in range(60)
            for side, speaker in zip("AB", rng.choice(20, 2, replace=False), strict=True)
        )
    )
    return sides, all_pairs(sides, 10**6, 0)


def test_a_saved_probe_scores_as_scikit_learns_own_network(sides_and_trials, tmp_path):
    sides, trials = sides_and_trials
    values = np.random.default_rng(0).normal(size=(len(sides), 4))
    prober, train = (
        MlpProber(Vectors(np.arange(len(sides)), values), 30),
        probe_sample(trials, 100, 0),
    )
    save_probes({"base": prober.fit(train)}, tmp_path / "p.npz")
    joined = np.hstack([values[train["first"]], values[train["second"]]])
    with pytest.warns(match="converged"):
        peer = MLPClassifier(max_iter=30, random_state=1).fit(joined, train["label"])
    actual = prober.score(load_probes(tmp_path / "p.npz")[0]["base"], train)
    assert actual + peer.intercepts_[1] == pytest.approx(logit(peer.predict_proba(joined)[:, 1]))


@pytest.mark.parametrize(("signal", "flagged"), [("topic", True), ("speaker", False)])
def test_a_probe_is_flagged_when_it_reads_topics(sides_and_trials, signal, flagged):
    sides, trials = sides_and_trials
    rng, group = np.random.default_rng(0), codes(sides[signal])
    values = rng.normal(size=(group.max() + 1, 3))[group] + rng.normal(0, 0.05, (len(sides), 3))
    prober = MlpProber(Vectors(np.arange(len(sides)), values), 200)
    probes = train_probes(prober, probe_sample(trials.filter(difficulty="hard"), 400, 0), 5)
    evaluation = Evaluation(trials.filter(split="test"), sides, Resampling(100), 5)
    hard = next(
        row for row in topic_rows(prober, probes, evaluation) if row["difficulty"] == "hard"
    )
    assert hard["auc"] > 0.7
    assert hard["flagged"] is flagged


@pytest.mark.parametrize(
    ("auc", "topic_free", "flagged"), [(0.9, 0.6, True), (0.9, 0.82, False), (0.53, 0.5, False)]
)
def test_a_flag_needs_most_of_the_margin_over_chance_to_be_lost(auc, topic_free, flagged):
    certain = (Estimate(np.full(50, value)) for value in (auc, topic_free))
    assert relies_on_topic(*certain) is flagged
