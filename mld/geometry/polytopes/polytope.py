"""A polytope in the user's coordinates."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, DTypeLike
from scipy import linalg

from mld.arrays import Array
from mld.geometry.domain import Domain
from mld.geometry.frame import Frame
from mld.geometry.mirrors import Mirror
from mld.geometry.polytopes.facets import Facets
from mld.geometry.polytopes.reduction import Reduced, corner, reduced

MOST_COORDINATES, MOST_ROWS = 2000, 5000
"""The matrices are dense, and each row may take a linear programme."""

TOLERANCE = 1e-6
"""How far a point may miss the equalities, as a share of the polytope's size. cobrapy's samplers
allow 1e-7 in each flux balance, and single precision loses about as much."""

_ROUNDING = 1000 * np.finfo(float).eps  # of a projection, or of the way into the frame and back


class Polytope(Domain):
    """{x : Ax ≤ b, A_eq x = b_eq}, which must be bounded.

    Samplers move in `frame`, which has no equality and no redundant row, and is rounded. With
    `rounded=False` it keeps the lengths and angles of x.
    """

    name = "polytope"
    shrinks = True  # its size is the user's, so W2 is relative to the spread

    def __init__(
        self,
        A: ArrayLike | None,
        b: ArrayLike | None,
        A_eq: ArrayLike | None = None,
        b_eq: ArrayLike | None = None,
        *,
        rounded: bool = True,
    ) -> None:
        bounds = _system(A, b, "A", "b")
        none = A_eq is None and b_eq is None
        planes = bounds[:0] if none else _system(A_eq, b_eq, "A_eq", "b_eq")
        if planes.shape[1] != bounds.shape[1]:
            raise ValueError(f"A_eq must have A's {bounds.shape[1] - 1} columns")
        if np.isinf(planes).any() or (bounds[:, -1] == -np.inf).any():
            raise ValueError("the polytope is empty: b holds -inf, or b_eq is infinite")
        self._body, sizes = _reduced(bounds.tobytes(), planes.tobytes(), bounds.shape[1])
        self._rounded, self.centre = rounded, self._body.origin[:, None]
        self.dim: int = self._body.basis.shape[1]
        self.codimension = len(self.centre) - self.dim
        self.facets = len(self._body.rows)
        # Coordinates are weighed by their widths, so that none is lost in another's rounding.
        widths = linalg.norm(self._body.basis, axis=1)
        self._fixed = widths == 0
        self._units = np.where(self._fixed, sizes, widths)[:, None]
        inverse = linalg.pinv(self._body.basis / self._units, rtol=0) / self._units.T
        inside = Facets(self._body.normals, self._body.offsets)
        self._round = Frame(self.centre, self._body.basis, inverse, inside)
        self._leeway = TOLERANCE * (np.abs(self.centre) + widths.max())
        self._size = float((np.abs(inverse) @ (np.abs(self.centre) + self._units)).max())

    @cached_property
    def _rigid(self) -> Frame:
        """A frame with the lengths and angles of x."""
        basis = self._body.basis
        axes = linalg.qr(basis, mode="economic")[0] if self.codimension else np.eye(self.dim)
        axes[self._fixed] = 0
        body = self._body.moved(np.zeros(self.dim), self._round.inverse @ axes)
        return Frame(self.centre, axes, axes.T, Facets(body.normals, body.offsets))

    @cached_property
    def corner(self) -> Array:
        """One vertex, as a column."""
        return corner(self._body)

    @property
    def frame(self) -> Frame:
        return self._round if self._rounded else self._rigid

    def mirror(self) -> Mirror | None:
        return self.frame.around(self.frame.domain.mirror())

    def project(self, x: Array) -> Array:
        near = self._rigid.outward(self._rigid.domain.project(self._rigid.inward(x)))
        # Where widths differ vastly, rounding can leave it outside.
        return self._round.outward(self._round.domain.project(self._round.inward(near)))

    def reflect(self, x: Array) -> Array:
        return self._rigid.outward(self._rigid.domain.reflect(self._rigid.inward(x)))

    def flatten(self, x: Array) -> Array:
        return self._rigid.outward(self._rigid.inward(x)) if self.codimension else x

    def tangent(self, v: Array) -> Array:
        return self._rigid.basis @ (self._rigid.inverse @ v) if self.codimension else v

    def snap(self, x: Array) -> Array:
        noise = self._fixed[:, None] & (np.abs(x - self.centre) <= self._leeway)
        return np.where(noise, self.centre, x).astype(x.dtype)

    def margin(self, x: Array) -> Array:
        """The distance to the nearest facet once rounded, where the centre's is 1."""
        z = self._round.inward(x)
        margin = self._round.domain.margin(z)
        margin = np.where(np.abs(margin) < _ROUNDING * self._size, 0, margin)
        if not self.codimension:
            return margin
        gaps = np.abs(self._round.outward(z) - x)
        off_plane = np.minimum(margin, -(gaps / self._units).max(axis=0))
        return np.where((gaps <= self._leeway).all(axis=0), margin, off_plane)

    def grain(self, dtype: DTypeLike) -> float:
        return 1000 * max(float(np.finfo(dtype).eps), _ROUNDING) * self._size


@lru_cache(maxsize=32)
def _reduced(bounds: bytes, planes: bytes, width: int) -> tuple[Reduced, Array]:
    """Kept, since a target may build its domain anew whenever it is asked for it."""
    return reduced(*(np.frombuffer(rows).reshape(-1, width) for rows in (bounds, planes)))


def check_size(name: str, shape: tuple[int, ...]) -> None:
    if shape[0] > MOST_ROWS or shape[1] > MOST_COORDINATES:
        raise ValueError(
            f"{name} is {shape[0]:,} × {shape[1]:,}, past the limit of {MOST_ROWS:,} rows of "
            f"{MOST_COORDINATES:,} coordinates"
        )


def _system(matrix: Any, levels: Any, name: str, level_name: str) -> Array:
    """[A | b], checked."""
    if matrix is None or levels is None:
        raise ValueError(f"give both {name} and {level_name}")
    shape = np.shape(matrix)
    if len(shape) != 2 or not shape[1]:
        raise ValueError(f"{name} must be a matrix with a row for each constraint, not {shape}")
    check_size(name, shape)
    matrix = np.asarray(matrix.toarray() if scipy.sparse.issparse(matrix) else matrix, float)
    levels = np.asarray(levels, float)
    if levels.size != shape[0] or np.squeeze(levels).ndim > 1:
        raise ValueError(
            f"{level_name} must have a number for each of the {shape[0]} rows of {name}, "
            f"not shape {levels.shape}"
        )
    if not np.isfinite(matrix).all() or np.isnan(levels).any():
        raise ValueError(f"{name} must be finite, and {level_name} must hold no NaN")
    return np.c_[matrix, levels.ravel()]
