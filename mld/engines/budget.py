"""A search by runs of sampled chains, within a budget of coordinate-steps.

The budget counts work and not time, so results are the same on any machine.
"""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic, NamedTuple, TypeVar

from mld.distances import W2, Method, Metric, Status
from mld.engines.cell import Cell
from mld.engines.chains import check_size
from mld.engines.run import SCORING_COST, Run, checkpoints
from mld.engines.search import Ending, Search
from mld.measurements import Measurements, Point
from mld.targets import Target

R = TypeVar("R", bound=Run)

MAX_WORK = 1e15
"""Coordinate-steps for one run: about three months of one core."""

E_FOLDS = 5
"""The relaxation times that a first run is expected to take. Later ones go by the last."""

PATIENCE = 8
"""A run that has stalled ends at this multiple of its expected length."""

SHARE = 1 / 4
"""Of what is left of the budget, a run plans to take this. The rest is for the steps to come."""

OVERDRAFT = 1.5
"""A last run may take this many times what is left: one checkpoint more, if it was misjudged."""

LADDER = 1 / (1 - 2**-0.5)
"""The iterations of all the runs of a search, over those of its last."""

MOST_STEPS = 80
"""They span a factor of 10¹²."""

_FEWEST_ITERATIONS = 4  # settling takes two checkpoints, and the first is rarely near


class Lengths(NamedTuple):
    """A run's lengths, in iterations."""

    expected: float
    patience: float
    """Past this it goes on only while the chains draw nearer to their twins."""
    last: int


