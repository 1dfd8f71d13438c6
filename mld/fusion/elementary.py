"""exp, log and tanh without the maths library, whose calls keep a loop from vectorising."""

import math
from decimal import Decimal

import numpy as np

from mld.arrays import Array, kernel

# log 2 in two parts, the first so short that its product with any exponent is exact.
_LOG2_HIGH = float(np.float32(math.log(2)))
_LOG2_LOW = float(Decimal(2).ln() - Decimal(_LOG2_HIGH))
# Adding this rounds to an integer, and leaves that integer's biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
# The numerator of exp's [6/6] Padé approximant, which is exact to rounding for |r| ≤ log(2)/2.
_PADE = tuple(math.comb(6, k) / math.perm(12, k) for k in range(7))
# Taylor series in s² of (artanh(s) - s)/s³, exact to rounding for |s| ≤ 3 - √8.
_ARTANH = tuple(1 / k for k in range(3, 23, 2))
_ROOT_HALF = np.sqrt(0.5).view(np.int64)

_UNDERFLOW = -708.0
_SAFE = 600.0  # any number of terms up to exp(_SAFE) add up without overflow


@kernel
def _split_exp(x: float, lift: int = 0) -> tuple[float, float, float]:
    """Return p, even and odd with exp(x) 2^lift = p (even + odd)/(even - odd), p a power of 2."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    r = (x - k * _LOG2_HIGH) - k * _LOG2_LOW
    square = r * r
    even = 1 + square * (_PADE[2] + square * (_PADE[4] + square * _PADE[6]))
    odd = r * (_PADE[1] + square * (_PADE[3] + square * _PADE[5]))
    return np.int64((np.float64(rounded).view(np.int64) + lift) << 52).view(np.float64), even, odd


@kernel
def _normal_exp(x: float, lift: int = 0) -> float:
    """exp(x) 2^lift, where that is a normal number."""
    power, even, odd = _split_exp(x, lift)
    return power + power * ((odd + odd) / (even - odd))


@kernel
def exp(x: float) -> float:
    # Scaling in two steps lets the result overflow, or become subnormal, by itself.
    x = -750.0 if x < -750 else 720.0 if x > 720 else x
    return _normal_exp(x, 64 if x < 0 else -64) * (2.0**-64 if x < 0 else 2.0**64)


@kernel
def tanh(y: float) -> float:
    """±(1 - e)/(1 + e), with e = exp(-2|y|)."""
    exponent = -2 * abs(y)
    power, even, odd = _split_exp(-40.0 if exponent < -40 else exponent)
    less, more = 1 - power, 1 + power
    return math.copysign((less * even - more * odd) / (more * even - less * odd), y)


@kernel
def log(x: float) -> float:
    """For x = 2^e m with m in [√½, √2): e log 2 + 2 artanh((m - 1)/(m + 1))."""
    small = x < 1e-300  # subnormal numbers have no exponent to read
    bits = np.float64(x * (2.0**64 if small else 1.0)).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for k in range(len(_ARTANH) - 2, -1, -2):
        series = series * (s * s) ** 2 + (_ARTANH[k] + _ARTANH[k + 1] * (s * s))
    power = float(np.int32(exponent)) - (64.0 if small else 0.0)
    result = power * math.log(2) + 2 * float(s + s * s * s * series)
    result = result if x < np.inf else x
    result = -np.inf if x == 0 else result
    return np.nan if x < 0 else result


@kernel
def tanh_each(y: Array) -> Array:
    flat = y.ravel()
    x = np.empty(flat.size)
    for i in range(flat.size):
        x[i] = tanh(flat[i])
    return x.reshape(y.shape)


@kernel
def _weigh(y: Array, weights: Array) -> bool:
    """Put exp(y) at the start of `weights`, and say whether any entry was too large for that."""
    large = False
    for k in range(len(y)):
        weight = _normal_exp(y[k])
        weights[k] = 0.0 if y[k] < _UNDERFLOW else weight
        large |= y[k] > _SAFE
    return large


@kernel
def softmax(y: Array) -> Array:
    """Map (d, n) to (d + 1, n): x_i = exp(y_i) / (1 + Σ exp(y)), with y = 0 for the last row.

    Entries below 1e-307 may be flushed to zero. A column that holds NaN or +∞ becomes NaN.
    """
    rows, chains = y.shape
    x, total = np.empty((rows + 1, chains)), np.ones(chains)
    # Shift only against overflow: exp magnifies the rounding of a difference.
    if _weigh(y.ravel(), x.ravel()):
        shifted = y.copy()
        for j in range(chains):
            shift = 0.0
            for i in range(rows):
                shift = y[i, j] if y[i, j] > max(shift, _SAFE) else shift
            for i in range(rows):
                shifted[i, j] -= shift
            total[j] = exp(-shift)
        _weigh(shifted.ravel(), x.ravel())
    for j in range(chains):
        x[rows, j] = total[j]
    for i in range(rows):
        for j in range(chains):
            total[j] += x[i, j]
    for j in range(chains):
        total[j] = 1 / total[j]
    for i in range(rows + 1):
        for j in range(chains):
            x[i, j] *= total[j]
    return x
