"""The distribution function of any law on a line or an interval, by quadrature."""

import numpy as np
import scipy
from scipy import special

from mld.arrays import Array
from mld.geometry.mirrors import Mirror
from mld.targets.base import Target
from mld.targets.walls import MOST_ROUNDED, dual_log_density, held

_DEPTH = 60.0  # the table ends where the log density is this far below its peak
_JUMP = 12.0  # a density that ends less far below its peak has been cut off, and has not died away
_GRID = 1e-12 * np.sinh(np.linspace(-60, 60, 2**17))  # points 0.1% apart, from 1e-12 to 6e13
_DIGITS = 3  # the table's scores lie 10^-this apart, which leaves the splines an error near 1e-9
_SCORES = np.linspace(-11, 11, 22 * 10**_DIGITS + 1)  # Φ(-11) is about e^-_DEPTH
_PASSES = 3  # each lays the points out evenly by the scores of the last
_NODES = 8  # of Gauss's rule between two points: exact to rounding on such short intervals


class Tabulated:
    """Monotone splines between a point and its normal score Φ⁻¹(F).

    They are taken in the mirror's dual, where a density that is singular at a wall is smooth. The
    first grid has points 0.1% apart, so a mode under 1e-5 of its distance from 0 can be missed.
    """

    @np.errstate(all="ignore")
    def __init__(self, law: Target, mirror: Mirror) -> None:
        self._law, self._mirror = law, mirror
        grid = _GRID
        values = self._log_density(grid)
        kept = np.flatnonzero(values > values.max() - _DEPTH)
        if len(kept) == 0 or kept[0] == 0 or kept[-1] == len(grid) - 1:
            raise ValueError("exp(-potential) has no finite integral, or its tails are too heavy")
        for end, beyond in ((kept[0], kept[0] - 1), (kept[-1], kept[-1] + 1)):
            if values[beyond] == -np.inf and values[end] > values.max() - _JUMP:
                raise ValueError("the density ends in a jump: make that place a wall of its box")
        y = grid = grid[kept[0] - 1 : kept[-1] + 2]
        for _ in range(_PASSES):
            y, scores = self._table(np.union1d(grid, y))
            table, y = (y, scores), np.interp(_SCORES, scores, y)
        monotone = scipy.interpolate.PchipInterpolator
        self._score, self._dual = monotone(*table), monotone(*table[::-1])
        ends = self.score(held(law.domain, np.array([[-np.inf, np.inf]])))
        if special.ndtr(ends * [1, -1]).max() > MOST_ROUNDED:
            raise ValueError(f"over {MOST_ROUNDED:.0%} of its mass is too near a wall to place")

    def _log_density(self, y: Array) -> Array:
        values = dual_log_density(self._law, self._mirror, y)
        return np.where(np.isfinite(values), values, -np.inf)

    def _table(self, y: Array) -> tuple[Array, Array]:
        """Points whose scores are distinct, and those scores."""
        nodes, weights = special.roots_legendre(_NODES)
        half = np.diff(y) / 2
        values = self._log_density(y[:-1, None] + half[:, None] * (1 + nodes))
        masses = np.exp(values - values.max()) @ weights * half
        masses /= masses.sum()
        below, above = np.r_[0, masses.cumsum()], np.r_[masses[::-1].cumsum()[::-1], 0]
        scores = np.where(below < above, special.ndtri(below), -special.ndtri(above))
        kept = np.flatnonzero(np.isfinite(scores))
        kept = kept[np.unique(np.round(scores[kept], _DIGITS), return_index=True)[1]]
        return y[kept], scores[kept]

    def point(self, score: Array) -> Array:
        return self._mirror.to_primal(self._dual(np.clip(score, *self._dual.x[[0, -1]])))

    @np.errstate(divide="ignore")
    def score(self, x: Array) -> Array:
        return self._score(np.clip(self._mirror.to_dual(x), *self._score.x[[0, -1]]))
