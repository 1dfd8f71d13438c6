"""What the page says of a study's experiments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mld.distances import METRICS
from mld.rates import published
from mld.report import names
from mld.report.figures.panels import plot_kinds
from mld.report.files import figure_stem, subjects
from mld.report.page.fits import fits
from mld.report.page.terms import METHOD
from mld.report.tables.exponents import exponent_table, law_table, sweep_table
from mld.report.tables.findings import Findings
from mld.report.tables.ranking import ranking_tables
from mld.report.tables.records import record_table
from mld.report.tables.table import Table
from mld.report.tables.talk import talk_table
from mld.study.tables import Tables


@dataclass(frozen=True)
class Gallery:
    """One experiment."""

    name: str
    ranking: Table | None
    """A family along a swept option has none."""
    figures: dict[str, str]
    """Captions, by stem."""


@dataclass(frozen=True)
class Contents:
    answer: str
    headline: Table
    glossary: dict[str, dict[str, str]]
    """Names and their meanings, by kind."""
    remarks: list[str]
    experiments: list[Gallery]
    comparisons: list[Table]
    exponents: Table
    sweeps: Table
    laws: Table
    bounds: Table
    targets: dict[str, str]
    """Each experiment's kind of target."""
    fits: dict[str, Any]

    @classmethod
    def of(cls, tables: Tables, study: Mapping[str, Any]) -> Self:
        found = Findings(tables)
        lines, rates = found.lines, tables.rates
        own = [published.Record(**record) for record in study.get("published", [])]
        shipped = (one for one in published.records() if {*one.samplers} & {*rates.kind})
        metrics = {METRICS[name].label: names.METRIC_TERMS[name] for name in rates.metric.unique()}
        return cls(
            answer=" ".join(found.answer),
            headline=found.headline,
            glossary={
                "Samplers": names.sampler_names(study),
                "Distances": {label: names.sentence(": ".join(t)) for label, t in metrics.items()},
                "Experiments": names.target_names(study),
                "Words of the method": METHOD,
            },
            remarks=found.remarks,
            experiments=_experiments(tables),
            comparisons=[talk_table(lines), *found.details],
            exponents=exponent_table(lines),
            sweeps=sweep_table(found.swept),
            laws=law_table(lines),
            bounds=record_table([*own, *shipped]),
            targets=dict(zip(rates.experiment, rates.target, strict=True)),
            fits=fits(lines, tables),
        )

    @property
    def details(self) -> list[Table]:
        """Each has a section of its own."""
        found = *self.comparisons, self.exponents, self.sweeps, self.laws, self.bounds
        return [table for table in found if table.rows]

    @property
    def tables(self) -> list[Table]:
        rankings = (one.ranking for one in self.experiments if one.ranking)
        return [self.headline, *rankings, *self.details]


def _experiments(tables: Tables) -> list[Gallery]:
    rankings, kinds = ranking_tables(tables.ranking, tables.complexity), plot_kinds(tables)
    measured = tables.plain.rates.experiment.unique()
    drawn = subjects(measured, tables.members)
    return [
        Gallery(
            name,
            rankings.get(name),
            {figure_stem(name, k): kinds[k].caption for k in drawn.get(name, ()) if k in kinds},
        )
        for name in dict.fromkeys([*measured, *drawn])
    ]
