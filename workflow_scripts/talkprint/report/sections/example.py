"""One turn, as each system transcribed it."""

from talkprint.report.blocks import Line, Section, Table
from talkprint.report.results import Results
from talkprint.report.topic import Topic


def section(results: Results) -> Section:
    turns = results.in_system_order("example")
    lines: list[Line] = [[results.name(t["system"]), t["text"] or "(no words)"] for t in turns]
    place = "Call {call}, side {side}".format(**turns[0]) if turns else ""
    table = Table(f"{place} (as in the paper's Table 1).", "example", ["System", "Text"], lines)
    which = "that the systems transcribed differently" if len(turns) > 1 else "from the corpus"
    return Section("An example turn", f"A turn {which}.", [table])


TOPIC = Topic([section])
