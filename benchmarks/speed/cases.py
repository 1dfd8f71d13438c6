"""What is sampled: a sampler, a target and a size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import mld
from mld.arrays import Array
from mld.engines.paired.pairs import paired_chains
from mld.samplers import make_sampler
from mld.targets import Target

Range = tuple[float, float]

MEAN, SCALE = 0.3, 0.5
ALPHA = 2.0
OBSERVATIONS = 100
BOX = {"kind": "truncated_gaussian", "mean": MEAN, "scale": SCALE}
"""The box target, as a study file names it."""


@dataclass(frozen=True)
class Case:
    sampler: str
    family: str
    """box, gaussian, dirichlet, or posterior: that Dirichlet after some observations."""
    chains: int
    dim: int

    @property
    def on_simplex(self) -> bool:
        return self.family in ("dirichlet", "posterior")

    @cached_property
    def observations(self) -> Array:
        """The category of each."""
        count = OBSERVATIONS if self.family == "posterior" else 0
        return np.random.default_rng(0).integers(self.dim + 1, size=count)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.observations, minlength=self.dim + 1)

    @cached_property
    def target(self) -> Target:
        if self.on_simplex:
            counts = self.counts.tolist() if self.counts.any() else None
            return mld.Dirichlet([ALPHA] * (self.dim + 1), counts)
        law = mld.TruncatedGaussian if self.family == "box" else mld.Gaussian
        return law(self.dim, mean=MEAN, scale=SCALE)

    @cached_property
    def start(self) -> Array:
        return self.target.default_start[:, 0]

    @cached_property
    def step_size(self) -> float:
        """A usable step, at which chains meet the boundary and a Metropolis test rejects some."""
        if self.sampler in ("baoab", "hmc"):  # their step is the root of a Langevin step
            return 0.2
        step = 0.2 / self.dim if self.sampler in ("mala", "mamla") else 0.02
        euclidean = self.sampler in ("projected", "myula", "psgla", "mala")
        return (
            step * 4 * self.target.spread**2 / self.dim if euclidean and self.on_simplex else step
        )

    @property
    def labels(self) -> dict[str, str]:
        size = f"{self.chains:,} × {self.dim:,}"
        return {"sampler": self.sampler, "law": self.family, "chains × dim": size}

    def sample(self, iterations: int, **options: Any) -> Array:
        return mld.sample(
            self.target,
            self.sampler,
            step_size=self.step_size,
            iterations=iterations,
            chains=self.chains,
            **options,
        )

    def moves(self, rows: Array) -> list[Array]:
        """What must have the same law in a peer's chains as in ours."""
        return [rows - self.start]

    def nanoseconds(self, seconds_per_step: float) -> float:
        """Per coordinate-step."""
        return 1e9 * seconds_per_step / (self.chains * self.dim)


class Paired(Case):
    """A row holds a chain of MLD, its twin and its partner. The last two start at an exact draw."""

    @cached_property
    def exact(self) -> Array:
        return self.target.draw(self.chains, np.random.default_rng(0))

    def sample(self, iterations: int, seed: int = 0) -> Array:
        sampler = make_sampler("mld", self.target, self.step_size)
        pairs = paired_chains(sampler, self.target.default_start, self.exact, seed)
        return pairs.advance(iterations).T

    def moves(self, rows: Array) -> list[Array]:
        x, twins, partners = np.hsplit(rows, 3)
        exact = np.resize(self.exact.T, x.shape)
        return [x - self.start, partners - exact, twins - partners]


def main_cases(chains: int, dim: int) -> list[Case]:
    return [
        Case(sampler, family, chains, dim)
        for family in ("box", "dirichlet")
        for sampler in ("mld", "projected", "myula")
    ]


def random_size(seed: int, values: Range = (3e4, 3e5), dims: Range = (3, 300)) -> tuple[int, int]:
    """Chains and dimension, with the dimension and their product both log-uniform."""
    size, dim = np.exp(np.random.default_rng(seed).uniform(*np.log([values, dims]).T))
    return round(size / dim), round(dim)
