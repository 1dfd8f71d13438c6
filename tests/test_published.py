"""Which published rate judges which run. No test asserts a detail that is marked unconfirmed."""

import re

import numpy as np
import pytest

import mld
from mld.rates import Quantity
from mld.rates.fit import Slope
from mld.rates.published import BIBLIOGRAPHY, Bound, Record, bounds, judge, records, swept
from mld.rates.published_caveats import caveats, declared
from mld.report.tables.findings import Findings
from mld.samplers import make_sampler
from mld.study.cache import Store
from mld.study.plan import Plan
from mld.study.tables import Tables, build_tables, read_table

BOX = mld.TruncatedGaussian(3, mean=0.3, scale=0.5)
UNIFORM, GAUSSIAN = mld.UniformBox(3), mld.Gaussian(3)
SPARSE, FLAT, PEAKED = (mld.Dirichlet([alpha] * 4) for alpha in (0.5, 1, 4))


def judged(kind, target, metric, **options):
    """The exponents of the dimension and of 1/ε that a run is judged against."""
    properties = declared(make_sampler(kind, target, 0.1, **options), target)
    found = (
        bounds(kind, properties, metric, Quantity(f"iterations_vs_{x}")) for x in ("dim", "epsilon")
    )
    return [each[0].judged_against for each in found if each]


@pytest.mark.parametrize(
    ("kind", "target", "metric", "expected"),
    [
        ("ula", GAUSSIAN, "w2", [1, 2]),
        ("ula", GAUSSIAN, "kl", [1, 1]),
        ("ula", mld.Logistic(3), "w2", []),
        ("ula", mld.Logistic(3), "tv", [1 + 1, 4]),
        ("myula", BOX, "tv", [5 + 2, 6]),
        ("myula", FLAT, "tv", [5 + 4, 6]),
        ("myula", BOX, "w2", []),
        ("myula", SPARSE, "tv", []),
        ("projected", UNIFORM, "tv", [7 + 3, 8]),
        ("projected", BOX, "tv", [12 + 9, 12]),
        ("projected", SPARSE, "tv", []),
        ("mld", SPARSE, "tv", [1 + 2, 4]),
        ("mld", UNIFORM, "tv", [1 + 1, 4]),
        ("mld", BOX, "tv", []),
        ("mamla", PEAKED, "tv", [3, 0]),
        ("mamla", FLAT, "tv", [3 + 1, 0]),
        ("mamla", mld.UniformBall(3), "tv", [3, 0]),
        ("mamla", BOX, "tv", []),
        ("dikin", UNIFORM, "tv", [1 + 1, 0]),
        ("dikin", UNIFORM, "w2", []),
        ("dikin", mld.UniformBall(3), "tv", []),
        ("hit_and_run", UNIFORM, "tv", []),
        ("baoab", GAUSSIAN, "w2", []),
        ("midpoint", GAUSSIAN, "w2", [0.5, 1]),
        ("midpoint", GAUSSIAN, "tv", []),
        ("midpoint", BOX, "w2", []),
        ("hmc", GAUSSIAN, "tv", [0.25, 0]),
        ("hmc", mld.Logistic(3), "tv", []),
        ("mla", BOX, "w2", []),
    ],
)
def test_a_record_applies_only_where_its_assumptions_hold(kind, target, metric, expected):
    assert judged(kind, target, metric) == expected


def test_the_strongly_log_concave_rate_belongs_to_the_brenier_map():
    assert judged("mld", BOX, "w2", mirror="brenier") == [1, 2]
    assert judged("mld", BOX, "w2") == []


def powers(kind, target, quantity, start=None, side="upper", metric="tv", **options):
    start = target if start is None else target.start(start)
    properties = declared(make_sampler(kind, target, 0.1, **options), start)
    found = bounds(kind, properties, metric, quantity, side=side)
    return [round(bound.judged_against, 2) for bound in found]


def test_malas_bounds_follow_its_start_and_the_targets_shape():
    dim, narrow = Quantity.ITERATIONS_VS_DIM, mld.Gaussian(4, condition_number=9)
    assert min(powers("mala", GAUSSIAN, dim)) == 0.33
    assert min(powers("mala", narrow, dim)) == 0.5
    assert powers("mala", GAUSSIAN, dim, side="lower") == [0.33, 0.5]
    assert powers("mala", narrow, dim, side="lower") == [0.5]
    assert powers("mala", GAUSSIAN, dim, start=0.0) == [1]
    assert powers("mala", GAUSSIAN, dim, start=0.0, side="lower") == []


def test_only_the_targets_own_condition_number_is_judged():
    kappa = swept("condition_number")
    assert powers("ula", GAUSSIAN, kappa) == [2, 1]
    assert powers("ula", GAUSSIAN, swept("scale")) == []
    assert powers("midpoint", GAUSSIAN, kappa, metric="w2") == [1.33]
    assert powers("midpoint", BOX, kappa, metric="w2", mirror="brenier") == []


@pytest.mark.parametrize(
    ("quantity", "side", "measured", "verdict"),
    [
        (Quantity.BIAS_VS_STEP, "upper", 2, "faster_than_bound"),
        (Quantity.BIAS_VS_STEP, "upper", 0.5, "slower_than_bound"),
        (Quantity.BIAS_VS_STEP, "upper", 1.05, "matches"),
        (Quantity.BIAS_VS_STEP, "lower", 2, "easier_than_worst_case"),
        (Quantity.ITERATIONS_VS_DIM, "lower", 0.5, "easier_than_worst_case"),
        (Quantity.ITERATIONS_VS_DIM, "lower", 2, "above_lower_bound"),
    ],
)
def test_verdicts_on_orders_of_bias_and_on_lower_bounds(quantity, side, measured, verdict):
    record = Record(samplers="ula", bias={"tv": 1}, bound=side, source="x")
    slope = Slope(measured, measured - 0.02, measured + 0.02)
    assert judge(slope, Bound(record, 1, 1), quantity) == verdict


