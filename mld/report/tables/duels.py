"""Each sampler against MLD, with what the comparison rests on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from mld.arrays import Array
from mld.distances import METRICS
from mld.rates.comparison import FEWEST_COMPARISONS, Duel, duel
from mld.report.tables.rates import Rate, RateTable
from mld.report.tables.table import Field, Table, Tone
from mld.samplers.mirrored import MLD
from mld.study.tables import KEYS, Tables

LEVEL = 1.2
"""Costs within this factor are level: neighbouring steps of the finest search differ by as much."""


class Outcome(Enum):
    """For MLD."""

    WINS = auto()
    IS_LEVEL = auto()
    LOSES = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Rival:
    """A sampler on one experiment, in one metric, against that experiment's first MLD."""

    rate: Rate
    duel: Duel

    @property
    def outcome(self) -> Outcome:
        if math.isnan(ratio := self.duel.ratio):
            return Outcome.UNKNOWN
        if 1 / LEVEL <= ratio <= LEVEL:
            return Outcome.IS_LEVEL
        return Outcome.WINS if ratio > 1 else Outcome.LOSES

    @property
    def further(self) -> bool:
        """Whether, with too few costs to compare, it reaches more than MLD."""
        return self.outcome is Outcome.UNKNOWN and self.duel.ahead > self.duel.behind

    @property
    def shorter(self) -> bool:
        """Whether, with too few costs to compare, it reaches less than MLD."""
        return self.outcome is Outcome.UNKNOWN and self.duel.ahead < self.duel.behind

    @property
    def words(self) -> str:
        """Its iterations, beside MLD's."""
        match self.outcome:
            case Outcome.UNKNOWN:
                return "too little data"
            case Outcome.IS_LEVEL:
                return "about the same"
        return f"{factor(self.duel.ratio)} times {'more' if self.duel.ratio > 1 else 'fewer'}"

    @property
    def evidence(self) -> str:
        found, count = self.duel, len(self.duel.ratios)
        parts = [f"{count} compared, at {_dims(found.dims)}"] if count else []
        if self.outcome in (Outcome.WINS, Outcome.LOSES):
            against = np.log(found.ratios) * math.log(found.ratio) < 0
            if against.any():
                parts.append(f"the reverse in {against.sum()}, at {_dims(found.dims[against])}")
        if found.behind:
            parts.append(f"MLD alone reached {found.behind} more")
        if found.ahead:
            parts.append(f"it alone reached {found.ahead} more")
        return "; ".join(parts)


def rivals(table: RateTable, tables: Tables) -> list[Rival]:
    rates = [line[-1] for line in table]
    names = {rate.experiment: rate.sampler for rate in rates[::-1] if rate.kind == MLD.kind}
    costs: dict[Any, Any] = dict(iter(tables.complexity.groupby(KEYS)))
    found = []
    for rate in rates:
        if (name := names.get(rate.experiment, rate.sampler)) != rate.sampler:
            own, mld = (
                costs[rate.experiment, rate.target, sampler, rate.metric]
                for sampler in (rate.sampler, name)
            )
            found.append(Rival(rate, duel(own, mld)))
    return [one for one in found if len(one.duel.ratios) or one.duel.ahead or one.duel.behind]


def against_mld(found: Sequence[Rival]) -> Table:
    metrics = dict.fromkeys(rival.rate.metric for rival in found)
    rows: dict[tuple[str, str], dict[str, Field]] = {}
    for rival in found:
        tone = Tone.MUTED if rival.outcome is Outcome.UNKNOWN else Tone.PLAIN
        own = rows.setdefault((rival.rate.experiment, rival.rate.sampler), {})
        own[rival.rate.metric] = Field(rival.words, rival.evidence, tone)
    return Table(
        "against-mld",
        "Each sampler against MLD",
        "The sampler's iterations beside those of the experiment's first MLD, each at its own best "
        "step. A factor is the geometric mean over the dimensions d and accuracies that both "
        f"reached, of which there must be {FEWEST_COMPARISONS}. Within a factor of {LEVEL}, two "
        "are about the same. What one alone reached may only reflect its larger budget.",
        ["experiment", "sampler", *(f"in {METRICS[metric].label}" for metric in metrics)],
        [[*names, *(own.get(metric, "") for metric in metrics)] for names, own in rows.items()],
        labels=2,
    )


def factor(ratio: float) -> str:
    """To two digits, and never below 1: its direction is for words to say."""
    return f"{float(f'{max(ratio, 1 / ratio):.2g}'):,.15g}"


def _dims(dims: Array) -> str:
    low, high = dims.min(), dims.max()
    return f"d = {low}" if low == high else f"d = {low} to {high}"
