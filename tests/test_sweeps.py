"""Numeric axes of a sweep: their exponents, laws, columns and figures."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mld
from mld.distances import Method, Status
from mld.measurements import Cost, Limit, Measurements, Point
from mld.report.files import figure_stem, figure_stems
from mld.report.summary import summary
from mld.study.cache import measure
from mld.study.plan import Plan
from mld.study.provenance import FORMAT, Provenance
from mld.study.schema import Study
from mld.study.tables import build_tables, plan_members

KAPPAS = {"target.condition_number": [4, 16, 64]}


def planned(sweep, **experiment):
    given = {"target": "gaussian", "samplers": "ula", "metrics": "tv", "dims": [2, 8, 32]}
    return Plan(Study(name="a", experiments={"a": given | experiment | {"sweep": sweep}}))


def stored(plan, read, folder):
    tables = build_tables(plan, read)
    tables.write(folder)
    rows = {name: len(table) for name, table in vars(tables).items()}
    study = plan.study.model_dump(mode="json", exclude_none=True)
    Provenance(format=FORMAT, seed=0, versions={}, study=study, rows=rows).write(folder)
    return mld.load(folder)


def invented(factor, noise=0.0, seed=0):
    """Cells whose relaxation is 10 · factor(cell, ε) · √d/ε. Past 1e9, nothing is reached."""
    random = np.random.default_rng(seed)

    def read(cell):
        known = {"metric": "tv", "method": Method.LOWER_BOUND if noise else Method.EXACT}
        point = known | {"status": Status.OK, "step_size": 0.01, "value": 0.01, "floor": 0}
        costs = []
        for epsilon in (0.1, 0.03, 0.01):
            each = 10 * factor(cell, epsilon) * math.sqrt(cell.dim) / epsilon
            each *= np.exp(noise * random.standard_normal(101 if noise else 1))
            own = {"iterations": 3 * each[0], "replicates": tuple(3 * each), "lattice": 1.1}
            own |= {"relaxation": each[0], "relaxation_replicates": tuple(each)}
            own = own | {"status": Status.OK} if each[0] < 1e9 else {"status": Status.NOT_REACHED}
            costs.append(Cost(**known, **own, epsilon=epsilon, step_size=0.01))
        limits = [Limit(**point, replicates=(0.01,))]
        return Measurements([Point(**point, iteration=1)], limits, costs)

    return read


def kappa(cell):
    return cell.target.condition_number


def along(table):
    return table[table.axis != ""]


def test_ula_pays_kappa_in_tv_and_its_root_in_a_fine_w2(tmp_path):
    # A narrow coordinate's variance is off by the share bκ/2, which TV sees. W2 sees its
    # deviation, off by b√κ/4. The wide one relaxes in 1/b iterations.
    plan = planned(KAPPAS, dims=2, metrics=["tv", "w2"], accuracies=[0.004, 0.002])
    made = [own for entry in plan.entries for _, own in measure([entry.cell])]
    results = stored(plan, lambda cell: made.pop(0), tmp_path)
    rates, laws = along(results.rates), along(results.laws)
    assert set(rates.quantity) == {"iterations_vs_condition_number"}
    assert dict(zip(rates.metric, rates.exponent, strict=True)) == pytest.approx(
        {"tv": 1, "w2": 0.5}, abs=0.07
    )
    assert list(laws.k) == pytest.approx(list(rates.exponent))
    assert set(laws.prediction) == {"holds"}
    tv = rates.set_index("metric").loc["tv"]
    assert (tv.published, tv.sharper, tv.sharper_verdict) == (2, 1, "matches")
    assert tv.sharper_caveats.startswith("iterate")


@pytest.mark.parametrize("seed", range(3))
def test_any_power_is_recovered_whatever_is_not_reached(tmp_path, seed):
    power = np.random.default_rng(seed).uniform(-1, 2)
    plan = planned({"target.condition_number": [2, 5, 30, 100]})

    def factor(cell, epsilon):
        return math.inf if kappa(cell) * cell.dim > 500 else 200 * kappa(cell) ** power

    results = stored(plan, invented(factor), tmp_path)
    [rate], [law] = (along(table).itertuples() for table in (results.rates, results.laws))
    assert (rate.exponent, rate.raw_exponent, law.k, law.a, law.p) == pytest.approx(
        (power, power, power, 0.5, 1)
    )
    assert (rate.experiment, rate.axis_range, rate.points) == ("a", "2 to 100", 27)
    assert law.held_out_error < 1e-6


def test_sampled_intervals_cover_the_power():
    plan = planned(KAPPAS)
    read = invented(lambda cell, epsilon: kappa(cell), noise=0.1)
    rates = pd.concat(along(build_tables(plan, read).rates) for _ in range(8))
    assert ((rates.low < 1) & (rates.high > 1)).sum() >= 7
    assert (rates.high - rates.low).between(0.03, 0.25).all()


def test_one_dimension_has_no_condition_number():
    read = invented(lambda cell, epsilon: kappa(cell) if cell.dim > 1 else 1)
    [rate] = along(build_tables(planned(KAPPAS, dims=[1, 4]), read).rates).itertuples()
    assert (rate.exponent, rate.dim_range) == (pytest.approx(1), "4 to 4")
    [rate] = along(build_tables(planned(KAPPAS, dims=1), read).rates).itertuples()
    assert rate.verdict == "unresolved"
    assert "no second coordinate" in rate.note


def test_an_interval_covers_powers_that_differ_by_accuracy():
    read = invented(lambda cell, epsilon: kappa(cell) ** (1 if epsilon > 0.05 else 0.85))
    [rate] = along(build_tables(planned(KAPPAS), read).rates).itertuples()
    assert (rate.low, rate.exponent) == pytest.approx((0.85, 0.9))


def test_a_law_that_misses_the_largest_value_gives_no_exponent():
    read = invented(lambda cell, epsilon: max(kappa(cell), 40))
    [rate] = along(build_tables(planned(KAPPAS), read).rates).itertuples()
    assert math.isnan(rate.exponent)
    assert "misses held-out costs by 38%" in rate.note


def test_each_axis_has_its_column_and_is_fitted_with_the_others_fixed(tmp_path):
    sweep = {"target.a": [2, 3, 5], "target.b": [2, 4], "myula.smoothing_ratio": [1, 2, 4]}
    plan = planned(sweep, target="beta", samplers=["myula", "mld"], dims=2)

    def factor(cell, epsilon):
        return 9 * cell.target.a**cell.target.b / cell.sampler_options.get("smoothing_ratio", 1)

    results = stored(plan, invented(factor), tmp_path)
    for table in (results.curves, results.bias, results.complexity, results.ranking):
        row = table.set_index(["experiment", "sampler"]).sort_index()
        row = row.loc[[("a [a=3, b=4]", "myula [smoothing_ratio=2]")]].iloc[0]
        assert (row.target_a, row.b, row.smoothing_ratio) == (3, 4, 2)
        assert table.smoothing_ratio[table.sampler == "mld"].isna().all()
    rates = along(results.rates)
    in_a, in_ratio = rates[rates.axis == "target_a"], rates[rates.axis == "smoothing_ratio"]
    assert (len(rates), len(in_a), set(in_a.experiment)) == (14, 8, {"a [b=2]", "a [b=4]"})
    assert list(in_a.exponent) == pytest.approx(list(in_a.b))
    assert list(in_ratio.exponent) == pytest.approx([-1] * 6)
    assert set(in_ratio.sampler) == {"myula"}
    assert list(results.stems()) == figure_stems(plan.experiments, plan_members(plan))


def test_two_values_or_words_stay_apart():
    for sweep in ({"target.scale": [1, 2]}, {"mld.mirror": ["entropic", "brenier"]}):
        plan = planned(sweep, samplers="mld")
        assert along(build_tables(plan, invented(lambda cell, epsilon: 1)).rates).empty
        assert figure_stems(plan.experiments, plan_members(plan)) == figure_stems(plan.experiments)


def test_eight_values_make_one_figure_and_every_document_has_the_exponent(tmp_path):
    plan = planned({"target.condition_number": [2**k for k in range(1, 9)]})
    results = stored(plan, invented(lambda cell, epsilon: kappa(cell) ** 0.75), tmp_path / "a")
    results.draw(tmp_path / "figures")
    results.write_documents(results.folder, tmp_path / "figures")
    files = {path.name for path in (tmp_path / "figures").iterdir()}
    assert len(files) == 20
    assert {
        "a.cost-condition_number.png",
        f"{figure_stem(plan.experiments[0], 'bias')}.pdf",
    } < files
    texts = [
        (results.folder / name).read_text() for name in ("rates.md", "rates.tex", "report.html")
    ]
    for text in [*texts, summary(results.folder, tmp_path, [results.folder / "rates.csv"])]:
        assert "0.75" in text
        assert "condition_number" in text.replace("\\", "").replace("condition_number=", "")

    ax = results.plot("cost-condition_number", dims=8, accuracies=0.1, ax=Figure().subplots())
    [points] = (line.get_xydata() for line in ax.lines if line.get_gid() == "fitted")
    np.testing.assert_allclose(
        points, [(2**k, 300 * 8**0.5 * 2 ** (0.75 * k)) for k in range(1, 9)], atol=0.5
    )
    assert r"\kappa^{0.75}" in ax.get_legend().get_texts()[0].get_text()
    assert results.plot("bias", experiment="a [condition_number=256]", ax=Figure().subplots()).lines

    other = stored(plan, invented(lambda cell, epsilon: kappa(cell)), tmp_path / "b")
    [row] = mld.compare(results, other).exponents.itertuples()
    assert (row.quantity, row.before, row.after) == ("iterations_vs_condition_number", 0.75, 1)


def test_values_that_are_not_positive_are_drawn_and_not_fitted(tmp_path):
    plan = planned({"target.mean": [-1, 0, 1, 2, 4]})
    results = stored(plan, invented(lambda cell, _: abs(cell.target.mean) or 7), tmp_path)
    assert along(results.rates).exponent.item() == pytest.approx(1)
    ax = results.plot("cost-mean", ax=Figure().subplots())
    [hollow] = (line.get_xdata() for line in ax.lines if line.get_gid() == "left_out")
    assert (list(hollow), ax.get_xscale()) == ([-1, 0], "linear")
    results.draw(tmp_path, ["a.cost-mean"])
    assert (tmp_path / "a.cost-mean.png").exists()


def test_a_sweep_in_format_1_keeps_every_row_and_figure(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "data" / "format-1", tmp_path / "old")
    plain, record = mld.load(folder), json.loads((folder / "study.json").read_text())
    for path in folder.glob("*.csv"):
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        copies = (rows.assign(experiment=rows.experiment + f" [scale={s}]") for s in (1, 2, 4))
        pd.concat(copies).to_csv(path, index=False)
    for experiment in record["study"]["experiments"].values():
        experiment["sweep"] = {"target.scale": [1, 2, 4]}
    (folder / "study.json").write_text(json.dumps(record))
    results = mld.load(folder)
    assert len(results.rates) == 3 * len(plain.rates)
    assert results.stems() == dict.fromkeys(figure_stems(results.rates.experiment.unique()), True)
    last = results.rates.experiment.iloc[-1]
    assert results.plot("distance", experiment=last, ax=Figure().subplots()).lines
