"""Each engine and kind of target, and a study's life through both interfaces, in processor seconds.

The targets' options are drawn from the seed. A cell is one sampler's search on one target, in this
process, and `found` counts its costs and limits. It is timed after a like cell has compiled the
code. The study is one experiment with a sweep. It runs under one seed from Python and under another
by the command, each in a fresh folder, and then the two are compared.
"""

from argparse import Namespace
from contextlib import chdir
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import yaml

import mld
from benchmarks.speed import timing
from benchmarks.speed.commands import command, scratch, write_study
from benchmarks.speed.tables import Row, table
from mld.distances import Status
from mld.study.cache import Store, measure
from mld.study.plan import Plan

SAMPLED = {"budget": 2e8, "accuracies": [0.28, 0.2]}
CHAINS, DRAWS = 4, 5000


def _experiments(random: np.random.Generator) -> dict[str, dict[str, Any]]:
    def drawn(low: float, high: float) -> float:
        return round(random.uniform(low, high), 2)

    def experiment(sampler: object, dim: int, kind: str, more: dict, **options: Any) -> dict:
        target = {"kind": kind, **options}
        return {"target": target, "samplers": [sampler], "dims": [dim], "metrics": ["tv"], **more}

    exact, alpha = {"accuracies": [0.05, 0.02]}, drawn(2, 4)
    paired = {"budget": 1e9, "metrics": ["w2", "tv", "kl"]}
    warm = {"start": "warm", "accuracies": [0.04], "budget": 2e8}
    box, reference = {"mean": drawn(0, 0.5), "scale": drawn(0.4, 0.8)}, {"reference_draws": 4096}
    return {
        "Beta": experiment("mld", 16, "beta", exact, a=drawn(0.6, 1), b=alpha),
        "two categories": experiment("projected", 1, "dirichlet", exact, alpha=alpha),
        "half-lines": experiment(
            "mld", 16, "truncated_gaussian", exact, lower=0, upper=np.inf, **box
        ),
        "a sampler with state": experiment(
            "leimkuhler_matthews",
            16,
            "truncated_gaussian",
            exact | {"step_sizes": [0.04, 0.02]},
            **box,
        ),
        "pairs, with W2 from both sides": experiment("mld", 4, "dirichlet", paired, alpha=alpha),
        "twins": experiment("baoab", 4, "dirichlet", SAMPLED, alpha=alpha),
        "a warm start": experiment(
            {"kind": "hmc", "duration": 1.5}, 16, "gaussian", warm, scale=drawn(0.8, 1.2)
        ),
        "a polytope": experiment(
            "billiard",
            int(random.integers(4, 7)),
            "uniform_polytope",
            SAMPLED,
            body="random",
            **reference,
        ),
        "the lasso": experiment(
            "mala", 10, "lasso", SAMPLED, fraction=drawn(0.3, 0.6), **reference
        ),
    }


def _cell(feature: str, experiment: dict[str, Any], other: dict[str, Any]) -> Row:
    found: list[Any] = []
    for settings in (other, experiment):
        with scratch() as folder:
            [cell] = (entry.cell for entry in Plan.read(write_study(folder, **settings)).entries)
            store = Store(folder)
            reference = timing.cpu(partial(store.referenced, cell))
            seconds = timing.cpu(partial(found.extend, measure([store.referenced(cell)])))
    made = found[-1][1]
    count = sum(row.status is Status.OK for row in [*made.costs, *made.limits])
    row = {"feature": feature, "sampler": cell.sampler_kind, "dim": cell.dim, "engine": cell.engine}
    certified = {"its reference": reference} if cell.target.by_chains else {}
    return row | {"found": count, "seconds": seconds} | certified


