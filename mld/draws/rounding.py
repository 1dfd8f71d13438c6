"""How finely draws were saved, as their values show it.

Each column shows decimals, significant digits or single precision. Several files count at the
coarsest. Draws that were rounded and then divided by their sums show it in the rows that this left
as they were.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mld.arrays import Array, Labels

_SAMPLE = 1024
"""Rows that are looked at. Nine in ten rounded values show their last digit."""

FEWEST_VALUES = 4
"""Fewer different values show a stuck chain, or one that jumps between walls, not a rounding.
Such a column takes the finest rounding that the others show."""

_DIGITS = {np.dtype("f8"): 12, np.dtype("f4"): 6, np.dtype("f2"): 2}
"""The most significant digits that can be told from a type's own error."""

_SHORT, _UNTOUCHED = 9, 0.05
"""Rounded draws may be worked on, as by dividing each by its sum. Rows that keep so few digits
never come by chance, so this share of them shows the rounding of all."""

_LEAST = 1e-290
"""Below this, powers of ten lose digits or overflow."""

_NAMES = {np.dtype("f4"): "single precision", np.dtype("f2"): "half precision"}


@dataclass(frozen=True)
class Rounding:
    """A type of float, then for each coordinate so many decimals and significant digits."""

    dtype: np.dtype[Any] = np.dtype(float)  # noqa: RUF009
    decimals: tuple[float, ...] = (math.inf,)
    digits: tuple[float, ...] = (math.inf,)

    @classmethod
    def of(cls, rows: NDArray[Any], fewest_values: int = FEWEST_VALUES) -> Self:
        """The coarsest rounding that the rows fit."""
        narrow = rows.dtype.kind == "f" and rows.dtype.itemsize < 8
        dtype = np.dtype(f"f{rows.dtype.itemsize}" if narrow else float)
        x = sample(rows)
        values = different(x)
        if values.max() < fewest_values:
            return cls(dtype)
        if not x.any():
            return cls(dtype, decimals=(0,))
        digits = _digits(x, dtype)
        if not narrow and np.isinf(digits).any():
            short = np.unique(x[(digits <= _SHORT).all(axis=1)], axis=0)
            if len(short) >= max(_UNTOUCHED * len(x), 32):
                return cls.of(cls(digits=(_SHORT,))(short.T).T, fewest_values)
        if not narrow and _were_single(x, digits):
            dtype = np.dtype("f4")
            digits = _digits(x, dtype)
        if np.isinf(digits.max(axis=0)).all():
            return cls(dtype)
        decimals = np.where(x == 0, -np.inf, digits - 1 - _exponents(x))
        most_decimals, most_digits = (
            np.where(values >= max(fewest_values, 2), shown.max(axis=0), shown.max())
            for shown in (decimals, digits)
        )
        # Whichever is fixed, decimals or digits, most values show them all. A 1 shows neither.
        telling = np.abs(x) != 10.0 ** _exponents(x)
        by_digits = (telling & (digits == most_digits)).sum(axis=0)
        fixed = (decimals == most_decimals).sum(axis=0) >= by_digits
        return cls(
            dtype,
            tuple(np.where(fixed, most_decimals, np.inf).tolist()),
            tuple(np.where(fixed, np.inf, most_digits).tolist()),
        )

    @property
    def decimal(self) -> bool:
        return min(self.decimals + self.digits) < math.inf

    def coarser(self, other: "Rounding") -> "Rounding":
        return replace(
            self,
            dtype=min(self.dtype, other.dtype, key=lambda dtype: dtype.itemsize),
            decimals=tuple(np.minimum(self.decimals, other.decimals).tolist()),
            digits=tuple(np.minimum(self.digits, other.digits).tolist()),
        )

    def __call__(self, x: NDArray[Any]) -> Array:
        """Points, which are columns, as they would have been saved."""
        with np.errstate(over="ignore", invalid="ignore"):
            saved = x.astype(self.dtype, copy=False).astype(float, copy=False)
            if not self.decimal:
                return saved
            places = self._places(saved)
            scale = 10.0 ** np.minimum(places, 300)
            return np.where(places < np.inf, np.rint(saved * scale) / scale, saved)

    def steps(self, x: Array) -> Array:
        """About each value, the gap between the numbers that could have been saved."""
        return np.maximum(np.abs(x) * float(np.finfo(self.dtype).eps), 10.0 ** -self._places(x))

    def _places(self, x: Array) -> Array:
        decimals, digits = np.c_[list(self.decimals)], np.c_[list(self.digits)]
        if np.isinf(digits).all():
            return decimals
        return np.minimum(decimals, np.where(x == 0, np.inf, digits - 1 - _exponents(x)))

    def __str__(self) -> str:
        parts = [_NAMES[self.dtype]] if self.dtype in _NAMES else []
        for counts, unit in ((self.digits, "significant digits"), (self.decimals, "decimals")):
            if finite := sorted(set(counts) - {math.inf}):
                span = " to ".join(dict.fromkeys(f"{n:g}" for n in (finite[0], finite[-1])))
                parts.append(f"{span} {unit}")
        return ", ".join(parts) or "double precision"


EXACT = Rounding()


def sample(rows: NDArray[Any]) -> Array:
    """Evenly spaced rows, with zero for what is not an ordinary number."""
    x = rows[:: len(rows) // _SAMPLE + 1].astype(float)
    return np.where((np.abs(x) > _LEAST) & (np.abs(x) < 1 / _LEAST), x, 0)


def different(rows: Array) -> Labels:
    """How many different values each column has."""
    return 1 + np.count_nonzero(np.diff(np.sort(rows, axis=0), axis=0), axis=0)


def _exponents(x: Array) -> Array:
    return np.floor(np.log10(np.abs(np.where(x == 0, 1, x))))


def _digits(x: Array, dtype: np.dtype[Any]) -> Array:
    """The significant digits of each value: none for zero, and infinitely many past `_DIGITS`."""
    # Scaling by a power of ten costs a few roundings of a double.
    tolerance = float(np.finfo(dtype).eps / 2 + 4 * np.finfo(float).eps)
    mantissas, digits = np.abs(x) / 10.0 ** _exponents(x), np.full(x.shape, np.inf)
    for count in range(_DIGITS[dtype], 0, -1):
        scaled = mantissas * 10.0 ** (count - 1)
        if not (fits := np.abs(scaled - np.rint(scaled)) <= tolerance * scaled).any():
            break
        digits[fits] = count
    return np.where(x == 0, 0, digits)


def _were_single(x: Array, digits: Array) -> bool:
    """Whether doubles are singles that were widened, or printed too finely to hide it."""
    most = digits.max()
    if most < 8 or np.abs(x).max() > np.finfo("f4").max:
        return False
    single = x.astype("f4")
    if most == np.inf:
        return bool(np.allclose(single.astype(float), x, rtol=1e-12, atol=0))
    printed = np.where(x == 0, np.inf, digits - 1 - _exponents(x))
    half_steps = 0.501 * 10.0 ** -np.maximum(most - 1 - _exponents(x), -300)
    fixed = 0.501 * 10.0 ** -printed[x != 0].max()
    return bool(
        (np.abs(single - x) <= np.maximum(half_steps, fixed)).all()
        or (single.astype(str).astype(float) == x).all()  # the shortest text that reads back
    )
