"""A panel's points, lines and bands in log-log axes, ours or a user's."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mld.arrays import Array
from mld.distances import TV, Method, Status
from mld.distances.metric import CLEARANCE
from mld.measurements import Reason
from mld.report.figures.panels import Panel, Series
from mld.report.figures.styles import Style

_THINNEST_BAND = 1.01  # a narrower interval is hidden by its own line
_NEAR_FLOOR = 1e3  # quadrature error matters only to a value within this factor of it
_MOST_TICKS = 7  # dimensions get a tick each if none are closer than this many would be
_BROKEN = 0, (2, 1.5)
_GUIDES: dict[str, dict[str, Any]] = {
    "upper": {"linestyle": (0, (6, 1.5, 1, 1.5)), "linewidth": 0.8},
    "floor": {"linestyle": (0, (5, 2)), "linewidth": 0.6},
    "boundary_mass": {"linestyle": (0, (0.01, 2)), "linewidth": 1.7, "dash_capstyle": "round"},
}

Range = tuple[float, float]


def draw_series(
    axes: Axes, series: Series, style: Style, bottom: float, pen: Mapping[str, Any], joined: bool
) -> Line2D:
    """Returns the main line, which has the properties in `pen`.

    That is the fit, beside which a faint line joins the points, unless they are only `joined`.
    """
    points, colour = series.points, style.tint(series.strength)
    x, y = points.x.to_numpy(float), points.y.to_numpy(float)
    look: dict[str, Any] = {"color": colour, "zorder": 2 + series.strength}
    if _has_band(series):
        axes.fill_between(x, points.low, points.high, color=colour, alpha=0.15, linewidth=0)
    for name, values in _guides(series, bottom).items():
        axes.plot(x, values, gid=name, marker="", **look, **_GUIDES[name])
    main: dict[str, Any] = {
        **look,
        "linestyle": "-",
        "marker": style.marker,
        "markevery": [],
        **pen,
    }

    def plot(role: str, x: Array, y: Array, **changes: Any) -> Line2D:
        return axes.plot(x, y, gid=role, **main | changes)[0]

    if "left_out" not in points:
        # A curve has too many points to mark, and its end is where samplers differ.
        return plot("value", x, y, markevery=[-1])
    if joined:
        line = plot("value", x, y)
    else:
        line = plot("value", x, y, linestyle="-", linewidth=0.5, alpha=0.5)
        if series.fit:
            line = plot(
                "fit", *series.fit, linestyle=_BROKEN if series.refuted else main["linestyle"]
            )
    used = points.left_out.to_numpy() == Reason.NONE
    hollow = {"markerfacecolor": axes.get_facecolor(), "markeredgecolor": colour}
    plot("left_out", x[~used], y[~used], linestyle="", markevery=None, **hollow)
    plot("fitted", x[used], y[used], linestyle="", markevery=None)
    return line


def features(panel: Panel) -> set[str]:
    """The kinds of mark that a panel has."""
    found: set[str] = set()
    bottom = ranges(panel)[1][0] if panel.series else 0
    for series in panel.series:
        own = {"left_out": "left_out" in series.points, "band": _has_band(series)}
        own |= {"fit": bool(series.fit), "refuted": series.refuted}
        found |= {*filter(own.get, own), *_guides(series, bottom)}
    return found


def ranges(panel: Panel) -> tuple[Range, Range]:

    def joined(name: str) -> Array:
        own = (series.points for series in panel.series)
        return np.concatenate([t[name].to_numpy() if name in t else np.zeros(len(t)) for t in own])

    # A value far under its floor is noise, and must not stretch the axis.
    values = np.fmax(joined("y"), joined("floor") / CLEARANCE)
    # Nor must a law that the exact engine finds right to rounding, unless all are.
    rounding = (joined("method") == Method.EXACT) & (joined("status") == Status.AT_FLOOR)
    above = joined("upper")
    values = np.r_[
        values[~rounding | bool(rounding.all())], above[np.isfinite(above) & (above > 0)]
    ]
    x = joined("x")
    margin = np.ptp(x) / 20 or 1
    across = _padded(x) if panel.x_scale == "log" else (x.min() - margin, x.max() + margin)
    return across, _padded(values)


def own_ticks(panel: Panel, left: float, right: float) -> tuple[list[float], list[str]] | None:
    if panel.x_scale == "linear":
        ticks = [x for x in MaxNLocator(5).tick_values(left, right) if left <= x <= right]
        return ticks, [f"{round(x, 12):zg}" for x in ticks]
    gap = np.diff(np.log(panel.x_ticks)).min(initial=np.inf)
    spaced = panel.x_ticks and gap > math.log(right / left) / _MOST_TICKS
    return (panel.x_ticks, [f"{x:g}" for x in panel.x_ticks]) if spaced else None


def _has_band(series: Series) -> bool:
    method, low, high = (series.points[name].to_numpy() for name in ("method", "low", "high"))
    return bool(((method == Method.LOWER_BOUND) & (high > _THINNEST_BAND * low)).any())


def _guides(series: Series, bottom: float) -> dict[str, Array]:
    """The bound from above, the floor and TV's boundary mass, if they come into view."""
    points = series.points
    columns = {name: points[name].to_numpy(float) for name in _GUIDES if name in points}
    # Against iterations the dotted lines cross all the others, so each sampler gets only one.
    if points.metric.iloc[0] != TV or (series.strength < 1 and "left_out" not in points):
        columns.pop("boundary_mass", None)
    if "floor" in columns:
        far = points.y.to_numpy(float) > _NEAR_FLOOR * columns["floor"]
        far &= points.method.to_numpy() == Method.EXACT
        columns["floor"] = np.where(far, 0, columns["floor"])
    return {
        name: np.where(values > 0, values, np.nan)
        for name, values in columns.items()
        if (values > bottom).any()
    }


def _padded(values: Array) -> Range:
    # A chain about to overflow must not take the axis with it.
    low, high = np.clip([values.min(), values.max()], 1e-100, 1e100)
    padding = max((high / low) ** 0.05, math.sqrt(3 * low / high))
    return low / padding, high * padding
