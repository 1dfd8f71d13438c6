"""The paired engine: each chain is compared with a partner that has the target's law.

A partner starts at an exact draw, and moves in the chain's chart with the chain's noise (see
`partner`). It uses the target's own potential and gradient, never the sampler's force, and bounces
off the walls of a box, a ball or the simplex. So it has the target's law at every iteration, and
the bounds hold for any sampler. Where the dynamics draw paths together, a right sampler stays
within O(step) of its partner, so the floor falls with the step. On a Dirichlet in dimension 2,
4,096 pairs measure a bias of any size to about ±12% in TV and ±5% in W2. Walls part the pairs more
often, and leave a higher floor.

Every chain also has a twin (see `mld.engines.settling`), and may differ from it by 0.02 standard
deviations once settled. The limit is read from the twins, which began beside their partners and so
add less noise. Their bias grows from zero, so a limit and its upper bound can be short by the 5%
that they may still remember. A run goes on until each distance has met its limit or the finest
accuracy.

The search runs every second step 2^(-j/4). The curve of a step between is the geometric mean of its
neighbours' at equal step × iteration, so a cost's step may have no curve in the tables. With a
user's sampler it goes on to a step 64 times below the first bias of 0.1, if the budget allows: a
slightly wrong drift can cancel the step's own bias at first, and so pass for a better method.

Particles take over if the sampler's state is more than a point, if its step draws anything but one
normal vector, or if exact draws can round onto the boundary, as at a concentration of 0.01. A
pair's step is charged to the budget as four of a chain's, unless `chains` is given.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from mld.distances import Metric
from mld.distances.paired import pilot_draws
from mld.engines.base import Engine
from mld.engines.cell import Cell
from mld.engines.chains import check_size
from mld.engines.paired import forecast
from mld.engines.paired.pairs import Given, Unshared
from mld.engines.paired.search import FEWEST_PAIRS, PairedSearch
from mld.engines.search import descend
from mld.measurements import Measurements
from mld.samplers import GaussianMove, Sampler
from mld.streams import generator
from mld.targets import Start, Target

_BYTES_PER_VALUE = 200  # five arrays of state, three of positions, and the estimators' copies
_BYTES_PER_PILOT_VALUE = 40
_ARRAYS = 3  # in a position

_GLANCE, _GLANCE_DIGITS = 32, 1 / 8
"""If so few draws come nearer to a wall by only this share of the digits that rounding needs, more
are not drawn. Under a power law, the whole pilot comes about 2.5 times as many digits nearer."""


class Paired(Engine):
    name = "paired"

    @np.errstate(all="ignore")
    def objection(self, sampler: Sampler, start: Start) -> str | None:
        if not isinstance(sampler, GaussianMove):
            return f"{sampler.kind} is not a Gaussian move"
        if not sampler.interior:
            return f"{sampler.kind} does not stay inside the {sampler.target.domain.name}"
        if _rounds(sampler.target):
            return "exact draws can round onto the boundary, where a partner cannot move"
        y = sampler.chart.to_dual(sampler.target.default_start)
        state = sampler.init(sampler.target.default_start.copy())
        drawn = type(sampler).first_state is not Sampler.first_state
        if drawn or not isinstance(state, np.ndarray) or state.shape != y.shape:
            return f"the state of {sampler.kind} is not a point of its chart"
        try:
            sampler.step(state, Given(np.zeros(y.shape)))
        except Unshared:
            return f"{sampler.kind} draws more than one normal vector in a step"
        return None

    def check(self, cell: Cell, sampler: Sampler, start: Start) -> None:
        PairedSearch.check(cell, sampler.target)
        check_size(cell.chains or FEWEST_PAIRS, _ARRAYS * sampler.target.coordinates)

    def accuracies(self, metric: Metric) -> tuple[float, ...]:
        return tuple({*metric.coarse, *metric.fine[:3]})

    def measure(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Measurements]]:
        for cell in cells:
            yield from descend([PairedSearch(cell)])

    def seconds(self, cells: Sequence[Cell]) -> float:
        return sum(map(forecast.seconds, cells))

    def megabytes(self, cell: Cell) -> float:
        own, pilot = forecast.pairs(cell), pilot_draws(cell.target)
        each = own * _BYTES_PER_VALUE + pilot * _BYTES_PER_PILOT_VALUE
        return cell.target.coordinates * each / 1e6


@lru_cache(maxsize=16)
def _rounds(target: Target) -> bool:
    if target.domain.free:
        return False
    grain = target.domain.grain(float)

    def least(count: int) -> float:
        x = target.pilot_draw(int(min(count, target.most_draws)), generator(0, "pilot"))
        return float(target.domain.margin(x).min())

    if least(_GLANCE) > target.spread * (grain / target.spread) ** _GLANCE_DIGITS:
        return False
    return least(min(max(2**20 // target.coordinates, 64), 4096)) <= grain
