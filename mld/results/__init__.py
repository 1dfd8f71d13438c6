"""A finished study, from its stored tables alone: nothing here runs a chain or a user's code."""

import shlex
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mld import sections
from mld.distances import TV
from mld.report import files
from mld.report.chapter import Chapter
from mld.report.documents import write_documents
from mld.report.figures import draw, single
from mld.report.figures.panels import PlotKind, drawable_kinds, plot_kinds
from mld.report.figures.styles import assign_styles
from mld.results.reading import read_all
from mld.results.workers import share_out
from mld.settings import at, choose
from mld.study.provenance import FILE, Provenance
from mld.study.tables import COLUMNS, Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Numbers = float | Iterable[float] | None

_TWO_DIGITS = 0.05
"""A legend prints a step to two digits, so a value this close to a measured one names it."""


class Results:
    """`tables` has every table by its file's stem, the sections' too."""

    def __init__(self, folder: Path, provenance: Provenance, tables: dict[str, pd.DataFrame]):
        self.folder, self.provenance, self.tables = folder, provenance, tables
        self.rates, self.laws, self.curves = tables["rates"], tables["laws"], tables["curves"]
        self.bias, self.complexity = tables["bias"], tables["complexity"]
        self.ranking, self.sweeps = tables["ranking"], tables["sweeps"]

    def __repr__(self) -> str:
        sizes = (f"{name} {len(rows):,}" for name, rows in self.tables.items() if len(rows))
        return f"<Results in {self.folder}, with rows: {', '.join(sizes)}>"

    @property
    def _measured(self) -> Tables:
        return Tables.of({name: getattr(self, name) for name in COLUMNS})

    def plot(
        self,
        kind: str,
        *,
        experiment: str | None = None,
        samplers: str | Iterable[str] | None = None,
        metric: str | None = None,
        ax: "Axes | None" = None,
        dims: Numbers = None,
        accuracies: Numbers = None,
        step_sizes: Numbers = None,
        fits: bool = True,
        styles: Mapping[str, Mapping[str, Any]] | None = None,
        legend: bool = True,
    ) -> "Axes":
        """Draw one panel of `distance`, `bias`, `cost-accuracy` or `cost-dim`, and return its axes.

        A swept option adds a kind, as `cost-condition_number`, of the experiment named without it.
        `dims`, `accuracies` and `step_sizes` choose points or lines; by default each sampler has
        one line. `styles` maps a sampler to Matplotlib's line properties, `label` among them.
        """
        if self.rates.empty:
            raise ValueError(f"{self.folder} has no experiments to draw this from")
        kinds = plot_kinds(tables := self._measured)
        plot = kinds[choose(kind, kinds, "kind of plot")]
        if kind not in drawable_kinds(tables):
            raise ValueError(self.why_no_curves())
        tables = plot.source(tables)
        names = list(tables.rates.experiment.unique())
        if experiment is None and len(names) > 1:
            raise ValueError(f"give experiment=, one of {', '.join(names)}")
        tables = tables.where("experiment", [choose(experiment or names[0], names, "experiment")])
        metrics, labels = list(tables.rates.metric.unique()), list(tables.rates.sampler.unique())
        metric = choose(metric or (TV if TV in metrics else metrics[0]), metrics, "metric")
        wanted = labels if samplers is None else _listed(samplers)
        wanted = [choose(name, labels, "sampler") for name in wanted]
        tables = tables.where("metric", [metric]).where("sampler", wanted)
        choices = {"dim": dims, "epsilon": accuracies, "step_size": step_sizes}
        tables, count = _narrowed(tables, kind, plot, choices)
        if getattr(tables, plot.table).empty:
            raise ValueError("there is nothing to draw: nothing was chosen")
        [panel] = plot.panels(tables, count)
        if not panel.series:
            raise ValueError(f"there is nothing to draw: {panel.why_empty}")
        panel.legend = {name: panel.legend.get(name, "not measured") for name in wanted}
        pens = {}
        for name, given in (styles or {}).items():
            with at("styles"):
                pens[choose(name, self.rates.sampler.unique(), "sampler")] = single.pen(given)
        ours = ax is None
        if ax is None:
            import matplotlib.pyplot as plt  # only now, since it starts a backend

            _, ax = plt.subplots(figsize=single.COLUMN, layout="constrained")
        single.draw_panel(ax, panel, assign_styles(self.rates.sampler), pens, fits, legend, ours)
        return ax

    def stems(self) -> dict[str, bool]:
        """The names of the study's figures, each with whether its tables are here."""
        tables = self._measured
        names, able = tables.plain.rates.experiment.unique(), drawable_kinds(tables)
        own = dict.fromkeys(files.OVERVIEWS if len(names) else (), True)
        for name, kinds in files.subjects(names, tables.members).items():
            own |= {files.figure_stem(name, kind): kind in able for kind in kinds}
        subjects = sections.subjects(self.provenance.study).values()
        return own | {subject.stem: True for each in subjects for subject in each}

    def why_no_curves(self) -> str:
        study = shlex.quote(self.provenance.source or "STUDY.yaml")
        return (
            f"{self.folder} has no curves.csv, which is large and is often not shared. To get it, "
            f"run the study again: mld run {study}"
        )

    def draw(self, figures: Path, stems: Container[str] | None = None, cores: int = 1) -> None:
        """Write these of the study's figures, or all that can be drawn. No other file changes."""
        chosen = [s for s, able in self.stems().items() if able and (stems is None or s in stems)]
        painters = {one.stem: one.draw for chapter in self._chapters() for one in chapter.drawings}
        painters |= draw.painters(self._measured)
        share_out(partial(draw.save_page, painters, figures=figures), chosen, cores)

    def write_documents(self, folder: Path, figures: Path) -> None:
        """Write the page and the rate tables to `folder`, with the drawn `figures`."""
        tables = self._measured if len(self.rates) else None
        write_documents(self.provenance, tables, self._chapters(), figures, folder)

    def _chapters(self) -> list[Chapter]:
        return sections.chapters(self.folder, self.provenance.study)


def load(folder: str | PathLike[str]) -> Results:
    """The results in a folder such as results/default. A damaged table is refused by name."""
    path = Path(folder).expanduser()
    if not (path / FILE).is_file():
        raise ValueError(f"{path} is not a study's folder, such as results/default: no {FILE}")
    provenance = Provenance.read(path)
    return Results(path, provenance, read_all(path, provenance))


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _narrowed(
    tables: Tables, kind: str, plot: PlotKind, choices: Mapping[str, Numbers]
) -> tuple[Tables, int]:
    """The tables with only the chosen values of these columns, and the lines of each sampler."""
    count = 1
    for column, given in choices.items():
        if given is None:
            continue
        if column not in (plot.x, plot.lines, "dim"):
            raise ValueError(f"a {kind} plot has no {column} to choose")
        rows = getattr(tables, plot.table)
        known = np.unique(rows[column].dropna())
        reach = _TWO_DIGITS if column == "step_size" else 1e-9
        values = set()
        for value in _listed(given):
            near = known[np.abs(known - value) <= reach * known] if isinstance(value, Real) else []
            if not len(near):
                valid = ", ".join(f"{each:.3g}" for each in known)
                raise ValueError(f"{column} {value!r} was not measured. Valid: {valid}")
            values.add(near[np.abs(near - value).argmin()])
        tables = replace(tables, **{plot.table: rows[rows[column].isin(values)]})
        if column == plot.lines:
            count = len(values)
        elif len(values) > 1 and column != plot.x:
            raise ValueError(f"a {kind} plot shows one {column}")
    return tables, count
