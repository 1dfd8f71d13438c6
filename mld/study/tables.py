"""A study's tables: built from its cells' results, written as CSV, and read back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from mld.distances import METRICS
from mld.engines import ENGINES
from mld.engines.cell import Cell
from mld.files import write_text
from mld.measurements import Measurements
from mld.rates import Quantity, windows
from mld.rates.comparison import UNITS, best_settings, cost_interval, duel, ranking
from mld.rates.exponents import Exponent, Setup, exponents
from mld.rates.laws import Law, cost_law
from mld.rates.published import CONDITION_NUMBER
from mld.rates.published_caveats import caveats, declared
from mld.rates.sweeps import Member, families, members_in, swept_costs, swept_exponent
from mld.samplers.mirrored import MLD
from mld.study.axes import describe
from mld.study.plan import Plan

KEYS = ["experiment", "target", "sampler", "metric"]
_POINT = (
    "dim step_size iteration value low high floor method status boundary_mass chains acceptance "
    "settings"
)
COLUMNS = {
    "curves": f"{_POINT} note engine reference compiled".split(),
    "bias": f"{_POINT} left_out note engine reference".split(),
    "complexity": (
        "dim epsilon iterations step_size method status gradients seconds relaxation acceptance "
        "settings left_out note w2_unit engine low high reference compiled"
    ).split(),
    "ranking": (
        "dim epsilon iterations gradients seconds rank_iterations rank_gradients rank_seconds "
        "step_size settings acceptance method status note left_out reference compiled"
    ).split(),
    "rates": [field.name for field in fields(Exponent)],
    "laws": [field.name for field in fields(Law)],
    "sweeps": [field.name for field in fields(Member) if field.name not in KEYS],
}
"""After these, each table but the last has a column for each numeric axis of a sweep."""

_FAMILY = [*KEYS, "axis"]
_TAKEN = {*KEYS, *(column for own in COLUMNS.values() for column in own), "accuracy", "swept"}
"""An axis cannot be named as a column is, or as a figure of the cost."""

_TEXT = ["experiment", "sampler", "start", "source", "sharper_source", "citations"]
_TEXT += ["family_experiment", "family_sampler", "sharper_citations", "lower_source"]
WORDS = {
    *KEYS,
    *_TEXT,
    *"method status engine settings left_out note quantity verdict sharper_verdict caveats".split(),
    *"reference kind properties dim_range epsilon_range step_size_range prediction formula".split(),
    *"axis axis_range sharper_caveats lower_verdict lower_caveats compiled".split(),
}
"""The columns that hold no numbers."""
_COUNTS = ["iteration", "iterations", "gradients", "chains", *(f"rank_{unit}" for unit in UNITS)]

Cells = Mapping[tuple[str, str], list[Cell]]
"""By experiment and sampler."""


@dataclass(frozen=True)
class Tables:
    curves: pd.DataFrame
    bias: pd.DataFrame
    complexity: pd.DataFrame
    ranking: pd.DataFrame
    rates: pd.DataFrame
    laws: pd.DataFrame
    sweeps: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.of({name: read_table(folder / f"{name}.csv") for name in COLUMNS})

    @classmethod
    def of(cls, stored: Mapping[str, pd.DataFrame]) -> Self:
        """Without the axes' own columns, whose names are the user's. `sweeps` has their values."""
        return cls(**{name: stored[name][[*KEYS, *own]] for name, own in COLUMNS.items()})

    @property
    def plain(self) -> Self:
        """Without the exponents and laws along swept options."""
        return self.where("axis", [""])

    @property
    def members(self) -> list[Member]:
        return members_in(self.sweeps)

    @property
    def swept(self) -> Self:
        """The costs, exponents and laws along swept options, under their families' names."""
        along = self.where("axis", self.sweeps.axis)
        return replace(along, complexity=_swept_costs(self.complexity, self.members))

    def where(self, column: str, values: Iterable[object]) -> Self:
        """Each table that has this column, cut down to the rows with one of these values."""
        kept, own = list(values), {name: t for name, t in vars(self).items() if column in t}
        return replace(self, **{name: t[t[column].isin(kept)] for name, t in own.items()})

    def write(self, folder: Path) -> None:
        axes = _axis_columns(self.members)
        for name, columns in COLUMNS.items():
            table = getattr(self, name)[[*KEYS, *columns]].copy()
            if axes and name != "sweeps":
                names = list(zip(table.experiment, table.sampler, strict=True))
                for axis, values in axes.items():
                    table[axis] = [describe(values.get(own, "")) for own in names]
            _write(table, folder / f"{name}.csv")


