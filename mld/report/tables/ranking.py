"""Each experiment's samplers, ranked by what one accuracy costs."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from mld.distances import METRICS, Method, Status
from mld.measurements import Compiled, Reason
from mld.rates.comparison import UNITS
from mld.report.files import slug
from mld.report.tables.rates import listed
from mld.report.tables.table import Field, Sup, Table, Text, Tone

_HEADERS = ("goal", "sampler", "rank", "iterations", "gradient calls", "seconds", "remarks")
_CAPTION = (
    "What one chain needs to reach each goal, at the sampler's best step size and settings. The "
    "rank is by iterations, and the least of each column is bold. Seconds are iterations times a "
    "timed step. The goal is the finest accuracy that the most samplers reach in the largest "
    "dimension."
)
_RELATIVE = "W2 is here a fraction of the target's spread, the root of its total variance."
_SAMPLED = "Costs measured from samples rest on a lower bound on the distance."
_SHORTEST_BAR = 3  # the cheapest cost has the length of this factor, so that its bar shows
_FAILURES = {
    Status.INFINITE: "the distance is infinite: the chain has mass where the target has none",
    Status.NOT_REACHED: "not reached at the steps tried",
    Status.AT_FLOOR: "the goal is too fine to measure",
    Status.DIVERGED: "diverged at every step tried",
}


def ranking_tables(ranking: pd.DataFrame, costs: pd.DataFrame) -> dict[str, Table]:
    """By experiment."""
    relative = set(costs.experiment[(costs.w2_unit != 1) & (costs.metric == "w2")])
    groups: Any = ranking.groupby("experiment", sort=False)
    return {name: _table(name, rows, name in relative) for name, rows in groups}


def _table(name: str, ranking: pd.DataFrame, relative: bool) -> Table:
    unsuited = ranking.status == Status.UNSUPPORTED
    caption = [_CAPTION, *([_RELATIVE] if relative else [])]
    caption += [_SAMPLED] if (ranking.method == Method.LOWER_BOUND).any() else []
    for note, own in ranking[unsuited].groupby("note", sort=False):
        caption.append(f"Not run: {listed(own.sampler.unique())} ({note}).")
    contests = ranking[~unsuited].groupby("metric", sort=False)
    rows = [row for _, own in contests for row in _contest(own)]
    stem, title = f"{slug(name)}.ranking", f"Ranking on {name}"
    end = None if any(row[-1] != _remark("") for row in rows) else -1
    rows = [row[:end] for row in rows]
    return Table(stem, title, " ".join(caption), _HEADERS[:end], rows, labels=2, grouped=1)


def _remark(text: str) -> Field:
    return Field(text, tone=Tone.MUTED)


def _contest(rows: pd.DataFrame) -> Iterator[list[Field | Text]]:
    first, done = rows.iloc[0], rows[rows.status == Status.OK]
    goal = f"{METRICS[first.metric].label} ≤ {first.epsilon:g} in dimension {first.dim}"
    sampled = done.method == Method.LOWER_BOUND
    goal += ", measured from samples" if (alike := len(done) and sampled.all()) else ""
    row: Any
    for row in rows.to_dict("records"):
        if row["status"] == Status.OK:
            rank = "" if math.isnan(row["rank_iterations"]) else f"{row['rank_iterations']:.0f}"
            costs = [_cost(row, done[unit], unit) for unit in UNITS]
            remarks = "; ".join(_remarks(row, bool(alike)))
        else:
            rank, costs, remarks = "", [Field()] * len(UNITS), _FAILURES[row["status"]]
        yield [goal, row["sampler"], rank, *costs, _remark(remarks)]


def _cost(row: Any, rivals: pd.Series, unit: str) -> Field:
    cost, shortest = row[unit], rivals[rivals > 0].min() / _SHORTEST_BAR
    if math.isnan(cost):  # draws from files have no count of gradients, and no time
        return Field("not known", tone=Tone.MUTED)
    share = math.log(cost / shortest) / math.log(rivals.max() / shortest) if cost else 0
    tone = Tone.BEST if row[f"rank_{unit}"] == 1 else Tone.PLAIN
    return Field(_number(cost, 2 if unit == "seconds" else 3), tone=tone, share=share)


def _number(value: float, digits: int) -> Text:
    if value == 0 or 1e-3 <= value < 1e5:
        return f"{value:.0f}" if value >= 10**digits - 1 else f"{value:.{digits}g}"
    front, _, power = f"{value:.{digits - 1}e}".partition("e")
    return f"{front}×10", Sup(str(int(power)))


def _remarks(row: Any, all_sampled: bool) -> Iterator[str]:
    if row["settings"]:
        yield f"best with {row['settings']}"
    if row["method"] == Method.LOWER_BOUND and not all_sampled:
        yield "measured from samples"
    if row["left_out"] == Reason.AT_EDGE:
        yield "may cost less at a step size that could not be measured"
    if row["compiled"] not in (Compiled.NOT_RUN, Compiled.YES):
        reason = row["compiled"].removeprefix("no: ")
        yield f"not compiled as a whole, which can cost time ({reason})"
