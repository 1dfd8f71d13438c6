"""What a run of sampled chains at one step size finds, on any engine."""

from collections.abc import Callable, Sequence

import numpy as np

from mld.arrays import Array
from mld.distances import W2, Estimate
from mld.distances.scorer import Reading
from mld.measurements import Compiled

SCORING_COST = 14
"""A budget is charged this many iterations for scoring a checkpoint."""


def checkpoints(expected: float, last: int) -> list[int]:
    """Iterations √2 apart up to `last`, placed so that one falls where settling is expected."""
    # The first after iteration 1 is 180 times sooner: before that a curve has hardly moved.
    grid = np.ceil(expected * 2 ** np.arange(-7.5, 40, 0.5))
    return sorted({1, *map(int, grid[grid <= last])})


class Run:
    last: Array
    """The chains at the last checkpoint."""
    final: Reading
    """Of the limit if they have settled, or else of the last checkpoint."""
    compiled: Compiled
    work: float
    """Coordinate-steps spent."""

    def __init__(self, plug_in: Callable[[Array], Estimate]) -> None:
        self._plug_in = plug_in
        self.readings: dict[int, Reading] = {}
        self.plug_ins: dict[int, Estimate] = {}
        self.acceptances: dict[int, float] = {}
        self.relaxation: Array | None = None
        """Once they have settled: iterations per e-fold, then its bootstrap replicates."""

    @property
    def settled(self) -> bool:
        return self.relaxation is not None

    def plug_in(self) -> Estimate:
        return self._plug_in(self.last)

    def note(self, iteration: int, reading: Reading, required: Sequence[int]) -> bool:
        """Keep a checkpoint's reading, and say whether the chains can go on."""
        self.final = self.readings[iteration] = reading
        if reading.diverged:
            self.readings |= {later: reading for later in required if later > iteration}
            self.relaxation = None
        elif iteration in required and W2 in reading.scores:
            self.plug_ins[iteration] = self.plug_in()
        return not reading.diverged
