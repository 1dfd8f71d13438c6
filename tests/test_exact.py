"""The exact engine against closed forms, a brute-force grid, and the particle engine."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import mld
from mld.distances import KL, METRICS, TV, W2
from mld.engines.exact import Exact
from mld.engines.exact.run import ExactRun
from mld.errors import Diverged, Unresolved
from mld.samplers import make_sampler
from mld.study.plan import Plan

INF = math.inf


def tilted(dim, **options):
    return mld.TruncatedGaussian(dim, mean=0.3, scale=0.5, **options)


def run(target, kind, step, start=None, **options):
    return ExactRun(make_sampler(kind, target, step, **options), target.start(start))


def values(exact, iteration):
    return [exact.estimate(metric, iteration).value for metric in METRICS]


def gaussian_distances(dim, mean, excess):
    """From N(mean, 1 + excess) to N(0, 1) in every coordinate."""
    variance = 1 + excess
    w2 = math.sqrt(dim * (mean**2 + (excess / (1 + math.sqrt(variance))) ** 2))
    series = sum((-excess) ** n / n for n in range(2, 9))
    kl = dim * (mean**2 + (series if abs(excess) < 0.01 else excess - math.log1p(excess))) / 2
    # The densities cross on a sphere.
    centre = -mean / excess
    square = dim * variance * (math.log1p(excess) / excess + centre**2)
    inside = stats.ncx2.cdf(square, dim, dim * centre**2)
    tv = inside - stats.ncx2.cdf(square / variance, dim, dim * (centre - mean) ** 2 / variance)
    return [w2, abs(tv), kl]


@pytest.mark.parametrize("step", [1.5, 0.3, 0.01, 1e-4, 1e-6])
@pytest.mark.parametrize("dim", [1, 3, 10_000])
def test_ula_on_a_gaussian_has_its_closed_form(step, dim):
    exact = run(mld.Gaussian(dim), "ula", step, start=1)
    for k in (1, 50, int(1 / step) + 1, int(9 / step), 10**12):
        mean = (1 - step) ** k if step > 0.1 else math.exp(k * math.log1p(-step))
        truth = gaussian_distances(dim, mean, (step / 2 - mean**2) / (1 - step / 2))
        assert values(exact, k) == pytest.approx(truth, rel=1e-6, abs=1e-10)
        for metric, value in zip(METRICS, truth, strict=True):
            estimate = exact.estimate(metric, k)
            assert estimate.low - 2e-7 * value <= value <= estimate.high + 2e-7 * value
    assert exact.relaxation == pytest.approx(-1 / math.log(abs(1 - step)), rel=0.01)


def test_a_decreasing_step_has_its_closed_form():
    exact, mean, variance = run(mld.Gaussian(5), "ula", 0.4, start=2, decay=0.5), 2.0, 0.0
    for k in range(1, 101):
        step = 0.4 / math.sqrt(2 ** (k.bit_length() - 1))
        mean, variance = (1 - step) * mean, (1 - step) ** 2 * variance + 2 * step
        if k in (1, 2, 3, 4, 37, 64, 100):
            truth = gaussian_distances(5, mean, variance - 1)
            assert values(exact, k) == pytest.approx(truth, rel=1e-5)


def test_a_drawn_start_has_its_closed_form():
    exact = run(mld.Gaussian(4), "ula", 0.01, start=mld.Gaussian(4, mean=1, scale=0.1))
    for k in (1, 30, 300):
        decay = 0.99**k
        variance = 0.01 * decay**2 + (1 - decay**2) / (1 - 0.005)
        assert values(exact, k) == pytest.approx(
            gaussian_distances(4, decay, variance - 1), rel=1e-5
        )


def test_groups_of_coordinates_add_up():
    exact = run(mld.Gaussian(7, condition_number=16), "ula", 0.01)
    wide, narrow = (gaussian_distances(n, 0, b / (2 - b)) for n, b in ((4, 0.01), (3, 0.16)))
    w2, tv, kl = values(exact, exact.horizon)
    assert w2 == pytest.approx(math.hypot(wide[0], narrow[0] / 4), rel=1e-6)
    assert kl == pytest.approx(wide[2] + narrow[2], rel=1e-6)
    assert narrow[1] < tv < narrow[1] * 1.01


# From a separate solver: a banded matrix on panels a few noise deviations wide. The start is 0.5.
@pytest.mark.parametrize(
    ("target", "kind", "step", "iteration", "truth"),
    [
        (mld.UniformBox(1), "mld", 0.01, 50, (0.1952, 0.13991, 0.070455)),
        (mld.UniformBox(16), "mld", 0.001, 8000, (0.00074188, 0.00095422, 2.8453e-06)),
        (mld.UniformBox(16), "projected", 0.01, 50, (0.88569, 0.81317, INF)),
        (mld.UniformBox(16), "myula", 0.001, 8000, (0.11832, 0.54387, INF)),
        (tilted(16), "mld", 0.01, 50, (0.094922, 0.14347, 0.078893)),
        (tilted(1), "mld", 0.001, 8000, (0.00046982, 0.00076986, 1.561e-06)),
        (tilted(16), "projected", 0.001, 8000, (0.031691, 0.15943, INF)),
        (tilted(1), "myula", 0.01, 50, (0.061916, 0.047559, INF)),
    ],
)
def test_reference_laws(target, kind, step, iteration, truth):
    assert values(run(target, kind, step, 0.5), iteration) == pytest.approx(truth, rel=1e-4)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(
    mean=st.floats(-1, 1),
    scale=st.floats(0.4, 2),
    step=st.floats(0.01, 0.1),
    start=st.floats(-0.8, 0.8),
    iterations=st.integers(2, 40),
)
def test_mld_on_a_box_against_a_plain_grid(mean, scale, step, start, iterations):
    y = np.linspace(-12, 12, 1201)
    x = np.tanh(y)

    def kernel(at):
        t = np.tanh(at)
        moved = at - step * ((1 - t**2) * (t - mean) / scale**2 + 2 * t)
        return np.exp(-((y[:, None] - moved) ** 2) / (4 * step))

    matrix, q = kernel(y), kernel(np.arctanh([start]))[:, 0]
    for _ in range(iterations - 1):
        q = matrix @ q
    p = np.exp(-((x - mean) ** 2) / (2 * scale**2)) / np.cosh(y) ** 2
    p, q = p / p.sum(), q / q.sum()
    exact = run(mld.TruncatedGaussian(2, mean=mean, scale=scale), "mld", step, start)
    _, tv, kl = values(exact, iterations)
    assert kl == pytest.approx(2 * special.rel_entr(q, p).sum(), rel=1e-6)
    assert tv == pytest.approx(np.abs(np.outer(q, q) - np.outer(p, p)).sum() / 2, rel=1e-3)


@pytest.mark.parametrize("step", [1e-6, 1e-9, 1e-12])
def test_projection_at_tiny_steps_has_the_atoms_of_a_random_walk(step):
    """Spitzer: a Gaussian walk held at a wall has an atom of σ/√2 times the density beyond."""
    exact = run(mld.UniformBox(1000), "projected", step)
    length = 2 - 2 * special.zeta(0.5) * math.sqrt(step / math.pi)
    limit = exact.estimate(TV, exact.horizon)
    assert limit.boundary_mass == pytest.approx(1 - (1 - 2 * step**0.5 / length) ** 1000, rel=1e-5)
    assert 1 - 1e-6 <= limit.value / limit.boundary_mass < 1.002
    assert exact.relaxation == pytest.approx((length / math.pi) ** 2 / step, rel=0.01)


def test_mld_at_a_tiny_step_has_its_first_order_bias():
    """The limit is the target tilted by exp(b g). On the uniform box g = 2x² - 1."""
    exact = run(mld.UniformBox(1), "mld", 1e-7)
    _, tv, kl = values(exact, exact.horizon)
    assert tv == pytest.approx(1e-7 * 4 / 3**2.5, rel=1e-3)
    assert kl == pytest.approx(1e-14 * 8 / 45, rel=1e-3)


@pytest.mark.parametrize("step", [1.0, 0.01, 1e-6])
def test_reflection_on_the_uniform_box_has_no_bias(step):
    exact = run(mld.UniformBox(8), "reflected", step)
    assert {exact.estimate(metric, exact.horizon).status for metric in METRICS} == {"at_floor"}
    assert exact.relaxation == pytest.approx(4 / math.pi**2 / step, rel=0.01)


def test_a_singular_law_has_infinite_kl_even_where_its_atoms_underflow():
    estimate = run(mld.TruncatedGaussian(2, scale=0.01), "projected", 1e-5, 0).estimate(KL, 50)
    assert (estimate.status, estimate.boundary_mass) == ("infinite", 0)


def test_a_law_from_far_away_is_followed_until_it_arrives():
    far, near = (run(mld.Logistic(1), "ula", 0.5, start) for start in (300, 1))
    assert values(far, 10**18) == pytest.approx(values(near, 10**18), rel=1e-5)


def test_relaxation_ignores_tails_that_the_chain_never_visits():
    target = mld.TruncatedGaussian(1, scale=0.08)
    steps = 2 ** (-np.arange(30, 44) / 4)
    times = [
        run(target, "mld", step).relaxation * -math.log1p(-step / 0.08**2) for step in steps[2:]
    ]
    assert times == pytest.approx([1] * 12, rel=0.06)


@pytest.mark.parametrize("smoothing", [0.01, 1])
def test_a_soft_wall_is_no_divergence(smoothing):
    exact = run(mld.UniformBox(1), "myula", 1e-9, smoothing=smoothing)
    tails = math.sqrt(2 * math.pi * smoothing)
    assert exact.estimate(TV, exact.horizon).value == pytest.approx(tails / (2 + tails), rel=1e-5)


def test_an_unstable_step_diverges():
    with pytest.raises(Diverged):
        run(mld.Gaussian(1), "ula", 2.5).estimate(W2, 100)


SAMPLERS = [
    ("mld", {}),
    ("mld", {"mirror": "brenier"}),
    ("projected", {}),
    ("projected", {"decay": 0.5}),
    ("psgla", {}),
    ("reflected", {}),
    ("myula", {}),
    ("myula", {"smoothing": 0.1}),
]
CASES = [
    *(
        (target, *sampler, None)
        for target in (mld.UniformBox(2), tilted(2))
        for sampler in SAMPLERS
    ),
    (mld.Logistic(2), "ula", {}, None),
    (mld.TruncatedGaussian(2, lower=10, upper=11), "mld", {}, None),
    (mld.UniformBox(2, condition_number=9), "reflected", {}, None),
    (tilted(2), "mld", {}, mld.UniformBox(2, lower=0, upper=1)),
    (tilted(2), "myula", {}, 1.5),
]


@pytest.mark.parametrize(("target", "kind", "options", "start"), CASES)
def test_the_engines_agree(target, kind, options, start):
    """Kolmogorov's test on every coordinate, at a level that all cases together pass."""
    chains, exact = 100_000, run(target, kind, 0.03, start, **options)
    for k in (3, 40):
        x = mld.sample(
            target, kind, step_size=0.03, iterations=k, chains=chains, start=start, **options
        )
        laws = [law for law, count in exact.marginals(k) for _ in range(count)]
        for draws, law in zip(x.T, laws, strict=True):
            inner = (law.log_target > -INF) & (law.mass > 1e-9)
            share = np.searchsorted(np.sort(draws), law.x[inner]) / chains
            assert np.abs(share - law.below[inner]).max() < 2.2 / math.sqrt(chains)
        outside = exact.estimate(TV, k).boundary_mass
        seen = (target.domain.margin(x.T) <= 0).mean()
        assert seen == pytest.approx(outside, abs=4 * math.sqrt(outside / chains))


