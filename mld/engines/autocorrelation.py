"""How fast stationary chains forget: an estimate of the second eigenvalue λ₂.

Across chains, no function's correlation between two iterations exceeds λ₂^lag, and the slowest
function attains it. The slowest linear function of the normal scores is fitted on half of the
chains and measured on the other half.

For a reversible chain on a Gaussian that gives λ₂. Elsewhere it is somewhat low, by a share that
the step does not change. Under momentum the correlation swings, and it can be too low.
"""

from collections.abc import Mapping

import numpy as np
from scipy import linalg

from mld.arrays import Array
from mld.distances.groups import GROUPS, bootstrap, halves
from mld.distances.transport import Cloud

_COORDINATES = 128  # the fit takes the cube of this

_TELLING = 0.1, 0.5
"""A correlation below these is mostly noise, and one above still holds the faster modes."""

_RIDGE = 0.01  # on the simplex, one combination of the scores hardly varies


def slowest_correlation(before: Cloud, after: Cloud) -> Array:
    """Between the same chains' normal scores at two iterations: the value, then its replicates."""
    count = before.shape[1] - before.shape[1] % GROUPS
    rows = np.argsort((after - before).var(axis=1), kind="stable")[:_COORDINATES]  # moved least
    a, b = before[rows, :count], after[rows, :count]
    groups = [
        _correlations(slowest @ a[:, held], slowest @ b[:, held])
        for fit, held in halves(count)
        for slowest in [_slowest(a[:, fit], b[:, fit])]
    ]
    # The ends keep the logarithm finite.
    return np.clip(np.abs(bootstrap(np.concatenate(groups))), 0.02, 1 - 1e-9)


def relaxation(correlations: Mapping[range, Array]) -> Array:
    """Iterations per e-fold, then its replicates, from disjoint spells of iterations."""
    lags, values = (
        np.array([len(spell) for spell in correlations]),
        np.array([*correlations.values()]),
    )
    size = values[:, 0]
    miss = np.abs(np.log(size / np.clip(size, *_TELLING)))
    # Each telling spell counts by the precision of its rate. Without any, the first that comes
    # nearest stands in.
    chosen = (miss == 0) | (np.arange(len(miss)) == miss.argmin())
    weights = chosen * (lags * size / (1 - size**2)) ** 2
    return weights.sum() / (weights / lags @ -np.log(values))


def _slowest(a: Cloud, b: Cloud) -> Cloud:
    a, b = (cloud - cloud.mean(axis=1, keepdims=True) for cloud in (a, b))
    lagged = (a @ b.T).astype(float)
    total = (a @ a.T + b @ b.T) + _RIDGE * a.shape[1] * np.eye(len(a))
    values, vectors = linalg.eigh(lagged + lagged.T, total)
    return vectors[:, np.abs(values).argmax()].astype(np.float32)


def _correlations(a: Cloud, b: Cloud) -> Array:
    """Within each group of one half. Chains that all stand in one place have forgotten nothing."""
    u, v = (values.reshape(GROUPS // 2, -1).astype(float) for values in (a, b))
    u, v = (values - values.mean(axis=1, keepdims=True) for values in (u, v))
    size = np.sqrt((u * u).sum(axis=1) * (v * v).sum(axis=1))
    return np.divide((u * v).sum(axis=1), size, out=np.ones(len(u)), where=size > 0)
