"""From {x : Ax ≤ b, A_eq x = b_eq} to a well-rounded body with an interior and no needless row.

SciPy does the linear algebra, and its HiGHS the linear programmes.

The rounding is not PolyRound's. Its version 0.5 reduces E. coli alike and as fast, but had not
finished a random body of dimension 100 after 90 s on a busy machine, where this takes 0.2 s. By
default it also turns a 1 × 1e-8 rectangle into a segment.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy
from scipy import linalg

from mld.arrays import Array, Labels, Mask

THINNEST = 1e-11
"""A body is flat if the largest ball in it is smaller, once its numbers are scaled to about 1."""

_NEARLY_DEPENDENT = 1e-6  # of the largest singular value: six digits or single precision leave it
_MAGNIFIED = 1e5  # HiGHS has an absolute tolerance of 1e-7, which must be well under THINNEST
_INFEASIBLE = 2  # linprog's status
_BALANCINGS = 20  # each halves what is left of the logarithm of a bad scale
_MOST_ROUNDINGS, _ROUNDED = 1000, 1e-4
_REACH = 100  # times dim, in inner radii: an exactly rounded body lies within dim of them (John)
_LEAST_WEIGHT = 0.1  # of the mean: it keeps the centre off facets that the ellipsoid does not touch


class Unbounded(ValueError):
    """The rows leave some direction open."""


class Reduced(NamedTuple):
    """The points origin + basis z with normals z ≤ offsets. `rows` are the user's, of A."""

    origin: Array
    basis: Array
    normals: Array
    offsets: Array
    rows: Labels

    def moved(self, shift: Array, turn: Array) -> "Reduced":
        """In the coordinates w with z = shift + turn w, and with unit normals."""
        normals = self.normals @ turn
        lengths = linalg.norm(normals, axis=1)
        offsets = (self.offsets - self.normals @ shift) / lengths
        origin = self.origin + self.basis @ shift
        return Reduced(origin, self.basis @ turn, normals / lengths[:, None], offsets, self.rows)

    def only(self, kept: Mask) -> "Reduced":
        return Reduced(*self[:2], self.normals[kept], self.offsets[kept], self.rows[kept])


def reduced(inequalities: Array, equalities: Array) -> tuple[Reduced, Array]:
    """From the matrices [A | b] and [A_eq | b_eq]: the body, and each coordinate's rough size.

    The unit ball lies in the body and touches it.
    """
    _check_rank(equalities)
    normals, levels = inequalities[:, :-1], inequalities[:, -1]
    # Models write 1e20 or 1e30 for infinity, and beside those any body seems flat.
    if (vast := np.isfinite(levels) & (levels * THINNEST >= 1)).any():
        with suppress(Unbounded):
            body, sizes = _from_rows(inequalities, equalities, levels * THINNEST < 1)
            reach = _REACH * body.basis.shape[1] * linalg.norm(normals @ body.basis, axis=1)
            if (normals @ body.origin + reach < levels)[vast].all():
                return body, sizes
    return _from_rows(inequalities, equalities, levels < np.inf)


def _from_rows(inequalities: Array, equalities: Array, used: Mask) -> tuple[Reduced, Array]:
    rows = np.flatnonzero(used)
    both, sizes = _balanced(np.vstack([inequalities[rows], equalities]))
    bounds, planes = both[: len(rows)], both[len(rows) :]
    while True:
        body = _on_hull(bounds, planes, rows)
        centre, tight = _deepest_point(body)
        if not len(tight):
            break
        if (largest := inequalities[rows, -1].max()) * THINNEST >= 1:
            raise ValueError(
                f"the polytope is flat, or only seems so beside the {largest:g} in b, which its "
                "other rows do not make needless: give a tighter bound, and any equalities as A_eq "
                "and b_eq"
            )
        if not len(equalities):
            raise ValueError(
                f"the polytope is flat: rows {', '.join(map(str, tight)):.80} of A leave no room "
                "between them. Give its equalities as A_eq and b_eq"
            )
        planes = np.vstack([planes, bounds[np.isin(rows, tight)]])
    _check_bounded(body.normals, len(centre))
    body = _rounded(body.moved(centre, np.eye(len(centre))))
    body = _aligned(_rounded(_irredundant(body)))
    return body._replace(origin=sizes * body.origin, basis=sizes[:, None] * body.basis), sizes


