"""Made-up tables for the report's tests, and the tests of the sentences drawn from them."""

import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd

from mld.measurements import Reason
from mld.rates import Quantity
from mld.rates.comparison import ranking
from mld.report.chapter import Agreement, Chapter, Passage
from mld.report.summary import summary
from mld.report.tables.findings import findings
from mld.report.tables.markdown import markdown
from mld.report.tables.ranking import standings
from mld.report.tables.rates import pivot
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


def against(factors, folder, change=lambda costs: None):
    """The findings on samplers that cost these multiples of MLD's iterations."""
    tables = study(["mld", *factors], dims=(2, 8, 32))
    costs = tables["complexity"]
    costs["iterations"] *= costs.sampler.map(factors).fillna(1)
    change(costs)
    return " ".join(findings(Tables(**stored(tables, folder))))


def test_findings_say_where_mld_wins_and_loses(tmp_path):
    text = against({"slow": 340.0, "same": 1.1, "fast": 0.25}, tmp_path)
    assert "MLD wins 1, is level (within a factor of 1.2) in 1 and loses 1." in text
    assert "On box, mld beats slow in TV (340× over 6 comparisons at d = 2, 8, 32)." in text
    assert "It is level with same in TV (1.1× over 6" in text
    assert "It loses to fast in TV (0.25× over 6" in text
    assert "No resolved one is above its bound" in text


def test_findings_name_a_reversal(tmp_path):
    def reverse(costs):
        costs.loc[(costs.sampler == "other") & (costs.dim == 32), "iterations"] /= 64

    text = against({"other": 16}, tmp_path, reverse)
    assert "(4× over 6 comparisons at d = 2, 8, 32; reversed in 2, at d = 32)" in text


def test_findings_use_no_rejected_point_and_claim_nothing_from_one(tmp_path):
    def reject(costs):
        own = costs.sampler == "other"
        costs.loc[own & (costs.dim == 8), "left_out"] = Reason.AT_EDGE
        costs.loc[own & (costs.epsilon == 0.001), "left_out"] = Reason.AT_EDGE
        costs.loc[own & (costs.dim == 32), ["status", "left_out"]] = "not_reached", "not reached"

    text = against({"other": 3900}, tmp_path, reject)
    assert "too few comparisons with other in TV (1 at d = 2; MLD alone reaches 2 more)" in text
    assert "×" not in text
    assert "MLD wins 0" in text


def test_a_rival_too_fast_for_a_fit_still_counts(tmp_path):
    def hurry(costs):
        costs.loc[costs.sampler == "other", ["iterations", "left_out"]] = 2, Reason.FEW_ITERATIONS

    assert "mld loses to other" in against({"other": 1}, tmp_path, hurry)


def test_findings_name_what_is_above_its_bound_or_missing(tmp_path):
    tables = fail(study(["mld", "scir"]), "scir", "unsupported")
    tables["rates"].loc[1, "verdict"] = "slower_than_bound"
    text = " ".join(findings(Tables(**stored(tables, tmp_path))))
    assert "mld on box has the TV exponent 1.75! in 1/ε against [4]" in text
    assert "None is above" not in text
    assert "does not suit the target: scir on box" in text
    assert "Unresolved" not in text


def test_a_row_of_the_talk_takes_the_best_resolved_experiment_of_its_class(tmp_path):
    parts = [study(["myula"], ["w2", "tv"], experiment=name) for name in ("vague", "clear", "next")]
    parts[0] = fail(parts[0], "myula", "not_reached")
    tables = {name: pd.concat([part[name] for part in parts]) for name in COLUMNS}
    rates = tables["rates"]
    rates.loc[(rates.metric == "w2").to_numpy(), "published"] = np.nan
    rates.loc[(rates.quantity == "iterations_vs_dim").to_numpy(), "judged_against"] = 6
    strongly, weakly, *_ = talk_tables(rate_table(tables, tmp_path))["Compact domain"]
    assert (strongly.origin, strongly.cells) == ("not in this study", {})
    assert weakly.origin == "myula on clear"
    assert (weakly.cells["w2"].published, weakly.cells["tv"].published) == (None, ("4+2", "4"))
    assert weakly.cells["w2"].measured == ("1.75", "1.75")


