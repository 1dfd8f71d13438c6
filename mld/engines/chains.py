"""Many independent chains of any sampler on any target."""

import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mld.arrays import Array
from mld.engines.noise import Noise
from mld.engines.stepping import Stepper, purities, stepper
from mld.measurements import Compiled
from mld.samplers import Sampler
from mld.streams import stream
from mld.targets import Start, Target

BLOCK_VALUES = 8192
"""Values in a block: enough to hide the cost of a call, few enough for a step to stay in cache."""

MAX_VALUES = 10**9
"""The most chains × coordinates in a cloud: 8 GB a copy."""


def check_size(chains: int, coordinates: int) -> None:
    if chains * coordinates > MAX_VALUES:
        raise ValueError(
            f"{chains:,} chains of {coordinates:,} coordinates pass the limit of "
            f"{MAX_VALUES:,} values"
        )


def block_chains(coordinates: int) -> int:
    """A multiple of 32, so that the loops along the chains are whole vectors and not too short."""
    return 32 * max(1, round(BLOCK_VALUES / 32 / coordinates))


class ChainBlock:
    """Chains that step together. The stream is the block's own, so blocks can run in any order."""

    def __init__(self, sampler: Sampler, start: Start, count: int, noise: Noise) -> None:
        if isinstance(start, Target):
            x = start.draw(count, noise.generator)
        else:
            x = np.broadcast_to(start, (len(start), count)).copy()
        sampler.check_start(x)
        self.sampler, self.count, self.noise = sampler, count, noise
        self.state = sampler.first_state(x, noise)

    def run(self, steps: Stepper, iterations: range) -> None:
        self.state = steps(self.state, self.noise, len(iterations))

    def points(self) -> Array:
        return self.sampler.position(self.state)


class DrawnChainBlock(ChainBlock):
    """Reports for each chain an iterate drawn uniformly from those so far: a reservoir of one."""

    def __init__(self, sampler: Sampler, start: Start, count: int, noise: Noise) -> None:
        super().__init__(sampler, start, count, noise)
        self._kept, self._due = super().points().copy(), np.ones(count)

    def run(self, steps: Stepper, iterations: range) -> None:
        done = iterations.start - 1
        while (due := int(self._due.min())) < iterations.stop:
            super().run(steps, range(done, due))
            done, chosen = due, self._due == due
            self._kept[:, chosen] = super().points()[:, chosen]
            # Iterate k is still the one kept at iteration n with probability k/n.
            self._due[chosen] = np.floor(due / (1 - self.noise.generator.random(chosen.sum()))) + 1
        super().run(steps, range(done, iterations.stop - 1))

    def points(self) -> Array:
        # An early iterate must not hide that its chain has diverged since.
        return self._kept + 0 * super().points()


class Chains:
    """They start at one point, at a point each, or at draws from a law.

    Blocks of `width` chains step together. Two sets of equal width and seed share their noise.
    """

    def __init__(
        self, sampler: Sampler, start: Start, count: int, seed: int, width: int = 0
    ) -> None:
        check_size(count, sampler.target.coordinates)
        self.sampler, self.iteration = sampler, 0
        cuts = [*range(0, count, width or block_chains(sampler.target.coordinates)), count]
        streams = stream(seed, "chains", sampler).spawn(len(cuts) - 1)
        block = DrawnChainBlock if sampler.iterate == "uniform" else ChainBlock
        if not isinstance(start, Target):
            start = np.broadcast_to(start, (len(start), count))
        self._blocks = [
            block(sampler, start if isinstance(start, Target) else start[:, a:b], b - a, Noise(own))
            for (a, b), own in zip(pairwise(cuts), streams, strict=True)
        ]
        alike = {block.count: block for block in self._blocks}
        self._stepper = cache(lambda sampler, count: stepper(sampler, alike[count].state))
        self._used: set[Stepper] = set()

    def advance(self, iteration: int, cores: int = 1) -> Array:
        """Run on to this iteration and return the primal points. Diverged ones are not finite."""
        spells = self._spells(range(self.iteration + 1, iteration + 1))
        plans = {
            count: [(self._stepper(sampler, count), iterations) for sampler, iterations in spells]
            for count in {block.count for block in self._blocks}
        }
        self._used |= {steps for plan in plans.values() for steps, _ in plan}

        @np.errstate(over="ignore", invalid="ignore", divide="ignore")
        def run(block: ChainBlock) -> Array:
            for spell in plans[block.count]:
                block.run(*spell)
            return block.points()

        self.iteration = iteration
        if cores == 1:
            return np.hstack(list(map(run, self._blocks)))
        with ThreadPoolExecutor(cores) as pool:
            return np.hstack(list(pool.map(run, self._blocks)))

    def _spells(self, iterations: range) -> list[tuple[Sampler, range]]:
        """The iterations, cut wherever the step changes."""
        if not iterations:
            return []
        if not self.sampler.decay:
            return [(self.sampler, iterations)]
        first, stop = iterations.start, iterations.stop
        return [
            (self.sampler.epoch(j), range(max(first, 2**j), min(stop, 2 ** (j + 1))))
            for j in range(first.bit_length() - 1, (stop - 1).bit_length())
        ]

    @property
    def compiled(self) -> Compiled:
        """Yes, only if that holds for all iterations so far."""
        kinds = [steps.compiled for steps in self._used]
        return max(kinds, key=list(Compiled).index, default=Compiled.NOT_RUN)

    def warn_if_slow(self) -> None:
        """Who marks a plug-in `pure` expects it to be compiled, and would not notice otherwise."""
        if self.compiled in (Compiled.NOT_RUN, Compiled.YES) or not any(
            purities(self.sampler).values()
        ):
            return
        where = max(steps.culprit for steps in self._used)
        if where or self.compiled is not Compiled.GENERATOR:  # else a built-in sampler is the cause
            reason = self.compiled.removeprefix("no: ") + (f" ({where})" if where else "")
            message = f"{self.sampler.kind} ran in Python, which is slower than compiled: {reason}"
            warnings.warn(message, stacklevel=2)

    @property
    def acceptance(self) -> float:
        """The share of all proposals so far that were accepted. NaN if there is no such test."""
        counts = [self.sampler.accepted(block.state) for block in self._blocks]
        tested = [count for count in counts if count is not None]
        return float(np.concatenate(tested).mean() / max(self.iteration, 1)) if tested else np.nan


class Pace(NamedTuple):
    seconds: float = 0.0
    compiled: Compiled = Compiled.NOT_RUN


def pace(sampler: Sampler, start: Start) -> Pace:
    """The processor time of one chain's iteration, within a full block: the best of five spells."""
    count = block_chains(sampler.target.coordinates)
    spell = max(2, 50 * BLOCK_VALUES // (count * sampler.target.coordinates))
    block = ChainBlock(sampler, start, count, Noise(stream(0, "timing")))
    steps, times = stepper(sampler, block.state), []
    for _ in range(5):
        began = time.process_time()
        with np.errstate(all="ignore"):
            block.run(steps, range(spell))
        times.append(time.process_time() - began)
    return Pace(min(times) / (count * spell), steps.compiled)
