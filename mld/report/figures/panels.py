"""What each panel shows: the rows chosen from the tables, and the words beside them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mld.arrays import Array
from mld.distances import METRICS, Method, Status
from mld.measurements import Reason
from mld.rates import Quantity
from mld.rates.published import Swept, swept
from mld.report.tables.rates import Rate, rates_of, words
from mld.study.tables import Tables

CROWD = 4
"""With more samplers than this, a panel shows fewer lines of each."""

_STEPS = "A sampler has a line for each of its step sizes, from light to dark."
_BIAS = (
    "The limit is where a chain ends up after many iterations. Its distance from the target falls "
    "as the step size to the power given, with an interval: higher is better."
)
_GROWTH = (
    "Iterations grow with the exponent given, times a logarithm: lower is better. The slope is "
    "that of the points, logarithm and all. “Off by” is how far the fit misses costs it never saw."
)

Fits = dict[tuple[str, str, Quantity | Swept], Rate]
"""By sampler, metric and quantity."""


@dataclass(frozen=True)
class Series:
    """One line, through `points`: rows of a table with the columns `x` and `y` added."""

    sampler: str
    points: pd.DataFrame
    strength: float
    fit: tuple[Array, Array] | None = None
    """The bias's power or the cost's law, along the points that were fitted."""
    refuted: bool = False
    """Whether that law fails to predict."""


@dataclass
class Panel:
    name: str
    """The metric's."""
    x_label: str
    y_label: str
    heading: str
    """Of the words that the legend has for each sampler."""
    explanation: str
    """Of those words, in sentences."""
    place: str = ""
    """The dimensions or accuracies of its lines."""
    series: list[Series] = field(default_factory=list)
    legend: dict[str, str] = field(default_factory=dict)
    rates: dict[str, Rate] = field(default_factory=dict)
    """Of each sampler that has a line."""
    why_empty: str = ""
    x_ticks: list[float] = field(default_factory=list)
    """Where ticks belong, if they fit."""
    x_scale: Literal["log", "linear"] = "log"


def _distance(tables: Tables, count: int | None) -> Iterator[Panel]:
    dim = _best_covered(tables)
    curves = _bracketed(tables.curves[tables.curves.dim == dim], "iteration")
    curves = _one_setting(curves, tables.bias)
    curves = curves.assign(x=curves.iteration, y=curves.value)
    count = count or 3 - (curves.sampler.nunique() > CROWD)
    steps = {sampler: _steps(own, count) for sampler, own in curves.groupby("sampler")}
    for metric, rows in _by_metric(curves, tables):
        name = METRICS[metric].label
        labels = "iteration", f"{name} to the target{_bound(rows)}", "step sizes", _STEPS
        panel = Panel(name, *labels, f"dimension {dim}", why_empty=_failures(rows))
        for sampler, own in rows.groupby("sampler", sort=False):
            lines = _lines(own, "step_size", steps[sampler])
            panel.series += lines
            sizes = ", ".join(f"{line.points.step_size.iloc[0]:.2g}" for line in lines)
            diverged = own.step_size.to_numpy()[own.status.to_numpy() == Status.DIVERGED]
            panel.legend[str(sampler)] = _join(
                sizes or _failures(own),
                f"first diverged at {diverged.min():.2g}" if lines and len(diverged) else "",
                own.settings.iloc[0],
            )
        yield panel


def _bias(tables: Tables, count: int | None) -> Iterator[Panel]:
    limits, fits = _one_setting(_bracketed(tables.bias), tables.bias), _fits(tables)
    for metric, rows in _by_metric(limits.assign(x=limits.step_size, y=limits.value), tables):
        name = METRICS[metric].label
        panel = Panel(name, "step size", f"{name} of the limit{_bound(rows)}", "exponent", _BIAS)
        yield _fill(panel, rows, "dim", count, fits, Quantity.BIAS_VS_STEP)


