"""The fast path on lesser processors, in nanoseconds per coordinate-step.

Each column is a process of its own, in which Numba compiles for that processor. NumPy still uses
all that this one has. Each must give the same law as the native code.
"""

import pickle
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from benchmarks.speed import agreement, machine, timing
from benchmarks.speed.cases import main_cases
from benchmarks.speed.commands import python, scratch
from benchmarks.speed.tables import table
from mld.arrays import Array

CASES = main_cases(1024, 64)
ITERATIONS = 200


def _measure() -> list[tuple[float, Array]]:
    """Each case's time, and its draws."""
    draws = [case.sample(agreement.ITERATIONS) for case in CASES]
    times = timing.best({case: partial(case.sample, ITERATIONS) for case in CASES})
    return list(
        zip([case.nanoseconds(times[case] / ITERATIONS) for case in CASES], draws, strict=True)
    )


def _held_to(processor: str) -> list[tuple[float, Array]]:
    with scratch() as folder:
        # Numba adds the host's features to any processor's, unless it is given a list of them.
        numba = {
            "NUMBA_CPU_NAME": processor,
            "NUMBA_CPU_FEATURES": "",
            "NUMBA_CACHE_DIR": str(folder),
        }
        python("-m", __name__, folder / "measured", **numba)
        return pickle.loads((folder / "measured").read_bytes())


def report(options: Namespace) -> str:
    processors = {"AVX2": "x86-64-v3"} if "avx2" in machine.vector_extensions() else {}
    native = _measure()
    rows = [case.labels | {"native": time} for case, (time, _) in zip(CASES, native, strict=True)]
    for name, processor in (processors | {"generic": "generic"}).items():
        for case, row, (_, ours), (time, draws) in zip(
            CASES, rows, native, _held_to(processor), strict=True
        ):
            agreement.check(f"{name} on {case}", ours, draws, case)
            row |= {name: time, f"{name} ÷ native": time / row["native"]}
    return table(rows)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(_measure()))
