"""The answer, its table and picture, and the printed summary, on made-up tables."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_report_tables import fail, stored, study, write_tables

from mld.distances import METRICS
from mld.measurements import Reason
from mld.report import names
from mld.report.chapter import Agreement, Chapter, Passage
from mld.report.figures import overview
from mld.report.summary import summary
from mld.report.tables.duels import factor
from mld.report.tables.findings import Findings
from mld.report.tables.rates import pivot
from mld.report.tables.table import plain
from mld.report.tables.tightness import claims, tightness
from mld.samplers import SAMPLERS
from mld.study.tables import COLUMNS, Tables
from mld.targets import TARGETS

CLASSES = {
    "steep": "convex strongly_convex",
    "flat": "convex",
    "simplex": "convex strongly_convex dirichlet",
}


def costing(factors, experiment="box", properties="convex", kinds=None):
    """Samplers that cost these multiples of MLD's iterations."""
    tables = study(["mld", *factors], dims=(2, 8, 32), experiment=experiment)
    costs, rates = tables["complexity"], tables["rates"]
    costs["iterations"] *= costs.sampler.map(factors).fillna(1)
    rates["properties"], rates["kind"] = properties, rates.kind.replace(kinds or {})
    return tables


def joined(parts):
    return {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in COLUMNS}


def found(tables, folder):
    return Findings(Tables(**stored(tables, folder)))


def cells(table):
    return [[plain(cell.text) for cell in row] for row in table.cells]


def test_the_answer_holds_mld_against_the_cheapest_baseline_on_each_target(tmp_path):
    parts = [
        costing({"projected": 340, "myula": 20, "reflected": 0.008}, "a"),
        costing({"projected": 3000, "myula": 9000, "reflected": 1.1}, "b"),
        costing({"projected": 0.5, "myula": 4}, "c"),
        costing({"projected": 0.9, "myula": 4}, "d"),
    ]
    assert found(joined(parts), tmp_path).answer == [
        "To reach a given total variation distance (TV), Mirrored Langevin Dynamics (MLD) needs "
        "20 to 3,000 times fewer iterations than the better of projected and proximal Langevin on "
        "the targets a and b.",
        "It needs about as many on the target d and 2 times more on the target c.",
        "MLD loses to reflected Langevin on 1 of 2 targets.",
        "Of 42 measured exponents with a published bound, 42 are better than it and none is worse.",
    ]


def test_a_target_counts_even_if_no_baseline_reaches_an_accuracy(tmp_path):
    parts = [costing({"projected": 9}, name) for name in "abcde"]
    fail(parts[-1], "projected", "not_reached")
    first, second, _ = found(joined(parts), tmp_path).answer
    assert first.endswith("9 times fewer iterations than projected Langevin on 4 of 5 targets.")
    assert second == (
        "On the target e, MLD reaches accuracies that are beyond the budget of projected Langevin."
    )


@pytest.mark.parametrize(
    ("kinds", "last"), [("reflected mala", "Metropolis"), ("reflected mala mla mamla", "2 other")]
)
def test_each_sampler_that_beats_mld_reads_as_a_winner(tmp_path, kinds, last):
    sentence = found(costing(dict.fromkeys(kinds.split(), 0.1)), tmp_path).answer[0]
    assert "loses to reflected Langevin on the target box" in sentence
    assert f" and to {last}" in sentence


@pytest.mark.parametrize("status", ["not_reached", "diverged"])
def test_the_answer_says_where_mld_fails_and_a_rival_does_not(tmp_path, status):
    parts = [costing({"projected": 9, "reflected": 3}, name) for name in "ab"]
    fail(parts[-1], "mld", status)
    first, second, _ = found(joined(parts), tmp_path).answer
    assert first.endswith("than projected Langevin on the target a.")
    assert second.endswith(
        "misses accuracies that are reached by projected on b and reflected on b."
    )


def test_a_users_sampler_is_answered_for_first(tmp_path):
    parts = [costing({"{Mine}": 1 / 120, "projected": 3}, "a"), costing({"{Mine}": 5}, "b")]
    first, second, _ = found(joined(parts), tmp_path).answer
    assert first.endswith(
        "{Mine} needs 120 times fewer iterations than Mirrored Langevin Dynamics (MLD) on the "
        "target a and 5 times more iterations than MLD on the target b."
    )
    assert second == "MLD needs 3 times fewer iterations than projected Langevin on the target a."


def test_without_mld_the_answer_is_the_ranking(tmp_path):
    first, _ = found(study(["ula"]), tmp_path).answer
    assert "ula needs 8,000,000 iterations on box, for an accuracy of 0.001 in dimension 8" in first
    first, _ = found(study(["ula", "twin"]), tmp_path).answer
    assert "ula and twin need 8,000,000 iterations on box" in first
    first, _ = found(fail(study(["ula"]), "ula", "not_reached"), tmp_path).answer
    assert first.endswith("no sampler's cost could be measured.")


