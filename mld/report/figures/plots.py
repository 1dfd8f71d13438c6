"""A row of log-log panels, above one legend with a column for each."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, TransformedBbox

from mld.report.figures.marks import draw_series, features, own_ticks, ranges
from mld.report.figures.page import (
    FAINT,
    FONT_SIZE,
    GREY,
    HEIGHT,
    LINE,
    MARGIN,
    TITLE_SIZE,
    WIDTH,
    Page,
    clipped,
    text_width,
    wrap,
)
from mld.report.figures.panels import CROWD, Panel
from mld.report.figures.styles import Style

_ALONE = 5.0  # the width of a figure with one panel
_GUTTER, _GAP, _HANDLE, _TICK, _WIDEST_NAME = 0.46, 0.1, 0.3, 0.035, 1.9
_MOST_LINES = 4  # of a name or a cell in the legend
_STRIP = 0.16  # the share of a panel's height that is kept clear for reference slopes
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_KEY = {
    "left_out": "Filled points were fitted, with those of any lines not shown; hollow were not.",
    "fit": "Heavy lines are the fit.",
    "refuted": "They are broken where it fails to predict.",
    "band": "Bands are intervals.",
    "upper": "Dash-dotted: a bound from above, so the distance lies between the two.",
    "floor": "Dashed: what exact draws would score.",
    "boundary_mass": "Dotted: mass on or beyond the boundary.",
    "slopes": "Triangles show slopes to compare with.",
}

Row = list[list[str]]
"""The lines of a sampler's name, then those of its words under each panel."""
Ticks = tuple[list[float], list[str]]


def draw_panels(title: str, panels: Sequence[Panel], styles: Mapping[str, Style]) -> Page:
    samplers = list(dict.fromkeys(name for panel in panels for name in panel.legend))
    width = WIDTH if len(panels) > 1 else _ALONE
    inner = width - 2 * MARGIN
    column, plot_height = inner / len(panels), 2.5 if len(samplers) > CROWD else 1.9
    titles = clipped(title, inner * FONT_SIZE / TITLE_SIZE, 2)
    labels = [
        [*panel.y_label.splitlines(), *clipped(panel.place, column - _GUTTER, 2)]
        for panel in panels
    ]
    shown = set().union(*map(features, panels))
    shown |= {"slopes"} if any(map(_reference_slopes, panels)) else set()
    explanation = max((panel.explanation for panel in panels), key=len)
    key = " ".join([explanation, *(text for name, text in _KEY.items() if name in shown)])
    notes = wrap(key, inner)

    plot_top = MARGIN + LINE * (1.2 * len(titles) + max(map(len, labels))) + 0.1
    legend_top = plot_top + plot_height + 0.48
    names = _HANDLE + min(max(map(text_width, samplers), default=0), _WIDEST_NAME) + _GAP
    cell = (inner - names) / len(panels)
    room = int((HEIGHT - legend_top) / LINE) - len(notes) - 3
    rows = _legend(samplers[:room], panels, cell - _GAP, room)
    if more := len(samplers) - len(rows):
        notes.append(f"There is no room for {more} more samplers: see the tables.")
    key_top = legend_top + LINE * (1.6 + sum(map(_depth, rows.values())))
    page = Page(width, key_top + LINE * len(notes))
    for index, line in enumerate(titles):
        page.text(MARGIN, MARGIN + 0.04 + 1.2 * LINE * index, line, size=TITLE_SIZE)
    page.lines(MARGIN, key_top, notes, color=GREY)

    for index, (panel, label) in enumerate(zip(panels, labels, strict=True)):
        left = MARGIN + index * column
        page.lines(left + _GUTTER, plot_top - LINE * len(label) + 0.02, label)
        box = Bbox.from_bounds(left + _GUTTER, plot_top, column - _GUTTER - _GAP, plot_height)
        series = [line for line in panel.series if line.sampler in rows]
        _panel(page, box, replace(panel, series=series), styles)
        page.text(MARGIN + names + index * cell, legend_top, f"{panel.name}: {panel.heading}")
    y = legend_top + LINE / 2
    page.stroke(MARGIN, width - MARGIN, y, color=GREY, linewidth=0.4)
    y += 0.6 * LINE
    for sampler, (name, *cells) in rows.items():
        if any(series.sampler == sampler for panel in panels for series in panel.series):
            style = styles[sampler]
            page.stroke(MARGIN, MARGIN + 0.22, y, color=style.colour, marker=style.marker)
        page.lines(MARGIN + _HANDLE, y, name)
        for index, lines in enumerate(cells):
            page.lines(MARGIN + names + index * cell, y, lines)
        y += LINE * _depth([name, *cells])
    return page


def _depth(row: Row) -> int:
    return max(map(len, row))


def _legend(
    samplers: list[str], panels: Sequence[Panel], width: float, room: int
) -> dict[str, Row]:
    """Its rows, cut as little as lets them fit in so many lines."""
    for most in range(_MOST_LINES, 0, -1):
        rows = {
            name: [
                clipped(name, _WIDEST_NAME, most),
                *(clipped(panel.legend.get(name, ""), width, most) for panel in panels),
            ]
            for name in samplers
        }
        if sum(map(_depth, rows.values())) <= room:
            break
    return rows


