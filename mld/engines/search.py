"""What the engines' searches over step sizes share: the ladder, and the costs that it gives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import ClassVar

import numpy as np

from mld.arrays import Array
from mld.distances import Method, Metric, Status
from mld.engines.cell import Cell
from mld.engines.chains import Pace, pace
from mld.measurements import Cost, Limit, Measurements, Point

RUNGS = 4
"""Steps come from the lattice 2^(-j/RUNGS), so that cells and studies can be compared."""

_MOST_CLIMBS = 12  # at least eight times the first step, which was meant to be too coarse

_NOTHING_TO_GAIN = 2  # iterations


class Ending(StrEnum):
    """What ended a search that had not found all that it wanted."""

    GIVEN_STEPS = "only the given steps were tried"
    BUDGET = "the budget ran out"
    MOST_STEPS = "the search reached its limit on the number of steps"
    SMALLEST_STEP = "a smaller step would be lost in rounding"
    LEVEL = "the bias had stopped falling with the step"
    UNRESOLVED = "the law could not be followed, for the reason in its limits' notes"


@dataclass
class Goal:
    """One accuracy in one metric, and its cost at each step that reached it.

    Costs and relaxation times are arrays: the value, then any bootstrap replicates.
    """

    metric: Metric
    accuracy: float
    distance: float
    costs: dict[float, Array] = field(default_factory=dict)
    relaxations: dict[float, Array] = field(default_factory=dict)
    acceptances: dict[float, float] = field(default_factory=dict)
    unseen: set[float] = field(default_factory=set)
    """Steps that may have reached it, with too few chains to tell."""

    def note(self, step: float, costs: Array, relaxation: Array | None, last: float) -> None:
        """The costs from a run that ended at iteration `last`, with no relaxation if unsettled."""
        if relaxation is not None:
            self.costs[step], self.relaxations[step] = costs, relaxation
        elif 2 * costs[0] <= last:
            # Without a limit, staying means for as long again; and a slow fall hides no logarithm.
            self.costs[step] = self.relaxations[step] = costs

    @property
    def best_step(self) -> float | None:
        reached = [step for step, cost in self.costs.items() if cost[0] < math.inf]
        return min(reached, key=lambda step: self.costs[step][0], default=None)


class Search(ABC):
    """One cell's walk down the ladder of steps. `step` is the next, or None at the end."""

    method: ClassVar[Method]
    small_bias: ClassVar[float]
    """The search counts its limits below this TV, until a fit would have enough."""
    stride: ClassVar[int]
    """Rungs from one searched step to the next."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.model = cell.sampler(1.0)
        """The sampler, for all that does not depend on its step."""
        self.curves: list[Point] = []
        self.limits: list[Limit] = []
        self.tried: list[float] = []
        self.goals = [
            Goal(metric, accuracy, cell.distance(metric, accuracy))
            for metric in cell.metrics
            for accuracy in cell.accuracies[metric]
        ]
        self._ending: Ending | None = Ending.GIVEN_STEPS
        self._given = sorted(cell.step_sizes or [])
        self.rung = self.stride * math.floor(-RUNGS * math.log2(self.largest_step()) / self.stride)
        self.step: float | None = self._given.pop() if self._given else 2 ** (-self.rung / RUNGS)

    @abstractmethod
    def largest_step(self) -> float: ...

    @abstractmethod
    def measure(self, step: float) -> None:
        """Run one step size, and record its curves, limits and costs."""

    @abstractmethod
    def wanted(self) -> bool:
        """Whether smaller steps could add to what has been found."""

    @abstractmethod
    def obstacle(self, step: float) -> Ending | None:
        """What keeps the search from going on to this step."""

    def advance(self) -> None:
        assert self.step is not None
        self.tried.append(self.step)
        self.measure(self.step)
        if self.cell.step_sizes:
            self.step = self._given.pop() if self._given else None
        elif self._climbing():
            self._move_to(self.rung - self.stride)
        else:
            self._move_to(round(-RUNGS * math.log2(min(self.tried))) + self.stride)
            # A search that wants no more has met every goal, but those below a level bias.
            self._ending = self.obstacle(self.step) if self.wanted() else Ending.LEVEL
            self.step = None if self._ending else self.step

    def _move_to(self, rung: int) -> None:
        self.rung, self.step = rung, 2 ** (-rung / RUNGS)

    def _climbing(self) -> bool:
        """The first step was meant to be too coarse. While it proves best, try coarser ones."""
        top = self.tried[-1]
        best = any(
            goal.best_step == top and goal.costs[top][0] > _NOTHING_TO_GAIN for goal in self.goals
        )
        return best and top == max(self.tried) and len(self.tried) <= _MOST_CLIMBS

    def tried_beyond(self, goal: Goal) -> int:
        """How many smaller steps have failed to beat the goal's best."""
        best = goal.best_step or 0
        return sum(step < best and step not in goal.unseen for step in self.tried)

    def infinite(self, metric: Metric) -> bool:
        return metric.needs_interior and not self.model.interior

    def size(self, metric: Metric, distance: float) -> float:
        return metric.size(distance, self.cell.target.spread)

    def limits_in(self, metric: Metric) -> list[Limit]:
        return [limit for limit in self.limits if limit.metric == metric]

    def telling(self, metric: Metric) -> int:
        """How many limits so far are small, and clear of the floor."""
        return sum(
            metric.clear(limit.value, limit.floor)
            and self.size(metric, limit.value) <= self.small_bias
            for limit in self.limits_in(metric)
            if limit.status is Status.OK
        )

    def record_limit(self, point: Point, replicates: Array | None = None) -> None:
        if not self.model.settles and point.status in (Status.OK, Status.AT_FLOOR):
            note = "this law has no limit within reach"
            point = replace(point, status=Status.NOT_REACHED, note=note)
        values = [point.value] if replicates is None else replicates.tolist()
        self.limits.append(Limit(**vars(point), replicates=tuple(values)))

    def results(self) -> Measurements:
        best = [goal.best_step for goal in self.goals if goal.best_step]
        timed = pace(self.cell.sampler(min(best)), self.cell.origin) if best else Pace()
        costs = [self._cost(goal, timed.seconds) for goal in self.goals]
        costs = [replace(c, compiled=timed.compiled) if c.status is Status.OK else c for c in costs]
        return Measurements(self.curves, self.limits, costs)

    def _cost(self, goal: Goal, seconds: float) -> Cost:
        ended = f"{self._ending}; the smallest step was {min(self.tried):.2g}"
        status = Status.AT_FLOOR if goal.unseen else Status.NOT_REACHED
        cost = Cost(metric=goal.metric, epsilon=goal.accuracy, method=self.method, status=status)
        if (step := goal.best_step) is None:
            statuses = {limit.status for limit in self.limits_in(goal.metric)} - {Status.DIVERGED}
            if statuses == {Status.INFINITE}:
                return replace(cost, status=Status.INFINITE, iterations=math.inf)
            return replace(cost, status=status if statuses else Status.DIVERGED, note=ended)
        # Each bootstrap replicate chooses its own best step.
        costs, relaxations = (np.array(list(by.values())) for by in (goal.costs, goal.relaxations))
        choice = costs.argmin(axis=0), np.arange(costs.shape[1])
        iterations = int(goal.costs[step][0])
        # A best step is only known to be the best if its neighbours on both sides did worse, or
        # if it leaves next to nothing to gain.
        seen = sorted(set(self.tried) - goal.unseen, reverse=True)
        at, gaps = seen.index(step), [*np.divide(seen[:-1], seen[1:]), math.inf]
        gain = iterations > _NOTHING_TO_GAIN and not self.model.stepless
        cut_short = gain and not self.tried_beyond(goal)
        slow = "the fall is not exponential: no logarithm is taken out"
        return replace(
            cost,
            status=Status.OK,
            iterations=iterations,
            step_size=step,
            gradients=iterations * self.model.gradients_per_step,
            seconds=iterations * seconds,
            relaxation=float(goal.relaxations[step][0]),
            acceptance=goal.acceptances.get(step, math.nan),
            lattice=max(gaps[at - 1], gaps[at]) if at or gain else 1,
            note=ended if cut_short else "" if self.model.settles else slow,
            replicates=tuple(costs[choice].tolist()),
            relaxation_replicates=tuple(relaxations[choice].tolist()),
        )


def descend(searches: list[Search]) -> Iterator[tuple[Cell, Measurements]]:
    """Take the searches down the ladder abreast, so that each step's laws are computed once."""
    while searches:
        search = max(searches, key=lambda search: search.step or 0)
        search.advance()
        if search.step is None:
            searches.remove(search)
            yield search.cell, search.results()
