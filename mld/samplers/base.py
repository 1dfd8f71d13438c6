"""What every sampler provides, and the form that the exact engine can follow too."""

import dataclasses
import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Annotated, Any, ClassVar, Protocol, Self

import numpy as np
from pydantic import Field

from mld.arrays import Array, Labels
from mld.geometry.mirrors import Identity, Mirror
from mld.settings import Finite, Positive, Settings, one_of
from mld.streams import generator
from mld.targets import Target


class Noise(Protocol):
    """The randomness that the engine hands to a step."""

    @property
    def generator(self) -> np.random.Generator: ...
    def normal(self, shape: tuple[int, ...]) -> Array: ...
    def uniform(self, shape: tuple[int, ...]) -> Array: ...
    def gamma(self, shapes: Array, shape: tuple[int, int]) -> Array: ...
    def tally(self, labels: Labels, size: int, shape: tuple[int, int]) -> Array: ...
    def hypergeometric(self, held: Array, size: int, shape: tuple[int, int]) -> Array: ...


class Sampler(Settings, ABC):
    """A Markov chain for `target`: `init` and `step` over a state of its own.

    The engines apply `decay` and `iterate`, so that no sampler has to.
    """

    kind: ClassVar[str]
    stepless: ClassVar[bool] = False
    """Whether it has no step size. Its `step_size` is then 1, and no other is searched."""

    target: Target
    step_size: Positive
    _: dataclasses.KW_ONLY
    decay: Annotated[Finite, Field(ge=0, le=1)] = 0.0
    """Iterations 2^j to 2^(j+1) - 1 take the step step_size / 2^(j decay): about k^-decay."""
    iterate: Annotated[str, one_of("iterate", "last", "uniform")] = "last"
    """Which point a chain reports: its last, or one drawn uniformly from all so far."""

    def objection(self) -> str | None:
        """Why this sampler makes no sense for its target, if so."""
        return None

    @property
    def interior(self) -> bool:
        """Whether the chain never touches or leaves the boundary. If it can, its KL is infinite."""
        return True

    @property
    def gradients_per_step(self) -> int:
        return 1

    @property
    def effort(self) -> float:
        """The work of an iteration, in coordinate-steps for each coordinate."""
        efforts = self.target.domain.efforts
        return efforts.mirror if self.mirrored else efforts.plain

    @property
    def settles(self) -> bool:
        """Whether the reported law approaches a limit exponentially fast."""
        return self.decay == 0 and self.iterate == "last"

    @property
    def properties(self) -> frozenset[str]:
        """What a theorem about this sampler may assume: see mld/rates/published.yaml."""
        extents = {"space": self.target.domain.free, "compact": self.target.domain.compact}
        return self.target.properties | {self.target.kind, *filter(extents.get, extents)}

    @cached_property
    def chart(self) -> Mirror:
        """The map to the coordinates in which the chain moves."""
        return Identity()

    @cached_property
    def mirrored(self) -> bool:
        return not isinstance(self.chart, Identity)

    def scales(self) -> tuple[float, float]:
        """Where a search begins: a step too coarse to be of use, and the relaxation time × step.

        For a diffusion in the chart they are about the target's least and greatest variance there.
        """
        count = int(np.clip(2**22 // self.target.coordinates, 64, 4096))
        with np.errstate(divide="ignore", invalid="ignore"):
            y = self.chart.to_dual(self.target.pilot_draw(count, generator(0, "pilot")))
        # Draws that round onto the boundary have an infinite dual.
        y = np.nan_to_num(y, nan=0, posinf=1e3, neginf=-1e3)[: count // 16]
        variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(y)))[-self.target.dim :]
        return float(max(variances[0], 1e-15 * variances[-1])), float(variances[-1])

    def epoch(self, number: int) -> Self:
        """The sampler of constant step that takes iterations 2^number to 2^(number + 1) - 1."""
        step_size = self.step_size * 2 ** (-self.decay * number)
        return dataclasses.replace(self, step_size=step_size, decay=0)

    def check_start(self, x: Array) -> None:
        if not (self.target.domain.margin(x) > 0).all():
            raise ValueError(
                f"{self.kind} must start strictly inside the {self.target.domain.name}: "
                "this start is on or outside the boundary"
            )

    def init(self, x: Array) -> Any:
        """The state of chains that stand at the primal points x."""
        return self.chart.to_dual(x)

    def first_state(self, x: Array, noise: Noise) -> Any:
        """`init`, with whatever is drawn at the start, such as a velocity."""
        return self.init(x)

    @abstractmethod
    def step(self, state: Any, noise: Noise) -> Any: ...

    def position(self, state: Any) -> Array:
        """The primal points of a state, or of a tuple's first part.

        They are NaN where it has diverged, which a chart could hide.
        """
        y = state[0] if isinstance(state, tuple) else state
        return np.where(np.isfinite(y).all(axis=0), self.chart.to_primal(y), np.nan)

    def accepted(self, state: Any) -> Array | None:
        """For a Metropolis sampler, how many proposals each chain has accepted."""
        return None


class GaussianMove(Sampler):
    """y' = land(y - b force(y) + √(2b) ξ), with b the step size. Both engines read these pieces.

    `boundary` says how a move lands: `project`, `reflect`, or `free` to leave it where it falls.
    """

    boundary: ClassVar[str] = "free"

    @abstractmethod
    def force(self, y: Array) -> Array: ...

    def land(self, y: Array) -> Array:
        domain = self.target.domain
        if self.boundary == "free":
            return y if self.mirrored else domain.flatten(y)
        return domain.project(y) if self.boundary == "project" else domain.reflect(y)

    def step(self, state: Array, noise: Noise) -> Array:
        b = self.step_size
        kick = math.sqrt(2 * b) * noise.normal(state.shape)
        return self.land(state - b * self.force(state) + kick)

    @property
    def interior(self) -> bool:
        return self.mirrored or self.boundary == "reflect" or self.target.domain.free

    def check_start(self, x: Array) -> None:
        if self.mirrored:
            super().check_start(x)
