"""A user's own sampler, mini-batches, and the wait for a first result.

The sampler is projected Langevin, as a plug-in and as the same NumPy loop by hand, in nanoseconds
per coordinate-step. A whole step of smld is set against NumPy's draw of its batches alone. A first
result is timed from the start of Python, on an empty Numba cache and a full one.
"""

from argparse import Namespace
from functools import partial

import numpy as np

import mld
from benchmarks.speed import timing
from benchmarks.speed.cases import ALPHA, Case, random_size
from benchmarks.speed.commands import python, scratch
from benchmarks.speed.peers.loops import with_numpy
from benchmarks.speed.tables import Row, table
from mld.arrays import Array

VALUES, MOST_ITERATIONS = 10**7, 20_000
FIRST = (
    "import mld; mld.sample(mld.Dirichlet([2] * 11), 'mld', step_size=.1, iterations=9, chains=9)"
)


class Plain(mld.GaussianMove):
    boundary = "project"

    def force(self, x: Array) -> Array:
        return self.target.gradient(x)


class Pure(Plain):
    pure = True


def _steps(case: Case) -> Row:
    count, peer = min(VALUES // (case.chains * case.dim), MOST_ITERATIONS), with_numpy(case, 0)
    run = partial(
        mld.sample, case.target, step_size=case.step_size, iterations=count, chains=case.chains
    )
    samplers = {"built in": "projected", "`pure`": Pure, "not `pure`": Plain}
    tasks = {name: partial(run, sampler) for name, sampler in samplers.items()}
    times = timing.best(tasks | {"by hand": partial(peer.advance, peer.start, 0, count)})
    ratio = {"by hand ÷ not `pure`": times["by hand"] / times["not `pure`"]}
    return case.labels | {name: case.nanoseconds(times[name] / count) for name in times} | ratio


def _batches(each: int, random: np.random.Generator) -> Row:
    """A batch has about `each` observations a category, a tenth of all."""
    case, count = Case("smld", "posterior", 1024, int(random.integers(16, 65))), 40
    counts = random.poisson(10 * each, case.dim + 1)
    size, target = int(counts.sum() // 10), mld.Dirichlet(ALPHA, counts.tolist())
    ours = partial(mld.sample, target, "smld", step_size=0.01 / each, batch_size=size)
    draw = partial(random.multivariate_hypergeometric, counts, size, count * case.chains)
    run = partial(ours, iterations=count, chains=case.chains)
    times = timing.best({"a step": run, "NumPy's draw": draw}, repeats=2)
    steps = {name: case.nanoseconds(time / count) for name, time in times.items()}
    ratio = times["NumPy's draw"] / times["a step"]
    return case.labels | {"batch": size} | steps | {"ratio": ratio}


def report(options: Namespace) -> str:
    sizes = (4, 10), (256, 10), random_size(options.seed), (512, 1000)
    steps = [_steps(Case("projected", "box", *size)) for size in sizes]
    batches = [_batches(each, np.random.default_rng(options.seed)) for each in (30, 10_000)]
    with scratch() as folder:
        first = partial(python, "-c", FIRST, NUMBA_CACHE_DIR=str(folder))
        waits = [{"cache": name, "seconds": timing.seconds(first)} for name in ("empty", "full")]
    return "\n\n".join(map(table, (steps, batches, waits)))
