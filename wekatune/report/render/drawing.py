"""Draws charts. Every series differs in shape as well as colour, and heat runs from light to dark."""

import io
import math
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from wekatune.report.render.charts import (
    Bars,
    Chart,
    Dots,
    ErrorBars,
    HeatMap,
    HeatMaps,
    Lines,
    Panel,
    Panels,
    RankDiagram,
    ShareCurve,
    Tree,
    shortened,
)
from wekatune.report.render.tree_drawing import draw_tree

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito
_MARKERS = "os^DvPX*<>ph"
_HEAT = LinearSegmentedColormap.from_list("heat", ["#ffffff", "#08457e"])
_WIDTH = 5.2  # in inches, as all sizes here
_HEAT_CELL_HEIGHT = 0.22
_HEAT_HEADER_HEIGHT = 0.6
_HEAT_PAGE_WIDTH = 12
_MOST_TICKS = 11
# Without dates and versions, the same chart always gives the same bytes.
_METADATA: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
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


def draw(chart: Chart, suffixes: Collection[str]) -> dict[str, bytes]:
    """The chart in these of the forms `svg`, `png` and `pdf`."""
    files = {}
    # Matplotlib warns of each glyph that the font lacks.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = _figure(chart)
        for suffix, metadata in _METADATA.items():
            if suffix not in suffixes:
                continue
            if suffix == "pdf":
                _outline_letters(figure)
            file = io.BytesIO()
            figure.savefig(file, format=suffix, dpi=150, metadata=metadata)
            figure.set_layout_engine("none")  # the first format's layout serves the others
            files[suffix] = file.getvalue()
    return files


def _figure(chart: Chart) -> Figure:
    match chart:
        case Bars():
            return _bars(chart)
        case Dots():
            return _dots(chart)
        case ErrorBars():
            return _error_bars(chart)
        case HeatMaps():
            return _heat_maps(chart)
        case Lines():
            return _lines(chart)
        case Panels():
            return _panels(chart)
        case RankDiagram():
            return _rank_diagram(chart)
        case ShareCurve():
            return _share_curve(chart)
        case Tree():
            return draw_tree(chart)


def _outline_letters(figure: Figure) -> None:
    """Draw letters as shapes. Publishers refuse Type 3 fonts, and embedding TrueType doubles the time of a chart."""
    for text in figure.findobj(Text):
        text.set_path_effects([Normal()])


def _series_style(position: int) -> dict[str, Any]:
    return {"color": _COLOURS[position % len(_COLOURS)], "marker": _MARKERS[position % len(_MARKERS)]}


def _short(label: str, width: int) -> str:
    [short] = shortened([label], width)
    return short


def _log_ticks(axis: Any, values: list[float]) -> None:
    """Ticks at 1, 2 and 5 times the powers of ten, or over a wide range at the powers alone."""
    is_narrow = max(values) < 150 * min(values)
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def _dots(chart: Dots) -> Figure:
    height = 1.2 + 0.22 * len(chart.rows) + 0.07 * len(chart.series)
    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    rows = range(len(chart.rows))
    handles = []
    in_view = [0.5, 2.0]
    for position, values in enumerate(chart.series.values()):
        fill: Any = "full" if position == 0 else "none"
        handles += axes.plot(values, rows, linestyle="", fillstyle=fill, **_series_style(position))
        in_view += values

    axes.axvline(1, color="#555555", linewidth=1, zorder=1.8)
    axes.set(xscale="log", xlabel=chart.axis, xlim=(min(in_view) / 1.2, max(in_view) * 1.2))
    axes.set_yticks(rows, shortened(chart.rows, 24))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid()
    _log_ticks(axes.xaxis, in_view)
    figure.legend(handles, shortened(chart.series, 18), loc="outside upper center", ncols=3)
    return figure


