"""A study's tables: built from its cells' results, written as CSV, and read back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mld.files import write_text
from mld.rates.comparison import UNITS, best_settings, compare, ranking
from mld.rates.exponents import exponents
from mld.rates.published import Record
from mld.rates.published_caveats import caveats
from mld.study.axes import describe
from mld.study.cell import Cell
from mld.study.job import Results
from mld.study.plan import Plan
from mld.study.search import Row

KEYS = ["experiment", "target", "sampler", "metric"]
_POINT = (
    "dim step_size iteration value low high floor method status boundary_mass chains acceptance "
    "settings"
)
COLUMNS = {
    "curves": f"{_POINT} note".split(),
    "bias": f"{_POINT} left_out note".split(),
    "complexity": (
        "dim epsilon iterations step_size method status gradients seconds relaxation acceptance "
        "settings left_out note"
    ).split(),
    "ranking": (
        "dim epsilon iterations gradients seconds rank_iterations rank_gradients rank_seconds "
        "step_size settings acceptance method status note"
    ).split(),
    "rates": (
        "quantity exponent low high raw_exponent points method published source verdict "
        "judged_against log_slope dim_range epsilon_range step_size_range start cost_vs_mld note "
        "caveats sharper sharper_source sharper_verdict citations kind properties"
    ).split(),
}
_TEXT = ["experiment", "sampler", "start", "source", "sharper_source", "citations"]
_COUNTS = ["iteration", "iterations", "gradients", "chains", *(f"rank_{unit}" for unit in UNITS)]


def build_tables(plan: Plan, results: Mapping[str, Results]) -> dict[str, pd.DataFrame]:
    if any(entry.cell.key not in results for entry in plan.entries):
        raise RuntimeError("mld's source changed while the study was running: run it again")

    def gather(part: str, columns: list[str]) -> pd.DataFrame:
        rows = [
            {"experiment": e.experiment, "target": e.cell.target.kind, "sampler": e.sampler}
            | {"dim": e.cell.dim, "settings": e.settings}
            | row
            for e in plan.entries
            for row in results[e.cell.key][part]
        ]
        return pd.DataFrame(rows, columns=[*KEYS, *columns])

    limits = gather("limits", [*COLUMNS["bias"], "replicates"])
    costs = gather(
        "costs", [*COLUMNS["complexity"], "lattice", "replicates", "relaxation_replicates"]
    )
    costs, limits = best_settings(costs, limits, KEYS)
    return {
        "ranking": ranking(costs),
        "curves": gather("curves", COLUMNS["curves"]),
        "bias": limits,
        "complexity": costs,
        "rates": pd.DataFrame(_rates(plan, limits, costs), columns=[*KEYS, *COLUMNS["rates"]]),
    }


def _rates(plan: Plan, limits: pd.DataFrame, costs: pd.DataFrame) -> Iterator[Row]:
    cells: dict[tuple[str, str], list[Cell]] = {}
    for entry in plan.entries:
        cells.setdefault((entry.experiment, entry.sampler), []).append(entry.cell)
    rivals = {e.experiment: e.sampler for e in plan.entries[::-1] if e.cell.sampler_kind == "mld"}
    limits_by: dict[Any, pd.DataFrame] = dict(iter(limits.groupby(KEYS, sort=False)))
    costs_by: dict[Any, pd.DataFrame] = dict(iter(costs.groupby(KEYS, sort=False)))
    for (experiment, target, sampler, metric), own in costs_by.items():
        family = cells[experiment, sampler]
        properties = frozenset.intersection(*(cell.sampler(1.0).properties for cell in family))
        properties |= {family[0].target.domain.name}
        kind = family[0].sampler_kind
        rival = costs_by.get((experiment, target, rivals.get(experiment), metric))
        ratio, remark = (math.nan, "") if rival is None or rival is own else compare(own, rival)
        key = experiment, target, sampler, metric
        for row in exponents(limits_by[key], own, kind, properties, metric, plan.study.published):
            about_cost = row["quantity"] != "bias_vs_step"
            yield (
                dict(zip(KEYS, key, strict=True))
                | row
                | {
                    "start": _start(family[0]),
                    "cost_vs_mld": ratio if about_cost else math.nan,
                    "note": "; ".join(filter(None, [row["note"], remark * about_cost])),
                    "caveats": _caveats(row["record"], family) if row["record"] else "",
                    "kind": kind,
                    "properties": " ".join(sorted(properties)),
                }
            )


def _caveats(record: Record, family: Sequence[Cell]) -> str:
    found = (text for cell in family for text in caveats(record, cell.sampler(1.0), cell.origin))
    return "; ".join(dict.fromkeys(found))


def _start(cell: Cell) -> str:
    if cell.start is None and cell.target.domain.name == "simplex":
        return "linspace(0.5, 1.5), normalised"
    if cell.start is None and isinstance(cell.origin, np.ndarray):
        values = dict.fromkeys(f"{value:.6g}" for value in cell.origin[:, 0])
        return "default: " + " ".join(list(values)[:4]) + " ..." * (len(values) > 4)
    return describe(cell.start)


def escape_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put ' before each text that a spreadsheet would run, or that starts with ' itself."""
    return table.replace(r"^([=+\-@\t\r'])", r"'\1", regex=True)


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    for name, columns in COLUMNS.items():
        table = tables[name][[*KEYS, *columns]].copy()
        words = table.columns.intersection(_TEXT)
        table[words] = escape_formulas(table[words].astype("string"))
        # Counts stay whole, and settings keep every digit, so that rows can be joined on them.
        for column in table.columns.intersection(_COUNTS):
            table[column] = table[column].map("{:.0f}".format, na_action="ignore")
        for column in table.columns.intersection(["step_size", "epsilon"]):
            table[column] = table[column].map(repr, na_action="ignore")
        text = table.to_csv(index=False, float_format="%.8g", lineterminator="\n")
        write_text(folder / f"{name}.csv", text)


def read_table(path: Path) -> pd.DataFrame:
    """A table as it was before it was written. An empty text is "", and an empty number NaN."""
    words = [*_TEXT, "note", "left_out", "settings", "caveats", "sharper_verdict", "properties"]
    words += [f"{axis}_range" for axis in ("dim", "epsilon", "step_size")]
    # Without keep_default_na, a sampler labelled NA or null would lose its name.
    table = pd.read_csv(path, dtype=dict.fromkeys(words, str), keep_default_na=False, na_values="")
    for column in table.columns.intersection(words):
        table[column] = table[column].fillna("").str.removeprefix("'")
    return table


def read_tables(folder: Path) -> dict[str, pd.DataFrame]:
    return {name: read_table(folder / f"{name}.csv") for name in COLUMNS}
