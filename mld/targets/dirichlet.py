"""The Dirichlet law, as a prior or as the posterior after categorical counts."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter
from scipy import special

from mld.arrays import Array
from mld.fusion.trace import primitive
from mld.geometry import kernels
from mld.geometry.simplex import Simplex
from mld.settings import NonNegative, Positive, Several
from mld.targets.base import Target
from mld.targets.beta import Beta
from mld.targets.walls import concentration_properties, tamed_gap

_SEVERAL = TypeAdapter(Several[Any])


class Dirichlet(Target):
    """Density ∝ Π x_i^(a_i - 1) with a = alpha + counts. A single alpha serves every category."""

    kind = "dirichlet"
    default_start_words = "linspace(0.5, 1.5), normalised"
    alpha: Several[Positive]
    counts: Several[NonNegative] | None = None

    def __post_init__(self) -> None:
        if self.counts and len(self.alpha) not in (1, len(self.counts)):
            raise ValueError(f"there are {len(self.alpha)} alphas but {len(self.counts)} counts")
        if self.dim < 1:
            raise ValueError("a Dirichlet needs at least two categories")

    @classmethod
    def in_dimension(cls, dim: int, **options: Any) -> Self:
        if "alpha" not in options:
            raise ValueError("alpha is required: one concentration, or one for each category")
        alpha = _SEVERAL.validate_python(options.pop("alpha"))
        counts = _SEVERAL.validate_python(options.get("counts") or [None])
        if len(counts) == 1 and counts[0] is not None:
            options["counts"] = counts * (dim + 1)
        target = cls(alpha * (dim + 1) if len(alpha) == 1 else alpha, **options)
        if target.dim != dim:
            raise ValueError(f"{target.dim + 1} categories make dimension {target.dim}, not {dim}")
        return target

    @cached_property
    def concentration(self) -> Array:
        return np.add(self.alpha, self.counts or 0.0)[:, None]

    @property
    def dim(self) -> int:
        return len(self.concentration) - 1

    @property
    def domain(self) -> Simplex:
        return Simplex()

    @property
    def default_start(self) -> Array:
        return np.linspace(0.5, 1.5, self.dim + 1)[:, None] / (self.dim + 1)

    @property
    def spread(self) -> float:
        a, total = self.concentration, self.concentration.sum()
        return float(np.sqrt((a * (total - a)).sum() / (total + 1)) / total)

    @property
    def marginals(self) -> list[float]:
        return self.concentration[:, 0].tolist()

    @cached_property
    def properties(self) -> frozenset[str]:
        return concentration_properties(self.concentration)

    def along_segment(self, category: int) -> Beta | None:
        if self.dim > 1:
            return None
        return Beta(1, *np.roll(self.concentration[:, 0], category), upper=np.sqrt(2))

    def potential(self, x: Array) -> Array:
        weights = 1 - self.concentration
        # Where a = 1, V is finite on the face too.
        return weights[:, 0] @ np.log(x if weights.all() else np.where(weights == 0, 1.0, x))

    def gradient(self, x: Array) -> Array:
        return (1 - self.concentration) / x

    def scaled_gradient(self, x: Array) -> Array:
        return 1 - self.concentration

    def tamed_gradient(self, x: Array, step_size: float) -> Array:
        return (1 - self.concentration) / np.maximum(x, tamed_gap(self.concentration, step_size))

    def smooth_gradient(self, x: Array) -> Array:
        """Zero: all of V is singular at the faces, and goes to `prox`."""
        return np.zeros_like(x)

    def prox(self, x: Array, step_size: float) -> Array:
        if "convex" not in self.properties:
            raise ValueError("a Dirichlet with a concentration below 1 has no prox")
        return primitive(kernels.prox_simplex, x, step_size * (self.concentration[:, 0] - 1))

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        a, shape = self.concentration, (self.dim + 1, count)
        if a.min() >= 1:
            gamma = generator.standard_gamma(a, shape)
            return gamma / gamma.sum(axis=0)
        # Gamma(a) = Gamma(a + 1) U^(1/a), taken in logs because all of a point's may underflow.
        logs = np.log(generator.standard_gamma(a + 1, shape))
        return special.softmax(logs - generator.standard_exponential(shape) / a, axis=0)
