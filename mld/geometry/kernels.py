"""Maps onto the simplex that take an iteration, for clouds of shape (coordinates, chains).

Every inner loop runs along the chains and calls no maths library, so that it vectorises.
"""

import math

import numpy as np

from mld.arrays import Array, kernel

_NEAR = 4.0  # in the sum of the absolute values
_MOST_SWEEPS = 200
# A Newton step of relative size r leaves an error of about r².
_CONVERGED = 1e-8


@kernel
def _top(x: Array) -> Array:
    """Return each column's largest entry, or NaN unless the whole column is finite."""
    rows, chains = x.shape
    top = np.full(chains, -np.inf)
    for i in range(rows):
        for j in range(chains):
            top[j] = (x[i, j] if x[i, j] > top[j] else top[j]) + 0 * x[i, j]
    return top


@kernel
def project_simplex(x: Array) -> Array:
    """Project each column onto {x ≥ 0, Σx = 1}. A column that holds NaN or ±∞ becomes NaN.

    The projection is (x - t)₊, where t solves Σ (x - t)₊ = 1. That sum is convex and piecewise
    linear in t, so Newton's method (Michelot's iteration) climbs to the root from the t at which
    Σ (x - t) = 1, and has arrived once a step passes no coordinate.
    """
    rows, chains = x.shape
    work, projection = np.zeros((5, chains)), np.empty((rows, chains))
    threshold, size, mass, count, nearest = work[0], work[1], work[2], work[3], work[4]
    for i in range(rows):
        for j in range(chains):
            threshold[j] += x[i, j]
            size[j] += abs(x[i, j])
    # Far from the simplex, measure from the top, or rounding swallows the 1.
    remote = False
    for j in range(chains):
        threshold[j] = (threshold[j] - 1) * (1 / rows) if size[j] < _NEAR else -1.0
        remote |= not size[j] < _NEAR
    if remote:
        top = _top(x)
        for i in range(rows):
            for j in range(chains):
                projection[i, j] = x[i, j] - (0.0 if size[j] < _NEAR else top[j])
        x = projection

    for _ in range(rows):
        nearest[:] = np.inf
        # Two rows at a time halve the traffic to the sums.
        for i in range(0, rows, 2):
            other, weight = min(i + 1, rows - 1), 1.0 if i + 1 < rows else 0.0
            for j in range(chains):
                a, b = x[i, j] - threshold[j], x[other, j] - threshold[j]
                mass[j] += (a if a > 0 else 0.0) + weight * (b if b > 0 else 0.0)
                count[j] += (1.0 if a > 0 else 0.0) + (weight if b > 0 else 0.0)
                a, b = a if a > 0 else np.inf, b if b > 0 else np.inf
                a = a if a < b else b
                nearest[j] = (a if a < nearest[j] else nearest[j]) + 0.0  # or the store is masked
        passed = False
        for j in range(chains):
            step = (mass[j] - 1) / count[j]
            threshold[j] += step
            passed |= step > nearest[j]
            mass[j] = count[j] = 0.0
        if not passed:
            break

    for i in range(rows):
        for j in range(chains):
            height = x[i, j] - threshold[j]
            projection[i, j] = 0.0 if height <= 0 else 1.0 if height > 1 else height
    return projection


@kernel
def reflect_simplex(x: Array) -> Array:
    """Fold columns that sum to 1 into the simplex, by reflection in each violated face in turn.

    A reflection negates x_i and takes the difference from the others in equal parts. That shift is
    applied lazily, so a sweep over the faces costs O(rows). A column too far out to arrive in
    _MOST_SWEEPS sweeps is projected. One that holds NaN or ±∞ becomes NaN.
    """
    rows, chains = x.shape
    share = 2 / max(rows - 1, 1)
    folded, shift, outside = x.copy(), 0 * _top(x), np.zeros(chains)
    for _ in range(_MOST_SWEEPS):
        outside[:] = 0
        for i in range(rows):
            for j in range(chains):
                value = folded[i, j] + shift[j]
                depth = -value if value < 0 else 0.0
                shift[j] -= share * depth
                outside[j] += depth
                # From the value itself, so that a depth below the shift's rounding is not lost.
                folded[i, j] = depth - shift[j] if value < 0 else folded[i, j]
        if not outside.any():
            break
    for i in range(rows):
        for j in range(chains):
            folded[i, j] += shift[j]
    if outside.any():
        projection = project_simplex(folded)
        for i in range(rows):
            for j in range(chains):
                folded[i, j] = projection[i, j] if outside[j] > 0 else folded[i, j]
    return folded


