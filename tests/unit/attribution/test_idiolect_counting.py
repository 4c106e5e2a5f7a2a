"""Reading a call's words, and counting their habits many sides at a time."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from talkprint.asr.backends.simulated import VOCABULARY
from talkprint.attribution.idiolect.features import Vocabulary
from talkprint.attribution.idiolect.mishearing import with_errors
from talkprint.attribution.idiolect.speech import (
    LEXICON,
    Speech,
    speech_in_call,
    speech_in_calls,
    tokenize,
)

TURN = st.lists(st.sampled_from("abc"), max_size=7).map(" ".join)


def turns_of(side):
    turns = np.split(side.ids, side.lengths.cumsum())[:-1]
    return [" ".join(LEXICON.words[n] for n in turn) for turn in turns]


@given(st.lists(st.text() | st.text("aß İe\u0301_-\x1c\u2000")))
def test_a_side_holds_the_words_of_each_whole_utterance(texts):
    expected = [" ".join(words) for text in texts if (words := tokenize(text))]
    assert turns_of(Speech.of(texts)) == expected


@given(st.lists(st.lists(TURN, max_size=4), min_size=1, max_size=40))
def test_sides_counted_together_have_the_counts_of_their_own_turns(sides):
    speech = [Speech.of(side) for side in sides]
    vocabulary = Vocabulary.fit([*speech, Speech.of(["a"])], 1)
    weights = [np.arange(len(side.lengths)) / 2 for side in speech]
    counts, weighted = vocabulary.count_each(speech), vocabulary.count_each(speech, weights)
    side, habits = speech[-1], list(map(vocabulary.describe, range(len(vocabulary.keys))))
    by_turn = [vocabulary.count(Speech.of([turn])) for turn in turns_of(side)]
    by_turn = np.reshape(by_turn, (-1, len(habits)))
    assert counts[-1] == pytest.approx(by_turn.sum(0))
    assert weighted[-1] == pytest.approx(weights[-1] @ by_turn)
    phrases = Counter(
        '"{}"'.format(" ".join(words[start : start + size]))
        for words in map(str.split, turns_of(side))
        for size in (1, 2, 3)
        for start in range(len(words) - size + 1)
    )
    assert dict(zip(habits, counts[-1], strict=True)).items() >= phrases.items()


def test_simulated_errors_come_at_their_rate():
    side = Speech.of(" ".join(VOCABULARY[n % 200 :][:12]) for n in range(500))
    (heard,) = with_errors([side], seed=0)
    errors = Levenshtein.distance(side.ids.tolist(), heard.ids.tolist())
    assert errors / side.words == pytest.approx(0.25, abs=0.02)


def heard(*lines, drops_echoes=True, skip_turns=0):
    sides, texts = [line[0] for line in lines], [line[2:] for line in lines]
    speech = speech_in_call(sides, texts, skip_turns, drops_echoes)
    return {name: turns_of(side) for name, side in speech.items()}


@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("AB"), TURN), max_size=30))
def test_a_table_is_read_as_its_calls_are(rows):
    table = pl.DataFrame(rows, dict.fromkeys(("call", "side", "text"), str), orient="row")
    found = dict(speech_in_calls(table.with_row_index("position").reverse(), 1, True))
    assert set(found) == set(table["call"])
    for call, sides in found.items():
        expected = heard(*(f"{side} {text}" for c, side, text in rows if c == call), skip_turns=1)
        assert {name: turns_of(side) for name, side in sides.items()} == expected


def test_an_opening_turn_without_words_is_one_of_those_skipped():
    assert heard("A ...", "B hi", "A Yes.", "B no", skip_turns=1) == {"A": ["yes"], "B": ["no"]}


def test_echoes_are_dropped_from_the_side_that_has_less_of_them():
    said = [
        "A we drove up to the lake on friday and it rained the whole time we were there",
        "B my sister has a cabin near the border and she never gets to use it because of her job",
        "A so then we all stayed inside playing cards until the power went out late that night",
    ]
    own = "B well that sounds just like our last trip"
    call = (
        said[0],
        "B up to the lake on fridays and it rained the hole time",
        said[1],
        "A has a cabin near the order",
        said[2],
        f"{own} cards until the tower went out",
    )
    assert heard(*call) == heard(*said, own, drops_echoes=False)
    assert len(heard(*call, drops_echoes=False)["B"]) == 3


def test_a_short_repetition_or_a_masked_text_is_no_echo():
    repeated = "A it is four five six elm street", "B four five six elm street thanks"
    masked = [f"{side} {'window ' * 10}" for side in "AB" * 20]
    for call in (repeated, masked):
        assert heard(*call) == heard(*call, drops_echoes=False)
