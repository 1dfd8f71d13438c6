"""From one sampler's limits and costs, in one metric, to its three exponents.

Accuracies that share a best step share one run, so a sampled interval also covers the fit with one
point for each run. Each bootstrap replicate chooses its own best step. An exact interval holds an
order that the slope is already nearing, and does not foresee a crossover: on the truncated
Gaussian, `reflected` has a TV bias of order 1 in dimension 1 and a lower one in high dimensions,
and its interval lies below 1.

On a random body all costs of one dimension share its luck, so the interval in d also covers the fit
with one point for each dimension. In 400 simulated studies with a luck of 10%, it held the true
exponent 94% of the time, and 63% without this.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mld.arrays import Array
from mld.distances import Method, Status
from mld.measurements import Reason
from mld.rates import Quantity, Verdict, published
from mld.rates.fit import COLLINEAR, FEWEST_EXACT, NO_SLOPE, Slope, slope
from mld.rates.laws import Law, Prediction, cost_law, span
from mld.rates.published import Swept
from mld.rates.windows import FEWEST_ITERATIONS, levels_off
from mld.targets.reference import DRAWN

UNBIASED_SHARE = 0.7
"""Without bias, more than this share of limits is at the floor. One in twenty clears it by chance,
so 2 in 8 must be allowed; but none may clear it by enough to be fitted."""

FURTHEST_REPLICATE = 4
"""A replicate that fell to zero, or never arrived, counts as this factor off. That widens an
interval well past any honest scatter, and leaves it finite."""

COMMON_NOTE = 0.25
"""A note on this share of a fit's points can move its slope, and so is repeated in its row."""


@dataclass(frozen=True, kw_only=True)
class Exponent:
    """The columns of rates.csv, after its keys."""

    quantity: Quantity | Swept
    exponent: float
    low: float
    high: float
    raw_exponent: float
    raw_low: float
    raw_high: float
    points: int
    method: str
    published: float = math.nan
    source: str = ""
    verdict: Verdict
    judged_against: float = math.nan
    log_slope: float = math.nan
    dim_range: str
    epsilon_range: str
    step_size_range: str
    start: str
    cost_vs_mld: float = math.nan
    note: str
    caveats: str = ""
    sharper: float = math.nan
    sharper_source: str = ""
    sharper_verdict: Verdict | None = None
    citations: str = ""
    kind: str
    properties: str
    reference: str = ""
    axis: str = ""
    """The swept option, if the exponent is in one."""
    axis_range: str = ""
    sharper_caveats: str = ""
    sharper_citations: str = ""
    lower: float = math.nan
    """A published lower bound, on the hardest case that it covers."""
    lower_source: str = ""
    lower_verdict: Verdict | None = None
    lower_caveats: str = ""


@dataclass(frozen=True)
class Setup:
    """A sampler on a family of targets, as a theorem sees it."""

    kind: str
    properties: Set[str]
    start: str
    records: Sequence[published.Record] = ()
    """The user's own."""
    caveats: Callable[[published.Record], Iterable[str]] = lambda record: ()


def exponents(
    limits: pd.DataFrame, costs: pd.DataFrame, setup: Setup, metric: str
) -> Iterator[Exponent]:
    """Points with a reason in `left_out` enter no fit."""
    limits = limits[limits.method != Method.UPPER_BOUND]
    in_dim = _across_draws(costs) if DRAWN in setup.properties else _cost(costs, "dim")
    fits = _bias(limits), _cost(costs, "epsilon"), in_dim
    settled = limits[limits.status.isin([Status.OK, Status.AT_FLOOR])]
    unbiased = (settled.status == Status.AT_FLOOR).mean() > UNBIASED_SHARE
    unbiased &= set(settled.left_out) == {Reason.AT_FLOOR}
    law, level = cost_law(costs), levels_off(limits)
    for quantity, table, fit in zip(Quantity, (limits, costs, costs), fits, strict=True):
        refuted = law if table is costs and law.prediction is Prediction.FAILS else None
        capped = level and table is costs
        slopes = (NO_SLOPE, fit[1]) if capped else fit
        row = described(quantity, table, slopes, refuted, setup, metric, costs)
        if table is costs and (note := _few_iterations(costs, setup)):
            row = replace(row, verdict=Verdict.UNDER_TEN_ITERATIONS, note=note)
        if capped:
            yield replace(row, note="the bias stops falling with the step, so no rate holds")
        elif not unbiased or row.verdict is Verdict.INFINITE:
            yield row
        elif quantity is Quantity.BIAS_VS_STEP:
            note = f"the lowest floor was {settled.floor.min():.1e}"
            yield replace(row, verdict=Verdict.NO_DETECTABLE_BIAS, note=note)
        elif quantity is Quantity.ITERATIONS_VS_EPSILON:
            log_slope, note = _against_log(costs)
            yield replace(row, verdict=Verdict.NO_DETECTABLE_BIAS, log_slope=log_slope, note=note)
        else:
            yield row