def _cost(tables: Tables, count: int | None, by: str) -> Iterator[Panel]:
    costs, fits, along_dim = tables.complexity, _fits(tables), by == "epsilon"
    quantity = Quantity.ITERATIONS_VS_DIM if along_dim else Quantity.ITERATIONS_VS_EPSILON
    costs = costs.assign(x=costs.dim if along_dim else 1 / costs.epsilon, y=costs.iterations)
    for metric, rows in _by_metric(costs, tables):
        panel = _cost_panel(rows, metric, "dimension" if along_dim else "1/ε")
        panel.x_ticks = sorted(set(rows.dim[_drawable(rows)])) if along_dim else []
        yield _fill(panel, rows, by, count, fits, quantity)


def _swept_cost(tables: Tables, count: int | None, axis: str) -> Iterator[Panel]:
    """In the dimension with the most fitted costs; of equals, the largest."""
    costs, fits = tables.complexity, _fits(tables)
    for metric, rows in _by_metric(costs.assign(x=costs.value, y=costs.iterations), tables):
        [dim] = _levels(rows, "dim", 1)
        rows = rows[rows.dim == dim]
        panel = _cost_panel(rows, metric, words(axis))
        panel.x_ticks = sorted(set(rows.x[_drawable(rows)]))
        panel.x_scale = "log" if (rows.x > 0).all() else "linear"
        _fill(panel, rows, "epsilon", count, fits, swept(axis))
        panel.place = f"d = {dim}, {panel.place}"
        yield panel


def _by_metric(rows: pd.DataFrame, tables: Tables) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((metric, rows[rows.metric == metric]) for metric in tables.rates.metric.unique())


def _fits(tables: Tables) -> Fits:
    return {(rate.sampler, rate.metric, rate.quantity): rate for rate in rates_of(tables)}


def _cost_panel(rows: pd.DataFrame, metric: str, x_label: str) -> Panel:
    name = METRICS[metric].label
    unit = " √(tr Cov)" if METRICS[metric].is_length and (rows.w2_unit != 1).any() else ""
    y_label = f"iterations to {name} ≤ ε{unit}{_bound(rows)}"
    spread = f"{unit} is the target's spread." if unit else ""
    return Panel(name, x_label, y_label, "exponent", _GROWTH + spread)


@dataclass(frozen=True)
class PlotKind:
    panels: Callable[[Tables, int | None], Iterator[Panel]]
    """One for each metric of one experiment's tables, with so many lines a sampler, if given."""
    table: str
    x: str
    lines: str
    """The column in which a sampler's lines differ."""
    title: str
    caption: str
    axis: str = ""
    """The swept option that it is along, if any."""

    def source(self, tables: Tables) -> Tables:
        """The part of a study's tables that it draws."""
        return tables.swept.where("axis", [self.axis]) if self.axis else tables.plain


_COST = "Iterations to reach an accuracy, at the best step, against the"
KINDS = {
    "distance": PlotKind(
        _distance,
        *("curves", "iteration", "step_size"),
        "how the distance to the target falls",
        "Distance to the target, at a few steps.",
    ),
    "bias": PlotKind(
        _bias,
        *("bias", "step_size", "dim"),
        "the error that a step size leaves",
        "The limit's distance against the step.",
    ),
    "cost-accuracy": PlotKind(
        partial(_cost, by="dim"),
        *("complexity", "epsilon", "dim"),
        "the cost of a smaller error ε",
        f"{_COST} accuracy.",
    ),
    "cost-dim": PlotKind(
        partial(_cost, by="epsilon"),
        *("complexity", "dim", "epsilon"),
        "the cost of more dimensions",
        f"{_COST} dimension.",
    ),
}


def swept_kind(axis: str) -> str:
    return f"cost-{axis}"


def plot_kinds(tables: Tables) -> dict[str, PlotKind]:
    """The usual kinds, and one for each axis that has exponents."""
    kinds = dict(KINDS)
    for axis in filter(None, tables.rates.axis.unique()):
        panels, caption = partial(_swept_cost, axis=axis), f"{_COST} swept option {axis}."
        texts = f"the cost against {words(axis)}", caption
        kinds[swept_kind(axis)] = PlotKind(panels, "complexity", "value", "epsilon", *texts, axis)
    return kinds


