"""Exact gamma and hypergeometric draws, from the words of a noise stream.

Both are by rejection. Each trial is made for many draws at once, so that its loop vectorises.
"""

import math

import numpy as np
from scipy import special

from mld.arrays import Array, Labels, kernel
from mld.engines.words import Words, normal, spare_uniform, uniform
from mld.fusion.elementary import log

# Past this table, Stirling's series to 1/k is exact to rounding.
_LOG_FACTORIALS = special.gammaln(np.arange(1, 4097))
# Stadlober's (1990) hat for the hypergeometric law has the width slope × √(variance + ½) + base.
_HAT_SLOPE, _HAT_BASE = 2 * math.sqrt(2 / math.e), 3 - 2 * math.sqrt(3 / math.e)


@kernel
def gamma(words: Words, shapes: Array, rows: int, columns: int) -> Array:
    """Marsaglia and Tsang's (2000) d (1 + t)³, with d = shape - ⅓ and t normal of variance 1/9d.

    Shapes are at least 1, and come as a column or for each entry.
    """
    draws, levels = normal(words, rows, columns), uniform(words, rows, columns)
    ds = np.empty(columns)
    for i in range(rows):
        if shapes.shape[1] == 1:
            ds[:] = shapes[i, 0] - 1 / 3
        else:
            for j in range(columns):
                ds[j] = shapes[i, j] - 1 / 3
        for j in range(columns):
            t = draws[i, j] / math.sqrt(9 * ds[j])
            # The chance of passing is exp(-3d ∫ s³/(1 + s) ds) from 0 to t, so at least this.
            sure = (1 - levels[i, j]) * (1 + t if t < 0 else 1.0) > 0.75 * ds[j] * t**4
            levels[i, j] = 0.0 if sure else levels[i, j]
            draws[i, j] = ds[j] * (1 + t) ** 3 if sure else t
        for j in range(columns):
            if levels[i, j]:
                draws[i, j] = _gamma_in_doubt(words, ds[j], draws[i, j], levels[i, j])
    return draws


@kernel
def _gamma_in_doubt(words: Words, d: float, t: float, level: float) -> float:
    while t <= -1 or log(level) > 3 * d * (log(1 + t) - t + t * t / 2 - t**3 / 3):
        radius = math.sqrt(-2 * log(spare_uniform(words)) / (9 * d))
        t, level = radius * math.cos(math.pi * spare_uniform(words)), spare_uniform(words)
    return d * (1 + t) ** 3


@kernel
def tally(words: Words, labels: Labels, size: int, rows: int, columns: int) -> Array:
    """The first steps of Fisher and Yates's shuffle, which are uniform from any order."""
    pool, counts = labels.copy(), np.zeros((rows, columns))
    places = uniform(words, columns, size)
    for j in range(columns):
        for k in range(size):
            pick = np.uint64(k + int((1 - places[j, k]) * (len(pool) - k)))
            label = pool[pick]
            pool[pick], pool[k] = pool[k], label
            counts[np.uint64(label), j] += 1
    return counts


@kernel
def hypergeometric(words: Words, held: Array, size: int, rows: int, columns: int) -> Array:
    """The draws are shared between two halves of the categories, then within each, and so on.

    The draws of a run of categories stand in its first row.
    """
    seen, counts = np.flatnonzero(held), np.zeros((rows, columns))
    before, half = np.zeros(len(seen) + 1), 1
    for i in range(len(seen)):
        before[i + 1] = before[i] + held[seen[i]]
    while half < len(seen):
        half *= 2
    counts[seen[0]] = size
    while half > 1:
        half //= 2
        middles = range(half, len(seen), 2 * half)
        urns = np.empty((3, len(middles) * columns))
        for run, i in enumerate(middles):
            for j in range(columns):
                urns[0, run * columns + j] = before[min(i + half, len(seen))] - before[i]
                urns[1, run * columns + j] = before[i] - before[i - half]
                urns[2, run * columns + j] = counts[seen[i - half], j]
        shares = _shares(words, urns[0], urns[1], urns[2])
        for run, i in enumerate(middles):
            for j in range(columns):
                counts[seen[i], j] = shares[run * columns + j]
                counts[seen[i - half], j] -= shares[run * columns + j]
    return counts


@kernel
def _shares(words: Words, good: Array, bad: Array, size: Array) -> Array:
    """The good among `size` drawn from each urn, by the ratio of uniforms. It spoils the urns."""
    count = len(size)
    due, shares, tried = np.arange(count), np.empty(count), np.empty(count)
    for j in range(count):
        tried[j] = np.floor((size[j] + 1) * (good[j] + 1) / (good[j] + bad[j] + 2))  # the mode
    peak = _log_chances(good, bad, size, tried)
    while count:
        u = uniform(words, 2, count)
        for j in range(count):
            total = good[j] + bad[j]
            mean = size[j] * good[j] / total
            variance = mean * bad[j] * (total - size[j]) / (total * (total - 1))
            width = _HAT_SLOPE * math.sqrt(variance + 0.5) + _HAT_BASE
            tried[j] = np.floor(mean + 0.5 + width * (u[1, j] - 0.5) / u[0, j])
        margin = _log_chances(good, bad, size, tried[:count])
        for j in range(count):
            margin[j] -= peak[j] + 2 * log(u[0, j])
        failed = np.uint64(0)
        for j in range(count):
            shares[np.uint64(due[j])] = tried[j]
            due[failed], peak[failed] = due[j], peak[j]
            good[failed], bad[failed], size[failed] = good[j], bad[j], size[j]
            failed += np.uint64(margin[j] < 0)
        count = int(np.int64(failed))
    return shares


@kernel
def _log_chances(good: Array, bad: Array, size: Array, k: Array) -> Array:
    """-log k! (good - k)! (size - k)! (bad - size + k)!, or -∞ where k cannot be."""
    count = len(k)
    logs, cells = np.zeros(count), np.empty((3, count))
    for j in range(count):
        cells[0, j], cells[1, j], cells[2, j] = (
            good[j] - k[j],
            size[j] - k[j],
            bad[j] - size[j] + k[j],
        )
    _take_log_factorials(logs, k)
    for i in range(3):
        _take_log_factorials(logs, cells[i])
    return logs


@kernel
def _take_log_factorials(logs: Array, n: Array) -> None:
    large, tabled = 0, len(_LOG_FACTORIALS)
    for j in range(len(n)):
        logs[j] -= np.inf if n[j] < 0 else 0.0
        large += n[j] >= tabled
    if large < len(n):
        for j in range(len(n)):
            # All else reads log 0!, which is 0.
            logs[j] -= _LOG_FACTORIALS[np.uint32(n[j] if (n[j] > 0) & (n[j] < tabled) else 0.0)]
    if large:
        for j in range(len(n)):
            series = math.log(2 * math.pi) / 2 + 1 / (12 * n[j])
            stirling = (n[j] + 0.5) * log(n[j]) - n[j] + series
            logs[j] -= stirling if n[j] >= tabled else 0.0
