"""A cell's search on the paired engine."""

import math
from dataclasses import replace

from mld.distances import W2, Metric
from mld.distances.paired import PairedScorer
from mld.engines.budget import BudgetedSearch, Lengths
from mld.engines.cell import Cell
from mld.engines.paired.curve import Curve
from mld.engines.paired.pairs import paired_chains
from mld.engines.paired.run import PairedRun
from mld.engines.search import RUNGS, Goal
from mld.engines.settling import twins_start
from mld.measurements import Limit, Measurements, Point
from mld.plugins import users_parts

FEWEST_PAIRS, USUAL_PAIRS, MOST_PAIRS = 2**9, 2**12, 2**16
"""The first take as long as the fewest lone chains. The second place a cost within about 10%."""

PAIR_COST = 4
"""A step of a chain, its twin and its partner takes about as long as this many of a lone chain."""

RESOLUTION = 4
"""Pairs are added until an accuracy is this many floors where the curve crosses it: 3 are needed,
and a floor is itself uncertain by a quarter."""

DOUBTED_SPAN = 64
"""A user's sampler is followed to a step this many times below its first small bias. An error of a
few percent in its drift can cancel the step's own bias at first, and pass for a higher order."""

_FEWEST_INTERPOLATED = 8
"""A cost of fewer iterations is no smooth function of step × iteration."""


class PairedSearch(BudgetedSearch[PairedRun]):
    """It runs every second step of the lattice, and interpolates the curves of those between."""

    small_bias, witness_floors, bias_points = 0.1, 0.0, 5
    fewest, first, most = FEWEST_PAIRS, USUAL_PAIRS, MOST_PAIRS
    step_cost = 1

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self._scorer = PairedScorer(cell.target, cell.seed)
        self._settled: dict[int, dict[Metric, Curve]] = {}
        self._uppers: list[Limit] = []

    @classmethod
    def budget(cls, cell: Cell) -> float:
        """Chains that are given run as far as they would with no partners."""
        return cell.budget / (1 if cell.chains else PAIR_COST)

    def wanted(self) -> bool:
        return super().wanted() or self._doubted()

    def _doubted(self) -> bool:
        """Whether smaller steps may yet show a bias that does not vanish."""
        if not (users_parts(self.model) and self.model.settles):
            return False
        small = [
            limit.step_size
            for metric in self.cell.metrics
            for limit in self.limits_in(metric)
            if self.size(metric, limit.value) <= self.small_bias
        ]
        return max(small, default=0) < DOUBTED_SPAN * min(self.tried)

    def rounded(self, count: float) -> int:
        return int(count) // FEWEST_PAIRS * FEWEST_PAIRS

    def run(self, step: float, count: int, lengths: Lengths) -> PairedRun:
        cell, exact = self.cell, twins_start(self.cell.target, count, self.cell.seed)
        pairs = paired_chains(cell.sampler(step), cell.origin, exact, cell.seed)
        finest = {m: cell.distance(m, min(cell.accuracies[m])) for m in cell.metrics}
        return PairedRun(pairs, self._scorer, finest, lengths, cell.iterations or ())

    def record(self, run: PairedRun, step: float, count: int) -> None:
        super().record(run, step, count)
        for iteration, upper in run.uppers.items():
            if iteration in (self.cell.iterations or run.uppers):
                self.curves.append(Point.of(W2, step, iteration, upper, chains=count))
        if run.settled and run.uppers and run.upper_limit:
            self._uppers.append(
                Limit.of(W2, step, max(run.readings), run.upper_limit, chains=count)
            )

    def learn(self, run: PairedRun, step: float, count: int) -> float:
        if run.final.diverged:
            return count
        curves = {metric: run.curve(metric) for metric in self.cell.metrics}
        for goal in self.goals:
            self._try(curves[goal.metric], goal)
        if run.settled and not self.cell.step_sizes:
            self._interpolate(curves)
        return max(USUAL_PAIRS, count * self._shortfall(curves))

    def _try(self, curve: Curve, goal: Goal) -> None:
        costs, floor = curve.costs(goal.distance), curve.floor(goal.distance)
        if not goal.metric.clear(goal.distance, floor):
            best = goal.costs[goal.best_step][0] if goal.best_step else math.inf
            beaten = curve.clearly_above(goal.distance, best)
            if curve.limit[0] <= max(goal.distance, floor) and not beaten:
                goal.unseen.add(curve.step)
        else:
            goal.note(curve.step, costs, curve.relaxation, curve.iterations[-1])

    def _interpolate(self, curves: dict[Metric, Curve]) -> None:
        self._settled[self.rung] = curves
        for rung in {self.rung - self.stride, self.rung + self.stride} & self._settled.keys():
            step = 2 ** (-(rung + self.rung) / 2 / RUNGS)
            between = {
                metric: replace(curve.halfway(self._settled[rung][metric]), step=step)
                for metric, curve in curves.items()
            }
            self.tried.insert(0, step)  # the last is the one that was run last
            for goal in self.goals:
                if between[goal.metric].costs(goal.distance)[0] >= _FEWEST_INTERPOLATED:
                    self._try(between[goal.metric], goal)
                else:
                    goal.unseen.add(step)

    def _shortfall(self, curves: dict[Metric, Curve]) -> float:
        """By what factor the pairs must grow, for the accuracies that the next step may reach."""
        factors = [0.0]
        for goal in self.goals:
            curve, size = curves[goal.metric], goal.metric.size
            bias, wanted = size(curve.limit[0], 1), size(goal.distance, 1)
            if self.tried_beyond(goal) == 0 and bias < 2 * wanted:
                level = max(goal.distance, 1.5 * curve.limit[0])
                factors.append((RESOLUTION * size(curve.floor(level), 1) / size(level, 1)) ** 2)
        return max(factors)

    def results(self) -> Measurements:
        found = super().results()
        return replace(found, limits=found.limits + self._uppers)
