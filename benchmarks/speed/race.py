"""One case, run by mld and by its peers."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchmarks.speed import agreement, timing
from benchmarks.speed.cases import Case
from benchmarks.speed.peers.loops import PEERS, Peer
from benchmarks.speed.tables import Row

PEER_SECONDS = 0.06
OUR_SECONDS = 0.15
"""Longer, because our time includes the set-up and a peer's does not."""

Run = Callable[[int], object]


def _checked(name: str, case: Case, peer: Peer, ours: list[np.ndarray]) -> Run:
    """The peer's bare loop, once its law has been found to be ours."""
    states = [peer.advance(peer.start, seed, agreement.ITERATIONS) for seed in range(len(ours))]
    theirs = np.vstack([peer.rows(state) for state in states])
    agreement.check(f"{name} on {case}", np.vstack(ours), theirs, case)
    return partial(peer.advance, states[0], len(ours))


def _fastest_layout(name: str, case: Case, ours: list[np.ndarray]) -> tuple[Run, int]:
    """A peer's loop, and the iterations to time it for."""
    # Without a sum over the coordinates, both layouts are the same loop over one flat array.
    coupled = case.on_simplex or case.sampler in ("mala", "mamla", "hmc", "pairs")
    runs = [_checked(name, case, PEERS[name](case, axis), ours) for axis in range(1 + coupled)]
    count = timing.iterations_lasting(PEER_SECONDS, runs[0])
    if len(runs) == 1:
        return runs[0], count
    times = timing.best({run: partial(run, math.ceil(count / 2)) for run in runs}, repeats=2)
    return min(times, key=times.__getitem__), count


def race(
    case: Case,
    peers: Sequence[str] = tuple(PEERS),
    *,
    unit: Callable[[Case, float], float] = Case.nanoseconds,
    iterations: int | None = None,
) -> Row:
    """Everyone's time for a step, and the fastest peer's as a multiple of ours."""
    seeds = range(math.ceil(agreement.LEAST_CHAINS / case.chains))
    ours = [case.sample(agreement.ITERATIONS, seed=seed) for seed in seeds]
    runs = {name: _fastest_layout(name, case, ours) for name in peers}
    count = iterations or timing.iterations_lasting(OUR_SECONDS, case.sample)
    runs = {"ours": (case.sample, count)} | runs
    times = timing.best({name: partial(*run) for name, run in runs.items()})
    steps = {name: unit(case, times[name] / count) for name, (_, count) in runs.items()}
    return case.labels | steps | {"ratio": min(steps[name] for name in peers) / steps["ours"]}
