"""The cost against a swept option, with the dimension, the accuracy and all else held fixed.

The exponent is the slope of the relaxation, with an intercept for each dimension and accuracy. Its
interval also covers the slopes over each half of those.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mld.measurements import Reason
from mld.rates.exponents import Exponent, Setup, described, replicate_logs
from mld.rates.fit import CLEAR_HALF, FEWEST_EXACT, NO_SLOPE, Slope, halves, slope
from mld.rates.laws import Law, Prediction, span
from mld.rates.published import CONDITION_NUMBER, swept

FEWEST_VALUES = FEWEST_EXACT

_HELD = ["dim", "epsilon"]


@dataclass(frozen=True)
class Member:
    """A sampler in an experiment, at one value of an axis. Its family has the other values.

    A family is named as its members are, less this axis.
    """

    experiment: str
    sampler: str
    axis: str
    value: float
    family_experiment: str
    family_sampler: str


def members_in(sweeps: pd.DataFrame) -> list[Member]:
    rows = sweeps[list(Member.__annotations__)].drop_duplicates()
    return [Member(*row) for row in rows.itertuples(index=False)]


def families(members: Iterable[Member]) -> list[list[Member]]:
    """Those with enough values for an exponent."""
    found = defaultdict(list)
    for member in members:
        found[member.family_experiment, member.family_sampler, member.axis].append(member)
    return [own for own in found.values() if len(own) >= FEWEST_VALUES]


def swept_costs(costs: pd.DataFrame, members: Iterable[Member]) -> pd.DataFrame:
    """The costs under their families' names, with the columns `axis` and `value`."""
    chosen = [vars(member) for family in families(members) for member in family]
    rows = pd.DataFrame(chosen, columns=list(Member.__annotations__)).astype({"value": float})
    rows = rows.merge(costs, on=["experiment", "sampler"])
    left_out = rows.left_out
    for reason, unfit in (
        ("not positive", rows.value <= 0),
        ("no second coordinate to narrow", (rows.axis == CONDITION_NUMBER) & (rows.dim == 1)),
    ):
        left_out = left_out.mask(unfit & (left_out == Reason.NONE), reason)
    return rows.assign(
        experiment=rows.family_experiment, sampler=rows.family_sampler, left_out=left_out
    )


def swept_exponent(costs: pd.DataFrame, law: Law, setup: Setup, metric: str) -> Exponent:
    """Of one family's `swept_costs` in one metric."""
    used = costs[costs.left_out == Reason.NONE]
    # A cost with no other at its dimension and accuracy says nothing of the axis.
    compared = used[used.duplicated(_HELD, keep=False)]
    fits = _fit(compared, "relaxation_replicates", onward=True), _fit(compared, "replicates")
    refuted = law if law.prediction is Prediction.FAILS else None
    row = described(swept(law.axis), costs, fits, refuted, setup, metric, costs)
    return replace(row, axis=law.axis, axis_range=span(used, "value"), points=len(compared))


def _fit(rows: pd.DataFrame, column: str, onward: bool = False) -> Slope:
    """The interval covers the slopes of half the dimensions and of half the accuracies.

    An option can act differently on each: a condition number sets the step by stability at a
    coarse accuracy, and by bias at a fine one.
    """
    whole = _slope(rows, column, onward)
    if math.isnan(whole.value):
        return whole
    exact = rows[column].map(len).max() == 1
    parts = (_slope(part, column, onward) for part in _parts(rows))
    clear = (p for p in parts if exact or p.high - p.low < 4 * CLEAR_HALF)  # two errors each way
    ends = [whole.low, whole.high, *(part.value for part in clear)]
    return Slope(whole.value, float(np.nanmin(ends)), float(np.nanmax(ends)))


def _parts(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for held in _HELD:
        yield from (rows[half] for half in halves(rows[held].to_numpy(float)))


def _slope(rows: pd.DataFrame, column: str, onward: bool) -> Slope:
    """Each dimension and accuracy has an intercept of its own, so no law in them is assumed."""
    if rows.value.nunique() < FEWEST_VALUES:
        return NO_SLOPE
    intercepts = pd.get_dummies(rows.groupby(_HELD).ngroup()).to_numpy(float)
    rounding = np.log(rows.lattice.to_numpy(float)).max() / 2 if onward else 0
    x = np.log(rows.value.to_numpy(float))
    return slope(x, replicate_logs(rows[column]), intercepts, rounding, onward)