def described(
    quantity: Quantity | Swept,
    table: pd.DataFrame,
    fits: tuple[Slope, Slope],
    refuted: Law | None,
    setup: Setup,
    metric: str,
    costs: pd.DataFrame,
) -> Exponent:
    """The row of an exponent and a raw slope, fitted to `table`. `refuted` is a law that fails."""
    fitted, slopes = fits
    infinite, unsupported = (
        (costs.status == s).all() for s in (Status.INFINITE, Status.UNSUPPORTED)
    )
    # An exponent that is not resolved is not given, lest it be quoted.
    fit = fitted if fitted.resolved and not refuted else NO_SLOPE
    raw = slopes if refuted or fit.resolved or slopes.resolved else NO_SLOPE
    used = table[table.left_out == Reason.NONE]
    note = "" if fit.resolved else _why_unresolved(table)
    if refuted:
        note = f"its law misses held-out costs by {refuted.held_out_error:.0%}"
    if unsupported:
        note = f"unsupported: {costs.note.iloc[0]}"
    elif infinite:
        note = "the chain has mass where the target has none"
    row = Exponent(
        quantity=quantity,
        exponent=fit.value,
        low=fit.low,
        high=fit.high,
        raw_exponent=raw.value,
        raw_low=raw.low,
        raw_high=raw.high,
        points=len(used),
        method=max(table.method.dropna(), key=lambda m: m != Method.EXACT, default=""),
        verdict=published.verdict(fit, None),
        dim_range=span(used, "dim"),
        epsilon_range=span(used, "epsilon"),
        step_size_range=span(used, "step_size"),
        start=setup.start,
        note=note or _shared_note(used),
        kind=setup.kind,
        properties=" ".join(sorted(setup.properties)),
    )
    row = row if unsupported else _with_sources(row, fit, setup, metric)
    return replace(row, verdict=Verdict.INFINITE) if infinite else row


def _with_sources(row: Exponent, fit: Slope, setup: Setup, metric: str) -> Exponent:
    """With the bound that is judged, the sharpest if that is another, and a lower bound."""
    upper, lower = (
        published.bounds(setup.kind, setup.properties, metric, row.quantity, setup.records, side)
        for side in ("upper", "lower")
    )

    def caveats(bound: published.Bound) -> str:
        return "; ".join(dict.fromkeys(setup.caveats(bound.record)))

    if upper:
        row = replace(
            row,
            published=upper[0].published,
            judged_against=upper[0].judged_against,
            verdict=published.judge(fit, upper[0], row.quantity),
            source=upper[0].record.source,
            citations=" ".join(upper[0].record.cite or ()),
            caveats=caveats(upper[0]),
        )
    if upper and (sharpest := published.sharpest(upper, row.quantity)) is not upper[0]:
        row = replace(
            row,
            sharper=sharpest.judged_against,
            sharper_verdict=published.judge(fit, sharpest, row.quantity),
            sharper_source=sharpest.record.source,
            sharper_citations=" ".join(sharpest.record.cite or ()),
            sharper_caveats=caveats(sharpest),
        )
    if lower:
        row = replace(
            row,
            lower=lower[0].judged_against,
            lower_verdict=published.judge(fit, lower[0], row.quantity),
            lower_source=lower[0].record.source,
            lower_caveats=caveats(lower[0]),
        )
    return row


def replicate_logs(column: pd.Series) -> Array:
    """The logs of a column of replicates. An exact point among sampled ones has no scatter."""
    width = max(map(len, column), default=1)
    values = np.array([np.resize(row, width) for row in column]).reshape(-1, width)
    first = values[:, :1]
    return np.log(np.clip(values, first / FURTHEST_REPLICATE, first * FURTHEST_REPLICATE))


