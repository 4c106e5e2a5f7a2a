"""A text's words get the times of the pieces that spell them."""

from hypothesis import given
from hypothesis import strategies as st
from talkprint.asr.decoding import finished_turn
from talkprint.asr.pieces import Piece
from talkprint.asr.recogniser import AttachedWord, Word
from talkprint.asr.timed_text import UntimedText, words_of


def pieces(*texts):
    return [Piece(text, n, n + 1, [0.5 + n / 10]) for n, text in enumerate(texts)]


def test_the_text_gives_the_spelling_and_the_pieces_the_times():
    assert words_of("Well - it's 4.50!", pieces("well", "▁it", "'s", "4", "50"), 9) == [
        Word("Well", 0, 1, 0.5),
        Word("-", 1, 1, 0.7),
        Word("it's", 1, 3, 0.65),
        Word("4.50!", 3, 5, 0.85),
    ]


def test_each_chinese_character_is_timed_and_keeps_its_punctuation():
    assert words_of("你好。再", pieces("你", "好", "再"), 9) == [
        Word("你", 0, 1, 0.5),
        AttachedWord("好。", 1, 2, 0.6),
        AttachedWord("再", 2, 3, 0.7),
    ]


def test_no_times_are_made_up():
    for given_pieces in ([], pieces("xyz")):
        assert words_of(" good\nday ", given_pieces, 9) == [UntimedText("good day", 0, 9, None)]
    assert words_of(" ", pieces("a"), 9) == []


@given(st.text("ab É,好。 \n"), st.lists(st.tuples(st.text("abé好"), st.floats(0, 9))))
def test_whatever_the_pieces_the_turn_has_the_text(text, spelt):
    words = words_of(text, [Piece(piece, start, start + 1, []) for piece, start in spelt], 9)
    assert finished_turn(words)["text"] == " ".join(text.split())
    assert all(word.start <= word.end and word.confidence is None for word in words)
