"""The two tables of the talk "Mirrored Langevin Dynamics", with what a study measured."""

import math
from dataclasses import dataclass
from itertools import groupby

from mld.rates import Verdict
from mld.report.tables.rates import (
    CAVEAT,
    IN_FULL,
    STAR,
    TONES,
    Rate,
    RateTable,
    measured_cost,
    said,
)
from mld.report.tables.table import Cite, Field, Span, Sup, Table, Text, Tone

KEY = (
    "The talk “Mirrored Langevin Dynamics” (Hsieh, Kavis, Rolland and Cevher, NeurIPS 2018) "
    "tabulates the iterations that accuracy ε takes in dimension d, without logarithms. Here each "
    "of its bounds stands beside what this study measured. A bound is for the worst case, so a "
    "better exponent agrees with it. ULA is the unadjusted Langevin algorithm, MYULA is proximal "
    "Langevin, and MLD is Mirrored Langevin Dynamics. Of the experiments that fit a row, the one "
    f"with the most resolved exponents is shown; ? is one that is not resolved. {IN_FULL} {CAVEAT} "
    "MLD's bound in TV on a Dirichlet is ULA's, for the mapped target. On the simplex, ε in W2 is "
    f"a fraction of the target's spread. {STAR}"
)

# A row's title, its sampler, and the properties that its target has and lacks.
_TABLES = {
    "Unconstrained": [
        ("ULA, strongly log-concave", "ula", "space strongly_convex", ""),
        ("ULA, log-concave", "ula", "space convex", "strongly_convex"),
    ],
    "Compact domain": [
        ("MYULA, strongly log-concave", "myula", "compact smooth strongly_convex", ""),
        ("MYULA, log-concave", "myula", "compact smooth convex", "strongly_convex"),
        ("MLD, strongly log-concave", "mld", "compact strongly_convex dual_strongly_convex", ""),
        ("MLD, Dirichlet", "mld", "dirichlet", ""),
    ],
}


@dataclass(frozen=True)
class TalkCost:
    """A cost in one metric, beside its bounds."""

    epsilon: Rate
    dim: Rate

    @property
    def sound(self) -> list[Rate]:
        return [rate for rate in (self.dim, self.epsilon) if rate.sound]

    @property
    def measured(self) -> Field:
        if not self.sound:
            return Field("no exponent", tone=Tone.MUTED, fit=self.epsilon.index)
        return Field(measured_cost(self.dim, self.epsilon))

    @property
    def full(self) -> tuple[Span, ...]:
        """The bound with the growth that it hides, if it hides any."""
        dim, epsilon = self.dim, self.epsilon
        return _power(dim.judged_against, epsilon.judged_against) if dim.hides_growth else ()

    @property
    def published(self) -> Field:
        if not self.epsilon.source:
            return Field("none", tone=Tone.MUTED)
        bound = _power(self.dim.published, self.epsilon.published)
        return Field(bound, ("in full ", *self.full) if self.full else "")

    @property
    def sharpest(self) -> Field:
        dim, epsilon = self.dim, self.epsilon
        if not (dim.sharper_verdict and dim.sharper_source == epsilon.sharper_source):
            return Field()
        source = Cite(dim.sharper_source, dim.sharper_citations.split())
        return Field(_power(dim.sharper, epsilon.sharper), (source,))

    @property
    def verdicts(self) -> list[str]:
        dim, epsilon = said(self.dim.outcome), said(self.epsilon.outcome)
        return [dim] if dim == epsilon else [f"in d: {dim}", f"in ε: {epsilon}"]

    @property
    def verdict(self) -> Field:
        both = {self.dim.verdict, self.epsilon.verdict}
        tone = TONES.get(self.dim.verdict, Tone.PLAIN) if len(both) == 1 else Tone.PLAIN
        return Field(
            ";\n".join(self.verdicts),
            "with a caveat" if self.epsilon.caveats and self.sound else "",
            Tone.DISAGREES if Verdict.SLOWER_THAN_BOUND in both else tone,
        )


@dataclass(frozen=True)
class TalkRow:
    """A row of a table. It has no cells if the study has no experiment of its kind."""

    title: str
    origin: str
    cells: dict[str, TalkCost]


def talk_tables(table: RateTable) -> dict[str, list[TalkRow]]:
    return {title: [_line(table, *row) for row in rows] for title, rows in _TABLES.items()}


def _line(table: RateTable, title: str, kind: str, has: str, lacks: str) -> TalkRow:
    lines = []
    for _, group in groupby(table, key=lambda line: (line[0].experiment, line[0].sampler)):
        own = list(group)
        first, cells = own[0][0], {line[0].metric: TalkCost(*line[1:]) for line in own}
        properties = set(first.properties.split())
        if first.kind == kind and set(has.split()) <= properties and lacks not in properties:
            lines.append(TalkRow(title, first.origin, cells))
    return max(lines, key=_resolved, default=TalkRow(title, "not in this study", {}))


def _resolved(line: TalkRow) -> int:
    return sum(len(cost.sound) for cost in line.cells.values())


def _power(dim: float, epsilon: float) -> tuple[Span, ...]:
    return "d", Sup("?" if math.isnan(dim) else f"{dim:.3g}"), "/ε", Sup(f"{epsilon:.3g}")


def talk_table(table: RateTable) -> Table:
    """Both as one, without the rows that the study has no experiment for."""
    rows: list[list[Field | Text]] = [
        [Field(row.title, row.origin), c.dim.label, c.measured, c.published, c.verdict, c.sharpest]
        for own in talk_tables(table).values()
        for row in own
        for c in row.cells.values()
    ]
    headers = ["case", "distance", "measured", "published", "verdict", "sharpest published"]
    return Table("talk", "The talk's tables", KEY, headers, rows, labels=2, grouped=1)
