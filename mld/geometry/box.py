"""A product of intervals."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import DTypeLike

from mld.arrays import Array
from mld.fusion.trace import tanh
from mld.geometry.domain import Domain, Geometry, chord_within, dot
from mld.geometry.half_lines import OpenEntropy, Sides
from mld.geometry.mirrors import Identity, Mirror, Potential


@dataclass(frozen=True, eq=False)
class Box(Domain):
    """Each bound is a number, or a column with one for each coordinate. It may be infinite."""

    name = "box"
    lower: float | Array
    upper: float | Array

    def __post_init__(self) -> None:
        closed = np.isfinite(self.lower) & np.isfinite(self.upper)
        if np.isnan(self.radius).any() or (closed & np.isinf(self.radius)).any():
            raise ValueError("a box's sides must have a length: give a half-line an infinite bound")

    @cached_property
    def compact(self) -> bool:
        return bool(np.isfinite(self.radius).all())

    @cached_property
    def free(self) -> bool:
        return not (np.isfinite(self.lower).any() or np.isfinite(self.upper).any())

    @cached_property
    def sides(self) -> Sides:
        return Sides(self.lower, self.upper)

    @cached_property
    def closed(self) -> "Box":
        """A finite box with the same sides, in the coordinates that have two."""
        return Box(*self.sides.stand_in)

    @cached_property
    @np.errstate(invalid="ignore")
    def centre(self) -> float | Array:
        """A half-line's is its infinite end."""
        return (self.upper + self.lower) / 2

    @cached_property
    def radius(self) -> float | Array:
        """Half of each side."""
        return (self.upper - self.lower) / 2

    @cached_property
    def size(self) -> float | Array:
        """The radius or, on a half-line, the length beside which a gap loses its digits."""
        return np.where(self.sides.closed, self.radius, self.sides.size)[()]

    @cached_property
    def interior(self) -> "Box":
        """The box less a hair, so that no point of it has rounded onto a wall."""
        hair = np.minimum(self.grain(float), self.radius / 1000)
        return Box(self.lower + hair, self.upper - hair)

    def check(self) -> None:
        for lower, upper in np.broadcast(self.lower, self.upper):
            if lower >= upper:
                raise ValueError(f"lower ({lower:g}) must be less than upper ({upper:g})")

    def off_centre(self, dim: int) -> Array:
        """The point three quarters of the way along every side, as a column."""
        return np.full((dim, 1), (self.lower + 3 * self.upper) / 4)

    def mirror(self) -> Mirror:
        if self.compact:
            return BoxEntropy(self)
        if self.free:
            return Identity()
        return OpenEntropy(self.sides, BoxEntropy(self.closed), self.interior.project)

    def barrier(self, x: Array) -> Geometry:
        return (BoxBarrier if self.compact else OpenBarrier)(self, x)

    def chord(self, x: Array, direction: Array) -> tuple[Array, Array]:
        slacks = np.vstack([self.upper - x, x - self.lower])
        return chord_within(slacks, np.vstack([direction, -direction]))

    @property
    def has_chords(self) -> bool:
        return self.compact

    def project(self, x: Array) -> Array:
        return x.clip(self.lower, self.upper)

    def reflect(self, x: Array) -> Array:
        if not self.compact:
            sides = self.sides
            return sides.join(
                lambda: self.closed.reflect(x), lambda: sides.point(np.abs(sides.gap(x))), x
            )
        return np.minimum(self.lower + np.abs(self._wrap(x)), self.upper)  # rounding can overshoot

    def glide(self, x: Array, velocity: Array, time: float) -> tuple[Array, Array]:
        if not self.compact:
            end = x + time * velocity
            return self.reflect(end), self.sides.join(
                lambda: self.closed.glide(x, velocity, time)[1],
                lambda: np.where(self.sides.gap(end) < 0, -velocity, velocity),
                velocity,
            )
        offset = self._wrap(x + time * velocity)
        return self.lower + np.abs(offset), np.where(offset < 0, -velocity, velocity)

    def _wrap(self, x: Array) -> Array:
        """The offset from the lower face, within the box and its mirror image in that face."""
        offset, period = x - self.lower, 4 * self.radius
        return offset - period * np.rint(offset * (1 / period))

    def margin(self, x: Array) -> Array:
        if np.ndim(self.lower) == np.ndim(self.upper) == 0:
            return np.minimum(x.min(axis=0) - self.lower, self.upper - x.max(axis=0))
        return np.minimum((x - self.lower).min(axis=0), (self.upper - x).min(axis=0))

    def grain(self, dtype: DTypeLike) -> float:
        sizes = np.where(self.sides.closed, np.maximum(-self.lower, self.upper), self.sides.size)
        return 1000 * float(np.finfo(dtype).eps) * float(sizes.max())


