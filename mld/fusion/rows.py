"""Kernels that make a cloud's rows from other rows, which a loop over entries cannot."""

import numpy as np

from mld.arrays import Array, Labels, kernel


@kernel
def combine(matrix: Array, x: Array) -> Array:
    return matrix @ x


@kernel
def take(x: Array, rows: Labels) -> Array:
    taken = np.empty((len(rows), x.shape[1]), x.dtype)
    for i, row in enumerate(rows):
        for j in range(x.shape[1]):
            taken[i, j] = x[row, j]
    return taken


@kernel
def stack(upper: Array, lower: Array) -> Array:
    return np.concatenate((upper, lower))
