"""Whether the exact engine can follow a user's own sampler."""

import dataclasses
import math
from contextlib import suppress
from functools import lru_cache

import numpy as np

from mld.engines.chains import Chains
from mld.engines.checks import probe_direction, probe_points
from mld.engines.exact.run import ExactRun
from mld.errors import Diverged, Unresolved
from mld.plugins import users_parts
from mld.samplers import GaussianMove, Sampler
from mld.targets import Product, Target
from mld.targets.walls import held

_STRAY = 3  # probes are also moved by so many of the target's deviations, so that some must land
_SAME = 1e-9  # two ways to one formula differ by rounding alone

# Enough steps for the chain to meet the walls, at a step that is well within the stable ones.
_CHAINS, _ITERATIONS, _STEP_SHARE = 20_000, 12, 1 / 32
_STATE_SHARE = 1 / 8  # samplers with state are run at coarser steps, and fine ones are dear
_KOLMOGOROV = 2.7  # chance passes this, over √chains, once in a million
_SOME_MASS = 1e-9  # nodes with less may stand where x has rounded, and are not compared


@lru_cache(maxsize=64)  # the dimensions of a sweep share it
def rounded_mass(law: Target | float) -> float:
    """The mass within rounding of a wall, in dimension 1. A point start has none to lose."""
    if not isinstance(law, Product) or law.domain.free:
        return 0.0
    lower, upper = held(law.domain, np.array([[[-np.inf]], [[np.inf]]]))
    return max(law.mass(lower).item(), law.mass(upper, upper=True).item())


@np.errstate(all="ignore")
def coordinatewise(sampler: GaussianMove) -> bool:
    """Whether each coordinate moves as it would alone, and lands as `boundary` declares."""
    if type(sampler).land is GaussianMove.land and not users_parts(sampler):
        return True
    y = sampler.init(probe_points(sampler.target))
    y = np.hstack([y, y + _STRAY * probe_direction(y)])
    pairs = [(sampler.land(y), GaussianMove.land(sampler, y))]
    if isinstance(sampler.target, Product):
        factors = sampler.target.factors
        alone = {factor: dataclasses.replace(sampler, target=factor) for factor in set(factors)}
        forces = [alone[factor].force(row[None]) for factor, row in zip(factors, y, strict=True)]
        pairs.append((sampler.force(y), np.vstack(forces)))
    return all(np.allclose(a, b, rtol=_SAME, atol=0, equal_nan=True) for a, b in pairs)


def check_engines_agree(alone: Sampler, start: float | Product) -> None:
    with suppress(Diverged, Unresolved):  # the study will record that
        if differ := _disagreement(alone, start, _STEP_SHARE):
            raise ValueError(
                f"{differ}, so force is not a smooth function of the point alone: "
                "set `engine: particles`"
            )


@lru_cache(maxsize=64)
def trial_objection(alone: Sampler, start: float | Product) -> str | None:
    """For a sampler with state: whether its law can be followed at all, and rightly."""
    try:
        return _disagreement(alone, start, _STATE_SHARE)
    except (Diverged, Unresolved) as failure:
        return f"at a trial step, {failure}"


@lru_cache(maxsize=64)  # the dimensions of a sweep share it
def _disagreement(alone: Sampler, start: float | Product, share: float) -> str | None:
    """Kolmogorov's test of one coordinate's particles against its exact law."""
    alone = dataclasses.replace(alone, step_size=alone.scales()[0] * share)
    first = start if isinstance(start, Product) else np.array([[start]])
    ((law, _),) = ExactRun(alone, first).marginals(_ITERATIONS)
    draws = np.sort(Chains(alone, first, _CHAINS, seed=0).advance(_ITERATIONS)[0])
    inner = (law.log_target > -np.inf) & (law.mass > _SOME_MASS)
    inner &= law.x == held(alone.target.domain, law.x)
    gap = np.abs(np.searchsorted(draws, law.x[inner]) / _CHAINS - law.below[inner]).max(initial=0)
    if gap < _KOLMOGOROV / math.sqrt(_CHAINS):
        return None
    return f"its exact law and its own particles differ by {gap:.3f} in probability"
