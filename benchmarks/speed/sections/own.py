"""A user's own sampler, and the wait for a first result.

The sampler is projected Langevin, written as a plug-in. A first result is timed from the start of
Python, on an empty Numba cache and a full one.
"""

from argparse import Namespace
from functools import partial

import mld
from benchmarks.speed import timing
from benchmarks.speed.cases import Case, random_size
from benchmarks.speed.commands import python, scratch
from benchmarks.speed.tables import Row, table
from mld.arrays import Array

ITERATIONS = 300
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
    run = partial(
        mld.sample, case.target, step_size=0.02, iterations=ITERATIONS, chains=case.chains
    )
    samplers = {"built in (ns)": "projected", "`pure` (ns)": Pure, "in Python (ns)": Plain}
    times = timing.best({name: partial(run, sampler) for name, sampler in samplers.items()})
    return case.labels | {name: case.nanoseconds(times[name] / ITERATIONS) for name in times}


def report(options: Namespace) -> str:
    sizes = (256, 10), random_size(options.seed)
    with scratch() as folder:
        first = partial(python, "-c", FIRST, NUMBA_CACHE_DIR=str(folder))
        waits = [{"cache": name, "seconds": timing.seconds(first)} for name in ("empty", "full")]
    return f"{table([_steps(Case('projected', 'box', *size)) for size in sizes])}\n\n{table(waits)}"
