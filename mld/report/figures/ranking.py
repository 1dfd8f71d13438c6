"""Which sampler needs the fewest iterations."""

import math
from typing import Any

from mld.report.figures.bars import Unit, draw_bars
from mld.report.figures.page import Page
from mld.report.figures.plots import power_of_ten
from mld.study.tables import Tables

_LARGE = {1e12: "trillion", 1e9: "billion", 1e6: "million"}


def _count(number: float) -> str:
    rounded = float(f"{number:.3g}")
    for size, name in _LARGE.items():
        if rounded >= size:
            return f"{rounded / size:,.10g} {name}"
    return f"{rounded:,.10g}"


def _gradients(row: Any) -> str:
    usual = math.isnan(row["gradients"]) or _count(row["gradients"]) == _count(row["iterations"])
    return "" if usual else f"{_count(row['gradients'])} gradients"


_ITERATIONS = Unit(
    "iterations",
    "Iterations to reach the same error: shorter is better, and the fewest are in bold",
    "An iteration takes one gradient, unless their number is given.",
    _count,
    power_of_ten,
    _gradients,
)


def draw(tables: Tables) -> Page:
    return draw_bars(tables, _ITERATIONS)
