"""Plain turns take quicker paths, which must give what the general ones give."""

from hypothesis import given, settings
from hypothesis import strategies as st
from talkprint.text.english.standard import standard_words
from talkprint.text.english.whisper import _whisper_normalizer, whisper_words
from talkprint.text.normalize import split_at_words, word_spans, words

NUMBERS = (
    "one two twenty hundred million first and a half oh o point percent dollars cents um minus"
)
OTHERS = "the er uh huh per cent re sign He's I'd been 'em x-ray b- -- ? ?? 3 4.5 Colour won't st"


def texts(vocabulary):
    word = st.tuples(st.sampled_from(vocabulary.split()), st.sampled_from(["", "", "", ",", "."]))
    return st.lists(word.map("".join), max_size=6).map(" ".join)


@settings(max_examples=300)
@given(texts(f"{NUMBERS} {OTHERS}"))
def test_a_tag_which_takes_the_general_path_changes_no_word(text):
    for normalize in (words, standard_words):
        assert normalize(text) == normalize(f"[a tag] {text}")
    pieces = split_at_words(text)
    assert "".join(pieces) == text
    assert pieces[1::2] == [text[start:end] for start, end in word_spans(text)]


@settings(max_examples=300)
@given(texts(f"{NUMBERS} cat Colour it's twenty-one"))
def test_whispers_numbers_are_the_same_alone_as_in_their_turn(text):
    assert whisper_words(text) == _whisper_normalizer()(text).split()
