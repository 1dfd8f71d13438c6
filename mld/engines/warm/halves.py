"""Lower bounds on the TV from warm starts, all from one set of chains that begin at exact draws.

Let s be ±1 on two halves of the target's mass. The chains that began where s = 1 are a run from a
start with twice the target's density there, and so are the others. Over the two, the mean excess
of chains in their own half is E[s(x_0) s(x_k)]/2, which the worse start's TV is at least.

Each coordinate is halved in two ways: at its median, and into its middle and its tails. The
bounds of like coordinates are averaged, so the noise falls as 1/√(chains × dim).
"""

import numpy as np

from mld.arrays import Array
from mld.distances.groups import CRITICAL, GROUPS, Score, halves, margin
from mld.distances.scorer import like_coordinates
from mld.targets import Target
from mld.targets.reference import EXCHANGEABLE


def floor(values: int) -> float:
    """What chance can leave of a mean of so many values of ±½."""
    return CRITICAL / 2 / values**0.5


def averaged(target: Target) -> list[list[int]]:
    """The coordinates whose bounds are averaged. Any mean of them is a bound, but a loose one if
    some are much slower than others."""
    if EXCHANGEABLE in target.properties:
        return [list(range(target.coordinates))]
    return like_coordinates(target)


class Halves:
    def __init__(self, target: Target, start: Array) -> None:
        self._families = averaged(target)
        self._quartiles = np.empty((3, len(start), 1))
        for rows in like_coordinates(target):
            self._quartiles[:, rows, 0] = np.quantile(start[rows], [[0.25], [0.5], [0.75]])
        self._first = self._signs(start)
        self._floor = floor(min(map(len, self._families)) * start.shape[1])

    def memory(self, x: Array) -> Score:
        """The TV from the worst of the starts."""
        return self._strongest(self._first * self._signs(x), self._floor)

    def drift(self, x: Array) -> Score:
        """The TV of all the chains together: zero, if the sampler keeps the target."""
        return self._strongest(self._signs(x) - self._first, 2**0.5 * self._floor)

    def _signs(self, x: Array) -> Array:
        """Zero on a cut, so that a constant coordinate has nothing to remember."""
        low, middle, high = ((x > cut).view(np.int8) - (x < cut) for cut in self._quartiles)
        return np.stack([middle, low * high])

    def _strongest(self, values: Array, floor: float) -> Score:
        """Half the largest mean, chosen on one half of the chains and measured on the other."""
        means = values.reshape(*values.shape[:2], GROUPS, -1).mean(axis=-1)
        table = np.vstack([means[:, rows].mean(axis=1) for rows in self._families]) / 2
        groups = np.empty(GROUPS)
        for fit, held in halves(GROUPS):
            found = table[:, fit].sum(axis=1)
            best = np.abs(found).argmax()
            groups[held] = np.sign(found[best]) * table[best, held]
        # A chain's coordinates share its rejections and its flights, which can add to the noise.
        return Score(groups, max(floor, margin(groups)), ceiling=1)
