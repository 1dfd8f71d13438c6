"""A stand-in for a cloud, which records the NumPy operations that are done to it.

It knows arithmetic, comparisons, `np.where`, sums and extremes over the coordinates, whole rows,
and the package's own kernels. Anything else raises.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from mld.arrays import Array
from mld.fusion import elementary, rows


class Untraceable(BaseException):
    """Not an Exception, so that a formula's own handler cannot swallow it and take another path."""


class TooLong(Untraceable):
    """It could be compiled, but slowly."""


@dataclass(eq=False)
class Node:
    """One operation. `each` acts entry by entry, `total` down a column, `call` on whole arrays."""

    kind: Literal["input", "constant", "each", "total", "call"]
    value: Any
    """A constant, or zeros of the result's shape and type."""
    form: str = ""
    """Source, with a field for each operand. A total's are the total so far and the next entry."""
    operands: Sequence["Node"] = ()
    kernel: Any = None
    """One that the source calls by name."""

    @property
    def rows(self) -> int:
        return len(np.atleast_2d(self.value))


_OWN = {np.exp: elementary.exp, np.log: elementary.log, np.tanh: elementary.tanh}
_UFUNCS = {
    getattr(np, name)
    for name in """add subtract multiply divide negative absolute sign sqrt square power reciprocal
    rint floor ceil copysign hypot log1p expm1 logaddexp sin cos tan sinh cosh
    arctan arcsinh arctanh less less_equal greater greater_equal equal not_equal isfinite
    isnan isinf logical_and logical_or logical_not bitwise_and bitwise_or invert""".split()
}
_EXTREMES: dict[np.ufunc, str] = {np.maximum: "<", np.minimum: ">"}
# The maths library's power would keep a loop from vectorising.
_POWERS = {0.5: "np.sqrt({0})", -1: "1 / {0}"} | {k: f"{{0}} ** {k}" for k in range(2, 9)}


class Traced(NDArrayOperatorsMixin):
    """An array of floats or truths, whose last axis runs along the chains."""

    def __init__(self, node: Node) -> None:
        self.node, self.viewed = node, False

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Untraceable

    __array__ = __bool__ = __float__ = __int__ = __setitem__ = _refuse

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "dtype"):
            return getattr(self.node.value, name)
        if name in ("sum", "mean", "max", "min", "clip", "copy"):
            return partial(_FUNCTIONS[getattr(np, name)], self)
        raise Untraceable

    def __len__(self) -> int:
        return len(self.node.value)

    def __getitem__(self, index: Any) -> "Traced":
        if isinstance(index, tuple) and index[1:] == (slice(None),):
            index = index[0]
        if isinstance(index, tuple) or (self.ndim == 1) != (index is None):
            raise Untraceable
        value, chosen = self.node.value[index], np.arange(self.node.rows)[index].ravel()
        if not (np.diff(chosen) == 1).all():
            view = record("call", value, rows.take, self, chosen)
        elif value.shape != self.shape:
            view = record("call", value, "{0}[{1}:{2}]", self, chosen[0], chosen[-1] + 1)
        else:
            view = Traced(self.node)
        self.viewed = view.viewed = True
        return view

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> "Traced":
        (out,) = options.pop("out", [None])
        if method != "__call__" or options:
            raise Untraceable
        result = _apply(ufunc, *inputs)
        if out is None:
            return result
        # A change in place would have to show in every view too.
        if not isinstance(out, Traced) or out.viewed or not alike(out, result):
            raise Untraceable
        out.node = result.node
        return out

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _FUNCTIONS.get(function, self._refuse)(*arguments, **options)


def record(kind: Any, value: Any, form: Any, *operands: Any) -> Traced:
    """The result of one more operation, which is shaped like `value`. A kernel is its own form."""
    if value.ndim not in (1, 2) or not value.size or value.dtype not in (float, bool):
        raise Untraceable
    if "raise" in np.geterr().values():  # the formula waits for an error that no loop would raise
        raise Untraceable
    kernel = None if isinstance(form, str) else form
    nodes = list(map(node_of, operands))
    zeros = np.broadcast_to(np.zeros((), value.dtype), value.shape)
    return Traced(Node(kind, zeros, call(form, nodes) if kernel else form, nodes, kernel))


def node_of(x: Any) -> Node:
    return x.node if isinstance(x, Traced) else Node("constant", np.array(x, order="C")[()])


def alike(a: Any, b: Any) -> bool:
    return bool(a.shape == b.shape and a.dtype == b.dtype)


def primitive(kernel: Callable[..., Array], *arguments: Any) -> Any:
    """Call a kernel that makes a new cloud from clouds, traced or not, and constants."""
    traced = [x for x in arguments if isinstance(x, Traced)]
    if not traced:
        return kernel(*arguments)
    if any(x.ndim == 1 or x.dtype == bool for x in traced):
        raise Untraceable
    examples = (np.zeros(x.shape) if isinstance(x, Traced) else x for x in arguments)
    return record("call", kernel(*examples), kernel, *arguments)


