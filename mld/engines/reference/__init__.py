"""References for targets that have no exact draws: made of chains here, and handed down.

Two unbiased samplers each run 4,096 chains, which start in all directions, 0.01 to 1,000 from a
point inside the domain. Unless the target names better ones, as a polytope does, they are
Hamiltonian Monte Carlo and random-walk Metropolis, shaped by the chains' own covariance. They move
in the domain's mirror map or, on an ℓ1 ball and where there is none, between its walls.

Each doubles its run until two things hold over the second half, with its tuning frozen. The chains
forget where they were: by the test of `mld.engines.settling`, along the slowest direction, and with
no five staying among the 16 furthest out. And the later points score `at_floor` against the earlier
in W2, TV and KL. The first sampler's chains are then copied, and run as long again to make the
reference. The second's must score `at_floor` against it.

No draw serves twice in a score, and a quarter as many again (at least 4,096) are kept apart for
pilots and the plug-in's floor. So floors are those of exact draws. Studies that differ only in
their seed share a reference, and so its sampling noise. `mld.score` keeps its last four in memory.
"""

from functools import lru_cache

from mld.engines.reference.certificate import certify
from mld.targets import Target
from mld.targets.reference import Implicit

_certified = lru_cache(maxsize=4)(certify)


def referenced(target: Target) -> Target:
    """The target with draws to score against. A process keeps its last few references."""
    if isinstance(target, Implicit) and target.lacks_draws:
        return target.with_reference(_certified(target))
    return target
