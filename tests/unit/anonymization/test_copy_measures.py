from random import Random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from talkprint.anonymization import attacks, rewrites, usefulness
from talkprint.anonymization.style import plain_style
from talkprint.anonymization.style.turn_lengths import even_out
from talkprint.anonymization.tokens import tokenize
from talkprint.anonymization.word_times import rewritten_words, spread
from talkprint.report.results import Results
from talkprint.report.sections.anonymization import _strongest
from talkprint.stats import Resampling

RESAMPLING = Resampling(50)
WORDS = "uh , . ? I you know don't not no never like kind of so and the 12 five a- [noise] it's"


@given(st.text())
def test_tokens_put_together_are_the_text(text):
    assert tokenize(text).rewritten() == text


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=20))
def test_style_keeps_negations_and_numbers_in_order_with_their_times(words):
    plain_style([turn := tokenize(" ".join(words))], Random(0))
    copy = turn.rewritten()
    fixed = {"not", "no", "never", "12", "five"}
    said = [word for word in " ".join(words).replace("n't", " not").split() if word in fixed]
    assert [token.word for token in tokenize(copy).tokens if token.word in fixed] == said
    timed = rewritten_words(turn, spread(words, 0, len(words)))
    assert [word["text"] for word in timed] == copy.split()
    starts = [word["start"] for word in timed if word["text"].strip(".?") == "12"]
    assert starts == [n for n, word in enumerate(words) if word == "12"]


def test_shares_of_words_kept():
    tags = "UH PRP VBP RB RB VB CD JJ NNS NNS PRP VBP NNP".split()
    text = "uh I don't really want two red cars cars you know Ann"
    turn = {"call": "1", "text": text, "tag": tags, "stop": [n in (1, 2, 3, 4) for n in range(13)]}
    turn |= {"entity": [""] * 13, "capitalised": [0.0] * 13, "listed": [False] * 13}
    rows = usefulness.words_kept(
        pl.DataFrame([turn | {"copy": "I do not want red cars Eve"}]), RESAMPLING
    )
    shares = {row["measure"]: (pytest.approx(row["value"]), row["count"]) for row in rows}
    assert shares["words kept"] == (6 / 13, 13) and shares["open-class words kept"] == (3 / 7, 7)
    assert shares["content words kept"] == (3 / 4, 4)  # want, red, cars; and Ann, who is lost
    assert shares["negations kept"] == (1, 1) and shares["numbers kept"] == (0, 1)


def test_a_hedge_stays_in_some_long_sides_and_in_no_short_one():
    def hedges(sentences, seed):
        plain_style([turn := tokenize("Dogs actually bark at cats. " * sentences)], Random(seed))
        return turn.rewritten().count("actually")

    assert {hedges(60, seed) for seed in range(20)} == {0, 3}  # once in 100 words
    assert {hedges(19, seed) for seed in range(20)} == {0}


@pytest.mark.parametrize(
    ("sentence", "rewrite", "same"),
    [
        ("we went to the we went to store", "We went to the store.", True),
        ("I think that it rained and we left.", "I think it rained. We left.", True),
        ("The dog bit the man.", "The man bit the dog.", False),
        ("She paid before noon.", "She paid after noon.", False),
        ("It is not that big.", "It is not big.", False),
        ("I want that.", "I want.", False),
        ("He may come.", "He will come.", False),
        ("We had few problems.", "We had a few problems.", False),
        ("I will not go there.", "I will not. Go there.", False),
        ("I do not I do know.", "I do not know.", False),
        ("It is five five one.", "It is five one.", False),
        ("It cost $5.50.", "It cost 5.50.", False),
        ("It cost 5.50.", "It cost 5, 50.", False),
        ("You paid it?", "You paid it.", False),
        ("I told Dana Whitaker.", "I told Dana.", False),
        ("We ate we left.", "We ate and then we left.", False),
    ],
)
def test_a_rewrite_may_mend_a_sentence_but_not_change_it(sentence, rewrite, same):
    assert rewrites.says_the_same(sentence, rewrite) == same


@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.sets(st.integers(0, 54)))
def test_even_turns_keep_every_word_in_order_and_leave_no_turn_empty(lengths, stops):
    words = iter(f"w{n}." if n in stops else f"w{n}" for n in range(54))
    texts = [" ".join(next(words) for _ in range(length)) for length in lengths]
    even_out(rows := [{"speaker": "A", "text": text, "words": None} for text in texts])
    assert " ".join(row["text"] for row in rows) == " ".join(texts)
    assert all(0 < len(row["text"].split()) <= 2 * sum(lengths) / len(rows) for row in rows)


def test_topic_accuracy_falls_to_chance_when_the_topic_s_words_go():
    sides = pl.DataFrame(
        {"call": str(n), "side": "A", "topic": topic, "split": "train" if n < 20 else "test"}
        for n, topic in enumerate(["pets", "cars"] * 20)
    )
    turns = sides.select("call", "side", text="about " + pl.col("topic"), copy=pl.lit("about"))
    assert [row["value"] for row in usefulness.topic_accuracy(turns, sides, RESAMPLING)] == [
        1,
        0.5,
        -0.5,
    ]


def test_a_search_skips_the_query_s_call_and_speakers_with_one_call():
    # On a line, Ann's sides are nearest to each other, while Bob's are each nearest to another's.
    sides = pl.DataFrame(
        {"index": range(5), "call": list("12134"), "speaker": ["ann", "ann", "bob", "bob", "cy"]}
    )
    place = np.array([0, 1, 0, 10, 11.0])
    hits = attacks.search(lambda t: -abs(place[t["first"]] - place[t["second"]]), sides, seed=0)
    rate = attacks.top1_rate(hits, RESAMPLING)
    # Ann's second side ties between her first and Bob's.
    assert hits["top1"].to_list() == [1, 0.5, 0, 0]
    assert (rate["top1"], rate["sides"], rate["speakers"]) == (pytest.approx(0.375), 4, 2)
    assert [row["speaker"] for row in attacks.exposed(hits, named=True)] == ["ann"]
    assert [row["speaker"] for row in attacks.exposed(hits, named=False)] == [None]


@pytest.mark.parametrize(("flagged", "strongest"), [(True, "cosine"), (False, "hard probe")])
def test_a_probe_that_tells_topics_apart_is_not_the_strongest_attacker(flagged, strongest):
    attack = {"system": "copy", "model": "sbert", "speakers": 50}
    risk = [attack | {"method": m, "auc": auc} for m, auc in (("cosine", 0.6), ("hard probe", 0.9))]
    check = attack | {"difficulty": "hard", "auc": 0.9, "flagged": flagged}

    class Tables:
        tables = {"copy_risk": pl.DataFrame(risk), "probe_topic": pl.DataFrame([check])}  # noqa: RUF012
        rows, row = Results.rows, Results.row

    assert _strongest(Tables(), "copy", "auc")["method"] == strongest