@settings(derandomize=True, max_examples=50)
@given(st.floats(1e-12, 1e12))
def test_a_factor_is_never_below_one_and_keeps_two_digits(ratio):
    shown = float(factor(ratio).replace(",", ""))
    assert shown >= 1
    assert shown == pytest.approx(max(ratio, 1 / ratio), rel=0.05)


def test_a_comparison_names_a_reversal(tmp_path):
    tables = costing({"other": 16})
    costs = tables["complexity"]
    costs.loc[(costs.sampler == "other") & (costs.dim == 32), "iterations"] /= 64
    [[*_, cell]] = found(tables, tmp_path).details[0].cells
    assert cell.text == "4 times more"
    assert cell.note == "6 compared, at d = 2 to 32; the reverse in 2, at d = 32"


def test_a_comparison_uses_no_rejected_point_and_claims_nothing_from_one(tmp_path):
    tables = costing({"projected": 3900})
    costs, own = tables["complexity"], tables["complexity"].sampler == "projected"
    costs.loc[own & ((costs.dim == 8) | (costs.epsilon == 0.001)), "left_out"] = Reason.AT_EDGE
    costs.loc[own & (costs.dim == 32), ["status", "left_out"]] = "not_reached", "not reached"
    findings = found(tables, tmp_path)
    [[*_, cell]] = findings.details[0].cells
    assert cell.text == "too little data"
    assert cell.note == "1 compared, at d = 2; MLD alone reached 2 more"
    assert "times" not in " ".join(findings.answer)


def test_a_rival_too_fast_for_a_fit_still_counts(tmp_path):
    tables = costing({"reflected": 1})
    costs = tables["complexity"]
    costs.loc[costs.sampler != "mld", ["iterations", "left_out"]] = 2, Reason.FEW_ITERATIONS
    assert "loses to reflected Langevin on the target box." in found(tables, tmp_path).answer[0]


def test_what_is_above_its_bound_or_missing_is_named(tmp_path):
    tables = fail(study(["mld", "scir"]), "scir", "unsupported")
    tables["rates"].loc[1, "verdict"] = "slower_than_bound"
    findings = found(tables, tmp_path)
    assert findings.answer[-1].endswith("2 are better than it and 1 is worse.")
    remarks = " ".join(findings.remarks)
    assert "mld on box has the TV exponent 1.75 in 1/ε against 4 (A & B)" in remarks
    assert "does not suit the target: scir on box" in remarks
    assert "unresolved" not in remarks
    mld, scir = (row[2] for row in findings.headline.cells)
    assert (mld.note, scir.text) == ("worse than its bound", "not run")
    assert cells(findings.details[-1])[0][4] == "exceeded"


def test_a_sharper_bound_that_is_exceeded_counts_as_worse(tmp_path):
    tables = study()
    columns = ["sharper", "sharper_source", "sharper_verdict"]
    tables["rates"] = tables["rates"].astype(dict.fromkeys(columns, object))
    tables["rates"].loc[2, columns] = 1, "C", "slower_than_bound"
    assert found(tables, tmp_path).answer[-1].endswith("2 are better than it and 1 is worse.")


def large_study():
    factors = {"reflected": 1, "projected": 340, "myula": 770, "tuned": 140, "mala": 2}
    parts = [costing(factors, *each, {"tuned": "myula"}) for each in CLASSES.items()]
    vague = fail(costing(factors, "vague", "convex", {"tuned": "myula"}), "mld", "not_reached")
    tables = joined([vague, *parts])
    rates = tables["rates"]
    of_dim = rates.quantity == "iterations_vs_dim"
    rates.loc[of_dim & rates.exponent.notna(), "exponent"] = 1.72
    rates.loc[of_dim, ["published", "judged_against"]] = 1, 3
    rates.loc[rates.experiment == "simplex", "method"] = "lower_bound"
    return tables


def test_a_large_study_shows_three_samplers_at_their_best_on_three_classes(tmp_path):
    table = found(large_study(), tmp_path).headline
    assert cells(table) == [
        [target, sampler, f"d^1.72/ε^1.75{mark}", "d/ε^4", "d^3/ε^4", against]
        for target, mark in [("strongly log-concave", ""), ("log-concave", ""), ("Dirichlet", " *")]
        for sampler, against in [
            ("MLD", ""),
            ("projected", "340 times more"),
            ("proximal", "140 times more"),
        ]
    ]
    assert "The targets are steep, flat and simplex." in table.caption
    assert "labelled tuned." in table.caption


def test_a_baselines_cheapest_form_is_shown_even_if_less_resolved(tmp_path):
    tables = large_study()
    rates = tables["rates"]
    vague = (rates.sampler == "tuned") & (rates.quantity == "iterations_vs_dim")
    rates.loc[vague, ["exponent", "verdict"]] = np.nan, "unresolved"
    assert cells(found(tables, tmp_path).headline)[2][-1] == "140 times more"


