"""Laws that can be drawn from, and whose distances to their target are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

import mld
from mld.arrays import Array
from mld.distances import METRICS, TV
from mld.engines.chains import block_chains
from mld.engines.exact.run import ExactRun
from mld.engines.noise import Noise
from mld.engines.stepping import stepper
from mld.samplers import make_sampler
from mld.streams import generator, stream
from mld.targets import Product, Target

QUANTILES = 2**20


@dataclass(frozen=True)
class Law:
    name: str
    target: Target
    draw: Callable[[int, np.random.Generator], Array]
    truth: dict[str, float]

    def rows(self, count: int, seed: int) -> Array:
        return self.draw(count, generator(seed, "calibration", self.name, self.target)).T

    def score(self, count: int, seed: int) -> dict[str, mld.Estimate]:
        return mld.score(self.rows(count, seed), self.target, seed=seed, correlated=False)


def exact(target: Target) -> Law:
    return Law("exact draws", target, target.draw, dict.fromkeys(METRICS, 0.0))


def shifted(dim: int, tv: float) -> Law:
    """A standard Gaussian, moved along the diagonal."""
    target, shift = mld.Gaussian(dim), float(2 * special.ndtri((1 + tv) / 2))
    return Law(
        f"shift, TV {tv:.3g}",
        target,
        lambda count, rng: rng.standard_normal((dim, count)) + shift / np.sqrt(dim),
        {"w2": shift, "tv": tv, "kl": shift**2 / 2},
    )


def limit(sampler: str, target: Product, tv: float) -> Law:
    """The sampler's limit, at the step where its TV is `tv`."""
    run = _run(sampler, target, _step(sampler, target, tv))
    return _chain(f"{sampler} limit, TV {tv:.3g}", run, run.horizon)


def limit_at(sampler: str, target: Product, step: float) -> Law:
    run = _run(sampler, target, step)
    return _chain(f"{sampler} limit, step {step:g}", run, run.horizon)


def transient(sampler: str, target: Product, tv: float) -> Law:
    """The iteration where TV falls to `tv`, at a step whose limit has a TV of 0.02."""
    run = _run(sampler, target, _step(sampler, target, 0.02))
    before, after = 1, run.horizon
    while after - before > max(1, before // 1000):
        middle = (before + after) // 2
        before, after = (middle, after) if run.distance(TV, middle) > tv else (before, middle)
    return _chain(f"{sampler} transient, TV {tv:.3g}", run, before)


def _run(sampler: str, target: Product, step: float) -> ExactRun:
    return ExactRun(make_sampler(sampler, target, step), target.default_start)


def _step(sampler: str, target: Product, tv: float) -> float:
    def excess(log_step: float) -> float:
        run = _run(sampler, target, np.exp(log_step))
        return float(np.log(run.distance(TV, run.horizon) / tv))

    # Climb from below, since a step that is too large diverges.
    log_step = np.log(tv / target.dim if sampler == "mld" else (tv / target.dim) ** 2) - 2
    while excess(log_step + 0.5) < 0:
        log_step += 0.5
    return float(np.exp(optimize.brentq(excess, log_step, log_step + 0.5, xtol=0.002)))


def _chain(name: str, run: ExactRun, iteration: int) -> Law:
    ((law, dim),) = run.marginals(iteration)
    levels = (np.arange(QUANTILES) + 0.5) / QUANTILES
    table = np.interp(levels, np.maximum.accumulate(law.below), law.x)
    return Law(
        name,
        run.sampler.target,
        lambda count, rng: table.take(rng.integers(QUANTILES, size=(dim, count))),
        {metric: run.distance(metric, iteration, refined=True) for metric in METRICS},
    )


def dirichlet_limit(target: mld.Dirichlet, tv: float, chains: int, iterations: int) -> Law:
    """MLD run on from exact draws, at the step b where its first-order TV is `tv`.

    The limit is nearly the target tilted by exp(b g), with g = |∇W|²/4 - ΔW/2, so TV is about
    b E|g - Eg| / 2 and KL about b² Var g / 2. These run low, and cannot judge an interval.
    Draws are subsets of one pool of chains: independent within a seed, but not between seeds.
    """
    x, a = target.draw(chains, generator(0, "pool", target)), target.concentration
    g = ((a.sum() * x - a) ** 2 / 4 - a.sum() * x * (1 - x) / 2)[:-1].sum(axis=0)
    step = float(2 * tv / np.abs(g - g.mean()).mean())
    sampler, noise = make_sampler("mld", target, step), Noise(stream(0, "moves", target))
    size = block_chains(len(x))
    for first in range(0, chains, size):
        state = sampler.init(x[:, first : first + size].copy())
        state = stepper(sampler, state)(state, noise, iterations)
        x[:, first : first + size] = sampler.position(state)
    return Law(
        f"mld, step {step:.3g}",
        target,
        lambda count, rng: x.take(np.sort(rng.choice(chains, count, replace=False)), axis=1),
        {"tv": tv, "kl": float(step**2 * g.var() / 2)},
    )
