"""One panel in a user's own axes, in their fonts, sizes and line widths."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox, ScaledTranslation

from mld.rates import Quantity
from mld.rates.published import CONDITION_NUMBER, Swept
from mld.report.figures.marks import draw_series, own_ticks, ranges
from mld.report.figures.panels import Panel, without_exponent
from mld.report.figures.plots import log_ticks
from mld.report.figures.styles import Style
from mld.report.tables.latex import escape

COLUMN = 3.3, 2.6
"""A journal's column, and a height for it, in inches."""

_CLEARANCE = 1.2  # a layout engine may yet shrink the axes around the legend
_SLIGHT, _FLAT = 1.5, 3  # stretches of an axis: one that is no loss, and one that flattens lines
_SAMPLES = 20  # on each straight piece of a line

# Many text fonts lack these signs, and LaTeX refuses them.
_SIGNS = {"ε": r"$\varepsilon$", "≤": r"$\leq$", "√(tr Cov)": r"$\sqrt{\mathrm{tr\,Cov}}$"}
_SYMBOLS = {CONDITION_NUMBER: r"\kappa"}
_POWERS = {
    Quantity.BIAS_VS_STEP: r"$\propto\mathrm{{step}}^{{{:z.2f}}}$",
    Quantity.ITERATIONS_VS_EPSILON: r"$\tilde O(1/\varepsilon^{{{:z.2f}}})$",
    Quantity.ITERATIONS_VS_DIM: r"$\tilde O(d^{{{:z.2f}}})$",
}


def pen(given: Mapping[str, Any]) -> dict[str, Any]:
    """A line's properties under their full names."""
    try:
        Line2D([], [], **given)
    except (AttributeError, TypeError) as error:
        raise ValueError(str(error)) from None
    return normalize_kwargs(dict(given), Line2D)


def draw_panel(
    axes: Axes,
    panel: Panel,
    styles: Mapping[str, Style],
    pens: Mapping[str, Mapping[str, Any]],
    fits: bool,
    legend: bool,
    may_grow: bool,
) -> None:
    """The figure `may_grow` to hold the legend, if it is not the user's."""
    x, y = ranges(panel)
    if axes.has_data():  # what is there stays in view
        x, y = (
            (min(new[0], old[0]) if old[0] > 0 else new[0], max(new[1], old[1]))
            for new, old in ((x, axes.get_xlim()), (y, axes.get_ylim()))
        )
    axes.set(xscale=panel.x_scale, yscale="log", xlim=x, ylim=y)
    axes.set_xlabel(_math(panel.x_label), parse_math=True)
    axes.set_ylabel(_math(panel.y_label), parse_math=True)
    for sampler, reason in panel.legend.items():
        own, style = dict(pens.get(sampler, {})), styles[sampler]
        label = own.pop("label", None)
        style = replace(style, colour=to_hex(own.pop("color", style.colour)))
        lines = [
            draw_series(axes, series, style, y[0], own, joined=not fits)
            for series in panel.series
            if series.sampler == sampler
        ]
        # A sampler with nothing to draw is not dropped in silence.
        line = lines[-1] if lines else axes.plot([], [], linestyle="", marker="")[0]
        more = _fit_words(panel, sampler, fits) if lines else _text(reason)
        # A legend skips a label that starts with an underscore.
        name = label or _text(f" {sampler}" if sampler.startswith("_") else sampler)
        line.set_label(f"{name}: {more}" if more else name)
    if legend:
        box = axes.legend(title=_math(panel.place), **_compact())
        for text in (box.get_title(), *box.get_texts()):
            text.set_parse_math(True)
        if matplotlib.rcParams["legend.loc"] == "best":
            _make_room(axes, box, may_grow)
    y = axes.get_ylim()
    for axis, ticks in ((axes.xaxis, own_ticks(panel, *x) or _plain(*x)), (axes.yaxis, _plain(*y))):
        if ticks:
            axis.set_ticks(*ticks)
            axis.set_minor_locator(NullLocator())