def drawable_kinds(tables: Tables) -> dict[str, PlotKind]:
    return {
        key: kind for key, kind in plot_kinds(tables).items() if len(getattr(tables, kind.table))
    }


def _fill(
    panel: Panel,
    rows: pd.DataFrame,
    by: str,
    count: int | None,
    fits: Fits,
    quantity: Quantity | Swept,
) -> Panel:
    """Add a line for each sampler at some levels of the column `by`, and its fitted slope."""
    levels = _levels(rows, by, count)
    rows, shades = rows[rows[by].isin(levels)], [f"{level:g}" for level in levels]
    shades[0] += " (light)" if len(levels) > 1 else ""
    panel.place = ("dimension " if by == "dim" else "ε = ") + ", ".join(shades)
    panel.why_empty = _failures(rows)
    for sampler, own in rows.groupby("sampler", sort=False):
        lines, fit = _lines(own, by, levels), fits[str(sampler), own.metric.iloc[0], quantity]
        panel.series += (_with_fit(line, fit) for line in lines)
        if quantity == Quantity.BIAS_VS_STEP:
            more = [own.settings.iloc[0]]
        else:
            missing = Counter(own.status.to_numpy()[~_drawable(own)])
            more = [f"{number} {status_words(status)}" for status, number in missing.items()]
        text = _join(_exponent(fit), *more)
        panel.legend[str(sampler)] = text if lines else _failures(own)
        if lines:
            panel.rates[fit.sampler] = fit
    return panel


def without_exponent(rate: Rate) -> str:
    """What stands for an exponent that is unresolved, or whose law fails."""
    if not rate.shown:
        return words(rate.outcome)
    return f"no exponent (slope {rate.raw_exponent:z.2f})"


def _exponent(rate: Rate) -> str:
    if not rate.resolved:
        return without_exponent(rate)
    if rate.quantity is Quantity.BIAS_VS_STEP:
        return f"{rate.exponent:z.2f} ({rate.low:z.2f} to {rate.high:z.2f})"
    error = f", off by {rate.law.held_out_error:.0%}" if rate.law.held_out_points else ""
    return f"{rate.exponent:z.2f} (slope {rate.raw_exponent:z.2f}{error})"


def _with_fit(series: Series, rate: Rate) -> Series:
    used = series.points[series.points.left_out.to_numpy() == Reason.NONE]
    if len(used) < 2:
        return series
    x = np.geomspace(used.x.min(), used.x.max())
    if rate.quantity is Quantity.BIAS_VS_STEP:
        level = np.log(used.y / used.x**rate.exponent).mean()
        return replace(series, fit=(x, np.exp(level) * x**rate.exponent) if rate.resolved else None)
    if rate.axis:
        y = rate.law.iterations(used.dim.iloc[0], used.epsilon.iloc[0], x)
    elif rate.quantity is Quantity.ITERATIONS_VS_DIM:
        y = rate.law.iterations(x, used.epsilon.iloc[0])
    else:
        y = rate.law.iterations(used.dim.iloc[0], 1 / x)
    fit = (x, np.where(y > 0, y, np.nan)) if rate.law.points else None
    return replace(series, fit=fit, refuted=rate.refuted)


def _bracketed(rows: pd.DataFrame, *more_keys: str) -> pd.DataFrame:
    """The exact values and the lower bounds, each with any bound from above as `upper`."""
    keys = ["sampler", "metric", "settings", "dim", "step_size", *more_keys]
    above = rows[rows.method == Method.UPPER_BOUND].drop_duplicates(keys)
    rows = rows[~rows.method.isin([Method.UPPER_BOUND, Method.PLUG_IN])]
    return rows.merge(above[keys].assign(upper=above.value), how="left")


def _lines(rows: pd.DataFrame, column: str, levels: list[float]) -> list[Series]:
    """One sampler's lines. The last level is the darkest."""
    order = np.argsort(rows.x.to_numpy(float), kind="stable")
    order, own = order[_drawable(rows)[order]], rows[column].to_numpy()
    strengths = np.linspace(1, 0.45, len(levels))[::-1]
    return [
        Series(rows.sampler.iloc[0], rows.take(chosen), strength)
        for level, strength in zip(levels, strengths, strict=True)
        if len(chosen := order[own[order] == level])
    ]


