"""Published rates, where they apply, and the verdict on a measured one."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mld import plugins
from mld.blocks import Block
from mld.distances import METRICS
from mld.geometry import DOMAINS
from mld.rates.fit import Slope
from mld.samplers import SAMPLERS
from mld.settings import NonNegative, Several, checked, choose, one_of
from mld.targets import TARGETS

TOLERANCE = 0.1
"""A slope over a finite range strays this far from its order, so less is no difference."""

MATCH_REACH = 0.25
"""Half the way to the rival orders, ½ above and below. A match has its whole interval within it."""

BIBLIOGRAPHY = Path(__file__).with_suffix(".bib")
_DOMAINS = (*(domain.name for domain in DOMAINS), "domain")  # the last is any user's own

UNMIRRORED, POINT_START = "unmirrored", "point_start"
PROPERTIES = (
    "compact smooth convex strongly_convex uniform dual_convex dual_strongly_convex "
    "relatively_strongly_convex relatively_smooth modified_self_concordant "
    f"isotropic dual_gaussian {UNMIRRORED} {POINT_START}"
).split()
CONFIRMATIONS = {
    "paper": "read in the paper",
    "book": "read in the book",
    "abstract": "read in the abstract",
    "talk": "read on the slides of the talk",
    "second_hand": "as another paper quotes it",
    "unconfirmed": "unconfirmed",
}


class Quantity(StrEnum):
    BIAS_VS_STEP = auto()
    ITERATIONS_VS_EPSILON = auto()
    ITERATIONS_VS_DIM = auto()


class Swept(str):
    """The quantity of a swept option, which is named after its axis."""


def swept(axis: str) -> Swept:
    return Swept(f"iterations_vs_{axis}")


CONDITION_NUMBER = "condition_number"
"""The axis of the target's option of this name."""


class Verdict(StrEnum):
    MATCHES = auto()
    INCONCLUSIVE = auto()
    FASTER_THAN_BOUND = auto()
    SLOWER_THAN_BOUND = auto()
    NO_PUBLISHED_RATE = auto()
    UNRESOLVED = auto()
    UNDER_TEN_ITERATIONS = auto()
    INFINITE = auto()
    NO_DETECTABLE_BIAS = auto()
    EASIER_THAN_WORST_CASE = auto()
    ABOVE_LOWER_BOUND = auto()


_AGAINST_LOWER = {
    Verdict.FASTER_THAN_BOUND: Verdict.EASIER_THAN_WORST_CASE,
    Verdict.SLOWER_THAN_BOUND: Verdict.ABOVE_LOWER_BOUND,
}


def _per_domain(growth: Any) -> Any:
    if isinstance(growth, dict):
        return growth
    return dict.fromkeys(_DOMAINS, checked(NonNegative, growth))


def _per_metric(exponents: Any) -> Any:
    if not isinstance(exponents, dict):
        raise ValueError(f"name each exponent's metric, as in {{tv: 2}}, not {exponents!r:.60}")
    return exponents


def _citation_key(key: str) -> str:
    if not re.fullmatch(r"[\w:./-]+", key, re.ASCII):
        raise ValueError(f"{key!r} is not a citation key: use letters, digits and _ : . / -")
    return key


def _known_or_own(name: Any) -> Any:
    return name if plugins.split(name) else choose(name, SAMPLERS, "sampler")


_OR_NONE = BeforeValidator(lambda items: None if items == [] else items)
_Sampler = Annotated[str, BeforeValidator(_known_or_own)]
_Property = Annotated[str, one_of("property", *PROPERTIES, *_DOMAINS, *TARGETS)]
_Metric = Annotated[str, one_of("metric", *METRICS)]
_Domain = Annotated[str, one_of("domain", *_DOMAINS)]
_Exponents = Annotated[dict[_Metric, NonNegative], BeforeValidator(_per_metric)]
_CitationKey = Annotated[str, AfterValidator(_citation_key)]