def corner(body: Reduced) -> Array:
    """The vertex that lies furthest along the diagonal of its coordinates, as a column."""
    # An uneven diagonal is square to no facet, so that there is one such vertex.
    cost = -np.sqrt(np.linspace(1, 2, body.basis.shape[1]))
    z = _least(cost, A_ub=body.normals, b_ub=body.offsets, bounds=(None, None)).x
    return (body.origin + body.basis @ z)[:, None]


def _balanced(matrix: Array) -> tuple[Array, Array]:
    """[A | b] with rows and coordinates scaled so that each one's median entry is about 1."""
    logs = np.ma.log2(np.abs(matrix))
    columns = np.zeros(matrix.shape[1])
    for _ in range(_BALANCINGS if len(matrix) else 0):
        rows = np.ma.median(logs + columns, axis=1, keepdims=True).filled(0)
        columns = -np.ma.median(logs - rows, axis=0).filled(0)
    sizes = 2 ** np.rint(columns - columns[-1])  # powers of 2 lose no digit
    scaled = matrix * sizes
    lengths = linalg.norm(scaled[:, :-1], axis=1, keepdims=True)
    return scaled / np.where(lengths > 0, lengths, 1), sizes[:-1]


def _check_rank(equalities: Array) -> None:
    """A redundant equality that was rounded would pass for a new one, and cut off a dimension."""
    if len(equalities):
        values = linalg.svdvals(_balanced(equalities)[0][:, :-1])
        if ((values > THINNEST * values[0]) & (values < _NEARLY_DEPENDENT * values[0])).any():
            raise ValueError(
                "a row of A_eq is nearly a combination of others, so the dimension is unclear: "
                "leave redundant rows out, or give them in double precision"
            )


def _on_hull(bounds: Array, planes: Array, rows: Labels) -> Reduced:
    """In orthonormal coordinates of the planes' intersection, without rows that are constant."""
    normals, levels = planes[:, :-1], planes[:, -1]
    origin, basis = np.zeros(normals.shape[1]), np.eye(normals.shape[1])
    if len(planes):
        origin = linalg.lstsq(normals, levels, cond=THINNEST)[0]
        basis = linalg.null_space(normals, rcond=THINNEST)
    rounding = THINNEST * (1 + linalg.norm(origin))
    if (np.abs(normals @ origin - levels) > rounding).any():
        raise ValueError("the polytope is empty: its equalities contradict each other")
    fixed = linalg.norm(basis, axis=1) < THINNEST
    basis[fixed], origin[fixed & (np.abs(origin) < rounding)] = 0, 0
    body = Reduced(
        origin, basis, bounds[:, :-1] @ basis, bounds[:, -1] - bounds[:, :-1] @ origin, rows
    )
    constant = linalg.norm(body.normals, axis=1) < THINNEST
    if (broken := rows[constant & (body.offsets < -rounding)]).size:
        raise ValueError(f"the polytope is empty: row {broken[0]} of A can never hold")
    if not (dim := basis.shape[1]):
        raise ValueError("the polytope is flat: it is a single point")
    return body.only(~constant).moved(np.zeros(dim), np.eye(dim))


def _least(cost: Array, **constraints: object) -> "scipy.optimize.OptimizeResult":
    result = scipy.optimize.linprog(cost, **constraints)
    if not result.success and result.status != _INFEASIBLE:
        raise ValueError(f"the polytope is too badly scaled to be reduced: {result.message}")
    return result


