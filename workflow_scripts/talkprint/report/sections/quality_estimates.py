"""WER estimated without a reference, and the turns that a person should review first."""

from collections.abc import Iterator

import polars as pl

from talkprint.quality.files import STAND_IN
from talkprint.quality.review import TWO_SYSTEMS, warnings_of
from talkprint.report.blocks import Line, Phrase, Picture, Section, Table
from talkprint.report.cells import RATE, counted, estimate, in_words, number
from talkprint.report.figures.quality import drawn_note, review_curves
from talkprint.report.needs import needs
from talkprint.report.quotes import turn_clip, turn_link
from talkprint.report.results import Results
from talkprint.report.topic import Topic
from talkprint.storage.tables import Row

TURN_SETS = {
    "no-reference": "with no reference",
    "test": "of test speakers",
    "referenced": "with a reference",
}
SHOWN_TURNS = 5
REVIEWED_SHARE = 0.2


def section(results: Results) -> Section:
    lines: list[Line] = [
        [
            results.assessed_systems[row["system"]],
            estimate(row, "estimated_wer", RATE),
            number(row["true_wer"], RATE),
            description,
            row["trained_on"],
            number(row["turns"]),
        ]
        for calls, description in TURN_SETS.items()
        for row in results.in_system_order("estimated_wer", "estimated_wer", calls=calls)
    ]
    caption = (
        "The share of the test speakers' word errors that a reviewer finds by reading the turns "
        "with the highest expected WER first. The coloured curves are feature sets, which the next "
        "section describes. The band is the 95% interval for “everything”."
    )
    introduction = [
        "A quality estimator learns to predict each turn's WER, from the train speakers' "
        "references or from a stand-in for them. After that it needs only the recognisers' output, "
        "and the audio if it was trained with that."
    ]
    if results.rows("quality_cost", is_aligner=True):
        introduction.append(
            "“The aligner” marks a system whose model also does the forced alignment for the "
            "estimator's features."
        )
    return Section(
        "Estimating WER without a reference",
        " ".join([*introduction, *_warnings(results.rows("estimated_wer"))]),
        [
            Table(
                "Estimated turn WER. The interval holds only for speech like the training calls.",
                "estimated_wer",
                ["System", "Estimated WER", "True WER", "Which turns", "Trained on", "Turns"],
                lines,
            ),
            _worst_turns(results),
            Picture("review-curve", caption + drawn_note(results), review_curves(results))
            if results.rows("review_curve")
            else None,
        ],
    )


def _warnings(rows: list[Row]) -> Iterator[str]:
    yield from warnings_of(rows)
    if len({row["system"] for row in rows if row["trained_on"] == STAND_IN}) == 2:
        yield TWO_SYSTEMS


def _worst_turns(results: Results) -> Table | None:
    if (review := results.tables.get("review", pl.DataFrame())).is_empty():
        return None
    lines: list[Line] = [
        [
            name,
            number(turn["expected_wer"], ".0%"),
            Phrase([turn_clip(results, turn), turn.get("text", "(not quoted)") or "(no words)"]),
            turn_link(results, turn),
        ]
        for system, name in results.assessed_systems.items()
        if system in results.featured
        for turn in review.filter(system=system).head(SHOWN_TURNS).iter_rows(named=True)
    ]
    caption = "The turns with the highest expected WER, among those with no reference."
    caption += results.featured_note
    return Table(caption, "review", ["System", "Expected WER", "Text", "Call"], lines)


def answer(results: Results) -> Iterator[str]:
    systems = list(results.assessed_systems)
    for system in systems[:1]:
        where = {"system": system, "features": "everything", "read": REVIEWED_SHARE}
        if row := results.row("review_curve", "caught", **where):
            yield (
                f"A reviewer who checks only the {REVIEWED_SHARE:.0%} of {system}'s turns that "
                f"talkprint trusts least finds {in_words(row, 'caught', '.0%')} of its errors. "
                f"Checking turns at random would find {REVIEWED_SHARE:.0%}."
            )
    best = next((row["system"] for row in _estimates(results, "no-reference")), "")
    if labelled := results.rows("review", "label", system=best):
        first, labels = labelled[0], [row["label"] for row in labelled]
        yield (
            f"Of {first['system']}'s {counted(len(labels), 'turn')} with no reference, "
            f"{labels.count('bad'):,} are labelled bad, which stands for more than "
            f"{100 * first['tau']:g} errors in 100 words. review.csv lists every system's "
            "turns, worst first."
        )
    for calls, description in TURN_SETS.items():
        if rows := _estimates(results, calls):
            rates = "; ".join(
                f"{in_words(row, 'estimated_wer', RATE)} for {row['system']}"
                + ("" if row["true_wer"] is None else f", whose true WER is {row['true_wer']:.1%}")
                for row in rows
            )
            yield f"On the turns {description}, the estimated word error rate (WER) is {rates}."
            if calls == "no-reference" and results.rows("consensus"):
                yield (
                    "These estimates try to include the errors that all systems share, so they "
                    "can be well above those of the ranking with no reference."
                )
            yield from _warnings(rows)
            break


def _estimates(results: Results, calls: str) -> list[Row]:
    found = (
        results.row("estimated_wer", "estimated_wer", system=system, calls=calls)
        for system in results.assessed_systems
    )
    return sorted(filter(None, found), key=lambda row: row["estimated_wer"])


def decision(results: Results) -> Iterator[str]:
    rows = _estimates(results, "no-reference")
    # An estimate with no interval rests on the consensus, whose own ranking is given.
    if results.best is None and rows and rows[0]["estimated_wer_low"] is not None:
        yield (
            f"With no reference to score against, {rows[0]['system']} has the lowest estimated "
            f"word error rate (WER), {in_words(rows[0], 'estimated_wer', RATE)}. The estimate "
            "holds only for speech like the calls that the estimator was trained on."
        )
        yield from warnings_of(rows[:1])


def omissions(results: Results) -> Iterator[str]:
    failures = {(row["trained_on"], row["note"]) for row in results.rows("estimated_wer", "note")}
    for trained_on, reason in sorted(failures):
        yield f"No WER estimator could be trained on {trained_on}: {reason}."
    for row in results.rows("quality_cost"):
        if row["left_out"]:
            yield (
                f"{row['system']} has no quality estimate for {counted(row['left_out'], 'turn')} "
                "with no audio or longer than 15 minutes. Give the turns' audio and times."
            )
    if (review := results.tables.get("review", pl.DataFrame())).is_empty():
        return
    if too_long := review["note"].count():
        yield (
            f"In review.csv, the estimate is unreliable for {counted(too_long, 'turn')} more than "
            "twice as long as any training turn. Segment all calls in the same way."
        )
    if results.study.estimates_on_vad_turns and results.rows("ranking", turn_times="reference"):
        yield (
            "The estimators were trained on the references' turns, but are applied to turns found "
            "by voice activity detection. Set segments: vad to segment all calls in the same way."
        )


QUESTION = "Which transcripts can be trusted?"
NEED = needs("quality", otherwise="It needs more turns to learn from.")
TOPIC = Topic([section], {QUESTION: answer}, omissions, needs={QUESTION: NEED}, decision=decision)
