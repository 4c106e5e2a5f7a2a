"""What keeps `talkprint wer` quick and small: few imports, its own assignment, and the shelf."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from support import shell
from talkprint import UserError, rank, score
from talkprint.formats.transcripts import shelf
from talkprint.text.speaker_matching import cheapest_assignment

HEAVY = {"polars", "numpy", "scipy", "pydantic", "chardet", "whisper_normalizer", "regex"}
WORD = {"text": "hello", "start": 0, "end": 900, "confidence": 1, "speaker": "A"}
FILES = {
    "c.txt": "Ann: Hello there.\nBob: Hi.\nAnn: Bye.",
    "c.stm": "c 1 Ann 0 1 hello there\nc 1 Bob 1 2 hi",
    "c.json": json.dumps({"id": "c", "status": "completed", "text": "hello", "words": [WORD]}),
}


def test_scoring_common_formats_loads_no_heavy_library(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    program = (
        "import sys, talkprint.cli.wer\n"
        f"print([talkprint.score('c.stm', name).errors for name in {[*FILES]}])\n"
        f"print(sys.modules.keys() & {HEAVY})"
    )
    assert shell([sys.executable, "-c", program], tmp_path) == "[1, 0, 2]\nset()\n"


def squares(size):
    row = st.lists(st.integers(-2, 3), min_size=size, max_size=size)
    return st.lists(row, min_size=size, max_size=size)


@given(st.integers(1, 6).flatmap(squares))
def test_speakers_are_paired_as_by_scipy_even_in_a_tie(costs):
    assert cheapest_assignment(costs) == list(zip(*linear_sum_assignment(costs), strict=True))


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize("in_memory", [0, 1, 3])
def test_calls_score_the_same_from_the_shelf(tmp_path, monkeypatch, in_memory):
    files = {f"{folder}/{name}": FILES[name] for folder, name in zip("rhg", FILES, strict=True)}
    files |= {"r/d-agent.txt": "a b", "r/d-caller.txt": "c", "g/d.txt": "a b d"}
    write(tmp_path, files | {"h/d.stm": "d 1 x 0 1 a { b / e }\nd 2 y 1 2 c"})

    def ranked():
        return rank(tmp_path / "r", [tmp_path / "h", tmp_path / "g"], differences=True)

    expected = ranked()
    monkeypatch.setattr(shelf, "ITEMS_IN_MEMORY", in_memory)
    assert ranked() == expected
    assert [system.agnostic_errors for system in expected.systems] == [1, 4]


def test_a_shelved_call_that_is_in_two_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "ITEMS_IN_MEMORY", 0)
    write(tmp_path, {"r/c.txt": "a", "h/c.txt": "a", "h/c.stm": FILES["c.stm"]})
    with pytest.raises(UserError, match="is also in"):
        score(tmp_path / "r", tmp_path / "h")
