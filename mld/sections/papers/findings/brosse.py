"""Brosse, Durmus, Moulines & Pereyra (2017), on MYULA."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mld.report.chapter import Agreement
from mld.report.tables.rates import listed
from mld.report.tables.table import Field, Sup, Table, Text
from mld.sections.account import Z95, Account, estimate, judged, mark, overall, rounded, terms
from mld.sections.papers.bounds import Cube
from mld.sections.papers.lasso import LassoPaths
from mld.sections.papers.moments import Moments

_PAPER = "Brosse et al. 2017"
_ITERATIONS, _REPEATS = 10**6, 100  # of their Table 5
_ROUNDING = 0.001  # that table cuts its figures off at three decimals
_LASSO_ITERATIONS, _LASSO_STEP_FACTOR = 10**5, 1e-5
_THEIR_MEDIANS = -0.3, -11.0, 25.0, 15.1, -16.4, 5.4, -4.9, 5.4, 27.4, 3.3
"""Of Wall HMC at t = 1, read off their Figure 4."""
_CLOSE = 0.01
"""The cube's relative gap is at most about a quarter of step/smoothing. So it must be within this
once that ratio is, and a wrong factor in the formula would not be."""


def moments(part: Moments, table: pd.DataFrame) -> Account:
    # A shorter chain could differ by its start alone, which would be no fault of the paper.
    decided = (table.iterations >= _ITERATIONS) & table.their_margin.notna()
    within = (table.ours - table.theirs).abs() <= table.their_margin + Z95 * table.error + _ROUNDING
    agreements, wrong = list(map(judged, within, decided)), table[decided & ~within]
    verdict = f"We reproduce {(decided & within).sum()} of the {decided.sum()} moments in Table 5"
    if len(wrong):
        first = wrong.iloc[0]
        verdict += f"; {first.quantity} is {first.ours:.3f} here and {first.theirs:.3f} there"
    if not decided.any():
        verdict = "No run has the dimension, step, smoothing and length of Table 5"
    rows = [
        [
            f"dimension {row['dim']}",
            row["quantity"],
            estimate(row["truth"], Z95 * row["truth_error"], 4),
            estimate(row["smoothed"], 0, 4),
            estimate(row["ours"], Z95 * row["error"], 4),
            estimate(row["theirs"], row["their_margin"], 3),
            mark(agreement),
        ]
        for row, agreement in zip(table.to_dict("records"), agreements, strict=True)
    ]
    shown = Table(
        "moments.summary",
        "MYULA's moments, ours beside the paper's",
        "± gives a 95% interval. Mean 1 is the first coordinate's mean. A row agrees if the two "
        "intervals meet, and is judged only where the paper gives one and our run is as long.",
        ["Target", "Moment", "True value", "Smoothed target", "Ours", "The paper's", "Verdict"],
        rows,
        labels=2,
        grouped=1,
    )
    found = [*_moments_findings(part, table, table[decided], wrong)]
    heading = f"{_PAPER} (moments of proximal Langevin)"
    return Account(
        heading, overall(agreements), f"{verdict}.", found, shown, terms("MYULA", "smoothing")
    )


def _moments_findings(
    part: Moments, table: pd.DataFrame, decided: pd.DataFrame, wrong: pd.DataFrame
) -> Iterator[Text]:
    runs = listed(
        f"{run.repeats} repeats of {run.iterations:,} steps in dimension {run.dim}"
        + (" (a shortened run)" if run.iterations < _ITERATIONS or run.repeats < _REPEATS else "")
        for run in part.runs
    )
    yield (
        "The paper estimates the moments of a correlated Gaussian in a box by MYULA's averages "
        f"over time. At step {part.step_size:g} and smoothing {part.smoothing:g}, we make {runs}. "
        "Each starts at the mode and drops its first tenth. The true values come from quadrature "
        "in dimension 2, and otherwise from exact draws."
    )
    for row in wrong.to_dict("records"):
        yield (
            f"For {row['quantity']} they print {row['theirs']:.3f} ± {row['their_margin']:.3f}, "
            f"and we measure {row['ours']:.4f} ± {Z95 * row['error']:.4f}. The smoothed target, "
            f"which MYULA approaches as its step shrinks, has {row['smoothed']:.4f}, and the true "
            f"one {row['truth']:.4f}."
        )
    if len(decided):
        widths = decided.their_margin / decided.spread
        narrow = decided.their_margin / np.sqrt(_REPEATS) + Z95 * decided.error + _ROUNDING
        yield (
            f"Their intervals are {widths.min():.1f} to {widths.max():.1f} times as wide as the "
            "95% spread of a single one of our repeats. If they too describe single repeats, so "
            f"that their mean of {_REPEATS} is ten times as precise, then "
            f"{((decided.ours - decided.theirs).abs() > narrow).sum()} of the {len(decided)} "
            "moments differ from ours."
        )
    plotted = table[table.theirs.notna() & table.their_margin.isna()].drop_duplicates("dim")
    if len(plotted):
        biases = "; ".join(
            f"{row['ours'] - row['truth']:+.3f} here and {row['theirs'] - row['truth']:+.3f} "
            f"there in dimension {row['dim']}"
            for row in plotted.to_dict("records")
        )
        yield (
            "Above dimension 2 the paper has only box plots, so its values are medians read off "
            f"its Figures 2 and 3, and we do not judge them. The error of mean 1 is {biases}."
        )


def lasso(part: LassoPaths, table: pd.DataFrame) -> Account:
    slack = Z95 * table.truth_error
    table = table.assign(
        covered=table.truth.between(table.low - slack, table.high + slack),
        gap=(table.myula - table.truth).abs() / table.deviation,
    )
    long_enough = part.iterations >= _LASSO_ITERATIONS and part.repeats >= _REPEATS
    decided = long_enough and part.step_factor == _LASSO_STEP_FACTOR and part.noise is None
    setting = "With the printed potential rescaled" if decided else "At other settings"
    verdict = (
        f"{setting}, our repeats of Figure 4 cover {table.covered.sum()} of the {len(table)} "
        "true medians."
    )
    worst = table.sort_values(["covered", "gap"], ascending=[True, False], na_position="first")
    rows = [
        [
            row["predictor"],
            f"{row['fraction']:g}",
            estimate(row["truth"], Z95 * row["truth_error"], 2),
            estimate(row["myula"], Z95 * row["error"], 2) if row["gap"] >= 0 else "diverged",
            f"{row['low']:.1f} to {row['high']:.1f}" if row["gap"] >= 0 else "",
            estimate(row["gap"], 0, 2),
            mark(judged(row["covered"], decided)),
        ]
        for row in worst.drop_duplicates("predictor").to_dict("records")
    ]
    shown = Table(
        "lasso.summary",
        "Each coefficient's median, at the t where MYULA does worst",
        "± gives a 95% interval. The gap is in posterior standard deviations. A row agrees if the "
        "range that holds 95% of MYULA's repeats meets the true median's interval.",
        ["Coefficient", "t", "True median", "MYULA", "95% of repeats", "Gap", "Verdict"],
        rows,
    )
    return Account(
        f"{_PAPER} (lasso by proximal Langevin)",
        judged(table.covered.all(), decided),
        verdict,
        [*_lasso_findings(part, table)],
        shown,
        terms("MYULA", "potential"),
    )


def _lasso_findings(part: LassoPaths, table: pd.DataFrame) -> Iterator[Text]:
    yield (
        "The paper's Figure 4 shows MYULA's posterior medians following those of an exact sampler, "
        "in a regression on the diabetes data. The coefficients' absolute values may sum to at "
        f"most t times those of least squares. We make {part.repeats} repeats of "
        f"{part.iterations:,} steps from 0, and drop the first tenth. The true medians come from "
        f"{part.reference_draws:,} chains whose convergence is checked."
    )
    if part.noise is None:
        ends, check = table.truth[table.fraction == 1], ""
        if len(ends):
            check = (
                f" At t = 1 our true medians are then within "
                f"{np.abs(ends.to_numpy() - _THEIR_MEDIANS).max():.1f} of those read off it."
            )
        yield (
            "The potential as printed, ‖Y − Xβ‖², does not give the paper's figure. We divide it "
            "by twice the variance of Y, a factor that we found by comparing with the figure."
            + check
        )
    if len(failed := table.fraction[table.myula.isna()].unique()):
        yield f"MYULA diverges at t = {listed(f'{t:g}' for t in failed)}."
    if len(rows := table.dropna(subset="myula")):
        worst = rows.iloc[rows.gap.argmax()]
        yield (
            f"The mean of MYULA's repeats is typically {rows.gap.median():.2f} posterior standard "
            f"deviations from the true median, and at most {worst.gap:.2f}: for {worst.predictor} "
            f"at t = {worst.fraction:g}, {worst.myula:.1f} ± {Z95 * worst.error:.1f} against "
            f"{worst.truth:.1f} ± {Z95 * worst.truth_error:.1f}."
        )
        off = (rows.myula - rows.truth).abs() > Z95 * np.hypot(rows.error, rows.truth_error)
        yield (
            f"Covering a median is a weaker test than having no bias: {off.sum()} of the "
            f"{len(rows)} means lie outside their 95% interval around the truth, where chance "
            f"alone gives about {len(rows) / 20:.0f}."
        )


def cube(part: Cube, table: pd.DataFrame) -> Account:
    gaps = table.gap.abs().groupby(table.step_size).max()
    step = gaps.index[0]

    def agreement(gap: float) -> Agreement:
        close = abs(gap) <= _CLOSE
        return judged(close, decided=close or step <= _CLOSE * part.smoothing)

    rows: list[list[Field | Text]] = [
        [
            f"dimension {row['dim']}",
            f"{row['formula']:.5f}",
            f"{row['value']:.5f}",
            f"{rounded(100 * abs(row['gap']))}%",
            mark(agreement(row["gap"])),
        ]
        for row in table[table.step_size == step].to_dict("records")
    ]
    shown = Table(
        "cube.summary",
        f"TV from the uniform cube, at step {np.format_float_positional(step)}",
        f"A row agrees if the gap is within {_CLOSE:.0%}. A wider gap counts against the formula "
        f"only if the step is at most {_CLOSE:.0%} of the smoothing.",
        ["Cube", "The paper's formula", "MYULA's limit", "Gap", "Verdict"],
        rows,
    )
    claim: Text = (
        "The paper states that smoothing by λ moves the uniform distribution on a cube of side c, "
        "in dimension d, by a TV of 1 − (1 + √(2πλ)/c)",
        Sup("−d"),
        ". (Its own TV is twice ours.) That describes the smoothed target, which MYULA samples "
        "only as its step shrinks.",
    )
    measured = (
        f"We compute MYULA's limit exactly, at λ = {part.smoothing:g}. Its TV differs from the "
        "formula by at most "
        + listed(
            f"{rounded(100 * gaps[b])}% at step {np.format_float_positional(b)}"
            for b in gaps.index[[-1, 0]].unique()
        )
        + "."
    )
    return Account(
        f"{_PAPER} (bias of proximal Langevin)",
        agreement(gaps[step]),
        f"Their formula for the bias on a cube is within {rounded(100 * gaps[step])}% of the exact "
        "bias at our shortest step.",
        [claim, measured],
        shown,
        terms("MYULA", "smoothing", "limit", "TV"),
    )
