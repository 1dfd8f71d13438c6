"""Which points may enter a fit: small enough for a power law, and clear of the floor."""

import math

CLEARANCE = 3.0
"""A distance or an accuracy must be this many floors in size: nearer, bounds lose their power."""

LARGEST_BIAS = {"exact": 0.1, "lower_bound": 0.16}
LARGEST_ACCURACY = {"exact": 0.1, "lower_bound": 0.3}
SMALLEST_SAMPLED_BIAS = 0.02
"""For TV, and by `size` for KL. Below it, the share that a bound recovers starts to fall."""

AT_EDGE = "at the edge of the steps tried"
EARLY = "met before the slowest transient has decayed once"
"""What a cost's row may say of it. The report marks both."""


def size(metric: str, distance: float, spread: float) -> float:
    """A distance on the scale of TV: W2 relative to the target's spread, and KL ≈ π TV²."""
    return {"w2": distance / spread, "tv": distance, "kl": math.sqrt(distance / math.pi)}[metric]


def clear(metric: str, distance: float, floor: float) -> bool:
    return size(metric, distance, 1) >= CLEARANCE * size(metric, floor, 1)


def bias_objection(metric: str, bias: float, floor: float, spread: float, method: str) -> str:
    """Why a limit's distance stays out of the fit against the step, or nothing."""
    own = size(metric, bias, spread)
    if own > LARGEST_BIAS[method]:
        return "too large"
    if not clear(metric, bias, floor):
        return "at floor"
    return (
        "too faint" if method != "exact" and metric != "w2" and own < SMALLEST_SAMPLED_BIAS else ""
    )


def accuracy_objection(metric: str, distance: float, spread: float, method: str) -> str:
    """Why the cost of reaching this distance stays out of the fits, or nothing."""
    # A point start is at least one spread away in W2, and a quarter of that is a real fall.
    largest = (
        max(LARGEST_ACCURACY[method], 0.25) * spread if metric == "w2" else LARGEST_ACCURACY[method]
    )
    return "too large" if distance > largest * (1 + 1e-9) else ""