def test_a_truncated_gaussian_far_in_the_tail():
    target = mld.TruncatedGaussian(1, lower=10, upper=11)
    exact = run(target, "projected", 1e-10, 10.5)
    truth = stats.truncnorm(10, 11)
    # After one tiny step the chain is a point, whose W2 follows from the target's moments.
    assert exact.estimate(W2, 1).value == pytest.approx(
        math.hypot(truth.std(), truth.mean() - 10.5), rel=1e-4
    )
    step = optimize.brentq(lambda b: truth.pdf(10) * math.sqrt(b) - 1e-4, 0, 1, xtol=1e-20)
    limit = run(target, "projected", step, 10.5)
    assert limit.estimate(TV, limit.horizon).boundary_mass == pytest.approx(1e-4, rel=1e-3)


@pytest.mark.parametrize("step", [1e-12, 1e-14, 1.1e-16])
def test_rounding_at_tiny_steps_is_no_bias_and_no_divergence(step):
    for target, kind in ((mld.UniformBox(4), "mld"), (mld.UniformBox(1), "reflected")):
        exact = run(target, kind, step)
        assert {exact.estimate(metric, exact.horizon).status for metric in METRICS} == {"at_floor"}
    exact = run(mld.UniformBox(1), "projected", step)
    limit = exact.estimate(TV, exact.horizon)
    assert limit.low <= math.sqrt(step) <= limit.high < 1e-6 + math.sqrt(step)


