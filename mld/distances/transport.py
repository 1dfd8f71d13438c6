"""A lower bound on W2 from one-dimensional transport.

In any orthonormal basis, W2² is at least the sum of the coordinates' W2². Two bases are tried: the
given one, and the axes of the best linear map between the clouds, fitted on the other half of the
chains. With the true axes, the second is at least Gelbrich's bound. Each estimate is unbiased for
its own bound, and the one whose interval starts higher is kept.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mld.arrays import Array
from mld.distances.groups import GROUPS, Score, halves, margin
from mld.distances.witness import blocks

Cloud = NDArray[np.float32]
"""Draws less the target's mean, in units of its spread, so that single precision suffices."""

_RUNS = 128


def pool(values: Array, families: list[list[int]]) -> Array:
    """Each coordinate's row, averaged over its family: the coordinates that share its law."""
    pooled = np.empty_like(values)
    for family in families:
        pooled[family] = values[family].mean(axis=0)
    return pooled


class Transport:
    """Lower bounds on W2 against one reference cloud."""

    def __init__(self, reference: Cloud, families: list[list[int]]) -> None:
        self._reference = reference
        self._halves = halves(reference.shape[1])
        # Sorted values are averaged over runs, which shorten towards the tails.
        size = reference.shape[1] // GROUPS
        levels = special.ndtr(np.linspace(-1, 1, _RUNS) * special.ndtri(1 - 1 / size))
        self._cuts = np.unique(np.r_[0, np.round(levels * size), size].astype(int))
        self._weights = np.diff(self._cuts) / size
        single = self._quantile_functions(reference, GROUPS)
        # Pooling keeps the expectations and the groups' independence, and sheds most of the noise.
        self._quantiles = pool(single.swapaxes(0, 1), families).swapaxes(0, 1)
        self._covariances = [_covariances(reference[:, fit]) for fit, _ in self._halves]
        # Exact draws would be as noisy as `single`, which is not pooled.
        noise = np.hstack([self._flat(q - q.mean(axis=0)) for q in (single, self._quantiles)])
        self._floor = self._chance(noise)

    def floor(self, quantiles: Array) -> float:
        """What chance can leave between the reference and draws with these quantile functions."""
        return self._floor

    @staticmethod
    def _chance(noise: Array) -> float:
        """The root of four standard deviations of the estimate of W2², from each group's noise."""
        across = (noise @ noise.T)[np.triu_indices(GROUPS, 1)]
        return float(np.sqrt(4 * across.std() / np.sqrt(len(across))))

    def score(self, draws: Cloud, unit: float) -> Score:
        quantiles = self._quantile_functions(draws, GROUPS)
        given = self._squared_w2(quantiles, self._quantiles)
        fitted = []
        for (fit, held), references in zip(self._halves, self._covariances, strict=True):
            axes = list(map(_axes, _covariances(draws[:, fit]), references))
            own, other = (
                self._quantile_functions(cloud[:, held], GROUPS // 2, axes)
                for cloud in (draws, self._reference)
            )
            fitted.append(self._squared_w2(own, other))
        # The larger mean would be the luckier one: near the floor, usually the noisier.
        best = max(given, np.concatenate(fitted), key=lambda groups: groups.mean() - margin(groups))
        return Score(best * unit**2, self.floor(quantiles) * unit, squared=True)

    def _quantile_functions(
        self, cloud: Cloud, groups: int, axes: list[Cloud] | None = None
    ) -> Array:
        """An array (groups, coordinates, runs), along the given axes."""
        parts = (_rotate(axes, part) if axes else part for part in np.hsplit(cloud, groups))
        sums = [np.add.reduceat(np.sort(part), self._cuts[:-1], axis=1) for part in parts]
        return np.array(sums) / np.diff(self._cuts)

    def _flat(self, functions: Array) -> Array:
        """A row for each group, so weighted that dot products are integrals."""
        return (functions * np.sqrt(self._weights)).reshape(len(functions), -1)

    def _squared_w2(self, draws: Array, reference: Array) -> Array:
        """Jackknife pseudo-values of the summed W2² between the expected quantile functions.

        Expectations smooth both functions alike, which can only bring them closer. On a line, W2 is
        the L2 distance between quantile functions. The groups' scatter gives its upward bias.
        """
        gaps, groups = self._flat(draws - reference), len(draws)
        mean = gaps.mean(axis=0)
        scatter = gaps - mean
        squares, along = (scatter**2).sum(axis=1), scatter @ mean
        influence = 2 * (along - (squares - squares.mean()) / (groups - 2))
        return mean @ mean - squares.mean() / (groups - 1) + influence


def _covariances(cloud: Cloud) -> list[Array]:
    covariances = []
    for block in blocks(len(cloud)):
        centred = cloud[block] - cloud[block].mean(axis=1, keepdims=True)
        covariances.append((centred @ centred.T).astype(float) / cloud.shape[1])
    return covariances


def _axes(draws: Array, reference: Array) -> Cloud:
    """Eigenvectors of the optimal map between centred Gaussians with these covariances."""
    values, vectors = np.linalg.eigh(reference)
    # On the simplex one direction has no variance.
    root = vectors * np.sqrt(np.maximum(values, 1e-6 * values[-1] + 1e-30))
    values, vectors = np.linalg.eigh(root.T @ draws @ root)
    half = np.linalg.solve(root.T, vectors * np.maximum(values, 0) ** 0.25)
    return np.linalg.eigh(half @ half.T)[1].T.astype(np.float32)


def _rotate(axes: list[Cloud], cloud: Cloud) -> Cloud:
    return np.vstack([a @ cloud[block] for a, block in zip(axes, blocks(len(cloud)), strict=True)])