def _study(random: np.random.Generator) -> list[Row]:
    sweep = {"target.condition_number": random.uniform([2, 4, 8], [3, 6, 12]).round(1).tolist()}
    experiment = {"target": "gaussian", "samplers": ["ula"], "dims": [2, 4, 8], "metrics": ["tv"]}
    experiment["step_sizes"], experiment["accuracies"] = [0.04, 0.02, 0.01], [0.1, 0.05]
    study = {"name": "timed", "experiments": {"timed": experiment | {"sweep": sweep}}}
    with scratch() as first, scratch() as second, chdir(first):
        (second / "timed.yaml").write_text(yaml.safe_dump(study | {"seed": 1}), encoding="utf-8")
        ours, theirs = first / "results/timed", second / "results/timed"

        def panel() -> object:
            name = (results := mld.load(ours)).complexity.experiment[0]
            return results.plot("cost-dim", experiment=name, metric="tv")

        tasks = {
            "run a study, with laws and report": (
                partial(mld.run, study, cores=1, progress=False),
                partial(command, "run", "timed.yaml", "--cores", 1, folder=second),
            ),
            "load its tables": (partial(mld.load, ours),),
            "plot: one panel; all and the report": (panel, partial(command, "plot", theirs)),
            "compare two results": (
                partial(mld.compare, ours, theirs),
                partial(command, "compare", ours, theirs),
            ),
        }
        return [_both(what, *pair) for what, pair in tasks.items()]


def _both(what: str, *tasks: Any) -> Row:
    return {"what": what} | dict(zip(["Python", "command"], map(timing.cpu, tasks), strict=False))


def _chains(random: np.random.Generator) -> Row:
    """Rounded CSV files of chains that keep most of their past, as another tool would write."""
    dim, kept = int(random.integers(4, 12)), random.uniform(0.5, 0.8)
    x = random.standard_normal((DRAWS, CHAINS, dim))
    for k in range(1, DRAWS):
        x[k] = kept * x[k - 1] + np.sqrt(1 - kept**2) * x[k]
    with scratch() as folder:
        files = [folder / f"chain-{number}.csv" for number in range(CHAINS)]
        for file, chain in zip(files, x.swapaxes(0, 1), strict=True):
            named = pd.DataFrame(chain, columns=[f"p.{i + 1}" for i in range(dim)])
            named.assign(lp__=0).to_csv(file, index=False, float_format="%.8g")
        return _both(
            f"thin and score {CHAINS} files of {DRAWS:,} draws",
            partial(mld.score, files, mld.Gaussian(dim), columns="p"),
            partial(command, "score", *files, "--columns", "p", "--target", "gaussian"),
        )


def _sample(name: str, target: Any, sampler: str, step_size: float | None) -> Row:
    chains, iterations = 512, 50
    run = partial(mld.sample, target, sampler, step_size=step_size, chains=chains)
    run(iterations=1)
    seconds = timing.best({name: partial(run, iterations=iterations)}, repeats=2)[name]
    row = {"`mld.sample`": name, "sampler": sampler, "dim": target.dim}
    return row | {"µs a chain's step": 1e6 * seconds / (chains * iterations)}


def _samples(random: np.random.Generator) -> list[Row]:
    dim = int(random.integers(8, 17))
    normals = np.vstack([np.eye(dim), -np.eye(dim), random.standard_normal((dim, dim))])
    body = mld.UniformPolytope(normals, random.uniform(1, 2, len(normals)))
    lines = mld.TruncatedGaussian(dim, mean=random.uniform(0, 1), lower=0, upper=np.inf)
    steps = {"hit_and_run": None, "billiard": None, "dikin": 0.01, "mld": 0.01}
    return [
        *(_sample("a polytope", body, *each) for each in steps.items()),
        _sample("half-lines", lines, "mld", 0.01),
        _sample("the lasso", mld.Lasso(fraction=random.uniform(0.3, 0.6)), "reflected", 0.01),
    ]


def report(options: Namespace) -> str:
    random = np.random.default_rng(options.seed)
    timed, warming = _experiments(random), _experiments(random)
    brief = {"step_sizes": [0.1], "iterations": [2]}
    cells = [_cell(name, timed[name], warming[name] | brief) for name in timed]
    return "\n\n".join(map(table, (cells, _samples(random), [*_study(random), _chains(random)])))
