"""One core against two, in seconds.

The study has four like jobs of the particle engine. It runs once on each, in a fresh folder. Its
second row stops the same clock when the last measuring job ends, before tables and figures.
"""

import time
from argparse import Namespace
from functools import partial

from benchmarks.speed import machine, timing
from benchmarks.speed.cases import Case, random_size
from benchmarks.speed.commands import command, job_outputs, scratch, write_study
from benchmarks.speed.tables import Row, table

SAMPLE_SECONDS = 0.4
STUDY_ITERATIONS = 5000


def _row(what: str, one: float, two: float) -> Row:
    return {"what": what, "one core": one, "two cores": two, "ratio": one / two}


def _sample(case: Case) -> Row:
    def run(cores: int, iterations: int) -> None:
        with machine.pinned(cores):
            case.sample(iterations, cores=cores)

    run(2, 2)
    iterations = timing.iterations_lasting(SAMPLE_SECONDS, partial(run, 1))
    times = timing.best(
        {cores: partial(run, cores, iterations) for cores in (1, 2)}, clock=timing.seconds
    )
    return _row(f"`mld.sample`: {', '.join(case.labels.values())}", *times.values())


def _workflow(cores: int) -> tuple[float, float]:
    """Seconds until the run ends, and until its last measuring job does."""
    with scratch() as folder, machine.pinned(cores):
        study = write_study(
            folder,
            target={"kind": "dirichlet", "alpha": 2},
            samplers=[{"kind": "mld", "reference": n, "label": f"mld-{n}"} for n in range(4)],
            dims=[16],
            step_sizes=[0.1],
            iterations=[STUDY_ITERATIONS],
            chains=16_384,
            engine="particles",
        )
        began = time.time()
        command("run", study, "--cores", cores, folder=folder)
        return time.time() - began, max(job.stat().st_mtime for job in job_outputs(folder)) - began


def report(options: Namespace) -> str:
    if len(machine.CORES) < 2:
        return "Not measured: there is only one core."
    cases = [
        Case("mld", "dirichlet", 8192, 64),
        Case("myula", "dirichlet", *random_size(options.seed)),
    ]
    rows = [_sample(case) for case in cases]
    whole, measuring = zip(_workflow(1), _workflow(2), strict=True)
    return table([*rows, _row("`mld run`", *whole), _row("`mld run`, measuring", *measuring)])
