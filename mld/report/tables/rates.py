"""Each measured exponent, and the wording that the tables of them share."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mld.distances import METRICS, Method, Status
from mld.rates import Quantity, Verdict
from mld.rates.exponents import Exponent
from mld.rates.fit import Slope
from mld.rates.laws import Law, Prediction
from mld.rates.published import Swept, swept
from mld.report.tables.table import Span, Sup, Tone
from mld.study.tables import KEYS, Tables

_LONGEST_LIST = 12  # more names than this are counted, since nobody reads them
_VARIABLES = dict(zip(Quantity, ("step", "1/ε", "d"), strict=True))
STAR = "* Measured from samples, which give a lower bound on the distance, and so less certain."
IN_FULL = "“In full” adds the growth in d of the bound's constants on this target."
CAVEAT = (
    "A caveat means that the run differs from the theorem's, or that a detail of the theorem is "
    "unconfirmed: rates.csv says which."
)
TONES = {Verdict.MATCHES: Tone.AGREES, Verdict.SLOWER_THAN_BOUND: Tone.DISAGREES}
_PLAINER = {
    Verdict.INCONCLUSIVE: "too close to call",
    Verdict.FASTER_THAN_BOUND: "better than the bound",
    Verdict.SLOWER_THAN_BOUND: "worse than the bound",
    Verdict.NO_PUBLISHED_RATE: "no published bound",
    Verdict.EASIER_THAN_WORST_CASE: "easier than the worst case",
    Verdict.ABOVE_LOWER_BOUND: "above it",
    Status.UNSUPPORTED: "not run",
}


@dataclass(frozen=True, kw_only=True)
class Rate(Exponent):
    """Row `index` of rates.csv, and its parts as text."""

    index: int
    experiment: str
    target: str
    sampler: str
    metric: str
    failure: Status | None
    """Of a sampler that never ran. "Unresolved" would suggest that more work could resolve it."""
    law: Law

    @property
    def outcome(self) -> Verdict | Status:
        return self.failure or self.verdict

    @property
    def label(self) -> str:
        return METRICS[self.metric].label

    @property
    def origin(self) -> str:
        return f"{self.sampler} on {self.experiment}"

    @property
    def variable(self) -> str:
        """What the exponent is of."""
        return self.axis if isinstance(self.quantity, Swept) else _VARIABLES[self.quantity]

    @property
    def resolved(self) -> bool:
        return not (math.isnan(self.exponent) or self.verdict is Verdict.NO_DETECTABLE_BIAS)

    @property
    def refuted(self) -> bool:
        """Whether it is of a cost whose law fails. Only format 1 then has an exponent."""
        return (
            self.quantity is not Quantity.BIAS_VS_STEP and self.law.prediction == Prediction.FAILS
        )

    @property
    def sound(self) -> bool:
        """Whether it may be cited."""
        return self.resolved and not self.refuted

    @property
    def hides_growth(self) -> bool:
        """Whether its published exponent leaves out some growth."""
        return self.judged_against > self.published

    @property
    def shown(self) -> Slope | None:
        """The exponent or, if that is unresolved, any slope of the cost itself."""
        if self.resolved:
            return Slope(self.exponent, self.low, self.high)
        known = self.verdict is Verdict.UNRESOLVED and not math.isnan(self.raw_low)
        return Slope(self.raw_exponent, self.raw_low, self.raw_high) if known else None

    @property
    def interval(self) -> str:
        return f"({self.shown.low:z.2f}, {self.shown.high:z.2f})" if self.shown else ""

    @property
    def sampled(self) -> bool:
        return self.method == Method.LOWER_BOUND

    @property
    def number(self) -> str:
        """What is `shown`, with * if it is from samples."""
        star = "*" if self.sampled else ""
        return f"{self.shown.value:z.2f}{star}" if self.shown else ""


RateTable = list[list[Rate]]
"""A line for each experiment, sampler and metric, with a rate for each `Quantity`."""


def measured_cost(dim: Rate, epsilon: Rate) -> tuple[Span, ...]:
    """d^a/ε^p, with ? for an exponent that is not sound, and * if from samples."""
    a, p = (Sup(f"{r.exponent:z.2f}" if r.sound else "?", r.index) for r in (dim, epsilon))
    sampled = any(rate.sound and rate.sampled for rate in (dim, epsilon))
    return "d", a, "/ε", p, " *" if sampled else ""


def rates_of(tables: Tables) -> Iterator[Rate]:
    """Of tables that are all `plain`, or all `swept`."""
    statuses = tables.complexity.groupby(KEYS).status.agg(set).to_dict()
    laws: Any = (
        tables.laws.set_index([*KEYS, "axis"], drop=False).drop(columns=KEYS).to_dict("index")
    )
    row: Any
    for index, row in enumerate(tables.rates.to_dict("records")):
        own = statuses.get(key := tuple(row[name] for name in KEYS), set())
        failed = own in ({Status.UNSUPPORTED}, {Status.DIVERGED})
        quantity = swept(row["axis"]) if row["axis"] else Quantity(row["quantity"])
        row |= {"quantity": quantity, "verdict": Verdict(row["verdict"])}
        failure = Status(*own) if failed else None
        yield Rate(**row, index=index, failure=failure, law=Law(**laws[*key, row["axis"]]))


def pivot(tables: Tables) -> RateTable:
    lines: dict[object, list[Rate]] = {}
    for rate in rates_of(tables.plain):
        lines.setdefault((rate.experiment, rate.sampler, rate.metric), []).append(rate)
    return list(lines.values())


def swept_rates(tables: Tables) -> list[Rate]:
    return list(rates_of(tables.swept))


def words(name: str) -> str:
    return name.replace("_", " ")


def said(outcome: Verdict | Status) -> str:
    """In words that need no manual."""
    return _PLAINER.get(outcome, words(outcome))


def listed(items: Iterable[str]) -> str:
    names = list(items)
    if len(names) > _LONGEST_LIST:
        names[_LONGEST_LIST - 1 :] = [f"{len(names) - _LONGEST_LIST + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
