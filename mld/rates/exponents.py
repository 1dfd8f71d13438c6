"""From one sampler's limits and costs, in one metric, to its three exponents."""

import math
from collections.abc import Iterator, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from mld.arrays import Array
from mld.rates import published
from mld.rates.fit import NO_SLOPE, Slope, slope

Row = dict[str, Any]

QUANTITIES = ("bias_vs_step", "iterations_vs_epsilon", "iterations_vs_dim")


def exponents(
    limits: pd.DataFrame,
    costs: pd.DataFrame,
    kind: str,
    properties: Set[str],
    metric: str,
    own: Sequence[published.Record] = (),
) -> Iterator[Row]:
    """Rows of rates.csv, each with the `record` that judged it, if one did.

    Points with a reason in `left_out` enter no fit.
    """
    fits = _bias(limits), _cost(costs, "epsilon"), _cost(costs, "dim")
    settled = limits[limits.status.isin(["ok", "at_floor"])]
    # One exact sample in twenty clears its floor by chance, but none by much.
    unbiased = (settled.status == "at_floor").mean() > 0.7 and set(settled.left_out) == {"at floor"}
    infinite, unsupported = ((costs.status == s).all() for s in ("infinite", "unsupported"))
    for quantity, table, (fit, raw) in zip(QUANTITIES, (limits, costs, costs), fits, strict=True):
        used = table[table.left_out == ""]
        bounds = [] if unsupported else published.bounds(kind, properties, metric, quantity, own)
        judged = bounds[0].judged_against if bounds else None
        verdict, log_slope = published.verdict(fit, judged), math.nan
        note = _why_unresolved(table) if verdict == "unresolved" else ""
        if unsupported:
            note = f"unsupported: {costs.note.iloc[0]}"
        elif infinite:
            verdict, note = "infinite", "the chain has mass where the target has none"
        elif unbiased and quantity == "bias_vs_step":
            verdict, note = "no_detectable_bias", f"the lowest floor was {settled.floor.min():.1e}"
        elif unbiased and quantity == "iterations_vs_epsilon":
            verdict, (log_slope, note) = "no_detectable_bias", _against_log(costs)
        # An exponent that is not resolved is not given, lest it be quoted.
        fit, raw = (fit, raw) if fit.resolved else (NO_SLOPE, NO_SLOPE)
        yield {
            "quantity": quantity,
            "exponent": fit.value,
            "low": fit.low,
            "high": fit.high,
            "raw_exponent": raw.value,
            "points": len(used),
            "method": "lower_bound" if (table.method == "lower_bound").any() else "exact",
            **_sources(bounds, fit),
            "verdict": verdict,
            "judged_against": judged,
            **{f"{axis}_range": _span(used, axis) for axis in ("dim", "epsilon", "step_size")},
            "log_slope": log_slope,
            "note": note or _shared_note(used),
        }


def _sources(bounds: Sequence[published.Bound], fit: Slope) -> Row:
    """The columns about the bound that is judged, and about the sharpest, if that is another."""
    if not bounds:
        return {"record": None}
    first, sharpest = bounds[0], min(bounds, key=lambda bound: bound.judged_against)
    row = {
        "record": first.record,
        "published": first.published,
        "source": first.record.source,
        "citations": " ".join(first.record.cite or ()),
    }
    if sharpest is first:
        return row
    return row | {
        "sharper": sharpest.judged_against,
        "sharper_source": sharpest.record.source,
        "sharper_verdict": published.verdict(fit, sharpest.judged_against),
    }


def _logs(column: pd.Series) -> Array:
    """The logs of a column of replicates. An exact point among sampled ones has no scatter."""
    width = max(map(len, column), default=1)
    values = np.array([np.resize(row, width) for row in column]).reshape(-1, width)
    # A replicate that fell to zero, or never arrived, counts as a factor of 4 off.
    return np.log(np.clip(values, values[:, :1] / 4, values[:, :1] * 4))


def _bias(limits: pd.DataFrame) -> tuple[Slope, Slope]:
    """One slope for all dimensions, each with an intercept of its own."""
    used = limits[limits.left_out == ""]
    intercepts = pd.get_dummies(used.dim).to_numpy(float)
    fit = slope(np.log(used.step_size.to_numpy(float)), _logs(used.replicates), intercepts)
    return fit, fit


def _cost(costs: pd.DataFrame, axis: str) -> tuple[Slope, Slope]:
    """The joint fit in log 1/ε and log dim: of the iterations per e-fold, then of the cost."""
    used = costs[costs.left_out == ""]
    logs = {
        "epsilon": -np.log(used.epsilon.to_numpy(float)),
        "dim": np.log(used.dim.to_numpy(float)),
    }
    x, (other,) = logs.pop(axis), logs.values()
    others = np.column_stack([np.ones(len(used)), other])
    rounding = np.log(used.lattice.to_numpy(float)).max(initial=0) / math.sqrt(12)
    return (
        slope(x, _logs(used.relaxation_replicates), others, rounding),
        slope(x, _logs(used.replicates), others),
    )


def _against_log(costs: pd.DataFrame) -> tuple[float, str]:
    """Without bias, cost is linear in log(1/ε): its slope in the largest dimension, and words."""
    reached = costs[costs.status == "ok"]
    top = reached[reached.dim == reached.dim.max()]
    if len(top) >= 3:
        x, y = -np.log(top.epsilon.to_numpy(float)), np.exp(_logs(top.replicates))
        if not math.isnan((fit := slope(x, y, np.ones((len(top), 1)))).value):
            value, low, high = np.round([fit.value, fit.low, fit.high], 2) + 0.0
            words = f"{value:.3g} ({low:.3g} to {high:.3g}) iterations"
            return value, f"each unit of log(1/ε) costs {words} in dimension {top.dim.max()}"
    return math.nan, "too few accuracies were reached to fit the cost against log(1/ε)"


def _shared_note(used: pd.DataFrame) -> str:
    """What a quarter or more of the fitted points have to say."""
    notes = used.note.dropna().value_counts().drop("", errors="ignore")
    common = notes[4 * notes >= len(used)]
    return "; ".join(f"{count} of {len(used)} points: {note}" for note, count in common.items())


def _span(used: pd.DataFrame, axis: str) -> str:
    return f"{used[axis].min():.3g} to {used[axis].max():.3g}" if axis in used and len(used) else ""


def _why_unresolved(table: pd.DataFrame) -> str:
    reasons = table.left_out[table.left_out != ""].value_counts()
    left_out = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
    return "too few points or too wide an interval" + (
        f"; left out: {left_out}" if left_out else ""
    )
