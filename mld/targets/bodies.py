"""Polytopes by name, and from users' files."""

import importlib.resources
import math
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from mld.arrays import Array
from mld.geometry.polytopes import Polytope
from mld.geometry.polytopes.polytope import MOST_COORDINATES, MOST_ROWS, check_size
from mld.geometry.polytopes.reduction import Unbounded
from mld.settings import at, choose
from mld.streams import generator
from mld.targets.reference import DRAWN, EXCHANGEABLE

FACETS_PER_DIM = 3
"""Of a random body. With 2, half of all draws are unbounded, in any dimension (Wendel 1962)."""

_MOST_BALANCINGS, _BALANCED = 1000, 1e-9

_ARRAYS = ("A", "b", "A_eq", "b_eq")
_MOST_BYTES = 16 * MOST_ROWS * MOST_COORDINATES  # of one array: twice the largest in doubles
_DENSE = "save it with np.savez(file, A=A.toarray(), b=b)"


class Body(NamedTuple):
    polytope: Polytope
    names: tuple[str, ...] = ()
    """Of the coordinates, if they have any."""


def random(dim: int, seed: int, rounded: bool) -> Body:
    """Facets that touch the unit sphere at uniform points, drawn again until they enclose it."""
    check_size("A", (count := FACETS_PER_DIM * dim, dim))
    source = generator(seed, "random polytope", dim)
    while True:
        normals = source.standard_normal((count, dim))
        with suppress(Unbounded):
            return Body(Polytope(normals, np.linalg.norm(normals, axis=1), rounded=rounded))


def balanced(dim: int, seed: int, rounded: bool) -> Body:
    """2 dim facets that touch the unit sphere, at random points with a cube's mean and covariance.

    The unit ball is then the largest ellipsoid inside (John's conditions), which leaves little to
    luck. The coordinates are the slacks, so that each facet shows in a marginal.
    """
    check_size("A", (count := 2 * dim, count))
    normals = generator(seed, "balanced polytope", dim).standard_normal((count, dim))
    for _ in range(_MOST_BALANCINGS):
        span = linalg.orth(normals - normals.mean(axis=0))
        lengths = linalg.norm(span, axis=1, keepdims=True)
        normals = span / lengths
        if np.ptp(lengths) < _BALANCED:
            break
    planes = linalg.null_space(span.T).T
    return Body(
        Polytope(-np.eye(count), np.zeros(count), planes, planes.sum(axis=1), rounded=rounded)
    )


def birkhoff(dim: int, seed: int, rounded: bool) -> Body:
    """The doubly stochastic n × n matrices, row by row."""
    n = math.isqrt(dim) + 1
    if dim != (n - 1) ** 2:
        raise ValueError(f"birkhoff has the dimensions 1, 4, 9, 16, ..., and not {dim}")
    check_size("A", (n * n, n * n))
    sums = np.vstack([np.kron(np.eye(n), np.ones(n)), np.kron(np.ones(n), np.eye(n))])
    return Body(Polytope(-np.eye(n * n), np.zeros(n * n), sums, np.ones(2 * n), rounded=rounded))


class Family(NamedTuple):
    member: Callable[[int, int, bool], Body]
    dim: Callable[[int], int]
    """Of the member with so many coordinates."""
    properties: frozenset[str] = frozenset()


FAMILIES = {
    "random": Family(random, lambda coordinates: coordinates, frozenset({DRAWN})),
    "balanced": Family(
        balanced, lambda coordinates: max(coordinates // 2, 1), frozenset({DRAWN, EXCHANGEABLE})
    ),
    "birkhoff": Family(birkhoff, lambda coordinates: max(math.isqrt(coordinates) - 1, 1) ** 2),
}
MODELS = {"e_coli_core": "textbook.xml.gz"}
"""Those that cobra ships, and their files there."""


def read(name: str, rounded: bool) -> Body:
    """One of MODELS, or a file: NumPy's .npz, and otherwise SBML."""
    if Path(name).suffix:
        path = Path(name)
    else:
        file = MODELS[choose(name, [*FAMILIES, *MODELS], "body")]
        path = Path(str(importlib.resources.files(_cobra()) / "data" / file))
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    with at(str(path)):
        return _read(path, path.stat().st_mtime_ns, rounded)


@lru_cache(maxsize=8)
def _read(path: Path, changed: int, rounded: bool) -> Body:
    return (_npz if path.suffix.lower() == ".npz" else _sbml)(path, rounded)


def _npz(path: Path, rounded: bool) -> Body:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > _MOST_BYTES for member in archive.infolist()):
                raise ValueError(f"an array is past the limit of {MOST_ROWS} × {MOST_COORDINATES}")
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            if {"format", "shape", "data"} <= {*stored}:
                raise ValueError(f"it holds one sparse matrix, and no b: {_DENSE}")
            arrays = {name: _array(stored, name) for name in stored}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"it is not a whole .npz file: {error}") from None
    return Body(Polytope(*(arrays.get(name) for name in _ARRAYS), rounded=rounded))


def _array(stored: np.lib.npyio.NpzFile, name: str) -> Array:
    # An array that went unread, such as `lb` or `Aeq`, would leave another polytope.
    for known in _ARRAYS:
        if name != known and name.lower() in (known.lower(), known.lower().replace("_", "")):
            raise ValueError(f"unknown array {name!r}. Did you mean {known!r}?")
    choose(name, _ARRAYS, "array")
    try:
        array = np.asarray(stored[name])
    except ValueError as error:  # NumPy pickles a sparse matrix, and unpickling can run code
        raise ValueError(f"{name} is no plain array. If it is sparse, {_DENSE} ({error})") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype.name}")
    return array


def _sbml(path: Path, rounded: bool) -> Body:
    """The steady states Sv = 0 within the reactions' bounds. The objective plays no part."""
    cobra = _cobra()
    try:
        model = cobra.io.read_sbml_model(str(path))
    except (cobra.io.sbml.CobraSBMLError, OSError) as error:
        raise ValueError(f"cobra cannot read it as SBML: {error.__cause__ or error}") from None
    if not (count := len(model.reactions)):
        raise ValueError("the model has no reactions")
    check_size("the stoichiometric matrix", (len(model.metabolites), count))
    balances = cobra.util.create_stoichiometric_matrix(model)
    lower, upper = np.transpose([reaction.bounds for reaction in model.reactions])
    polytope = Polytope(
        np.vstack([np.eye(count), -np.eye(count)]),
        np.append(upper, -lower),
        balances,
        np.zeros(len(balances)),
        rounded=rounded,
    )
    return Body(polytope, tuple(reaction.id for reaction in model.reactions))


def _cobra() -> Any:
    try:
        return importlib.import_module("cobra")
    except ImportError:
        raise ValueError("metabolic models need cobra: pip install '.[flux]'") from None
