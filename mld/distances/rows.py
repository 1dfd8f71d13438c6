"""Users' draws, a row each, from their chains to their scores.

A draw that has run away or lies outside counts even if thinning does not keep it.
"""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mld.arrays import Array, Labels
from mld.distances.estimate import Estimate, Method
from mld.distances.groups import MIN_DRAWS
from mld.distances.metric import Metric
from mld.distances.plug_in import POINTS, SUBSAMPLES
from mld.distances.resolution import resolution, slack
from mld.distances.scorer import Scorer, check_count
from mld.draws.chains import Draws
from mld.draws.rounding import sample
from mld.draws.thinning import thinning
from mld.geometry.ball import norms
from mld.settings import at
from mld.streams import generator
from mld.targets import Target

_PIECE = 2**19
"""Values that are held in double precision at a time."""

_SUM_ERROR = 2e-6
"""What a sum of singles, printed in full, can be off by."""

_scorer = lru_cache(maxsize=1)(Scorer)  # successive metrics and checkpoints share reference draws


@dataclass(frozen=True, kw_only=True)
class Scored(Estimate):
    """An estimate, and what it rests on."""

    independent_draws: int
    resolution: str
    """How the draws were found to be rounded. The exact ones were rounded alike."""
    skipped: tuple[str, ...]
    """The columns that were not taken for coordinates."""


class Rows:
    """Draws that are checked and thinned. It keeps what the estimators need, and not the draws."""

    def __init__(self, draws: Draws, target: Target, seed: int, correlated: bool) -> None:
        self._skipped, self._target, self._seed = draws.skipped, target, seed
        named = f" (columns: {', '.join(draws.columns):.200})" if draws.columns else ""
        with at(f"{draws.source or 'draws'}{named}") if draws.source or named else nullcontext():
            check_shape(draws, target.coordinates)
            self._prepare(_matched(draws, target), correlated)

    def _prepare(self, draws: Draws, correlated: bool) -> None:
        rows, target = draws.rows, self._target
        self.rounding = resolution(rows, draws.rounding, target)
        piece = _PIECE // rows.shape[1] + 1

        def columns(which: slice | Labels) -> Array:
            return self.rounding(np.ascontiguousarray(rows[which].T))

        def pieces(order: Labels) -> Iterator[Array]:
            return (columns(order[first : first + piece]) for first in range(0, len(order), piece))

        # Thinning must not pass over the draws that show a divergence, or lie outside the domain.
        judge = Scorer(target, MIN_DRAWS, self._seed, self.rounding)
        extremes = np.array([[rows.min(), rows.max()]], float)
        self.diverged = 0
        if judge.diverged(extremes):
            self.diverged = sum(map(judge.diverged, pieces(np.arange(len(rows)))))
        if self.diverged:
            self.count = len(rows)
            return
        if draws.source:
            self._check_whole(draws, judge)
        order = np.arange(len(rows))
        if correlated:
            order = thinning(
                rows, draws.chain, MIN_DRAWS, "say so: --independent, or correlated=False"
            )
        # The estimators compare runs of draws with each other, so any order among them must go.
        generator(self._seed, "shuffle").shuffle(order)
        self.count = int(min(target.most_draws, len(order)))
        self._interior = self.count == len(rows) or not any(
            judge.outside(x).any() for x in pieces(np.arange(len(rows)))
        )
        self._scorer = _scorer(target, self.count, self._seed, self.rounding, piece)
        self._digest = self._scorer.digest(pieces(order[: self.count]), self.count)
        self._head = columns(order[: min(self.count, POINTS * SUBSAMPLES)])

    def _check_whole(self, draws: Draws, judge: Scorer) -> None:
        """A file can lack a column or its last digits, which must not pass for a bad sampler."""
        x = self.rounding(sample(draws.rows).T)
        off_plane = norms(x - self._target.domain.flatten(x)) - slack(x, self.rounding)
        if np.median(off_plane) > _SUM_ERROR * np.median(norms(x)):
            raise ValueError(
                "most draws do not sum to 1, or break another equality of the domain: a column is "
                "missing or is not a coordinate"
            )
        ends = self.rounding(draws.rows[list(draws.open_ends)].T)
        if draws.open_ends and judge.outside(ends).any() and judge.outside(x[:, :-1]).mean() < 0.01:
            raise ValueError(
                "the last line seems cut short: it has no line break, and lies outside the domain. "
                "Delete it, or end it with a line break if it is whole"
            )

    def bounds(self, metrics: Iterable[Metric]) -> dict[Metric, Estimate]:
        if self.diverged:
            return dict.fromkeys(metrics, Estimate.failed(Method.LOWER_BOUND, self.diverged))
        reading = self._scorer.compare(self._digest, metrics := list(metrics), self._interior)
        return {metric: reading.estimate(metric) for metric in metrics}

    def plug_in(self) -> Estimate:
        if self.diverged:
            return Estimate.failed(Method.PLUG_IN, self.diverged)
        return self._scorer.plug_in(self._head, self._digest)

    def scored(self, estimate: Estimate) -> Scored:
        return Scored(
            **vars(estimate),
            independent_draws=self.count,
            resolution=str(self.rounding),
            skipped=self._skipped,
        )


def _matched(draws: Draws, target: Target) -> Draws:
    """With the columns in the order of the target's names, and without a solver's noise."""
    rows, names = draws.rows, target.names
    if set(names) & set(draws.columns) and names != draws.columns:
        if missing := [name for name in names if name not in draws.columns]:
            raise ValueError(f"no column is called {', '.join(missing):.200}")
        rows = rows[:, [draws.columns.index(name) for name in names]]
    return replace(draws, rows=target.domain.snap(rows.T).T)


def check_shape(draws: Draws, coordinates: int) -> None:
    count, width = draws.rows.shape
    if width != coordinates:
        turned = ". Transpose them" if coordinates in (count, *draws.axes[:-1]) else ""
        cause = f": {draws.doubt}" if draws.doubt and not turned else turned
        shape = draws.axes or (count, width)
        raise ValueError(f"expected draws of shape (draws, {coordinates}), not {shape}{cause}")
    check_count(count)
