"""The headline table as a picture: measured exponents, published ones, and costs beside MLD's."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mld.report.figures.page import (
    BOLD,
    GREY,
    LINE,
    MARGIN,
    SMALLEST,
    TITLE_SIZE,
    WIDTH,
    Page,
    clipped,
    text_width,
)
from mld.report.figures.styles import Style, assign_styles
from mld.report.names import METRIC_TERMS
from mld.report.tables.duels import Outcome
from mld.report.tables.findings import Findings
from mld.report.tables.headline import COMPARED, HeadRow, why_none
from mld.report.tables.rates import Rate
from mld.study.tables import Tables

_NAMES, _GAP, _ROW, _TOP = 1.4, 0.22, 0.23, 0.62
_TICKS = (0, 0.5, 1, 2, 4, 8, 16, 32)
_PRINTED: dict[str, Any] = {"marker": "D", "color": "black", "markerfacecolor": "white"}
_IN_FULL: dict[str, Any] = {"marker": "|", "color": GREY, "markersize": 6, "markeredgewidth": 1}
_MEASURED: dict[str, Any] = {"marker": "o", "markersize": 4.5, "linewidth": 1.6}


def draw(tables: Tables) -> Page:
    rows = Findings(tables).rows()
    targets = [(target, list(own)) for target, own in groupby(rows, lambda row: row.target)]
    height = _ROW * (len(rows) + len(targets))
    page = Page(WIDTH, _TOP + height + 0.85, dpi=200)
    distance = METRIC_TERMS[rows[0].dim.metric].title
    title = f"Iterations to reach a {distance} of ε in dimension d"
    page.text(MARGIN, MARGIN + 0.05, title, size=TITLE_SIZE, weight="bold")
    titles = ["exponent of d", "exponent of 1/ε"]
    titles += ["iterations, against MLD's"] if any(row.rival for row in rows) else []
    width = (WIDTH - MARGIN - _NAMES) / len(titles)
    panels = [
        page.axes(_NAMES + _GAP + index * width, _TOP, width - _GAP, height)
        for index in range(len(titles))
    ]
    styles, y = assign_styles([*COMPARED, *tables.rates.sampler]), 0.5
    for target, own in targets:
        page.lines(
            MARGIN, _TOP + y * _ROW, clipped(target, (WIDTH - 2 * MARGIN) / BOLD), weight="bold"
        )
        for row in own:
            y += 1
            name = "".join(clipped(row.sampler, _NAMES - 0.1)) + (" *" if row.sampled else "")
            page.text(MARGIN + 0.1, _TOP + y * _ROW, name)
            for axes, rate in zip(panels, (row.dim, row.epsilon), strict=False):
                _exponent(axes, y, rate, styles[_label(row)])
            if row.rival:
                _ratio(panels[-1], y, row, styles[_label(row)])
        y += 1
    for axes, heading in zip(panels, titles, strict=True):
        axes.set_title(heading, size=8, pad=4)
        axes.set(ylim=(height / _ROW, 0), yticks=[], facecolor="none", zorder=-1)
        axes.spines.left.set_visible(False)
    _exponent_axes(panels[:2], [rate for row in rows for rate in (row.dim, row.epsilon)])
    for axes in panels[2:]:
        _ratio_axis(axes, [row.ratio for row in rows])
    _legend(page, _TOP + height + 0.4, rows)
    return page


def _label(row: HeadRow) -> str:
    """Whose colour it has: its own, unless it stands for its kind."""
    return row.dim.sampler if row.sampler == row.dim.sampler else row.dim.kind


def _exponent(axes: Axes, y: float, rate: Rate, style: Style) -> None:
    if not math.isnan(rate.published):
        axes.plot([rate.published, rate.judged_against], [y, y], ":", color=GREY, linewidth=0.7)
        axes.plot(rate.published, y, **_PRINTED)
        if rate.hides_growth:
            axes.plot(rate.judged_against, y, **_IN_FULL)
    if not rate.sound:
        axes.text(0, y, f" {why_none(rate)}", color=GREY, va="center", size=SMALLEST)
        return
    spread = [rate.low, rate.exponent, rate.high]
    axes.plot(spread, [y] * 3, markevery=[1], color=style.colour, **_MEASURED)
    above: dict[str, Any] = {"xytext": (0, 3.5), "textcoords": "offset points", "ha": "center"}
    axes.annotate(f"{rate.exponent:z.2f}", (rate.exponent, y), size=SMALLEST, **above)


def _ratio(axes: Axes, y: float, row: HeadRow, style: Style) -> None:
    assert row.rival
    known = row.rival.outcome is not Outcome.UNKNOWN
    if known:
        axes.plot([1, row.ratio], [y, y], color=style.colour, linewidth=3, solid_capstyle="butt")
    above: dict[str, Any] = {"xytext": (3, 3), "textcoords": "offset points", "size": SMALLEST}
    axes.annotate(row.rival.words, (1, y), color="black" if known else GREY, **above)


def _exponent_axes(panels: Sequence[Axes], rates: Sequence[Rate]) -> None:
    """Logarithmic beyond ½, so that ½ and 1 stay apart beside a bound of 21."""
    ends = [end for rate in rates if rate.sound for end in (rate.low, rate.high)]
    ends += [rate.judged_against for rate in rates]
    low, high = np.nanmin([0, *ends]), 1.15 * np.nanmax([2, *ends])
    for axes in panels:
        axes.set_xscale("asinh", linear_width=0.6)
        ticks = [tick for tick in _TICKS if tick <= high]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
        axes.set_xlim(1.15 * low - 0.05, high)
        axes.grid(axis="x", color="#EBEBEB", linewidth=0.5)
        axes.set_axisbelow(True)


def _ratio_axis(axes: Axes, ratios: Sequence[float]) -> None:
    """The right of 1 is at least half of the axis, for the words stand there."""
    low = math.floor(np.log10(np.nanmin([0.5, *ratios])))
    high = max(math.ceil(np.log10(np.nanmax([10, *ratios]))), -2 * low)
    stride = math.ceil((high - low) / 4)
    powers = [power for power in range(low, high + 1) if power % stride == 0]
    axes.set(xscale="log", xlim=(10.0**low, 10.0 ** (high + 0.1 * (high - low))))
    axes.set_xticks([10.0**power for power in powers], [f"{10**power:,g}" for power in powers])
    axes.minorticks_off()
    axes.axvline(1, color=GREY, linewidth=0.6)


def _legend(page: Page, y: float, rows: Sequence[HeadRow]) -> None:
    entries = {
        "measured, with its interval": _MEASURED | {"color": "black"},
        "published upper bound": _PRINTED | {"linewidth": 0},
        "the bound with the growth of its constants": _IN_FULL | {"linewidth": 0},
    }
    x = MARGIN
    for words, look in entries.items():
        page.stroke(x, x + 0.2, y, **look)
        page.text(x + 0.26, y, words)
        x += 0.5 + text_width(words)
    note = "Left is faster. A bound is for the worst case, so a smaller exponent agrees with it."
    note += " * From sampled lower bounds." if any(row.sampled for row in rows) else ""
    page.text(MARGIN, y + 1.6 * LINE, note, color=GREY)
