"""Samplers of a Dirichlet posterior that see a batch of its observations at each step."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, cast

import numpy as np

from mld.arrays import Array, Labels
from mld.samplers.base import Noise, Sampler
from mld.settings import Count
from mld.targets import Dirichlet

MOST_OBSERVATIONS = 10**9 - 1
"""Here the log factorials of a hypergeometric draw round by 1e-5, and so do its chances."""

_PICKS = 12
"""Picking so many observations takes about as long as one category's hypergeometric draw."""


class Batched(Sampler):
    """Each chain draws its own `batch_size` observations, without replacement, at every step."""

    default_share: ClassVar[float] = 1.0
    batch_size: Count | None = None

    def objection(self) -> str | None:
        if not isinstance(self.target, Dirichlet):
            return f"{self.kind} samples only a Dirichlet, not a {self.target.kind} target"
        if self.batch < self.total and (self.counts % 1).any():
            return f"a batch is drawn from whole counts: set batch_size to {math.ceil(self.total)}"
        if self.batch < self.total and self.total > MOST_OBSERVATIONS:
            return f"a batch can be drawn from at most {MOST_OBSERVATIONS:,} observations"
        return super().objection()

    @cached_property
    def prior(self) -> Array:
        return np.resize(cast(Dirichlet, self.target).alpha, (self.target.coordinates, 1))

    @cached_property
    def counts(self) -> Array:
        return np.resize(cast(Dirichlet, self.target).counts or 0.0, self.prior.shape)

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def batch(self) -> float:
        """The observations that a step sees."""
        return min(self.batch_size or math.ceil(self.default_share * self.total), self.total)

    @property
    def batch_noise(self) -> float:
        """The variance of a rescaled count, as a multiple of its category's concentration."""
        if self.batch == self.total:
            return 0.0
        return (self.total / self.batch - 1) * self.total / (self.total + float(self.prior.sum()))

    def rescaled_counts(self, chains: int, noise: Noise) -> Array:
        """An unbiased estimate of the counts for each chain: one column, if the batch is all."""
        if self.batch == self.total:
            return self.counts
        size, shape = int(self.batch), (len(self.counts), chains)
        # Picking observations one by one beats a draw for each category only if they are few.
        if size + self.total / (7 * chains) < _PICKS * np.count_nonzero(self.counts):
            counts = noise.tally(self._labels, size, shape)
        else:
            counts = noise.hypergeometric(self.counts[:, 0], size, shape)
        return counts * (self.total / size)

    @cached_property
    def _labels(self) -> Labels:
        """The category of each observation."""
        return np.repeat(np.arange(len(self.counts)), self.counts[:, 0].astype(int))


class Expanded(Batched):
    """The state is a vector θ ≥ 0 of any sum, and x = θ/Σθ."""

    @property
    @abstractmethod
    def stationary_sum(self) -> float:
        """The mean of Σθ in the limit."""

    def init(self, x: Array) -> Array:
        return x * self.stationary_sum

    def position(self, state: Array) -> Array:
        # At tiny concentrations every θ_i of a chain can underflow at once.
        theta = state + (state.sum(axis=0) == 0)
        total = theta.sum(axis=0)
        return np.where(np.isfinite(total), theta / total, np.nan)