def _axis_columns(members: list[Member]) -> dict[str, dict[tuple[str, str], float]]:
    """For each axis, its value in each experiment and sampler, and in families that fix it."""
    columns: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for member in members:
        columns[member.axis][member.experiment, member.sampler] = member.value
    for first, *_ in families(members):
        for axis, values in columns.items():
            if axis != first.axis and (own := (first.experiment, first.sampler)) in values:
                values[first.family_experiment, first.family_sampler] = values[own]
    return columns


def plan_members(plan: Plan) -> list[Member]:
    """An axis is named after its option. Where that name is taken, its owner's goes before it."""
    found = []
    for entry in plan.entries:
        names = entry.experiment, entry.sampler
        for option, value, family in entry.experiment_variant.numbers():
            free = f"target_{option}" if option in _TAKEN else option
            axis = "start_point" if option == "start" else free
            found.append(Member(*names, axis, value, family, entry.sampler))
        taken = _TAKEN | {CONDITION_NUMBER, *entry.experiment_variant.swept}
        for option, value, family in entry.sampler_variant.numbers():
            axis = f"sampler_{option}" if option in taken else option
            found.append(Member(*names, axis, value, entry.experiment, family))
    return list(dict.fromkeys(found))


def _swept_costs(costs: pd.DataFrame, members: list[Member]) -> pd.DataFrame:
    return windows.one_engine(swept_costs(costs, members), _FAMILY)


def build_tables(plan: Plan, read: Callable[[Cell], Measurements | None]) -> Tables:
    curves, limits, costs = list[Any](), list[Any](), list[Any]()
    for entry in plan.entries:
        cell, engine = entry.cell, ENGINES[entry.cell.engine]
        if not (made := read(cell)):
            raise ValueError("the study's code or files changed while it was running: run it again")
        place = {
            "experiment": entry.experiment,
            "sampler": entry.sampler,
            "settings": entry.settings,
            "target": cell.target.kind,
            "dim": cell.dim,
            "engine": engine.name,
            "reference": cell.target.reference_kind,
            "w2_unit": cell.target.w2_unit,
        }
        spread = cell.target.spread
        curves += (place | vars(point) for point in made.curves)
        for limit, reason in zip(
            made.limits, windows.bias_reasons(made.limits, spread, engine), strict=True
        ):
            limits.append(place | vars(limit) | {"left_out": reason})
        for cost in made.costs:
            reason = windows.cost_reason(
                cost, cell.distance(METRICS[cost.metric], cost.epsilon), spread, engine
            )
            low, high = cost_interval(cost)
            costs.append(place | vars(cost) | {"left_out": reason, "low": low, "high": high})
    complexity, bias = best_settings(pd.DataFrame(costs), pd.DataFrame(limits), KEYS)
    complexity, bias = (windows.one_engine(rows, KEYS) for rows in (complexity, bias))
    complexity = windows.finest_decade(complexity, KEYS)
    members, cells = plan_members(plan), _cells(plan)
    rates, laws = list(_rates(plan, cells, bias, complexity)), list(_laws(complexity))
    swept = _swept_costs(complexity, members)
    for key, exponent, law in _along_axes(plan, cells, swept, members):
        rates.append((key, exponent))
        laws.append((key, law))
    fitted, formulas = (_frame(rows, pd.concat([complexity, swept])) for rows in (rates, laws))
    sweeps = pd.DataFrame(map(vars, members), columns=[field.name for field in fields(Member)])
    sweeps = sweeps.merge(complexity[KEYS].drop_duplicates())
    return Tables(
        pd.DataFrame(curves), bias, complexity, ranking(complexity), fitted, formulas, sweeps
    )


def fit_laws(costs: pd.DataFrame) -> pd.DataFrame:
    return _frame(_laws(costs), costs)


def _laws(costs: pd.DataFrame) -> Iterator[tuple[Any, Law]]:
    return ((key, cost_law(own)) for key, own in costs.groupby(KEYS, sort=False))


