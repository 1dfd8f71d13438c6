"""One figure for each table of the section `papers`."""

from collections.abc import Iterable
from itertools import chain, cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mld.distances import METRICS
from mld.report.figures.page import GREY, Page
from mld.report.figures.styles import KNOWN, Style, assign_styles
from mld.sections.account import Z95
from mld.sections.papers.findings.wall import NAMES
from mld.sections.papers.mixing import power_law
from mld.sections.papers.sparse import ranked_steps
from mld.sections.sheet import DASHED, FLOOR, HOLLOW, REFERENCE, Look, Sheet, label, marked

_SLOPE: Look = {"color": GREY, "linestyle": ":"}


def _shades(style: Style, levels: Iterable[Any]) -> dict[Any, Look]:
    """The first level is the darkest."""
    levels = list(levels)
    strengths = np.linspace(1, 0.4, len(levels))
    return {at: {"color": style.tint(s)} for at, s in zip(levels, strengths, strict=True)}


def moments(table: pd.DataFrame) -> Page:
    ours = marked(KNOWN["myula"])
    theirs, smoothed = ours | HOLLOW, REFERENCE | DASHED
    dims = [rows for _, rows in table.groupby("dim")]
    sheet = Sheet(
        "Proximal Langevin (MYULA) on the truncated Gaussians of Brosse et al.",
        (len(dims), max(map(len, dims))),
        {"ours": ours, "theirs": theirs, "truth": REFERENCE, "smoothed target": smoothed},
        "Our bars: 1.96 standard deviations of one repeat (thin) and of the repeats' mean (thick). "
        "Theirs: the 95% interval of their Table 5; in dimensions 10 and 100, medians read off "
        "their box plots. Grey band: the 95% interval of a truth taken from exact draws.",
        panel_height=1.05,
    )
    for panels, rows in zip(sheet.panels, dims, strict=True):
        for axes, row in zip(panels, rows.to_dict("records"), strict=False):
            truth, margin = row["truth"], Z95 * row["truth_error"]
            axes.axhspan(truth - margin, truth + margin, color="#DDDDDD", linewidth=0)
            axes.plot([-1, 2], [truth] * 2, **REFERENCE)
            axes.plot([-1, 2], [row["smoothed"]] * 2, **smoothed)
            axes.errorbar(0, row["ours"], row["spread"], **ours)
            axes.errorbar(0, row["ours"], Z95 * row["error"], elinewidth=2.5, **ours)
            axes.errorbar(1, row["theirs"], np.nan_to_num(row["their_margin"]), **theirs)
            axes.set_xticks([0, 1], ["ours", "theirs"])
            axes.set_xlim(-0.6, 1.6)
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
            label(axes, row["quantity"], f"dimension {row['dim']}")
        for axes in panels[len(rows) :]:
            axes.remove()
    return sheet


