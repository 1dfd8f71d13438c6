"""The work that a search is likely to take, from the first-order bias of Euler's step."""

import numpy as np

from mld.engines.budget import E_FOLDS, LADDER, SHARE
from mld.engines.cell import Cell
from mld.engines.overhead import overhead
from mld.engines.paired.partner import Partner
from mld.engines.paired.search import (
    DOUBTED_SPAN,
    FEWEST_PAIRS,
    MOST_PAIRS,
    USUAL_PAIRS,
    PairedSearch,
)
from mld.engines.run import SCORING_COST
from mld.plugins import users_parts
from mld.streams import generator

_PAIR_STEP_SECONDS, _SEARCH_SECONDS, _COORDINATE_SECONDS = 6.5e-9, 1, 2.2e-4

_BIAS = 0.08
"""The limit's TV is about this times the step and the deviation of |∇W|² under the target."""

_LEAST_BIAS = 0.1
"""And about this at the step where a search begins, if that is more: walls add to a bias."""

_FINEST_BIAS = 0.6
"""The last step of a search has a bias of about this share of the finest accuracy."""

_CHECKPOINTS, _RUNS = 20, 14
_DRAWS = 1024
_MOST_COORDINATES = 256  # beyond them a pilot is slow, and the budget ends the search


def seconds(cell: Cell) -> float:
    values = (cell.chains or FEWEST_PAIRS) * cell.target.coordinates
    reading = overhead(cell, PairedSearch.budget(cell) / values, _COORDINATE_SECONDS)
    return _SEARCH_SECONDS + _PAIR_STEP_SECONDS * _work(cell) + reading


def pairs(cell: Cell) -> float:
    """In the largest run."""
    most = MOST_PAIRS if cell.step_sizes else USUAL_PAIRS
    length = max(cell.iterations or [0]) + _CHECKPOINTS * SCORING_COST
    affordable = SHARE * PairedSearch.budget(cell) / (cell.target.coordinates * length)
    return cell.chains or float(np.clip(affordable, FEWEST_PAIRS, most))


def _work(cell: Cell) -> float:
    """In coordinate-steps of pairs."""
    values, scoring = pairs(cell) * cell.target.coordinates, _CHECKPOINTS * SCORING_COST
    budget = PairedSearch.budget(cell)
    if cell.step_sizes and cell.iterations:
        return len(cell.step_sizes) * values * (max(cell.iterations) + scoring)
    if cell.target.coordinates > _MOST_COORDINATES:
        return len(cell.step_sizes or [0]) * budget
    coarse, time = cell.sampler(1.0).scales()
    if cell.step_sizes:
        runs = (values * (E_FOLDS * time / step + scoring) for step in cell.step_sizes)
        return sum(min(run, budget * (1 if cell.chains else SHARE)) for run in runs)
    finest = min(
        metric.size(cell.distance(metric, min(cell.accuracies[metric])), cell.target.spread)
        for metric in cell.metrics
    )
    if users_parts(cell.sampler(1.0)):
        finest = min(finest, PairedSearch.small_bias / DOUBTED_SPAN / _FINEST_BIAS)
    step = _FINEST_BIAS * finest / max(_BIAS * _roughness(cell), _LEAST_BIAS / coarse)
    return min(values * (LADDER * E_FOLDS * time / step + _RUNS * scoring), budget)


@np.errstate(all="ignore")
def _roughness(cell: Cell) -> float:
    target, chart = cell.target, cell.sampler(1.0).chart
    x = target.pilot_draw(int(min(_DRAWS, target.most_draws)), generator(0, "pilot"))
    gradient = Partner(target, chart, 1.0).place(chart.to_dual(x)).gradient
    return float(np.nanstd((gradient**2).sum(axis=0)))
