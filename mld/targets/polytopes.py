"""The uniform law on a polytope."""

import dataclasses
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import scipy
from pydantic import BeforeValidator

from mld.arrays import Array
from mld.geometry.polytopes import Polytope
from mld.geometry.polytopes.polytope import check_size
from mld.settings import Whole, check_options
from mld.targets import bodies
from mld.targets.reference import Implicit, Walk

OFF_CENTRE = 0.9
"""The default start is this share of the way from the centre to a vertex."""


def _nested(given: Any) -> Any:
    """An array as tuples, which can be hashed."""
    if given is None:
        return None
    if np.ndim(given) == 2:
        check_size("it", np.shape(given))
    array = np.array(given.toarray() if scipy.sparse.issparse(given) else given, float, ndmin=1)
    return tuple(map(tuple, array.tolist())) if array.ndim > 1 else tuple(array.tolist())


Numbers = Annotated[Any, BeforeValidator(_nested)]


class UniformPolytope(Implicit):
    """On {x : Ax ≤ b, A_eq x = b_eq}, or on a `body`: a family's member, a model or a file.

    `seed` chooses the random body. Only a family needs its `dim`.
    """

    kind = "uniform_polytope"
    A: Numbers = dataclasses.field(default=None, repr=False)
    b: Numbers = dataclasses.field(default=None, repr=False)
    A_eq: Numbers = dataclasses.field(default=None, repr=False)
    b_eq: Numbers = dataclasses.field(default=None, repr=False)
    _: dataclasses.KW_ONLY
    body: Annotated[str, BeforeValidator(str)] | None = None
    dim: Whole = 0
    seed: Whole = 0
    rounded: bool = True

    def __post_init__(self) -> None:
        found = self.domain.dim
        if self.dim not in (0, found):
            raise ValueError(f"this polytope has dimension {found}, not {self.dim}")
        object.__setattr__(self, "dim", found)

    @classmethod
    def dim_with(cls, coordinates: int, **options: Any) -> int:
        family = bodies.FAMILIES.get(str(options.get("body")))
        check_options(cls, options, given=["dim"])
        return family.dim(coordinates) if family else cls(**options).dim

    @cached_property
    def _body(self) -> bodies.Body:
        arrays = self.A, self.b, self.A_eq, self.b_eq
        if (self.body is None) == (arrays == (None,) * 4):
            raise ValueError("give either `body`, or A and b")
        if self.body is None:
            return bodies.Body(Polytope(*arrays, rounded=self.rounded))
        if self.body not in bodies.FAMILIES:
            return bodies.read(self.body, self.rounded)
        if not self.dim:
            raise ValueError(f"give the {self.body} body its `dim`")
        return bodies.FAMILIES[self.body].member(self.dim, self.seed, self.rounded)

    @property
    def domain(self) -> Polytope:
        return self._body.polytope

    @property
    def names(self) -> tuple[str, ...]:
        return self._body.names

    @property
    def properties(self) -> frozenset[str]:
        family = bodies.FAMILIES.get(str(self.body))
        return frozenset({"smooth", "convex", "uniform", *(family.properties if family else ())})

    def potential(self, x: Array) -> Array:
        return np.zeros(x.shape[1])

    def gradient(self, x: Array) -> Array:
        return np.zeros_like(x)

    @cached_property
    def default_start(self) -> Array:
        return self.domain.centre + OFF_CENTRE * (self.domain.corner - self.domain.centre)

    @cached_property
    def interior_point(self) -> Array:
        return self.domain.centre

    @property
    def reference_walks(self) -> tuple[Walk, ...]:
        return Walk("hit_and_run"), Walk("billiard")
