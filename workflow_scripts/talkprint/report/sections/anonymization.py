"""An anonymised copy, before and after: what an attacker still finds, and what was lost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from talkprint.report.blocks import Line, Picture, Section, Table
from talkprint.report.cells import AUC, POINTS, RATE, Cell, counted, estimate, in_words, number
from talkprint.report.figures.anonymization import risk_and_usefulness
from talkprint.report.results import Results, model_name
from talkprint.report.topic import Opening, Topic
from talkprint.storage.tables import Row

CONTENT = "content words kept"
LEAST_SPEAKERS, CHANCE = 10, 0.5
LIMITS = (
    "Voices are not hidden, and neither is what the content itself reveals, such as a job or an "
    "illness. Whoever holds the original can match the copy to it. A low rate is no guarantee: a "
    "better attacker may find more, and a name may have been missed, so read before you send."
)
METHODS = {
    "fitted": "",
    "originals": ", searching the originals of other calls",
    "cosine": ", by cosine",
} | {f"{name} probe": f", probed on {name} trials" for name in ("base", "hard", "harder")}
LOSSES = {
    CONTENT: ("Content words kept", RATE),
    "open-class words kept": ("Nouns, verbs, adjectives and adverbs kept", RATE),
    "words kept": ("All words kept", RATE),
    "numbers kept": ("Numbers kept", RATE),
    "negations kept": ("Negations kept", RATE),
    "sentence similarity": ("Sentence similarity", ".2f"),
    "topic accuracy before": ("Topic accuracy on the original", RATE),
    "topic accuracy after": ("Topic accuracy on the copy", RATE),
    "topic accuracy change": ("Change in topic accuracy", POINTS),
}


def _settings(results: Results, copy: str) -> Any:
    return results.study.settings.systems[copy]


def _compared(results: Results) -> list[str]:
    """Return each original, followed by its copies."""
    pairs = ((_settings(results, copy).of, copy) for copy in results.copies)
    return list(dict.fromkeys(name for pair in pairs for name in pair))


def _label(results: Results, system: str) -> str:
    return results.name(system) + ("" if system in results.copies else " (original)")


def _attacker(row: Row) -> str:
    return model_name(row["model"]) + METHODS[row["method"]]


def _topic_check(results: Results, attack: Row) -> Row | None:
    """Return a probe's check, if its AUC comes from telling topics apart, and not speakers.

    Hard trials invite that: their negatives share a topic, and their positives do not.
    """
    probe = {key: attack[key] for key in ("system", "model")}
    trained_on = attack["method"].removesuffix(" probe")
    check = results.row("probe_topic", "flagged", difficulty=trained_on, **probe)
    return check if check and check["flagged"] and check["auc"] > CHANCE else None


def _strongest(results: Results, system: str, column: str) -> Row | None:
    """Return the best attack, unless too few speakers can be found for its rate to mean much."""
    rows = results.rows("copy_risk", system=system)
    if max((row["speakers"] or 0 for row in rows), default=0) < LEAST_SPEAKERS:
        return None
    if column == "auc":
        rows = [row for row in rows if not _topic_check(results, row)]
    return max((r for r in rows if r[column] is not None), key=lambda r: r[column], default=None)


def _loss(results: Results, copy: str, measure: str) -> Row | None:
    return results.row("copy_usefulness", "value", system=copy, measure=measure)


def _what_it_would_take(results: Results, copy: str) -> str:
    study, trials = results.study, results.study.settings.trials
    if "attribution" in study.obstacles:
        found = f"But {study.obstacles['attribution']}."
    elif "attribution" not in study.experiments:
        return "Add “attribution” to the experiments in the config."
    else:
        most = max(
            (row["speakers"] or 0 for row in results.rows("copy_risk", system=copy)), default=0
        )
        found = f"This corpus is too small: the attackers had {counted(most, 'such test speaker')}."
    return (
        f"It takes at least {LEAST_SPEAKERS} test speakers who are each in two or more calls, with "
        f"{trials.skip_turns + trials.min_turns} or more turns in each, and as many train speakers "
        f"for the attacker to learn from. {found}"
    )


def _risk_sentence(results: Results, copy: str) -> str:
    before, after = (_strongest(results, s, "top1") for s in (_settings(results, copy).of, copy))
    if not before or not after:
        return ""
    return (
        f" Among {counted(after['pool'], 'side')} of other calls, the strongest attacker puts the "
        f"right speaker first {in_words(before, 'top1', '.0%')} of the time before, and "
        f"{in_words(after, 'top1', '.0%')} after. A guess gets {after['chance_top1']:.1%}."
    )


def _spans_sentence(results: Results, copy: str) -> str:
    replaced, doubtful = (
        sum(row["spans"] for row in results.rows("copy_spans", system=copy, status=status))
        for status in ("replaced", "doubtful")
    )
    said = f" It replaces {counted(replaced, 'span')}, and leaves"
    if not doubtful:
        return f"{said} none in doubt."
    is_listed = _settings(results, copy).review
    where = "See its review file." if is_listed else "Set “review” in the config for a list."
    return f"{said} {counted(doubtful, 'doubtful span')} in the text. {where}"


def _sentences(results: Results) -> Iterator[str]:
    needs = []
    for copy in results.copies:
        settings, risk = _settings(results, copy), _risk_sentence(results, copy)
        if not risk:
            needs.append(_what_it_would_take(results, copy))
        shares = (
            (name, _loss(results, copy, f"{name} kept")) for name in ("content words", "negations")
        )
        kept = " and ".join(f"{row['value']:.1%} of the {name}" for name, row in shares if row)
        yield (
            f"“{copy}” is a copy of {results.name(settings.of)} at the level “{settings.level}”."
            + _spans_sentence(results, copy)
            + risk
            + (f" The copy keeps {kept}; a replaced name counts as lost." if kept else "")
            + (" Its ids link each speaker's calls." if settings.link_speakers else "")
            + f" Send the folder share/{copy}/ and nothing else of this study."
        )
    for need in dict.fromkeys(needs):
        yield f"How well the speakers are hidden cannot be measured. {need}"
    yield LIMITS


def _auc_label(results: Results) -> str:
    row = results.row("copy_risk", "auc")
    return f"AUC, {row['difficulty']} trials" if row else "AUC"


def _figure(results: Results) -> Picture | None:
    labels, points = {"top1": "Right speaker first", "auc": _auc_label(results)}, {}
    for system in _compared(results):
        kept = _loss(results, system, CONTENT) if system in results.copies else {"value": 1}
        if kept and _strongest(results, system, "top1"):
            attacks = {column: _strongest(results, system, column) for column in labels}
            points[_label(results, system)] = attacks, kept["value"]
    if not points:
        return None
    caption = "Risk against usefulness. Each point shows the strongest attacker, with its interval."
    return Picture("risk-and-usefulness", caption, risk_and_usefulness(results, points, labels))


def opening(results: Results) -> Opening | None:
    if not results.copies:
        return None
    return Opening("Before and after anonymising", list(_sentences(results)), _figure(results))


def _attacks(results: Results) -> Table:
    lines: list[Line] = []
    for system in _compared(results):
        best = {column: _strongest(results, system, column) for column in ("top1", "auc")}
        for row in results.rows("copy_risk", "top1", system=system) if best["top1"] else ():
            cells = {"top1": estimate(row, "top1", RATE), "auc": estimate(row, "auc", AUC)}
            if check := _topic_check(results, row):
                note = f"by topic; {check['topic_free_auc']:.2f} without it"
                cells["auc"] = replace(cells["auc"], detail=note)
            marked = (replace(cell, bold=row == best[column]) for column, cell in cells.items())
            queries = Cell(f"{row['sides']:,}", counted(row["speakers"], "speaker"))
            lines.append([_label(results, system), _attacker(row), *marked, queries])
    header = ["Transcript", "Attacker", "Top 1", _auc_label(results), "Queries"]
    caption = (
        "Every attack. The strongest on each transcript is bold. A probe that is marked “by topic” "
        "has learnt to tell topics apart, and not speakers, so its AUC does not count."
    )
    return Table(caption, "copy_risk", header, lines)


def _losses(results: Results) -> Table:
    lines: list[Line] = []
    for measure, (name, style) in LOSSES.items():
        rows = [_loss(results, copy, measure) for copy in results.copies]
        if counts := [row["count"] for row in rows if row]:
            lines.append(
                [name, *(estimate(row, "value", style) for row in rows), number(max(counts))]
            )
    caption = (
        "What each copy keeps. Content words are each turn's distinct nouns, verbs, adjectives and "
        "adverbs, less spaCy's stop words and the fillers “you know” and “I mean”. A replaced "
        "name, number or synonym counts as lost. The count is of words, turns or test sides."
    )
    return Table(
        caption, "copy_usefulness", ["Measure", *map(results.name, results.copies), "Count"], lines
    )


def _exposed(results: Results) -> Table:
    lines: list[Line] = []
    for copy in results.copies:
        if best := _strongest(results, copy, "top1"):
            attack = {key: best[key] for key in ("system", "model", "method")}
            for row in results.rows("copy_exposed", **attack):
                rates = (number(row[column], ".0%") for column in ("top1", "chance_top1"))
                lines.append(
                    [
                        results.name(copy),
                        row["speaker"] or "(not shown)",
                        *rates,
                        number(row["sides"]),
                    ]
                )
    caption = (
        "The test speakers who stay exposed: the strongest attacker finds them at least twice, and "
        "at least half of the time. Consider leaving their calls out. "
        "Train speakers were not tested."
    )
    return Table(
        caption, "copy_exposed", ["Copy", "Speaker", "Top 1", "Top 1 by chance", "Sides"], lines
    )


def _habits(results: Results) -> Table:
    lines: list[Line] = [
        [_label(results, system), row["habit"], number(row["weight"], ".2f")]
        for system in _compared(results)
        for row in results.rows("copy_habits", system=system)
    ]
    caption = "The habits that idiolect weighs most, before and after."
    return Table(caption, "copy_habits", ["Transcript", "Habit", "Weight"], lines, folded=True)


def _spans(results: Results) -> Table:
    lines: list[Line] = [
        [results.name(row["system"]), row["kind"], row["status"], number(row["spans"])]
        for row in results.rows("copy_spans")
    ]
    caption = "What was replaced, and the doubtful spans that were left as they are."
    return Table(caption, "copy_spans", ["Copy", "Kind", "Status", "Spans"], lines, folded=True)


def section(results: Results) -> Section:
    return Section(
        "How safe and how useful is the copy?",
        "Each attacker knows the method: it was fitted on the anonymised text of the train "
        "speakers. It takes a test side and ranks the test sides of other calls, and top 1 is how "
        "often the best match has the same speaker. The AUC is how often it scores two calls of "
        "one speaker above those of two speakers. A smaller pool hides people less well.",
        [table(results) for table in (_attacks, _losses, _exposed, _habits, _spans)],
    )


def omissions(results: Results) -> Iterator[str]:
    if not results.copies:
        return
    study = results.study
    kinds = (
        {model.kind for model in study.settings.models}
        if "attribution" in study.experiments
        else set()
    )
    if kinds and not {"idiolect", "pangrams"} <= kinds:
        yield "The copy's risk may be understated: list both idiolect and pangrams under models."
    if kinds and not (kinds - {"idiolect", "pangrams"} and "probing" in study.experiments):
        yield "No probed neural model attacked the copy: that needs sbert, and probing."
    if "sentence" not in kinds:
        yield "Sentence similarity needs the experiment attribution, with a model such as sbert."
    if not results.rows("copy_usefulness", measure="topic accuracy after"):
        yield "Topic accuracy needs train sides of two topics, and 20 test sides with a topic."


TOPIC = Topic([section], omissions=omissions, opening=opening)
