"""The particle engine: lower bounds from independent chains, of any sampler on any target.

Chains run in blocks. A block's random stream is named by the seed, the target, the sampler and the
options that are set, so results do not depend on cores, job order or the rest of the study.
Processors with and without fused multiply-add agree only to rounding, which chains at a very coarse
step magnify.

A quarter of the chains, and at least 512, have a twin (see `mld.engines.settling`). A settled run
may differ from its twins by 0.3 floors, and a limit's `low` is lowered by as much. A Metropolis run
also goes on while any distance shows. A run that has not settled by 8 times its expected length
goes on only while it draws nearer to its twins, and within the budget.

The search tries every second step 2^(-j/4), until each accuracy's best has been passed or the
budget is spent. If that leaves fewer than four small limits, as a bias of second order does, the
rest of the budget measures them again with more chains.

Against the exact engine, on both boxes in dimensions 1 to 16, particles recover on average 91 to
100% of a TV from 4 floors up, 79 to 96% at 3 to 4 floors, and half below 2, whatever its size. So a
bias in TV or KL is fitted from 4 floors up.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mld.distances import TV, Metric
from mld.engines.base import Engine
from mld.engines.budget import E_FOLDS, LADDER
from mld.engines.cell import Cell
from mld.engines.overhead import PILOT_DIM, overhead
from mld.engines.particles.search import FEWEST_CHAINS, MOST_CHAINS, WITNESS_FLOORS, SampledSearch
from mld.engines.run import SCORING_COST
from mld.engines.search import descend
from mld.measurements import Measurements
from mld.samplers import Sampler
from mld.streams import generator
from mld.targets import Start

_COORDINATE_STEP_SECONDS, _SEARCH_SECONDS, _COORDINATE_SECONDS = 3e-9, 1, 2.5e-4
_BYTES_PER_VALUE = 80  # the chains, the reference draws and the estimators' copies of both
_LAYER = 0.7  # TV is about the target's mass within this many √(2b) of the boundary
_LAST_BIAS = 0.7  # of the finest accuracy: where a search ends
_SHORTEST_RUN = 10 * SCORING_COST
_STEPLESS_RUN = 600  # coordinate-steps for each value, as timed on a polytope: mostly scoring


class Particles(Engine):
    name, witness_floors = "particles", WITNESS_FLOORS

    def objection(self, sampler: Sampler, start: Start) -> str | None:
        return None

    def check(self, cell: Cell, sampler: Sampler, start: Start) -> None:
        SampledSearch.check(cell, sampler.target)

    def accuracies(self, metric: Metric) -> tuple[float, ...]:
        return metric.coarse

    def measure(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Measurements]]:
        for cell in cells:
            yield from descend([SampledSearch(cell)])

    def seconds(self, cells: Sequence[Cell]) -> float:
        return sum(map(_seconds, cells))

    def megabytes(self, cell: Cell) -> float:
        return _values(cell) * _BYTES_PER_VALUE / 1e6


def _seconds(cell: Cell) -> float:
    values = (cell.chains or FEWEST_CHAINS) * cell.target.coordinates
    reading = overhead(cell, cell.budget / values, _COORDINATE_SECONDS)
    return _SEARCH_SECONDS + _COORDINATE_STEP_SECONDS * _work(cell) + reading


def _work(cell: Cell) -> float:
    if not cell.step_sizes:
        return min(cell.budget, _wall_work(cell))
    sampler, work = cell.sampler(1.0), cell.budget
    if cell.iterations:
        work = _values(cell) * (max(cell.iterations) * sampler.effort + _SHORTEST_RUN)
    elif sampler.stepless:  # one run, which ends long before the budget does
        chains = cell.chains or min(cell.target.most_draws, MOST_CHAINS)
        work = min(work, chains * cell.target.coordinates * _STEPLESS_RUN)
    elif cell.chains and sampler.settles and cell.dim <= PILOT_DIM:  # each ends once it settles
        time = E_FOLDS * sampler.scales()[1] * SampledSearch.step_cost * sampler.effort
        return sum(min(work, _values(cell) * (time / b + _SHORTEST_RUN)) for b in cell.step_sizes)
    return len(cell.step_sizes) * work


def _wall_work(cell: Cell) -> float:
    """Of a search in TV with given chains, whose bias is the mass that a step puts on the walls."""
    target, sampler = cell.target, cell.sampler(1.0)
    if sampler.interior or not cell.chains or cell.metrics != [TV] or target.dim > PILOT_DIM:
        return math.inf
    margins = target.domain.margin(target.pilot_draw(4096, generator(0, "pilot")))
    bias = _LAST_BIAS * min(cell.accuracies[TV])
    step = (np.quantile(margins, bias) / _LAYER) ** 2 / 2
    iterations = LADDER * E_FOLDS * sampler.scales()[1] / max(float(step), 1e-300)
    return iterations * SampledSearch.step_cost * _values(cell)


def _length(cell: Cell) -> int:
    return max(cell.iterations or [0]) + _SHORTEST_RUN


def _values(cell: Cell) -> float:
    affordable = cell.budget / 4 / (cell.dim + 1) / _length(cell)
    return (cell.dim + 1) * (cell.chains or max(FEWEST_CHAINS, min(affordable, MOST_CHAINS)))
