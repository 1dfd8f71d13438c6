"""From curves to exponents, on synthetic curves whose answers are known."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mld.engines.crossings import last_crossings, settling_iteration
from mld.rates import published
from mld.rates.exponents import Setup, exponents
from mld.rates.fit import Slope, slope
from mld.rates.laws import cost_law


@settings(derandomize=True, deadline=None)
@given(
    relaxation=st.floats(3, 300),
    bias=st.floats(-0.09, 0.09),
    start=st.floats(0.5, 20),
)
def test_cost_is_the_last_crossing(relaxation, bias, start):
    def distance(k):
        return np.abs(bias + start * np.exp(-k / relaxation))

    ks = np.arange(1, int(30 * relaxation))
    truth = ks[distance(ks) > 0.1][-1] + 1
    assert settling_iteration(distance, ks[-1], 0.1) == truth
    grid = np.unique(np.ceil(2 ** np.arange(0, math.log2(ks[-1]), 0.5)))
    assert last_crossings(grid, distance(grid)[None], 0.1)[0] == pytest.approx(
        truth, rel=0.15, abs=1
    )


def test_a_dip_through_the_accuracy_is_not_its_cost():
    ks = np.array([1.0, 2, 4, 8, 16, 32])
    curves = np.array([[1, 0.05, 0.4, 0.2, 0.05, 0.05], [1, 0.05, 0.05, 0.05, 0.1, 0.2], [0.1] * 6])
    assert list(last_crossings(ks, curves, 0.1)) == [12, math.inf, 1]
    assert settling_iteration(lambda k: np.interp(k, ks, curves[0]), 32, 0.1) == 14


def synthetic(order, growth, noise=0.0):
    """Tables of a sampler whose distance is dim^growth (step^order + exp(-k step))."""
    rng, steps = np.random.default_rng(0), 2.0 ** (-np.arange(240) / 4)

    def replicates(value):
        return list(value * np.exp(noise * rng.standard_normal(201))) if noise else [value]

    limits, costs, fixed = [], [], {"status": "ok", "left_out": "", "method": "exact", "note": ""}
    for dim in (1, 4, 16, 64):
        for step in steps[40:72:8]:
            bias = replicates(dim**growth * step**order)
            known = {"replicates": bias, "floor": 0, "value": bias[0], "low": bias[0]}
            limits.append({"dim": dim, "step_size": step} | known | fixed)
        for epsilon in (0.1, 0.03, 0.01, 0.003, 0.001):
            room = epsilon / dim**growth - steps**order
            needed = np.where(room > 0, -np.log(np.maximum(room, 1e-300)) / steps, np.inf)
            step = steps[needed.argmin()]
            costs.append(
                {"dim": dim, "epsilon": epsilon, "step_size": step, "lattice": 2**0.25}
                | {"iterations": needed.min(), "replicates": replicates(needed.min())}
                | {"relaxation": 1 / step, "relaxation_replicates": replicates(1 / step)}
                | fixed
            )
    return pd.DataFrame(limits), pd.DataFrame(costs)


def fitted(limits, costs, kind="ula", properties=frozenset(), metric="tv"):
    return list(exponents(limits, costs, Setup(kind, properties, ""), metric))


@pytest.mark.parametrize(("order", "growth"), [(1, 0.5), (2, 1), (0.5, 0.5), (0.5, 1)])
def test_the_logarithm_is_taken_out_of_the_cost(order, growth):
    bias, accuracy, dim = fitted(*synthetic(order, growth))
    assert bias.exponent == pytest.approx(order)
    assert accuracy.exponent == pytest.approx(1 / order, abs=0.08)
    assert dim.exponent == pytest.approx(growth / order, abs=0.06)
    assert accuracy.raw_exponent > accuracy.exponent + 0.1
    assert accuracy.high - accuracy.low < 0.2


def test_too_little_or_too_noisy_is_unresolved_and_has_no_number():
    limits, costs = synthetic(1, 0.5)
    rows = fitted(limits, costs[costs.dim == 4])
    assert [row.verdict == "unresolved" for row in rows] == [False, False, True]
    assert math.isnan(rows[2].exponent)
    rows = fitted(limits.assign(left_out="at floor").iloc[:0], costs.assign(left_out="not reached"))
    assert {row.verdict for row in rows} == {"unresolved"}
    assert "20 not reached" in rows[1].note


def test_a_sampler_that_is_too_fast_in_every_dimension_is_called_so():
    limits, costs = synthetic(1, 0.5)
    few = costs.assign(iterations=4, left_out="too few iterations")
    for row in fitted(limits, few)[1:]:
        assert row.verdict == "under_ten_iterations"
        assert "above 4 iterations" in row.note
    for start, verdict in (({"point_start"}, "under_ten_iterations"), (set(), "unresolved")):
        assert fitted(limits, few.assign(iterations=1), properties=start)[2].verdict == verdict
    for last in ({"status": "not_reached"}, {"status": "at_floor"}, {"iterations": 10}):
        mixed = pd.concat([few[few.dim < 64], few[few.dim == 64].assign(**last)])
        assert fitted(limits, mixed)[2].verdict == "unresolved"


def test_the_interval_in_dimension_covers_the_luck_of_random_targets():
    """Each accuracy has a run of its own, but all share the luck of their dimension's body."""
    limits, costs = synthetic(1, 0.5, noise=0.001)
    random, held = np.random.default_rng(0), []
    for _ in range(40):
        luck = costs.dim.map(dict(zip((1, 4, 16, 64), random.normal(1, 0.1, 4), strict=True)))
        own = luck * costs.dim**0.5 / costs.epsilon
        twice = [[value] * 2 for value in own]
        lucky = costs.assign(lattice=1.0, replicates=twice, relaxation_replicates=twice)
        lucky = lucky.assign(iterations=own, relaxation=own)
        rows = (fitted(limits, lucky, properties=p)[2] for p in ({"drawn"}, set()))
        held.append([row.raw_low <= 0.5 <= row.raw_high for row in rows])
    counted, ignored = np.sum(held, axis=0)
    assert counted >= 33 > ignored  # 95% of 40, less three deviations


