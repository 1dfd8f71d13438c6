"""Each measured exponent as a dot, beside its published bound."""

import math
from collections import Counter

import numpy as np

from mld.distances import KL, METRICS, TV, W2
from mld.rates import Quantity
from mld.report.figures.chart import Chart, Column
from mld.report.figures.page import FAINT, LINE, MARGIN, WIDTH, Page, text_width
from mld.report.figures.styles import Style
from mld.report.names import METRIC_TERMS
from mld.report.tables.rates import Rate, rates_of, words
from mld.study.tables import Tables

_TITLE = "Measured exponents (dots), beside published worst-case bounds (ticks)"
_HEADINGS = {
    Quantity.ITERATIONS_VS_EPSILON: ("iterations grow as (1/error)ᵖ", "lower p is better"),
    Quantity.ITERATIONS_VS_DIM: ("iterations grow as dimensionᵖ", "lower p is better"),
    Quantity.BIAS_VS_STEP: ("the final error falls as stepᵖ", "higher p is better"),
}
_STYLES = {W2: Style("#0072B2", "o"), TV: Style("#D55E00", "s"), KL: Style("#009E73", "D")}
_KEY = (
    "A bar through a dot is its interval. A hollow dot was fitted to sampled lower bounds on the "
    "error, and is only indicative. Logarithms are left out of the costs. A bound holds for a "
    "whole class of targets, so a better measurement agrees with it. The numbers, sources and "
    "caveats are in rates.csv."
)
_TICKS = 0, 0.5, 1, 2, 4, 8, 16, 32  # what lies beyond an axis is drawn at its end
_LOWEST = -0.25
_LINEAR = 0.4  # the axes are linear below about this exponent, and logarithmic above
_TRACK = 0.26  # the share of a row's height from one metric to the next


def draw(tables: Tables) -> Page:
    every = list(rates_of(tables))
    rates = [rate for rate in every if rate.sound]
    samplers: dict[str, list[str]] = {}
    for experiment, sampler in dict.fromkeys((r.experiment, r.sampler) for r in rates):
        samplers.setdefault(experiment, []).append(sampler)
    axes = {
        quantity: _Axis([x for rate in own for x in (rate.high, *_bounds(rate))])
        for quantity in _HEADINGS
        if (own := [rate for rate in rates if rate.quantity is quantity])
    }
    columns = [Column(_HEADINGS[quantity], axis.ticks) for quantity, axis in axes.items()]
    chart = Chart(_TITLE, columns, samplers, _KEY, _omissions(every), "rates.csv", legend_lines=1)
    edges = [y - chart.pitch / 2 for y in chart.rows.values()]
    chart.segments([(MARGIN, y, WIDTH - MARGIN, y) for y in edges], color=FAINT, lw=0.5, zorder=0)
    metrics, left = [m for m in METRICS if any(rate.metric == m for rate in rates)], MARGIN
    for index, metric in enumerate(metrics):
        name, style = METRIC_TERMS[metric].title, _STYLES[METRICS[metric]]
        label, y = f"{METRICS[metric].label}: {name}", chart.legend_top - 0.2 * LINE
        chart.dots([(left + 0.04, y)], color=style.colour, marker=style.marker)
        chart.text(left + 0.12, y, label)
        left += text_width(label) + 0.35
        own = [r for r in rates if r.metric == metric and (r.experiment, r.sampler) in chart.rows]
        _track(chart, own, axes, (index - (len(metrics) - 1) / 2) * _TRACK * chart.pitch, style)
    return chart


class _Axis:
    def __init__(self, values: list[float]) -> None:
        last = next((tick for tick in _TICKS if tick >= np.nanmax([2, *values])), _TICKS[-1])
        self._ends = _LOWEST, last
        self.ticks = {self.share(tick): f"{tick:g}" for tick in _TICKS if tick <= last}

    def share(self, exponent: float) -> float:
        low, high, own = (math.asinh(x / _LINEAR) for x in (*self._ends, exponent))
        return min(max((own - low) / (high - low), 0), 1)


def _track(
    chart: Chart, rates: list[Rate], axes: dict[Quantity, _Axis], shift: float, style: Style
) -> None:
    """One metric's marks, so far below the middle of their rows."""

    def at(rate: Rate, exponent: float) -> tuple[float, float]:
        quantity = Quantity(rate.quantity)
        x = chart.x([*axes].index(quantity), axes[quantity].share(exponent))
        return x, chart.rows[rate.experiment, rate.sampler] + shift

    bounds = [(rate, bound) for rate in rates for bound in _bounds(rate)]
    links = [(*at(rate, rate.exponent), *at(rate, bound)) for rate, bound in bounds]
    chart.segments(links, color=style.tint(0.3), linewidth=0.5)
    look = {"color": style.colour, "zorder": 3}
    chart.dots([at(*pair) for pair in bounds], marker="|", markersize=4.5, mew=1.1, **look)
    chart.segments([(*at(r, r.low), *at(r, r.high)) for r in rates], linewidth=1, **look)
    size = 2.4 if style.marker == "D" else 2.9
    for sampled, fill in ((False, style.colour), (True, "white")):
        dots = [at(r, r.exponent) for r in rates if r.sampled == sampled]
        chart.dots(dots, marker=style.marker, markersize=size, markerfacecolor=fill, **look)


def _bounds(rate: Rate) -> list[float]:
    """The bound that is judged, with any growth that it hides, and a sharper one."""
    return [bound for bound in (rate.judged_against, rate.sharper) if not math.isnan(bound)]


def _omissions(rates: list[Rate]) -> list[str]:
    lacking = [rate for rate in rates if not rate.sound]
    why = Counter("with a law that fails" if r.resolved else words(r.outcome) for r in lacking)
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in why.most_common())
    rows = {(r.experiment, r.sampler) for r in rates}
    empty = len(rows - {(r.experiment, r.sampler) for r in rates if r.sound})
    gone = f" Rows with no exponent at all ({empty:,}) are left out." if empty else ""
    return [f"Exponents not drawn: {counts}.{gone}"] if lacking else []
