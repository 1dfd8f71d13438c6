"""Every figure of a study, drawn from its CSV files alone."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import matplotlib.style
import pandas as pd

from mld.report.figures.page import SETTINGS, Page
from mld.report.figures.panels import PlotKind, plot_kinds
from mld.report.figures.plots import draw_panels
from mld.report.figures.styles import assign_styles
from mld.report.files import FORMATS, OVERVIEWS, figure_stem, subjects
from mld.study.tables import Tables

Painters = Mapping[str, Callable[[], Page]]
"""By the stems of their files. Call them under SETTINGS."""


def save_page(painters: Painters, stem: str, figures: Path) -> None:
    # Starting from the defaults keeps a user's matplotlibrc from changing the files.
    with matplotlib.style.context(["default", SETTINGS]):
        page = painters[stem]()
        for extension in FORMATS:
            page.save(figures / f"{stem}.{extension}")


def painters(tables: Tables) -> Painters:
    kinds, plain = plot_kinds(tables), tables.plain
    found = {
        stem: partial(import_module(f"mld.report.figures.{stem}").draw, plain) for stem in OVERVIEWS
    }
    for name, keys in subjects(plain.rates.experiment.unique(), tables.members).items():
        for key in keys:
            found[figure_stem(name, key)] = partial(_experiment, tables, name, kinds[key])
    return found


def _experiment(tables: Tables, name: str, kind: PlotKind) -> Page:
    own = tables if kind.table == "curves" else replace(tables, curves=tables.curves[:0])
    own = kind.source(own).where("experiment", [name])
    own = replace(own, **{kind.table: _in_blocks(getattr(own, kind.table))})
    panels = list(kind.panels(own, None))
    return draw_panels(f"{name}: {kind.title}", panels, assign_styles(tables.rates.sampler))


def _in_blocks(table: pd.DataFrame) -> pd.DataFrame:
    """With its text in one block, from which a panel's many small selections are far quicker."""
    texts = table.select_dtypes(exclude="number").columns
    words = pd.DataFrame(table[texts].to_numpy(object), table.index, texts, dtype=object)
    return pd.concat([table.drop(columns=texts), words], axis=1)
