"""Draws charts. Every series differs in shape as well as colour, and heat runs from light to dark."""

import io
import math
import warnings
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from wekatune.report.render.charts import (
    Bars,
    Chart,
    Dots,
    HeatMap,
    HeatMaps,
    Lines,
    Panels,
    RankDiagram,
    ShareCurve,
    Spreads,
    shortened,
)

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito
_MARKERS = "os^DvPX*<>ph"
_HEAT = LinearSegmentedColormap.from_list("heat", ["#ffffff", "#08457e"])
_WIDTH = 5.2
_METADATA: dict[str, Any] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
_STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "wekatune",
    "text.parse_math": False,  # a $ in a name is a $
}


def draw(chart: Chart) -> dict[str, bytes]:
    """The chart as PNG, PDF and SVG, by suffix."""
    with (
        matplotlib.rc_context(_STYLE),
        warnings.catch_warnings(action="ignore"),
    ):  # glyphs that the font lacks
        match chart:
            case Dots():
                figure = _dots(chart)
            case HeatMaps():
                figure = _heat_maps(chart)
            case Lines():
                figure = _lines(chart)
            case RankDiagram():
                figure = _rank_diagram(chart)
            case Spreads():
                figure = _spreads(chart)
            case Bars():
                figure = _bars(chart)
            case ShareCurve():
                figure = _share_curve(chart)
            case Panels():
                figure = _panels(chart)
        files = {}
        for suffix, undated in _METADATA.items():
            if suffix == "pdf":
                _outline_letters(figure)
            figure.savefig(file := io.BytesIO(), format=suffix, dpi=150, metadata=undated)
            figure.set_layout_engine("none")  # once is enough
            files[suffix] = file.getvalue()
    return files


def _outline_letters(figure: Figure) -> None:
    """Publishers refuse Matplotlib's own kind of font, and embedding the other kind doubles the time of a chart."""
    for text in figure.findobj(Text):
        text.set_path_effects([Normal()])


def _look(position: int) -> dict[str, Any]:
    return {"color": _COLOURS[position % len(_COLOURS)], "marker": _MARKERS[position % len(_MARKERS)]}