def test_every_shipped_record_is_cited():
    keys = set(re.findall(r"@\w+\{(\w+),", BIBLIOGRAPHY.read_text(encoding="utf-8")))
    assert all(record.cite and set(record.cite) <= keys for record in records())


@pytest.mark.parametrize(
    ("needs", "options", "start", "flagged"),
    [
        ({}, {}, 0.5, []),
        ({"iterate": "uniform"}, {}, 0.5, ["iterate"]),
        ({"iterate": "uniform"}, {"iterate": "uniform"}, 0.5, []),
        ({"start": "minimiser"}, {}, 0.5, ["start"]),
        ({"start": "minimiser"}, {}, 0.3, []),
        ({"start": "minimiser"}, {}, UNIFORM, ["start"]),
        ({"start": "warm"}, {}, 0.3, ["start"]),
        ({"smoothing": "ε²"}, {"decay": 0.5}, 0.5, ["smoothing", "schedule"]),
        ({"schedule": "decreasing"}, {"decay": 0.5}, 0.5, []),
        ({"options": {"smoothing_ratio": 3}}, {"smoothing_ratio": 3}, 0.5, []),
        ({"options": {"smoothing_ratio": 3}, "differs": "x"}, {}, 0.5, ["option", "differs"]),
        ({"confirmed": "unconfirmed"}, {}, 0.5, ["unconfirmed"]),
    ],
)
def test_caveats(needs, options, start, flagged):
    given = {"samplers": "myula", "epsilon": {"tv": 1}, "source": "x", "confirmed": "paper"}
    sampler = make_sampler("myula", BOX, 0.1, **options)
    found = caveats(Record(**given | needs), sampler, BOX.start(start))
    assert [text.split(":")[0] for text in found] == flagged


def plan(folder, record):
    path = folder / "mine.yaml"
    path.write_text(
        "experiments: {a: {target: gaussian, samplers: ula, dims: [1, 8, 64], metrics: [w2, kl]}}\n"
        f"published: [{record}]"
    )
    return Plan.read(path)


def test_a_users_record_is_judged_first_and_sharper_ones_stand_beside(tmp_path):
    study = plan(tmp_path, "{samplers: ula, epsilon: {kl: 0.25}, source: =Me}")
    store = Store(tmp_path / "cells")
    store.fill([entry.cell for entry in study.entries])
    build_tables(study, store.read).write(tmp_path)
    rates = read_table(tmp_path / "rates.csv").set_index(["metric", "quantity"])
    own, w2 = (rates.loc[metric, "iterations_vs_epsilon"] for metric in ("kl", "w2"))
    assert (own.published, own.source, own.verdict) == (0.25, "=Me", "slower_than_bound")
    assert own.caveats.startswith("unconfirmed")
    assert np.isnan(own.sharper)
    assert "'=Me" in (tmp_path / "rates.csv").read_text(encoding="utf-8")
    assert rates.loc["kl", "iterations_vs_dim"].published == 1
    assert (w2.published, w2.verdict, w2.caveats) == (2, "faster_than_bound", "")
    assert (w2.sharper, w2.sharper_verdict) == (1, "matches")
    bias = rates.loc["kl", "bias_vs_step"]
    assert (bias.published, bias.verdict) == (1, "faster_than_bound")
    found = Findings(Tables.read(tmp_path))
    [table] = found.details
    judged = {(row[1].text, row[2].text): row[4].text for row in table.cells}
    assert judged["cost against 1/ε, in W2", "1"] == "tight"
    assert judged["cost against 1/ε, in W2", "2"] == "loose by 1.0"
    assert judged["cost against d, in W2", "1"] == "loose by 0.5"
    assert judged["bias against step, in KL", "1"] == "loose by 1.0"
    assert "in 1/ε against 0.25 (=Me)" in found.remarks[0]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("samplers: ulla, epsilon: {tv: 1}", r"published\[0\].samplers.*Did you mean 'ula'"),
        ("samplers: ula, epsilon: {tv: 1}, assumes: convx", "Did you mean 'convex'"),
        ("samplers: ula, epsilon: {tv: 1}, dims: 1", "Did you mean 'dim'"),
        ("samplers: ula, epsilon: {tv: 1}, hidden_dim: {boxes: 1}", "Did you mean 'box'"),
        ("samplers: ula, epsilon: {tv: 1}, cite: 'a} b'", "cite.*citation key"),
        ("samplers: ula, epsilon: {tvd: 1}", "Did you mean 'tv'"),
        ("samplers: ula, epsilon: {tv: -1}", "epsilon.tv: .*0"),
        ("samplers: ula, epsilon: 2", "epsilon: name each exponent's metric"),
        ("samplers: ula, bias: {tv: 1}, dim: 1", "epsilon: this key is required"),
        ("samplers: ula, bias: {tv: 1}, bound: lowr", "Did you mean 'lower'"),
        ("samplers: ula", "epsilon: this key is required"),
    ],
)
def test_a_bad_record_names_its_fault(tmp_path, entries, message):
    with pytest.raises(ValueError, match=message):
        plan(tmp_path, f"{{source: me, {entries}}}")
