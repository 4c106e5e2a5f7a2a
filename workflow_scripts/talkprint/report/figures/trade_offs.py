"""The figure of word error rates against price and against speed."""

from itertools import product
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator
from matplotlib.transforms import Bbox

from talkprint.report.figures.drawing import GREY, add_legend, canvas, system_style
from talkprint.report.results import Results
from talkprint.storage.tables import Row

NAMED_POINTS = 16  # of more, only the unbeaten and the featured are named
WIDEST_LINEAR_RATIO = 4
# Where a name may go, in points from its marker, the nearest first.
OFFSETS = [(x, y) for y, x in product((0, 12, -12, 24, -24, 36, -36), (9, -9))]

HALO = withStroke(linewidth=4, foreground="white")  # so that no line strikes a name through


class Point(NamedTuple):
    x: float
    row: Row  # of the ranking
    label: str


def unbeaten(points: list[Point], more_is_better: bool) -> list[Point]:
    """Return the points that no other equals in one respect and betters in the other."""
    front: list[Point] = []
    for point in sorted(points, key=lambda p: (-p.x if more_is_better else p.x, p.row["wer"])):
        if not front or point.row["wer"] < front[-1].row["wer"]:
            front.append(point)
    return front


def trade_offs(results: Results, prices: list[Point], speeds: list[Point]) -> Figure:
    """Draw a panel for each of the two lists that has points."""
    shown = [(points, is_speed) for is_speed, points in enumerate((prices, speeds)) if points]
    figure = canvas(results, 3.6 + 0.1 * min(max(len(prices), len(speeds)), NAMED_POINTS))
    [panels] = figure.subplots(1, len(shown), sharey=True, squeeze=False)
    named = []
    for axes, (points, is_speed) in zip(panels, shown, strict=True):
        front = unbeaten(points, bool(is_speed))
        _draw(results, axes, points, front)
        (_speed_scale if is_speed else _price_scale)(axes, [point.x for point in points])
        featured = [p for p in points if p in front or p.row["system"] in results.featured]
        named.append(featured if len(points) > NAMED_POINTS else points)
    _error_scale(results, panels[0], [point.row for point in prices + speeds])
    add_legend(figure).draw_without_rendering()  # names are placed by where things come out
    for axes, (points, _), some in zip(panels, shown, named, strict=True):
        _name(axes, points, some)
    return figure


def _draw(results: Results, axes: Axes, points: list[Point], front: list[Point]) -> None:
    if len(front) > 1:
        line = [point.x for point in front], [point.row["wer"] for point in front]
        label = "joins the systems that no other beats on both axes"
        axes.step(*line, ":", where="post", color=GREY, linewidth=1, label=label)
    for x, row, _ in points:
        look = system_style(results, row["system"])
        del look["label"]  # the points are named where they are
        if row["wer_low"] is not None:
            axes.vlines(x, row["wer_low"], row["wer_high"], color=look["color"], lw=1, alpha=0.6)
        axes.plot(x, row["wer"], markersize=11 if look["marker"] == "." else 7, **look)
    axes.grid()


def _error_scale(results: Results, axes: Axes, rows: list[Row]) -> None:
    """One poor system must not squeeze the good ones together."""
    rates = [row["wer"] for row in rows]
    label = results.in_unit("word error rate (WER)")
    if 0 < WIDEST_LINEAR_RATIO * min(rates) < max(rates):
        axes.set(yscale="log", ylabel=f"{label}, logarithmic scale")
        ends = [row[end] or row["wer"] for row in rows for end in ("wer_low", "wer_high")]
        axes.set_ylim(min(ends) / 1.2, max(ends) * 1.2)
        steps = (1, 1.5, 2, 3, 5, 7) if max(ends) < 30 * min(ends) else (1, 2, 5)
        axes.yaxis.set_major_locator(LogLocator(subs=steps))
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set(ylabel=label, ylim=(0, 1.08 * axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")


def _price_scale(axes: Axes, prices: list[float]) -> None:
    most = max(prices) or 1
    axes.set(xlabel="stated price for an hour of audio", xlim=(-0.06 * most, 1.2 * most))


def _speed_scale(axes: Axes, speeds: list[float]) -> None:
    axes.set(xscale="log", xlabel="speed, in times real time (logarithmic scale)")
    axes.set_xlim(min(speeds) / 2, max(speeds) * 2.5)
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if max(speeds) < 200 * min(speeds) else (1,))
    )
    axes.xaxis.set_major_formatter("{x:,g}×")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _name(axes: Axes, points: list[Point], named: list[Point]) -> None:
    """Put each name at the nearest place where it covers no marker and no other name."""
    centres = axes.transData.transform([(point.x, point.row["wer"]) for point in points])
    taken = [Bbox([centre, centre]).padded(axes.figure.dpi / 16) for centre in centres]
    for x, row, label in named:
        name = axes.annotate(label, (x, row["wer"]), (0, 0), textcoords="offset points", size=9)
        name.set(in_layout=False, verticalalignment="center", path_effects=[HALO])
        tries = []
        for offset in OFFSETS:
            name.set(position=offset, horizontalalignment="left" if offset[0] > 0 else "right")
            box = name.get_window_extent().padded(1)
            outside = box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1 or box.y0 < axes.bbox.y0
            tries.append((box.count_overlaps(taken) + 2 * outside, offset, box))
            if not tries[-1][0]:
                break
        _, offset, box = min(tries, key=lambda attempt: attempt[0])
        name.set(position=offset, horizontalalignment="left" if offset[0] > 0 else "right")
        taken.append(box)
        if offset[1]:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkB": 4}
            axes.annotate("", name.xy, offset, textcoords="offset points", arrowprops=line)