def _log_ticks(axis: Any, values: list[float]) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(values) < 150 * min(values) else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def _dots(chart: Dots) -> Figure:
    figure = Figure((_WIDTH, 1.2 + 0.22 * len(chart.rows) + 0.07 * len(chart.series)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(chart.rows))
    marks = [
        axes.plot(values, rows, linestyle="", fillstyle="none" if at else "full", **_look(at))[0]
        for at, values in enumerate(chart.series.values())
    ]
    extent = [0.5, 2, *(value for values in chart.series.values() for value in values)]
    axes.axvline(1, color="#555555", linewidth=1, zorder=1.8)
    axes.set(xscale="log", xlabel=chart.axis, xlim=(min(extent) / 1.2, max(extent) * 1.2))
    axes.set_yticks(rows, shortened(chart.rows, 24))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid()
    _log_ticks(axes.xaxis, extent)
    figure.legend(marks, shortened(chart.series, 18), loc="outside upper center", ncols=3)
    return figure


def _spreads(chart: Spreads) -> Figure:
    count = len(chart.series)
    height = 0.9 + 0.22 * math.ceil(count / 3) + len(chart.rows) * (0.2 + 0.1 * count)
    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(chart.rows))
    marks: list[Any] = []
    for at, figures in enumerate(chart.series.values()):
        means, spreads = np.array([each or (np.nan, np.nan) for each in figures]).T
        places = rows + 0.8 * ((at + 0.5) / count - 0.5)
        marks.append(axes.errorbar(means, places, xerr=spreads, linestyle="", linewidth=1, markersize=4, **_look(at)))
    for row in rows[1::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f8", zorder=0)
    axes.set_yticks(rows, shortened(chart.rows, 24))
    axes.set(xlabel=chart.axis, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")
    figure.legend(marks, shortened(chart.series, 22), loc="outside upper center", ncols=3, fontsize=9)
    return figure


def _bars(chart: Bars) -> Figure:
    figure = Figure((_WIDTH, 0.9 + 0.26 * len(chart.bars)), layout="constrained")
    axes = figure.subplots()
    means, spreads = zip(*chart.bars.values(), strict=True)
    axes.barh(range(len(means)), means, xerr=spreads, color=_COLOURS[0], height=0.65, error_kw={"linewidth": 1})
    axes.set_yticks(range(len(means)), shortened(chart.bars, 24))
    axes.set(xlabel=chart.axis, ylim=(len(means) - 0.4, -0.6))
    axes.axvline(0, color="#555555", linewidth=1)
    axes.locator_params(axis="x", nbins=5)
    return figure


def _share_curve(chart: ShareCurve) -> Figure:
    figure = Figure((_WIDTH, 3.6))
    axes = figure.add_axes((0.14, 0.14, 0.82, 0.82))
    name, *heights = chart.reference
    axes.plot([0, 1], heights, "--", color="#777777", linewidth=1, label=name)
    axes.plot(*zip(*chart.points, strict=True), color=_COLOURS[0], marker="o" * chart.marked, label="the model")
    axes.set(xlabel=shortened([chart.x_axis], 60)[0], ylabel=shortened([chart.y_axis], 42)[0])
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=np.linspace(0, 1, 5), yticks=np.linspace(0, 1, 5))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    axes.legend(loc="best", fontsize=9)
    return figure


def _panels(chart: Panels) -> Figure:
    across, down = min(len(chart.panels), 2), math.ceil(len(chart.panels) / 2)
    figure = Figure((_WIDTH, 0.3 + 2.2 * down), layout="constrained")
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for axes, panel in zip(grid, chart.panels, strict=False):
        names = shortened(panel.series, 14)
        for at, (name, shares) in enumerate(zip(names, panel.series.values(), strict=True)):
            axes.plot(shares, linestyle="-" if panel.joined else "", markersize=5, label=name, **_look(at))
        axes.set_xticks(
            range(len(panel.x)), shortened(panel.x, 12), rotation=45, ha="right", rotation_mode="anchor", size=8
        )
        axes.set_title(shortened([panel.title], 26)[0], size=10)
        axes.set_xlim(-0.5, len(panel.x) - 0.5)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="y")
        if len(names) > 1:
            axes.legend(fontsize=7, ncols=2, columnspacing=0.5, handlelength=1.2)
    grid[0].set_ylim(0, min(grid[0].get_ylim()[1] * 1.25, 1.05))
    for unused in grid[len(chart.panels) :]:
        unused.set_axis_off()
    figure.supylabel(shortened([chart.y_axis], 14 + 18 * down)[0], size=10)
    return figure


def _lines(chart: Lines) -> Figure:
    legend_rows = math.ceil(len(chart.series) / 2) if len(chart.series) > 1 else 0
    figure = Figure((_WIDTH, (3.6 if legend_rows else 2.6) + 0.22 * legend_rows), layout="constrained")
    axes = figure.subplots()
    x: list[Any] = shortened(map(str, chart.x), 16) if isinstance(chart.x[0], str) else list(chart.x)
    places = list(range(len(x))) if isinstance(x[0], str) else x
    marks = []
    for at, (name, values) in enumerate(chart.series.items()):
        heights = np.array(values, dtype=float)
        marks += axes.plot(places, heights, linestyle="" if chart.fits else "-", markersize=5, **_look(at))
        if chart.fits:
            axes.plot(places, chart.fits[name], color=_look(at)["color"], linewidth=1)
        for place in np.array(places)[np.isnan(heights)]:
            axes.text(
                place,
                0.5,
                "refused",
                rotation=90,
                ha="center",
                va="center",
                transform=axes.get_xaxis_transform(),
            )
    step = math.ceil(len(x) / 11)
    axes.set_xticks(places[::step], [str(each) for each in x[::step]])
    margin = (places[-1] - places[0]) * 0.05 + (0.3 if len(x) < 5 else 0)
    axes.set(xlabel=chart.x_axis, ylabel=chart.y_axis, xlim=(places[0] - margin, places[-1] + margin))
    if chart.y_range:
        axes.set_ylim(*chart.y_range)
    if chart.log_y and (positive := [v for values in chart.series.values() for v in values if v and v > 0]):
        axes.set(yscale="log", ylim=(min(positive) / 2, max(positive) * 2))
        _log_ticks(axes.yaxis, positive)
    axes.grid(axis="y")
    if legend_rows:
        figure.legend(marks, shortened(chart.series, 26), loc="outside lower center", ncols=2, fontsize=9)
    return figure


