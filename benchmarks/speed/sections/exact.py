"""The exact engine's whole table on the box against simulation, in seconds on one core.

The table has the default accuracies and metrics in dimensions 1 to 256, with the step searched.
The simulation's time is extrapolated, and errs low: it is for the table's costliest TV entry alone,
with the best step given and nothing scored. It is that entry's iterations, times the measured time
of a chain's step, times the 10⁴/ε chains that estimate a probability ε to 1% of itself.
"""

import time
from argparse import Namespace
from functools import partial

from benchmarks.speed import timing
from benchmarks.speed.cases import BOX, Case
from benchmarks.speed.commands import scratch, write_study
from benchmarks.speed.tables import Row, table
from mld.study.cache import measure
from mld.study.plan import Plan

DIMS = [1, 4, 16, 64, 256]


def _costs(sampler: str, target: object, dims: list[int]) -> list[dict]:
    with scratch() as folder:
        plan = Plan.read(write_study(folder, target=target, samplers=[sampler], dims=dims))
    measured = measure([entry.cell for entry in plan.entries])
    return [vars(row) | {"dim": cell.dim} for cell, results in measured for row in results.costs]


def _row(sampler: str) -> Row:
    began = time.process_time()
    costs = _costs(sampler, BOX, DIMS)
    ours = time.process_time() - began
    entry = max(
        (row for row in costs if row["metric"] == "tv" and row["status"] == "ok"),
        key=lambda row: row["iterations"] * row["dim"] / row["epsilon"],
    )
    case, steps = Case(sampler, "box", 256, entry["dim"]), 500
    chain_step = timing.best({case: partial(case.sample, steps)})[case] / (steps * case.chains)
    simulation = entry["iterations"] * chain_step * 1e4 / entry["epsilon"]
    return {
        "sampler": sampler,
        "ours": ours,
        "simulation": simulation,
        "its entry": f"ε {entry['epsilon']}, dim {entry['dim']}, {entry['iterations']:.2g} steps",
        "ratio": simulation / ours,
    }


def report(options: Namespace) -> str:
    _costs("mld", "uniform_box", [1])  # on another target, so that only the code is warm
    return table([_row(sampler) for sampler in ("mld", "projected")])
