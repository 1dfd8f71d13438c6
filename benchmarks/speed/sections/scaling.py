"""The cost of ten times the size, on one core. The usual chains and dimension come from the seed.

Memory is the peak of what Python and NumPy allocate during the call. Every cell has a new target
and every score a new seed, so that no cache answers.
"""

import tracemalloc
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

import mld
from benchmarks.speed import timing
from benchmarks.speed.cases import BOX, Case, random_size
from benchmarks.speed.commands import scratch, write_study
from benchmarks.speed.tables import Row, table
from mld.study.cache import measure
from mld.study.plan import Job, Plan


def _row(what: str, size: int, usual: float, larger: float) -> Row:
    costs = {"what": what, "usual size": size, "usual": usual, "ten times": larger}
    return costs | {"ratio": larger / usual}


def _time(what: str, run: Callable[[int], object], size: int) -> Row:
    run(size)
    times = timing.best({each: partial(run, each) for each in (size, 10 * size)}, repeats=2)
    return _row(f"{what} (s)", size, *times.values())


def _megabytes(case: Case, iterations: int) -> float:
    tracemalloc.start()
    case.sample(iterations)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _sampling(case: Case) -> list[Row]:
    steps, name = 5_000_000 // (case.chains * case.dim), f"{case.sampler}, {case.family}"
    return [
        _time(f"{name}: chains", lambda n: replace(case, chains=n).sample(steps), case.chains),
        _time(f"{name}: iterations", case.sample, steps),
        _time(f"{name}: dimension", lambda n: replace(case, dim=n).sample(steps), case.dim),
        _row(f"{name}: iterations (MB)", steps, *(_megabytes(case, n * steps) for n in (1, 10))),
    ]


def report(options: Namespace) -> str:
    size, generator = random_size(options.seed), np.random.default_rng(options.seed)

    def plan(cells: int) -> list[Job]:
        sweep = {"target.mean": generator.uniform(0.2, 0.4, cells).tolist()}
        with scratch() as folder:
            study = write_study(
                folder, target=BOX, samplers=["mld"], dims=[4], step_sizes=[0.01], sweep=sweep
            )
            return list(Plan.read(study).jobs().values())

    def run(cells: int) -> object:
        return [list(measure(job.cells)) for job in plan(cells)]

    scored = Case("mld", "dirichlet", 200_000, 10)
    draws = scored.sample(20)

    def score(count: int) -> object:
        return mld.score(draws[:count], scored.target, seed=int(generator.integers(2**31)))

    return table(
        [
            *_sampling(Case("mld", "dirichlet", *size)),
            *_sampling(Case("projected", "box", *size)),
            _time("grid cells, planning", plan, 100),
            _time("grid cells, running", run, 2),
            _time("draws scored", score, len(draws) // 10),
        ]
    )
