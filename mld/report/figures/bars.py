"""What one accuracy costs each sampler, as bars in one unit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mld.distances import METRICS, W2, Method, Status
from mld.measurements import Reason
from mld.report.figures.chart import Chart, Column
from mld.report.figures.page import BOLD, GREY, Page, clipped, text_width
from mld.report.figures.panels import status_words
from mld.report.figures.styles import assign_styles
from mld.report.tables.rates import listed
from mld.study.tables import Tables

_MOST_TICKS = 5
_THICKNESS = 0.84  # of a bar, as a share of its row
_TINT, _SPACE = 0.3, 0.1
_BEST = "Each sampler has its best step and settings. The scale is logarithmic."
_SAMPLED = "A star marks a cost from sampled lower bounds on the error, which is only indicative."
_AT_EDGE = "“Or less”: a step next to the best one could not be measured."
_RELATIVE = "On a simplex or polytope, W2 is a share of the target's spread."


@dataclass(frozen=True)
class Unit:
    column: str
    title: str
    key: str
    amount: Callable[[float], str]
    tick: Callable[[float], str]
    remark: Callable[[Any], str]
    """What to say after the cost in a row of ranking.csv."""


def draw_bars(tables: Tables, unit: Unit) -> Page:
    rows, omissions = _contested(tables.ranking)
    rows = rows.assign(cost=rows[unit.column].where(rows.status == Status.OK))
    metrics = [metric for metric in METRICS if metric in set(rows.metric)]
    scale, costed = _Scale(rows.cost), rows[rows.cost.notna()]
    ticks = {scale.share(tick): unit.tick(tick) for tick in scale.ticks}
    key = [_BEST, unit.key]
    key += [_SAMPLED] if (costed.method == Method.LOWER_BOUND).any() else []
    key += [_AT_EDGE] if (costed.left_out == Reason.AT_EDGE).any() else []
    key += [_RELATIVE] if W2 in metrics else []
    order = {
        str(name): _cheapest_first(own) for name, own in rows.groupby("experiment", sort=False)
    }
    columns = [Column([], ticks)] * len(metrics)
    records: list[Any] = rows.assign(
        column=rows.metric.map(metrics.index),
        best=rows.cost == rows.groupby(["experiment", "metric"]).cost.transform("min"),
    ).to_dict("records")
    goals = {(row["experiment"], row["column"]): _goal(row) for row in records}
    chart = Chart(unit.title, columns, order, " ".join(key), omissions, "ranking.csv", goals=goals)
    styles, points = assign_styles(tables.rates.sampler), 72 * _THICKNESS * chart.pitch
    for row in records:
        if (place := (row["experiment"], row["sampler"])) in chart.rows:
            left, right = (chart.x(row["column"], share) for share in (0, scale.share(row["cost"])))
            y, colour = chart.rows[place], styles[row["sampler"]].tint(_TINT)
            chart.segments([(left, y, right, y)], color=colour, linewidth=points, zorder=1)
            _label(chart, (left, right), y, row, unit)
    return chart


def _goal(row: Any) -> str:
    return f"{METRICS[row['metric']].label} ≤ {row['epsilon']:g}, dimension {row['dim']}"


class _Scale:
    """Logarithmic, from a little under the least cost, so that its bar shows, to the greatest."""

    def __init__(self, costs: pd.Series) -> None:
        powers = np.log10(costs[costs > 0].to_numpy(float)).tolist() or [0]
        self._low, self._high = math.floor(min(powers)) - 0.3, max(powers) + 0.1
        stride = math.ceil((self._high - self._low) / _MOST_TICKS)
        whole = range(math.ceil(self._low), math.floor(self._high) + 1)
        self.ticks = [10.0**power for power in whole if power % stride == 0]

    def share(self, cost: float) -> float:
        return (math.log10(cost) - self._low) / (self._high - self._low) if cost > 0 else 0


def _label(chart: Chart, bar: tuple[float, float], y: float, row: Any, unit: Unit) -> None:
    x, best = bar[0] + 0.02, row["best"]
    if row["status"] != Status.OK:
        chart.text(x, y, status_words(row["status"]), color=GREY, size=chart.size)
    elif math.isnan(row["cost"]):  # draws from files have no time
        chart.text(x, y, "not known", color=GREY, size=chart.size)
    else:
        cost = unit.amount(row["cost"]) + ("*" if row["method"] == Method.LOWER_BOUND else "")
        cost += " or less" if row["left_out"] == Reason.AT_EDGE else ""
        chart.text(x, y, cost, weight="bold" if best else "normal", size=chart.size)
        # A remark follows the bar if there is room, and the number if not.
        remark, end = unit.remark(row), bar[0] + chart.span + _SPACE
        x += text_width(cost) * (BOLD if best else 1) + _SPACE / 2
        if bar[1] + _SPACE / 2 + text_width(remark) < end:
            x = max(x, bar[1] + _SPACE / 2)
        chart.lines(x, y, clipped(remark, end - x), color=GREY, size=chart.size)


def _contested(ranking: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that are worth a place, and sentences on the rest."""
    unfit = ranking.status == Status.UNSUPPORTED
    rows, omissions = ranking[~unfit], []
    if unfit.any():
        names = listed(ranking.sampler[unfit].unique())
        omissions.append(f"Left out where the target is unsupported: {names}.")
    reached = (rows.status == Status.OK).groupby(rows.experiment).transform("any")
    if not reached.all():
        why = ", ".join(map(status_words, rows.status[~reached].unique()))
        names = listed(rows.experiment[~reached].unique())
        omissions.append(f"Left out, as no sampler has a cost ({why}): {names}.")
        rows = rows[reached]
    alone = rows.groupby("experiment").sampler.transform("nunique") == 1
    if alone.any() and not alone.all():
        count = rows.experiment[alone].nunique()
        omissions.append(f"Experiments with only one sampler ({count}) are left out.")
        rows = rows[~alone]
    return rows, omissions


def _cheapest_first(rows: pd.DataFrame) -> list[str]:
    """By the first metric, and where that cannot tell, by the next."""
    costs = rows.pivot(index="sampler", columns="metric", values="cost")
    return list(costs.sort_values([metric for metric in METRICS if metric in costs]).index)
