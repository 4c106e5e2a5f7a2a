"""What all figures share: their style, their panels, and how an interval is drawn."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from talkprint.report.results import Results
from talkprint.storage.tables import DIFFICULTIES, REFERENCE, Row

WIDTH = 10  # inches
# Systems have Okabe and Ito's palette to themselves. Other series have colours of Paul Tol's.
SYSTEM_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
COLOURS = ("#332288", "#999933", "#AA4499", "#882255", "#44AA99", "#661100")
MARKERS = "os^vPX*"
GREY, LIGHT_GREY = "#6b7280", "#b6bcc6"
MANY_ROWS = 12
LEGEND_CHARACTERS = 135  # that fit in a figure's width

matplotlib.rcParams.update(
    {
        "font.size": 10,
        "text.parse_math": False,  # names are the user's, and may hold dollar signs
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e5e7eb",
        "legend.frameon": False,
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    }
)


def style(series: int, label: str) -> dict[str, Any]:
    colour, marker = COLOURS[series % len(COLOURS)], MARKERS[series % len(MARKERS)]
    return {"color": colour, "marker": marker, "label": label}


def system_style(results: Results, system: str) -> dict[str, Any]:
    """Return the colour, marker and legend entry that a system has in every figure."""
    if system == REFERENCE:
        return {"color": "black", "marker": "D", "label": REFERENCE, "zorder": 2}
    coloured = [name for name in results.featured if name != REFERENCE]
    if system not in coloured:
        return {"color": LIGHT_GREY, "marker": ".", "label": "other systems", "zorder": 1.5}
    place = coloured.index(system)
    look = {"color": SYSTEM_COLOURS[place], "marker": MARKERS[place], "zorder": 2}
    return look | {"label": results.name(system)}


def rows_height(rows: int) -> float:
    """Return the height in inches of a figure with that many labelled rows."""
    return 1.5 + min(0.45 * rows, max(0.45 * MANY_ROWS, 0.26 * rows))


def values(rows: list[Row], *names: str) -> list[list[Any]]:
    return [[row[name] for row in rows] for name in names]


def canvas(results: Results, height: float) -> Figure:
    figure = Figure((WIDTH, height), layout="constrained")
    if results.study.synthetic:
        figure.suptitle("Synthetic calls", x=0.995, ha="right", size=9, color="#9a3412")
    return figure


def label_rows(axes: Axes, labels: Sequence[str], null: float) -> None:
    """Give a panel a row for each label, from the top down, and a dashed line at `null`."""
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.axvline(null, color=GREY, linestyle="--", linewidth=1)


def difficulty_panels(
    figure: Figure, rows: list[Row], x_label: str, share_x: bool = True
) -> Iterator[tuple[str, Axes]]:
    """Yield a panel for each difficulty, and mark those that have none of the rows."""
    panels = figure.subplots(1, len(DIFFICULTIES), sharex=share_x, sharey=True)
    panels[1].set_xlabel(x_label)
    for difficulty, axes in zip(DIFFICULTIES, panels, strict=True):
        axes.set_title(f"{difficulty} trials")
        if not any(row["difficulty"] == difficulty for row in rows):
            mark_too_few(axes)
        yield difficulty, axes


def plot_estimate(axes: Axes, row: Row, column: str, y: float, **marker: Any) -> None:
    if row[f"{column}_low"] is not None:
        axes.hlines(y, row[f"{column}_low"], row[f"{column}_high"], color=marker["color"], lw=1.2)
    axes.plot(row[column], y, linestyle="", markersize=5, **marker)


def mark_too_few(axes: Axes, what: str = "trials") -> None:
    box = {"facecolor": "white", "edgecolor": "none"}
    axes.text(
        0.5, 0.5, f"too few {what}", transform=axes.transAxes, ha="center", color=GREY, bbox=box
    )


def add_legend(figure: Figure, columns: int = 4) -> Figure:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return figure
    fitting = LEGEND_CHARACTERS // (max(map(len, entries)) + 6)
    columns = max(1, min(len(entries), columns, fitting))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
    return figure


def save(figure: Figure, stem: Path) -> None:
    if layout := figure.get_layout_engine():  # once, where each file would lay out and draw twice
        layout.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(stem.with_suffix(".png"), dpi=160)
    figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