@pytest.mark.parametrize("step", [1.7, 0.1, 1e-3, 1e-7])
@pytest.mark.parametrize(("start", "variance"), [(1000, 0), (-1e5, 4)])
def test_a_far_start_has_its_closed_form(step, start, variance):
    law = mld.Gaussian(3, start, variance**0.5) if variance else start
    exact, rate = run(mld.Gaussian(3), "ula", step, law), -math.log(abs(1 - step))
    for e_folds in (0, 2, 6, 9, 12, 15):
        k = 1 + int(e_folds / rate)
        kept = math.exp(-rate * k)
        excess = (step / 2 - kept**2) / (1 - step / 2) + variance * kept**2
        w2, tv, kl = values(exact, k)
        mean = abs(start) * kept
        assert w2 == pytest.approx(3**0.5 * math.hypot(mean, (1 + excess) ** 0.5 - 1), rel=1e-6)
        assert kl == pytest.approx(1.5 * (mean**2 + excess - math.log1p(excess)), rel=1e-6)
        if mean > 20:
            assert tv == pytest.approx(1)
        elif abs(excess) > 1e-3:
            assert tv == pytest.approx(gaussian_distances(3, mean, excess)[1], rel=1e-5)


@pytest.mark.parametrize(
    ("step", "lower", "upper"), [(0.3, 900, 1000), (1e-5, -1000, -900), (0.02, 100, 1000)]
)
def test_a_far_uniform_start_has_its_closed_form(step, lower, upper):
    """After k steps it is a shrunken uniform law, plus normal noise."""
    exact = run(mld.Gaussian(1), "ula", step, mld.UniformBox(1, lower=lower, upper=upper))
    for e_folds in (0.5, 3, 4.5, 6, 7, 9):
        k = 1 + int(e_folds / step)
        kept = (1 - step) ** k
        a, b = sorted([abs(lower) * kept, abs(upper) * kept])
        noise = math.sqrt((1 - kept**2) / (1 - step / 2))
        x, dx = np.linspace(a - 7 * noise, b + 7 * noise, 200_001, retstep=True)
        q = (special.ndtr((x - a) / noise) - special.ndtr((x - b) / noise)) / (b - a)
        levels = np.clip((np.cumsum(q) - q / 2) * dx, 1e-15, 1 - 1e-15)
        w2 = math.sqrt(q @ (x - special.ndtri(levels)) ** 2 * dx)
        tv = np.maximum(q - stats.norm.pdf(x), 0).sum() * dx
        kl = q @ (np.log(q) - stats.norm.logpdf(x)) * dx
        # At first the points that stand for the start have not yet merged.
        assert values(exact, k) == pytest.approx([w2, tv, kl], rel=2e-4 if e_folds < 4 else 1e-6)


