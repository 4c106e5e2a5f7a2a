import pytest
from talkprint.formats.transcripts.calls import read_calls


@pytest.mark.parametrize("typed", ["ANN", "Ann.", "Ａｎｎ", "Ann "])
def test_a_label_typed_another_way_is_the_same_speaker(tmp_path, typed):
    (file := tmp_path / "call.txt").write_text(f"Ann: hello\nBob: hi\n{typed}: bye\nBob: bye\n")
    assert [turn.speaker for turn in read_calls([file], tmp_path)["call"]] == ["Ann", "Bob"] * 2