def _deepest_point(body: Reduced) -> tuple[Array, Labels]:
    """The centre of a largest ball (of radius 1 at most) and, if it is a point, the rows to blame.

    Those have multipliers, which show that their slacks sum to zero: each is an equality.
    """
    count, dim = body.normals.shape
    result = _least(
        np.append(np.zeros(dim), -1),
        A_ub=np.c_[body.normals, np.ones(count)],
        b_ub=_MAGNIFIED * body.offsets,
        bounds=[(None, None)] * dim + [(None, _MAGNIFIED)],
    )
    centre, radius = result.x[:-1] / _MAGNIFIED, result.x[-1] / _MAGNIFIED
    blamed = body.rows[result.ineqlin.marginals < -1e-7]
    if radius < -THINNEST:
        rows = ", ".join(map(str, blamed))
        raise ValueError(f"the polytope is empty: rows {rows:.80} of A cannot all hold")
    return centre, blamed if radius < THINNEST else blamed[:0]


def _check_bounded(normals: Array, dim: int) -> None:
    """It is bounded if the normals span the space, and some positive combination of them is 0."""
    if (
        len(normals) <= dim
        or np.linalg.matrix_rank(normals) < dim
        or not _least(
            np.zeros(len(normals)), A_eq=normals.T, b_eq=np.zeros(dim), bounds=(1, None)
        ).success
    ):
        raise Unbounded("the polytope is unbounded: bound it in every direction")


def _rounded(body: Reduced) -> Reduced:
    """In coordinates in which the largest ellipsoid inside is nearly a ball about the origin.

    That ellipsoid is the Hessian of -Σ w log s at its minimum, when each weight w is its own row's
    leverage (John's conditions). Damped Newton steps alternate with updates of the weights.
    """
    count, dim = body.normals.shape
    weights = np.ones(count)
    for _ in range(_MOST_ROUNDINGS):
        scaled = body.normals / body.offsets[:, None]
        q, r = linalg.qr(np.sqrt(weights)[:, None] * scaled, mode="economic")
        turn = linalg.solve_triangular(r, np.eye(dim))
        step = -turn @ (np.sqrt(weights) @ q)
        share = np.abs(scaled @ step).max()
        body = body.moved(step / (1 + share), turn)
        if share < 1 / 2:
            leverages = (q * q).sum(axis=1) + _LEAST_WEIGHT * dim / count
            last, weights = weights, np.sqrt(weights * leverages)  # a whole update would swing
            if max(share, np.abs(weights / last - 1).max()) < _ROUNDED:
                break
    return body


def _irredundant(body: Reduced) -> Reduced:
    """A row is a facet if it alone is met first along its normal. The others each take an LP."""
    nearness = (body.normals @ body.normals.T) / body.offsets
    own = nearness.diagonal().copy()
    np.fill_diagonal(nearness, 0)
    kept = np.ones(len(own), bool)
    for row in np.flatnonzero(own < (1 + 1e-6) * nearness.max(axis=1))[::-1]:
        offsets = body.offsets * np.where(np.arange(len(own)) == row, 2, 1)
        bounds = {"A_ub": body.normals[kept], "b_ub": offsets[kept], "bounds": (None, None)}
        kept[row] = -_least(-body.normals[row], **bounds).fun > (1 + 1e-9) * body.offsets[row]
    return body.only(kept)


def _aligned(body: Reduced) -> Reduced:
    """Turned so that the axes follow the near facets, as a cube's do. Earlier rows win ties."""
    count, dim = body.normals.shape
    weights = np.linspace(1.01, 1, count) / body.offsets
    q, r, _ = linalg.qr(body.normals.T * weights, pivoting=True)
    body = body.moved(np.zeros(dim), q * np.sign(r.diagonal()) * body.offsets.min())
    return body._replace(normals=np.where(np.abs(body.normals) < 1e-15, 0, body.normals))