class BudgetedSearch(Search, Generic[R]):
    method = Method.LOWER_BOUND
    stride = 2  # sampling noise in a cost is larger than the gain from one rung
    fewest: ClassVar[int]
    first: ClassVar[int]
    most: ClassVar[int]
    """Chains in a run."""
    step_cost: ClassVar[float]
    """The work of one coordinate of one chain in one iteration."""
    witness_floors: ClassVar[float]
    bias_points: ClassVar[int]
    """The search gathers so many small limits, but none that the most chains would leave within
    `witness_floors`."""

    def __init__(self, cell: Cell) -> None:
        self._coarse_step, self._pilot_time = cell.sampler(1.0).scales()
        self._time = E_FOLDS * self._pilot_time
        """The iterations to settle, times the step."""
        super().__init__(cell)
        self._step_work = self.step_cost * self.model.effort
        self._spent, self._runs = 0.0, 0
        self._wanted: float = self.first
        self._last: tuple[R, float] | None = None

    @classmethod
    def budget(cls, cell: Cell) -> float:
        """In the units of a run's `work`."""
        return cell.budget

    @classmethod
    def check(cls, cell: Cell, target: Target) -> None:
        chains = cell.chains or cls.fewest
        check_size(chains, target.coordinates)
        if chains > target.most_draws:
            source = "`reference_draws` gives" if target.by_chains else "file has"
            raise ValueError(f"chains: the target's {source} only {target.most_draws:,} draws")
        if chains * target.coordinates * max(cell.iterations or [0]) > MAX_WORK:
            raise ValueError(
                f"iterations: a run is past the limit of {MAX_WORK:.0e} coordinate-steps"
            )

    @abstractmethod
    def rounded(self, count: float) -> int:
        """A convenient number of chains, from `fewest` to `count`."""

    @abstractmethod
    def run(self, step: float, count: int, lengths: Lengths) -> R: ...

    @abstractmethod
    def learn(self, run: R, step: float, count: int) -> float:
        """Take the costs from a complete run, and say how many chains the next one needs."""

    def largest_step(self) -> float:
        return self._coarse_step

    def wanted(self) -> bool:
        return any(map(self._unfinished, self.cell.metrics))

    def obstacle(self, step: float) -> Ending | None:
        if self._affordable(step) < (self.cell.chains or self.fewest):
            return Ending.BUDGET
        return Ending.MOST_STEPS if self._runs >= MOST_STEPS else None

    def _unfinished(self, metric: Metric) -> bool:
        if self.infinite(metric):
            return False
        if any(self.tried_beyond(goal) == 0 for goal in self.goals if goal.metric == metric):
            return True
        latest = self.limits_in(metric)[-1]
        spare = latest.chains / (self.cell.chains or self.most)
        least = self.witness_floors * self.size(metric, latest.floor) * math.sqrt(spare)
        faint = self.size(metric, latest.value) < least
        over = faint or latest.status is Status.AT_FLOOR or not self.model.settles
        return not over and self.telling(metric) < self.bias_points

    def _expected(self, step: float) -> float:
        return max(self._time / step, _FEWEST_ITERATIONS)

    def _left(self) -> float:
        """Steps that are given each have the whole budget."""
        return self.budget(self.cell) - (0 if self.cell.step_sizes else self._spent)

    def _affordable(self, step: float) -> float:
        """How many chains the rest of the budget would take as far as they are expected to go."""
        expected = self._expected(step)
        length = max(self.cell.iterations or [expected * (1 if self.model.settles else PATIENCE)])
        scoring = SCORING_COST * len(checkpoints(expected, int(length) + 1))
        return self._left() / (self.cell.target.coordinates * (length * self._step_work + scoring))

    def _count(self, step: float) -> int:
        wanted = self.most if self.cell.step_sizes else min(self._wanted, self.most)
        most = min(wanted, SHARE * self._affordable(step), self.cell.target.most_draws)
        most = max(most, self.fewest)
        return self.cell.chains or self.rounded(most)

    def measure(self, step: float) -> None:
        cell, count, expected = self.cell, self._count(step), self._expected(step)
        affordable = self._left() / (count * self._step_work * cell.target.coordinates)
        # A coarse step can settle far sooner than the rest, and must not cut them all short.
        patience = PATIENCE * max(expected, E_FOLDS * self._pilot_time / step)
        longest = min(max(patience, SHARE * affordable), OVERDRAFT * affordable)
        if cell.step_sizes:
            longest = OVERDRAFT * affordable
        elif not (self._runs or cell.chains):
            longest = self._scorable(expected, longest, affordable)
        last = max(cell.iterations or [int(longest)])
        run = self.run(step, count, Lengths(expected, patience, last))
        self._spent, self._runs = self._spent + run.work, self._runs + 1
        known = len(self.curves)
        self.record(run, step, count)
        self.curves[known:] = (replace(row, compiled=run.compiled) for row in self.curves[known:])
        if run.settled:
            self._time = max(run.readings) * step
        if run.settled or not self.model.settles:
            self._wanted = self.learn(run, step, count)
        if W2 in cell.accuracies and not cell.iterations and not run.final.diverged:
            self._last = run, step

    def _scorable(self, expected: float, longest: float, affordable: float) -> float:
        """A first run is always made. It is cut if its scoring alone would pass the budget."""
        grid, scoring = checkpoints(expected, int(longest)), SCORING_COST / self._step_work
        if scoring * len(grid) <= affordable:
            return longest
        within = (k for n, k in enumerate(grid, 1) if k + scoring * n <= OVERDRAFT * affordable)
        return max(within, default=1)

    def record(self, run: R, step: float, count: int) -> None:
        for metric in self.cell.metrics:
            rows = {
                k: Point.of(
                    metric,
                    step,
                    k,
                    reading.estimate(metric),
                    chains=count,
                    acceptance=run.acceptances.get(k, math.nan),
                )
                for k, reading in run.readings.items()
            }
            shown = self.cell.iterations or ([max(rows)] if self.infinite(metric) else rows)
            self.curves += [rows[k] for k in shown]
            limit = Point.of(metric, step, max(rows), run.final.estimate(metric), chains=count)
            limit = replace(limit, acceptance=rows[max(rows)].acceptance)
            score = run.final.scores.get(metric)
            if score and not run.settled:
                limit = replace(limit, status=Status.NOT_REACHED, note="the chains had not settled")
            self.record_limit(limit, score.replicates() if score else None)
        self.curves += [Point.of(W2, step, k, value) for k, value in run.plug_ins.items()]

    def results(self) -> Measurements:
        if self._last:
            run, step = self._last
            last = Point.of(W2, step, max(run.readings), run.plug_in(), compiled=run.compiled)
            self.curves.append(last)
        return super().results()
