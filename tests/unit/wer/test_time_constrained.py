"""tcpWER, against MeetEval and worked answers."""

import json
import random
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from meeteval.wer import tcpwer
from support import TALKPRINT, shell
from talkprint import UserError, rank, score
from talkprint.text.piece_ranges import piece_ranges

WORDS = st.lists(st.sampled_from(["a", "be", "sea", "dreary"]), min_size=1, max_size=5)
TURN = st.tuples(st.sampled_from("XYZ"), st.integers(0, 120), st.integers(1, 60), WORDS)
TURNS = st.lists(TURN, min_size=1, max_size=6)
# No two words lie exactly a collar apart, where the answer would depend on rounding.
COLLARS = st.sampled_from([0.01003, 1.00003, 5.00003])


def write(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def write_stm(path, turns):
    lines = (f"c 1 {who} {at / 10} {(at + n) / 10} {' '.join(w)}" for who, at, n, w in turns)
    return write(path, *lines)


def assert_equal_to_meeteval(reference, hypothesis, collar):
    expected = tcpwer(str(reference), str(hypothesis), collar=Decimal(str(collar)))["c"]
    found = score(reference, hypothesis, "none", collar=collar)
    assert (found.tcp_errors, found.tcp_words) == (expected.errors, expected.length)


@given(TURNS, TURNS, COLLARS)
def test_turns_with_times_equal_meeteval(reference, hypothesis, collar):
    with tempfile.TemporaryDirectory() as root:
        files = (
            write_stm(Path(root, "r.stm"), reference),
            write_stm(Path(root, "h.stm"), hypothesis),
        )
        assert_equal_to_meeteval(*files, collar)


@given(TURNS, TURNS, COLLARS)
def test_words_with_their_own_times_equal_meeteval(reference, hypothesis, collar):
    one_speaker = [("X", *turn[1:]) for turn in reference]
    words = (f"c 1 {at / 10} {n / 10} {w[0]}" for _, at, n, w in sorted(hypothesis, key=_start))
    with tempfile.TemporaryDirectory() as root:
        files = write_stm(Path(root, "r.stm"), one_speaker), write(Path(root, "h.ctm"), *words)
        assert_equal_to_meeteval(*files, collar)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("collar", [0.50003, 5.00003, 500])
def test_long_calls_whose_speakers_overlap_themselves_equal_meeteval(tmp_path, seed, collar):
    draw = random.Random(seed)

    def turn():
        words = draw.choices(["a", "be", "sea", "dreary"], k=draw.randint(1, 30))
        return draw.choice("XY"), draw.randrange(3000), draw.choice([3, 40, 90, 900]), words

    files = (write_stm(tmp_path / name, [turn() for _ in range(60)]) for name in ("r.stm", "h.stm"))
    assert_equal_to_meeteval(*files, collar)


def _start(turn):
    return turn[1]


def test_a_late_turn_is_deleted_and_inserted(tmp_path):
    reference = write(tmp_path / "r.stm", "c 1 A 0 2 good morning", "c 1 B 3 4 hello")
    late = write(tmp_path / "late.stm", "c 1 x 0 2 good morning", "c 1 y 30 31 hello")
    found = json.loads(shell([TALKPRINT, "wer", reference, late, "--collar", "5", "--json"]))
    assert (found["errors"], found["tcp_errors"], found["tcpwer"]) == (0, 2, 2 / 3)
    assert score(reference, late, collar=30).tcp_errors == 0
    assert "wrong times add 2" in score(reference, late, collar=5).as_text()
    assert "66.67%" in rank(reference, [reference, late], collar=5).as_text()


def test_words_that_the_normaliser_joins_keep_their_times(tmp_path):
    reference = write(tmp_path / "r.stm", "c 1 A 0 1 well", "c 1 A 8 10 45")
    words = "c 1 0 7.5 well", "c 1 7.5 0.5 um", "c 1 8 1 forty", "c 1 9 1 five"
    found = score(reference, write(tmp_path / "h.ctm", *words), "standard", collar=3)
    assert found.tcp_errors == 0
    pieces = [["well"], [], ["40"], ["5"], ["then"]]
    expected = [range(1), range(0), range(1, 2), range(1, 2), range(2, 3)]
    assert piece_ranges(pieces, ["well", "45", "then"]) == expected


def test_no_times_give_a_note_and_a_bad_collar_is_refused(tmp_path):
    text = write(tmp_path / "r.txt", "A: hello", "B: there", "A: again")
    found = score(text, text, collar=5)
    assert (found.tcpwer, found.tcp_errors, found.errors) == (None, None, 0)
    assert "a start and an end for every turn" in found.notes[0]
    for collar in (-1, float("nan")):
        with pytest.raises(UserError, match="collar"):
            score(text, text, collar=collar)
