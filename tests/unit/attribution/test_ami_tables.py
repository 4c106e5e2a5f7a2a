"""The example that makes the AMI study's tables, on made-up lines in the source's format."""

import runpy
from pathlib import Path

import polars as pl

SCRIPT = Path(__file__).parents[3] / "examples" / "ami_tables.py"
ACTS = [  # start, end, role, the reference, and the recogniser
    (1, 2, "PM", "So , we start .", "So we start with"),
    (2, 3, "PM", "With the {disfmarker} case .", "start with the case"),
    (2.5, 2.7, "ME", "{vocalsound} Yeah .", "Yeah"),
    (2.8, 2.9, "ID", "{vocalsound}", "{vocalsound}"),
    (9, 10, "PM", "Okay ?", "Okay"),
]


def test_acts_become_turns_with_a_speaker_topic_and_split(tmp_path):
    for column, suffix in enumerate(("da", "da-asr")):
        lines = (
            f"id\t{a}\t{b}\tA\t{role}\tinf\t-1\t0\t{texts[column]}\n" for a, b, role, *texts in ACTS
        )
        (tmp_path / f"ES2003b.{suffix}").write_text("".join(lines))
    runpy.run_path(str(SCRIPT))["main"](tmp_path, tmp_path / "out")
    human, heard = (pl.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("reference", "asr"))
    first = "ES2003b", "ES2003-PM", 1, 3, "So, we start. With the case.", "b", "test"
    assert human.row(0) == first and human["text"][1:].to_list() == ["Yeah.", "Okay?"]
    assert heard["text"].to_list() == ["So we start with the case", "Yeah", "Okay"]
