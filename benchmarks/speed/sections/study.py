"""A shipped study in a fresh folder, on two cores and then on one.

Memory is the peak sum of the resident sizes of all its processes, read twice a second. For the
overhead, the measuring jobs run again with every cell already stored: Snakemake starts and
schedules them, and they import mld and compute nothing. That wall time is scaled from their number
to the number of all jobs. To it are added the imports that such a job never comes to: POT for each
job with particles, and the plotting libraries for each job that does not measure.
"""

import re
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

import psutil

from benchmarks.speed import machine, timing
from benchmarks.speed.commands import command, job_outputs, python, scratch
from benchmarks.speed.tables import Row, table
from mld.runs import shipped_studies
from mld.study.plan import Plan


def _gigabytes() -> float:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e9


def _row(what: str, value: float) -> Row:
    return {"what": what, "ours": value}


def _late_imports(study: str, others: int) -> float:
    """Their seconds, summed over the jobs."""
    jobs = Plan.read(shipped_studies()[study]).jobs().values()
    sampled = sum(any(cell.engine == "particles" for cell in job.cells) for job in jobs)
    lines = "", "mld.distances.plug_in.pot()", "import mld.report.figures"
    bare, pot, plotting = timing.best(
        {line: partial(python, "-c", f"import mld.study.cache; {line}") for line in lines}
    ).values()
    return sampled * (pot - bare) + others * (plotting - bare)


def report(options: Namespace) -> str:
    with scratch() as folder, machine.pinned(2), ThreadPoolExecutor(1) as pool:
        run = partial(command, "run", options.study, "--cores", 2, folder=folder)
        printed: list[str] = []
        running, peak = pool.submit(timing.seconds, lambda: printed.append(run())), 0.0
        while wait([running], timeout=0.5).not_done:
            peak = max(peak, _gigabytes())
        wall, idle, outputs = running.result(), timing.seconds(run), job_outputs(folder)
        for output in outputs:
            output.unlink()
        replay = timing.seconds(partial(run, "--until", "measure"))
    with scratch() as folder:
        alone = timing.seconds(partial(command, "run", options.study, "--cores", 1, folder=folder))
    jobs = int(re.findall(r"\d+ of (\d+) steps", printed[0])[-1]) - 1  # the rule `all` runs nothing
    overhead = replay * jobs / len(outputs) + _late_imports(options.study, jobs - len(outputs)) / 2
    rows = [
        _row(f"`{options.study}`: wall time (s)", wall),
        _row("peak memory (GB)", peak),
        _row(f"overhead of {jobs} jobs, {overhead:.0f} s (%)", 100 * overhead / wall),
        _row("then, with nothing to do (s)", idle),
        _row(f"times as fast as on one core, {alone:.0f} s", alone / wall),
    ]
    return table(rows)
