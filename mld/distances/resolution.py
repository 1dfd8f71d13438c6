"""What rounding does to draws near a target's boundary, so that no sampler is blamed for it.

Where rounding puts exact draws on the boundary, only the excess there is reported, and KL is
infinite only for draws further outside than rounding can carry them. Generators such as NumPy's
`dirichlet` return exactly 0 or 1 for what is within their last digits of it. If draws have such
values and the target has mass that near its boundary, they are compared to 13 decimals or digits,
or to 6 in single precision.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mld.arrays import Array
from mld.draws.rounding import EXACT, FEWEST_VALUES, Rounding, different, sample
from mld.geometry.ball import norms
from mld.geometry.domain import Domain
from mld.streams import generator
from mld.targets import Target

_PILOT_DRAWS = 1024

_REACH = 1000
"""If no exact draw comes within so many steps of a wall, one in a thousand samples rounds to it."""

_SOUND_DIGITS = {8: 13, 4: 6, 2: 2}
"""By the bytes of a float: the digits that a generator's few subtractions from 1 leave intact."""

_UNDERFLOW = {8: 290, 4: 30, 2: 4}
"""The decimals past which right generators differ: some clip to the least normal float."""


def resolution(rows: NDArray[Any], saved: Rounding, target: Target) -> Rounding:
    """The rounding at which to compare: as the rows were saved, or as their arithmetic left them.

    A generator that breaks a stick, or takes one coordinate as 1 less the others, gives exactly 0
    or 1 for whatever is within its last digits of them. Another gives 1e-200, and both are right.
    """
    x = sample(rows).T
    if different(x.T).max() < FEWEST_VALUES:
        _check_stuck(x, target)
    if target.domain.free:
        return saved
    digits, deepest = _SOUND_DIGITS[saved.dtype.itemsize], _UNDERFLOW[saved.dtype.itemsize]
    least = float(rows.min())
    zeros = -(10.0**-digits) < least <= 0 or (least < 0 and (rows == 0).any())
    deep, ones = 0 < least < 10.0**-deepest, (rows == 1).any()
    if not (zeros or deep or ones):
        return saved
    pilot = _pilot(target)
    decimals = digits - math.ceil(math.log10(np.abs(pilot).max()))
    # A large sample comes a hundred times nearer than the pilot.
    if target.domain.margin(pilot).min() > 100 * _REACH * 10.0**-decimals:
        return saved
    if zeros or deep:
        saved = saved.coarser(Rounding(decimals=(decimals if zeros else deepest,)))
    if ones and max(saved.decimals) > digits:
        saved = saved.coarser(Rounding(digits=(digits,)))
    return saved


def _pilot(target: Target) -> Array:
    return target.pilot_draw(_PILOT_DRAWS, generator(0, "resolution"))


def _check_stuck(x: Array, target: Target) -> None:
    """Draws of a few values are those of a stuck chain, unless exact ones would round to them."""
    rounding, pilot = Rounding.of(x.T, fewest_values=1), _pilot(target)
    moments = [
        np.array([y.mean(axis=1), y.std(axis=1)])
        for y in (x / target.spread, rounding(pilot) / target.spread)
    ]
    alike = np.linalg.norm(moments[0] - moments[1]) < 1 / 4
    if alike and (target.domain.margin(x) > 0).any():
        raise ValueError(
            f"these draws have {rounding} and under {FEWEST_VALUES} different values, as exact "
            "ones would: save more digits. If they were not rounded, the sampler is stuck"
        )


def is_coarse(rounding: Rounding) -> bool:
    """Whether digits were lost in saving, beyond any that arithmetic leaves in doubt."""
    return min(rounding.decimals + rounding.digits) < _SOUND_DIGITS[rounding.dtype.itemsize]


def slack(x: Array, rounding: Rounding) -> Array:
    """For each point, a bound on how far rounding has moved it."""
    return norms(rounding.steps(x))


def reach(x: Array, rounding: Rounding) -> float:
    """A margin so small that, if exact draws come this close, some may round to zero."""
    return _REACH * float(slack(x, rounding).max()) if rounding.decimal else 0.0


def margin(domain: Domain, x: Array, rounding: Rounding) -> Array:
    """The domain's margin, which is negative only where rounding cannot be the cause."""
    margins = domain.margin(x)
    if rounding == EXACT or not (out := margins < 0).any():
        return margins
    x, margins = x[:, out], margins.copy()
    flat = domain.flatten(x)
    # Rounded coordinates no longer sum to 1, and the move that mends that can lift one off zero.
    moved, within = norms(flat - x), domain.margin(flat)
    if (beyond := within < 0).any():
        moved[beyond] = norms(domain.project(x[:, beyond]) - x[:, beyond])
    mended = np.where(within > 2 * np.abs(flat - x).max(axis=0), within, 0)
    margins[out] = np.where(moved <= slack(x, rounding), mended, margins[out])
    return margins
