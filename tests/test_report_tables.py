"""Made-up tables for the report's tests, and the tests of the sentences drawn from them."""

from itertools import product

import numpy as np
import pandas as pd

from mld.rates import Quantity
from mld.rates.comparison import ranking
from mld.report.tables.exponents import exponent_table
from mld.report.tables.markdown import markdown
from mld.report.tables.rates import pivot
from mld.report.tables.table import plain
from mld.report.tables.talk import talk_tables
from mld.study.tables import COLUMNS, KEYS, Tables, fit_laws

STEPS = (0.1, 0.01, 0.001)
AWKWARD = ("a_b & <c> $5 $6", "_x", "=1+1", r"$\broken{$", "W" * 70)


def study(samplers=("mld",), metrics=("tv",), dims=(2, 8), steps=STEPS, experiment="box"):
    """Tables in which the limit is at dim · step, and accuracy ε costs dim / ε²."""
    rows = {name: [] for name in COLUMNS}
    for sampler, metric in product(samplers, metrics):
        key = {"experiment": experiment, "target": "uniform_box", "sampler": sampler}
        key |= {"metric": metric, "method": "exact", "status": "ok", "settings": "", "w2_unit": 1}
        for dim, step in product(dims, steps):
            point = key | {"dim": dim, "step_size": step, "floor": 0.0, "boundary_mass": 0.0}
            point |= {"left_out": "too large" if step == 0.1 else ""}
            for k in (1, 10, 100):
                value = dim * step + 1 / k**2
                rows["curves"].append(point | {"iteration": k, "value": value})
            rows["bias"].append(point | {"iteration": 100, "value": dim * step})
            costs = dict.fromkeys(["iterations", "gradients"], dim / step**2)
            costs |= {"seconds": 1e-9 * dim / step**2, "relaxation": dim / step**1.75}
            rows["complexity"].append(point | {"epsilon": step} | costs)
        fit = {"exponent": 1.75, "low": 1.7, "high": 1.8, "raw_exponent": 2.0}
        fit |= {"published": 4, "judged_against": 4, "verdict": "faster_than_bound", "start": "0.5"}
        fit |= {"kind": sampler, "properties": "box compact convex smooth", "source": "A & B"}
        fit |= {"citations": "brosse2017"}
        rows["rates"] += [key | fit | {"quantity": quantity} for quantity in Quantity]
    tables = {name: pd.DataFrame(rows[name], columns=KEYS + COLUMNS[name]) for name in COLUMNS}
    return tables | {
        "ranking": ranking(tables["complexity"]),
        "laws": fit_laws(tables["complexity"]),
    }


def fail(tables, sampler, status):
    value = np.inf if status == "infinite" else np.nan
    for name, column in (("curves", "value"), ("bias", "value"), ("complexity", "iterations")):
        own = tables[name].sampler == sampler
        tables[name].loc[own, [column, "status"]] = value, status
        if name != "curves":
            tables[name].loc[own, "left_out"] = status
    own = tables["rates"].sampler == sampler
    tables["rates"].loc[own, ["exponent", "low", "high", "raw_exponent"]] = np.nan
    tables["rates"].loc[own, "verdict"] = "infinite" if status == "infinite" else "unresolved"
    return tables | {"ranking": ranking(tables["complexity"]).assign(note="the reason")}


def write_tables(tables, folder):
    Tables(**tables).write(folder)


def stored(tables, folder):
    write_tables(tables, folder)
    return vars(Tables.read(folder))


def rate_table(tables, folder):
    return pivot(Tables(**stored(tables, folder)))


def test_a_row_of_the_talk_takes_the_best_resolved_experiment_of_its_class(tmp_path):
    parts = [study(["myula"], ["w2", "tv"], experiment=name) for name in ("vague", "clear", "next")]
    parts[0] = fail(parts[0], "myula", "not_reached")
    tables = {name: pd.concat([part[name] for part in parts]) for name in COLUMNS}
    rates = tables["rates"]
    rates.loc[(rates.metric == "w2").to_numpy(), ["published", "source"]] = np.nan, ""
    rates.loc[(rates.quantity == "iterations_vs_dim").to_numpy(), "judged_against"] = 6
    strongly, weakly, *_ = talk_tables(rate_table(tables, tmp_path))["Compact domain"]
    assert (strongly.origin, strongly.cells) == ("not in this study", {})
    assert weakly.origin == "myula on clear"
    assert weakly.cells["w2"].published.text == "none"
    bound = weakly.cells["tv"].published
    assert (plain(bound.text), plain(bound.note)) == ("d^4/ε^4", "in full d^6/ε^4")
    assert plain(weakly.cells["w2"].measured.text) == "d^1.75/ε^1.75"


def test_a_sampler_that_reaches_nothing_keeps_its_row_in_the_ranking():
    costs = fail(study(["fine", "coarse"]), "coarse", "not_reached")["complexity"]
    ranked = ranking(costs[(costs.sampler == "fine") | (costs.epsilon > 0.005)])
    assert list(zip(ranked.sampler, ranked.epsilon, strict=True)) == [
        ("fine", 0.01),
        ("coarse", 0.01),
    ]


def test_an_unresolved_cost_shows_its_slope_and_is_not_taken_for_an_exponent(tmp_path):
    tables = study(["myula"], ["w2"])
    columns = ["exponent", "published", "raw_low", "raw_high", "verdict"]
    tables["rates"].loc[1:, columns] = np.nan, np.nan, 1.5, 2.5, "unresolved"
    table = rate_table(tables, tmp_path)
    text = markdown(exponent_table(table))
    assert "| unresolved; the points have slope 2.00 (1.50, 2.50)" in text
    assert talk_tables(table)["Compact domain"][1].cells["w2"].measured.text == "no exponent"
