"""The command line beside the API, in seconds on one core.

Commands are timed from start to exit. They score exact draws of a Dirichlet in dimension 10, in all
three metrics. POT gives W2 alone, for the small file: its cost matrix for the large one would not
fit in memory.
"""

import itertools
from argparse import Namespace
from functools import partial

import numpy as np
import ot

import mld
from benchmarks.speed import timing
from benchmarks.speed.cases import ALPHA, BOX
from benchmarks.speed.commands import command, scratch, write_study
from benchmarks.speed.tables import Row, table

SMALL, LARGE = 2000, 200_000
CONCENTRATIONS = [ALPHA] * 11


def _scoring(count: int, seed: int) -> Row:
    draws, reference = np.random.default_rng(seed).dirichlet(CONCENTRATIONS, (2, count))
    target, seeds = mld.Dirichlet(CONCENTRATIONS), itertools.count()
    with scratch() as folder:
        np.save(folder / "x.npy", draws)
        np.savetxt(folder / "x.csv", draws, fmt="%.17g", delimiter=",")
        named = "--target", f"{{kind: dirichlet, alpha: {ALPHA}}}"
        tasks = {
            # Under one seed, later calls would reuse the first's reference draws.
            "`mld.score`": lambda: mld.score(draws, target, seed=next(seeds)),
            "`mld score` .npy": partial(command, "score", folder / "x.npy", *named),
            "`mld score` CSV": partial(command, "score", folder / "x.csv", *named),
        }
        if count <= SMALL:
            tasks["`ot.emd2`"] = lambda: ot.emd2(
                [], [], ot.dist(draws, reference), numItermax=10**8
            )
        times = timing.best(tasks, repeats=2)
    ratio = {"POT ÷ API": times["`ot.emd2`"] / times["`mld.score`"]} if count <= SMALL else {}
    return {"draws": count} | times | ratio


def _starting() -> list[Row]:
    with scratch() as folder:
        study = write_study(folder, target=BOX, samplers=["mld"], dims=[1], step_sizes=[0.01])
        run = partial(command, "run", study, "--cores", 1, folder=folder)
        run()
        if "Nothing to be done" not in run():
            raise RuntimeError("a finished study ran again: was the source edited meanwhile?")
        usage, idle = timing.best({"help": partial(command, "--help"), "run": run}, 2).values()
    return [
        {"command": "`mld --help`", "seconds": usage},
        {"command": "`mld run`, nothing to do", "seconds": idle},
    ]


def report(options: Namespace) -> str:
    scores = [_scoring(count, options.seed) for count in (SMALL, LARGE)]
    return f"{table(scores)}\n\n{table(_starting())}"
