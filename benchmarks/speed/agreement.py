"""Whether a peer's chains have the same law as ours."""

import numpy as np

from benchmarks.speed.cases import Case
from mld.arrays import Array

ITERATIONS = 12
"""So early that the law still shows the drift and the noise apart, as the limit would not."""

LEAST_CHAINS = 1024
STANDARD_ERRORS = 5


def _moments(moves: Array) -> Array:
    """Of each chain. Most are pooled over the coordinates, which makes them sharp."""
    ramp = np.linspace(-1, 1, moves.shape[1])
    squares, average = moves * moves, moves.mean(axis=1)
    pooled = [power.mean(axis=1) for power in (moves * ramp, squares, squares * moves)]
    return np.array([average, average**2, *pooled, moves[:, 0], moves[:, -1], squares[:, -1]])


def check(name: str, ours: Array, theirs: Array, case: Case) -> None:
    """Raise unless the moments of the two clouds, a row a chain, agree within Monte Carlo error."""
    if theirs.dtype != np.float64 or theirs.shape != ours.shape:
        raise AssertionError(f"{name} gave {theirs.dtype} of shape {theirs.shape}")
    first, second = (
        np.vstack(
            [_moments(own / unit.std()) for own, unit in zip(moves, case.moves(ours), strict=True)]
        )
        for moves in map(case.moves, (ours, theirs))
    )
    # On the simplex the average move is zero, and its spread is only rounding.
    error = np.sqrt((first.var(axis=1) + second.var(axis=1)) / len(ours)) + 1e-9
    gap = (np.abs(first.mean(axis=1) - second.mean(axis=1)) / error).max()
    if not gap < STANDARD_ERRORS:
        raise AssertionError(f"{name} differs from mld by {gap:.1f} standard errors")
