"""idiolect away from its training text, on synthetic speakers who each favour a few words."""

import json
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from talkprint.asr.backends.simulated import VOCABULARY
from talkprint.attribution.evaluation import Evaluation
from talkprint.attribution.idiolect import adaptation, assessment
from talkprint.attribution.idiolect.assessment import cllr_costs
from talkprint.attribution.idiolect.files import model_file
from talkprint.attribution.idiolect.fitting import fit, training_set
from talkprint.attribution.idiolect.model import Idiolect, speech_by_side
from talkprint.attribution.idiolect.neighbours import coherence, normalised
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.space import unit
from talkprint.attribution.idiolect.speech import Speech
from talkprint.attribution.idiolect.split_sides import split_side_rates
from talkprint.attribution.trials import all_pairs, numbered
from talkprint.cli.compare import Source, compare
from talkprint.config import Settings
from talkprint.errors import UserError
from talkprint.planning.idiolect import IdiolectPlan
from talkprint.stats import Resampling
from talkprint.steps.attribution import EvaluationSettings
from talkprint.steps.idiolect import score_idiolect
from talkprint.storage.tables import read_table, write_table

WORDS = np.array([*[word for word in VOCABULARY if word.isalpha()][:100], "um"])
HOME = np.array([1.0] * 80 + [0.0] * 20 + [4.0])  # how often each kind of talk uses each word
AWAY = np.append(np.random.default_rng(1).lognormal(0, 0.8, 100), 4)


def turns_by(speaker, call, talk=HOME, spread=0.35):
    rates = talk * np.random.default_rng(speaker).lognormal(0, spread, len(WORDS))
    rng = np.random.default_rng([speaker, call])
    words = rng.choice(WORDS, (40, 14), p=rates / rates.sum())
    return [" ".join(turn[: rng.integers(1, 15)]) for turn in words]


def corpus(speakers, talk=HOME, spread=0.35):
    """Return the turns and sides of four calls by each two speakers."""
    turns = pl.DataFrame(
        {"call": f"{who // 2}-{call}", "side": "AB"[who % 2], "position": 2 * n + who % 2}
        | {"text": text, "speaker": str(who), "topic": str(call), "split": "test"}
        for who in speakers
        for call in range(4)
        for n, text in enumerate(turns_by(who, call, talk, spread))
    )
    return turns, numbered(turns.unique(["call", "side"]))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    fit(training_set(*corpus(range(24)), 0, 0)).write(model_file(folder, "reference", "plain"))
    return folder


@pytest.fixture(scope="module")
def model(study):
    return Idiolect.read(model_file(study, "reference", "plain"))


def sides_of(talk, speakers=range(100, 130)):
    return [Speech.of(turns_by(who, call, talk)) for who in speakers for call in range(4)]


def all_ratios(scorer, sides):
    points, pairs = scorer.embed(sides), np.triu_indices(len(sides), 1)
    return scorer.score_pairs(points, points)[pairs], pairs[0] // 4 == pairs[1] // 4


def cllr(ratios, same):
    bits = cllr_costs(ratios, same)
    return (bits[same].mean() + bits[~same].mean()) / 2


def test_another_kind_of_talk_is_adapted_to_or_else_distrusted(model):
    sides = sides_of(AWAY)
    adapted, unadapted = Scorer.of(model, sides), Scorer.of(model, sides, adapts=False)
    (after, same), (before, _) = all_ratios(adapted, sides), all_ratios(unadapted, sides)
    assert roc_auc_score(same, after) > roc_auc_score(same, before) + 0.02
    assert cllr(model.calibration.bounded(before), same) > 1.5
    assert cllr(unadapted.ratios(before), same) < 1.01
    assert cllr(adapted.ratios(after), same) < 0.7


def test_a_few_sides_of_the_usual_talk_leave_the_model_alone(model):
    scorer = Scorer.of(model, sides_of(HOME, range(100, 108)))
    assert not scorer.adapted and scorer.trust > 0.99


def test_more_sides_than_can_be_linked_adapt_only_to_another_kind_of_talk(model, monkeypatch):
    usual, other = (sides_of(talk) for talk in (HOME, AWAY))
    monkeypatch.setattr(adaptation, "AMPLE_BACKGROUND", len(usual))
    assert Scorer.of(model, usual).adapted
    monkeypatch.setattr(adaptation, "CANDIDATES", len(usual) - 1)
    assert not Scorer.of(model, usual).adapted and Scorer.of(model, other).adapted


