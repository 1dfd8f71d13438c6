"""Mirror maps ∇h seen from a point, with the Hessian H = ∇²h there, at O(dim) an operation.

On the simplex a dual vector has a row for every category and counts only up to an added constant.
No category is then a reference, whose rounding would swamp the others near its face.
"""

import numpy as np

from mld.arrays import Array
from mld.fusion.trace import primitive
from mld.geometry import kernels
from mld.geometry.domains import Ball, Box, Domain, Simplex


def _dot(u: Array, v: Array) -> Array:
    return np.einsum("ij,ij->j", u, v)


class Geometry:
    """The flat h = |x|²/2 on the domain's affine hull, at the points x. Barriers override it."""

    def __init__(self, domain: Domain, x: Array) -> None:
        self.domain = domain
        self.dual = x
        """∇h(x)."""

    def to_primal(self, y: Array) -> Array:
        """The points at which ∇h is y."""
        return self.domain.flatten(y)

    def root_times(self, normal: Array) -> Array:
        """Standard normal vectors, turned into dual vectors of covariance H."""
        return normal

    def inverse_form(self, u: Array) -> Array:
        """uᵀH⁻¹u."""
        along = self.domain.tangent(u)
        return _dot(along, along)

    def log_det(self) -> Array | float:
        """log det H."""
        return 0.0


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
        return _dot(u, u / self.hessian)

    def log_det(self) -> Array:
        return np.log(self.hessian).sum(axis=0)


class BallBarrier(Geometry):
    """h = -log(R² - |x|²). With y = ∇h, H = λI + yyᵀ: λ across the radius, and sλ along it."""

    def __init__(self, ball: Ball, x: Array) -> None:
        self.square = ball.radius**2
        self.across = 2 / (self.square - _dot(x, x))
        self.stretch = self.square * self.across - 1
        self.dual = self.across * x

    def to_primal(self, y: Array) -> Array:
        return y * (self.square / (1 + np.sqrt(1 + self.square * _dot(y, y))))

    def root_times(self, normal: Array) -> Array:
        y, root = self.dual, np.sqrt(self.across)
        return root * normal + y * (_dot(y, normal) / (root * (1 + np.sqrt(self.stretch))))

    def inverse_form(self, u: Array) -> Array:
        return (_dot(u, u) - _dot(self.dual, u) ** 2 / (self.stretch * self.across)) / self.across

    def log_det(self) -> Array:
        return len(self.dual) * np.log(self.across) + np.log(self.stretch)


class SimplexBarrier(Geometry):
    """h = -Σ log x_i. H is diag(1/x²) within the plane Σx = 1."""

    def __init__(self, x: Array) -> None:
        self.x = x
        self.dual = -1 / x

    def to_primal(self, y: Array) -> Array:
        return primitive(kernels.invert_barrier, y)

    def root_times(self, normal: Array) -> Array:
        return self.dual * normal

    def inverse_form(self, u: Array) -> Array:
        """The least Σ x²(u - c)² over constants c."""
        x, scaled = self.x, self.x * u
        return _dot(scaled, scaled) - _dot(x, scaled) ** 2 / _dot(x, x)

    def log_det(self) -> Array:
        return np.log(_dot(self.x, self.x)) - 2 * np.log(self.x).sum(axis=0)


def log_barrier(domain: Domain, x: Array) -> Geometry:
    """The domain's log barrier at the interior points x."""
    match domain:
        case Box():
            return BoxBarrier(domain, x)
        case Ball():
            return BallBarrier(domain, x)
        case Simplex():
            return SimplexBarrier(x)
    raise ValueError(f"the {domain.name} has no log barrier")
