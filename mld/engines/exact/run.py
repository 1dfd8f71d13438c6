"""The law of a chain whose coordinates move independently, at any iteration."""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from mld.distances import TV, Estimate, Method, Metric
from mld.distances.marginal import Marginal
from mld.engines.exact import origins
from mld.engines.exact.flight import ERROR, Flight, launch
from mld.engines.exact.line import Line
from mld.engines.exact.mesh import ORDER, REFINED_ORDER
from mld.engines.exact.move import Move
from mld.engines.exact.schedule import Schedule
from mld.engines.exact.segment import as_product
from mld.engines.exact.stateful.chain import Stateful
from mld.engines.exact.stateful.checks import is_plain
from mld.samplers import Sampler
from mld.targets import Product, Start, Target

MAX_FACTORS = 16
"""Each has matrices of its own, of some tens of megabytes."""

_ROUNDING = 1e-12  # of a coordinate's distribution function, on any grid
_FINEST_NOISE = 1e-8  # as a share of the position, it leaves half of float64's digits
_PLACING = 16 * float(np.finfo(float).eps)
"""Positions round, and the noise feels that: the law errs by up to this × position / σ in TV.
Laws with no bias erred by at most a quarter of it, at steps from 1e-10 to 1e-16."""


class _Coordinate:
    """One coordinate's chain, with the marginals that its metrics and dimensions share."""

    def __init__(self, sampler: Sampler, start: float | Product) -> None:
        self.chain: Line | Flight | Schedule | Stateful
        if not is_plain(sampler):
            self.chain = Stateful(sampler, start)
            self.move = self.chain.move
        else:
            self.move = move = Move(sampler)
            if not sampler.decay and (flight := launch(move, start)):
                self.chain = flight
            else:
                origin = origins.of(sampler, start)
                self.chain = Schedule(sampler, origin) if sampler.decay else Line(move, origin)
        self.marginal = lru_cache(maxsize=128)(self.chain.marginal)


@lru_cache(maxsize=1)  # a search takes its dimensions abreast, so only one step's are wanted again
def _coordinates(step_size: float) -> Callable[[Sampler, float | Product], _Coordinate]:
    return lru_cache(maxsize=MAX_FACTORS)(_Coordinate)


def distinct_factors(sampler: Sampler, start: Start) -> Counter[tuple[Sampler, float | Product]]:
    """Each coordinate's own chain and start, and how many share them."""
    sampler, start = as_product(sampler, start)
    assert isinstance(sampler.target, Product)
    starts = start.factors if isinstance(start, Product) else np.asarray(start).ravel().tolist()
    # Hashing a law is slow, and there are few distinct ones in a long list.
    ids = [*map(id, sampler.target.factors)]
    factors = dict(zip(ids, sampler.target.factors, strict=True))
    found: Counter[tuple[Sampler, float | Product]] = Counter()
    for (own, origin), count in Counter(zip(ids, starts, strict=True)).items():
        found[dataclasses.replace(sampler, target=factors[own]), origin] += count
    return found


def smallest_step(factor: Target) -> float:
    """Below this step, the noise is too fine for float64 to place beside the target's position."""
    assert isinstance(factor, Product)
    far = np.abs(factor.quantile(np.array([[0.01, 0.99]]))).max()
    return float(_FINEST_NOISE * far) ** 2


class ExactRun:
    """The law of one sampler at one step size, at any iteration.

    Any call may raise `Diverged` or `Unresolved`.
    """

    def __init__(self, sampler: Sampler, start: Start) -> None:
        self.sampler = sampler
        self._coordinates = [
            (_coordinates(sampler.step_size)(*factor), count)
            for factor, count in distinct_factors(sampler, start).items()
        ]
        chains = [each.chain for each, _ in self._coordinates]
        self._settling = [chain for chain in chains if not isinstance(chain, Schedule)]
        self._stateful = [
            (each.chain, count)
            for each, count in self._coordinates
            if isinstance(each.chain, Stateful)
        ]
        self.swings = any(chain.swings for chain, _ in self._stateful)
        """Whether a distance may fall and rise again many times, as it can under momentum."""
        self.early = max(chain.early for chain in chains)
        """Laws before this iteration are still narrow, and take longer to compute."""

    @property
    def horizon(self) -> int:
        """Under a constant step, an iteration at which the law has reached its limit."""
        return max(chain.horizon for chain in self._settling)

    @property
    def relaxation(self) -> float:
        """Under a constant step, the iterations per e-fold of the slowest transient."""
        return max(chain.relaxation for chain in self._settling)

    def marginals(self, iteration: int, refined: bool = True) -> list[tuple[Marginal, int]]:
        """Each distinct coordinate's law, and how many share it."""
        order = REFINED_ORDER if refined else ORDER
        return [(each.marginal(iteration, order), count) for each, count in self._coordinates]

    def distance(self, metric: Metric, iteration: int, refined: bool = False) -> float:
        if metric.needs_interior and not self.sampler.interior:
            return math.inf
        return metric.exact(self.marginals(iteration, refined), refined)

    def estimate(self, metric: Metric, iteration: int) -> Estimate:
        """The distance on the refined grid, give or take its change from the coarse one."""
        inside = sum(n * np.log1p(-law.outside) for law, n in self.marginals(iteration))
        boundary_mass = abs(float(np.expm1(inside)))
        value = self.distance(metric, iteration, refined=True)
        if value == math.inf:
            return Estimate.infinite(Method.EXACT, boundary_mass)
        error = max(abs(value - self.distance(metric, iteration)), self._rounding(metric))
        if any(isinstance(chain, Flight) and iteration < chain.horizon for chain in self._settling):
            error = max(error, ERROR * value)
        if self._stateful:
            error = max(error, self._grid_error(metric, iteration, value))
        high = min(value + error, metric.ceiling)
        return Estimate(value, max(value - error, 0.0), high, error, Method.EXACT, boundary_mass)

    def _grid_error(self, metric: Metric, iteration: int, value: float) -> float:
        """For samplers with state, from the coarser of their two grids."""
        rough = [(chain.rough_marginal(iteration), count) for chain, count in self._stateful]
        apart = math.sqrt(sum(n * chain.error(iteration) ** 2 for chain, n in self._stateful))
        # Stray mass in the far tails shows in W2 and KL long before it does in TV. Where TV cannot
        # tell the law from the target, that is all they show.
        unseen = value if self.distance(TV, iteration) <= apart else 0.0
        width = self.sampler.target.spread / math.sqrt(self.sampler.target.dim)
        change = max(abs(value - metric.exact(rough, False)), apart * value)
        return max(change, _of_size(metric, apart, width), unseen)

    def _rounding(self, metric: Metric) -> float:
        target = self.sampler.target
        moves = [each.move for each, _ in self._coordinates]
        placing = max(
            move.target.quantile_error + _PLACING * (abs(move.median) + move.width) / move.sigma
            for move in moves
        )
        # Errors add as squares over the coordinates. So does the spread, which a length is held to.
        size = placing if metric.is_length else placing * target.dim**0.5
        return max(_ROUNDING * metric.rounding(target), _of_size(metric, size, target.spread))


def _of_size(metric: Metric, size: float, spread: float) -> float:
    """The inverse of `metric.size`, which is a power law."""
    unit = metric.size(1, spread)
    return float((size / unit) ** (1 / math.log2(metric.size(2, spread) / unit)))