@kernel
def glide_simplex(x: Array, velocity: Array, time: float) -> Array:
    """A billiard in the simplex: the points after `time`, above their velocities.

    A column that needs more than _MOST_SWEEPS bounces becomes NaN.
    """
    rows, chains = x.shape
    both, outside = np.empty((2 * rows, chains)), np.zeros(chains)
    for i in range(rows):
        for j in range(chains):
            both[i, j], both[rows + i, j] = x[i, j] + time * velocity[i, j], velocity[i, j]
            outside[j] += 1.0 if both[i, j] < 0 else 0.0
    for j in range(chains):
        if not outside[j]:
            continue
        for _ in range(_MOST_SWEEPS):
            # The face that was crossed longest ago turns the rest of the path.
            face, ago = -1, 0.0
            for i in range(rows):
                if both[i, j] < 0 and both[i, j] / both[rows + i, j] > ago:
                    face, ago = i, both[i, j] / both[rows + i, j]
            if face < 0:
                break
            for top in (0, rows):
                crossed = both[top + face, j]
                for i in range(top, top + rows):
                    both[i, j] += 2 / (rows - 1) * crossed
                both[top + face, j] = -crossed
        else:
            both[0, j] = np.nan
    return both


@kernel
def prox_simplex(x: Array, weights: Array) -> Array:
    """Minimise |z - x|²/2 - Σ w_i log z_i over the simplex, for each column and weights w ≥ 0.

    The minimiser is z_i = (u_i + √(u_i² + 4 w_i))/2 with u = x - t, where t makes Σz = 1. That sum
    is convex and falls in t, so Newton's method climbs to the root from any t below it. A column
    that holds NaN or ±∞ becomes NaN.
    """
    rows, chains = x.shape
    top = _top(x)
    # t is measured from the top. Since z ≥ max(u, 0), the root is past both Σu = 1 and max u = 1.
    t = np.full(chains, -1 / rows)
    for i in range(rows):
        for j in range(chains):
            t[j] += (x[i, j] - top[j]) * (1 / rows)
    t = np.maximum(t, -1.0)

    z, slopes = np.empty((rows, chains)), np.empty((rows, chains))
    step = np.zeros(chains)
    for _ in range(_MOST_SWEEPS):
        mass, slope = np.zeros(chains), np.zeros(chains)
        for i in range(rows):
            weight = weights[i]
            for j in range(chains):
                u = (x[i, j] - top[j]) - t[j]
                root = math.sqrt(u * u + 4 * weight) + 1e-300
                # The two roots multiply to -w, which spares the smaller one a cancellation.
                larger = (root + abs(u)) / 2
                z[i, j] = entry = larger if u > 0 else weight / larger
                slopes[i, j] = fall = entry / root
                mass[j] += entry
                slope[j] += fall
        step = (mass - 1) / slope
        t += step
        if not (mass - 1 > _CONVERGED).any():
            break
    for i in range(rows):
        for j in range(chains):
            last = z[i, j] - slopes[i, j] * step[j]
            z[i, j] = 0.0 if last < 0 else last
    return z


@kernel
def invert_barrier(y: Array) -> Array:
    """Return the point x of the simplex at which -1/x is y plus a constant: x_i = 1/(t - y_i).

    Measured from the largest y_i, t is between 1 and the number of rows. Newton's method solves
    1/Σx = 1, which is concave and nearly linear in t. A column that holds NaN or ±∞ becomes NaN.
    """
    rows, chains = y.shape
    top = _top(y)
    t = np.minimum(np.maximum(-top, 1.0), rows)  # after a short step, the constant is near 0
    x, step = np.empty((rows, chains)), np.zeros(chains)
    for _ in range(_MOST_SWEEPS):
        mass, slope = np.zeros(chains), np.zeros(chains)
        for i in range(rows):
            for j in range(chains):
                x[i, j] = entry = 1 / (t[j] - (y[i, j] - top[j]))
                mass[j] += entry
                slope[j] += entry * entry
        step = (mass - 1) / slope
        if not (np.abs(step) > _CONVERGED * t).any():
            break
        t = np.maximum(t + mass * step, 1.0)
    for i in range(rows):
        for j in range(chains):
            x[i, j] -= x[i, j] * x[i, j] * step[j]
    return x