def log_tanh_slope(y: Array) -> Array:
    """log(1 - tanh²y), even where tanh y rounds to ±1."""
    return 2 * (np.log(2 / (1 + np.exp(-2 * np.abs(y)))) - np.abs(y))


class BoxEntropy(Mirror):
    """x = c + r t with t = tanh(y/r), on the box of centre c and half-width r."""

    def __init__(self, box: Box) -> None:
        self.box, self.centre, self.radius = box, box.centre, box.radius

    def to_dual(self, x: Array) -> Array:
        # artanh t, from the gap to the nearer face: t itself can round to ±1 inside the box.
        offset, gap = x - self.centre, np.minimum(x - self.box.lower, self.box.upper - x)
        return np.copysign(self.radius / 2 * np.log1p(2 * np.abs(offset) / gap), offset)

    def to_primal(self, y: Array) -> Array:
        # c ± r can round to just outside the box.
        x = self.box.project(self.centre + self.radius * tanh(y * (1 / self.radius)))
        if np.all(self.box.lower != 0):
            return x
        # Beside a wall at 0, x can hold gaps far finer than 1 + t can.
        odds = np.exp(np.abs(y) * (-2 / self.radius))
        return np.where(y < -self.radius, 2 * self.radius * odds / (1 + odds) + self.box.lower, x)

    def log_jacobian(self, y: Array) -> Array:
        return log_tanh_slope(y * (1 / self.radius)).sum(axis=0)

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        t = tanh(y * (1 / self.radius))
        # 1 - t², from the gaps of the very x at which a singular gradient divides by them.
        x = self.box.interior.project(self.centre + self.radius * t)
        slope = (x - self.box.lower) * (self.box.upper - x) * self.radius**-2
        return slope * target.gradient(x) + 2 / self.radius * t

    def dual_potential(self, target: Potential, y: Array) -> Array:
        if not target.singular_at_walls:
            return super().dual_potential(target, y)
        # V is known only at the rounded x. Where that differs, a power of the gap makes W linear.
        x = self.box.interior.project(self.to_primal(y))
        rounded = self.to_dual(x)
        rise = dot(self.dual_gradient(target, y), y - rounded)
        return target.potential(x) - self.log_jacobian(rounded) + rise


class BoxBarrier(Geometry):
    """h = -Σ log(r² - (x - c)²), on the box of centre c and half-width r. H is diagonal."""

    def __init__(self, box: Box, x: Array) -> None:
        self.box = box
        below, above = x - box.lower, box.upper - x
        inverse = 1 / (below * above)
        self.dual = (below - above) * inverse
        self.hessian = self.dual * self.dual + 2 * inverse

    def to_primal(self, y: Array) -> Array:
        s = 1 / self.box.radius
        return self.box.centre + y / (s * (s + np.sqrt(s * s + y * y)))

    def root_times(self, normal: Array) -> Array:
        return np.sqrt(self.hessian) * normal

    def inverse_form(self, u: Array) -> Array:
        return dot(u, u / self.hessian)

    def solve(self, u: Array) -> Array:
        return u / self.hessian

    def form(self, v: Array) -> Array:
        return dot(v, v * self.hessian)

    def log_det(self) -> Array:
        return np.log(self.hessian).sum(axis=0)


class OpenBarrier(BoxBarrier):
    """On a half-line h = s²/2 - log s, of the gap s. A free coordinate has h = x²/2.

    Without the square, ∇h would fill only a half-line, which a step in the dual could leave.
    It suits a target whose scale is near 1, where the entropic map works alike at any scale.
    """

    def __init__(self, box: Box, x: Array) -> None:
        self.box, sides, gap = box, box.sides, box.sides.gap(x)
        self._closed = cache(lambda: BoxBarrier(box.closed, x))
        self.dual = sides.join(lambda: self._closed().dual, lambda: sides.way * (gap - 1 / gap), x)
        self.hessian = sides.join(lambda: self._closed().hessian, lambda: 1 + 1 / (gap * gap), 1.0)

    def to_primal(self, y: Array) -> Array:
        # The two roots of s - 1/s = ±y multiply to -1, which spares the smaller a cancellation.
        sides, larger = self.box.sides, (np.sqrt(y * y + 4) + np.abs(y)) / 2
        gap = np.where(sides.way * y > 0, larger, 1 / larger)
        return sides.join(lambda: self._closed().to_primal(y), lambda: sides.point(gap), y)
