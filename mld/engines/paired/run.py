"""One step size on the paired engine: pairs scored at checkpoints until they settle."""

from collections.abc import Mapping, Sequence

import numpy as np

from mld.distances import W2, Estimate, Metric
from mld.distances.groups import GROUPS
from mld.distances.paired import PairedScorer
from mld.distances.scorer import Reading
from mld.engines.budget import Lengths
from mld.engines.chains import Chains
from mld.engines.paired.curve import Curve
from mld.engines.run import SCORING_COST, Run, checkpoints
from mld.engines.settling import Closing, Settling

TOLERANCE = 0.02
"""The shift from the twins, in standard deviations, at which the distances take over the test."""

_ARRIVED = 1.15
"""A distance within this factor of its limit, and a floor, has no cost left to decide."""

_LATE = 1 / 4
"""From this share of a run on, a curve bends towards its limit, and is read twice as often."""


class PairedRun(Run):
    """Scores the pairs until they settle or diverge, and at all of `required`.

    They have settled once the twins say so, and each distance is at its limit or below `finest`.
    """

    def __init__(
        self,
        pairs: Chains,
        scorer: PairedScorer,
        finest: Mapping[Metric, float],
        lengths: Lengths,
        required: Sequence[int] = (),
    ) -> None:
        super().__init__(scorer.plug_in)
        self.step, self._finest = pairs.sampler.step_size, finest
        self.uppers: dict[int, Estimate] = {}
        self.upper_limit: Estimate | None = None
        """W2's upper bounds, at each checkpoint and at the limit."""
        watched = checkpoints(lengths.expected, lengths.last)
        between = checkpoints(lengths.expected * 2**0.25, lengths.last)
        late = (k for k in between if k > _LATE * lengths.expected)
        settling = Settling(np.vsplit(pairs.advance(0), 3)[1], TOLERANCE)
        closing = Closing(pairs.sampler.chart)
        for iteration in sorted({*watched, *late, *required}):
            stalled = iteration > lengths.patience and not closing
            if (self.settled or stalled) and iteration not in required:
                continue
            points = pairs.advance(iteration)
            x, twins, partners = np.vsplit(points, 3)
            whole = x.shape[1] - x.shape[1] % GROUPS
            self.last, partners = x[:, :whole], partners[:, :whole]
            reading = scorer.read(self.last, partners, finest)
            if not self.note(iteration, reading, required):
                break
            if W2 in finest:
                self.uppers[iteration] = scorer.upper_bound(self.last, partners)
            if pairs.sampler.settles and iteration in watched:
                closing.observe(x, twins)
                if not settling.settled:
                    settling.observe(iteration, x, twins)
            if settling.settled:
                # The twins have the same limit, and no transient to add its noise.
                limit = scorer.read(twins[:, :whole], partners, finest)
                if self.settled or all(self._arrived(m, reading, limit) for m in finest):
                    self.final, self.relaxation = limit, settling.relaxation
                    self.upper_limit = scorer.upper_bound(twins[:, :whole], partners)
        self.compiled = pairs.compiled
        self.work = self.last.size * (pairs.iteration + SCORING_COST * len(self.readings))

    def _arrived(self, metric: Metric, reading: Reading, limit: Reading) -> bool:
        now, then = reading.estimate(metric), limit.estimate(metric)
        distances = now.value, now.floor, then.value, self._finest[metric]
        value, floor, left, finest = (metric.size(x, 1) for x in distances)
        # Half a floor is about a standard error: a lucky dip must not end the run.
        return value + floor / 2 <= finest or value <= _ARRIVED * left + floor

    def curve(self, metric: Metric) -> Curve:
        """Of a run that has not diverged."""
        scores = [reading.scores[metric] for reading in self.readings.values()]
        return Curve(
            self.step,
            np.array(list(self.readings), dtype=float),
            np.column_stack([score.replicates() for score in scores]),
            np.array([score.floor for score in scores]),
            self.final.scores[metric].replicates(),
            self.relaxation,
        )
