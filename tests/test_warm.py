"""Warm starts, and HMC's flights of a given duration, against closed forms on the Gaussian."""

import numpy as np
import pytest
from scipy import special

import mld
from mld.distances import Status
from mld.engines import ENGINES
from mld.engines.chains import Chains
from mld.engines.stepping import stepper
from mld.engines.warm.halves import Halves
from mld.engines.warm.run import WarmRun, relaxation
from mld.samplers import make_sampler
from mld.study.plan import Plan
from mld.study.schema import Study
from mld.study.tables import build_tables

WARM = {"target": "gaussian", "samplers": "mala", "dims": 8, "start": "warm", "metrics": "tv"}


def plan(**changes):
    return Plan(Study(name="warm", experiments={"one": WARM | changes}))


def tables(**changes):
    return build_tables(plan(**changes), lambda c: next(ENGINES[c.engine].measure([c]))[1])


@pytest.mark.parametrize("condition_number", [1, 2])
def test_the_curve_is_sheppards_formula_for_the_slowest_coordinates(condition_number):
    # At this step nearly every proposal passes, so the correlation is (1 - b)^k.
    sampler = make_sampler("mala", mld.Gaussian(8, condition_number=condition_number), 0.02)
    run = WarmRun(sampler, 16384, seed=0, accuracy=0.02, last=1000)
    iterations, curves = run.curves()
    assert curves[0] == pytest.approx(np.arcsin(0.98**iterations) / np.pi, abs=0.006)
    assert run.relaxation[0] == pytest.approx(-1 / np.log(0.98), rel=0.08)


def test_a_chain_that_keeps_only_its_distance_from_the_centre_has_not_forgotten():
    random = np.random.default_rng(0)
    start = random.standard_normal((4, 4096))
    flipped = start * random.choice([-1, 1], start.shape)
    assert Halves(mld.Gaussian(4), start).memory(flipped).groups.mean() > 0.48


def test_a_balanced_bodys_coordinates_are_averaged_each_about_its_own_median():
    random = np.random.default_rng(0)
    start, end = random.standard_normal((2, 8, 4096)) + 10 * np.arange(8)[:, None]
    end[:2] = start[:2]
    found = Halves(mld.UniformPolytope(body="balanced", dim=4), start).memory(end)
    assert found.groups.mean() == pytest.approx(2 / 8 * 0.5, abs=0.01)


@pytest.mark.parametrize("shift", [0, 0.1, -0.3])
def test_drift_is_the_tv_of_a_shifted_coordinate(shift):
    start, end = np.random.default_rng(1).standard_normal((2, 32, 4096))
    found = Halves(mld.Gaussian(32), start).drift(end + shift).estimate(0)
    assert found.value == pytest.approx(special.ndtr(abs(shift)) - 0.5, abs=0.005)
    assert (found.status is Status.OK) == bool(shift)


@pytest.mark.parametrize("time", [1.5, 7, 300])
def test_the_relaxation_of_an_exponential_is_found_between_checkpoints(time):
    iterations = np.unique(np.geomspace(1, 6 * time, 20).round())
    assert relaxation(iterations, np.exp(-iterations / time)[None] / 2) == pytest.approx(time)


def test_malas_best_step_and_acceptance_are_those_of_its_diffusion_limit():
    # Roberts & Rosenthal: 2b = 1.65² / dim^⅓, where 0.574 of the proposals pass.
    found = tables(dims=[64, 128, 256, 512], accuracies=[0.02, 0.015], budget=5e8)
    costs = found.complexity
    assert np.mean(2 * costs.step_size * np.cbrt(costs.dim)) == pytest.approx(1.65**2, rel=0.12)
    assert costs.acceptance.mean() == pytest.approx(0.574, abs=0.06)
    rates = found.rates.set_index("quantity")
    assert rates.exponent["iterations_vs_dim"] == pytest.approx(1 / 3, abs=0.08)
    assert rates.verdict["bias_vs_step"] == "no_detectable_bias"
    assert "warm" not in rates.caveats["iterations_vs_dim"]


def test_an_accuracy_in_the_noise_or_beyond_the_budget_has_no_cost():
    costs = tables(accuracies=[0.1, 0.001], chains=2048).complexity.set_index("epsilon")
    assert list(costs.status[[0.1, 0.001]]) == ["ok", "at_floor"]
    slow = tables(step_sizes=1e-4, chains=128, budget=1e5)
    assert {*slow.complexity.status, *slow.bias.status} == {"not_reached"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"samplers": "ula"}, "ula is not known to be without bias"),
        ({"metrics": ["tv", "w2"]}, "TV alone"),
        ({"engine": "particles"}, "only the warm engine"),
        ({"engine": "warm", "start": 0}, "needs `start: warm`"),
        ({"samplers": {"kind": "hmc", "duration": 1, "leapfrogs": 5}}, "not both"),
        ({"samplers": {"kind": "hmc", "duration": 1, "leapfrogs": 3}}, "not both"),
    ],
)
def test_what_a_warm_start_cannot_serve_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        plan(**changes)


def test_flights_of_a_duration_follow_their_renewal_equation():
    h, chance = 0.1, 0.1 / 1.5
    sampler = make_sampler("hmc", mld.Gaussian(2), h, duration=1.5)
    start = np.random.default_rng(2).standard_normal((2, 32768))
    chains, expected = Chains(sampler, start, 32768, seed=0), [1.0]
    for k in range(1, 61):
        j = np.arange(1, k + 1)
        first = chance * (1 - chance) ** (j - 1) * np.cos(j * h)
        expected.append((1 - chance) ** k + first @ expected[::-1])
    for k in (10, 30, 60):
        assert (chains.advance(k) * start).mean() == pytest.approx(expected[k], abs=0.015)
    assert chains.acceptance == pytest.approx(1, abs=0.015)
    assert sampler.gradients_per_step == 1
    assert stepper(sampler, sampler.init(start[:, :64])).compiled == "yes"


def test_flights_keep_the_target_at_a_coarse_step():
    target = mld.Dirichlet([2, 3, 1])
    chains = Chains(make_sampler("hmc", target, 0.9, duration=3), target, 32768, seed=0)
    x = chains.advance(40)
    assert chains.acceptance < 0.9
    assert x.mean(axis=1) == pytest.approx([1 / 3, 1 / 2, 1 / 6], abs=0.004)
    assert x.var(axis=1) == pytest.approx(np.array([8, 9, 5]) / 252, rel=0.03)


def test_one_count_serves_every_category_of_a_family():
    assert mld.Dirichlet.in_dimension(2, alpha=1, counts=5).counts == (5, 5, 5)
