"""The warm engine: the TV of a sampler without bias, from the worst of a family of warm starts.

`halves` defines the starts. The slowest kind is chosen on half of the chains and measured on the
other half. There are enough chains for the finest accuracy to be 4 floors, and at least 1,024, as
far as the budget allows. The relaxation is read from the TV's fall between 0.125 and 0.02. The
limit is how far the halves' shares have drifted, and so is `at_floor` if the sampler keeps the
target's marginals. Accuracies of at most 0.1 are fitted.
"""

from collections.abc import Iterator, Sequence

from mld.distances import TV, Metric
from mld.engines.base import Engine
from mld.engines.budget import E_FOLDS
from mld.engines.cell import Cell
from mld.engines.choices import WARM
from mld.engines.overhead import PILOT_DIM
from mld.engines.search import descend
from mld.engines.warm.search import WarmSearch, chains_wanted
from mld.measurements import Measurements
from mld.samplers import Sampler
from mld.targets import Start

_COORDINATE_STEP_SECONDS, _SEARCH_SECONDS = 8e-9, 1
_SEARCH_RUNS, _SCORING = 5, 50  # a search's runs, and the iterations that reading one is worth
_BYTES_PER_VALUE = 120  # up to six arrays of state, the points, and the events then and now


class Warm(Engine):
    name = WARM

    def objection(self, sampler: Sampler, start: Start) -> str | None:
        if start is not sampler.target:  # which is what `make_start` gives for a warm start
            return f"it needs `start: {WARM}`"
        # Its events see little of a bias, so a biased sampler's largest step would seem its best.
        state = sampler.init(sampler.target.default_start.copy())
        if sampler.accepted(state) is None and not sampler.stepless:
            return f"{sampler.kind} is not known to be without bias, as a Metropolis sampler is"
        if not sampler.settles:
            return "it follows only the last iterate at a constant step"
        return None

    def check(self, cell: Cell, sampler: Sampler, start: Start) -> None:
        if cell.metrics != [TV]:
            raise ValueError("metrics: a warm start is measured in TV alone: write `metrics: [tv]`")
        WarmSearch.check(cell, sampler.target)

    def accuracies(self, metric: Metric) -> tuple[float, ...]:
        return 0.05, 0.03, 0.02, 0.01

    def measure(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Measurements]]:
        for cell in cells:
            yield from descend([WarmSearch(cell)])

    def seconds(self, cells: Sequence[Cell]) -> float:
        return sum(map(_work, cells)) * _COORDINATE_STEP_SECONDS + _SEARCH_SECONDS * len(cells)

    def megabytes(self, cell: Cell) -> float:
        chains = cell.chains or chains_wanted(cell)
        return chains * cell.target.coordinates * _BYTES_PER_VALUE / 1e6


def _work(cell: Cell) -> float:
    whole = cell.budget * len(cell.step_sizes or [None])
    if cell.dim > PILOT_DIM or cell.iterations:
        return whole
    sampler, chains = cell.sampler(1.0), cell.chains or chains_wanted(cell)
    coarse, time = sampler.scales()
    steps = [coarse] if sampler.stepless else cell.step_sizes or [coarse / 2] * _SEARCH_RUNS
    iterations = sum(E_FOLDS * time / step for step in steps)
    each = iterations * sampler.effort + _SCORING * len(steps)
    return min(whole, chains * cell.target.coordinates * each)
