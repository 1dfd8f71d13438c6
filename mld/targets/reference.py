"""Targets that are known by their draws, which chains may have to make first."""

import copy
import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from mld.arrays import Array
from mld.settings import Count
from mld.streams import generator
from mld.targets.base import ReferenceKind, Target
from mld.targets.scouts import dispersed, find_interior, scouts

PILOT_DRAWS = 4096

DRAWN = "drawn"
"""The property of a target that is drawn at random: each dimension has luck of its own."""

EXCHANGEABLE = "exchangeable"
"""The property of a target whose coordinates differ only by that luck."""

_SCOUTED_VALUES, _SCOUTS = 2**14, (32, 256)  # a fraction of a second, and enough for the checks


@dataclass(frozen=True, eq=False)
class Reference:
    """The end points of independent chains, as columns."""

    draws: Array
    spare: Array
    """Further ones, for pilots. Cells or floors that shared points with `draws` would be biased."""


@dataclass(frozen=True)
class Walk:
    """An unbiased sampler by its name, with a step and options that need no tuning."""

    kind: str
    step_size: float = 1.0
    options: tuple[tuple[str, Any], ...] = ()


def pick(points: Array, count: int, generator: np.random.Generator) -> Array:
    """Up to `count` of the columns, none twice."""
    return points.take(generator.permutation(points.shape[1])[:count], axis=1)


class Implicit(Target):
    """A target whose size and default start are read from its draws.

    Unless a subclass has exact ones, `mld.engines.reference` makes them and hands them down.
    """

    _: dataclasses.KW_ONLY
    reference_draws: Annotated[Count, Field(ge=PILOT_DRAWS)] = 2**15
    """The floor in TV is then 0.01, under the finest default accuracy of sampled runs."""
    reference_steps: Count | None = None
    """The longest that chains may take to forget where they were, if not the default."""

    _reference = None  # no option, so that a target is equal to its copy that has one

    @property
    def reference_kind(self) -> ReferenceKind:
        return ReferenceKind.CHAINS if type(self).draw is Implicit.draw else ReferenceKind.EXACT

    @property
    def reference_walks(self) -> tuple[Walk, ...]:
        """Up to two samplers that suit it better than the general ones, the faster first."""
        return ()

    def with_reference(self, reference: Reference) -> Self:
        other = copy.copy(self)
        vars(other).pop("_pilot", None)
        vars(other)["_reference"] = reference
        return other

    @property
    def lacks_draws(self) -> bool:
        return self.by_chains and not self._reference

    @property
    def most_draws(self) -> float:
        return self.reference_draws if self.by_chains else np.inf

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        if not self._reference:
            raise ValueError(f"this {self.kind} target has no exact draws")
        if count > self._reference.draws.shape[1]:
            raise ValueError(f"{count:,} draws are needed: raise the target's `reference_draws`")
        return pick(self._reference.draws, count, generator)

    def pilot_draw(self, count: int, generator: np.random.Generator) -> Array:
        if not self.by_chains:
            return self.draw(count, generator)
        return pick(self._reference.spare if self._reference else self._scouts, count, generator)

    @cached_property
    def interior_point(self) -> Array:
        """A column, around which the chains that make a reference are dispersed."""
        return find_interior(self, generator(0, "interior"))

    def dispersed(self, count: int, generator: np.random.Generator) -> Array:
        return dispersed(self, self.interior_point, count, generator)

    @cached_property
    def _scouts(self) -> Array:
        count = int(np.clip(_SCOUTED_VALUES // self.coordinates, *_SCOUTS))
        return scouts(self, self.interior_point, count, generator(0, "scouts"))

    @cached_property
    def _pilot(self) -> Array:
        return self.pilot_draw(PILOT_DRAWS, generator(0, "pilot"))

    @cached_property
    def coordinates(self) -> int:
        return self.dim + self.domain.codimension

    @property
    def default_start(self) -> Array:
        """Half way from the mean to the draw that is furthest along the first coordinate."""
        return (self._pilot.mean(axis=1) + self._pilot[:, self._pilot[0].argmax()])[:, None] / 2

    @property
    def spread(self) -> float:
        return float(np.sqrt(self._pilot.var(axis=1).sum()))

    @property
    def properties(self) -> frozenset[str]:
        return frozenset()
