"""One step size on the warm engine: chains from exact draws, until they have forgotten them."""

import math
from collections.abc import Sequence

import numpy as np

from mld.arrays import Array
from mld.distances import TV, Estimate, Method
from mld.distances.scorer import Reading
from mld.engines.chains import Chains
from mld.engines.run import Run
from mld.engines.settling import twins_start
from mld.engines.warm.halves import Halves
from mld.samplers import Sampler

FALL = 0.125, 0.02
"""The relaxation is read between these TVs. Above, faster modes still count, and below, noise.
They are fixed, since rejections slow a fall as it goes on."""

SPACING = 1.15
"""Of checkpoints: each e-fold of a fall has several."""

STAY = 1.3
"""A run goes on to this multiple of the iteration at which it came within its finest accuracy,
since under momentum a correlation passes through zero."""

_READING_COST = 2  # iterations


class WarmRun(Run):
    """Reads the chains until they stay within `accuracy` or pass `last`, and at all `required`."""

    def __init__(
        self,
        sampler: Sampler,
        count: int,
        seed: int,
        accuracy: float,
        last: float,
        required: Sequence[int] = (),
    ) -> None:
        super().__init__(lambda x: Estimate.failed(Method.PLUG_IN))
        start = twins_start(sampler.target, count, seed)
        chains, halves = Chains(sampler, start, count, seed), Halves(sampler.target, start)
        grid = np.ceil(SPACING ** np.arange(math.log(max(last, 1), SPACING) + 1))
        arrival, stayed = math.inf, False
        for iteration in sorted({*map(int, grid), *required}):
            if stayed and iteration not in required:
                continue
            self.last = chains.advance(iteration)
            score = halves.memory(self.last)
            diverged = int((~np.isfinite(self.last)).any(axis=0).sum())
            self.acceptances[iteration] = chains.acceptance
            if not self.note(iteration, Reading({TV: score}, 0.0, diverged), required):
                break
            within = score.groups.mean() <= max(min(accuracy, FALL[1]), score.floor)
            arrival = min(arrival, iteration) if within else math.inf
            stayed = iteration >= STAY * arrival
        if stayed and not self.final.diverged:
            self.final = Reading({TV: halves.drift(self.last)}, 0.0)
            self.relaxation = relaxation(*self.curves())
        self.compiled = chains.compiled
        self.work = start.size * (
            chains.iteration * sampler.effort + _READING_COST * len(self.readings)
        )

    def noise(self, accuracy: float) -> float:
        """The floor where the curve first comes within an accuracy, or is lost."""
        scores = (reading.scores[TV] for reading in self.readings.values())
        return next(s.floor for s in scores if s.groups.mean() <= max(accuracy, s.floor))

    def curves(self) -> tuple[Array, Array]:
        """The checkpoints, and a row of TVs for the value and for each replicate."""
        columns = [reading.scores[TV].replicates() for reading in self.readings.values()]
        return np.array(list(self.readings)), np.column_stack(columns)


def relaxation(iterations: Array, curves: Array) -> Array:
    """Iterations per e-fold on each row, within FALL.

    The curve is taken to start at ½, and to fall exponentially between checkpoints.
    """
    times = np.r_[0, iterations]
    # The most that is still to come only falls, even where the curve itself oscillates.
    ahead = np.maximum.accumulate(np.c_[np.full(len(curves), 0.5), curves][:, ::-1], axis=1)
    logs = np.log(np.maximum(ahead, FALL[1] / 10))
    early, late = np.array([np.interp(np.log(FALL), row, times[::-1]) for row in logs]).T
    return (late - early) / math.log(FALL[0] / FALL[1])
