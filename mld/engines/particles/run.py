"""One step size on the particle engine: chains scored at checkpoints until they settle."""

from collections.abc import Sequence

import numpy as np

from mld.distances import Metric, Status
from mld.distances.scorer import Reading, Scorer
from mld.engines.chains import Chains
from mld.engines.particles.twins import Twinned
from mld.engines.run import SCORING_COST, Run


class SampledRun(Run):
    """Scores the chains at `grid` until they settle or diverge, and at all of `required`.

    Past the iteration `patience` they go on only while they draw nearer to their twins. Chains
    whose law has no limit to wait for come without twins.
    """

    def __init__(
        self,
        moving: Twinned | Chains,
        scorer: Scorer,
        metrics: Sequence[Metric],
        grid: Sequence[int],
        required: Sequence[int] = (),
        patience: float = np.inf,
    ) -> None:
        super().__init__(scorer.plug_in)
        twinned, chains = (moving, moving.chains) if isinstance(moving, Twinned) else (None, moving)
        watched, pairs = 0, twinned.pairs if twinned else 0
        for iteration in sorted({*grid, *required}):
            stalled = iteration > patience and not (twinned and twinned.closing)
            if (self.settled or stalled) and iteration not in required:
                continue
            self.last = chains.advance(iteration)
            reading = scorer.read(self.last, metrics, chains.sampler.interior)
            self.acceptances[iteration] = chains.acceptance
            if not self.note(iteration, reading, required):
                break
            if twinned and iteration in grid and not self.settled:
                twinned.observe(self.last)
                watched = iteration
                if twinned.settling.settled and not _stuck(chains, reading):
                    self.relaxation = twinned.settling.relaxation
        self.compiled = chains.compiled
        scoring = SCORING_COST * len(self.readings)
        steps = self.last.size * chains.iteration + len(self.last) * pairs * watched
        self.work = steps * chains.sampler.effort + self.last.size * scoring


def _stuck(chains: Chains, reading: Reading) -> bool:
    """Rejections can hold a few chains back long after the rest have mixed.

    So a Metropolis run goes on while any distance shows. If it were biased, it would never settle.
    """
    shows = any(reading.estimate(metric).status is Status.OK for metric in reading.scores)
    return shows and not np.isnan(chains.acceptance)