def test_a_bias_at_the_floor_is_not_fitted():
    limits, costs = synthetic(1, 0.5)
    costs["replicates"] = [[10 + 3 * math.log(1 / epsilon)] for epsilon in costs.epsilon]
    bias, accuracy, _ = fitted(limits.assign(status="at_floor", left_out="at floor"), costs)
    assert bias.verdict == accuracy.verdict == "no_detectable_bias"
    assert accuracy.log_slope == pytest.approx(3)


def test_intervals_cover_errors_that_all_points_share():
    """A tilt common to all points leaves no residual: only the replicates can see it."""
    rng, x = np.random.default_rng(0), np.linspace(0, 2, 8)
    covered = 0
    for _ in range(400):
        tilts = 1 + 0.1 * rng.standard_normal() + np.r_[0, 0.1 * rng.standard_normal(200)]
        fit = slope(x, np.outer(x, tilts), np.ones((8, 1)))
        covered += fit.low <= 1 <= fit.high
    assert 0.92 <= covered / 400 <= 0.98


def test_three_sampled_points_give_no_slope():
    x = np.arange(4.0)
    assert slope(x, np.outer(x, [1, 1.01]), np.ones((4, 1))).resolved
    assert not slope(x[:3], np.outer(x[:3], [1, 1.01]), np.ones((3, 1))).resolved


def test_an_exact_interval_covers_a_bend():
    x = np.linspace(0, 4, 41)
    fit = slope(x, np.maximum(x, 2 * x - 2)[:, None], np.ones((41, 1)))
    assert (fit.low, fit.high) == pytest.approx((1, 2))


@settings(derandomize=True, deadline=None)
@given(order=st.floats(0, 3), correction=st.floats(-0.5, 0.5), seed=st.integers(0, 99))
def test_an_exact_interval_covers_the_order_that_the_slope_tends_to(order, correction, seed):
    x = np.log([1, 4, 16, 64, 256])
    bent = order * x + correction * np.exp(-x / 2)
    rounded = order * x + np.random.default_rng(seed).choice([-0.08, 0.08], 5)
    for y, rounding in ((bent, 0), (rounded, 0.081)):
        fit = slope(x, y[:, None], np.ones((5, 1)), rounding, onward=True)
        assert fit.low <= order <= fit.high < fit.low + 0.35