def _make_room(axes: Axes, legend: Legend, may_grow: bool) -> None:
    """Put the legend where it covers no line: in a corner if that takes little, or else below."""
    box, figure = legend.get_window_extent(), axes.figure.figure
    corner, stretch = _best_corner(axes, box)
    may_shrink = figure.get_layout_engine() and box.height < (1 - 1 / _FLAT) * axes.bbox.height
    if stretch > _SLIGHT and (may_grow or may_shrink):
        labels = axes.xaxis.get_tightbbox() or axes.bbox
        drop = ScaledTranslation(0, (labels.y0 - axes.bbox.y0) / figure.dpi, figure.dpi_scale_trans)
        legend.set(loc="upper right", frame_on=False)
        legend.set_bbox_to_anchor((1, 0), axes.transAxes + drop)
        if may_grow:
            figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
    elif stretch < _FLAT:
        bottom, top = axes.get_ylim()
        more = (top / bottom) ** max(stretch - 1, 0)
        legend.set(loc=" ".join(corner))
        axes.set_ylim((bottom, top * more) if "upper" in corner else (bottom / more, top))


def _best_corner(axes: Axes, box: Bbox) -> tuple[tuple[str, str], float]:
    """That which takes the least stretch of the y axis to hold the box, and that stretch."""
    to_shares = axes.transAxes.inverted()
    width, height = np.multiply(box.transformed(to_shares).size, _CLEARANCE)
    traces = []
    for line in axes.lines:
        ends = (line.get_transform() + to_shares).transform(line.get_xydata())
        traces += [ends, *np.linspace(ends[:-1], ends[1:], _SAMPLES)]
    x, y = np.concatenate(traces).T
    seen, stretches = (y >= 0) & (y <= 1), {}
    for side, under in (("left", seen & (x < width)), ("right", seen & (x > 1 - width))):
        for end, reach in (("upper", y[under]), ("lower", 1 - y[under])):
            fits = height < 1 and width < _CLEARANCE
            stretches[end, side] = reach.max(initial=0) / (1 - height) if fits else np.inf
    return min(stretches.items(), key=lambda pair: pair[1])


def _plain(low: float, high: float) -> tuple[list[float], list[str]] | None:
    """Over a decade or two, Matplotlib's own labels are few, or crowd as 6 × 10⁰."""
    values, labels = log_ticks(low, high)
    return (values, labels) if high < 100 * low and "".join(labels).isascii() else None


def _compact() -> dict[str, Any]:
    """A legend that leaves room for the lines, in each point that the user has not set."""
    ours = {"fontsize": "x-small", "title_fontsize": "x-small", "labelspacing": 0.2}
    ours |= {"framealpha": 0.6, "handletextpad": 0.4, "borderaxespad": 0.3}
    theirs: Any = matplotlib.rcParams
    usual: Any = matplotlib.rcParamsDefault
    return {k: v for k, v in ours.items() if theirs[f"legend.{k}"] == usual[f"legend.{k}"]}


def _fit_words(panel: Panel, sampler: str, fits: bool) -> str:
    if not (rate := panel.rates.get(sampler)):
        rows = [series.points.iloc[0] for series in panel.series if series.sampler == sampler]
        steps = ", ".join(f"{row.step_size:.2g}" for row in rows)
        return "; ".join(filter(None, [f"step {steps}", _text(rows[0].settings)]))
    if not fits:
        return ""
    if not rate.sound:
        return without_exponent(rate)
    if isinstance(rate.quantity, Swept):
        return rf"$\tilde O({_SYMBOLS.get(rate.axis, 'x')}^{{{rate.exponent:z.2f}}})$"
    return _POWERS[rate.quantity].format(rate.exponent)


def _math(words: str) -> str:
    for sign, command in _SIGNS.items():
        words = words.replace(sign, command)
    return words


def _text(words: str) -> str:
    return escape(words) if matplotlib.rcParams["text.usetex"] else words.replace("$", r"\$")
