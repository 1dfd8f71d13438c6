"""A study's tables as they were written, checked to be whole, and brought to today's format."""

import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mld import sections
from mld.distances import Method
from mld.geometry import Simplex
from mld.measurements import Compiled, Reason
from mld.rates import Quantity
from mld.rates.comparison import slack
from mld.settings import at
from mld.study.provenance import Provenance
from mld.study.tables import COLUMNS, KEYS, WORDS, fit_laws, read_table

Frames = dict[str, pd.DataFrame]

_ALWAYS_GIVEN = "dim", "epsilon"
_SINCE_FORMAT_2 = {
    "curves": ["engine", "reference"],
    "bias": ["engine", "reference"],
    "complexity": ["w2_unit", "engine", "low", "high", "reference"],
    "ranking": ["left_out", "reference"],
    "rates": (
        "raw_low raw_high reference axis axis_range sharper_caveats sharper_citations lower "
        "lower_source lower_verdict lower_caveats"
    ).split(),
}


def read_all(folder: Path, provenance: Provenance) -> Frames:
    """A table is empty if the study has no experiments, or if it is the absent curves.csv.

    That one is large and only drawn, so a study is often shared without it.
    """
    old = provenance.format == 1
    tables = {name: pd.DataFrame(columns=[*KEYS, *columns]) for name, columns in COLUMNS.items()}
    own = [*(_SINCE_FORMAT_2 if old else COLUMNS)] if provenance.study["experiments"] else []
    if own and not (folder / "curves.csv").exists():
        own.remove("curves")
    # The sweeps come first, since they name the other tables' last columns.
    own.sort(key=lambda name: name != "sweeps")
    for name in [*own, *sections.table_names(provenance.study)]:
        later = _SINCE_FORMAT_2.get(name, ()) if old else ()
        needed = [c for c in (*KEYS, *COLUMNS[name]) if c not in later] if name in own else []
        needed += list(tables["sweeps"].axis.unique()) if name in own else []
        with at(str(folder / f"{name}.csv")):
            tables[name] = _read(folder / f"{name}.csv", needed, provenance.rows.get(name))
    if old and own:
        _check_against_each_other(folder, {name: tables[name] for name in own})
        tables |= _upgraded(tables)
    return tables


def _read(path: Path, columns: list[str], rows: int | None) -> pd.DataFrame:
    if not path.is_file():
        raise ValueError("the file is missing")
    if not path.read_bytes().endswith(b"\n"):
        raise ValueError("the file is empty, or its last line has no end and may be cut")
    table = read_table(path)
    if "compiled" in columns and "compiled" not in table:  # not recorded at first
        table["compiled"] = Compiled.NOT_RUN.value
    if missing := [column for column in columns if column not in table]:
        raise ValueError(f"it has no column {missing[0]!r}, or its separator is not a comma")
    if rows is None and table.empty:
        raise ValueError("the table is empty")
    if rows not in (None, len(table)):
        raise ValueError(f"it has {len(table)} rows, and the study wrote {rows}")
    for column in (column for column in columns if column not in WORDS):
        with at(column):
            numbers = pd.to_numeric(table[column])
            if column in _ALWAYS_GIVEN and not np.isfinite(numbers).all():
                raise ValueError("a row has no number")
            table[column] = numbers.astype(int) if column == "dim" else numbers
    return table[columns] if columns else table


def _check_against_each_other(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """Format 1 records no sizes, but a table that is cut lacks rows that the others imply."""
    found = {name: set(map(tuple, table[KEYS].to_numpy())) for name, table in tables.items()}
    counts = Counter(key for keys in found.values() for key in keys)
    agreed = {key for key, count in counts.items() if count > len(found) / 2}
    cut = [name for name, keys in found.items() if keys != agreed]
    rates = tables["rates"].set_index(KEYS)
    if len(rates) != len(Quantity) * len(found["rates"]):
        cut.append("rates")
    for name, quantity in (
        ("bias", Quantity.BIAS_VS_STEP),
        ("complexity", Quantity.ITERATIONS_VS_DIM),
    ):
        fitted = (tables[name].set_index(KEYS).left_out == Reason.NONE).groupby(KEYS).sum()
        if (rates.points[rates.quantity == quantity].sub(fitted) > 0).any():
            cut.append(name)
    if cut:
        raise ValueError(f"{folder / cut[0]}.csv: it is cut or edited: the other tables disagree")


def _upgraded(tables: Frames) -> Frames:
    """Format 1's tables with what can be known of the later columns. No stored number changes."""
    new = {}
    for name, columns in _SINCE_FORMAT_2.items():
        new[name] = tables[name].assign(**{c: "" if c in WORDS else math.nan for c in columns})
    costs, ranking, rates = new["complexity"], new["ranking"], new["rates"]
    # W2 was relative on the simplex alone, by a unit that was not stored.
    relative = rates.properties.str.split().map(lambda names: Simplex.name in names)
    costs["w2_unit"] = np.where(costs.experiment.isin(rates.experiment[relative]), math.nan, 1)
    exact = costs.iterations.where((costs.method == Method.EXACT) & np.isfinite(costs.iterations))
    costs["low"], costs["high"] = exact - exact.map(slack), exact + exact.map(slack)
    ranking["left_out"] = ranking[[*KEYS, "dim", "epsilon"]].merge(costs, how="left").left_out
    return new | {"laws": fit_laws(costs)}
