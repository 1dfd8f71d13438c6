"""A narrow law on its way to a distant target, where a mesh would need a panel for each width.

Across so narrow a law the shift is nearly linear, so the law stays nearly normal, and four
cumulants describe it. That is exact under a linear force. Elsewhere what they miss shrinks faster
than the mean's distance does, and is gone long before TV leaves 1.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy
from numpy.polynomial import hermite_e

from mld.arrays import Array
from mld.distances.marginal import Marginal
from mld.engines.exact import origins
from mld.engines.exact.evolution import MAX_DOUBLINGS
from mld.engines.exact.line import Line
from mld.engines.exact.mesh import ORDER, Mesh
from mld.engines.exact.move import Move
from mld.engines.exact.readout import Readout
from mld.engines.exact.transition import REACH
from mld.errors import Unresolved
from mld.geometry.mirrors import Brenier
from mld.targets import Product

_SCORES, _WEIGHTS = hermite_e.hermegauss(9)  # exact for a cubic shift
_WEIGHTS /= _WEIGHTS.sum()
_HERMITE = hermite_e.hermevander(_SCORES, 4)
_PANELS = np.linspace(-REACH, REACH, 13)  # in deviations: these hold a normal law to rounding

ERROR = 2e-3
"""As a share of a distance. Against the mesh it is mostly under 1e-6, and 1e-3 across a kink."""

_FAR = 20  # in widths of the target. From nearer, the mesh alone is about as fast
_MOST_SHAPE = 0.1  # skewness or excess kurtosis. What four cumulants miss is about its cube
_BODY, _FRONT = 3, 6
"""The mesh takes over when the law's front, so many deviations ahead with a mass of 1e-9 beyond it,
comes within so many widths of the target's median."""

_SLOW = 0.02  # steps that change this little from one to the next follow a flow, to its 4th power
_STATIONS = 32  # at which that is checked
_GREGORY = np.array([25, -23, 13, -3]) / 12  # that flow's rate, from four steps in a row
_TOLERANCE = 1e-10  # of the flow's integration
_MOST_STEPS, _MOST_STRIDES = 5000, 200  # of the chain and of the flow: about a second each


