"""Samplers against each other, each at its own best settings."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mld.arrays import Array
from mld.distances import Status
from mld.measurements import Cost, Reason
from mld.rates.fit import TAIL

UNITS = ("iterations", "gradients", "seconds")

PRECISION = 1e-4
"""The share of a cost to which the exact engine places it."""

FEWEST_COMPARISONS = 3
"""One or two may be a coarse accuracy's accident, or the smallest dimension's."""

COMPARABLE = (Reason.NONE, Reason.FEW_ITERATIONS, Reason.FINER_ACCURACIES)
"""The fitted costs, and those that are only too small or too coarse for a slope: to leave them out
would hide the fastest samplers."""


def cost_interval(cost: Cost) -> tuple[float, float]:
    """Of the iterations: the bootstrap's 95%, and the precision to which a crossing is placed."""
    if not cost.replicates:
        return math.nan, math.nan
    low, high = np.quantile(cost.replicates, [TAIL, 1 - TAIL], method="nearest")
    more = slack(cost.iterations)
    return min(low, cost.iterations) - more, max(high, cost.iterations) + more


def slack(iterations: float) -> float:
    return max(0.5, iterations * PRECISION)


def best_settings(
    costs: pd.DataFrame, limits: pd.DataFrame, keys: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Keep each accuracy's cheapest searched settings. Fit the bias of those that win most."""
    cheapest = costs.sort_values("iterations", kind="stable")
    costs = cheapest.drop_duplicates([*keys, "dim", "epsilon"]).sort_index()
    wins = (
        costs.assign(won=costs.status == Status.OK)
        .groupby([*keys, "settings"], sort=False)
        .won.sum()
    )
    winners = wins.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates(keys)
    losing = limits.merge(winners, how="left", on=[*keys, "settings"]).won.isna().to_numpy()
    return costs, limits.assign(left_out=limits.left_out.mask(losing, Reason.OTHER_SETTINGS))


@dataclass(frozen=True)
class Duel:
    """A sampler against MLD, at each dimension and accuracy for which both have a sound cost."""

    ratios: Array
    """Its iterations over MLD's."""
    dims: Array
    behind: int
    """How many more MLD reaches, and it does not."""
    ahead: int
    """How many more it reaches, and MLD does not."""

    @property
    def ratio(self) -> float:
        """The geometric mean, or NaN if there are too few."""
        enough = len(self.ratios) >= FEWEST_COMPARISONS
        return math.exp(np.log(self.ratios).mean()) if enough else math.nan

    @property
    def remark(self) -> str:
        wins, count = (self.ratios < 1).sum(), len(self.ratios)
        won = f"beats MLD at {wins} of {count} accuracies and dimensions" if count else ""
        missed = f"does not reach {self.behind} that MLD does" if self.behind else ""
        return "; ".join(filter(None, [won, missed]))


def duel(own: pd.DataFrame, mld: pd.DataFrame) -> Duel:
    pairs = own.merge(mld, on=["dim", "epsilon"], suffixes=("", "_mld"))
    sound, sound_mld = pairs.left_out.isin(COMPARABLE), pairs.left_out_mld.isin(COMPARABLE)
    both, missed = pairs[sound & sound_mld], [Status.NOT_REACHED, Status.DIVERGED]
    return Duel(
        (both.iterations / both.iterations_mld).to_numpy(float),
        both.dim.to_numpy(),
        behind=(sound_mld & pairs.status.isin(missed)).sum(),
        ahead=(sound & pairs.status_mld.isin(missed)).sum(),
    )


def ranking(costs: pd.DataFrame) -> pd.DataFrame:
    """Each experiment's samplers in its largest dimension, ranked in every unit.

    Of the accuracies that all were asked for, it is at the finest that the most samplers reach.
    """
    tables = []
    for _, rows in costs.groupby(["experiment", "metric"], sort=False):
        largest = rows[rows.dim == rows.dim.max()]
        asked = largest.groupby("epsilon").sampler.transform("size")
        largest = largest[asked == asked.max()]
        reached = (largest.status == Status.OK).groupby(largest.epsilon).sum()
        table = largest[largest.epsilon == reached.idxmax()].sort_values(
            "iterations", kind="stable"
        )
        done = table[table.status == Status.OK]
        tables.append(table.assign(**{f"rank_{u}": done[u].rank(method="min") for u in UNITS}))
    return pd.concat(tables)
