"""A bar chart of a summary's shares, with their intervals."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from curate.core.progress import log
from curate.publishing.report.plots import render_figure
from curate.publishing.summary.counts import estimate_share
from curate.publishing.summary.layout import count_by_origin, get_group_columns, pivot_loans
from curate.publishing.summary.origins import get_origin_name

# Okabe and Ito's colour-blind-safe palette, ordered so that neighbours also differ in greyscale.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#f0e442", "#999999")
_STYLE: dict[Any, Any] = {"font.size": 8, "text.parse_math": False}
_WIDTH_INCHES, _BAR_INCHES, _MARGIN_INCHES = 6.3, 0.2, 0.9
_MAX_BAR_COUNT, _MAX_LABEL_LENGTH = 40, 45


def render_chart(counts: pd.DataFrame, file_format: str) -> bytes:
    """Return a bar per origin or, for grouped `counts`, a bar of loans per group."""
    if get_group_columns(counts):
        names, groups = pivot_loans(counts)
        axis_title = "Loans, as a share of words, with 95% interval"
    else:
        totals = count_by_origin(counts)
        total = sum(totals.values())
        names, groups = [""], [([get_origin_name(key)], total, [n]) for key, n in totals.items()]
        axis_title = f"Share of {total:,} words, with 95% interval"
    if len(groups) > _MAX_BAR_COUNT:
        log.info(f"The chart shows the {_MAX_BAR_COUNT} largest of {len(groups):,} groups")
        groups = sorted(groups, key=lambda group: -group[1])[:_MAX_BAR_COUNT]
    groups.sort(key=lambda group: -sum(group[2]) / group[1])
    with mpl.rc_context(_STYLE):
        height = _MARGIN_INCHES + _BAR_INCHES * len(groups)
        figure = Figure((_WIDTH_INCHES, height), layout="constrained")
        axes = figure.subplots()
        _draw_bars(axes, names, groups)
        labels = [
            f"{', '.join(values)[:_MAX_LABEL_LENGTH]} ({sum(cells):,}/{total:,})"
            for values, total, cells in groups
        ]
        axes.set_yticks(range(len(groups)), labels)
        axes.set(xlabel=axis_title, xlim=(0, None), ylim=(len(groups) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        if len(names) > 1:
            figure.legend(loc="outside upper center", ncols=len(names), frameon=False)
    return render_figure(figure, file_format)


def _draw_bars(
    axes: Axes, names: list[str], groups: list[tuple[list[str], int, list[int]]]
) -> None:
    rows, starts = np.arange(len(groups)), np.zeros(len(groups))
    for index, name in enumerate(names):
        shares = np.array([cells[index] / total for _, total, cells in groups])
        axes.barh(rows, shares, left=starts, color=_COLOURS[index], label=name)
        starts = starts + shares
    _, lows, highs = zip(*(estimate_share(sum(c), total) for _, total, c in groups), strict=True)
    axes.hlines(rows, lows, highs, color="black", linewidth=0.8)
