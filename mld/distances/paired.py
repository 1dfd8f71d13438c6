"""Distances from pairs: a chain's point X beside a partner Y that has the target's law.

The bounds hold however the two are coupled. Their noise is of the order of |X - Y|/√pairs.

With f a fitted log density ratio (see `paired_witness`) and h a smooth step of height 1 in f, TV ≥
E h(X) - E h(Y) and KL ≥ E f(X) - E exp f(Y) + 1. Past a TV of ½, where the latter can fail, KL is
given as at least 2 TV². W2's lower bound compares each group of chains with its own partners. Its
upper bound √E|X - Y|² is tight only at the limit, and away from walls.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mld.arrays import Array
from mld.distances.estimate import Estimate, Method
from mld.distances.groups import Score, group_means, halves, margin
from mld.distances.paired_witness import Expansion, PairedWitness, Side
from mld.distances.plug_in import PlugIn
from mld.distances.scorer import RUNAWAY, Reading
from mld.distances.transport import Cloud, Transport
from mld.draws.rounding import EXACT
from mld.fusion.trace import tanh
from mld.streams import generator
from mld.targets import Target

if TYPE_CHECKING:
    from mld.distances.metric import Metric

_STEEPNESS = 6.0
"""Of the smooth step, in units of the mean of |f|. For a normal f it loses 1% of TV."""


def pilot_draws(target: Target) -> int:
    """Enough to place knots far into the tails, and fewer where they would fill the memory."""
    return int(min(np.clip(2**23 // target.coordinates, 2**12, 2**15), target.most_draws))


class PairedScorer:
    """Scores pairs, whose number is a multiple of GROUPS."""

    def __init__(self, target: Target, seed: int) -> None:
        self.target, self._seed = target, seed
        self._pilot = target.pilot_draw(
            pilot_draws(target), generator(seed, "paired pilot", target)
        )
        self._centre = self._pilot.mean(axis=1, keepdims=True)

    def read(self, x: Array, partners: Array, metrics: Iterable["Metric"]) -> Reading:
        reach = RUNAWAY * self.target.spread + np.abs(self._centre).max()
        if diverged := int((~(np.abs(x).max(axis=0) < reach)).sum()):
            return Reading({}, np.nan, diverged)
        pairs = PairedComparison(self, x, partners)
        scores = {metric: metric.paired_bound(pairs) for metric in metrics}
        return Reading(scores, self._boundary_mass(x))

    def upper_bound(self, x: Array, partners: Array) -> Estimate:
        """W2 is the least √E|X - Y|² of any coupling, so it is at most this one's."""
        score = Score(group_means(((x - partners) ** 2).sum(axis=0)), 0.0, squared=True)
        return replace(score.estimate(self._boundary_mass(x)), method=Method.UPPER_BOUND)

    def plug_in(self, x: Array) -> Estimate:
        """POT's W2 to exact draws, which makes no use of the partners."""
        plug_in = PlugIn(self.target, x.shape[1], self._seed, EXACT)
        return plug_in.estimate(x, self._boundary_mass(x))

    def _boundary_mass(self, x: Array) -> float:
        return float((self.target.domain.margin(x) <= 0).mean())

    @cached_property
    def expansions(self) -> list[Expansion]:
        return list(map(Expansion, self.views(self._pilot)))

    def views(self, x: Array) -> list[Array]:
        """What a witness reads: the coordinates, and the margin, which alone shows a round wall."""
        domain = self.target.domain
        return [x] if domain.free else [x, domain.margin(x)[None]]

    def cloud(self, x: Array) -> Cloud:
        return ((x - self._centre) * (1 / self.target.spread)).astype(np.float32)


@dataclass
class PairedComparison:
    """Points beside their partners, from which each metric takes what it needs."""

    scorer: PairedScorer
    x: Array
    partners: Array

    @cached_property
    def _fitted(self) -> tuple[Array, Array]:
        expansions, count = self.scorer.expansions, self.x.shape[1]
        sides = {
            held.start: [
                Side.of(expansions, self.scorer.views(points[:, held]))
                for points in (self.x, self.partners)
            ]
            for _, held in halves(count)
        }
        values, sizes = np.empty((2, count)), np.empty(count)
        for fit, held in halves(count):
            witness = PairedWitness(expansions, *sides[fit.start])
            values[:, held], sizes[held] = list(map(witness, sides[held.start])), witness.size
        return values, sizes

    @property
    def witness(self) -> Array:
        """Two rows: a log density ratio f, fitted to other pairs, at points and partners."""
        return self._fitted[0]

    @cached_property
    def gaps(self) -> Array:
        """For each group, the mean of h(X) - h(Y), where h is a smooth step of height 1 in f."""
        values, sizes = self._fitted
        own, other = tanh(values * (_STEEPNESS / np.maximum(sizes, 1e-300)))
        return group_means(own - other) / 2

    @property
    def floor(self) -> float:
        """The gap that chance can leave, between pairs as far apart as these."""
        return margin(self.gaps)

    def transport(self) -> Score:
        own, other = map(self.scorer.cloud, (self.x, self.partners))
        return PairedTransport(other).score(own, self.scorer.target.spread)


class PairedTransport(Transport):
    """Each group's quantiles are compared with those of its own partners, so nothing is pooled."""

    def __init__(self, partners: Cloud) -> None:
        super().__init__(partners, [[row] for row in range(len(partners))])

    def floor(self, quantiles: Array) -> float:
        gaps = quantiles - self._quantiles
        return self._chance(self._flat(gaps - gaps.mean(axis=0)))
