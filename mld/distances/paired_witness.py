"""A smooth log density ratio f between chains and the target, fitted from pairs.

For any φ, the mean of φ(X) - φ(Y) over pairs is the inner product, under the target, of φ with the
density ratio less one. So the ratio is expanded in functions that are orthonormal under the target.
All are continuous, since only then does a close pair make a small difference.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mld.arrays import Array, kernel
from mld.distances.cells import CELLS, Cells
from mld.distances.groups import GROUPS
from mld.distances.witness import BLOCK, blocks

Places = NDArray[np.float32]
"""For each row and draw, where it stands among the knots: from 0 to KNOTS - 1, not whole."""

KNOTS = CELLS - 1

_DEGREES = 8
"""Of the polynomials in each row's normal score. A higher one is rough, and mostly noise."""

_BANDS = np.array([0, 1, 2, 4])
"""The first of each run of degrees that are shrunk together, counted from 0."""

_RIDGE = 0.03
"""On the simplex some sums of functions hardly vary, and must not be magnified."""

_NOISE_SHARES = np.array([1, 1.5, 2.5, 3])
"""A band's energy must pass this multiple of its noise. Rough functions carry less of a ratio."""

_LEAST_KEPT = 0.01
"""A witness shrunk to nothing would have no scatter, and so would claim a floor of zero."""

_MOST_WIDE, _NARROW = 1024, 16
"""With more rows than the first, their polynomials are whitened in runs of the second. The pilot is
then too small for the covariance of a whole block's, whose root costs a third of a second."""

_LEAST_RATIO = 0.05  # a polynomial can dip below zero, which a density ratio cannot
_CHUNK = 4096
_EDGE = 2  # the noise of a split sample's largest eigenvalue is itself uncertain
_MOST_WEIGHT = 1.2  # each term is a log ratio already, a little shrunk
_SWEEPS = 20


class Expansion:
    """Polynomials in each row's normal score, and what makes them orthonormal across rows."""

    def __init__(self, pilot: Array) -> None:
        self._cells = Cells(pilot)
        places = self.places(pilot)
        masses = _weights(places, 1).mean(axis=(0, 1))
        powers = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, KNOTS), _DEGREES)
        root = np.sqrt(masses + 1e-9)[:, None]
        self.basis = (np.linalg.qr(root * powers)[0] / root)[:, 1:]
        self.scores = self.basis[:, 0]
        self._blocks = blocks(len(places), BLOCK if len(places) <= _MOST_WIDE else _NARROW)
        self.whiteners = [_whitener(self.basis, places[block]) for block in self._blocks]
        linear = self.basis[:, :1]
        self.linear_whiteners = [_whitener(linear, places[block]) for block in blocks(len(places))]

    def places(self, x: Array) -> Places:
        x = np.ascontiguousarray(x)
        return _places(x, self._cells.encode(x), self._cells.edges)

    def whiten(self, coefficients: Array) -> Array:
        """Arrays (..., rows, degrees), times the inverse root of the polynomials' covariance."""
        parts = [coefficients[..., block, :] for block in self._blocks]
        return np.concatenate(
            [
                (part.reshape(-1, len(whitener)) @ whitener).reshape(part.shape)
                for part, whitener in zip(parts, self.whiteners, strict=True)
            ],
            axis=-2,
        )

    def decorrelated(self, places: Places) -> list[Places]:
        """The normal scores of each block of rows, with unit covariance under the target."""
        scores = np.float32(self.scores[0]) + places * np.float32(self.scores[1] - self.scores[0])
        return [
            whitener.astype(np.float32) @ scores[block]
            for block, whitener in zip(blocks(len(places)), self.linear_whiteners, strict=True)
        ]


class Side(NamedTuple):
    """The chains or the partners of one half of the pairs, as a witness reads them."""

    places: list[Places]
    """For each view of the points."""
    scores: list[Places]
    """Of the first view, which is the coordinates."""

    @classmethod
    def of(cls, expansions: Sequence[Expansion], views: Sequence[Array]) -> "Side":
        places = [each.places(rows) for each, rows in zip(expansions, views, strict=True)]
        return cls(places, expansions[0].decorrelated(places[0]))


class PairedWitness:
    """f weighs a sum over each view's rows, and a quadratic form in the coordinates' scores."""

    def __init__(self, expansions: Sequence[Expansion], chains: Side, partners: Side) -> None:
        self._tables = list(map(_table, expansions, chains.places, partners.places))
        self._forms = list(map(_dependence, chains.scores, partners.scores))
        # Fisher's discriminant is the log ratio where the terms are normal, and for any near laws.
        own, other = self._terms(chains), self._terms(partners)
        covariance = (np.cov(own) + np.cov(other)) / 2
        covariance += _RIDGE * np.diag(covariance.diagonal())
        self._weights = _weigh(covariance, (own - other).mean(axis=1))
        self._centre = self._weights @ (own + other).mean(axis=1) / 2
        self.size = float(np.abs(self._weights @ other - self._centre).mean())
        """The mean of |f| under the target."""

    def __call__(self, side: Side) -> Array:
        return self._weights @ self._terms(side) - self._centre

    def _terms(self, side: Side) -> Array:
        quadratic = np.zeros(side.places[0].shape[1])
        for (weights, directions), scores in zip(self._forms, side.scores, strict=True):
            quadratic += weights @ (directions @ scores) ** 2
        return np.array([*map(_total, self._tables, side.places), quadratic])


