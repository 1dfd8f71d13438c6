"""Processor seconds to measure a TV near 0.01 within 10%, at 95%: MLD's bias on a Dirichlet.

The concentration is drawn from the seed. Ours is one whole run from the default start to the limit,
with its scoring, of pairs that double until the interval is that narrow. A run of four times as
many shows how near it came.

The time of independent chains is extrapolated, and errs low. They are given the best witness, ±½,
and its exact mean under the target, so that n chains have the variance 1/4n. That n is multiplied
by the iterations and by the measured time of a step of the JAX loop, with nothing for scoring.
"""

import time
from argparse import Namespace

import numpy as np

import mld
from benchmarks.speed.cases import Case
from benchmarks.speed.race import race
from benchmarks.speed.tables import table
from mld.distances import TV
from mld.distances.paired import PairedScorer
from mld.engines.paired.pairs import paired_chains
from mld.samplers import Sampler, make_sampler

DIM, ERROR, CRITICAL = 16, 0.1, 1.96
STEP = 0.0175
"""Divided by the concentration, it leaves a TV near 0.01."""
E_FOLDS = 8


def _measure(sampler: Sampler, pairs: int, iterations: int, seed: int) -> tuple[float, ...]:
    """The TV, half its interval, and the seconds."""
    began, target = time.process_time(), sampler.target
    exact = target.draw(pairs, np.random.default_rng([seed, pairs]))
    chains = paired_chains(sampler, target.default_start, exact, seed + pairs)
    x, _, partners = np.vsplit(chains.advance(iterations), 3)
    value, *others = PairedScorer(target, seed).read(x, partners, [TV]).scores[TV].replicates()
    return value, CRITICAL * float(np.std(others)), time.process_time() - began


def report(options: Namespace) -> str:
    alpha = round(np.random.default_rng(options.seed).uniform(2, 4), 1)
    sampler = make_sampler("mld", mld.Dirichlet([alpha] * (DIM + 1)), STEP / alpha)
    iterations, pairs = round(E_FOLDS * sampler.scales()[1] / sampler.step_size), 1024
    _measure(sampler, pairs, 2, options.seed)  # compiles
    while (found := _measure(sampler, pairs, iterations, options.seed))[1] > ERROR * found[0]:
        pairs *= 2
    value, half, seconds = found
    check = _measure(sampler, 4 * pairs, iterations, options.seed)
    chains = (CRITICAL / (ERROR * value)) ** 2 / 4
    # The step's time does not depend on the concentration. The peer takes its faster size.
    steps = (race(Case("mld", "dirichlet", size, DIM), ["JAX"])["JAX"] for size in (1024, 8192))
    theirs = chains * iterations * DIM * min(map(float, steps)) / 1e9
    rows = [
        {"what": "pairs", "chains": pairs, "TV": f"{value:.4f} ± {half:.4f}", "seconds": seconds},
        {"what": "the check", "chains": 4 * pairs, "TV": f"{check[0]:.4f} ± {check[1]:.4f}"},
        {
            "what": "JAX, extrapolated",
            "chains": chains,
            "seconds": theirs,
            "ratio": theirs / seconds,
        },
    ]
    settings = f"Concentration {alpha}, dimension {DIM}, step {sampler.step_size:.2g}"
    return f"{settings}, {iterations:,} iterations.\n\n{table(rows)}"
