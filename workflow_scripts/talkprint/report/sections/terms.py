"""Errors that matter: the user's terms, and names, numbers and negations."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from talkprint.report.blocks import Line, Link, Phrase, Section, Table
from talkprint.report.cells import RATE, counted, estimate, in_words, number
from talkprint.report.quotes import search_link, turn_clip, turn_link
from talkprint.report.results import Results
from talkprint.report.topic import Topic
from talkprint.storage.tables import Row
from talkprint.wer.term_finders import ALL_LISTED

QUESTION = "Are the words that matter right?"
SHOWN_ROWS = 450  # of a table that the systems share
CLIPS = 20
ENOUGH_OCCURRENCES = 10  # of a class, for a sentence to single it out
QUOTED_TERMS = 3
SOURCES = {
    "list": "Listed terms come from wer.terms, and are compared under the study's normaliser.",
    "corpus": "Classes from the corpus are its own tags.",
    "tagger": "Classes from the tagger were found automatically, so some are wrong or absent.",
}


def section(results: Results) -> Section:
    rows = results.rows("term_classes")
    sources = [text for name, text in SOURCES.items() if any(r["source"] == name for r in rows)]
    if any(row["source"] != "list" for row in rows):
        sources.append("A tagged term is right in any format, such as $134 for its spoken words.")
    if size := next(filter(None, (row.get("sampled_calls") for row in rows)), None):
        sources.append(
            f"The tagger's classes come from a random sample of {size:,} calls, as tagging is "
            "slow; wer.sampled_words sets its size."
        )
    introduction = (
        "Recall is the share of a term's occurrences in the reference that a system got wholly "
        "right. A false hit is the term written where it was not said. "
    )
    wer = results.in_unit("The word error rate (WER) within the terms of each class.")
    blocks = [
        _by_class(results, "recall", "Recall by class."),
        _terms(results),
        _by_class(results, "wer", wer, folded=True),
        _counts(results),
    ]
    return Section("Errors that matter", introduction + " ".join(sources), blocks)


def _leader(results: Results) -> str | None:
    scored = (system for system in results.systems if results.rows("term_classes", system=system))
    return results.best or next(scored, None)


def _by_class(results: Results, measure: str, caption: str, folded: bool = False) -> Table:
    systems = [system for system in results.featured if system in results.systems]
    rows = {(r["source"], r["class"], r["system"]): r for r in results.rows("term_classes")}
    lines: list[Line] = [
        [
            row["class"],
            *(estimate(rows.get((row["source"], row["class"], s)), measure, RATE) for s in systems),
            number(row["occurrences"]),
            row["source"],
        ]
        for row in results.rows("term_classes", "recall", system=_leader(results) or "")
    ]
    header = ["Class", *map(results.name, systems), "Occurrences", "From"]
    return Table(caption + results.featured_note, "term_classes", header, lines, folded)


def _counts(results: Results) -> Table:
    """List every system under each class, the highest recall first."""
    rows = results.in_system_order("term_classes", "recall")
    classes = list(dict.fromkeys(row["class"] for row in rows))
    lines: list[Line] = [
        [
            results.name(row["system"]),
            estimate(row, "recall", RATE),
            row["class"],
            *(number(row[name]) for name in ("missed", "false_hits", "occurrences", "calls")),
        ]
        for row in sorted(rows, key=lambda row: (classes.index(row["class"]), -row["recall"]))
    ]
    caption = "Every system's recall and counts in each class, on the calls that it transcribed."
    header = ["System", "Recall", "Class", "Missed", "False hits", "Occurrences", "Calls"]
    return Table(caption, "term_classes", header, lines, folded=True)


def _wrong_terms(results: Results, system: str) -> list[Row]:
    """Return listed terms before tagged ones, and each in order of its misses."""
    wrong = results.rows("terms", "call", system=system)
    return sorted(wrong, key=lambda row: row["source"] != "list")


def _terms(results: Results) -> Table:
    by_system = [_wrong_terms(results, system) for system in results.systems]
    rows = [row for row in chain.from_iterable(zip_longest(*by_system)) if row]

    def line(place: int, row: Row) -> Line:
        example = turn_link(results, row)
        return [
            Link(row["term"], search_link(results, row, row["term"])),
            number(row["missed"]),
            number(row["occurrences"]),
            row["became"] or "",
            results.name(row["system"]),
            row["class"] or "",
            number(row["false_hits"]),
            Phrase([turn_clip(results, row) if place < CLIPS else "", example]),
        ]

    caption = "The terms with errors, worst first, and what each became."
    if len(rows) > SHOWN_ROWS:
        caption += f" Only the first {SHOWN_ROWS} are shown."
    header = ["Term", "Missed", "Out of", "Became", "System", "Class", "False hits"]
    lines = [line(place, row) for place, row in enumerate(rows[:SHOWN_ROWS])]
    return Table(caption, "terms", [*header, "An example"], lines)


def _verdict(results: Results, system: str) -> str | None:
    rows, name = results.rows("term_classes", "recall", system=system), results.name(system)
    if listed := next((row for row in rows if row["class"] == ALL_LISTED), None):
        times = counted(listed["false_hits"], "time")
        false_hits = f" It also writes a term {times} where the reference does not have it."
        return (
            f"{name} gets {in_words(listed, 'recall', RATE)} of your terms right: it misses "
            f"{listed['missed']:,} of {counted(listed['occurrences'], 'occurrence')}."
            f"{false_hits if listed['false_hits'] else ''}"
        )
    if not rows:
        return None
    if not any(row["missed"] for row in rows):
        return f"{name} misses nothing in the classes found: {', '.join(r['class'] for r in rows)}."
    wrong = [row for row in rows if row["missed"]]
    common = [row for row in wrong if row["occurrences"] >= ENOUGH_OCCURRENCES] or wrong
    # The lowest upper bound picks a weakness that is more than one call's bad luck.
    worst = min(common, key=lambda row: (row["recall_high"] or 1, row["recall"]))
    return (
        f"{name} gets {in_words(worst, 'recall', RATE)} of the terms tagged as "
        f"“{worst['class']}” right: it misses {worst['missed']:,} of "
        f"{counted(worst['occurrences'], 'occurrence')}."
    )


def answer(results: Results) -> Iterator[str]:
    if (system := _leader(results)) is None:
        return
    listed = results.rows("term_classes", **{"class": ALL_LISTED})
    if listed and not any(row["occurrences"] for row in listed):
        yield "None of your terms occurs in the references. Check the spellings in the list."
    if verdict := _verdict(results, system):
        yield verdict
    if missed := [row for row in _wrong_terms(results, system) if row["missed"]][:QUOTED_TERMS]:
        quoted = (f"“{r['term']}” ({r['missed']:,} of {r['occurrences']:,})" for r in missed)
        yield f"It most often misses {', '.join(quoted)}."
    rivals = [r for r in listed if r["recall"] and not results.is_simulated(r["system"])]
    if rivals[1:] and (top := max(rivals, key=lambda row: row["recall"]))["system"] != system:
        yield f"{top['system']} has the top recall of your terms, {in_words(top, 'recall', RATE)}."


def decision(results: Results) -> Iterator[str]:
    if results.best and (verdict := _verdict(results, results.best)):
        yield verdict


def _needs(results: Results) -> str:
    if not results.rows("wer"):
        return "This needs reference transcripts and at least one system."
    return "This needs a list of words and phrases, which wer.terms names in the config."


TOPIC = Topic([section], {QUESTION: answer}, needs={QUESTION: _needs}, decision=decision)
