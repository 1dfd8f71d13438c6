"""`mld.sample` against the fastest peer, in nanoseconds per coordinate-step: float64, one core.

Each is the least processor time of three, taken in turns after compiling. Ours is of the whole
call; a peer's is of its loop alone, in the faster array layout. Every peer's moments are first
checked against ours. The last size is drawn from the seed.
"""

from argparse import Namespace
from statistics import geometric_mean

from benchmarks.speed.cases import main_cases, random_size
from benchmarks.speed.peers.loops import fastest_generator
from benchmarks.speed.race import race
from benchmarks.speed.tables import table

SIZES = (256, 10), (8192, 64), (512, 1000)


def report(options: Namespace) -> str:
    rows = [
        race(case) for size in (*SIZES, random_size(options.seed)) for case in main_cases(*size)
    ]
    ratios = [float(row["ratio"]) for row in rows]
    mean, worst = geometric_mean(ratios), min(ratios)
    rows.append({"sampler": "geometric mean", "ratio": mean})
    rows.append({"sampler": "worst case", "ratio": worst})
    return (
        f"{table(rows)}\n\nJAX's fastest generator here, which it used, is {fastest_generator()}."
    )
