"""From chains' correlated draws to nearly independent ones.

All is done on ranks, which tame heavy tails and see a coordinate that wanders over many orders of
magnitude, and on their distances from the middle rank, which show a scale that moves slowly.

Draws are tested for dependence at every lag. If any shows, each chain keeps its last draw and,
going back, one in two integrated autocorrelation times (Geyer's estimate, for the slowest
coordinate or direction), until the tests pass. Where that would leave too few, they may come as
close as one time. Unmarked chains may follow one another or be interleaved, and the lag shows
which. Libraries' effective sample sizes need the chains to be known, so none is used.

Repeats that resampling has scattered are put side by side and thinned as a chain's are, which needs
enough digits to tell them from chance. A copy of a chain counts once.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special

from mld.arrays import Labels, Mask
from mld.draws.ranks import CELLS, encode
from mld.draws.rounding import Rounding
from mld.streams import generator

Ranks = NDArray[np.int8]
"""A row for each coordinate, with the middle rank at zero."""

Series = NDArray[np.float32]
"""Rows of mean 0 and variance 1, or of zeros."""

_CHANCE = 5e-4
"""That independent draws fail one test of dependence. There are eight: 0.4% in all."""

_TESTED_VALUES = 2**17
"""Past this many, coordinates are summed before the tests: the length makes up for the loss."""

_HARMLESS_TIME = 1.1
"""An autocorrelation time that widens a true interval by 5%, which the intervals can bear."""

_COPIED_MOVES = 64
"""So many moves in a row never repeat by chance, however coarsely they were rounded."""

_RESAMPLED = 0.05
"""Fewer repeated draws than this share of the different ones change no interval by much."""

_MOST_COMBINED = 2**22, 512
"""The values and the coordinates from which the slowest direction is found, in a second or two."""

_PIECE = 2**16  # values, which fit a core's cache


def thinning(rows: NDArray[Any], chain: NDArray[Any], fewest: int, if_sorted: str) -> Labels:
    """The finite rows to keep, so that no dependence between them shows at any lag.

    Chains that share a number in `chain` may follow one another or be interleaved. Raises if fewer
    than `fewest` draws are left, with the advice `if_sorted`.
    """
    kept = _unlinked(rows, chain, fewest)
    if len(kept) >= fewest and len(order := kept[_gathered(rows, kept)]):
        kept = order[_unlinked(rows[order], np.zeros(len(order), np.int32), fewest)]
    if len(kept) < fewest:
        raise ValueError(
            f"these {len(rows):,} draws are so correlated, or their chains so unlike, that they "
            f"are worth fewer than {fewest} independent ones. Leave out any warm-up and run for "
            f"longer. If they are independent draws that were sorted, {if_sorted}"
        )
    return np.sort(kept)


def _unlinked(rows: NDArray[Any], chain: NDArray[Any], fewest: int) -> Labels:
    """Rows are dropped until no dependence shows, or fewer than `fewest` are left."""
    ranks, kept = _ranks(rows), np.arange(len(rows))

    def keep(which: Labels | Mask) -> None:
        nonlocal ranks, kept, chain
        ranks, kept, chain = ranks[:, which], kept[which], chain[which]

    if (np.diff(chain) < 0).any():
        keep(np.argsort(chain, kind="stable"))
    while len(kept) >= fewest:
        series = _mixed(ranks)
        lag, drifts = _lag(series), _drifts(series)
        if not (lag or drifts):
            break
        if lag > 1:
            chain = np.arange(len(kept)) % lag
            keep(np.argsort(chain, kind="stable"))
        if (copies := _copies(rows, kept)).any():
            keep(~copies)
            continue
        time = max(_integrated_time(values) for row in ranks for values in (row, np.abs(row)))
        time = max(time, _integrated_time(_slowest(ranks)))
        if time < _HARMLESS_TIME and not drifts:
            break
        keep(_spaced(chain, time, fewest))
    return kept


def _gathered(rows: NDArray[Any], kept: Labels) -> Labels:
    """An order in which each draw's repeats follow it, as in a chain. Empty if none is needed.

    Resampling by weights scatters repeats, where no lag shows them. Rounding makes repeats too,
    but with them as many neighbours that are one step apart.
    """
    keys = _keys(rows, kept)
    ordered = np.sort(keys)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) < _RESAMPLED * len(kept) / 2:
        return kept[:0]
    shuffled = generator(0, "repeats").permutation(len(kept))
    _, first, which, times = np.unique(
        keys[shuffled], return_index=True, return_inverse=True, return_counts=True
    )
    repeated, places = np.count_nonzero(times > 1), shuffled[first]
    x = np.sort(rows[kept[places]].T.astype(float), axis=1)
    close = np.diff(x) <= 4 * Rounding.of(rows).steps(x[:, 1:])
    if repeated < max(_RESAMPLED * len(times), 2 * close.sum(axis=1).min()):
        return kept[:0]
    # The place of a random repeat: that of the first would put the heaviest draws in front.
    return shuffled[np.argsort(places[which], kind="stable")]


def _slowest(ranks: Ranks) -> NDArray[Any]:
    """The sum of coordinates that is most like its last value, which may show in no one of them.

    Each half of the draws chooses the weights for the other, so that noise cannot.
    """
    values, coordinates = _MOST_COMBINED
    if not 1 < len(ranks) <= coordinates:
        return ranks[0]
    halves, sums = np.array_split(ranks, 2, axis=1), []
    for half, other in zip(halves, halves[::-1], strict=True):
        series = _standard(other[:, : values // len(ranks)])
        products = series[:, 1:] @ series[:, :-1].T
        weights = np.linalg.eigh(products + products.T)[1][:, -1]
        sums.append(_standard(sum(map(np.multiply, weights, half), np.zeros(half.shape[1]))))
    return np.concatenate(sums)


def _spaced(chain: NDArray[Any], time: float, fewest: int) -> Mask:
    """Each chain's last draw and, going back, one in about two autocorrelation times.

    That leaves an exponential correlation under 0.04. Draws that are scarce may come as close as
    one time, for the tests to judge.
    """
    behind = np.searchsorted(chain, chain, side="right") - 1 - np.arange(len(chain))
    if not behind.any():  # the chains depend on each other
        behind = np.arange(len(chain))
    stride = max(math.ceil(2 * time - 1), 2)
    while np.count_nonzero(behind % stride == 0) < fewest and stride > max(math.ceil(time), 2):
        stride -= math.ceil(stride / 32)
    return behind % stride == 0


def _ranks(rows: NDArray[Any]) -> Ranks:
    sample = np.sort(rows[generator(0, "ranks").integers(len(rows), size=32 * CELLS)], axis=0)
    edges = np.ascontiguousarray(sample[32::32].T, dtype=float)
    ranks, size = np.empty(rows.shape[::-1], np.int8), _PIECE // rows.shape[1] + 1
    for first in range(0, len(rows), size):
        piece = np.array(rows[first : first + size].T, dtype=float, order="C")
        ranks[:, first : first + size] = encode(piece, edges)
    ranks -= CELLS // 2
    return ranks


def _standard(values: NDArray[Any]) -> Series:
    centred = values.astype(np.float32)
    centred -= values.mean(axis=-1, keepdims=True)
    deviation = centred.std(axis=-1, keepdims=True)
    return np.divide(centred, deviation, out=centred, where=deviation > 0)


def _mixed(ranks: Ranks) -> Series:
    """Sums of ranks over groups of coordinates, and then as many sums of their sizes."""
    groups = min(max(_TESTED_VALUES // ranks.shape[1], 1), len(ranks))
    # Without signs, the coordinates of a simplex would cancel.
    signed = ranks * generator(0, "signs").choice(np.array([-1, 1], np.int8), (len(ranks), 1))
    sums = [
        part[group::groups].sum(axis=0, dtype=np.int32)
        for part in (signed, np.abs(ranks))
        for group in range(groups)
    ]
    return _standard(np.array(sums))


def _products(series: Series) -> Series:
    """Σ u[i] u[i + lag], for each lag."""
    count = series.shape[-1]
    size = fft.next_fast_len(2 * count, real=True)
    power = np.abs(fft.rfft(series, size)) ** 2
    return fft.irfft(power, size, overwrite_x=True)[..., :count]


def _lag(series: Series) -> int:
    """How far apart the draws are that depend on each other most, or 0 if none do.

    That is 1 along a chain, and their number among interleaved chains.
    """
    count = series.shape[1]
    scores = _products(series)[:, 1:]
    scores /= np.sqrt(np.arange(count - 1, 0, -1, dtype=np.float32))

    def evidence(lags: int) -> tuple[float, int]:
        """The clearest lag among the first: in all ranks, in all sizes, or in one series."""
        half, best, found = len(series) // 2, scores[:, :lags].max(axis=1).argmax(), [(0.0, 0)]
        sets = (slice(half), 1), (slice(half, None), 1), (slice(best, best + 1), len(series))
        for chosen, tries in sets:
            lag = int(scores[chosen, :lags].sum(axis=0).argmax()) + 1
            terms = (series[chosen, lag:] * series[chosen, :-lag]).sum(axis=0, dtype=float)
            # Scaled by its own terms, the sum has a normal tail even if most draws are tied.
            score = terms.sum() / (np.linalg.norm(terms) or 1)
            if score > -special.ndtri(_CHANCE / (tries * lags)):
                found.append((score, lag))
        return max(found)

    (near, first), (far, lag) = evidence(1), evidence(count)
    return lag if far > 2 * near else first


def _drifts(series: Series) -> bool:
    """Whether long stretches differ in their means: dependence that is too faint at any one lag."""
    for stretches in (8, 64):
        if (length := series.shape[1] // stretches) >= CELLS // 4:  # or its mean is not normal
            means = series[:, : stretches * length].reshape(-1, stretches, length).mean(axis=2)
            squares = length * stretches * means.var(axis=1).max()
            if squares > special.chdtri(stretches - 1, _CHANCE / len(series)):
                return True
    return False


def _keys(rows: NDArray[Any], kept: Labels) -> NDArray[np.uint64]:
    """A hash of each draw."""
    weights, keys = generator(0, "keys"), np.zeros(len(kept), np.uint64)
    for column in rows.T:
        bits = column[kept].astype(float).view(np.uint64)
        keys += (bits ^ (bits >> 32)) * weights.integers(2**64, dtype=np.uint64)
    return keys


def _copies(rows: NDArray[Any], kept: Labels) -> Mask:
    """The draws that retrace an earlier stretch of chain, as two runs with one seed do."""
    weights, keys = generator(0, "copies"), _keys(rows, kept)
    moves = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    if len(moves) <= _COPIED_MOVES:
        return np.zeros(len(kept), bool)
    paths = np.correlate(keys[moves], weights.integers(2**64, size=_COPIED_MOVES, dtype=np.uint64))
    order = np.argsort(paths, kind="stable")
    repeated, paths = np.zeros(len(paths), bool), paths[order]
    repeated[order[1:]] = paths[1:] == paths[:-1]
    copied = np.convolve(repeated, np.ones(_COPIED_MOVES, bool))
    return np.repeat(copied, np.diff(moves, append=len(kept)))


def _integrated_time(values: NDArray[Any]) -> float:
    """Geyer's estimate: sum pairs of lags for as long as they are positive.

    Chains lie end to end about their common mean, so any difference between them counts too.
    """
    pairs = _products(_standard(values))[: len(values) // 2 * 2].reshape(-1, 2).sum(axis=1)
    return float(2 * pairs[np.logical_and.accumulate(pairs > 0)].sum() / len(values) - 1)
