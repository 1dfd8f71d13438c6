import dataclasses
import math
from typing import Annotated, NamedTuple

import numpy as np

from mld.arrays import Array
from mld.samplers.base import Noise
from mld.samplers.metropolis import coarse_step, exponential, tested
from mld.samplers.mirrored import Mirrored
from mld.samplers.pilot import pilot_draws
from mld.settings import Count, Positive, at_most
from mld.streams import generator

LEAPFROGS = 3

JITTER = 1 / 3
"""How far a flight's step may be from `step_size`, as a share of it. On a Gaussian, a flight of
half a period takes x to -x whatever the velocity. With this, its phase varies by a radian."""

_PILOT_LEAPFROGS = 32  # the error in energy hardly grows along a flight


class Stop(NamedTuple):
    """Dual points with ∇W and W there, and how many proposals each chain has accepted."""

    y: Array
    force: Array
    potential: Array
    accepted: Array


class Trajectory(NamedTuple):
    """The last stop, and the flight from it that is under way."""

    y: Array
    force: Array
    potential: Array
    accepted: Array
    at: Array
    force_at: Array
    velocity: Array
    energy: Array
    """At the flight's beginning."""
    landed: Array
    """1 where a new flight is due, and 0 elsewhere."""


class HMC(Mirrored):
    """Hamiltonian Monte Carlo, with a fresh velocity at each iteration (Duane et al. 1987).

    An iteration is `leapfrogs` steps, then a Metropolis test on W + |v|²/2. Each flight draws its
    step uniformly around `step_size`, so that it cannot resonate with the target (Neal 2011).

    With a `duration`, flights last that long on average, whatever the step. An iteration is then
    one leapfrog, and so one gradient, and ends its flight with probability step_size/duration.
    A chain reports where its last flight left it.
    """

    kind = "hmc"
    leapfrogs: Annotated[Count, at_most(10_000)] | None = None
    duration: Positive | None = None

    def __post_init__(self) -> None:
        if self.duration and self.leapfrogs:
            raise ValueError("give hmc `leapfrogs` or `duration`, not both")

    @property
    def gradients_per_step(self) -> int:
        return 1 if self.duration else self.leapfrogs or LEAPFROGS

    def objection(self) -> str | None:
        if self.decay:
            return "hmc has no bias for a decaying step to remove"
        return super().objection()

    def _stop(self, x: Array) -> Stop:
        y = self.chart.to_dual(x)
        potential = self.chart.dual_potential(self.target, y)
        return Stop(y, self.force(y), potential, np.zeros(y.shape[1]))

    def init(self, x: Array) -> Stop | Trajectory:
        stop = self._stop(x)
        if not self.duration:
            return stop
        at, force_at, velocity = np.zeros((3, *stop.y.shape))
        return Trajectory(*stop, at, force_at, velocity, np.zeros(x.shape[1]), np.ones(x.shape[1]))

    def _fly(self, y: Array, force: Array, v: Array, h: Array | float) -> tuple[Array, ...]:
        """The point after an iteration's leapfrogs, ∇W and W there, and the velocity."""
        for leap in range(self.gradients_per_step):
            v = v - (h if leap else h / 2) * force
            y = y + h * v
            force = self.force(y)
        potential = self.chart.dual_potential(self.target, y)
        # Where x rounds onto a wall of infinite density W reads -inf, and would hold a chain there.
        return y, force, np.where(np.isfinite(potential), potential, np.inf), v - h / 2 * force

    def propose(self, old: Stop, velocity: Array, h: Array | float) -> tuple[Stop, Array]:
        """Where this velocity and step lead, and the log acceptance ratio."""
        y, force, potential, v = self._fly(old.y, old.force, velocity, h)
        log_ratio = old.potential - potential + (velocity**2 - v**2).sum(axis=0) / 2
        return Stop(y, force, potential, old.accepted + 1), log_ratio

    def step(self, state: Stop | Trajectory, noise: Noise) -> Stop | Trajectory:
        if isinstance(state, Trajectory):
            return self._leap(state, noise)
        h = self.step_size * (1 + JITTER * (2 * noise.uniform(state.potential.shape) - 1))
        new, log_ratio = self.propose(state, noise.normal(state.y.shape), h)
        return Stop(*tested(new, state, log_ratio, noise))

    def _leap(self, old: Trajectory, noise: Noise) -> Trajectory:
        assert self.duration
        chance, due = min(self.step_size / self.duration, 1), old.landed > 0
        v = np.where(due, noise.normal(old.y.shape), old.velocity)
        energy = np.where(due, old.potential + (v**2).sum(axis=0) / 2, old.energy)
        y, force = np.where(due, old.y, old.at), np.where(due, old.force, old.force_at)
        y, force, potential, v = self._fly(y, force, v, self.step_size)
        ends = exponential(noise, len(energy)) > -math.log(chance)
        log_ratio = np.where(ends, energy - potential - (v**2).sum(axis=0) / 2, -np.inf)
        # A flight counts for its mean number of iterations, so that acceptance is a share of them.
        new = y, force, potential, old.accepted + 1 / chance
        stop = Stop(*tested(new, old[: len(new)], log_ratio, noise))
        return Trajectory(*stop, y, force, v, energy, np.where(ends, 1.0, 0.0))

    def accepted(self, state: Stop | Trajectory) -> Array:
        return state.accepted

    def scales(self) -> tuple[float, float]:
        least, greatest = super().scales()
        pilot = self._stop(pilot_draws(self.target))
        velocity = generator(0, "kick").standard_normal(pilot.y.shape)

        def log_ratios(h: float) -> Array:
            count = min(math.ceil(self.duration / h), _PILOT_LEAPFROGS) if self.duration else 0
            trial = dataclasses.replace(
                self, step_size=h, leapfrogs=count or self.leapfrogs, duration=None
            )
            return trial.propose(pilot, velocity, h)[1]

        coarse, slowing = coarse_step(4 * math.sqrt(least), log_ratios)
        if self.duration:  # a few long flights, or a diffusion of short ones
            return coarse, slowing * (self.duration + greatest / self.duration)
        # A short flight of length T is a Langevin step of T²/2. Taken at a sixth of the coarse
        # step, as relaxation × step is not constant here.
        h = coarse / 6
        return coarse, slowing * h * (1 + 2 * greatest / (self.gradients_per_step * h) ** 2)
