"""One call's word errors under every measure, and the sums over calls."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from talkprint.storage.names import Row
from talkprint.wer.call import Call
from talkprint.wer.measures import TCPWER, Measure

EDIT_COLUMNS = ("substitutions", "deletions", "insertions")
Rate = Callable[[Measure, list[Row]], Row]  # a measure's columns, from the calls that it covers


def count_call(call: Call, measures: Sequence[Measure]) -> Row:
    counts = {measure.errors_column: measure.count(call) for measure in measures}
    return {
        "call": call.name,
        "errors": counts["errors"],
        "words": call.words,
        **dict(zip(EDIT_COLUMNS, call.edits, strict=True)),
        **counts,
        "has_speakers": call.has_speakers,
        # With NIST's alternations, `words` depends on the hypothesis. This count does not.
        "first_reading_words": sum(map(len, call.reference.values())),
        "silent": not (any(call.reference.values()) and any(call.hypothesis.values())),
    }


def treat_silent_calls_like_the_rest(counts: list[Row]) -> None:
    """Take a call in which one transcript has no words as unlabelled, if most other calls are.

    Silence shows nothing about speaker labels. Left as labelled, it could be all that cpWER covers.
    """
    silent, labelled = [], []
    for row in counts:
        if row.pop("silent"):
            silent.append(row)
        else:
            labelled.append(row["has_speakers"])
    for row in silent if 2 * sum(labelled) < len(labelled) else ():
        row["has_speakers"] = False
        row.update(dict.fromkeys(row.keys() & {"turn_errors", TCPWER.errors_column}))


def total(counts: list[Row], column: str) -> int:
    return sum(map(itemgetter(column), counts))


def plain_rate(measure: Measure, counts: list[Row]) -> Row:
    words = total(counts, "words")
    return {measure.name: total(counts, measure.errors_column) / words if words else None}


def pool_counts(counts: list[Row], measures: Sequence[Measure], rate: Rate = plain_rate) -> Row:
    """Pool the rows of `count_call`. Each measure covers the calls that it can score.

    `errors`, its three kinds, `words` and `calls` are those of cpWER, and so of the calls with
    speakers. If there are none, they are those of the speaker-agnostic WER.
    """
    totalled = [row for row in counts if row["has_speakers"]] or counts
    speaker_rates: Row = {}
    agnostic_rates: Row = {}
    timed: Row = {}
    for measure in measures:
        covered = list(filter(measure.covers, counts))
        if measure.name == TCPWER.name:
            totals = {
                "tcp_errors": total(covered, "tcp_errors"),
                "tcp_words": total(covered, "words"),
            }
            timed = rate(measure, covered) | (totals if covered else dict.fromkeys(totals))
        else:
            rates = speaker_rates if measure.needs_speakers else agnostic_rates
            rates.update(rate(measure, covered))
    return {
        "errors": total(totalled, "errors"),
        "words": total(totalled, "words"),
        **speaker_rates,
        **{kind: total(totalled, kind) for kind in EDIT_COLUMNS},
        "calls": len(totalled),
        **agnostic_rates,
        "agnostic_calls": len(counts),
        **timed,
    }
