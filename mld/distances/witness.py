"""A fitted log density ratio f between draws and the target.

On draws that it was not fitted to, any f gives lower bounds, which are tight when f is right:
TV ≥ Q(f > 0) - P(f > 0), and KL ≥ E_Q f - E_P exp f + 1 (Nguyen, Wainwright & Jordan).

Here f adds up a table for each coordinate and a quadratic form in the coordinates' normal scores
and their sizes.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mld.arrays import Array
from mld.distances.cells import Cells, Codes, lookup, shares, total
from mld.fusion.trace import tanh

BLOCK = 128
"""Dependence is sought within runs of this many coordinates, which keeps the cost linear."""

_BANDS = (slice(0, 4), slice(4, 10), slice(10, None))  # degrees that are denoised together
_CALIBRATION_DRAWS = 8192
_CHUNK = 4096


def blocks(coordinates: int, width: int = BLOCK) -> list[slice]:
    return [slice(first, first + width) for first in range(0, coordinates, width)]


class Summary:
    """What a witness needs to know of a sample: its marginals, and how they move together."""

    def __init__(self, cells: Cells, codes: Codes) -> None:
        self.count = codes.shape[1]
        self.head = np.ascontiguousarray(codes[:, :_CALIBRATION_DRAWS])
        self.shares = shares(codes)
        # A coordinate's score and its size: linear dependence, and kinds that correlation misses.
        features = np.array([cells.scores, np.abs(cells.scores)])
        features -= (features @ cells.masses)[:, None]
        self.features = (features / np.sqrt(features**2 @ cells.masses)[:, None]).astype(np.float32)
        self.means, self.covariances = [], []
        for block in blocks(len(codes)):
            mean = (self.features @ self.shares[block].T).ravel()
            products = sum((u @ u.T).astype(float) for u in self.chunks(codes[block]))
            self.means.append(mean)
            self.covariances.append(products / self.count - np.outer(mean, mean))

    def chunks(self, codes: Codes) -> Iterator[NDArray[np.float32]]:
        for first in range(0, codes.shape[1], _CHUNK):
            yield lookup(self.features, np.ascontiguousarray(codes[:, first : first + _CHUNK]))


class Witness:
    """f = a + b (sum of marginal log ratios) + c (a quadratic form that sees dependence)."""

    def __init__(self, cells: Cells, draws: Summary, reference: Summary) -> None:
        noise = 1 / draws.count + 1 / reference.count
        coefficients = (draws.shares - reference.shares) @ cells.basis
        denoised = np.hstack([_denoise(coefficients[:, band], noise) for band in _BANDS])
        self._table = np.log(np.maximum(1 + denoised @ cells.basis.T, 0.05))
        self._draws = draws
        self._forms = [
            _dependence(own - other, noise)
            for own, other in zip(draws.covariances, reference.covariances, strict=True)
        ]
        self._weights = _calibrate(self._terms(draws.head), self._terms(reference.head))

    def __call__(self, codes: Codes) -> Array:
        return self._weights @ self._terms(codes)

    def _terms(self, codes: Codes) -> Array:
        quadratic = np.zeros(codes.shape[1])
        parts = zip(blocks(len(codes)), self._draws.means, self._forms, strict=True)
        for block, mean, (weights, directions) in parts:
            if len(weights):
                centre = (directions @ mean)[:, None]
                chunks = self._draws.chunks(codes[block])
                quadratic += np.hstack([weights @ (directions @ u - centre) ** 2 for u in chunks])
        return np.array([np.ones(codes.shape[1]), total(self._table, codes), quadratic])


def _denoise(coefficients: Array, noise: float) -> Array:
    """Keep what stands above the noise: first what all coordinates share, then a few patterns.

    The patterns are singular vectors, shrunk as in Gavish & Donoho 2017.
    """
    shared = coefficients.mean(axis=0)
    left, values, right = np.linalg.svd(coefficients - shared, full_matrices=False)
    short, long = sorted(coefficients.shape)
    unit, ratio = np.sqrt(noise * long), short / long
    size = np.maximum(values / unit, 1 + np.sqrt(ratio))
    kept = unit * np.sqrt(np.maximum((size**2 - ratio - 1) ** 2 - 4 * ratio, 0)) / size
    threshold = 2 * np.log(len(shared)) * noise / len(coefficients)
    return shared * (1 - threshold / np.maximum(shared**2, threshold)) + (left * kept) @ right


def _dependence(change: Array, noise: float) -> tuple[Array, NDArray[np.float32]]:
    """Weights and directions of the Gaussian log ratio for the covariances' clear changes."""
    size = len(change)
    across = np.tile(1 - np.eye(size // 2), (2, 2))
    values, vectors = np.linalg.eigh(change * across)
    clear = np.abs(values) > (2 * np.sqrt(size) + 3) * np.sqrt(noise)
    weights = values[clear] / np.maximum(1 + values[clear], 0.05) / 2
    return weights, vectors[:, clear].T.astype(np.float32)


def _calibrate(draws: Array, reference: Array) -> Array:
    """Weights of the terms by logistic regression, held near (0, 1, 1) where data are silent."""
    terms = np.hstack([draws, reference])
    centre = np.append(0, reference[1:].mean(axis=1))
    terms -= centre[:, None]
    labels = np.arange(terms.shape[1]) < draws.shape[1]
    balance = np.where(labels, reference.shape[1] / draws.shape[1], 1)
    prior, precision = np.array([0.0, 1, 1]), np.array([0.1, 10, 10])
    weights = np.zeros(3)
    for _ in range(12):
        chance = 0.5 + 0.5 * tanh(weights / 2 @ terms)  # the logistic function
        slope = terms @ (balance * (chance - labels)) + precision * (weights - prior)
        curvature = (terms * (balance * chance * (1 - chance))) @ terms.T + np.diag(precision)
        step = np.linalg.solve(curvature, slope)
        weights -= step
        if step @ slope < 0.01:
            break
    weights[0] -= weights @ centre
    return weights
