"""Powers of one transition matrix, and the search for a mesh on which they can be trusted."""

from collections.abc import Callable

import numpy as np

from mld.arrays import Array
from mld.engines.exact.mesh import REFINED_ORDER, Mesh, check_panels, node_masses
from mld.errors import Diverged, Unresolved

MAX_DOUBLINGS = 60
"""2^60 steps are the most that a study may ask for."""
ROUGH = 1e-6
"""A panel whose last moments are larger than this has not resolved its law."""

_MOST_BYTES = 600e6  # of one law's powers at the refined order
_EXPLODED = 1e6  # the entries of a stochastic matrix on these moments are of order 1
_SETTLED = 1e-6  # the horizon is thrice as far, which leaves 1e-18. Tighter, rounding could fail it
_LEAKED = 1e-11  # an end panel with more mass than this has not held the law
_TAIL, _TAIL_ERROR, _NO_ERROR = 1e-3, 1e-4, 1e-12
"""When mass leaks, a panel with less than the first is split if its error is above the second as a
share, and above the third."""

_FALL = np.log(100)  # the relaxation is timed over such a fall, after one that ends faster modes
_FALL_NODES = 32  # to a panel, for an L1 norm of four digits
_INSTANT = 0.02  # the least relaxation: in one step the transient falls by e^50, below rounding


class Evolution:
    """A first law and the changes K^(2^j) - I, from which any later law is a few products.

    Doubling ends when it covers `most` steps, or when the law has settled.
    """

    def __init__(self, mesh: Mesh, first: Array, change: Array, most: float) -> None:
        self.mesh, self._first, self._changes = mesh, first, [change]
        self._laws: dict[int, Array] = {}
        self.settled, law = False, first.ravel()
        while self.horizon <= most and not self.settled:
            if len(self._changes) == MAX_DOUBLINGS or not np.abs(change).max() < _EXPLODED:
                break
            if (len(self._changes) + 1) * 8 * (len(mesh) * REFINED_ORDER) ** 2 > _MOST_BYTES:
                raise Unresolved("the law needs too much memory: try `engine: particles`")
            change = 2 * change + change @ change
            # Rounding makes or loses mass, and each doubling would double that: put it back.
            columns, order = np.arange(len(change)), first.shape[1]
            change[columns // order * order, columns] -= change[::order].sum(axis=0)
            self._changes.append(change)
            # The trace of K^k - I is Σλ^k - size, and only the limit's λ = 1 survives. That is not
            # enough, as a law from far away can still be on its way.
            forgotten = abs(np.trace(change) + len(change) - 1) < _SETTLED
            self.settled = forgotten and np.abs(change @ (law + change @ law)).max() < _SETTLED

    @property
    def horizon(self) -> int:
        """Steps beyond which the law no longer moves, once `settled`."""
        return 3 * 2 ** (len(self._changes) - 1)

    def law(self, steps: int) -> Array:
        steps = min(steps, self.horizon)
        if steps not in self._laws:
            self._laws[steps] = self._law(steps)
        return self._laws[steps]

    def _law(self, steps: int) -> Array:
        *lower, top = self._changes
        powers = [change for j, change in enumerate(lower) if steps >> j & 1]
        law: Array = self._first.ravel()
        for change in powers + [top] * (steps >> len(lower)):
            law = law + change @ law
        law = law.reshape(self._first.shape)
        return law / law[:, 0].sum()

    def times(self, least: int, most: float) -> list[int]:
        """Step counts about √2 apart. Those with one or two bits set are the cheapest to reach."""
        end = int(max(least, min(most, self.horizon)))
        between = (m << j for m in (1, 3) for j in range(end.bit_length()))
        return sorted({least, end, *(steps for steps in between if least < steps < end)})

    def relaxation(self, least: int) -> float:
        """Steps per e-fold of the transient, as its L1 norm falls from 1e-2 to 1e-4.

        This is -1/log|λ₂| where that mode leads. λ₂ itself would not do: it may belong to a tail
        that the chain never visits, and then depends on how far the mesh reaches.
        """
        times, limit = self.times(least, np.inf), self.law(self.horizon)
        gaps = [np.abs(node_masses(self.law(k) - limit, _FALL_NODES)[0]).sum() for k in times]
        return fall_time(times, np.array(gaps))


def fall_time(times: list[int], gaps: Array) -> float:
    """Steps per e-fold, from the sizes of a transient."""
    depths = -np.log(np.maximum.accumulate(np.maximum(gaps, np.finfo(float).epsneg)[::-1])[::-1])
    first = max(depths[0], _FALL)
    early, late = np.interp([first, first + _FALL], depths, times)
    return max(float(late - early) / _FALL, _INSTANT)


@np.errstate(all="ignore")  # the powers of a diverging chain overflow
def adapt(
    evolve: Callable[[Mesh], Evolution], mesh: Mesh, least: int, most: float, widenings: int
) -> Evolution:
    """Widen and split the mesh until it holds and resolves all from `least` to `most` steps."""
    while True:
        check_panels(len(mesh))
        evolution = evolve(mesh)
        laws = np.abs([evolution.law(steps) for steps in evolution.times(least, most)]).max(axis=0)
        masses, errors = laws[:, 0], laws[:, -2:].max(axis=1)
        rough = errors > ROUGH
        left, right = ~(masses[[0, -1]] < _LEAKED)
        if left or right:
            if widenings == 0:
                raise Diverged("the law spreads without bound")
            widenings -= 1
            # What reached the end may be no more than the error of a tail panel that is too wide.
            rough = (errors > np.maximum(_TAIL_ERROR * masses, _NO_ERROR)) & (masses < _TAIL)
        elif not rough.any():
            if evolution.settled or evolution.horizon > most:
                return evolution
            raise Unresolved(f"the law does not settle within 2^{MAX_DOUBLINGS} steps")
        del evolution  # or its powers would be held beside the next ones
        mesh = mesh.split(rough).widen(left, right)