@pytest.mark.parametrize("scale", [0.01, 0.007])
def test_a_step_that_swings_far_about_a_narrow_target_is_refused_at_once(scale):
    with pytest.raises(Unresolved, match="unstable"):
        values(run(mld.TruncatedGaussian(1, scale=scale), "mld", 3.45 * scale**2), 10**6)


@pytest.mark.parametrize("scale", [0.02, 1e-4])
def test_mld_reaches_a_narrow_gaussian_as_its_particles_do(scale):
    target, step, chains = mld.TruncatedGaussian(1, scale=scale), scale**2 / 100, 20_000
    exact = run(target, "mld", step, 0.8)
    for k in (100, int(100 * math.log(2 / scale))):
        x = mld.sample(target, "mld", step_size=step, iterations=k, chains=chains, start=0.8)
        ((law, _),) = exact.marginals(k)
        share = np.searchsorted(np.sort(x[:, 0]), law.x) / chains
        assert np.abs(share - law.below).max() < 2 / math.sqrt(chains)


def searched(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(
        "experiments: {a: {target: gaussian, samplers: ula, dims: 1, metrics: tv,"
        " accuracies: [0.07, 0.01]}}"
    )
    ((_, found),) = Exact().measure([Plan.read(path).entries[0].cell])
    return found


def test_a_law_that_no_mesh_holds_ends_its_search_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr("mld.engines.exact.mesh.MAX_PANELS", 5)
    found = searched(tmp_path)
    assert {cost.status for cost in found.costs} == {"not_reached"}
    assert "could not be followed" in found.costs[0].note
    assert "more than 5 panels" in found.limits[-1].note
    assert len(found.limits) < 20


def test_steps_passed_over_after_failures_are_tried_after_all(tmp_path, monkeypatch):
    def fussy(sampler, start):
        if sampler.step_size > 0.5:
            raise Unresolved
        return ExactRun(sampler, start)

    usual = searched(tmp_path).costs
    monkeypatch.setattr("mld.engines.exact.search.ExactRun", fussy)
    assert any(0.25 < cost.step_size < 0.5 for cost in usual)
    assert [c.step_size for c in searched(tmp_path).costs] == [c.step_size for c in usual]
