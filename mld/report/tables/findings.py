"""What a study found: the answer and its table, then the lesser findings and their tables."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from mld.distances import Status
from mld.rates import Verdict
from mld.rates.laws import LARGEST_ERROR, Prediction
from mld.report.tables import duels, tightness
from mld.report.tables.answer import answer
from mld.report.tables.headline import MOST_ROWS, HeadRow, head_metric, head_rows, head_table
from mld.report.tables.rates import Rate, RateTable, listed, pivot, swept_rates
from mld.report.tables.table import Table
from mld.study.tables import Tables

_GAPS = {
    Verdict.INFINITE: "KL is infinite, as the chain has mass where the target has none, for",
    Verdict.NO_DETECTABLE_BIAS: "No bias could be detected, in at least one distance, for",
    Status.DIVERGED: "Every step diverged for",
    Status.UNSUPPORTED: "Not run, as the sampler does not suit the target:",
}
_AGAINST_LOWER = {
    Verdict.MATCHES: "attains",
    Verdict.INCONCLUSIVE: "is too close to tell from",
    Verdict.UNRESOLVED: "is too close to tell from",
    Verdict.EASIER_THAN_WORST_CASE: "is below",
    Verdict.ABOVE_LOWER_BOUND: "is above",
}


class Findings:
    def __init__(self, tables: Tables) -> None:
        self._tables, self.lines, self.swept = tables, pivot(tables), swept_rates(tables)
        self._rates = [*(rate for line in self.lines for rate in line), *self.swept]

    @cached_property
    def _rivals(self) -> list[duels.Rival]:
        return duels.rivals(self.lines, self._tables)

    @property
    def answer(self) -> list[str]:
        return answer(head_metric(self.lines), self._rates, self._rivals, self._tables.ranking)

    def rows(self, most: int = MOST_ROWS) -> list[HeadRow]:
        return head_rows(self.lines, self._rivals, most)

    def table(self, most: int) -> Table:
        available = len({(line[0].experiment, line[0].sampler) for line in self.lines})
        return head_table(self.rows(most), available)

    @property
    def headline(self) -> Table:
        return self.table(MOST_ROWS)

    @property
    def sweeps(self) -> list[str]:
        return list(_sweeps(self.swept))

    @property
    def remarks(self) -> list[str]:
        rates = self._rates
        found = _exceeded(rates), self.sweeps, _lower(rates), _laws(self.lines)
        return [text for part in (*found, _gaps(rates)) for text in part]

    @property
    def details(self) -> list[Table]:
        both = duels.against_mld(self._rivals), tightness.tightness(tightness.nearest(self._rates))
        return [table for table in both if table.rows]


def _exceeded(rates: list[Rate]) -> Iterator[str]:
    worse = [
        f"{_exponent(claim.rate)} against {claim.bound:.3g} ({claim.source.text})"
        for claim in tightness.claims(rates)
        if claim.verdict is Verdict.SLOWER_THAN_BOUND
    ]
    if worse:
        yield f"Worse than a published bound: {listed(worse)}."


def _lower(rates: list[Rate]) -> Iterator[str]:
    found = [
        f"{_exponent(rate)}, which {_AGAINST_LOWER[Verdict(rate.lower_verdict)]} {rate.lower:.3g} "
        f"({rate.lower_source})"
        for rate in rates
        if rate.lower_verdict and rate.sound
    ]
    if found:
        yield f"A published lower bound is for the hardest case alone. Here {listed(found)}."


def _exponent(rate: Rate) -> str:
    return f"{rate.origin} has the {rate.label} exponent {rate.exponent:z.2f} in {rate.variable}"


def _laws(table: RateTable) -> Iterator[str]:
    tested = [line for line in table if line[0].law.held_out_points]
    failed = [line for line in tested if line[0].law.prediction == Prediction.FAILS]
    if tested:
        yield (
            "As a test, each cost's formula was fitted without its largest dimension and finest "
            f"accuracy. Its median error on them was within {LARGEST_ERROR:.0%} in "
            f"{len(tested) - len(failed)} of {len(tested)} cases."
        )


def _sweeps(rates: list[Rate]) -> Iterator[str]:
    for axis in dict.fromkeys(rate.axis for rate in rates):
        own = [rate for rate in rates if rate.axis == axis and rate.resolved]
        powers = [f"{r.exponent:z.2f} {r.interval} in {r.label} for {r.origin}" for r in own]
        if powers:
            yield f"At a fixed dimension and accuracy, the exponent of {axis} is {listed(powers)}."


def _gaps(rates: list[Rate]) -> Iterator[str]:
    for verdict, opening in _GAPS.items():
        experiments: dict[str, dict[str, None]] = {}
        for rate in (rate for rate in rates if rate.outcome == verdict):
            experiments.setdefault(rate.sampler, {})[rate.experiment] = None
        if places := [f"{sampler} on {_few(own)}" for sampler, own in experiments.items()]:
            yield f"{opening} {listed(places)}."
    if count := sum(rate.outcome == Verdict.UNRESOLVED for rate in rates):
        yield (
            f"{count} of {len(rates)} exponents are unresolved: they have too few points, too wide "
            "an interval, or a formula that fails its test."
        )


def _few(experiments: Iterable[str]) -> str:
    first, *others = experiments
    return f"{len(others) + 1} experiments" if others else first
