"""The few rows that a reader sees first: measured costs beside published ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mld.distances import METRICS, TV, Status
from mld.rates import Verdict
from mld.report.tables.duels import Rival
from mld.report.tables.rates import Rate, RateTable, listed, measured_cost, said
from mld.report.tables.table import Field, Sup, Table, Text, Tone
from mld.samplers import MLD, MYULA, SAMPLERS, Projected

MOST_ROWS = 12
"""With the answer and the key, this many fit the 30 lines of a printed summary."""

COMPARED = {MLD.kind: "MLD", Projected.kind: "projected", MYULA.kind: "proximal"}
"""The three kinds of sampler that the project is about, by their plain names."""

_IDEAL = "MLD, ideal map"
_CLASSES: dict[str, Callable[[set[str]], bool]] = {
    "strongly log-concave": lambda has: "strongly_convex" in has and "dirichlet" not in has,
    "log-concave": lambda has: "convex" in has and not has & {"strongly_convex", "dirichlet"},
    "Dirichlet": lambda has: "dirichlet" in has,
}


@dataclass(frozen=True)
class HeadRow:
    """A sampler's cost on one target. The first two are their names as shown."""

    target: str
    sampler: str
    dim: Rate
    epsilon: Rate
    rival: Rival | None

    @property
    def sampled(self) -> bool:
        return any(r.sound and r.sampled for r in (self.dim, self.epsilon))

    @property
    def resolved(self) -> int:
        return self.dim.sound + self.epsilon.sound

    @property
    def ratio(self) -> float:
        """Its iterations over MLD's, or NaN."""
        return self.rival.duel.ratio if self.rival else math.nan


def is_own(rate: Rate) -> bool:
    """Whether it is of a user's sampler, or of draws from a user's files."""
    return rate.kind not in SAMPLERS


def why_none(rate: Rate) -> str:
    """Of an exponent that is not `sound`."""
    plain = rate.failure or rate.verdict in (Verdict.INFINITE, Verdict.UNDER_TEN_ITERATIONS)
    return said(rate.outcome if plain else Verdict.UNRESOLVED)


def head_metric(table: RateTable) -> str:
    """TV, in which every sampler here has a published bound, if the study measured it."""
    metrics = [line[0].metric for line in table]
    return TV if TV in metrics else metrics[0]


def head_rows(table: RateTable, rivals: Iterable[Rival], most: int = MOST_ROWS) -> list[HeadRow]:
    """A large study that has all three classes of target shows one of each. Any other shows the
    rows that matter most: of users' own samplers, then the best resolved of each kind in turn."""
    metric, against = head_metric(table), {rival.rate.index: rival for rival in rivals}
    rows = [
        HeadRow(dim.experiment, _name(dim), dim, epsilon, against.get(dim.index))
        for _, epsilon, dim in table
        if dim.metric == metric
    ]
    if len(rows) > most and len(classes := list(_of_each_class(rows))) == len(_CLASSES):
        rows = [row for own in classes for row in own]
    seen, ranks = Counter[str](), {}
    for row in sorted(rows, key=lambda row: -row.resolved):
        seen[row.dim.kind] += 1
        ranks[row.dim.index] = not is_own(row.dim), not row.resolved, seen[row.dim.kind]
    kept = sorted(ranks, key=ranks.__getitem__)[:most]
    return [row for row in rows if row.dim.index in kept]


def _name(rate: Rate) -> str:
    if rate.kind == MLD.kind and "dual_gaussian" in rate.properties.split():
        return _IDEAL if rate.sampler != rate.kind else COMPARED[rate.kind]
    return COMPARED.get(rate.kind, rate.sampler) if rate.sampler == rate.kind else rate.sampler


def _of_each_class(rows: list[HeadRow]) -> Iterator[list[HeadRow]]:
    """The experiment that has most of the user's own samplers, then is best resolved."""

    def merit(own: list[HeadRow]) -> tuple[int, int]:
        compared = (row for row in own if row.sampler in COMPARED.values())
        return sum(is_own(row.dim) for row in own), sum(row.resolved for row in compared)

    experiments = [list(own) for _, own in groupby(rows, lambda row: row.target)]
    whole = [_chief(own) for own in experiments if COMPARED.keys() <= {r.dim.kind for r in own}]
    for title, has in _CLASSES.items():
        if fitting := [own for own in whole if has(set(own[0].dim.properties.split()))]:
            yield [replace(row, target=title) for row in max(fitting, key=merit)]


