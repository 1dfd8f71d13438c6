"""The claim that SMLD converges as 1/√T on a Dirichlet posterior.

As in the theorem, the law is that of an iterate drawn uniformly from the first T, and the step is
constant and tuned to T. Steps are chosen on one set of chains and measured on another, since the
least of several noisy values is too low. The KL is a lower bound; in one dimension, a test holds it
within 15% of quadrature.
"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mld.arrays import Array
from mld.distances import KL, Method, Status
from mld.distances.scorer import Reading, Scorer
from mld.engines.chains import Chains, check_size
from mld.rates.fit import slope
from mld.rates.published import verdict
from mld.samplers import Sampler, make_sampler
from mld.sections.base import Frames, Task
from mld.sections.topics.contest import Row
from mld.sections.topics.schema import PosteriorExperiment
from mld.streams import generator
from mld.targets import Dirichlet, Start

TABLES = ["topics.horizons", "topics.rates"]
_BYTES_PER_VALUE, _SLOW_MINUTES = 80, 2e-6 / 60  # for a chain and a category, search included

_ESTIMATE = "value low high floor method status".split()

PUBLISHED = 0.5
SOURCE = "Hsieh, Kavis, Rolland & Cevher 2018 (that it is a drawn iterate's KL is unconfirmed)"

PATIENCE, MOST_STEPS = 2, 40
"""The search ends once this many steps in a row have improved no horizon."""


def prepare(experiment: PosteriorExperiment, step_size: float = 1.0) -> tuple[Sampler, Start]:
    target = Dirichlet(experiment.posterior.alpha, experiment.posterior.counts)
    check_size(experiment.chains, target.coordinates)
    options = {"batch_size": experiment.batch_size, "iterate": "uniform"}
    sampler, start = (
        make_sampler("smld", target, step_size, **options),
        target.start(experiment.start),
    )
    if objection := sampler.objection():
        raise ValueError(objection)
    sampler.check_start(np.asarray(start))
    return sampler, start


def _readings(
    experiment: PosteriorExperiment, step: float, horizons: list[int], chains: int, seed: int
) -> Iterator[tuple[int, Reading]]:
    sampler, start = prepare(experiment, step)
    run, scorer = Chains(sampler, start, chains, seed), Scorer(sampler.target, chains, seed)
    return ((horizon, scorer.read(run.advance(horizon), [KL])) for horizon in horizons)


def tune(experiment: PosteriorExperiment, seed: int) -> dict[int, float]:
    """The best step for each horizon, going down the lattice 2^(-j/2) from one that is too long."""
    horizons = list(experiment.horizons)
    top = math.ceil(2 * math.log2(8 * prepare(experiment)[0].scales()[0]))
    least, rungs = dict.fromkeys(horizons, math.inf), dict.fromkeys(horizons, top)
    for rung in range(top, top - MOST_STEPS, -1):
        for horizon, reading in _readings(
            experiment, 2 ** (rung / 2), horizons, experiment.chains // 4, seed
        ):
            if (value := reading.estimate(KL).value) < least[horizon]:
                least[horizon], rungs[horizon] = value, rung
        if min(least.values()) < math.inf and rung <= min(rungs.values()) - PATIENCE:
            break
    return {horizon: 2 ** (rung / 2) for horizon, rung in rungs.items()}


def task(name: str, experiment: PosteriorExperiment, seed: int) -> Task:
    values = experiment.chains * prepare(experiment)[0].target.coordinates
    megabytes = 500 + round(values * _BYTES_PER_VALUE / 1e6)
    minutes = 10 + round(values * sum(experiment.horizons) * _SLOW_MINUTES)
    return Task(f"smld on {name}", measure, (name, experiment, seed), (), (), megabytes, minutes)


def measure(name: str, experiment: PosteriorExperiment, seed: int) -> Frames:
    names = {"experiment": name, "target": "dirichlet", "sampler": "smld", "metric": KL}
    tuning, measuring = generator(seed, "horizons").integers(2**62, size=2).tolist()
    steps = tune(experiment, tuning)
    rows: list[Row] = []
    fitted: dict[int, Array] = {}
    for step in dict.fromkeys(steps.values()):
        horizons = [horizon for horizon in steps if steps[horizon] == step]
        for horizon, reading in _readings(experiment, step, horizons, experiment.chains, measuring):
            estimate = reading.estimate(KL)
            if estimate.status is Status.OK and KL.clear(estimate.value, estimate.floor):
                fitted[horizon] = np.maximum(reading.scores[KL].replicates(), estimate.floor)
            row = names | {"iteration": horizon, "step_size": step}
            row |= {column: getattr(estimate, column) for column in _ESTIMATE}
            rows.append(row | {"fitted": horizon in fitted})
    rows.sort(key=lambda row: row["iteration"])
    fit = slope(np.log([*fitted]), np.log([*fitted.values()]), np.ones((len(fitted), 1)))
    # An exponent that is not resolved is not given, lest it be quoted.
    exponent = [-fit.value, -fit.high, -fit.low] if fit.resolved else [math.nan] * 3
    rate = names | {
        "quantity": "distance_vs_iterations",
        **dict(zip(("exponent", "low", "high"), exponent, strict=True)),
        "points": len(fitted),
        "method": Method.LOWER_BOUND,
        "published": PUBLISHED,
        "source": SOURCE,
        "verdict": verdict(fit, -PUBLISHED),  # as with a cost, the lower slope is the faster
    }
    return {"topics.horizons": pd.DataFrame(rows), "topics.rates": pd.DataFrame([rate])}