def _one_setting(rows: pd.DataFrame, bias: pd.DataFrame) -> pd.DataFrame:
    """Of each sampler's searched settings, keep the one whose bias was fitted, or the first."""
    keys = ["sampler", "metric"]
    preferred = pd.concat(
        [table[[*keys, "settings"]] for table in (bias[bias.left_out == Reason.NONE], rows)]
    )
    return rows.merge(preferred.drop_duplicates(keys))


def _best_covered(tables: Tables) -> int:
    """The dimension in which most curves get small enough to be fitted; of equals, the largest."""

    def coverage(rows: pd.DataFrame, good: pd.Series) -> Counter[int]:
        return Counter(rows.loc[good, ["dim", "sampler", "metric"]].drop_duplicates().dim)

    curves, bias, costs = tables.curves, tables.bias, tables.complexity
    counts = [coverage(bias, bias.left_out == Reason.NONE)]
    counts += (coverage(rows, rows.status == Status.OK) for rows in (costs, curves))
    return max(curves.dim.unique(), key=lambda d: (*(each[d] for each in counts), d), default=0)


def _steps(curves: pd.DataFrame, count: int) -> list[float]:
    """Steps, largest first, spread over those whose curves fall by half and end above the floor."""
    curves = curves[_drawable(curves)].sort_values("x")
    keys = ["metric", "step_size"]
    fallen = curves.y < curves.groupby(keys).y.transform("max") / 2
    ends = curves.assign(telling=fallen & (curves.status == Status.OK))
    ends = ends.drop_duplicates(keys, keep="last")
    scores = ends.groupby("step_size").telling.sum()
    steps = sorted(scores.nlargest(max(count, (scores == scores.max()).sum())).index, reverse=True)
    places = np.linspace(len(steps) - 1, 0, min(count, len(steps)))[::-1]
    return [steps[round(place)] for place in places]


def _levels(rows: pd.DataFrame, column: str, count: int | None) -> list[float]:
    """Dimensions or accuracies, the hardest last. One alone is that most often fitted."""
    if count and count > 1:
        return sorted(set(rows[column]), reverse=column == "epsilon")
    drawable = rows[_drawable(rows)]
    pool = next(
        part for part in (drawable[drawable.left_out == Reason.NONE], drawable, rows) if len(part)
    )
    counts = pool[column].value_counts().sort_index(ascending=column == "dim")
    if count or drawable.sampler.nunique() > CROWD:
        return [counts.index[counts == counts.max()][-1]]
    return list(counts.index[[0, -1]].unique())


def status_words(status: str) -> str:
    plainer: dict[str, str] = {
        Status.AT_FLOOR: "below the noise",
        Status.INFINITE: "infinite error",
    }
    return plainer.get(status, words(status))


def _failures(rows: pd.DataFrame) -> str:
    """Why these rows give nothing to draw."""
    if rows.empty:
        return "not measured"
    own = {Status.INFINITE: f"{METRICS[rows.metric.iloc[0]].label} is infinite", Status.OK: "zero"}
    return ", ".join(own.get(status, status_words(status)) for status in rows.status.unique())


def _drawable(rows: pd.DataFrame) -> NDArray[np.bool]:
    x, y = rows.x.to_numpy(float), rows.y.to_numpy(float)
    placed = (x > 0) | ("axis" in rows)  # a swept option may be drawn on a linear scale
    return placed & (y > 0) & (y < np.inf)


def _bound(rows: pd.DataFrame) -> str:
    sampled = rows.method.to_numpy()[_drawable(rows)] == Method.LOWER_BOUND
    if not sampled.any():
        return ""
    return "\n(lower bound)" if sampled.all() else "\n(lower bound where sampled)"


def _join(*parts: str) -> str:
    return "; ".join(filter(None, parts))