def test_shuffling_the_test_labels_changes_no_score(study, tmp_path):
    turns, sides = corpus(range(100, 110), AWAY)
    write_table(turns, tmp_path / "turns")

    def scores(labelled):
        trials = all_pairs(labelled, 10_000, 0)
        write_table(labelled, tmp_path / "sides")
        write_table(trials, tmp_path / "trials")
        inputs = [model_file(study, "reference", "plain")], [tmp_path / "turns"]
        tables = tmp_path / "sides", tmp_path / "trials"
        outputs = (tmp_path / name for name in ("scores", "calibration", "curves", "lengths"))
        score_idiolect(*inputs, *tables, "s", EvaluationSettings(0, 5, Resampling(20)), *outputs)
        assert read_table(tmp_path / "calibration")["adapted"].all()
        scored = trials.with_columns(read_table(tmp_path / "scores"))
        return scored.filter(difficulty="base").sort("first", "second")

    true = scores(sides)
    shuffled = scores(sides.with_columns(pl.col("speaker").shuffle(1), pl.col("topic").shuffle(2)))
    assert not true["label"].equals(shuffled["label"])
    assert true.drop("label").equals(shuffled.drop("label"))


@pytest.mark.parametrize("odd", [[], ["yes"], ["yes " * 300], turns_by(100, 0, AWAY)])
def test_empty_tiny_and_repeated_sides_get_finite_scores(model, odd):
    sides = sides_of(AWAY, range(100, 104)) + [Speech.of(odd)] * 12
    assert np.isfinite(all_ratios(Scorer.of(model, sides), sides)[0]).all()
    alike = [Speech.of(odd)] * 12
    assert len(set(all_ratios(Scorer.of(model, alike), alike)[0].round(4))) == 1


@pytest.fixture
def verdict(study, tmp_path):
    def compare_lines(one, two, **options):
        for name, lines in (("a", one), ("b", two)):
            (tmp_path / f"{name}.txt").write_text("\n".join(lines))
        return compare(study, *(Source(n, tmp_path / f"{n}.txt") for n in "ab"), **options)

    return compare_lines


def test_texts_without_their_fillers_are_noticed_and_their_ratio_shrunk(verdict):
    texts = turns_by(100, 0), turns_by(100, 1)
    assert verdict(*texts).trust > 0.9 and not verdict(*texts).notes
    found = verdict(*([turn.replace("um", "") for turn in text] for text in texts))
    assert found.trust < 0.2 and abs(found.log10_lr) < 0.3
    assert "fewer fillers" in found.as_text() and "shrunk" in found.as_text()
    assert "whole turns" not in found.as_text()


def test_a_shared_jargon_is_no_evidence_for_one_speaker_but_leaves_that_for_two(verdict):
    def in_court(who, call):
        return [*turns_by(who, call), *["the statute your honour"] * 4]

    assert verdict(turns_by(100, 0), turns_by(100, 1)).log10_lr > 0
    assert verdict(in_court(100, 0), in_court(100, 1)).log10_lr == 0
    others = [verdict(in_court(100, 0), in_court(who, 1)) for who in range(101, 107)]
    assert max(found.log10_lr for found in others) <= 0 > min(found.log10_lr for found in others)


def test_sides_whose_halves_agree_only_by_topic_get_modest_ratios(model):
    """Each side favours words of its own, and no speaker has any habit."""
    sides = [Speech.of(turns_by(who, 0, AWAY, spread=0.8)) for who in range(120)]
    costs = []
    for version in (model, model.model_copy(update={"recipe": 2})):  # which knows no coherence
        scores, same = all_ratios(scorer := Scorer.of(version, sides), sides)
        costs.append(cllr(scorer.ratios(scores), same))
    assert costs[0] < 0.8 * costs[1]


