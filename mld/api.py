"""The functions that users call. Here, and only here, draws are rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pydantic import validate_call

from mld.arrays import Array
from mld.distances import METRICS, Method
from mld.distances.rows import Rows, Scored, check_shape
from mld.draws.chains import Draws
from mld.draws.files import as_draws
from mld.engines.chains import Chains
from mld.engines.checks import check_own
from mld.engines.reference import referenced
from mld.samplers import make_sampler
from mld.settings import CHECKED, Count, Positive, Whole, choose
from mld.targets import Target


@validate_call(config=CHECKED)
def sample(
    target: Any,
    sampler: str | type,
    *,
    step_size: Positive | None = None,
    iterations: Whole,
    chains: Count,
    seed: Whole = 0,
    start: Any = None,
    cores: Count = 1,
    **options: Any,
) -> Array:
    """Each chain's last point, a row for each. Further keywords are the sampler's options.

    `start` is a primal point, a number for every coordinate, or a target to draw from; the default
    is off-centre. A chain that diverges stays in the result, and `distance` counts it. The result
    does not depend on `cores`. All samplers but `hit_and_run` and `billiard` need a `step_size`.
    """
    chain = make_sampler(sampler, target, step_size or 1.0, **options)
    if chain.stepless != (step_size is None):
        raise ValueError(f"{chain.kind} {'takes no' if chain.stepless else 'needs a'} step_size")
    if objection := chain.objection():
        raise ValueError(objection)
    check_own(target)
    check_own(chain)
    running = Chains(chain, target.start(start), chains, seed)
    points = running.advance(iterations, cores)
    running.warn_if_slow()
    return points.T


@validate_call(config=CHECKED)
def mirror_descent(
    target: Any,
    *,
    step_size: Positive,
    iterations: Whole,
    start: Any = None,
    gradient: Callable[[Array], Array] | None = None,
) -> Array:
    """Minimise the target's potential by y' = y - b∇V(x), through MLD's entropic mirror map.

    Returns the start and every iterate, a row each. A `gradient`, which takes one point, minimises
    another function over the target's domain.
    """
    mirrored = make_sampler("mld", target, step_size)
    if isinstance(start, Target):
        raise ValueError("mirror descent starts from a point, not from a law")
    path = [np.asarray(target.start(start))]
    mirrored.check_start(path[0])
    y, mirror = mirrored.init(path[0]), mirrored.chart
    for _ in range(iterations):
        x = path[-1]
        slope = np.reshape(gradient(x[:, 0]), x.shape) if gradient else target.gradient(x)
        y = y - step_size * mirror.free_gradient(slope)
        path.append(mirror.to_primal(y))
    return np.hstack(path).T


def distance(
    draws: Any,
    target: Target,
    metric: str,
    *,
    method: str = Method.LOWER_BOUND,
    correlated: bool = True,
    columns: str | Sequence[str] = (),
    seed: int = 0,
) -> Scored:
    """The distance `metric` (w2, tv or kl) from the law of the draws.

    `draws` is an array with a row for each, or with chains and draws on its first two axes; a
    DataFrame, an ArviZ posterior or a file, from which `columns` chooses; or a list of chains.
    Draws that show dependence are thinned, unless `correlated=False` asserts that there is none.

    The default is a lower bound that is nearly tight. `method="plug_in"` gives POT's W2 between
    subsamples of the draws and of the target.
    """
    chosen = METRICS[choose(metric, METRICS, "metric")]
    choose(method, [Method.LOWER_BOUND, *([Method.PLUG_IN] if chosen.is_length else [])], "method")
    rows = _rows(as_draws(draws, columns), target, seed, correlated)
    return rows.scored(
        rows.plug_in() if method == Method.PLUG_IN else rows.bounds([chosen])[chosen]
    )


def score(
    draws: Any,
    target: Target,
    *,
    correlated: bool = True,
    columns: str | Sequence[str] = (),
    seed: int = 0,
) -> dict[str, Scored]:
    """The lower bounds of `distance` on all three metrics, for little more than the time of one."""
    rows = _rows(as_draws(draws, columns), target, seed, correlated)
    return {str(metric): rows.scored(e) for metric, e in rows.bounds(METRICS.values()).items()}


def _rows(draws: Draws, target: Target, seed: int, correlated: bool) -> Rows:
    check_own(target)
    if target.lacks_draws:  # a slip must not wait for the chains
        check_shape(draws, target.coordinates)
    return Rows(draws, referenced(target), seed, correlated)
