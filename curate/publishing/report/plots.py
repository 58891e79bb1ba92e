"""Figures for print. The output is byte-for-byte reproducible."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curate.publishing.report.charts import HeatMap

History = Mapping[str, Mapping[str, Sequence[float]]]

_BLUE, _ORANGE = "#1f5fa8", "#c2571a"
_MAX_MARKER_COUNT = 14
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "curate",
    "pdf.fonttype": 42,  # journals reject Type 3 fonts
}
_REPRODUCIBLE_METADATA = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}


@mpl.rc_context(_STYLE)
def plot_heat_map(data: HeatMap, unit: str) -> Figure:
    size = (0.26 * len(data.columns) + 1.9, 0.24 * len(data.rows) + 1.1)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    percents = [[100 * row.get_share(result) for result in data.columns] for row in data.rows]
    cells = axes.pcolormesh(percents, cmap="Blues", vmin=0, vmax=100, edgecolors="white", lw=0.5)
    axes.set_xticks(np.arange(len(data.columns)) + 0.5, data.columns)
    axes.set_yticks(np.arange(len(data.rows)) + 0.5, [row.segment for row in data.rows])
    axes.set(xlabel="in the loanword", ylabel="in the donor", title=data.title)
    axes.invert_yaxis()
    figure.colorbar(
        cells, label=f"% of {unit} with the segment", shrink=min(1, 12 / len(data.rows))
    )
    return figure


@mpl.rc_context(_STYLE)
def plot_learning_curves(history: History) -> Figure:
    groups = list(dict.fromkeys(group for curves in history.values() for group in curves))
    figure = Figure((3.4 * len(groups), 2.5), layout="constrained")
    for axes, group in zip(figure.subplots(1, len(groups), squeeze=False)[0], groups, strict=True):
        for (part, curves), colour in zip(history.items(), (_BLUE, _ORANGE), strict=False):
            if errors := list(curves.get(group, ())):
                marker = "o" if len(errors) <= _MAX_MARKER_COUNT else ""
                epochs = range(1, len(errors) + 1)
                axes.plot(epochs, errors, c=colour, marker=marker, ms=3, label=part)
        axes.set(
            title=group,
            xlabel="epoch",
            ylabel="% of segments wrong",
            ylim=(0, 1.1 * axes.get_ylim()[1]),
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y", alpha=0.25)
        axes.legend(frameon=False)
    return figure


@mpl.rc_context(_STYLE)
def plot_constraint_weights(weights: Sequence[tuple[str, float]]) -> Figure:
    figure = Figure((5, 0.2 * len(weights) + 0.8), layout="constrained")
    axes = figure.subplots()
    axes.barh([name for name, _ in weights], [weight for _, weight in weights], color=_BLUE)
    axes.set(xlabel="weight", ymargin=0.01)
    axes.invert_yaxis()
    return figure


@mpl.rc_context(_STYLE)
def render_figure(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=format, metadata=_REPRODUCIBLE_METADATA[format])
    return buffer.getvalue()