def test_a_sampler_too_fast_for_an_exponent_is_not_called_unresolved(tmp_path):
    tables = costing({"billiard": 0.1})
    rates = tables["rates"]
    own = rates.sampler == "billiard"
    rates.loc[own, ["exponent", "verdict"]] = np.nan, "no_detectable_bias"
    rates.loc[own & (rates.quantity == "iterations_vs_dim"), "verdict"] = "under_ten_iterations"
    assert cells(found(tables, tmp_path).headline)[1][2] == "under ten iterations"


def test_the_answer_says_when_bounds_are_taken_in_full(tmp_path):
    assert "a published bound, taken in full, " in found(large_study(), tmp_path).answer[-1]


def test_an_exponent_of_a_swept_option_links_to_no_other_fit(tmp_path):
    [[*_, rate]] = pivot(Tables(**stored(study(), tmp_path)))
    table = tightness(claims([rate, replace(rate, axis="condition_number")]))
    assert [row[3].fit for row in table.cells] == [rate.index, None]


def test_the_overview_draws_the_headlines_numbers(tmp_path):
    page = overview.draw(Tables(**stored(large_study(), tmp_path)))
    dim, epsilon, ratio = page.figure.axes
    for axes, measured, published in ((dim, 1.72, 1), (epsilon, 1.75, 4)):
        points = {marker: [] for marker in "oD"}
        for line in axes.lines:
            points.get(line.get_marker(), []).append(np.median(line.get_xdata()))
        assert points == {"o": [measured] * 9, "D": [published] * 9}
    assert [line.get_xdata()[1] for line in ratio.lines[:6]] == pytest.approx([340, 140] * 3)


def test_a_users_sampler_is_never_crowded_out(tmp_path):
    crowd = dict.fromkeys([kind for kind in SAMPLERS if kind != "mld"], 2)
    table = found(fail(costing(crowd | {"Mine": 3}), "Mine", "not_reached"), tmp_path).headline
    assert cells(table)[-1][1:3] == ["Mine", "unresolved"]
    assert "These are 12 of the study's 20 rows." in table.caption


def chapter(passages):
    each = Passage("A paper", Agreement.AGREES, "Its figure is repeated.", [], None)
    return Chapter("Papers", "All agree.", [each] * passages)


@pytest.mark.parametrize("length", [1, 150])
@pytest.mark.parametrize("passages", [0, 40])
def test_the_summary_leads_with_the_answer_and_has_at_most_30_lines(tmp_path, length, passages):
    own = {f"{'Z' * length}{index}": 3 for index in range(4)}
    write_tables(joined([costing(own, f"{'Q' * length}{index}") for index in range(4)]), tmp_path)
    lines = summary(tmp_path, tmp_path / "f", tmp_path.iterdir(), [chapter(passages)]).splitlines()
    assert lines[0].startswith("To reach a given total variation distance")
    assert len(lines) <= 30
    assert max(map(len, lines[:-1])) < 100
    assert str(tmp_path / "report.html") in lines[-1]
    assert str(tmp_path / "f") in lines[-1]


def test_the_summary_of_a_study_without_experiments_has_each_verdict(tmp_path):
    text = summary(tmp_path, tmp_path, [], [chapter(1)])
    assert text.startswith("All agree.\n\n- A paper: agrees. Its figure is repeated.\n")


def test_the_summary_does_not_import_matplotlib():
    code = "import sys, mld.report.summary; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_built_in_name_is_explained():
    assert set(names.SAMPLER_TERMS) == {*SAMPLERS, "draws"}
    assert (set(names.TARGET_TERMS), set(names.METRIC_TERMS)) == (set(TARGETS), set(METRICS))


def test_a_label_is_explained_with_its_settings():
    samplers = [
        {"kind": "mld", "mirror": "brenier", "label": "oracle"},
        {"kind": "myula", "label": "tuned"},
        {"kind": "mine.py:Mine", "gain": 2.0},
    ]
    target = {"kind": "dirichlet", "alpha": 2, "counts": list(range(99))}
    own = {"target": target, "samplers": samplers, "search": {"tuned.smoothing": [1, 2]}}
    explained = names.sampler_names({"experiments": {"a": own}})
    assert "turns the target into a Gaussian" in explained["oracle"]
    assert explained["tuned"].startswith("Proximal Langevin: ")
    assert explained["tuned"].endswith("smoothing is the best of 1, 2.")
    assert explained["Mine"] == "The study's own sampler, Mine. With gain = 2."
    targets = names.target_names({"experiments": {"a": own}})
    assert targets == {"a": "A Dirichlet on the simplex. With alpha = 2."}