def launch(move: Move, start: float | Product) -> Array | None:
    """The cumulants after one step, if the start is far away and as good as normal."""
    if isinstance(start, Product):
        x = Brenier(start).to_primal(_SCORES[None])
    else:
        x = np.full((1, len(_SCORES)), start)
    with np.errstate(all="ignore"):
        z = move.sampler.init(x)[0]
        middle = z[len(z) // 2]
        if not _FAR * move.width < abs(middle - move.median) < math.inf:
            return None
        mean = (z - middle) @ _WEIGHTS
        second, third, fourth = (z - middle - mean) ** np.c_[2:5] @ _WEIGHTS
        cumulants = np.array([middle + mean, second, third, fourth - 3 * second**2])
        if second > 0 and not _normal(cumulants):
            return None
        cumulants += _change(move, cumulants)
    return cumulants if _flying(move, cumulants) else None


class Flight:
    """The flight, then a `Line` from where it lands."""

    early = 1

    @np.errstate(all="ignore")
    def __init__(self, move: Move, cumulants: Array) -> None:
        move.check_stable()
        self._move, self._steps = move, [cumulants]
        self._landing = 1
        while _flying(move, now := self._steps[-1]):
            if _slow(move, now):
                self._flow, self._landing = _flow(move, now, self._landing)
                break
            if self._landing == _MOST_STEPS:
                raise Unresolved("the chain swings about the target for too long")
            if not _normal(after := now + _change(move, now)):
                break
            self._steps.append(after)
            self._landing += 1
        last = self._cumulants(self._landing)
        if not np.isfinite(last).all():
            raise Unresolved("the force is not finite on the way to the target")
        mean, deviation = last[0], math.sqrt(last[1])
        span = mean - REACH * deviation, mean + REACH * deviation
        origin = origins.Origin(partial(_moments, last), 0, span, [(mean, deviation)], sharp=False)
        self._line = Line(move, origin)

    @property
    def horizon(self) -> int:
        return self._landing + self._line.horizon

    @property
    def relaxation(self) -> float:
        return self._line.relaxation

    def _cumulants(self, iteration: int) -> Array:
        return (
            self._steps[iteration - 1] if iteration <= len(self._steps) else self._flow(iteration)
        )

    def marginal(self, iteration: int, order: int) -> Marginal:
        if iteration > self._landing:
            return self._line.marginal(iteration - self._landing, order)
        cumulants = self._cumulants(iteration)
        mesh = Mesh(np.union1d(self._line.evolution(False, ORDER).mesh.edges, _edges(cumulants)))
        return Readout(self._move, mesh, order).marginal(_moments(cumulants, mesh, order))


def _series(cumulants: Array) -> Array:
    """The density over the normal one, in Hermite polynomials of the score (Gram and Charlier)."""
    _, variance, third, fourth = cumulants
    if not variance > 0:
        return np.eye(5)[0]
    return np.array([1, 0, 0, third / variance**1.5 / 6, fourth / variance**2 / 24])


def _normal(cumulants: Array) -> bool:
    return bool(np.abs(_series(cumulants)[3:] * [6, 24]).max() < _MOST_SHAPE)


def _edges(cumulants: Array) -> Array:
    return cumulants[0] + np.sqrt(cumulants[1]) * _PANELS


def _moments(cumulants: Array, mesh: Mesh, order: int) -> Array:
    def density(z: Array) -> Array:
        scores = (z - cumulants[0]) / math.sqrt(cumulants[1])
        normal = np.exp(-(scores**2) / 2) / math.sqrt(math.tau * cumulants[1])
        return np.where(
            abs(scores) < REACH, normal * hermite_e.hermeval(scores, _series(cumulants)), 0
        )

    return mesh.moments(density, _edges(cumulants), order)


def _flying(move: Move, cumulants: Array) -> bool:
    gap = abs(cumulants[0] - move.median) - _FRONT * np.sqrt(cumulants[1])
    clear = not move.outside(_edges(cumulants)).any()
    return bool(gap > _BODY * move.width) and clear and _normal(cumulants)


def _change(move: Move, cumulants: Array) -> Array:
    """Of the cumulants over one step, summed from differences so that tiny steps keep digits."""
    offsets, weights = np.sqrt(cumulants[1]) * _SCORES, _WEIGHTS * (_HERMITE @ _series(cumulants))
    shifts = move.shift(cumulants[0] + offsets)
    drift = shifts @ weights
    u, v = offsets, offsets + (shifts - drift)
    factors = np.array([u + v, u * u + u * v + v * v, (u + v) * (u * u + v * v)])
    second, third, fourth = factors @ (weights * (shifts - drift))
    fourth -= 3 * second * (2 * cumulants[1] + second)
    return np.array([drift, second + move.sigma**2, third, fourth])


def _rate(move: Move, cumulants: Array) -> Array:
    changes = np.zeros((len(_GREGORY), len(cumulants)))
    for k in range(len(changes)):
        changes[k] = _change(move, cumulants + changes.sum(axis=0))
    return _GREGORY @ changes


def _slow(move: Move, cumulants: Array) -> bool:
    """Whether the shift changes little from step to step, on all the way that is left."""
    left = cumulants[0] - move.median
    end = np.copysign(_BODY * move.width + _FRONT * np.sqrt(cumulants[1]), left)
    z = move.median + np.geomspace(end, left, _STATIONS)
    return bool((np.abs(np.diff(move.shift(z))) < _SLOW * np.abs(np.diff(z))).all())


def _flow(move: Move, cumulants: Array, first: int) -> tuple[Callable[[int], Array], int]:
    """The cumulants at each iteration from `first`, and the one at which the flight ends."""
    solver = scipy.integrate.DOP853(
        lambda _, now: _rate(move, now),
        first,
        cumulants,
        2.0**MAX_DOUBLINGS,
        rtol=_TOLERANCE,
        atol=_TOLERANCE * move.width ** np.arange(1, 5),
    )
    times = [solver.t]
    pieces: list[scipy.integrate.DenseOutput] = []
    # A stride that is longer than the way left could step over the whole target.
    while _flying(move, solver.y):
        solver.max_step = max(abs((solver.y[0] - move.median) / solver.f[0]), 1)
        if len(pieces) == _MOST_STRIDES or solver.step() or solver.status != "running":
            raise Unresolved("the chain does not come near the target from this start")
        times.append(solver.t)
        pieces.append(solver.dense_output())
    flow = scipy.integrate.OdeSolution(times, pieces)
    flying, landed = math.floor(times[-2]), math.ceil(times[-1])
    while landed - flying > 1:
        middle = (flying + landed) // 2
        flying, landed = (middle, landed) if _flying(move, flow(middle)) else (flying, middle)
    return flow, max(flying, first)
