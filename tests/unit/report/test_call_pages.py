"""What the pages of single calls are given to show."""

import jiwer
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from support import turns_of
from talkprint.corpus.corrections import COLUMNS, passages_of
from talkprint.report.calls import bundles, viewer
from talkprint.report.calls.documents import summary
from talkprint.report.calls.edits import edits_of, error_count
from talkprint.report.calls.queues import draft_order, queues
from talkprint.report.calls.turns import Corrected, Scoring, shown_turns
from talkprint.report.calls.word_times import add_word_spans
from talkprint.storage.tables import TURNS
from talkprint.wer.counts import count_calls
from talkprint.wer.pairing import paired_turns

SCORING = Scoring("paper", None)
WORDS = st.lists(st.sampled_from("abc"), max_size=6)
OPEN = turns_of(("c", "A", None), ("c", "B", None))
NOTHING_DONE = Corrected(passages_of(OPEN))


def timed(*turns):
    rows = [
        {"call": "c", "side": side, "position": n, "start": start, "end": start + 2, "text": text}
        for n, (side, start, text) in enumerate(turns)
    ]
    return pl.DataFrame(rows, schema=TURNS)


HEARD = {
    "acme": timed(("A", 0, "good day"), ("B", 2, "my knee hearts"), ("A", 4, "i see")),
    "bolt": timed(("A", 0, "good day"), ("B", 2, "my knee hurts"), ("A", 4, "icy")),
}


@given(WORDS, WORDS, WORDS)
def test_a_systems_row_spells_what_it_wrote_whichever_alternative_was_scored(shown, scored, wrote):
    edits, row = edits_of(shown, scored, wrote), []
    for slot in range(2 * len(shown) + 1):
        own = [word for place, _, word in edits if place == slot]
        row += own or ([shown[slot // 2]] if slot % 2 else [])
    assert list(filter(None, row)) == wrote
    if scored:
        peer = jiwer.process_words(" ".join(scored), " ".join(wrote))
        assert error_count(edits) == peer.substitutions + peer.deletions + peer.insertions


def transcripts(sides):
    turn = st.tuples(st.just("c"), st.sampled_from(sides), WORDS.map(" ".join))
    return st.lists(turn, min_size=1, max_size=4).map(lambda rows: turns_of(*rows))


@given(transcripts("AB"), transcripts(["mixed"]))
def test_the_marked_errors_add_up_to_the_tables(reference, hypothesis):
    turns = shown_turns(reference, {"acme": hypothesis}, SCORING)["c"]
    call = {"name": "c", "speakers": {}, "sound": {}, "turns": turns}
    counts = count_calls(paired_turns(reference, hypothesis), None)
    assert summary(call)["counts"]["acme"] == [*counts.select("agnostic_errors", "words").row(0)]


def test_a_speaker_whom_the_reference_lacks_gets_a_turn_of_their_own():
    reference = timed(("A", 0, "hello there my friend"), ("A", 6, "bye for now then"))
    turns = [("A", 0, "hello there my friend"), ("other-1", 3, "hm"), ("A", 6, "bye for now then")]
    shown = shown_turns(reference, {"acme": timed(*turns)}, SCORING)["c"]
    assert sum(error_count(turn["edits"]["acme"]) for turn in shown) == 1
    assert [(turn["start"], turn.get("only")) for turn in shown][1] == (3, "acme")


def test_with_no_reference_the_first_system_with_times_is_the_draft():
    untimed = turns_of(("c", "mixed", "good day my knee hurts i see"))
    turns = shown_turns(OPEN, {"plain": untimed} | HEARD, SCORING)["c"]
    assert [(t["kind"], t["passage"]["system"]) for t in turns] == [("draft", "acme")] * 3
    assert turns[1]["edits"]["plain"] == turns[1]["edits"]["bolt"] == [(5, "substitution", "hurts")]
    assert (turns[2]["passage"]["before"], turns[2]["passage"]["after"]) == ("good day", None)


def test_a_word_takes_a_systems_times_or_else_its_share_of_the_turn():
    turns = [
        {"side": "A", "start": 10.0, "end": 20.0, "words": ["take", "two"]},
        {"side": "A", "start": 30.0, "end": 40.0, "words": ["of", "those"]},
    ]
    words = [{"text": "Take", "start": 11, "end": 12}, {"text": "to", "start": 17, "end": 18}]
    add_word_spans(turns, [{"side": "mixed", "words": words}], SCORING.normalize)
    assert [turn["spans"] for turn in turns] == [[10.85, 12.15, 16.85, 18.15], [30, 35.8, 34.2, 40]]


def queued(tables, corrected=NOTHING_DONE):
    found = queues(tables, HEARD, corrected, SCORING)
    return {queue["kind"]: [turn["text"] for turn in queue["turns"]] for queue in found}


def test_review_goes_by_expected_wer_and_skips_what_is_corrected():
    review = pl.concat(
        HEARD[system].with_columns(system=pl.lit(system), expected_wer=pl.Series(expected))
        for system, expected in {"bolt": [0.9, 0.1, 0.9], "acme": [0.0, 0.5, 0.2]}.items()
    )
    assert draft_order(["bolt", "acme"], review) == ["acme", "bolt"]
    assert queued({"review": review}) == {"expected": ["my knee hearts", "i see", "good day"]}
    done = pl.DataFrame([{"call": "c", "side": "B", "start": 2, "end": 4}], schema=COLUMNS)
    corrected = Corrected(done.with_columns(saved_side="side"))
    assert queued({"review": review}, corrected) == {"expected": ["i see", "good day"]}


def test_without_estimates_review_goes_by_disagreement_or_else_in_order():
    passages = HEARD["bolt"].with_columns(rank=pl.Series([3, 2, 1]), consensus="text")
    sample = passages.head(2).rename({"rank": "number"})
    assert queued({"disagreements": pl.concat([passages] * 2), "passages": sample}) == {
        "disagreement": ["icy", "my knee hurts", "good day"],
        "sample": ["my knee hurts", "good day"],
    }
    assert queued({}) == {"order": ["good day", "my knee hearts", "i see"]}


def test_calls_share_files_of_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "BUNDLE_BYTES", 100)
    calls = [{"text": "x" * length} for length in (30, 30, 30, 500, 30)]
    assert bundles.write_bundles(calls, tmp_path) == ["0.js", "0.js", "1.js", "2.js", "3.js"]


def test_removing_the_pages_spares_what_the_user_saved_there(tmp_path):
    for name in ("index.html", "text/0/0.js", "audio/a.opus", "corrections.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    viewer.remove_all(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["corrections.csv"]
