"""The report's sections on word errors."""

from math import inf

from talkprint.report import figures
from talkprint.report.blocks import (
    RATE,
    Cell,
    Line,
    Picture,
    Section,
    Table,
    count,
    estimate,
    number,
)
from talkprint.report.results import Results, Row
from talkprint.tables import PLAIN
from talkprint.text.masking import MASK_CONTENT, MASK_STYLE

SHOWN_ERRORS = 6
KINDS = ("substitution", "deletion", "insertion")


def word_errors(results: Results) -> Section:
    rates: list[Line] = [
        [
            results.name(system),
            estimate(row, "cpwer", RATE),
            estimate(row, "turn_wer", RATE),
            *(count(row[column]) for column in ("errors", "words", "calls")),
        ]
        for system in results.systems
        for row in results.rows("wer", system=system, variant=PLAIN)
    ]
    return Section(
        "Word errors",
        "cpWER joins each speaker's words in a call and takes the best match of speakers. Turn WER "
        "scores each turn alone, so it is higher when words land in the wrong turn. Case, "
        "punctuation and tags are ignored; fillers and the spelling of numbers are not.",
        [
            Picture("word-errors", "Word errors by kind.", figures.error_rates(results))
            if results.cpwer
            else None,
            Table(
                "Error rates.",
                "wer",
                ["System", "cpWER", "Turn WER", "Errors", "Words", "Calls"],
                rates,
            ),
            _commonest_errors(results),
            _speed(results),
        ],
    )


def _commonest_errors(results: Results) -> Table:
    def written(error: Row) -> str:
        words = filter(None, (error["reference"], error["hypothesis"]))
        return f"{' → '.join(words)} ({error['count']:,})"

    def commonest(system: str, kind: str) -> str:
        return ", ".join(
            map(written, results.rows("errors", system=system, kind=kind)[:SHOWN_ERRORS])
        )

    rows: list[Line] = [
        [results.name(system), *(commonest(system, kind) for kind in KINDS)]
        for system in results.systems
        if results.rows("errors", system=system)
    ]
    header = ["System", *(f"{kind.title()}s" for kind in KINDS)]
    return Table("The commonest errors, with their counts.", "errors", header, rows)


def _speed(results: Results) -> Table:
    rows: list[Line] = [
        [
            row["system"],
            f"{row['device']}, {row['mode']}",
            Cell(number(row["audio_seconds"], ",.0f")),
            Cell(number(row["decode_seconds"], ",.1f")),
            Cell(number(row["audio_seconds"] / (row["decode_seconds"] or inf), ",.1f") + "×"),
            *(count(row[column]) for column in ("turns", "silent_turns", "looping_turns")),
        ]
        for system in results.systems
        for row in results.rows("speed", "device", system=system)
    ]
    return Table(
        "Speed as first measured, without loading the model. Silent turns were not decoded; "
        "looping turns repeat themselves, and are scored as they are.",
        "speed",
        ["System", "Run as", "Speech (s)", "Decoding (s)", "Speed", "Turns", "Silent", "Looping"],
        rows,
    )


def masked_errors(results: Results) -> Table:
    rows: list[Line] = [
        [
            results.name(system),
            *(
                estimate(results.row("wer", system=system, variant=variant), "cpwer", RATE)
                for variant in (PLAIN, MASK_CONTENT, MASK_STYLE)
            ),
            estimate(share, "content_share", RATE),
            count(share["calls"]),
        ]
        for system in results.transcripts
        for share in results.rows("content_share", system=system)
    ]
    return Table(
        "cpWER with one class of words masked in both texts (the paper's Table 3). What remains "
        "with content masked is mostly errors in style words.",
        "content_share",
        ["System", "cpWER", "Content masked", "Style masked", "Share of content words", "Calls"],
        rows,
    )


def one_turn(results: Results) -> Section:
    turns = [row for name in results.transcripts for row in results.rows("example", system=name)]
    rows: list[Line] = [
        [results.name(turn["system"]), turn["text"] or "(nothing)"] for turn in turns
    ]
    place = "Call {call}, side {side}".format(**turns[0]) if turns else ""
    return Section(
        "One turn",
        "A turn on which the systems differ, as each wrote it.",
        [Table(f"{place} (the paper's Table 1).", "example", ["System", "Text"], rows)],
    )
