"""Are the sampled distances sharp, honest, sighted and quick? Prints a table for each question.

OPENBLAS_NUM_THREADS=1 python benchmarks/calibration.py [--tables sharp honest sighted quick]
"""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from known_laws import Law, dirichlet_limit, exact, limit, shifted, transient
from scipy import special

import mld
from mld.arrays import Array
from mld.distances import METRICS
from mld.distances.groups import CRITICAL
from mld.streams import generator
from mld.targets import Product, Target

Row = dict[str, object]

DIM, DRAWS = 32, 200_000
RECOVERY = {"w2": 0.8, "tv": 0.8, "kl": 0.7}
OVERSHOOTS = 0.08
SECONDS = 1.0


def boxes(dim: int) -> list[Product]:
    return [mld.UniformBox(dim), mld.TruncatedGaussian(dim, mean=0.3, scale=0.5)]


def label(target: Target) -> str:
    if isinstance(target, mld.Dirichlet):
        ends = sorted({min(target.alpha), max(target.alpha)})
        return "dirichlet " + " to ".join(f"{alpha:g}" for alpha in ends)
    return target.kind


def repeat(
    laws: list[Law], count: int, seeds: int
) -> Iterator[tuple[Law, dict[str, list[mld.Estimate]]]]:
    """Each law's estimates of its finite distances. A seed renews the draws and the reference."""
    # With the seed outermost, laws that have the same target share its reference.
    scores = [[law.score(count, seed) for law in laws] for seed in range(seeds)]
    for law, runs in zip(laws, zip(*scores, strict=True), strict=True):
        finite = [metric for metric, truth in law.truth.items() if truth < np.inf]
        yield law, {metric: [run[metric] for run in runs] for metric in finite}


def sharp() -> Iterator[Row]:
    """Median value over 20 seeds, as a share of the truth (first-order, on the Dirichlets)."""
    corners = product(boxes(DIM), ("mld", "projected", "myula"), (limit, transient), (0.08, 0.5))
    laws = [stage(sampler, target, tv) for target, sampler, stage, tv in corners]
    for alpha in (np.full(DIM + 1, 1.0), np.full(DIM + 1, 4.0), np.linspace(1, 8, DIM + 1)):
        laws.append(dirichlet_limit(mld.Dirichlet(tuple(alpha.tolist())), 0.08, 2 * DRAWS, 200))
    for law, runs in repeat(laws, DRAWS, seeds=20):
        shares = {m: np.median([e.value for e in runs[m]]) / law.truth[m] for m in runs}
        row: Row = {"target": label(law.target), "law": law.name}
        row |= {f"true {metric}": law.truth[metric] for metric in runs}
        if "w2" in runs:
            row["w2 floor"] = np.median([e.floor for e in runs["w2"]])
        yield row | shares | {"met": all(shares[m] >= RECOVERY[m] for m in shares)}


def honest() -> Iterator[Row]:
    """The share of 200 seeds in which `low` exceeds the truth."""
    for count, dim in ((256, 1), (256, 32), (2048, 1), (2048, 8), (2048, 32), (16_384, 2)):
        floor = CRITICAL * np.sqrt(0.5 / count)
        box, bell = boxes(dim)
        laws = [
            *(exact(mld.Dirichlet((alpha,) * (dim + 1))) for alpha in (0.5, 4.0)),
            exact(box),
            limit("mld", box, floor),
            limit("projected", box, floor),
            exact(bell),
            limit("myula", bell, floor),
            transient("mld", bell, 0.3),
            shifted(dim, floor),
            shifted(dim, 0.998),
        ]
        for law, runs in repeat(laws, count, seeds=200):
            shares = {m: np.mean([e.low > law.truth[m] for e in runs[m]]) for m in runs}
            row: Row = {"draws": count, "dim": dim, "target": label(law.target), "law": law.name}
            yield row | shares | {"met": max(shares.values()) <= OVERSHOOTS}


def faults(count: int) -> Iterator[tuple[str, Target, Array]]:
    """Wrong draws. The first three kinds have exactly the right marginals."""
    rng = generator(0, "faults")
    box, simplex = mld.UniformBox(DIM), mld.Dirichlet((1.0,) * (DIM + 1))

    scores = 0.05**0.5 * rng.standard_normal(count) + 0.95**0.5 * rng.standard_normal((DIM, count))
    yield "copula with correlation 0.05", box, 2 * special.ndtr(scores) - 1

    x = box.draw(count, rng)
    x[1] = np.copysign(x[0], x[1])
    yield "one uncorrelated pair of equal size", box, x

    # Swapping two of three exchangeable coordinates flips this sign and keeps the third.
    x = simplex.draw(count, rng)
    odd = (x[0] - x[1]) * (x[1] - x[2]) * (x[2] - x[0]) < 0
    x[:2, odd] = x[1::-1, odd]
    yield "one triple in cyclic order", simplex, x

    for target in (box, simplex):
        x = target.draw(count, rng)
        yield "collapsed to the mean", target, np.tile(x.mean(axis=1, keepdims=True), count)
        stray = target.draw(count // 100, rng)
        stray[0] = -1.001 if target is box else -0.001
        if target is simplex:
            stray[1] += 1 - stray.sum(axis=0)
        yield "1% just outside", target, np.hstack([stray, x[:, count // 100 :]])


def sighted() -> Iterator[Row]:
    """Each metric's value for faulty draws, left blank where it is at the floor."""
    for fault, target, x in faults(DRAWS):
        scores = mld.score(x.T, target, correlated=False)
        found = {m: e.value for m, e in scores.items() if e.status != "at_floor"}
        yield {"target": label(target), "fault": fault, **found, "met": "tv" in found}


def quick() -> Iterator[Row]:
    """Seconds for all three metrics, median of three. A checkpoint reuses the reference."""
    simplices = [mld.Dirichlet((alpha,) * (DIM + 1)) for alpha in (0.5, 4.0)]
    sizes = [(simplices[1], count) for count in (DRAWS // 4, DRAWS // 2, 2 * DRAWS)]
    exact(simplices[0]).score(1024, 0)  # imports and compiled kernels load once
    for target, count in [*product([*boxes(DIM), *simplices], [DRAWS]), *sizes]:
        rows, spells = np.ascontiguousarray(exact(target).rows(count, 0)), []
        for seed in (1, 3, 5):
            clock = [time.process_time()]
            mld.score(rows, target, seed=seed)
            clock.append(time.process_time())
            for metric in METRICS:
                mld.distance(rows, target, metric, seed=seed + 1)
            clock.append(time.process_time())
            mld.score(rows, target, seed=seed + 1)
            spells.append(np.diff([*clock, time.process_time()]))
        seconds = np.median(spells, axis=0)
        row = dict(zip(("score", "three distances", "checkpoint"), seconds, strict=True))
        met = seconds.max() <= SECONDS * count / DRAWS
        yield {"target": label(target), "draws": count, **row, "met": met}


def main() -> None:
    tables = {table.__name__: table for table in (sharp, honest, sighted, quick)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    met = True
    for name in parser.parse_args().tables:
        frame = pd.DataFrame(tables[name]())
        frame["met"] = frame.pop("met")
        text = frame.to_string(index=False, na_rep="", float_format="{:.3g}".format)
        print(f"{name}: {tables[name].__doc__}\n{text}\n", flush=True)
        met &= bool(frame["met"].all())
    sys.exit(not met)


if __name__ == "__main__":
    main()
