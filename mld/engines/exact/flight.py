"""A narrow law on its way to a distant target, where a mesh would need a panel for each width.

Across so narrow a law the shift is nearly linear, so the law stays nearly normal, and four
cumulants describe it. That is exact under a linear force. Elsewhere what they miss shrinks faster
than the mean's distance does, and is gone long before TV leaves 1.

A start of any other shape is a mixture of points, each of which flies so.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
import scipy
from numpy.polynomial import hermite_e

from mld.arrays import Array
from mld.distances.marginal import Marginal
from mld.engines.exact.evolution import MAX_DOUBLINGS
from mld.engines.exact.flock import Flock, normal, series
from mld.engines.exact.line import Line
from mld.engines.exact.mesh import ORDER, Mesh
from mld.engines.exact.move import ORBIT, Move
from mld.engines.exact.readout import Readout
from mld.engines.exact.transition import REACH
from mld.errors import Unresolved
from mld.geometry.mirrors import Brenier
from mld.targets import Product

_SCORES, _WEIGHTS = (a[:, None] for a in hermite_e.hermegauss(9))  # exact for a cubic shift
_HERMITE = hermite_e.hermevander(_SCORES[:, 0], 4) * _WEIGHTS / _WEIGHTS.sum()

_POINTS = 257, 1025  # for a start that is not normal: the second if the first do not merge in time
_LAST_SCORE = 8  # they stand at evenly spaced normal scores, and leave out a mass of 1e-15
_NORMAL = 1e-9  # in deviations: how far a normal start's quantiles may be from a line

ERROR = 2e-3
"""As a share of a distance. Against the mesh it is mostly under 1e-6, and 1e-3 across a kink."""

_FAR = 20  # in widths of the target. From nearer, the mesh alone is about as fast
_BODY, _FRONT = 3, 6
"""The mesh takes over when the law's front, so many deviations ahead with a mass of 1e-9 beyond it,
comes within so many widths of the target's median."""

_SLOW = 0.02  # steps that change this little from one to the next follow a flow, to its 4th power
_STATIONS = np.linspace(0, 1, 32)  # at which that is checked, in geometric progression
_GREGORY = np.array([25, -23, 13, -3]) / 12  # that flow's rate, from four steps in a row
_LAST = 2.0**MAX_DOUBLINGS
_TOLERANCE = 1e-10  # of the flow's integration
_MOST_STEPS, _MOST_STRIDES = 5000, 200  # of the chain and of the flow: about a second each


@np.errstate(all="ignore")
def launch(move: Move, start: float | Product) -> "Flight | None":
    """None unless the start is far away, and can be flown."""
    for parts, weights in _mixtures(move, start):
        if not _FAR * move.width < np.abs(parts[0] - move.median).max() < math.inf:
            return None
        if not _flying(move, first := parts + _change(move, parts)):
            return None
        if (flight := Flight(move, first, weights)).landed.merged:
            return flight
    return None


