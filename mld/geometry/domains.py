"""The sets that targets live on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from mld.arrays import Array
from mld.fusion.trace import primitive
from mld.geometry import kernels


class Domain:
    """All of space. Subclasses constrain it."""

    name = "space"

    def project(self, x: Array) -> Array:
        """The nearest point of the domain."""
        return x

    def reflect(self, x: Array) -> Array:
        """The point folded back into the domain."""
        return x

    def flatten(self, x: Array) -> Array:
        """The nearest point of the domain's affine hull."""
        return x

    def tangent(self, v: Array) -> Array:
        """The part of a vector that lies along the affine hull."""
        return v

    def margin(self, x: Array) -> Array:
        """For each point: positive inside, zero on the boundary, negative outside."""
        return np.full(x.shape[1], np.inf)

    def grain(self, dtype: DTypeLike) -> float:
        """A margin so small that, if exact draws come this close, some may round to zero."""
        return 0.0


@dataclass(frozen=True, eq=False)
class Box(Domain):
    """A product of intervals. Each bound is a number, or a column with one for each coordinate."""

    name = "box"
    lower: float | Array
    upper: float | Array

    def __post_init__(self) -> None:
        if not np.isfinite(self.upper - self.lower).all():
            raise ValueError("a box's bounds must be finite: end a half-line at a far bound")

    @cached_property
    def centre(self) -> float | Array:
        return (self.upper + self.lower) / 2

    @cached_property
    def radius(self) -> float | Array:
        """Half of each side."""
        return (self.upper - self.lower) / 2

    def check(self) -> None:
        for lower, upper in np.broadcast(self.lower, self.upper):
            if lower >= upper:
                raise ValueError(f"lower ({lower:g}) must be less than upper ({upper:g})")

    def off_centre(self, dim: int) -> Array:
        """The point three quarters of the way along every side, as a column."""
        return np.full((dim, 1), (self.lower + 3 * self.upper) / 4)

    def project(self, x: Array) -> Array:
        return np.clip(x, self.lower, self.upper)

    def reflect(self, x: Array) -> Array:
        offset, period = x - self.lower, 4 * self.radius
        folded = self.lower + np.abs(offset - period * np.rint(offset * (1 / period)))
        return np.minimum(folded, self.upper)  # rounding can overshoot

    def margin(self, x: Array) -> Array:
        if np.ndim(self.lower) == np.ndim(self.upper) == 0:
            return np.minimum(x.min(axis=0) - self.lower, self.upper - x.max(axis=0))
        return np.minimum((x - self.lower).min(axis=0), (self.upper - x).min(axis=0))

    def grain(self, dtype: DTypeLike) -> float:
        return 1000 * float(np.finfo(dtype).eps * np.maximum(-self.lower, self.upper).max())


class Simplex(Domain):
    """Non-negative coordinates that sum to one."""

    name = "simplex"
    tolerance = 1e-5  # on the sum: admits draws stored in single precision

    def project(self, x: Array) -> Array:
        return primitive(kernels.project_simplex, x)

    def reflect(self, x: Array) -> Array:
        return primitive(kernels.reflect_simplex, self.flatten(x))

    def flatten(self, x: Array) -> Array:
        return x - (x.sum(axis=0) - 1) / len(x)

    def tangent(self, v: Array) -> Array:
        return v - v.mean(axis=0)

    def margin(self, x: Array) -> Array:
        off_plane = np.abs(x.sum(axis=0) - 1)
        return np.where(off_plane <= self.tolerance, x.min(axis=0), -off_plane)

    def grain(self, dtype: DTypeLike) -> float:
        return float(np.sqrt(np.finfo(dtype).tiny))


@dataclass(frozen=True)
class Ball(Domain):
    """The points within `radius` of the origin."""

    name = "ball"
    radius: float

    def project(self, x: Array) -> Array:
        return x * (self.radius / np.maximum(norms(x), self.radius))

    def reflect(self, x: Array) -> Array:
        """Along the diameter through the point."""
        length = np.maximum(norms(x), self.radius)
        return x * (Box(-self.radius, self.radius).reflect(length) / length)

    def margin(self, x: Array) -> Array:
        # A projected point's norm is the radius only to rounding, which grows with the dimension.
        margin, rounding = self.radius - norms(x), 1e-15 * (10 + len(x) ** 0.5) * self.radius
        return np.where(np.abs(margin) < rounding, 0, margin)

    def grain(self, dtype: DTypeLike) -> float:
        return 1000 * float(np.finfo(dtype).eps) * self.radius


def norms(x: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->j", x, x))
