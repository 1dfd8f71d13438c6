"""Standard normal and uniform draws, many times faster than NumPy's.

SFC64 generators advance side by side, and each word makes one draw by a ziggurat whose layers lie
wholly under the density (after McFarland 2016). Such a layer needs no test, so the loop vectorises.
Draws are made a ROUND at a time, and a call drops those it does not need.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mld.arrays import Array, kernel

Words = NDArray[np.uint64]

LANES, DEPTH = 32, 4
"""The generators, and the words that each gives in a round. They define the stream."""

ROUND = LANES * DEPTH
SLOTS = 4096
"""Equal shares of the normal law. A word's lowest 12 bits pick one, and its top 52 a place."""


def _layer_heights() -> Array:
    """The tops of as many stacked rectangles of one slot's area as fit under f = exp(-x²/2), x > 0.

    A rectangle's top y solves y = base + area/f⁻¹(y), and iterating that climbs to the lowest root.
    """
    area, heights = math.sqrt(math.pi / 2) / SLOTS, [1e-300]
    top = heights[0]
    while (higher := heights[-1] + area / math.sqrt(-2 * math.log(top))) < 1:
        if higher <= top:
            heights.append(top)
        top = max(higher, top)
    return np.array([*heights[1:], 1.0])


# The corners (x, f(x)) of the rectangles, and then the density's peak.
_HEIGHTS = _layer_heights()
_WIDTHS = np.sqrt(-2 * np.log(_HEIGHTS))
# The few slots that have no rectangle stand for all that the rectangles leave uncovered.
_SLOT_WIDTHS = np.append(_WIDTHS[:-1], np.full(SLOTS + 1 - len(_WIDTHS), np.nan))
# That remainder lies under an exponential tail, and in the boxes between successive corners.
_ENVELOPE = np.cumsum([_HEIGHTS[0] / _WIDTHS[0], *-np.diff(_WIDTHS) * np.diff(_HEIGHTS)])
# Where the search of the envelope begins, for each of SLOTS equal shares of it.
_GUIDE = np.searchsorted(_ENVELOPE, np.arange(SLOTS + 1) / SLOTS * _ENVELOPE[-1]).astype(np.int16)

_TWO = np.float64(2).view(np.uint64)


@kernel
def _advance(
    a: np.uint64, b: np.uint64, c: np.uint64, counter: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64, np.uint64]:
    """One step of Doty-Humphrey's Small Fast Chaotic generator: its word, and the new a, b, c."""
    word = a + b + counter
    turned = (c << np.uint64(24)) | (c >> np.uint64(40))
    return word, b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), turned + word


@kernel
def _centred(word: np.uint64) -> float:
    """A word's top 52 bits, as a uniform draw from [-1, 1)."""
    return np.uint64((word >> np.uint64(12)) | _TWO).view(np.float64) - 3


@kernel
def _unit(word: np.uint64) -> float:
    return (1 - _centred(word)) / 2


@kernel
def spare_uniform(words: Words) -> float:
    """A draw from (0, 1], by the spare generator."""
    word, words[-4], words[-3], words[-2] = _advance(words[-4], words[-3], words[-2], words[-1])
    words[-1] += np.uint64(1)
    return _unit(word)


@kernel
def _remainder(words: Words) -> float:
    """A draw from what the rectangles leave of the normal law, by rejection from its envelope."""
    while True:
        share = spare_uniform(words)
        k = np.intp(_GUIDE[int(share * SLOTS)])
        while _ENVELOPE[k] < share * _ENVELOPE[-1]:
            k += 1
        across, up = spare_uniform(words), spare_uniform(words)
        if k == 0:
            x, y = _WIDTHS[0] - math.log(across) / _WIDTHS[0], _HEIGHTS[0] * across * up
        else:
            x = _WIDTHS[k] + across * (_WIDTHS[k - 1] - _WIDTHS[k])
            y = _HEIGHTS[k - 1] + up * (_HEIGHTS[k] - _HEIGHTS[k - 1])
        if y < math.exp(-x * x / 2):
            return x if spare_uniform(words) > 0.5 else -x


@kernel
def _next_round(words: Words, out: Words) -> None:
    counter = words[3 * LANES]
    for lane in range(LANES):
        a, b, c = words[lane], words[LANES + lane], words[2 * LANES + lane]
        for k in range(DEPTH):
            out[k * LANES + lane], a, b, c = _advance(a, b, c, counter + np.uint64(k))
        words[lane], words[LANES + lane], words[2 * LANES + lane] = a, b, c
    words[3 * LANES] = counter + np.uint64(DEPTH)


@kernel
def normal(words: Words, rows: int, columns: int) -> Array:
    """The next draws of the stream whose state is `words`."""
    size = rows * columns
    draws, raw = np.empty(size + -size % ROUND), np.empty(ROUND, np.uint64)
    for first in range(0, size, ROUND):
        _next_round(words, raw)
        gaps, place = False, np.uint64(first)  # an unsigned index needs no test for a negative one
        for k in range(ROUND):
            draw = _centred(raw[k]) * _SLOT_WIDTHS[raw[k] % np.uint64(SLOTS)]
            draws[place + np.uint64(k)] = draw
            gaps |= math.isnan(draw)
        while gaps:
            earliest, missing = ROUND, 0
            for k in range(ROUND):
                gap = math.isnan(draws[place + np.uint64(k)])
                earliest, missing = min(earliest, k if gap else ROUND), missing + gap
            draws[first + earliest], gaps = _remainder(words), missing > 1
    return draws[:size].reshape(rows, columns)


@kernel
def uniform(words: Words, rows: int, columns: int) -> Array:
    """Draws from (0, 1], by the same lanes."""
    size = rows * columns
    draws, raw = np.empty(size + -size % ROUND), np.empty(ROUND, np.uint64)
    for first in range(0, size, ROUND):
        _next_round(words, raw)
        for k in range(ROUND):
            draws[np.uint64(first + k)] = _unit(raw[k])
    return draws[:size].reshape(rows, columns)
