"""Which recogniser is best, by how much, and whether that is beyond chance."""

from collections.abc import Iterator
from dataclasses import replace

from talkprint.report.blocks import Line, Table
from talkprint.report.cells import POINTS, RATE, beyond_chance, counted, estimate
from talkprint.report.results import Results
from talkprint.storage.tables import PLAIN, Row
from talkprint.wer.measures import AGNOSTIC_WER
from talkprint.wer.ranking import FEW_CALLS
from talkprint.wer.wording import listed

LEADERS = 5  # the rows of the table below the decision
NOTABLE_SHARE = 0.1


def decision(results: Results) -> Iterator[str]:
    if not (ranked := results.contenders):
        return
    best, *others = ranked
    rate = results.in_unit("word error rate (WER)")
    if not others:
        yield f"{best['system']} is the only recogniser, with a {rate} of {best['wer']:{RATE}}."
    elif others[0]["wer"] == best["wer"]:
        level = listed([row["system"] for row in ranked if row["wer"] == best["wer"]])
        yield f"No one system is best: {level} share the lowest {rate}, {best['wer']:{RATE}}."
    else:
        is_clear = all(map(beyond_chance, others))
        claim = "is best" if is_clear else "leads, but is not clearly best"
        yield f"{best['system']} {claim}, with a {rate} of {best['wer']:{RATE}}."
    yield " ".join([_extent(results, best), *_margin(best, others), *_caveats(results, ranked)])


def _extent(results: Results, best: Row) -> str:
    calls = counted(best["calls"], "call")
    if any(row["agnostic_calls"] > best["calls"] for row in results.rows("wer", variant=PLAIN)):
        calls = f"the {calls} that every system transcribed"
    errors, words = counted(best["errors"], "error"), counted(best["words"], results.unit)
    share = (results.row("formatting", system=best["system"]) or {}).get("formatting_share") or 0
    formatting = ""
    if results.study.settings.wer.normalizer == "paper" and share >= NOTABLE_SHARE:
        formatting = f" About {share:.0%} of its errors are only formatting or fillers."
    return f"That is {errors} in {words}, over {calls}.{formatting}"


def _margin(best: Row, others: list[Row]) -> Iterator[str]:
    behind = [row for row in others if row["wer"] > best["wer"]]
    if not behind:
        return
    second, gap = behind[0], 100 * (behind[0]["wer"] - best["wer"])
    points = "less than 0.1" if gap < 0.05 else f"{gap:.1f}"
    yield (
        f"{second['system']} comes next with {second['wer']:{RATE}}, which is {points} percentage "
        "points more."
    )
    close = [row["system"] for row in behind if not beyond_chance(row)]
    if second["p_holm"] is None:
        yield "It takes more calls to tell whether that gap is beyond chance."
    elif not close:
        yield "The gap is beyond chance."
    elif close == [second["system"]]:
        yield "The gap could be chance, so more calls are needed to separate the two."
    else:
        yield f"The lead over {listed(close)} could be chance, so more calls are needed."


def _caveats(results: Results, ranked: list[Row]) -> Iterator[str]:
    helped = [row["system"] for row in ranked if row["turn_times"] == "reference"]
    if 0 < len(helped) < len(ranked):
        yield (
            f"talkprint gave the reference's turn times only to {listed(helped)}, so the tasks "
            "may have differed."
        )
    if rivals := _other_winners(results, ranked):
        yield f"Under other rules for numbers, spellings and fillers, {listed(rivals)} would lead."
    if 1 < ranked[0]["calls"] < FEW_CALLS:
        yield "So few calls may not be typical of others."


def _other_winners(results: Results, ranked: list[Row]) -> list[str]:
    """Return the recognisers that come first under some normaliser, in place of the best."""
    rates: dict[str, dict[str, float]] = {}
    for row in results.rows("ranking", measure=AGNOSTIC_WER.name):
        if not results.is_simulated(row["system"]):
            rates.setdefault(row["normalizer"], {})[row["system"]] = row["wer"]
    best = ranked[0]["system"]
    winners = (min(own, key=lambda s: (own[s], s != best)) for own in rates.values())
    return [system for system in dict.fromkeys(winners) if system != best]


def gap(row: Row) -> Line:
    """Return the cells for a system's gap to the best, and for whether it is beyond chance."""
    chance = "too few calls" if row["p_holm"] is None else "yes" if beyond_chance(row) else "no"
    return [estimate(row, "behind", POINTS, null=0), "" if row["rank"] == 1 else chance]


def leaders(results: Results) -> Table | None:
    ranked = results.contenders
    if len(ranked) < 2:
        return None
    longest = ranked[:LEADERS][-1]["wer"] or 1
    lines: list[Line] = [
        [row["system"], replace(estimate(row, "wer", RATE), bar=row["wer"] / longest), *gap(row)]
        for row in ranked[:LEADERS]
    ]
    which = f"{LEADERS} best of the {len(ranked)} " if len(ranked) > LEADERS else ""
    header = ["System", results.in_unit("WER"), "Gap to best", "Beyond chance?"]
    caption = f"The {which}recognisers, with 95% confidence intervals."
    return Table(caption, "", header, lines, sortable=False)
