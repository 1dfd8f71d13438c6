"""A cell's search on the warm engine.

Without bias no step is too coarse to arrive, and the cost has a smooth minimum. So the search
begins near it, and a step that is one rung off changes the cost by about 1%.
"""

import math
from dataclasses import replace

from mld.distances import TV
from mld.distances.groups import GROUPS, MIN_DRAWS
from mld.engines.budget import BudgetedSearch, Lengths
from mld.engines.cell import Cell
from mld.engines.crossings import last_crossings
from mld.engines.search import Goal
from mld.engines.warm.halves import averaged, floor
from mld.engines.warm.run import FALL, WarmRun
from mld.measurements import Cost

FEWEST_CHAINS, MOST_CHAINS = MIN_DRAWS, 2**18

USUAL_CHAINS = 1024
"""In any dimension, if the budget allows: no average over coordinates cuts a chain's own luck."""

RESOLUTION = 4
"""The finest accuracy is this many floors, which places its cost to about 3%."""

WORSE_STEPS = 2
"""The search ends when so many smaller steps have failed: one can do so by chance."""

HOPELESS = 2
"""A run ends at this multiple of the shortest so far."""


def chains_wanted(cell: Cell) -> int:
    finest = min(*cell.accuracies[TV], FALL[1] / 2)
    values = (RESOLUTION * floor(1) / finest) ** 2
    chains = math.ceil(values / min(map(len, averaged(cell.target))))
    return min(max(chains, USUAL_CHAINS), MOST_CHAINS)


class WarmSearch(BudgetedSearch[WarmRun]):
    stride, step_cost = 1, 1
    fewest, first, most = FEWEST_CHAINS, FEWEST_CHAINS, MOST_CHAINS

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self._enough, self._shortest = chains_wanted(cell), math.inf
        self._hidden: set[tuple[float, float]] = set()
        """Steps, each with a distance that the noise of its run hides."""

    def largest_step(self) -> float:
        """A tenth of the proposals pass at the coarse step, and about 0.6 at half of it."""
        return self._coarse_step / 2

    def wanted(self) -> bool:
        hoped = [goal for goal in self.goals if not self._lost(goal)]
        return any(self.tried_beyond(goal) < WORSE_STEPS for goal in hoped)

    def rounded(self, count: float) -> int:
        return max(int(count) - int(count) % GROUPS, self.fewest)

    def _count(self, step: float) -> int:
        self._wanted = self._enough
        return self.rounded(self.cell.chains or min(super()._count(step), self._enough))

    def run(self, step: float, count: int, lengths: Lengths) -> WarmRun:
        cell, last = self.cell, float(lengths.last)
        if not (cell.step_sizes or cell.iterations):
            last = min(last, lengths.patience, HOPELESS * self._shortest)
        finest = min(cell.accuracies[TV])
        return WarmRun(cell.sampler(step), count, cell.seed, finest, last, cell.iterations or ())

    def learn(self, run: WarmRun, step: float, count: int) -> float:
        assert run.relaxation is not None
        end = max(run.readings)
        self._shortest = min(self._shortest, end)
        fell = run.noise(FALL[1]) <= FALL[1]  # or else the relaxation is not known
        for goal in self.goals:
            if not (fell and TV.clear(goal.distance, run.noise(goal.distance))):
                self._hidden.add((step, goal.distance))
            if run.final.estimate(TV).low <= goal.distance:
                goal.costs[step] = last_crossings(*run.curves(), goal.distance)
                goal.relaxations[step] = run.relaxation
                goal.acceptances[step] = run.acceptances[end]
        return self._enough

    def _lost(self, goal: Goal) -> bool:
        """Whether noise hides it. Only the best step counts, or a worse could take its place."""
        steps = [goal.best_step] if goal.best_step else goal.costs
        return any((step, goal.distance) in self._hidden for step in steps)

    def _cost(self, goal: Goal, seconds: float) -> Cost:
        if not self._lost(goal):
            return super()._cost(goal, seconds)
        cost = super()._cost(replace(goal, costs={}, unseen=set(goal.costs)), seconds)
        return replace(cost, note="too few chains to tell: raise `chains` or `budget`")