def _mixtures(move: Move, start: float | Product) -> Iterator[tuple[Array, Array]]:
    """The start as parts' cumulants and weights, more finely each time."""
    if not isinstance(start, Product):
        yield np.pad(move.sampler.init(np.array([[start]])), ((0, 3), (0, 0))), np.ones(1)
        return
    for count in _POINTS:
        scores = np.linspace(-_LAST_SCORE, _LAST_SCORE, count)
        z = move.sampler.init(Brenier(start).to_primal(scores[None]))[0]
        middle, deviation = z[count // 2], np.ptp(z) / np.ptp(scores)
        if np.abs(z - middle - deviation * scores).max() < _NORMAL * deviation:
            yield np.c_[[middle, deviation**2, 0, 0]], np.ones(1)
            return
        yield np.pad(z[None], ((0, 3), (0, 0))), scipy.special.softmax(-(scores**2) / 2)


class Flight:
    """The flight, then a `Line` from where it lands."""

    early = 1

    def __init__(self, move: Move, cumulants: Array, weights: Array) -> None:
        move.check_stable()
        self._move, self._weights, self._steps = move, weights, [cumulants]
        self._landing = 1
        while _flying(move, now := self._steps[-1]):
            if self._landing.bit_count() == 1 and _slow(move, now):  # at 1, 2, 4, ...
                self._flow, self._landing = _flow(move, now, self._landing)
                break
            if self._landing == (_MOST_STEPS if move.stable else ORBIT):
                raise Unresolved("the chain swings about the target for too long")
            if not normal(after := now + _change(move, now)):
                break
            self._steps.append(after)
            self._landing += 1
        self.landed = self._flock(self._landing)
        if not np.isfinite(self.landed.cumulants).all():
            raise Unresolved("the force is not finite on the way to the target")
        self._line = Line(move, self.landed.origin(move.median))

    @property
    def horizon(self) -> int:
        return self._landing + self._line.horizon

    @property
    def relaxation(self) -> float:
        return self._line.relaxation

    def _flock(self, iteration: int) -> Flock:
        stepped = iteration <= len(self._steps)
        cumulants = self._steps[iteration - 1] if stepped else self._flow(iteration)
        return Flock(cumulants, self._weights)

    def marginal(self, iteration: int, order: int) -> Marginal:
        if iteration > self._landing:
            return self._line.marginal(iteration - self._landing, order)
        flock = self._flock(iteration)
        mesh = Mesh(np.union1d(self._line.evolution(False, ORDER).mesh.edges, flock.edges))
        return Readout(self._move, mesh, order).marginal(flock.moments(mesh, order))


def _flying(move: Move, cumulants: Array) -> bool:
    """Whether all the parts are on one side of the target, and clear of it and of the walls."""
    means, deviations = cumulants[0], np.sqrt(cumulants[1])
    gaps = (means - move.median) * np.sign(means[0] - move.median) - _FRONT * deviations
    ends = np.concatenate([means - REACH * deviations, means + REACH * deviations])
    clear = gaps.min() > _BODY * move.width and not move.outside(ends).any()
    return bool(clear) and normal(cumulants)


def _change(move: Move, cumulants: Array) -> Array:
    """Of the cumulants over one step, summed from differences so that tiny steps keep digits."""
    u, weights = _SCORES * np.sqrt(cumulants[1]), _HERMITE @ series(cumulants)
    shifts = move.shift((cumulants[0] + u).ravel()).reshape(u.shape)
    drift = (shifts * weights).sum(axis=0)
    v = u + (apart := shifts - drift)
    total, squares = u + v, u * u + v * v
    factors = np.array([total, squares + u * v, total * squares])
    second, third, fourth = (factors * (weights * apart)).sum(axis=1)
    fourth -= 3 * second * (2 * cumulants[1] + second)
    return np.array([drift, second + move.sigma**2, third, fourth])


def _rate(move: Move, cumulants: Array) -> Array:
    rate, moved = np.zeros((2, *cumulants.shape))
    for weight in _GREGORY:
        moved += (change := _change(move, cumulants + moved))
        rate += weight * change
    return rate


def _slow(move: Move, cumulants: Array) -> bool:
    """Whether the shift changes little from step to step, on all the way that is left."""
    left = max(cumulants[0, [0, -1]] - move.median, key=abs)
    end = np.copysign(_BODY * move.width + _FRONT * np.sqrt(cumulants[1].min()), left)
    z = move.median + end * (left / end) ** _STATIONS
    return bool((np.abs(np.diff(move.shift(z))) < _SLOW * np.abs(np.diff(z))).all())


def _way_left(move: Move, cumulants: Array, rate: Array) -> float:
    """In iterations, at the present speed."""
    return float(np.clip(np.abs((cumulants[0] - move.median) / rate[0]).min(), 1, _LAST / 2))


def _flow(move: Move, cumulants: Array, first: int) -> tuple[Callable[[int], Array], int]:
    """The cumulants at each iteration from `first`, and the one at which the flight ends."""
    shape = cumulants.shape
    solver = scipy.integrate.DOP853(
        lambda _, now: _rate(move, now.reshape(shape)).ravel(),
        first,
        cumulants.ravel(),
        _LAST,
        first_step=_way_left(move, cumulants, _change(move, cumulants)) / 4,
        rtol=_TOLERANCE,
        atol=_TOLERANCE * move.width ** np.arange(1, 5).repeat(shape[1]),
    )
    times = [solver.t]
    pieces: list[scipy.integrate.DenseOutput] = []
    # A stride that is longer than the way left could step over the whole target.
    while _flying(move, now := solver.y.reshape(shape)):
        solver.max_step = _way_left(move, now, solver.f.reshape(shape))
        if len(pieces) == _MOST_STRIDES or solver.step() or solver.status != "running":
            raise Unresolved("the chain does not come near the target from this start")
        times.append(solver.t)
        pieces.append(solver.dense_output())
    solution = scipy.integrate.OdeSolution(times, pieces)

    def flow(iteration: int) -> Array:
        return solution(iteration).reshape(shape)

    flying, landed = math.floor(times[-2]), math.ceil(times[-1])
    while landed - flying > 1:
        middle = (flying + landed) // 2
        flying, landed = (middle, landed) if _flying(move, flow(middle)) else (flying, middle)
    return flow, max(flying, first)