def test_standings_rank_each_unit_and_give_reasons(tmp_path):
    tables = study(["few", "quick", "scir"])
    costs = tables["complexity"]
    costs.loc[costs.sampler == "few", ["iterations", "gradients", "seconds"]] = 999_999, 2e7, 0.5
    ranked = stored(fail(tables, "scir", "unsupported"), tmp_path)["ranking"]
    contest = standings(ranked)["box"]["tv"]
    assert contest.goal == "TV ≤ 0.001 in dimension 8"
    places = [(place.rank, place.cost) for place in contest.results["few"]]
    assert places == [(1, "1M"), (2, "20M"), (2, "500 ms")]
    assert contest.results["scir"] == "unsupported: the reason"


def test_a_sampler_that_reaches_nothing_keeps_its_row_in_the_ranking():
    costs = fail(study(["fine", "coarse"]), "coarse", "not_reached")["complexity"]
    ranked = ranking(costs[(costs.sampler == "fine") | (costs.epsilon > 0.005)])
    assert list(zip(ranked.sampler, ranked.epsilon, strict=True)) == [
        ("fine", 0.01),
        ("coarse", 0.01),
    ]


def test_a_rank_at_the_edge_of_the_steps_tried_is_marked(tmp_path):
    tables = study(["edge", "clear"])
    costs = tables["complexity"]
    costs.loc[costs.sampler == "edge", "left_out"] = Reason.AT_EDGE
    tables["ranking"] = ranking(costs)
    results = standings(stored(tables, tmp_path)["ranking"])["box"]["tv"].results
    assert [results[name][0].cost.endswith("?") for name in ("edge", "clear")] == [True, False]


def test_summary_has_a_row_for_each_sampler_and_metric(tmp_path):
    tables = study(["mld", "projected", "ula", "slow"], ["kl"])
    fail(fail(tables, "projected", "infinite"), "ula", "unsupported")
    rates = tables["rates"]
    rates.loc[rates.quantity == "bias_vs_step", "published"] = np.nan
    rates.loc[rates.quantity == "iterations_vs_dim", "judged_against"] = 5
    rates.loc[rates.sampler == "slow", ["method", "verdict"]] = "lower_bound", "slower_than_bound"
    write_tables(tables, tmp_path)
    text = summary(tmp_path, tmp_path / "figures", tmp_path.iterdir())
    assert [" ".join(line.split()) for line in text.splitlines()[2:6]] == [
        "box mld KL 1.75 1.75 [4] 1.75 [4+1]",
        "box projected KL infinite infinite [4] infinite [4+1]",
        "box ula KL unsupported unsupported [4] unsupported [4+1]",
        "box slow KL 1.75*! 1.75*! [4] 1.75*! [4+1]",
    ]
    assert str(tmp_path / "figures") in text
    assert text.endswith(str(tmp_path / "report.html"))


def test_summary_wraps_long_names_and_loses_nothing(tmp_path):
    write_tables(study(["Z" * 120], experiment="Q" * 150), tmp_path)
    table = summary(tmp_path, tmp_path, tmp_path.iterdir()).split("\n\n")[0]
    assert max(map(len, table.splitlines())) < 100
    assert (table.count("Z"), table.count("Q")) == (120, 150)


def test_summary_does_not_import_matplotlib():
    code = "import sys, mld.report.summary; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_summary_of_a_study_without_experiments(tmp_path):
    chapter = Chapter("Topics", "", [Passage("LDA", Agreement.AGREES, "It works.", [], None)])
    assert summary(tmp_path, tmp_path, [], [chapter]).startswith("- LDA: agrees. It works.\n")


def test_an_unresolved_cost_shows_its_slope_and_is_not_taken_for_an_exponent(tmp_path):
    tables = study(["myula"], ["w2"])
    columns = ["exponent", "published", "raw_low", "raw_high", "verdict"]
    tables["rates"].loc[1:, columns] = np.nan, np.nan, 1.5, 2.5, "unresolved"
    table = rate_table(tables, tmp_path)
    assert "| slope 2.00 (1.50, 2.50) unresolved |" in markdown(table)
    assert talk_tables(table)["Compact domain"][1].cells["w2"].measured is None