def _error_bars(chart: ErrorBars) -> Figure:
    series_count = len(chart.series)
    legend_rows = math.ceil(series_count / 3)
    height = 0.9 + 0.22 * legend_rows + len(chart.rows) * (0.2 + 0.1 * series_count)
    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(chart.rows))
    handles: list[Any] = []
    for position, scores in enumerate(chart.series.values()):
        means, deviations = np.array([score or (np.nan, np.nan) for score in scores]).T
        offset_in_row = 0.8 * ((position + 0.5) / series_count - 0.5)
        style = _series_style(position)
        bars = axes.errorbar(means, rows + offset_in_row, xerr=deviations, ls="", lw=1, markersize=4, **style)
        handles.append(bars)

    for row in rows[1::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f8", zorder=0)
    axes.set_yticks(rows, shortened(chart.rows, 24))
    axes.set(xlabel=chart.axis, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")
    figure.legend(handles, shortened(chart.series, 22), loc="outside upper center", ncols=3, fontsize=9)
    return figure


def _bars(chart: Bars) -> Figure:
    figure = Figure((_WIDTH, 0.9 + 0.26 * len(chart.bars)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(chart.bars))
    means, deviations = zip(*chart.bars.values(), strict=True)
    axes.barh(rows, means, xerr=deviations, color=_COLOURS[0], height=0.65, error_kw={"linewidth": 1})
    axes.set_yticks(rows, shortened(chart.bars, 24))
    axes.set(xlabel=chart.axis, ylim=(len(rows) - 0.4, -0.6))
    axes.axvline(0, color="#555555", linewidth=1)
    axes.locator_params(axis="x", nbins=5)
    return figure


def _share_curve(chart: ShareCurve) -> Figure:
    figure = Figure((_WIDTH, 3.8))
    axes = figure.add_axes((0.14, 0.13, 0.82, 0.78))
    reference_name, left, right = chart.reference
    axes.plot([0, 1], [left, right], "--", color="#777777", linewidth=1, label=reference_name)
    xs, ys = zip(*chart.points, strict=True)
    axes.plot(xs, ys, color=_COLOURS[0], marker="o" if chart.marked else "", label="the model")

    quarters = np.linspace(0, 1, 5)
    axes.set(xlabel=_short(chart.x_axis, 60), ylabel=_short(chart.y_axis, 42))
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=quarters, yticks=quarters)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    figure.legend(loc="upper center", ncols=2, fontsize=9)
    return figure


def _panels(chart: Panels) -> Figure:
    across = min(len(chart.panels), 2)
    down = math.ceil(len(chart.panels) / 2)
    classes = list(dict.fromkeys(name for panel in chart.panels for name in panel.series))
    legend_rows = math.ceil(len(classes) / 2) if len(classes) > 1 else 0
    figure = Figure((_WIDTH, 0.3 + 2.2 * down + 0.2 * legend_rows), layout="constrained")
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for axes, panel in zip(grid, chart.panels, strict=False):
        _panel(axes, panel, classes)
    _, top = grid[0].get_ylim()
    grid[0].set_ylim(0, min(top * 1.1, 1.05))  # the others share this axis
    if legend_rows:
        marks = [Line2D([], [], markersize=5, **_series_style(position)) for position in range(len(classes))]
        figure.legend(marks, shortened(classes, 28), loc="outside lower center", ncols=2, fontsize=9)
    for unused in grid[len(chart.panels) :]:
        unused.set_axis_off()
    figure.supylabel(_short(chart.y_axis, 14 + 18 * down), size=10)
    return figure


def _panel(axes: Any, panel: Panel, classes: list[str]) -> None:
    """A class has the same look in every panel."""
    xs, step = _places(panel)
    joined = len(panel.positions)
    for name, shares in panel.series.items():
        style = _series_style(classes.index(name))
        axes.plot(xs[:joined], shares[:joined], markersize=0, **(style | {"linestyle": "-"}))
        axes.plot(xs, shares, markersize=5, **(style | {"linestyle": ""}))

    labels = shortened(panel.x, 12)
    ticks = {xs[0]: labels[0]}
    for x, label in zip(xs, labels, strict=True):
        if x - max(ticks) >= step / 2:  # closer labels would overlap
            ticks[x] = label
    axes.set_xticks(list(ticks), ticks.values(), rotation=45, ha="right", rotation_mode="anchor", size=8)
    axes.set_title(_short(panel.title, 26), size=10)
    axes.set_xlim(xs[0] - step / 2, xs[-1] + step / 2)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y")


def _places(panel: Panel) -> tuple[list[float], float]:
    """Each point's place, and the distance between those that have none of their own."""
    places = list(panel.positions) or [0.0]
    step = (places[-1] - places[0]) / 7 or 1.0
    while len(places) < len(panel.x):
        places.append(places[-1] + step)
    return places, step


def _lines(chart: Lines) -> Figure:
    has_legend = len(chart.series) > 1
    height = 3.6 + 0.22 * math.ceil(len(chart.series) / 2) if has_legend else 2.6
    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()

    labels = [str(x) for x in chart.x]
    xs: list[Any] = list(chart.x)
    if isinstance(xs[0], str):  # such values stand evenly spaced
        labels = shortened(labels, 16)
        xs = list(range(len(labels)))

    handles = []
    for position, (name, values) in enumerate(chart.series.items()):
        ys = np.array(values, dtype=float)
        style = _series_style(position)
        handles += axes.plot(xs, ys, linestyle="" if chart.fits else "-", markersize=5, **style)
        if chart.fits:
            axes.plot(xs, chart.fits[name], color=style["color"], linewidth=1)
        for x in np.array(xs)[np.isnan(ys)]:
            axes.text(x, 0.5, "refused", rotation=90, ha="center", va="center", transform=axes.get_xaxis_transform())

    step = math.ceil(len(xs) / _MOST_TICKS)
    axes.set_xticks(xs[::step], labels[::step])
    margin = (xs[-1] - xs[0]) * 0.05
    if len(xs) < 5:
        margin += 0.3
    axes.set(xlabel=chart.x_axis, ylabel=chart.y_axis, xlim=(xs[0] - margin, xs[-1] + margin))
    _scale_y_axis(axes, chart)
    axes.grid(axis="y")
    if has_legend:
        figure.legend(handles, shortened(chart.series, 26), loc="outside lower center", ncols=2, fontsize=9)
    return figure


def _scale_y_axis(axes: Any, chart: Lines) -> None:
    if chart.y_range:
        axes.set_ylim(*chart.y_range)
    positive = [value for values in chart.series.values() for value in values if value is not None and value > 0]
    if chart.log_y and positive:
        axes.set(yscale="log", ylim=(min(positive) / 2, max(positive) * 2))
        _log_ticks(axes.yaxis, positive)


def _heat_maps(chart: HeatMaps) -> Figure:
    """All maps share one pair of axes, in inches. A layout engine would take seconds over dozens of panels."""
    maps = chart.maps
    longest_label = max(len(label) for heat in maps for label in shortened(heat.rows, 26))
    longest_text = max(len(text) for heat in maps for text in (*heat.columns, *heat.texts[0]))
    label_width = 0.35 + 0.075 * longest_label
    cell_width = 0.2 + 0.055 * longest_text
    map_width = label_width + cell_width * max(len(heat.columns) for heat in maps)
    map_height = _HEAT_HEADER_HEIGHT + _HEAT_CELL_HEIGHT * max(len(heat.rows) for heat in maps)

    room_across = max(int(_HEAT_PAGE_WIDTH // map_width), 1)
    across = min(len(maps), room_across)
    width = map_width * across + 0.1
    height = map_height * math.ceil(len(maps) / across) + 0.1
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

    # Texts take most of the time, so labels that all maps share stand only at the top and at the left.
    same_labels = len({(tuple(heat.rows), tuple(heat.columns)) for heat in maps}) == 1
    for position, heat in enumerate(maps):
        row, column = divmod(position, across)
        if same_labels and column > 0:
            heat = replace(heat, rows=[""] * len(heat.rows), corner="")
        if same_labels and row > 0:
            heat = replace(heat, columns=[""] * len(heat.columns))
        left = column * map_width + label_width
        top = row * map_height + _HEAT_HEADER_HEIGHT
        _heat_map(axes, heat, left, top, cell_width)
    return figure


def _heat_map(axes: Any, heat: HeatMap, left: float, top: float, cell_width: float) -> None:
    x_edges = left + cell_width * np.arange(len(heat.columns) + 1)
    y_edges = top + _HEAT_CELL_HEIGHT * np.arange(len(heat.rows) + 1)
    x_centres = x_edges[:-1] + cell_width / 2
    y_centres = y_edges[:-1] + _HEAT_CELL_HEIGHT / 2
    axes.pcolormesh(x_edges, y_edges, np.array(heat.shades, dtype=float), cmap=_HEAT, vmin=0, vmax=1)

    axes.text(left, top - 0.26, _short(heat.title, 40), weight="bold")
    axes.text(left - 0.05, top - 0.05, heat.corner, ha="right", size=7)
    for x, label in zip(x_centres, shortened(heat.columns, 26), strict=True):
        axes.text(x, top - 0.05, label, ha="center", size=8)
    for row, label in enumerate(shortened(heat.rows, 26)):
        y = y_centres[row]
        axes.text(left - 0.05, y, label, ha="right", va="center", size=8)
        for column, x in enumerate(x_centres):
            if heat.marked and heat.marked != (row, column):
                continue  # among many small maps, only the marked cell shows its figure
            is_dark = (heat.shades[row][column] or 0) > 0.6
            colour = "white" if is_dark else "black"
            axes.text(x, y, heat.texts[row][column], ha="center", va="center", size=8, color=colour)

    if heat.marked:
        row, column = heat.marked
        corner = (x_edges[column], y_edges[row])
        axes.add_patch(Rectangle(corner, cell_width, _HEAT_CELL_HEIGHT, fill=False, edgecolor=_COLOURS[1], linewidth=2))


def _rank_diagram(chart: RankDiagram) -> Figure:
    names = sorted(chart.ranks, key=lambda name: chart.ranks[name])
    ranks = [chart.ranks[name] for name in names]
    figure = Figure((_WIDTH, 1.0 + 0.28 * len(ranks) + 0.14 * len(chart.groups)), layout="constrained")
    axes = figure.subplots()

    # From the top: the axis of ranks, a bar for each group, and a row for each method with a line up to its rank.
    left = 0.8
    first_row = 0.5 * len(chart.groups) + 0.8
    rows = first_row + np.arange(len(ranks))
    for y, rank in zip(rows, ranks, strict=True):
        axes.plot([rank, rank, left], [0, y, y], color="#777777", linewidth=1)
        axes.plot(rank, y, **_series_style(0))
    for position, span in enumerate(chart.groups, start=1):
        y = position / 2
        axes.plot(span, [y, y], color="black", linewidth=4, solid_capstyle="round")

    labels = [f"{name} ({rank:.2f})" for name, rank in zip(shortened(names, 22), ranks, strict=True)]
    axes.set_yticks(rows, labels)
    axes.set(xlim=(left, len(ranks) + 0.2), ylim=(first_row + len(ranks) - 0.5, 0), xticks=range(1, len(ranks) + 1))
    axes.set_title(f"Mean rank (critical difference {chart.critical_difference:.2f})", size=10)
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, left=False)
    axes.spines["top"].set_visible(True)
    axes.spines[["left", "bottom"]].set_visible(False)
    return figure
