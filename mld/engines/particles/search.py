"""A cell's search on the particle engine.

Each run has as many chains as its expected bias needs, and stops once it has settled.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mld.arrays import Array
from mld.distances import METRICS, Metric, Status
from mld.distances.groups import REPLICATES
from mld.distances.scorer import Scorer
from mld.engines.budget import BudgetedSearch, Lengths
from mld.engines.cell import Cell
from mld.engines.chains import Chains
from mld.engines.crossings import last_crossings
from mld.engines.particles.run import SampledRun
from mld.engines.particles.twins import TRANSIENT, TWIN_SHARE, Twinned
from mld.engines.run import checkpoints
from mld.engines.search import RUNGS, Goal
from mld.measurements import Measurements, Point

FEWEST_CHAINS, FIRST_CHAINS, MOST_CHAINS = 2**11, 2**12, 2**18
"""Their floors in TV are 0.038, 0.027 and 0.003."""

RESOLUTION = 5
"""Chains are added until the expected bias is this many floors."""

WITNESS_FLOORS = 4
"""From so many floors up, a witness recovers 90% or more of an exact TV or KL, whatever its size.
At 3 to 4 floors it may recover 80% of a TV, which would steepen a slope."""

FALLS = 2**0.5, 2.5
"""From one step to the next, a bias is expected to fall as it last did, within these ratios:
those of the first order, and of a little more than the second."""

FEWEST_POINTS = 4
"""A search that ends with fewer small limits than a slope needs measures them again."""

BIAS_POINTS = 7
"""Small limits that a search gathers. Over these steps a first-order bias falls eightfold."""


class SampledSearch(BudgetedSearch[SampledRun]):
    small_bias, witness_floors, bias_points = 0.16, WITNESS_FLOORS, BIAS_POINTS
    fewest, first, most = FEWEST_CHAINS, FIRST_CHAINS, MOST_CHAINS
    step_cost = 1 + TWIN_SHARE

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self._scorer = lru_cache(maxsize=1)(lambda count: Scorer(cell.target, count, cell.seed))

    def rounded(self, count: float) -> int:
        return 2 ** int(math.log2(count))  # so that successive runs can share a scorer

    def run(self, step: float, count: int, lengths: Lengths) -> SampledRun:
        cell, moving = self.cell, Twinned if self.model.settles else Chains
        grid = checkpoints(lengths.expected, lengths.last)
        return SampledRun(
            moving(cell.sampler(step), cell.origin, count, cell.seed),
            self._scorer(count),
            cell.metrics,
            grid,
            cell.iterations or (),
            lengths.patience,
        )

    def record_limit(self, point: Point, replicates: Array | None = None) -> None:
        """The lower end makes room for what may be left of the transient."""
        if point.status is Status.OK:
            metric = METRICS[point.metric]
            kept = 1 - TRANSIENT * metric.size(point.floor, 1) / metric.size(point.low, 1)
            low = point.low * max(kept, 0) ** metric.power
            point = replace(point, low=low, status=Status.OK if low else Status.AT_FLOOR)
        super().record_limit(point, replicates)

    def results(self) -> Measurements:
        cell = self.cell
        searched = not (cell.step_sizes or cell.chains or cell.iterations) and self.model.settles
        metrics = [metric for metric in cell.metrics if not self.infinite(metric)]
        tested = any(limit.acceptance >= 0 for limit in self.limits)
        if searched and not tested and any(self.telling(m) < FEWEST_POINTS for m in metrics):
            self._sharpen(metrics)
            for rows in (self.curves, self.limits):
                rows.sort(key=lambda row: -row.step_size)
        return super().results()

    def _sharpen(self, metrics: list[Metric]) -> None:
        """Measure the small limits again, with all the chains that the budget has left.

        A bias of second order crosses the window in a few steps, before the chains can grow.
        """
        small = [
            limit.step_size
            for limit in self.limits
            if limit.status in (Status.OK, Status.AT_FLOOR)
            and self.size(METRICS[limit.metric], limit.value) <= self.small_bias
        ]
        if not small:
            return
        first = round(-RUNGS * math.log2(max(small)))
        for rung in range(first, first + self.stride * self.bias_points, self.stride):
            step, self._wanted = 2 ** (-rung / RUNGS), self.most
            had = max((row.chains for row in self.limits if row.step_size == step), default=0)
            if self.obstacle(step):
                return
            if self._count(step) > had:
                self._measure_again(step)
            rows = [row for row in self.limits if row.step_size == step and row.metric in metrics]
            if not any(METRICS[row.metric].clear(row.value, row.floor) for row in rows):
                return

    def _measure_again(self, step: float) -> None:
        self.tried += [] if step in self.tried else [step]
        self.curves = [row for row in self.curves if row.step_size != step]
        self.limits = [row for row in self.limits if row.step_size != step]
        for goal in self.goals:
            goal.unseen.discard(step)
        self.measure(step)

    def learn(self, run: SampledRun, step: float, count: int) -> float:
        for goal in self.goals:
            self._try(run, step, goal)
        return self._next_count(run, count)

    def _try(self, run: SampledRun, step: float, goal: Goal) -> None:
        if not (final := run.final.scores.get(goal.metric)):
            return
        if not goal.metric.clear(goal.distance, final.floor):
            if final.replicates()[0] <= max(goal.distance, final.floor):
                goal.unseen.add(step)
            return
        # An infinite KL on the way is as far above the accuracy as any.
        above = np.full(1 + REPLICATES, 1e9 * goal.distance)
        scores = (reading.scores.get(goal.metric) for reading in run.readings.values())
        curves = np.column_stack([score.replicates() if score else above for score in scores])
        costs = last_crossings(np.array(list(run.readings)), curves, goal.distance)
        goal.note(step, costs, run.relaxation, max(run.readings))
        goal.acceptances[step] = run.acceptances[max(run.readings)]

    def _next_count(self, run: SampledRun, count: int) -> int:
        """Floors fall as 1/√chains."""
        wanted = [0.0]
        for metric, score in run.final.scores.items():
            if self._unfinished(metric):
                floor, bias = (self.size(metric, x) for x in (score.floor, score.replicates()[0]))
                finest = self.size(
                    metric, self.cell.distance(metric, min(self.cell.accuracies[metric]))
                )
                before = self.size(metric, max(self.limits_in(metric)[-2:][0].value, 0))
                fall = np.clip(before / bias, *FALLS) if 0 < bias < before < math.inf else FALLS[0]
                needed = max(bias / fall, finest / 4) if bias > floor else finest
                wanted.append(count * (RESOLUTION * floor / needed) ** 2)
        return round(math.sqrt(2) * max(wanted))