def _heat_maps(chart: HeatMaps) -> Figure:
    """Laid out by arithmetic: a layout engine takes seconds over dozens of panels."""
    label_width = 0.35 + 0.075 * max(len(row) for each in chart.maps for row in shortened(each.rows, 26))
    cell_width = 0.2 + 0.055 * max(len(text) for each in chart.maps for text in (*each.columns, *each.texts[0]))
    width = label_width + cell_width * max(len(each.columns) for each in chart.maps)
    height = 0.6 + 0.22 * max(len(each.rows) for each in chart.maps)
    across = min(len(chart.maps), max(int(12 // width), 1))
    size = (width * across + 0.1, height * math.ceil(len(chart.maps) / across) + 0.1)
    figure = Figure(size)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(size[1], 0))
    axes.set_axis_off()
    one_grid = len({(*each.rows, None, *each.columns) for each in chart.maps}) == 1
    for position, heat in enumerate(chart.maps):
        down, right = divmod(position, across)
        # Texts take most of the time, so a grid's values stand only at the edges.
        heat = replace(heat, rows=[""] * len(heat.rows), corner="") if one_grid and right else heat
        heat = replace(heat, columns=[""] * len(heat.columns)) if one_grid and down else heat
        _heat_map(axes, heat, (right * width + label_width, down * height + 0.6), (cell_width, 0.22))
    return figure


def _heat_map(axes: Any, heat: HeatMap, corner: tuple[float, float], cell: tuple[float, float]) -> None:
    xs = corner[0] + cell[0] * np.arange(len(heat.columns) + 1)
    ys = corner[1] + cell[1] * np.arange(len(heat.rows) + 1)
    axes.pcolormesh(xs, ys, np.array(heat.shades, dtype=float), cmap=_HEAT, vmin=0, vmax=1)
    axes.text(xs[0], ys[0] - 0.26, shortened([heat.title], 40)[0], weight="bold")
    axes.text(xs[0] - 0.05, ys[0] - 0.05, heat.corner, ha="right", size=7)
    for x, label in zip(xs, shortened(heat.columns, 26), strict=False):
        axes.text(x + cell[0] / 2, ys[0] - 0.05, label, ha="center", size=8)
    for row, (y, label) in enumerate(zip(ys + cell[1] / 2, shortened(heat.rows, 26), strict=False)):
        axes.text(xs[0] - 0.05, y, label, ha="right", va="center", size=8)
        for column, x in enumerate(xs[:-1] + cell[0] / 2):
            if heat.marked in (None, (row, column)):  # among many small maps, only the choice has its figure
                colour = "white" if (heat.shades[row][column] or 0) > 0.6 else "black"
                axes.text(x, y, heat.texts[row][column], ha="center", va="center", size=8, color=colour)
    if heat.marked:
        place = xs[heat.marked[1]], ys[heat.marked[0]]
        axes.add_patch(Rectangle(place, *cell, fill=False, edgecolor=_COLOURS[1], linewidth=2))


def _rank_diagram(chart: RankDiagram) -> Figure:
    ranked = sorted(chart.ranks.items(), key=lambda item: item[1])
    figure = Figure((_WIDTH, 1.0 + 0.28 * len(ranked) + 0.14 * len(chart.groups)), layout="constrained")
    axes = figure.subplots()
    first_row = 0.5 * len(chart.groups) + 0.8
    for row, (_, rank) in enumerate(ranked):
        axes.plot([rank, rank, 0.8], [0, first_row + row, first_row + row], color="#777777", linewidth=1)
        axes.plot(rank, first_row + row, **_look(0))
    for row, span in enumerate(chart.groups, start=1):
        axes.plot(span, [row / 2] * 2, color="black", linewidth=4, solid_capstyle="round")
    names = shortened((name for name, _ in ranked), 22)
    labels = [f"{name} ({rank:.2f})" for name, (_, rank) in zip(names, ranked, strict=True)]
    axes.set_yticks(first_row + np.arange(len(ranked)), labels)
    axes.set(
        xlim=(0.8, len(ranked) + 0.2),
        ylim=(first_row + len(ranked) - 0.5, 0),
        xticks=range(1, len(ranked) + 1),
    )
    axes.set_title(f"Mean rank (critical difference {chart.critical_difference:.2f})", size=10)
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, left=False)
    axes.spines["top"].set_visible(True)
    axes.spines[["left", "bottom"]].set_visible(False)
    return figure