@pytest.mark.parametrize(
    ("interval", "bound", "verdict"),
    [
        ((0.9, 1.1), 2, "faster_than_bound"),
        ((1.85, 1.95), 2, "matches"),
        ((-0.13, 0.44), 0.5, "inconclusive"),
        ((0.1, 0.9), 0.5, "inconclusive"),
        ((0.3, 0.42), 0.5, "inconclusive"),
        ((0.3, 0.7), 0.5, "matches"),
        ((2.2, 2.4), 2, "slower_than_bound"),
        ((0.9, 1.1), None, "no_published_rate"),
        ((0.2, 1.8), 2, "unresolved"),
    ],
)
def test_verdicts(interval, bound, verdict):
    assert published.verdict(Slope(sum(interval) / 2, *interval), bound) == verdict


def lawful(iterations, relaxation, dims=(1, 4, 16, 64), accuracies=(0.1, 0.03, 0.01, 0.003)):
    rows = [
        {"dim": d, "epsilon": e, "iterations": iterations(d, e), "relaxation": relaxation(d, e)}
        for d in dims
        for e in accuracies
    ]
    costs = pd.DataFrame(rows).assign(status="ok", left_out="", method="exact", note="", lattice=1)
    return costs.assign(
        replicates=[[x] for x in costs.iterations],
        relaxation_replicates=[[x] for x in costs.relaxation],
    )


@settings(derandomize=True, deadline=None, max_examples=25)
@given(numbers=st.tuples(*[st.floats(0.1, 3)] * 6))
def test_a_law_recovers_its_six_numbers(numbers):
    C, a, p, c0, c1, c2 = numbers

    def cost(d, e):
        return C * d**a / e**p * (c0 + c1 * math.log(d) + c2 * math.log(1 / e))

    law = cost_law(lawful(cost, lambda d, e: C * d**a / e**p))
    assert (law.C, law.a, law.p, law.c0, law.c1, law.c2) == pytest.approx(numbers)
    assert law.iterations(1000, 1e-5) == pytest.approx(cost(1000, 1e-5))
    assert (law.held_out_points, law.prediction) == (7, "holds")
    assert law.held_out_error < 1e-9


@pytest.mark.parametrize(("surprise", "resolved"), [(1.3, True), (1.4, False)])
def test_an_exponent_stands_only_if_its_law_predicts_unseen_costs(surprise, resolved):
    def cost(d, e):
        return 5 * d / e * (surprise if d == 64 or e == 0.003 else 1)

    costs = lawful(cost, lambda d, e: d / e)
    assert cost_law(costs).held_out_error == pytest.approx(1 - 1 / surprise)
    bias, *rows = fitted(synthetic(1, 0.5)[0], costs)
    assert bias.exponent == pytest.approx(1)
    for row in rows:
        assert (row.verdict != "unresolved") == (not math.isnan(row.exponent)) == resolved
        assert 1 < row.raw_exponent < 1.1
        assert row.raw_low < row.raw_exponent < row.raw_high


def test_many_accuracies_do_not_hide_a_miss_at_the_finest():
    def cost(d, e):
        return 5 * d / e * (10 if e == 0.01 else 1)

    law = cost_law(lawful(cost, lambda d, e: d / e, accuracies=[0.1, 0.07, 0.05, 0.03, 0.02, 0.01]))
    assert (law.prediction, law.held_out_error) == ("fails", pytest.approx(0.9))


def test_a_law_claims_nothing_of_an_axis_that_did_not_vary():
    costs = lawful(lambda d, e: 3 / e, lambda d, e: 1 / e, dims=[8])
    law = cost_law(costs)
    assert np.isnan([law.a, law.c1]).all()
    assert "d" not in law.formula
    assert (law.iterations(8, 0.001), law.held_out_points) == (pytest.approx(3000), 1)
    assert cost_law(costs[:2]).prediction == "no_law"
    square = lawful(lambda d, e: d / e, lambda d, e: d / e, [1, 4], [0.1, 0.01])
    assert cost_law(square).prediction == "untested"


def test_accuracies_that_share_a_run_do_not_narrow_an_interval():
    limits, costs = synthetic(1, 0.5)
    luck = costs.dim.map({1: 1.0, 4: 1.1, 16: 0.95, 64: 1.05}) * costs.dim**0.5
    shared = {"step_size": 1 / costs.dim, "relaxation_replicates": [[k, k] for k in luck]}
    costs = costs.assign(**shared, relaxation=luck, iterations=luck, lattice=1)
    many, one = (fitted(limits, rows)[2] for rows in (costs, costs[costs.epsilon == 0.01]))
    assert (many.low, many.high) == pytest.approx((one.low, one.high))
