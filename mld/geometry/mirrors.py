"""Mirror maps y = ∇h(x), which carry a constrained target to an unconstrained dual.

A target exp(-V) becomes exp(-W) with W(y) = V(x) - log det(∂x/∂y).
"""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np
from scipy import special

from mld.arrays import Array
from mld.fusion.elementary import softmax
from mld.fusion.trace import primitive, tanh
from mld.geometry.domains import Ball, Box, Domain, Simplex, norms


class Potential(Protocol):
    """What a mirror map needs of a target."""

    def potential(self, x: Array) -> Array: ...
    def gradient(self, x: Array) -> Array: ...
    def scaled_gradient(self, x: Array) -> Array: ...


class Marginals(Potential, Protocol):
    """What the Brenier map needs of a product target."""

    def quantile(self, mass: Array, upper: bool = False) -> Array: ...
    def mass(self, x: Array, upper: bool = False) -> Array: ...


class Mirror(ABC):
    @abstractmethod
    def to_dual(self, x: Array) -> Array: ...

    @abstractmethod
    def to_primal(self, y: Array) -> Array: ...

    @abstractmethod
    def log_jacobian(self, y: Array) -> Array:
        """log det(∂x/∂y) at each point."""

    @abstractmethod
    def dual_gradient(self, target: Potential, y: Array) -> Array:
        """∇W(y)."""

    def free_gradient(self, gradient: Array) -> Array:
        """A primal gradient in the free coordinates, which are as many as the dual's."""
        return gradient

    def dual_potential(self, target: Potential, y: Array) -> Array:
        """W(y), up to a constant."""
        return target.potential(self.to_primal(y)) - self.log_jacobian(y)


class Identity(Mirror):
    def to_dual(self, x: Array) -> Array:
        return x

    def to_primal(self, y: Array) -> Array:
        return y

    def log_jacobian(self, y: Array) -> Array:
        return np.zeros(y.shape[1])

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        return target.gradient(y)


def _log_tanh_slope(y: Array) -> Array:
    """log(1 - tanh²y), even where tanh y rounds to ±1."""
    return 2 * (np.log(2) - np.logaddexp(y, -y))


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
        return self.box.project(self.centre + self.radius * tanh(y / self.radius))

    def log_jacobian(self, y: Array) -> Array:
        return _log_tanh_slope(y / self.radius).sum(axis=0)

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        t = tanh(y * (1 / self.radius))
        return (1 - t * t) * target.gradient(self.centre + self.radius * t) + 2 / self.radius * t


class BallEntropy(Mirror):
    """The box's map along each diameter: x = s y, with s = tanh(ρ)/ρ and ρ = |y|/R."""

    def __init__(self, ball: Ball) -> None:
        self.radius = ball.radius

    def _size(self, x: Array) -> Array:
        return np.maximum(norms(x)[None] / self.radius, 1e-100)

    def to_dual(self, x: Array) -> Array:
        t = self._size(x)
        return x * (np.arctanh(t) / t)

    def to_primal(self, y: Array) -> Array:
        rho = self._size(y)
        return y * (tanh(rho) / rho)

    def log_jacobian(self, y: Array) -> Array:
        rho = self._size(y)[0]
        return (len(y) - 1) * np.log(np.tanh(rho) / rho) + _log_tanh_slope(rho)

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        """The Jacobian is s I + c y yᵀ/R², with c = (1 - tanh²ρ - s)/ρ², which is -2/3 at 0."""
        rho = self._size(y)
        t = tanh(rho)
        s = t / rho
        c = np.where(rho < 1e-4, -2 / 3, (1 - t * t - s) / rho**2)
        gradient = target.gradient(s * y)
        radial = c * np.einsum("ij,ij->j", y, gradient) + 2 * s - (len(y) - 1) * c / s
        return s * gradient + radial / self.radius**2 * y


class SimplexEntropy(Mirror):
    """y_i = log(x_i / x_reference), whose Jacobian is the product of all the x_i."""

    def __init__(self, reference: int | None = None) -> None:
        """The reference category, counted from 0, is the last by default."""
        self.reference = reference

    def _split(self, x: Array) -> tuple[Array, Array]:
        if self.reference is None:
            return x[:-1], x[-1]
        return x[np.arange(len(x)) != self.reference], x[self.reference]

    def to_dual(self, x: Array) -> Array:
        return self.free_gradient(np.log(x))

    def to_primal(self, y: Array) -> Array:
        x = primitive(softmax, y)
        if self.reference is None:
            return x
        return x[np.insert(np.arange(len(y)), self.reference, len(y))]

    def free_gradient(self, gradient: Array) -> Array:
        others, reference = self._split(gradient)
        return others - reference

    def log_jacobian(self, y: Array) -> Array:
        return y.sum(axis=0) - (len(y) + 1) * np.logaddexp.reduce(y, axis=0, initial=0)

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        """Any V acts as a Dirichlet's would, with a = 1 - x ∇V(x)."""
        x = self.to_primal(y)
        return self.dirichlet_gradient(x, 1 - target.scaled_gradient(x))

    def dirichlet_gradient(self, x: Array, a: Array) -> Array:
        """∇W_i = x_i Σa - a_i."""
        return self._split(x)[0] * a.sum(axis=0) - self._split(a)[0]


class Brenier(Mirror):
    """y_i = Φ⁻¹(F_i(x_i)), which makes a product target standard normal.

    It is an oracle: it uses the target's exact distribution functions F_i.
    """

    def __init__(self, target: Marginals) -> None:
        self.target = target

    def to_dual(self, x: Array) -> Array:
        below, above = self.target.mass(x), self.target.mass(x, upper=True)
        return np.where(below < above, special.ndtri(below), -special.ndtri(above))

    def to_primal(self, y: Array) -> Array:
        tail = np.maximum(special.ndtr(-np.abs(y)), 1e-300)
        return np.where(y < 0, self.target.quantile(tail), self.target.quantile(tail, upper=True))

    def log_jacobian(self, y: Array) -> Array:
        """Up to a constant."""
        return self.target.potential(self.to_primal(y)) - (y * y).sum(axis=0) / 2

    def dual_gradient(self, target: Potential, y: Array) -> Array:
        return y


def entropic(domain: Domain) -> Mirror:
    """The standard mirror map of a domain."""
    match domain:
        case Box():
            return BoxEntropy(domain)
        case Ball():
            return BallEntropy(domain)
        case Simplex():
            return SimplexEntropy()
    return Identity()