def _table(expansion: Expansion, chains: Places, partners: Places) -> Array:
    """Each row's log ratio at its knots."""
    moved = _weights(chains, GROUPS // 2) - _weights(partners, GROUPS // 2)
    coefficients = expansion.whiten(_denoise(expansion.whiten(moved @ expansion.basis)))
    return np.log(np.maximum(1 + coefficients @ expansion.basis.T, _LEAST_RATIO))


def _weigh(covariance: Array, moved: Array) -> Array:
    """Fisher's weights, but within bounds: a larger one would blow up a term that is all noise."""
    weights = np.zeros(len(moved))
    for k in np.tile(np.flatnonzero(covariance.diagonal()), _SWEEPS):
        best = weights[k] + (moved[k] - covariance[k] @ weights) / covariance[k, k]
        weights[k] = min(max(best, _LEAST_KEPT), _MOST_WEIGHT)
    return weights


def _whitener(basis: Array, places: Places) -> Array:
    """The inverse root of the covariance of each row's functions.

    Under the symmetric root, each function keeps its row and degree as far as can be.
    """
    products, sums, count = 0.0, 0.0, places.shape[1]
    for first in range(0, count, _CHUNK):
        each = _each(basis.copy(), np.ascontiguousarray(places[:, first : first + _CHUNK]))
        products, sums = products + (each @ each.T).astype(float), sums + each.sum(axis=1)
    covariance = (products - np.outer(sums, sums) / count) / count
    values, vectors = np.linalg.eigh(covariance)
    return vectors / np.sqrt(np.maximum(values, 0) + _RIDGE) @ vectors.T


def _denoise(groups: Array) -> Array:
    """From (groups, rows, degrees): what the rows share and what each adds, as far as they show."""
    shared = groups.mean(axis=1, keepdims=True)
    return _shrink(shared) + _shrink(groups - shared)


def _shrink(groups: Array) -> Array:
    """The groups' mean, by James and Stein's rule within each row and band."""
    mean = groups.mean(axis=0)
    energy, noise = np.add.reduceat([mean**2, groups.var(axis=0, ddof=1) / len(groups)], _BANDS, 2)
    kept = np.maximum(1 - _NOISE_SHARES * noise / np.maximum(energy, 1e-300), _LEAST_KEPT)
    return mean * np.repeat(kept, np.diff(_BANDS, append=_DEGREES), axis=1)


def _dependence(chains: Places, partners: Places) -> tuple[Places, Places]:
    """Weights and directions of the changes in second moments that stand above their noise."""
    sums, gaps = np.hsplit(chains + partners, 2), np.hsplit(chains - partners, 2)
    first, second = (u @ v.T + v @ u.T for u, v in zip(sums, gaps, strict=True))
    values, vectors = np.linalg.eigh(first + second)
    edge = _EDGE * np.abs(np.linalg.eigvalsh(first - second)).max()
    clear = np.abs(values) > edge
    weights = (values[clear] - edge**2 / values[clear]) / (4 * chains.shape[1])
    return weights, vectors[:, clear].T


@kernel
def _places(x: Array, codes: NDArray[np.uint8], knots: Array) -> Places:
    places = np.empty(x.shape, np.float32)
    for i in range(len(x)):
        for j in range(x.shape[1]):
            k = min(max(codes[i, j] - 1, 0), KNOTS - 2)
            share = (x[i, j] - knots[i, k]) / (knots[i, k + 1] - knots[i, k] + 1e-300)
            # Short of the last knot, so that every place has a knot above it.
            places[i, j] = k + min(max(share, 0.0), 0.9999)
    return places


@kernel
def _weights(places: Places, groups: int) -> Array:
    """(groups, rows, knots): the weights that turn values at the knots into a group's mean."""
    size = places.shape[1] // groups
    weights = np.zeros((groups, len(places), KNOTS))
    for i in range(len(places)):
        for g in range(groups):
            for place in places[i, g * size : (g + 1) * size]:
                k = np.uint32(place)
                weights[g, i, k] += 1 - (place - k)
                weights[g, i, k + np.uint32(1)] += place - k
    return weights / size


@kernel
def _between(values: Array, place: float) -> float:
    k = np.uint32(place)
    return values[k] + (place - k) * (values[k + np.uint32(1)] - values[k])


@kernel
def _total(table: Array, places: Places) -> Array:
    """Σ over rows i of table[i] at the place, for each draw."""
    sums = np.zeros(places.shape[1])
    for i in range(len(places)):
        values = table[i]
        for j in range(places.shape[1]):
            sums[j] += _between(values, places[i, j])
    return sums


@kernel
def _each(basis: Array, places: Places) -> Places:
    """Every function of the basis at every place: a row for each row and function."""
    values = np.empty((len(places) * basis.shape[1], places.shape[1]), np.float32)
    for row in range(len(values)):
        i, function = row // basis.shape[1], basis[:, row % basis.shape[1]].copy()
        for j in range(places.shape[1]):
            values[row, j] = _between(function, places[i, j])
    return values