def _frame(rows: Iterable[tuple[Any, Exponent | Law]], costs: pd.DataFrame) -> pd.DataFrame:
    kinds = costs.groupby(KEYS).reference.first()  # the dimensions of a target share theirs
    return pd.DataFrame(
        dict(zip(KEYS, key, strict=True)) | vars(row) | {"reference": kinds[key]}
        for key, row in rows
    )


def _cells(plan: Plan) -> Cells:
    cells = defaultdict(list)
    for entry in plan.entries:
        cells[entry.experiment, entry.sampler].append(entry.cell)
    return cells


def _along_axes(
    plan: Plan, cells: Cells, costs: pd.DataFrame, members: list[Member]
) -> Iterator[tuple[Any, Exponent, Law]]:
    """A theorem applies to a family only if it does at every value."""
    setups: dict[Any, Setup] = {}
    for family in families(members):
        name = family[0].family_experiment, family[0].family_sampler, family[0].axis
        setups[name] = _setup(plan, [c for m in family for c in cells[m.experiment, m.sampler]])
    key: Any
    for key, own in costs.groupby(_FAMILY, sort=False):
        experiment, _, sampler, metric, axis = key
        law = cost_law(own, axis)
        yield key[:-1], swept_exponent(own, law, setups[experiment, sampler, axis], metric), law


def _rates(
    plan: Plan, cells: Cells, limits: pd.DataFrame, costs: pd.DataFrame
) -> Iterator[tuple[Any, Exponent]]:
    rivals = {
        e.experiment: e.sampler for e in plan.entries[::-1] if e.cell.sampler_kind == MLD.kind
    }
    limits_by: dict[Any, pd.DataFrame] = dict(iter(limits.groupby(KEYS, sort=False)))
    costs_by: dict[Any, pd.DataFrame] = dict(iter(costs.groupby(KEYS, sort=False)))
    for key, own in costs_by.items():
        experiment, target, sampler, metric = key
        rival = costs_by.get((experiment, target, rivals.get(experiment), metric))
        for row in exponents(limits_by[key], own, _setup(plan, cells[experiment, sampler]), metric):
            if not (rival is None or rival is own or row.quantity is Quantity.BIAS_VS_STEP):
                against = duel(own, rival)
                note = "; ".join(filter(None, [row.note, against.remark]))
                row = replace(row, cost_vs_mld=against.ratio, note=note)
            yield key, row


def _setup(plan: Plan, family: list[Cell]) -> Setup:
    first, samplers = family[0], [(cell.sampler(1.0), cell.origin) for cell in family]
    starts = (
        c.target.default_start_words if c.start is None else describe(c.start) for c in family
    )
    return Setup(
        first.sampler_kind,
        frozenset.intersection(*(declared(*pair) for pair in samplers)),
        "; ".join(dict.fromkeys(starts)),
        plan.study.published,
        lambda record: (text for pair in samplers for text in caveats(record, *pair)),
    )


def escape_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put ' before each text that a spreadsheet would run, or that starts with ' itself."""
    return table.replace(r"^([=+\-@\t\r'])", r"'\1", regex=True)


def _write(table: pd.DataFrame, path: Path) -> None:
    words = table.columns.intersection(_TEXT)
    table[words] = escape_formulas(table[words].astype("string"))
    # Counts stay whole, and settings keep every digit, so that rows can be joined on them.
    for column in table.columns.intersection(_COUNTS):
        table[column] = table[column].map("{:.0f}".format, na_action="ignore")
    for column in table.columns.intersection(["step_size", "epsilon"]):
        table[column] = table[column].map(repr, na_action="ignore")
    write_text(path, table.to_csv(index=False, float_format="%.8g", lineterminator="\n"))


def read_table(path: Path) -> pd.DataFrame:
    """A table as it was before it was written. An empty text is "", and an empty number NaN."""
    words = WORDS if path.stem == "laws" else WORDS - {"formula"}  # elsewhere, a formula's value
    # Without keep_default_na, a sampler labelled NA or null would lose its name.
    table = pd.read_csv(path, dtype=dict.fromkeys(words, str), keep_default_na=False, na_values="")
    for column in table.columns.intersection([*words]):
        table[column] = table[column].fillna("").str.removeprefix("'")
    return table
