"""A short turn becomes a cue without its words being timed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from talkprint.formats.transcripts.cues import Pieces, _as_it_is, cues_of
from talkprint.formats.transcripts.parsed_turn import ParsedTurn

TEXT = st.lists(
    st.sampled_from(["a", "so,", "then", "nevertheless", "x" * 45]), min_size=1, max_size=16
)


@settings(max_examples=200)
@given(TEXT.map(" ".join), st.sampled_from([0, 0.4, 3, 7, 9]), st.sampled_from([0, 3, 30]))
def test_the_quick_cue_is_the_one_that_timing_each_word_gives(text, seconds, label):
    turn = ParsedTurn("", text, "A", 1.0, 1.0 + seconds)
    if quick := _as_it_is(turn, text, label):
        [(start, end, lines)] = Pieces(turn, text, label).cues()
        assert quick == [(pytest.approx(start), pytest.approx(end), lines)]


def test_two_lines_are_as_even_as_they_can_be():
    turn = ParsedTurn("", "we went to the shop and then we came back home again", "A", 0.0, 3.0)
    lines = ["we went to the shop and", "then we came back home again"]
    assert [(cue.start, cue.end, cue.lines) for cue in cues_of([turn])] == [(0, 3, lines)]