def tanh(y: Array) -> Array:
    """np.tanh, which is ten times slower in a step that cannot be compiled."""
    return np.tanh(y) if isinstance(y, Traced) else elementary.tanh_each(y)


def call(function: Any, operands: Sequence[object]) -> str:
    """The form of a call with so many operands."""
    name = f"np.{function.__name__}" if isinstance(function, np.ufunc) else function.__name__
    return f"{name}({', '.join(f'{{{k}}}' for k in range(len(operands)))})"


def _each(function: Callable[..., Any], form: Any, *operands: Any) -> Traced:
    value = function(*(x.node.value if isinstance(x, Traced) else x for x in operands))
    if any(isinstance(x, Traced) and x.shape[-1] != value.shape[-1] for x in operands):
        raise Untraceable
    return record("each", value, form, *map(_plain, operands))


def _plain(x: Any) -> Any:
    """A constant as one number or a matrix, of floats or truths."""
    if isinstance(x, Traced):
        return x
    if np.ma.isMaskedArray(x):
        raise Untraceable
    x = np.asarray(x)
    x = x if x.dtype == bool else x.astype(float)
    return x.item() if x.size == 1 else np.atleast_2d(x)


def _apply(ufunc: Any, *inputs: Any) -> Traced:
    if ufunc is np.matmul:
        return _matmul(*inputs)
    if ufunc is np.power and np.isscalar(power := inputs[1]) and power in _POWERS:
        return _each(ufunc, _POWERS[power], *inputs)  # type: ignore[index]
    if ufunc in _EXTREMES:
        return _extreme(ufunc, *inputs)
    if ufunc not in _UFUNCS and ufunc not in _OWN:
        raise Untraceable
    return _each(ufunc, _OWN.get(ufunc) or call(ufunc, inputs), *inputs)


def _extreme(ufunc: np.ufunc, a: Any, b: Any) -> Traced:
    """Against a constant that is not NaN it is one instruction, where Numba's own takes five."""
    a, b = (a, b) if isinstance(a, Traced) else (b, a)
    return _each(ufunc, _choice(ufunc, isinstance(b, Traced) or np.isnan(b).any()), a, b)


def _choice(ufunc: np.ufunc, doubtful: Any = True) -> str:
    """The form of an extreme, which is NaN if its first operand is, or a `doubtful` second."""
    beaten = f"({{0}} {_EXTREMES[ufunc]} {{1}})"
    return f"{{1}} if {beaten}{' | ({1} != {1})' if doubtful else ''} else {{0}}"


def _total(ufunc: np.ufunc, start: float, x: Any, axis: Any = None, *, keepdims: Any = 0) -> Traced:
    if axis != 0 or x.ndim != 2 or x.dtype == bool:
        raise Untraceable
    first = x.node.value[:1]
    form = _choice(ufunc) if ufunc in _EXTREMES else call(ufunc, "ab")
    return record("total", first if keepdims else first[0], form, x, start)


def _matmul(matrix: Any, x: Any) -> Any:
    if isinstance(matrix, Traced) or x.ndim != 2:
        raise Untraceable
    matrix = np.asarray(matrix, float, order="C")
    if matrix.ndim == 1:
        return (matrix.reshape(len(x), 1) * x).sum(axis=0)
    return primitive(rows.combine, matrix, x)


def _einsum(subscripts: str, u: Any, v: Any) -> Any:
    if subscripts != "ij,ij->j":
        raise Untraceable
    return (u * v).sum(axis=0)


def _norm(x: Any, *, axis: int, keepdims: bool = False) -> Any:
    return np.sqrt((x * x).sum(axis, keepdims=keepdims))


def _vstack(parts: Sequence[Any]) -> Any:
    matrices = (part[None] if np.ndim(part) == 1 else part for part in parts)
    return reduce(partial(primitive, rows.stack), matrices).copy()


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sum: partial(_total, np.add, 0.0),
    np.max: partial(_total, np.maximum, -np.inf),
    np.min: partial(_total, np.minimum, np.inf),
    np.mean: lambda x, *axis, **options: x.sum(*axis, **options) / len(x),
    np.einsum: _einsum,
    np.linalg.norm: _norm,
    np.where: partial(_each, np.where, "{1} if {0} else {2}"),
    np.clip: lambda x, lower, upper: np.minimum(np.maximum(x, lower), upper),
    np.copy: lambda x: Traced(x.node),
    np.zeros_like: lambda x: record("each", x, "{0}", x.dtype.type(0)),
    np.ones_like: lambda x: record("each", x, "{0}", x.dtype.type(1)),
    np.vstack: _vstack,
    np.shape: lambda x: x.shape,
    np.ndim: lambda x: x.ndim,
}
