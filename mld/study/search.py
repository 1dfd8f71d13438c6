"""What the two engines' searches over step sizes share: the ladder, and the rows they write."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from mld.arrays import Array
from mld.distances import Estimate
from mld.engines.particles import seconds_per_step
from mld.rates import windows
from mld.study.cell import Cell

Row = dict[str, Any]

RUNGS = 4
"""Steps come from the lattice 2^(-j/RUNGS), so that cells and studies can be compared."""

_MOST_CLIMBS = 12


def point(metric: str, step: float, iteration: int, estimate: Estimate, **more: Any) -> Row:
    return {
        "metric": metric,
        "step_size": step,
        "iteration": iteration,
        "value": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "floor": estimate.floor,
        "method": estimate.method,
        "status": estimate.status,
        "boundary_mass": estimate.boundary_mass,
        "note": f"{estimate.diverged} chains diverged" if estimate.diverged else "",
    } | more


@dataclass
class Goal:
    """One accuracy in one metric, and its cost at each step that reached it.

    Costs and relaxation times are arrays: the value, then any bootstrap replicates.
    """

    metric: str
    accuracy: float
    distance: float
    costs: dict[float, Array] = field(default_factory=dict)
    relaxations: dict[float, Array] = field(default_factory=dict)
    acceptances: dict[float, float] = field(default_factory=dict)
    unseen: set[float] = field(default_factory=set)
    """Steps that may have reached it, with too few chains to tell."""

    @property
    def best_step(self) -> float | None:
        reached = [step for step, cost in self.costs.items() if cost[0] < math.inf]
        return min(reached, key=lambda step: self.costs[step][0], default=None)


class Search(ABC):
    """One cell's walk down the ladder of steps. `step` is the next, or None at the end."""

    method: ClassVar[str]
    stride: ClassVar[int]
    """Rungs from one searched step to the next."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.model = cell.sampler(1.0)
        """The sampler, for all that does not depend on its step."""
        self.curves: list[Row] = []
        self.limits: list[Row] = []
        self.tried: list[float] = []
        self.goals = [
            Goal(metric, accuracy, cell.distance(metric, accuracy))
            for metric, accuracies in cell.accuracies.items()
            for accuracy in accuracies
        ]
        self._given = sorted(cell.step_sizes or [])
        self.rung = self.stride * math.floor(-RUNGS * math.log2(self.largest_step()) / self.stride)
        self.step: float | None = self._given.pop() if self._given else 2 ** (-self.rung / RUNGS)

    @abstractmethod
    def largest_step(self) -> float: ...

    @abstractmethod
    def measure(self, step: float) -> None:
        """Run one step size, and record its curves, limits and costs."""

    @abstractmethod
    def worthwhile(self, step: float) -> bool:
        """Whether the search should go on to this step."""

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
            self.step = self.step if self.worthwhile(self.step) else None

    def _move_to(self, rung: int) -> None:
        self.rung, self.step = rung, 2 ** (-rung / RUNGS)

    def _climbing(self) -> bool:
        """The first step was meant to be too coarse. While it proves best, try coarser ones."""
        top = self.tried[-1]
        best = any(goal.best_step == top and goal.costs[top][0] > 2 for goal in self.goals)
        return best and top == max(self.tried) and len(self.tried) <= _MOST_CLIMBS

    def tried_beyond(self, goal: Goal) -> int:
        """How many smaller steps have failed to beat the goal's best."""
        best = goal.best_step or 0
        return sum(step < best and step not in goal.unseen for step in self.tried)

    def infinite(self, metric: str) -> bool:
        return metric == "kl" and not self.model.interior

    def in_window(self, metric: str) -> list[Row]:
        return [row for row in self.limits if row["metric"] == metric and not row["left_out"]]

    def record_limit(self, row: Row, replicates: Array | None = None) -> None:
        if not self.model.settles and row["status"] in ("ok", "at_floor"):
            row = row | {"status": "not_reached", "note": "this law has no limit within reach"}
        left_out = row["status"].replace("_", " ")
        if left_out == "ok":
            left_out = windows.bias_objection(
                row["metric"], row["value"], row["floor"], self.cell.target.spread, self.method
            )
        values = [row["value"]] if replicates is None else replicates.tolist()
        self.limits.append(row | {"left_out": left_out, "replicates": values})

    def results(self) -> dict[str, list[Row]]:
        best = [goal.best_step for goal in self.goals if goal.best_step]
        seconds = seconds_per_step(self.cell.sampler(min(best)), self.cell.origin) if best else 0
        costs = [self._cost_row(goal, seconds) for goal in self.goals]
        return {"curves": self.curves, "limits": self.limits, "costs": costs}

    def _cost_row(self, goal: Goal, seconds: float) -> Row:
        row = {"metric": goal.metric, "epsilon": goal.accuracy, "method": self.method}
        if (step := goal.best_step) is None:
            statuses = {limit["status"] for limit in self.limits if limit["metric"] == goal.metric}
            status = "at_floor" if goal.unseen else "not_reached"
            if statuses <= {"diverged", "infinite"}:
                status = "infinite" if "infinite" in statuses else "diverged"
            iterations = math.inf if status == "infinite" else math.nan
            return row | {
                "iterations": iterations,
                "status": status,
                "left_out": status.replace("_", " "),
            }
        # Each bootstrap replicate chooses its own best step.
        costs, relaxations = (np.array(list(by.values())) for by in (goal.costs, goal.relaxations))
        choice = costs.argmin(axis=0), np.arange(costs.shape[1])
        iterations = int(goal.costs[step][0])
        # A best step is only known to be the best if its neighbours on both sides did worse, or
        # if it leaves next to nothing to gain.
        seen = sorted(set(self.tried) - goal.unseen, reverse=True)
        at, gaps = seen.index(step), [*np.divide(seen[:-1], seen[1:]), math.inf]
        lattice = max(gaps[at - 1], gaps[at]) if at or iterations > 2 else 1
        left_out = windows.accuracy_objection(
            goal.metric, goal.distance, self.cell.target.spread, self.method
        )
        relaxation = float(goal.relaxations[step][0])
        if lattice > 2.6:
            left_out = left_out or windows.AT_EDGE
        note = (
            "" if self.model.settles else "the fall is not exponential: no logarithm is taken out"
        )
        if iterations < relaxation and self.method != "exact":
            note = windows.EARLY
        return row | {
            "iterations": iterations,
            "step_size": step,
            "status": "ok",
            "gradients": iterations * self.model.gradients_per_step,
            "seconds": iterations * seconds,
            "relaxation": relaxation,
            "acceptance": goal.acceptances.get(step),
            "lattice": lattice,
            "left_out": left_out,
            "note": note,
            "replicates": costs[choice].tolist(),
            "relaxation_replicates": relaxations[choice].tolist(),
        }
