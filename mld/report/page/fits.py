"""The points behind each exponent, from which the page draws its fit."""

import math
from collections.abc import Iterator
from typing import Any

from mld.measurements import Reason
from mld.rates import Quantity
from mld.report.page.terms import REASONS
from mld.report.tables.exponents import judgements
from mld.report.tables.rates import STAR, Rate, RateTable, said
from mld.study.tables import KEYS, Tables

_POINTS = {
    "bias": ["dim", "step_size", "value"],
    "complexity": ["dim", "epsilon", "relaxation", "iterations"],
}


def fits(table: RateTable, tables: Tables) -> dict[str, Any]:
    """For each line of the rate table: its points, and its three fits.

    A point is the number of its reason in `texts`, then the columns of _POINTS. Details are
    numbers in `texts` too, since most recur.
    """
    texts = {"": 0}

    def numbered(text: str) -> int:
        return texts.setdefault(text, len(texts))

    def fit(rate: Rate) -> dict[str, Any]:
        details = [[numbered(name), numbered(text)] for name, text in _details(rate) if text]
        slopes = [_short(rate.exponent), _short(rate.raw_exponent)]
        return {"index": rate.index, "slopes": slopes, "details": details}

    entries: dict[Any, dict[str, Any]] = {
        tuple(getattr(line[0], name) for name in KEYS): {
            "title": f"{line[0].origin}, {line[0].label}",
            "fits": list(map(fit, line)),
            **dict.fromkeys(_POINTS, ()),
        }
        for line in table
    }
    for name, columns in _POINTS.items():
        for key, rows in getattr(tables, name).groupby(KEYS):
            entries[key][name] = [
                [numbered(REASONS[Reason(reason)] if reason else ""), *map(_short, point)]
                for reason, point in zip(rows.left_out, rows[columns].to_numpy(float), strict=True)
            ]
    return {"lines": list(entries.values()), "texts": list(texts)}


def _details(rate: Rate) -> Iterator[tuple[str, str]]:
    if rate.resolved:
        yield "exponent", f"{rate.number} {rate.interval}. {STAR if rate.sampled else ''}".strip()
    else:
        yield "exponent", said(rate.outcome)
    yield "note", rate.note.partition("; left out:")[0]  # each plot says that in full
    for (source, caveats), words in judgements(rate):
        yield "bound", f"{words} ({source})"
        yield "caveat", caveats
    if rate.quantity is not Quantity.BIAS_VS_STEP:
        yield "law", _law(rate)
    yield "dimensions", rate.dim_range
    yield "accuracies", rate.epsilon_range
    yield "step sizes", rate.step_size_range
    yield "start", rate.start


def _law(rate: Rate) -> str:
    if not (law := rate.law).formula:
        return ""
    if math.isnan(law.held_out_error):
        return f"iterations = {law.formula}. There were too few costs to test it."
    return (
        f"iterations = {law.formula}. Fitted without the largest dimension and the finest "
        f"accuracy, it misses those by {law.held_out_error:.0%}."
    )


def _short(value: float) -> float | None:
    """JSON has no infinity, and a plot needs few digits."""
    if not math.isfinite(value):
        return None
    short = float(f"{value:.4g}")
    return int(short) if short.is_integer() and abs(short) < 1e6 else short
