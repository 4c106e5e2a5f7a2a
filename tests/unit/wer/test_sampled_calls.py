"""The sample of calls on which a large study tags names and measures noise."""

import polars as pl
import pytest
from support import turns_of
from talkprint.stats import Resampling
from talkprint.steps.terms import score_terms
from talkprint.steps.wer import sample_calls
from talkprint.storage.tables import ANNOTATIONS, TEXT, read_table, write_table

CALLS = [f"{number:02}" for number in range(20)]


@pytest.fixture
def study(tmp_path):
    said = turns_of(*((call, "A", "it is not blue today") for call in CALLS))
    write_table(said, tmp_path / "reference")
    write_table(said.with_columns(text=pl.lit("it is blue today")), tmp_path / "hypothesis")
    untagged = said.select(*TEXT, entities=pl.lit([], ANNOTATIONS["entities"]))
    write_table(untagged, tmp_path / "entities")
    write_table(pl.DataFrame({"call": CALLS, "scored": True, "needed": True}), tmp_path / "scope")
    return tmp_path


def sampled(study, words, seed=0):
    sample_calls(study / "reference", study / "scope", words, seed, study / "sample")
    return set(read_table(study / "sample").filter("scored", "needed")["call"])


def test_calls_are_drawn_by_the_seed_until_they_have_enough_words(study):
    assert [len(sampled(study, words)) for words in (1, 25, 26, 96, None)] == [1, 5, 6, 20, 20]
    assert sampled(study, 25) < sampled(study, 50) != sampled(study, 50, seed=1)


@pytest.mark.parametrize(("words", "calls", "stated"), [(25, 5, 5), (None, 20, None)])
def test_only_the_taggers_classes_are_sampled_and_the_table_says_so(study, words, calls, stated):
    sampled(study, words)
    (study / "terms.txt").write_text("blue")
    score_terms(
        *(study / name for name in ("reference", "hypothesis", "scope")),
        *("system", "paper", Resampling(10)),
        *(
            study / name
            for name in ("classes", "terms", "examples", "terms.txt", "entities", "sample")
        ),
    )
    rows = read_table(study / "classes").to_dicts()
    found = [(r["source"], r["occurrences"], r["missed"], r.get("sampled_calls")) for r in rows]
    assert found == [("list", 20, 0, None), ("tagger", calls, calls, stated)]
