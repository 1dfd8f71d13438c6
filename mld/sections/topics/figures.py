"""One figure for each experiment of the section `topics`."""

import numpy as np
import pandas as pd

from mld.report.figures.page import Page
from mld.report.figures.styles import assign_styles
from mld.sections.sheet import FLOOR, HOLLOW, REFERENCE, Look, Sheet, label, marked
from mld.sections.topics.methods import METHODS, PUBLISHED, STRAYS

_HEADROOM = 1.8
"""The axis ends at this multiple of the best perplexity, unless a method ends above that."""

_STRAYING = 0, (3, 1.2)
"""The dashes of a method whose limit is not the posterior."""


def _looks(summary: pd.DataFrame) -> dict[str, Look]:
    """A kind's first run has its colour, and any other a spare one."""
    looks, again = {}, summary.kind.duplicated()
    spare = assign_styles(map(str, summary.index[again]))
    for index, sampler, kind in zip(summary.index, summary.sampler, summary.kind, strict=True):
        method = METHODS[kind]
        dashes: Look = {} if method.faithful else {"linestyle": _STRAYING}
        looks[sampler] = marked(spare.get(str(index), method.style)) | dashes
    return looks


def perplexity(summary: pd.DataFrame, curves: pd.DataFrame, *_: pd.DataFrame) -> Page:
    looks, legend = _looks(summary), {}
    for row in summary.sort_values("perplexity", kind="stable").to_dict("records"):
        method = METHODS[row["kind"]]
        words = method.called(row["sampler"])
        words += "" if method.faithful else f": {STRAYS}"
        words += f", {row['failed']} failed" if row["failed"] else ""
        legend[words] = looks[row["sampler"]]
    note = (
        f"Lines: the median of {summary.seeds.max()} seeds. Bands: their range. The legend is "
        "in order of final perplexity, along its rows. Each method's step was chosen on validation "
        "documents. Seconds leave out the search, the set-up and scoring."
    )
    sheet = Sheet(
        _title(summary, "perplexity of unseen text (lower is better)"),
        (1, 2),
        legend,
        note,
        panel_height=2.4,
    )
    finite = curves.perplexity[np.isfinite(curves.perplexity)]
    ends = summary.perplexity[np.isfinite(summary.perplexity)]
    costs = {"documents": "documents seen", "seconds": "CPU seconds"}
    for axes, (cost, words) in zip(sheet.panels[0], costs.items(), strict=True):
        for sampler, look in looks.items():
            own = curves[(curves.sampler == sampler) & (curves.status != "diverged")]
            points = own.groupby("documents")
            x = points[cost].median()
            # A seed that has diverged counts as infinite from then on.
            grid = own.pivot(index="documents", columns="seed", values="perplexity")
            y = grid.reindex(columns=range(summary.seeds.max())).fillna(np.inf).to_numpy(float)
            axes.plot(x, np.median(y, axis=1), markevery=[-1] if len(y) else None, **look)
            band = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
            axes.fill_between(x, y.min(axis=1), y.max(axis=1), **band)
        if len(finite):
            top = min(finite.max(), np.max([_HEADROOM * finite.min(), *(1.1 * ends)]))
            axes.set_ylim(0.97 * finite.min(), 1.01 * top)
        label(axes, "", words, "test perplexity", log="x" if len(finite) else "")
    return sheet


def horizon(points: pd.DataFrame, rates: pd.DataFrame) -> Page:
    rate, look = rates.iloc[0], marked(PUBLISHED.style)
    measured = f"slope {-rate.exponent:.2f}"
    shown_rate = measured if np.isfinite(rate.exponent) else "unresolved"
    sheet = Sheet(
        _title(rates, f"{PUBLISHED.name}, with its step tuned to the run's length"),
        (1, 2),
        {f"{PUBLISHED.name}: {shown_rate}": look, "slope of 1/√T": REFERENCE, "exact draws": FLOOR},
        "The KL of an iterate drawn uniformly from the first T. Band: its 95% interval. Hollow "
        "points did not enter the fit.",
        panel_height=2.0,
    )
    distance, step = sheet.panels[0]
    shown = points[(points.value > 0) & (points.value < np.inf)]
    if len(shown):
        x, y, hollow = shown.iteration, shown.value, ~shown.fitted
        distance.plot(x, y, **look)
        distance.plot(x[hollow], y[hollow], linestyle="", **HOLLOW, **look)
        distance.plot(x, y.iloc[0] * np.sqrt(x.iloc[0] / x), **REFERENCE)
        distance.plot(x, shown.floor, **FLOOR)
        low = np.maximum(shown.low, shown.floor / 2)
        distance.fill_between(x, low, shown.high, color=look["color"], alpha=0.15, linewidth=0)
    step.plot(points.iteration, points.step_size, **look)
    for axes, words in ((distance, "KL to the posterior (lower bound)"), (step, "best step size")):
        if axes.lines:
            axes.set(xscale="log", yscale="log")
        label(axes, "", "iterations T", words, log="xy" if axes.lines else "")
    return sheet


def _title(rows: pd.DataFrame, subject: str) -> str:
    return f"{rows.experiment.iloc[0]}: {subject}"
