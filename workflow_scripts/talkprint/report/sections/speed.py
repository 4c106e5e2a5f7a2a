"""Decoding speed and price and, for a pilot, the time that the whole study would take."""

from collections.abc import Iterator
from math import inf

from talkprint.report.blocks import Line, Picture, Section, Table
from talkprint.report.cells import Cell, counted, number
from talkprint.report.figures.trade_offs import Point, trade_offs
from talkprint.report.results import Results
from talkprint.report.topic import Topic
from talkprint.storage.tables import Row

DEVICES = {
    "cpu": "on the CPU",
    "cuda": "on a GPU",
    "cloud": "in the cloud",
    "server": "on a server",
}


def section(results: Results) -> Section:
    lines: list[Line] = [
        [
            row["system"],
            Cell(f"{row['audio_seconds'] / (row['decode_seconds'] or inf):,.1f}×"),
            f"{row['device']}, {row['mode']}",
            number(row["audio_seconds"], ",.0f"),
            number(row["decode_seconds"], ",.1f"),
            *(number(row[column]) for column in ("turns", "silent_turns", "looping_turns")),
        ]
        for row in results.in_system_order("speed", "device")
    ]
    header = ["System", "Speed", "Device, mode", "Audio (s)", "Decoding (s)", "Turns"]
    caption = "Decoding time when each call was first decoded, without loading the model."
    return Section(
        "Speed and cost" if _prices(results) else "Decoding speed",
        "Speed is the audio's duration divided by the decoding time. The mode “packed” decodes "
        "several turns in one window, and “turns” decodes each separately. Silent turns were not "
        "decoded. A looping turn repeats itself, and is scored as it is.",
        [
            _picture(results),
            Table(caption, "speed", [*header, "Silent turns", "Looping turns"], lines),
            _price_table(results),
        ],
    )


def _prices(results: Results) -> dict[str, float]:
    systems = results.study.settings.systems
    stated = ((name, systems[name].price_per_hour) for name in results.systems)
    return {name: price for name, price in stated if price is not None}


def _timed(results: Results) -> dict[str, Row]:
    rows = results.in_system_order("speed", "device")
    return {row["system"]: row for row in rows if row["audio_seconds"] and row["decode_seconds"]}


def _picture(results: Results) -> Picture | None:
    """A panel needs two systems to compare."""
    priced, timed, prices, speeds = _prices(results), _timed(results), [], []
    one_place = len({row["device"] for row in timed.values()}) == 1
    for row in results.contenders:
        if (name := row["system"]) in priced:
            prices.append(Point(priced[name], row, name))
        if own := timed.get(name):
            place = "" if one_place or own["device"] == "cpu" else f" ({_place(own)})"
            speeds.append(Point(own["audio_seconds"] / own["decode_seconds"], row, name + place))
    panels = {"price": prices, "speed": speeds}
    if not (drawn := {what: points for what, points in panels.items() if len(points) > 1}):
        return None
    caption = results.in_unit(f"Word error rate against {' and '.join(drawn)}, with 95% intervals.")
    for what, points in drawn.items():
        shown = {point.row["system"] for point in points}
        if lacking := [row["system"] for row in results.contenders if row["system"] not in shown]:
            some = ", ".join(lacking) if len(lacking) <= 5 else counted(len(lacking), "system")
            caption += f" No {what} is known for {some}."
    if "speed" in drawn and not one_place:
        caption += " A speed is that of one worker, on the CPU unless it is marked."
    if not priced:
        caption += " Give systems a price_per_hour to compare their costs too."
    figure = trade_offs(results, drawn.get("price", []), drawn.get("speed", []))
    return Picture("trade_offs", caption, figure)


def _place(row: Row) -> str:
    return "GPU" if row["device"] == "cuda" else row["device"]


def _amount(value: float | None) -> Cell:
    return number(value, ".2g" if value and value < 0.1 else ",.2f")


def _price_table(results: Results) -> Table:
    timed, lines = _timed(results), list[Line]()
    for name, price in _prices(results).items():
        row = timed.get(name, {})
        seconds = row.get("sent_seconds") or row.get("audio_seconds")
        hours = seconds and seconds / 3600
        numbers = number(price, "g"), _amount(hours), _amount(hours and hours * price)
        lines.append([name, *numbers])
    caption = (
        "The prices that the config states, and what the audio that each system was given costs at "
        "that price. A service may round each request up. The hours behind imported transcripts "
        "are not known."
    )
    return Table(caption, "", ["System", "Price for an hour", "Hours of audio", "Cost"], lines)


def _time_for_an_hour(row: Row) -> str:
    minutes = 60 * row["decode_seconds"] / row["audio_seconds"]
    if minutes < 1:
        return counted(max(1, round(60 * minutes)), "second")
    return f"{minutes:.1f} minutes" if minutes < 10 else f"{minutes:,.0f} minutes"


def cost(results: Results) -> Iterator[str]:
    if results.best is None:
        return
    yield " ".join([_time_of(results.best, _timed(results)), *_price_of(results)])


def _price_of(results: Results) -> Iterator[str]:
    if (prices := _prices(results)) and results.best in prices:
        yield f"Its stated price is {prices[results.best]:g} for an hour of audio."
        if prices[cheapest := min(prices, key=prices.__getitem__)] < prices[results.best]:
            yield f"The cheapest is {cheapest}, at {prices[cheapest]:g}."


def _time_of(system: str, timed: dict[str, Row]) -> str:
    if not (best := timed.get(system)):
        return f"The decoding time of {system} is not known, as talkprint did not run it."
    place = DEVICES.get(best["device"], f"on {best['device']}")
    sentence = f"{system} decodes an hour of speech in {_time_for_an_hour(best)} {place}."
    rivals = [row for row in timed.values() if row != best and row["device"] == best["device"]]
    if rivals:
        sentence += f" {rivals[0]['system']} takes {_time_for_an_hour(rivals[0])}."
    return sentence


def answer(results: Results) -> Iterator[str]:
    if not results.study.settings.limit_calls:
        return
    sentences = []
    for row in results.rows("speed", "device"):
        if (hours := row.get("projected_hours")) is not None:
            decimals = 2 if hours < 10 else 0
            time = "under a minute" if hours < 1 / 60 else f"about {hours:,.{decimals}f} hours"
            calls = counted(row["projected_calls"], "call")
            sentences.append(
                f"{row['system']} would decode {calls} in {time}, on one {row['device']} worker."
            )
    if sentences:
        yield " ".join(sentences)


TOPIC = Topic([section], {"How long would the whole study take?": answer}, decision=cost)