def _bias(limits: pd.DataFrame) -> tuple[Slope, Slope]:
    """One slope for all dimensions, each with an intercept of its own."""
    used = limits[limits.left_out == Reason.NONE]
    intercepts = pd.get_dummies(used.dim).to_numpy(float)
    # Both axes are turned, so that onward means to smaller steps.
    x, y = -np.log(used.step_size.to_numpy(float)), -replicate_logs(used.replicates)
    fit = slope(x, y, intercepts, onward=True)
    return fit, fit


def _cost(costs: pd.DataFrame, axis: str) -> tuple[Slope, Slope]:
    """The joint fit in log 1/ε and log dim: of the iterations per e-fold, then of the cost."""
    used = costs[costs.left_out == Reason.NONE]
    logs = {
        "epsilon": -np.log(used.epsilon.to_numpy(float)),
        "dim": np.log(used.dim.to_numpy(float)),
    }
    x, (other,) = logs.pop(axis), logs.values()
    others = np.column_stack([np.ones(len(used)), other])
    rounding = np.log(used.lattice.to_numpy(float)).max(initial=0) / 2
    y = replicate_logs(used.relaxation_replicates)
    fit = slope(x, y, others, rounding, onward=True)
    # Accuracies with the same best step share one sampled relaxation, so they are one point.
    if y.shape[1] > 1:
        runs = pd.get_dummies(used.groupby(["dim", "step_size"]).ngroup()).to_numpy(float).T
        mean = runs / runs.sum(axis=1, keepdims=True)
        fit = fit.covering(slope(mean @ x, mean @ y, mean @ others, rounding))
    return fit, slope(x, replicate_logs(used.replicates), others)


def _across_draws(costs: pd.DataFrame) -> tuple[Slope, Slope]:
    """In dim, of a random target. A dimension's costs share its luck, so they are one point."""
    used = costs[costs.left_out == Reason.NONE]
    if used.empty:
        return NO_SLOPE, NO_SLOPE
    dims, finer = pd.get_dummies(used.dim), -np.log(used.epsilon.to_numpy(float))
    levels = np.linalg.pinv(np.c_[dims.to_numpy(float), finer - finer.mean()], COLLINEAR)[:-1]
    x = np.log(dims.columns.to_numpy(float))
    fit, raw = (
        joint.covering(slope(x, levels @ replicate_logs(column), np.ones((len(x), 1))))
        for joint, column in zip(
            _cost(costs, "dim"), (used.relaxation_replicates, used.replicates), strict=True
        )
    )
    return fit, raw


def _against_log(costs: pd.DataFrame) -> tuple[float, str]:
    """Without bias, cost is linear in log(1/ε): its slope in the largest dimension, and words."""
    reached = costs[costs.status == Status.OK]
    top = reached[reached.dim == reached.dim.max()]
    if len(top) >= FEWEST_EXACT:
        x, y = -np.log(top.epsilon.to_numpy(float)), np.exp(replicate_logs(top.replicates))
        if not math.isnan((fit := slope(x, y, np.ones((len(top), 1)))).value):
            value, low, high = np.round([fit.value, fit.low, fit.high], 2) + 0.0
            words = f"{value:.3g} ({low:.3g} to {high:.3g}) iterations"
            return value, f"each unit of log(1/ε) costs {words} in dimension {top.dim.max()}"
    return math.nan, "too few accuracies were reached to fit the cost against log(1/ε)"


def _few_iterations(costs: pd.DataFrame, setup: Setup) -> str:
    """Words if the sampler is too fast for an exponent in every dimension, and otherwise none."""
    reached = costs[costs.status == Status.OK]
    if (
        costs.status.isin([Status.OK, Status.AT_FLOOR]).all()
        and {*reached.dim[reached.left_out == Reason.FEW_ITERATIONS]} == {*costs.dim}
        and (most := reached.iterations.max()) < FEWEST_ITERATIONS
        # Chains that begin at the target need one iteration, however slow they are.
        and (published.POINT_START in setup.properties or reached.iterations.median() > 1)
    ):
        return f"no cost is above {most:.0f} iterations, which is too few for an exponent"
    return ""


def _shared_note(used: pd.DataFrame) -> str:
    notes = used.note.dropna().value_counts().drop("", errors="ignore")
    common = notes[notes >= COMMON_NOTE * len(used)]
    return "; ".join(f"{count} of {len(used)} points: {note}" for note, count in common.items())


def _why_unresolved(table: pd.DataFrame) -> str:
    reasons = table.left_out[table.left_out != Reason.NONE].value_counts()
    left_out = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
    return "too few points or too wide an interval" + (
        f"; left out: {left_out}" if left_out else ""
    )