class Record(Block, frozen=True, coerce_numbers_to_str=True):
    """One theorem: on the iterations to an accuracy, or on the bias. See published.yaml."""

    samplers: Several[_Sampler]
    assumes: Annotated[Several[_Property] | None, _OR_NONE] = None
    domains: Annotated[Several[_Domain] | None, _OR_NONE] = None
    bound: Annotated[str, one_of("bound", "upper", "lower")] = "upper"
    dim: NonNegative | None = None
    hidden_dim: Annotated[dict[_Domain, NonNegative], BeforeValidator(_per_domain)] = {}
    epsilon: _Exponents = {}
    condition_number: NonNegative | None = None
    bias: _Exponents = {}
    iterate: Annotated[str, one_of("iterate", "last", "uniform")] = "last"
    start: Annotated[str, one_of("start", "any", "minimiser", "warm")] = "any"
    schedule: Annotated[str, one_of("schedule", "constant", "decreasing")] = "constant"
    smoothing: str = ""
    options: dict[str, bool | float | str] = {}
    differs: str = ""
    other_algorithm: str = ""
    source: Annotated[str, Field(min_length=1)]
    cite: Annotated[Several[_CitationKey] | None, _OR_NONE] = None
    confirmed: Annotated[str, one_of("confirmation", *CONFIRMATIONS)] = "unconfirmed"
    unconfirmed: str = ""
    note: str = ""

    @model_validator(mode="after")
    def _has_a_rate(self) -> Self:
        only_bias = self.bias and self.dim is None and self.condition_number is None
        if not (self.epsilon or only_bias):
            raise ValueError("epsilon: this key is required, unless the record has only a `bias`")
        return self

    def applies(self, sampler: str, properties: Set[str]) -> bool:
        placed = not self.domains or not properties.isdisjoint(self.domains)
        met = placed and set(self.assumes or ()) <= properties
        return met and sampler in self.samplers and not self.other_algorithm


@dataclass(frozen=True)
class Bound:
    """One exponent of a record, and the same with the growth that the record hides."""

    record: Record
    published: float
    judged_against: float


@cache
def records() -> list[Record]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    return [Record(**entry) for entry in yaml.safe_load(text)]


def bounds(
    sampler: str,
    properties: Set[str],
    metric: str,
    quantity: Quantity | Swept,
    own: Iterable[Record] = (),
    side: str = "upper",
) -> list[Bound]:
    """The bounds that apply, those of the user's `own` records first. The first is judged.

    From a point, a shipped bound that needs a warm start serves only if there is no other.
    """

    def applying(among: Iterable[Record]) -> list[Bound]:
        fitting = (r for r in among if r.bound == side and r.applies(sampler, properties))
        return [found for r in fitting if (found := _bound(r, properties, metric, quantity))]

    mine, shipped = applying(own), applying(records())
    if POINT_START in properties:
        cold = [bound for bound in shipped if bound.record.start != "warm"]
        shipped = cold if cold or mine or side == "lower" else shipped
    return mine + shipped


def _bound(
    record: Record, properties: Set[str], metric: str, quantity: Quantity | Swept
) -> Bound | None:
    hidden, power = 0.0, None
    if quantity is Quantity.BIAS_VS_STEP:
        power = record.bias.get(metric)
    elif metric not in record.epsilon:
        return None
    elif quantity is Quantity.ITERATIONS_VS_EPSILON:
        power = record.epsilon[metric]
    elif quantity is Quantity.ITERATIONS_VS_DIM:
        hidden, power = sum(record.hidden_dim.get(name, 0) for name in properties), record.dim
    elif quantity == swept(CONDITION_NUMBER) and UNMIRRORED in properties:  # a map changes κ
        power = record.condition_number
    return None if power is None else Bound(record, power, power + hidden)


def sharpest(found: Iterable[Bound], quantity: Quantity | Swept) -> Bound:
    """The first of equals."""
    return min(found, key=lambda bound: _sign(quantity) * bound.judged_against)


def judge(measured: Slope, bound: Bound, quantity: Quantity | Swept) -> Verdict:
    """A bias is faster than its bound if its order is higher."""
    sign = _sign(quantity)
    turned = Slope(sign * measured.value, *sorted([sign * measured.low, sign * measured.high]))
    found = verdict(turned, sign * bound.judged_against)
    return _AGAINST_LOWER.get(found, found) if bound.record.bound == "lower" else found


def _sign(quantity: Quantity | Swept) -> int:
    """With this sign, a larger exponent is worse."""
    return -1 if quantity is Quantity.BIAS_VS_STEP else 1


def verdict(measured: Slope, published: float | None) -> Verdict:
    """Bounds are worst cases, so `faster_than_bound` agrees with the theorem."""
    if not measured.resolved:
        return Verdict.UNRESOLVED
    if published is None:
        return Verdict.NO_PUBLISHED_RATE
    if measured.high < published - TOLERANCE:
        return Verdict.FASTER_THAN_BOUND
    if measured.low > published + TOLERANCE:
        return Verdict.SLOWER_THAN_BOUND
    narrow = published - MATCH_REACH <= measured.low and measured.high <= published + MATCH_REACH
    near = published - TOLERANCE <= measured.value <= published + TOLERANCE
    covered = measured.low <= published <= measured.high
    return Verdict.MATCHES if narrow and (near or covered) else Verdict.INCONCLUSIVE