def _panel(page: Page, box: Bbox, panel: Panel, styles: Mapping[str, Style]) -> None:
    """Matplotlib's own ticks would take as long to draw as all the rest."""
    axes = page.axes(*box.bounds)
    axes.set_axis_off()
    left, top, right, bottom = box.extents
    frame = [(left, top, left, bottom), (left, bottom, right, bottom)]
    if panel.series:
        (xs, x_labels), (ys, y_labels) = _plot(axes, panel, styles)
        to_shares = axes.transScale + axes.transLimits
        across = [left + box.width * to_shares.transform((x, 1))[0] for x in xs]
        down = [bottom - box.height * to_shares.transform((1, y))[1] for y in ys]
        grid = [(x, top, x, bottom) for x in across] + [(left, y, right, y) for y in down]
        page.segments(grid, color=FAINT, linewidth=0.5, zorder=-1)
        frame += ((x, bottom, x, bottom + _TICK) for x in across)
        widest, closest = max(map(text_width, x_labels)), np.diff(across).min(initial=np.inf)
        stride = 1 if widest + _TICK < closest else 2
        for x, label in zip(across[::stride], x_labels[::stride], strict=True):
            page.text(x, bottom + 0.11, label, ha="center")
        for y, label in zip(down, y_labels, strict=True):
            frame.append((left - _TICK, y, left, y))
            page.text(left - 1.6 * _TICK, y, label, ha="right")
        [x_label] = clipped(panel.x_label, box.width)
        page.text((left + right) / 2, bottom + 0.26, x_label, ha="center")
    else:
        reason = ["Nothing to draw:", *clipped(panel.why_empty, box.width - _GAP, _MOST_LINES)]
        page.lines((left + right) / 2, top + box.height / 3, reason, ha="center", color=GREY)
    page.segments(frame, color="black", linewidth=0.6)


def _plot(axes: Axes, panel: Panel, styles: Mapping[str, Style]) -> tuple[Ticks, Ticks]:
    """Returns the ticks that belong on each axis."""
    (left, right), (bottom, top) = ranges(panel)
    slopes = _reference_slopes(panel)
    strip = _STRIP if slopes else 0
    edge = bottom / (top / bottom) ** (strip / (1 - strip))
    axes.set(xscale=panel.x_scale, yscale="log", xlim=(left, right), ylim=(edge, top))
    # Earlier samplers are drawn wider, so that they show beside a later one that coincides.
    widths = dict(zip(panel.legend, np.linspace(1.5, 0.8, len(panel.legend)), strict=True))
    for series in panel.series:
        pen = {"linewidth": widths[series.sampler] * math.sqrt(series.strength)}
        draw_series(axes, series, styles[series.sampler], bottom, pen, joined=False)
    above_strip = TransformedBbox(Bbox.from_extents(0, strip, 1, 1), axes.transAxes)
    for artist in (*axes.lines, *axes.collections):
        artist.set_clip_box(above_strip)
    if slopes:
        axes.axhline(bottom, color="#AAAAAA", linewidth=0.5)
    for index, slope in enumerate(slopes[::-1]):
        aspect = math.log(right / left) / math.log(top / edge)
        run = min(0.15, (_STRIP - 0.04) / (slope * aspect))
        corner, rise = 0.88 - 0.29 * index, run * slope * aspect
        style: dict[str, Any] = {"transform": axes.transAxes, "color": GREY}
        x_path, y_path = [corner - run, corner, corner, corner - run], [0, 0, rise, 0]
        axes.plot(x_path, np.add(y_path, 0.03), linewidth=0.6, **style)
        axes.text(corner + 0.015, 0.03, f"{slope:g}", **style)
    return own_ticks(panel, left, right) or log_ticks(left, right), log_ticks(bottom, top)


def _reference_slopes(panel: Panel) -> list[float]:
    """The three commonest multiples of ½ near the fitted slopes."""
    if panel.x_scale == "linear":
        return []
    halves = Counter(round(2 * rate.raw_exponent) for rate in panel.rates.values() if rate.resolved)
    return sorted([half / 2 for half, _ in halves.most_common() if half > 0][:3])


def log_ticks(low: float, high: float) -> Ticks:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1,), (1, 3), (1, 2, 5), (1, 2, 3, 5, 7)):
        ticks = [(d, p) for p in powers for d in digits if low <= d * 10.0**p <= high]
        if len(ticks) >= 3:
            break
    ticks = ticks[:: math.ceil(len(ticks) / 6)]
    values = [digit * 10.0**power for digit, power in ticks]
    if values[0] >= 1e-3 and values[-1] < 1e4:
        return values, [f"{value:g}" for value in values]
    labels = (f"{digit}·{power_of_ten(10.0**power)}" for digit, power in ticks)
    return values, [label.removeprefix("1·") for label in labels]


def power_of_ten(value: float) -> str:
    return f"10{str(round(math.log10(value))).translate(_SUPERSCRIPTS)}"