def test_coherence_is_high_only_if_the_best_matches_are_one_speakers():
    noise = np.random.default_rng(0).normal(size=(2, 120, 500))
    alone, in_fours = noise[0], noise[0] + noise[1][np.arange(120) // 4]
    low, high = (coherence(normalised(unit(rows), np.ones(120))) for rows in (alone, in_fours))
    assert low < 0.4 and high > 0.9


def test_the_curve_of_lengths_samples_whole_speakers(model, monkeypatch):
    monkeypatch.setattr(assessment, "MAX_TRUNCATED_SIDES", 24)
    turns, sides = corpus(range(100, 120))
    evaluation = Evaluation(all_pairs(sides, 10_000, 0), sides, Resampling(20), 5)
    scorer, speech = Scorer.of(model, [], adapts=False), speech_by_side(turns, sides, 0)
    row = next(assessment.length_rows(scorer, speech, sides, evaluation))
    assert (row["speakers"], row["positives"]) == (6, 6 * 6)  # each has six pairs of four sides


def test_only_a_system_that_asks_to_keep_its_crosstalk_keeps_it(tmp_path):
    files = {"backend": "files", "path": "."}
    systems = {"unset": files} | {way: files | {"crosstalk": way} for way in ("keep", "drop")}
    settings = Settings.model_validate(
        {"study": "s", "corpus": {"format": "demo"}, "systems": systems}
    )
    assert IdiolectPlan(settings, tmp_path, []).keeping_crosstalk == ["keep"]


def test_compare_adapts_to_a_folder_and_leaves_its_own_texts_out(verdict, tmp_path):
    (folder := tmp_path / "background").mkdir()
    for who in range(110, 150):
        (folder / f"call{who}.txt").write_text("\n".join(turns_by(who, 0, AWAY)))
    one, again, other = (turns_by(*side, AWAY) for side in ((100, 0), (100, 1), (101, 0)))
    assert "--background" in verdict(one, other).as_text()
    same, different = (verdict(one, text, background=folder) for text in (again, other))
    assert same.log10_lr > max(different.log10_lr, 0) and not same.doubts
    assert json.loads(same.as_json())["adapted_to"] == 40 and same.for_one_speaker
    (folder / "call100.txt").write_text("\n".join(one))
    assert verdict(one, again, background=folder) == same


def test_a_background_that_is_missing_empty_or_small_says_so(verdict, tmp_path):
    texts, folder = (turns_by(100, 0), turns_by(100, 1)), tmp_path / "background"
    for problem in ("does not exist", "holds no transcripts"):
        with pytest.raises(UserError, match=problem):
            verdict(*texts, background=folder)
        folder.mkdir(exist_ok=True)
    (folder / "call.txt").write_text("\n".join(turns_by(102, 0)))
    found = verdict(*texts, background=folder)
    assert found.log10_lr == verdict(*texts).log10_lr and "not used" in found.as_text()


def test_a_habit_that_the_recogniser_mishears_loses_its_weight():
    turns, sides = corpus(range(24))
    rng = random.Random(0)
    heard = [" ".join(w for w in text.split() if w != "um") for text in turns["text"]]
    heard = [f"{text} um" if rng.random() < 0.3 else text for text in heard]

    def weight(paired):
        space = fit(training_set(turns, sides, 0, 0, paired=paired), calibrated=False).space
        habits = [space.vocabulary.describe(n) for n in range(len(space.scales))]
        return space.scales[habits.index('"um"')] / space.scales.mean()

    assert weight(turns.with_columns(text=pl.Series(heard))) < 0.75 * weight(None)


def test_split_sides_find_distinct_speakers_and_only_those():
    def rates(speakers, spread):
        turns = corpus(speakers, spread=spread)[0].filter(pl.col("topic") == "0")
        return split_side_rates(turns, None, True, Resampling(50))

    distinct, alike = rates(range(60), 0.8), rates(range(60), 0)
    assert distinct["auc"] > 0.9 and distinct["top1"] > 0.5
    assert alike["auc_low"] < 0.5 < alike["auc_high"] and alike["top1"] < 0.1
    assert (alike["pool"], alike["chance_top1"]) == (59, pytest.approx(1 / 59))
    assert rates(range(4), 0.8) is None


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=9), max_size=6))
def test_halves_keep_every_word_and_are_of_like_size(turns):
    side = Speech.of(map(" ".join, turns))
    first, second = side.halves()
    assert [*first.ids, *second.ids] == list(side.ids)
    assert all(half.lengths.all() and half.lengths.sum() == half.words for half in (first, second))
    assert min(first.words, second.words) >= side.words // 4
