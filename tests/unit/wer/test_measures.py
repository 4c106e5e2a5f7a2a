"""The registry of error measures, and the pooling that the API and the workflow share."""

import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from meeteval.wer.wer.time_constrained import tcp_word_error_rate
from support import turns_of
from talkprint import read_transcripts, score
from talkprint.formats.transcripts.calls import as_table
from talkprint.stats import Resampling
from talkprint.steps.wer import scored_pairs
from talkprint.storage.tables import TEXT, write_table
from talkprint.text.speaker_matching import assign_to_sides
from talkprint.wer.counts import EDIT_COLUMNS, count_calls
from talkprint.wer.measures import MEASURES, Measure
from talkprint.wer.pairing import paired_turns
from talkprint.wer.ranking import ranking
from talkprint.wer.rates import error_rates
from talkprint.wer.transcript_files import read_path


def write_calls(root, calls):
    """Write each call's reference and hypothesis as plain text, and return the two folders."""
    folders = root / "ref", root / "hyp"
    for number, texts in enumerate(calls):
        for folder, text in zip(folders, texts, strict=True):
            folder.mkdir(exist_ok=True)
            (folder / f"{number}.txt").write_text(text)
    return folders


def test_cpwer_covers_the_labelled_calls_and_the_agnostic_rate_all(tmp_path):
    calls = [("A: a b\nB: c d\nA: e f", "A: a b\nB: c d\nB: e f"), ("A: g h\nB: i j", "g h i x")]
    found = score(*write_calls(tmp_path, calls))
    assert (found.errors, found.substitutions, found.deletions, found.insertions) == (4, 0, 2, 2)
    assert (found.cpwer, found.words, found.calls) == (4 / 6, 6, 1)
    assert (found.agnostic_wer, found.agnostic_errors, found.agnostic_words) == (0.1, 1, 10)
    for part in ("4 errors in 6 words", "1 errors in 10 words", "cover 1 of the 2 calls"):
        assert part in found.as_text()


WORDS = st.lists(st.sampled_from("abc"), max_size=4).map(" ".join)
LABELLED = st.lists(st.tuples(st.sampled_from("AB"), WORDS).map(": ".join), min_size=1, max_size=3)
TRANSCRIPT = LABELLED.map("\n".join) | WORDS


@given(st.lists(st.tuples(TRANSCRIPT, TRANSCRIPT), min_size=1, max_size=3))
@example([("A:", "a"), ("A: a\nB: b", "c c")])
def test_the_api_pools_as_the_workflow_does_and_its_counts_add_up(calls):
    with tempfile.TemporaryDirectory() as root:
        folders = write_calls(Path(root), calls)
        found, (reference, hypothesis) = score(*folders), map(read_transcripts, folders)
    hypothesis = assign_to_sides(reference, hypothesis.with_columns(flag=pl.lit(None, pl.String)))
    row = error_rates(count_calls(paired_turns(reference, hypothesis), None), Resampling(10))
    assert found.errors == found.substitutions + found.deletions + found.insertions
    assert row["errors"] == sum(row[kind] for kind in EDIT_COLUMNS)
    assert (found.cpwer, found.agnostic_wer) == (row["cpwer"], row["agnostic_wer"])
    if found.cpwer is None:
        assert (found.errors, found.calls) == (found.agnostic_errors, len(calls))
    if row["words"]:
        totals = ("errors", "words", "calls", *EDIT_COLUMNS)
        assert [getattr(found, name) for name in totals] == [row[name] for name in totals]


def test_the_columns_keep_their_order():
    turns = turns_of(("1", "A", "a"))
    counts = count_calls(paired_turns(turns, turns), None)
    assert " ".join(counts.columns) == (
        "call errors words substitutions deletions insertions turn_errors agnostic_errors "
        "has_speakers first_reading_words"
    )
    assert " ".join(error_rates(counts, Resampling(10))) == (
        "errors words cpwer cpwer_low cpwer_high turn_wer turn_wer_low turn_wer_high substitutions "
        "deletions insertions calls agnostic_wer agnostic_wer_low agnostic_wer_high agnostic_calls"
    )


def time_constrained_errors(call):
    def segments(role):
        fields = ("side", role, f"{role}_start", f"{role}_end")
        turns = ([getattr(pair, name) for name in fields] for pair in call.pairs)
        return [
            {"speaker": side, "words": " ".join(words), "start_time": start, "end_time": end}
            for side, words, start, end in turns
        ]

    if any(None in pair for pair in call.pairs):
        return None
    return tcp_word_error_rate(segments("reference"), segments("hypothesis"), collar=1).errors


@pytest.fixture
def tcpwer():
    MEASURES.append(Measure("tcpwer", "tcpWER", "tcp_errors", time_constrained_errors, True))
    yield
    MEASURES.pop()


def test_one_record_adds_a_measure_that_uses_turn_times(tmp_path, tcpwer):
    def turns(second_start):
        start = pl.Series([0.0, second_start])
        return turns_of(("1", "A", "a b"), ("1", "B", "c d")).with_columns(
            start=start, end=start + 2
        )

    write_table(pl.DataFrame({"call": ["1"], "scored": [True]}), scope := tmp_path / "scope")
    write_table(turns(3), reference := tmp_path / "reference")
    counts = {}
    for name, table in {"late": turns(60), "right": turns(3), "masked": turns(3)[TEXT]}.items():
        write_table(table, tmp_path / name)
        pairs = scored_pairs(reference, tmp_path / name, scope)
        counts[name] = count_calls(pairs, None).with_columns(
            system=pl.lit(name), normalizer=pl.lit("paper")
        )
    rates = [error_rates(table, Resampling(10)) for table in counts.values()]
    assert [(row["cpwer"], row["tcpwer"]) for row in rates] == [(0, 1), (0, 0), (0, None)]
    ranked = pl.DataFrame(ranking(pl.concat(counts.values()), Resampling(10)))
    assert ranked.filter(measure="tcpwer")["system"].to_list() == ["right", "late"]


def stm_lines(speakers):
    turn = st.tuples(st.sampled_from(speakers), st.integers(0, 6), st.integers(0, 3), MARKED)
    line = turn.map(lambda t: f"c 1 {t[0]} {t[1]} {t[1] + t[2]} {t[3]}\n")
    return st.lists(line, max_size=5).map(
        lambda lines: "".join([f"c 1 {speakers[0]} 0 1 a\n", *lines])
    )


MARKED = WORDS | st.sampled_from(["{ a / b c } (b)", "ignore_time_segment_in_scoring"])


@given(stm_lines("ABC"), stm_lines("wxyz") | WORDS)
def test_files_are_paired_and_counted_as_a_studys_tables_are(reference, hypothesis):
    with tempfile.TemporaryDirectory() as root:
        files = Path(root, "r.stm"), Path(root, "c.stm" if "\n" in hypothesis else "c.txt")
        for file, text in zip(files, (reference, hypothesis), strict=True):
            file.write_text(text)
        found = score(*files, collar=1)
        said, heard = (as_table(read_path(file)) for file in files)
    pairs = paired_turns(said, assign_to_sides(said, heard), word_times=True)
    assert found.by_call == count_calls(pairs, None, collar=1).drop("turn_errors").to_dicts()