def lasso(table: pd.DataFrame) -> Page:
    ours: Look = {"color": KNOWN["myula"].colour}
    predictors = list(table.groupby("predictor", sort=False))
    sheet = Sheet(
        "Lasso paths on the diabetes data: each coefficient's posterior median",
        (2, len(predictors) // 2),
        {
            "proximal Langevin (MYULA), the mean of its repeats": ours,
            "true median": REFERENCE | DASHED,
        },
        "The band holds 95% of MYULA's repeats. The ball's radius is t times the l1 norm of the "
        "least-squares estimate. The predictors are standardised, and numbered as in Brosse et al.",
        panel_height=1.2,
    )
    panels = zip(chain(*sheet.panels), predictors, strict=True)
    for number, (axes, (name, rows)) in enumerate(panels, start=1):
        rows = rows.sort_values("fraction")
        axes.fill_between(rows.fraction, rows.low, rows.high, alpha=0.25, linewidth=0, **ours)
        axes.plot(rows.fraction, rows.myula, **ours)
        axes.plot(rows.fraction, rows.truth, **REFERENCE | DASHED)
        axes.set_xlim(left=0)
        label(axes, f"{number}: {name}", "t")
    return sheet


def sparse(table: pd.DataFrame) -> Page:
    styles = assign_styles(table.sampler)
    search, best = (table[table.stage == stage] for stage in ("search", "best"))
    steps = {name: ranked_steps(best[best.sampler == name]) for name in styles}
    legend = {
        f"{name}: {', '.join(f'{step:.2g}' for step in steps[name])}": marked(style)
        for name, style in styles.items()
    }
    sheet = Sheet(
        "A sparse Dirichlet posterior, from the centre of the simplex",
        (2, table.coordinate.nunique()),
        legend | {"floor: what exact draws would score": FLOOR},
        f"TV of one coordinate in {table.bins.iloc[0]} bins at the target's quantiles: a lower "
        "bound on the joint TV, up to the floor. Above, the best steps: listed best first, and "
        f"drawn dark to light, for {best.chains.iloc[0]:,} chains. Bands: 95% intervals. "
        "Below, the search: "
        f"{search.chains.iloc[0]:,} chains at iteration {table.iteration.max():,}. Filled points: "
        "the steps chosen, by the mean over the coordinates shown. We have not confirmed the "
        "paper's settings.",
    )
    for column, coordinate in enumerate(table.coordinate.unique()):
        above, below = (panels[column] for panels in sheet.panels)
        curves, ends = (rows[rows.coordinate == coordinate] for rows in (best, search))
        for name, style in styles.items():
            for rank, (step, look) in enumerate(_shades(style, steps[name]).items()):
                rows = curves[(curves.sampler == name) & (curves.step_size == step)]
                look |= {"zorder": 3 - rank / 10}
                above.fill_between(rows.iteration, rows.low, rows.high, alpha=0.15, lw=0, **look)
                above.plot(rows.iteration, rows.value, marker=style.marker, markevery=[-1], **look)
            rows = ends[ends.sampler == name]
            chosen = rows[rows.step_size.isin(steps[name])]
            below.plot(rows.step_size, rows.value, **HOLLOW, **marked(style))
            below.plot(chosen.step_size, chosen.value, linestyle="", **marked(style))
        for axes, rows, x in ((above, curves, "iteration"), (below, ends, "step size")):
            axes.axhline(rows.floor.mean(), **FLOOR)
            axes.set_ylim(np.nanmin([rows.floor.mean(), 1]) / 1.6, 1.15)
            label(axes, f"coordinate {coordinate}", x, "binned TV (lower bound)", log="xy")
    return sheet


def convexity(table: pd.DataFrame) -> Page:
    dashes = zip(table.target.unique(), ("-", "--", ":", "-."), strict=False)
    looks: dict[str, Look] = {name: {"color": "black", "linestyle": dash} for name, dash in dashes}
    concave: Look = {"color": "#CCCCCC", "linewidth": 4, "zorder": 1}
    sheet = Sheet(
        "Beta potentials before the mirror map (primal) and after it (dual)",
        (1, 2),
        looks | {"negative curvature": concave},
        "For Beta(a, b), V(x) = (1 − a) log x + (1 − b) log(1 − x), and "
        "W(y) = (a + b) log(1 + exp y) − a y. Both are shifted to zero at x = ½.",
        panel_height=2.0,
    )
    views = ("primal", "x", "x", "V(x)"), ("dual", "y", "y = log(x/(1 − x))", "W(y)")
    for axes, (space, x, x_label, y_label) in zip(sheet.panels[0], views, strict=True):
        for name, look in looks.items():
            rows = table[table.target == name]
            axes.plot(rows[x], rows[space].where(rows[f"{space}_curvature"] < 0), **concave)
            axes.plot(rows[x], rows[space], **look)
        label(axes, f"{space} potential", x_label, y_label)
    return sheet


def boundary(table: pd.DataFrame) -> Page:
    styles = assign_styles(table.sampler)
    sheet = Sheet(
        f"Where each sampler's limit puts its mass, at step {table.step_size.iloc[0]:g}",
        (2, 2) if len(styles) == 4 else (1, len(styles)),
        {"target": REFERENCE},
        "Exact laws near the upper wall of a Gaussian truncated to [−1, 1]. Hatched: mass beyond "
        "the wall. Arrow: an atom on the wall, whose height is not to scale. TV is over the whole "
        "line. MLD takes its step in the dual.",
        panel_height=1.4,
    )
    top = 1.1 * table[["density", "target_density"]].to_numpy().max()
    for axes, (name, style) in zip(chain(*sheet.panels), styles.items(), strict=True):
        rows = table[table.sampler == name]
        first, half = rows.iloc[0], np.diff(rows.x).mean() / 2
        edges = np.append(rows.x - half, rows.x.iloc[-1] + half)
        outside = rows.density.where(rows.x > first.wall, 0)
        axes.stairs(rows.density, edges, fill=True, color=style.tint(0.35))
        axes.stairs(outside, edges, hatch="//////", color=style.colour, linewidth=0)
        axes.stairs(rows.density, edges, color=style.colour, baseline=None)
        axes.stairs(rows.target_density, edges, baseline=None, **REFERENCE)
        if first.on_wall > 0:
            axes.plot(
                [first.wall] * 2, [0, 0.65 * top], "-^", markevery=[1], color=style.colour, lw=2
            )
        shares = f"on the wall {first.on_wall:.1%}\nbeyond it {first.beyond_wall:.1%}"
        axes.text(1, 0.98, shares, transform=axes.transAxes, ha="right", va="top")
        axes.set(xlim=edges[[0, -1]], ylim=(0, top))
        label(axes, f"{NAMES[name]}: TV {first.tv:#.2g}", "x", "density")
    return sheet


def bounds(table: pd.DataFrame) -> Page:
    looks = _shades(KNOWN["ula"], sorted(table.step_size.unique()))
    for look, marker in zip(looks.values(), cycle("Dos"), strict=False):
        look["marker"] = marker
    targets = list(table.groupby(["dim", "condition_number"]))
    sheet = Sheet(
        "Unconstrained Langevin (ULA) on a Gaussian, under the bounds that have constants",
        (2, len(targets)),
        {f"step {step:g}": look for step, look in looks.items()} | {"bound": REFERENCE | DASHED},
        "Solid: exact distances. Dashed: Dalalyan and Karagulyan's bound on W2, for steps up to "
        "2/(m + L), and Vempala and Wibisono's on KL, from iteration 1, for steps up to m/(4L²). "
        "Compare lines with the same marker; a step beyond its limit has no dashed one. The "
        "potential's curvature runs from m = 1 to L, and d is the dimension.",
    )
    for panels, metric in zip(sheet.panels, ("w2", "kl"), strict=True):
        for axes, ((dim, condition), own) in zip(panels, targets, strict=True):
            for step, look in looks.items():
                rows = own[(own.metric == metric) & (own.step_size == step)]
                axes.plot(rows.iteration, rows.value, markevery=[-1], **look)
                axes.plot(rows.iteration, rows.bound, markevery=[-1], **look, **DASHED, **HOLLOW)
            title = f"d = {dim}, L = {condition:g}"
            label(axes, title, "iteration", f"{METRICS[metric].label} to the target", log="xy")
    return sheet


def cube(table: pd.DataFrame) -> Page:
    style = KNOWN["myula"]
    looks = _shades(style, sorted(table.dim.unique(), reverse=True))
    formula = REFERENCE | DASHED
    sheet = Sheet(
        f"Proximal Langevin (MYULA) on [−1, 1]ᵈ at smoothing λ = {table.smoothing.iloc[0]:g}",
        (1, 2),
        {f"dimension {dim}": look | {"marker": style.marker} for dim, look in looks.items()}
        | {"formula": formula, "slope 1": _SLOPE},
        "The formula of Brosse et al., 1 − (1 + √(2πλ)/2)⁻ᵈ, is the TV of the smoothed target, "
        "which the chain samples as its step shrinks.",
    )
    left, right = sheet.panels[0]
    for dim, look in looks.items():
        rows = table[table.dim == dim]
        left.plot(rows.step_size, rows.value, marker=style.marker, **look)
        left.plot(rows.step_size, rows.formula, **formula)
        right.plot(rows.step_size, rows.gap.abs(), marker=style.marker, **look)
    steps = np.unique(table.step_size)
    right.plot(steps, 2 * steps * (table.gap.abs() / table.step_size).max(), **_SLOPE)
    left.set_ylim(0, 1)
    label(left, "exact limit and formula", "step size", "TV of the limit", log="x")
    label(right, "their relative gap", "step size", "|TV / formula − 1|", log="xy")
    return sheet


def mixing(table: pd.DataFrame) -> Page:
    style = KNOWN["mamla"]
    looks = _shades(style, table.power.unique())
    sheet = Sheet(
        "MAMLA on a Dirichlet of concentration 4, by its authors' definition of mixing",
        (1, 2),
        {f"step 0.25/d^{power:g}": look | {"marker": style.marker} for power, look in looks.items()}
        | {"least squares": _SLOPE},
        f"The first iteration at which the Sinkhorn cost of {table.chains.iloc[0]:,} chains to as "
        "many exact draws, less that of those draws to themselves, is at most 0.01. "
        "A run that had not mixed has no point on the left.",
    )
    left, right = sheet.panels[0]
    for power, look in looks.items():
        rows = table[table.power == power].sort_values("dim")
        left.plot(rows.dim, rows.iterations, marker=style.marker, linestyle="", **look)
        right.plot(rows.dim, rows.acceptance, marker=style.marker, **look)
        factor, slope, _ = power_law(rows)
        left.plot(rows.dim, factor * rows.dim**slope, **_SLOPE)
    right.set_ylim(0, 1)
    mixed = table.iterations.notna().any()
    label(left, "mixing time", "dimension", "iterations", log="xy" if mixed else "")
    label(right, "proposals accepted until then", "dimension", "share", log="x")
    return sheet
