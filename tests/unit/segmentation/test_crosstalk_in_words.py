"""Crosstalk in imported transcripts."""

import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from talkprint.corpus.importers import harper_valley
from talkprint.segmentation.crosstalk.caching import BleedCache
from talkprint.segmentation.crosstalk.echoed_words import find_echoes
from talkprint.segmentation.crosstalk.timed_words import without_words
from talkprint.storage.tables import CALLS, TURNS

SCRIPT = [
    ("A", 0, "Hello, this is the bank. How can I help?"),
    ("B", 5, "I lost my card on the train last night."),
    ("A", 10, "Sorry to hear that. We will send another one."),
    ("B", 15, "That is very kind of you, so thanks again."),
]


def turn(side, start, text, confidence=None):
    words = [
        {"text": word, "start": start + 0.3 * n, "end": start + 0.3 * (n + 1)}
        | {"confidence": confidence}
        for n, word in enumerate(text.split())
    ]
    times = {"start": start, "end": words[-1]["end"]}
    return {"call": "c", "side": side, "text": text, "words": words} | times


def transcript(*extra, confidence=None):
    turns = sorted(
        [*(turn(*line, confidence) for line in SCRIPT), *extra], key=lambda t: t["start"]
    )
    return pl.DataFrame([t | {"position": n} for n, t in enumerate(turns)], TURNS, strict=False)


def echoes(sides, delay=0.0, confidence=None):
    other = {"A": "B", "B": "A"}
    return [turn(other[s], at + delay, text, confidence) for s, at, text in SCRIPT if s in sides]


def untimed(turns):
    return turns.with_columns(start=None, end=None, words=None).cast(TURNS)


def said(turns):
    return turns.select("side", "text").rows()


@pytest.mark.parametrize(
    "leaky",
    [
        transcript(*echoes("AB", delay=0.2)),
        transcript(*echoes("AB", confidence=0.4), confidence=0.9),
        transcript(*echoes("A")),
        untimed(transcript(*echoes("A"))),
        transcript(*echoes("B")).with_columns(words=pl.lit(None, TURNS["words"])),
        transcript(
            turn("B", 0.15, "fellow this is the tank how can i kelp"),
            turn("B", 10.15, "story to hear that we will send a mother"),
        ),
    ],
    ids=["later", "less sure", "one way", "no times", "no word times", "misheard"],
)
def test_the_echo_is_dropped_and_the_original_kept(leaky):
    clean, rows = find_echoes(leaky, "vendor", drop=True)
    assert said(clean) == said(transcript()) and clean["position"].to_list() == [0, 1, 2, 3]
    assert rows["dropped_words"].sum() == rows["echoed_words"].sum() == 9 * (len(leaky) - 4)


def test_by_default_it_is_only_counted():
    same, rows = find_echoes(leaky := transcript(*echoes("A", 0.2)), "vendor", drop=False)
    assert same.equals(leaky)
    columns = "system", "side", "from_side", "echoed_words", "dropped_words", "words"
    assert rows.select(columns).rows() == [("vendor", "B", "A", 18, 0, 36)]


def test_when_the_words_do_not_tell_which_is_the_echo_the_audio_does(tmp_path):
    leaky = transcript(*echoes("AB"))
    kept, rows = find_echoes(leaky, "vendor", drop=True)
    assert kept.equals(leaky) and rows["echoed_words"].sum() == 36

    random, own = np.random.default_rng(0), np.zeros((20 * 8000, 2))
    for side, start, _ in SCRIPT:
        own[start * 8000 :][:21_600, "AB".index(side)] = random.normal(0, 0.1, 21_600)
    soundfile.write(path := tmp_path / "c.wav", own + 0.18 * own[:, ::-1], 8000)
    sides = [{"call": "c", "side": s, "audio": str(path), "channel": n} for n, s in enumerate("AB")]
    clean, _ = find_echoes(
        leaky, "vendor", True, (pl.DataFrame(sides, CALLS), BleedCache(tmp_path))
    )
    assert said(clean) == said(transcript())


@pytest.mark.parametrize(
    "turns",
    [
        transcript(*echoes("A", delay=2.8)),
        transcript(turn("B", 20, "thank you bye now"), turn("A", 20, "thank you bye now")),
        untimed(transcript(turn("B", 20, "we will send another one thanks"))),
    ],
    ids=["read back", "said together", "no times"],
)
def test_repeating_the_partner_is_not_crosstalk(turns):
    same, rows = find_echoes(turns, "vendor", drop=True)
    assert same.equals(turns) and rows.is_empty()


def test_real_calls_without_crosstalk_have_none(public_data):
    turns = harper_valley.read(public_data("harper-valley")).turns
    for version in (turns, untimed(turns)):
        assert find_echoes(version, "vendor", drop=False)[1].is_empty()


@given(st.lists(st.tuples(st.text("ab,É", min_size=1), st.booleans()), min_size=1))
def test_cutting_words_leaves_the_others_as_written(words):
    whole = turn("A", 0, " ".join(word for word, _ in words))
    left = without_words(whole, {n for n, (_, cut) in enumerate(words) if cut})
    kept = [word for word, cut in words if not cut]
    assert left["text"] == " ".join(kept) and [word["text"] for word in left["words"]] == kept


def test_text_with_no_spaces_is_cut_by_character():
    assert without_words({"text": "你好世界", "words": None}, {1, 2})["text"] == "你界"
