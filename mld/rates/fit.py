"""Power laws fitted by least squares in logarithms."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mld.arrays import Array

WIDEST = 0.5
"""An interval that reaches further from its exponent holds both neighbouring orders, which lie ½
apart. The exponent is then unresolved."""

TAIL = 0.025
"""Of a sampled interval, on each side: the usual 95%."""

FEWEST_EXACT, FEWEST_SAMPLED = 3, 4
"""Any two points lie on a line, and three noisy ones can line up by chance."""

LEAST_SPAN = 0.6
"""In logarithms, just under a factor of 2. Over less, a slope is mostly rounding."""

CLEAR_HALF = 0.1
"""A sampled half's slope with a larger standard error says nothing of a bend."""

RESOLUTION = 0.01
"""The least reach of an exact interval: the last digit that tables print."""

COLLINEAR = 1e-9  # columns this close to dependent differ by rounding alone


@dataclass(frozen=True)
class Slope:
    value: float
    low: float
    high: float

    @property
    def resolved(self) -> bool:
        return max(self.value - self.low, self.high - self.value) <= WIDEST

    def covering(self, other: "Slope") -> "Slope":
        """With the other's interval too. If that has none, neither has this."""
        return Slope(self.value, np.minimum(self.low, other.low), np.maximum(self.high, other.high))


NO_SLOPE = Slope(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class _Regression:
    slopes: Array
    """Of the values, then of each replicate."""
    weights: Array
    """Of the points in a slope."""
    error: float
    """The first slope's standard error, from the residuals: NaN if there is no `freedom`."""
    freedom: int


def slope(x: Array, y: Array, others: Array, rounding: float = 0, onward: bool = False) -> Slope:
    """The coefficient of x in y ~ x + the columns of `others`, with an interval.

    `y` has a row for each point: its value, then any bootstrap replicates. A lattice may have moved
    each y by up to `rounding`. So that a bend shows, the interval covers the slopes of the lower
    and the upper half of x.

    With replicates it is a 95% interval, which joins their scatter, the residuals and the rounding.
    Without, nothing is random: it covers the most that rounding can do and, if the slope is to
    hold `onward` to larger x, as much again as it changes from one half to the other.
    """
    exact, fit = y.shape[1] == 1, _regress(x, y, others)
    if fit is None or fit.freedom < 1 or len(x) < (FEWEST_EXACT if exact else FEWEST_SAMPLED):
        return NO_SLOPE
    value, levels = float(fit.slopes[0]), np.unique(x)
    lower, upper = (_regress(x[half], y[half], others[half]) for half in halves(x))
    parts = [part for part in (lower, upper) if part]
    if exact:
        margin = max(rounding * np.abs(fit.weights).sum(), RESOLUTION)
        ends = [part.slopes[0] for part in parts]
        if onward and lower and upper:
            ends.append(2 * upper.slopes[0] - lower.slopes[0])
    else:
        # The rounding is uniform, and can be the same in every point at one x.
        lattice = rounding / math.sqrt(3) / np.linalg.norm(levels - levels.mean())
        noise = special.ndtri(1 - TAIL) * math.hypot(fit.slopes[1:].std(), lattice)
        margin = math.hypot(special.stdtrit(fit.freedom, 1 - TAIL) * fit.error, noise)
        ends = [
            p.slopes[0] for p in parts if p.error < CLEAR_HALF and len(levels) >= FEWEST_SAMPLED
        ]
    ends += [value - margin, value + margin]
    return Slope(value, float(min(ends)), float(max(ends)))


def halves(x: Array) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The points at the lower and at the upper half of the values. They share the middle."""
    levels = np.unique(x)
    return x <= levels[len(levels) // 2], x >= levels[(len(levels) - 1) // 2]


def _regress(x: Array, y: Array, others: Array) -> _Regression | None:
    """None unless x varies by itself, apart from the others."""
    if not len(x):
        return None
    both = np.column_stack([x, y[:, 0]])
    shares, _, rank, _ = np.linalg.lstsq(others, both, rcond=COLLINEAR)
    own, rest = (both - others @ shares).T
    if np.ptp(own) < LEAST_SPAN:
        return None
    weights, freedom = own / (own @ own), len(x) - int(rank) - 1
    slopes = weights @ y
    variance = ((rest - slopes[0] * own) ** 2).sum() / freedom if freedom else math.nan
    return _Regression(slopes, weights, math.sqrt(variance / (own @ own)), freedom)
