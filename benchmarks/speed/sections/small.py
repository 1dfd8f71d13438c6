"""Few chains and many steps, in microseconds per step.

Ours is one call of 100,000 steps. Peers run as in `sample`, and JAX draws its noise in advance.
"""

from argparse import Namespace

from benchmarks.speed.cases import main_cases
from benchmarks.speed.race import race
from benchmarks.speed.tables import table

ITERATIONS = 100_000


def report(options: Namespace) -> str:
    return table(
        [
            race(case, unit=lambda _, seconds: 1e6 * seconds, iterations=ITERATIONS)
            for case in main_cases(4, 10)
            if case.sampler != "projected"
        ]
    )