def _chief(rows: list[HeadRow]) -> list[HeadRow]:
    """MLD, and the form of it that has a theorem; each baseline at its best; and users' own."""

    def expense(row: HeadRow) -> tuple[float, int]:
        return math.inf if math.isnan(row.ratio) else row.ratio, -row.resolved

    mld, *baselines = ([row for row in rows if row.dim.kind == kind] for kind in COMPARED)
    proven = [row for row in mld if not math.isnan(row.epsilon.published)]
    best = (min(own, key=expense) for own in baselines)
    return [
        mld[0],
        *(row for row in proven[:1] if row is not mld[0]),
        *(replace(row, sampler=COMPARED[row.dim.kind]) for row in best),
        *(row for row in rows if is_own(row.dim)),
    ]


def head_table(rows: Sequence[HeadRow], available: int) -> Table:
    """Of these rows, which were chosen from so many."""
    columns: dict[str, list[Field | Text]] = {
        "target": [row.target for row in rows],
        "sampler": [row.sampler for row in rows],
        "measured": [_measured(row) for row in rows],
        "published": [_bound(row.dim.published, row.epsilon.published) for row in rows],
    }
    if _hides_growth(rows):
        columns["in full"] = [_bound(r.dim.judged_against, r.epsilon.judged_against) for r in rows]
    if any(row.rival for row in rows):
        columns["against MLD"] = [row.rival.words if row.rival else "" for row in rows]
    label = METRICS[rows[0].dim.metric].label
    return Table(
        "headline",
        f"Iterations to reach {label} ≤ ε in dimension d, up to constants and logarithms",
        " ".join(_key(rows, available)),
        list(columns),
        list(zip(*columns.values(), strict=True)),
        labels=2,
    )


def _measured(row: HeadRow) -> Field:
    both = row.dim, row.epsilon
    if not row.resolved:
        return Field(why_none(row.dim), tone=Tone.MUTED, fit=row.dim.index)
    exceeds = Verdict.SLOWER_THAN_BOUND in (rate.verdict for rate in both)
    return Field(
        measured_cost(*both),
        *(("worse than its bound", Tone.DISAGREES) if exceeds else ()),
    )


def _bound(dim: float, epsilon: float) -> Field | Text:
    if math.isnan(epsilon):
        return Field("none", tone=Tone.MUTED)
    return (*_power("d", dim), *(_power("/ε", epsilon) if epsilon else ()))


def _power(base: str, exponent: float) -> tuple[str | Sup, ...]:
    return (
        (base,)
        if exponent == 1
        else (base, Sup("?" if math.isnan(exponent) else f"{exponent:.3g}"))
    )


def _hides_growth(rows: Iterable[HeadRow]) -> bool:
    return any(row.dim.hides_growth for row in rows)


def _key(rows: Sequence[HeadRow], available: int) -> Iterator[str]:
    if chosen := {row.dim.experiment: 0 for row in rows if row.target != row.dim.experiment}:
        yield f"The {'targets are' if len(chosen) > 1 else 'target is'} {listed(chosen)}."
    elif len(rows) < available:
        yield f"These are {len(rows)} of the study's {available} rows."
    yield "A published rate is an upper bound for the worst case, so a smaller one agrees with it."
    if _hides_growth(rows):
        yield "“In full” adds the growth in d of the bound's constants on this target."
    if any(row.rival for row in rows):
        yield "“Against MLD” compares iterations, on average over the d and ε that both reach."
    if any(row.sampler == _IDEAL for row in rows):
        yield "The ideal map, which MLD's theorem needs, turns the target into a Gaussian."
    plain = [row for row in rows if row.sampler in COMPARED.values()]
    if forms := {row.dim.sampler: 0 for row in plain if row.dim.sampler != row.dim.kind}:
        yield f"Baselines are at the cheapest of their settings, labelled {listed(forms)}."
    if any(row.dim.sound != row.epsilon.sound for row in rows):
        yield "? Too few points, or too scattered, for this exponent."
    if any(row.epsilon.failure is Status.UNSUPPORTED for row in rows):
        yield "A sampler is not run on a target that it does not suit."
    if any(row.sampled for row in rows):
        yield "* From samples, so less certain."
