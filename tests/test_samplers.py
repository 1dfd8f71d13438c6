"""Properties that every sampler inherits on every target, then each one's own mathematics."""

import dataclasses
import math

import numpy as np
import pytest
from scipy import linalg, optimize, stats

import mld
from mld.engines.chains import Chains
from mld.engines.noise import Noise
from mld.engines.stepping import interpreted
from mld.samplers import SAMPLERS, make_sampler
from mld.samplers.hmc import HMC
from mld.samplers.metropolis import Metropolis
from mld.samplers.scir import scir_update
from mld.samplers.sgrld import sgrld_update
from mld.samplers.smld import smld_update
from mld.streams import generator, stream
from mld.targets import TARGETS, Dirichlet, Gaussian, TruncatedGaussian, UniformBox

# Every kind is tested. One that is not in these tables takes no options.
TARGET_OPTIONS = {
    "gaussian": [{"mean": 1, "scale": 2, "condition_number": 2}],
    "truncated_gaussian": [{"mean": 0.3, "scale": 0.5, "lower": -0.5, "upper": 2}],
    "uniform_box": [{}, {"condition_number": 2}],
    "ball_gaussian": [{"radius": 2}],
    "lasso": [],  # see test_lasso.py
    "uniform_polytope": [],  # it has no exact draws: see test_polytopes.py
    "beta": [{"a": 2, "b": 3}],
    "dirichlet": [{"alpha": 2}, {"alpha": 0.8}, {"alpha": 3, "counts": [9, 7, 4]}],
}
SAMPLER_OPTIONS = {
    "mld": [{}, {"mirror": "brenier"}, {"reference": 0}],
    "smld": [{}, {"batch_size": 10, "reference": 1}],
    "sgrld": [{}, {"batch_size": 10}],
    "scir": [{}, {"batch_size": 10}],
}


def variants(kinds, table):
    return [
        (",".join([kind, *(f"{key}={value}" for key, value in options.items())]), kind, options)
        for kind in kinds
        for options in table.get(kind, [{}])
    ]


LAWS = {
    name: TARGETS[kind].in_dimension(2, **options)
    for name, kind, options in variants(TARGETS, TARGET_OPTIONS)
}
PAIRINGS = {
    f"{name} on {law}": make_sampler(kind, target, 1.0, **options)
    for name, kind, options in variants(SAMPLERS, SAMPLER_OPTIONS)
    for law, target in LAWS.items()
}


def cases(argument, table, keep):
    kept = {name: value for name, value in table.items() if keep(value)}
    return pytest.mark.parametrize(argument, kept.values(), ids=kept)


def unbiased(sampler):
    adjusted = isinstance(sampler, Metropolis | HMC) or sampler.stepless
    return adjusted or (sampler.kind == "scir" and not sampler.batch_noise)


supported = cases("sampler", PAIRINGS, lambda sampler: not sampler.objection())
constrained = cases("target", LAWS, lambda target: target.domain.name != "space")


def refined(sampler, factor):
    """The sampler at a step this much finer than its coarsest."""
    if sampler.stepless:
        return sampler
    return dataclasses.replace(sampler, step_size=sampler.scales()[0] / factor)


def run(sampler, iterations, chains, seed=0):
    return Chains(sampler, sampler.target.default_start, chains, seed).advance(iterations)


def settled(sampler, chains, e_folds):
    return run(sampler, math.ceil(e_folds * sampler.scales()[1] / sampler.step_size), chains)


def exact(target, count):
    return target.draw(count, generator(0, "test"))


def noise():
    return Noise(stream(0, "test"))


def moment_gap(x, reference):
    """The largest gap in a first or second moment, in standard errors."""
    centre = reference.mean(axis=1, keepdims=True)
    own, other = (
        np.vstack([z, *(z[i] * z[i:] for i in range(len(z)))])
        for z in (x - centre, reference - centre)
    )
    return np.abs(stats.ttest_ind(own, other, axis=1).statistic).max()


# What every pairing inherits


@cases("sampler", PAIRINGS, lambda sampler: sampler.objection())
def test_an_unsupported_pairing_gives_its_reason(sampler):
    assert len(sampler.objection().split()) > 4


@pytest.mark.parametrize("kind", [kind for kind in SAMPLERS if kind != "billiard"])
def test_every_sampler_is_tested_on_some_target(kind):
    assert any(each.kind == kind and not each.objection() for each in PAIRINGS.values())


@supported
def test_chains_are_feasible_where_promised(sampler):
    margin = sampler.target.domain.margin(run(refined(sampler, 4), 20, 500))
    assert not np.isnan(margin).any()
    if sampler.interior:
        assert margin.min() > 0
    elif sampler.boundary != "free":
        assert margin.min() >= 0


@supported
def test_a_step_leaves_its_input_alone(sampler):
    x = exact(sampler.target, 50)
    x.flags.writeable = False
    state = sampler.init(x)
    parts = state if isinstance(state, tuple) else (state,)
    copies = [part.copy() for part in parts]
    with np.errstate(invalid="ignore"):
        sampler.step(state, noise())
    np.testing.assert_equal(list(parts), copies)


@supported
def test_the_seed_decides_the_result(sampler):
    sampler = refined(sampler, 4)
    first, again, other = (run(sampler, 5, 50, seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert (first != other).mean() > 0.5


@supported
def test_a_state_stands_where_it_was_put(sampler):
    x = exact(sampler.target, 200)
    np.testing.assert_allclose(sampler.position(sampler.init(x)), x, rtol=0, atol=1e-12)


@supported
def test_the_limit_is_near_the_target(sampler):
    # Landing on or past the boundary costs the square root of the step.
    factor, tolerance = (16, 0.07) if sampler.interior else (128, 0.2)
    factor *= 2 if sampler.kind == "mla" else 1  # at 16 its bias alone is the tolerance
    if "convex" not in sampler.target.properties:
        factor, tolerance = 2 * factor, 2 * tolerance
    x = settled(refined(sampler, 6 if unbiased(sampler) else factor), 4000, e_folds=5)
    reference = exact(sampler.target, 40_000)
    levels = np.linspace(0.01, 0.99, 50)
    gaps = np.quantile(x, levels, axis=1) - np.quantile(reference, levels, axis=1)
    assert np.sqrt((gaps**2).sum(axis=1).mean()) < tolerance * sampler.target.spread
    np.testing.assert_allclose(np.corrcoef(x), np.corrcoef(reference), atol=tolerance)


# Objections

POSTERIOR = Dirichlet(1, [50, 30, 0, 20])


@pytest.mark.parametrize(
    ("kind", "target", "options", "reason"),
    [
        ("ula", UniformBox(2), {}, "ignores constraints"),
        ("psgla", Dirichlet([2, 0.5]), {}, "below 1"),
        ("mla", Gaussian(2), {}, "log barrier"),
        ("mamla", Gaussian(2), {}, "log barrier"),
        ("mala", Gaussian(2), {"decay": 0.5}, "no bias"),
        ("mamla", UniformBox(2), {"decay": 0.5}, "no bias"),
        ("scir", UniformBox(2), {}, "only a Dirichlet"),
        ("sgrld", Gaussian(2), {}, "only a Dirichlet"),
        ("smld", UniformBox(2), {}, "only a Dirichlet"),
        ("smld", POSTERIOR, {"mirror": "brenier"}, "entropic map"),
        ("smld", Dirichlet(1, [10.5, 20]), {}, "set batch_size to 31"),
        ("scir", Dirichlet(1, [1e9, 1]), {"batch_size": 10}, "at most 999,999,999"),
        ("scir", Dirichlet([0.001, 0.001]), {}, "underflows"),
    ],
)
def test_sample_refuses_with_the_reason(kind, target, options, reason):
    with pytest.raises(ValueError, match=reason):
        mld.sample(target, kind, step_size=0.01, iterations=1, chains=1, **options)


# Samplers without bias


@cases("sampler", PAIRINGS, lambda each: not each.objection() and unbiased(each))
def test_an_unbiased_sampler_keeps_exact_draws_exact_at_a_coarse_step(sampler):
    target = sampler.target
    x = Chains(refined(sampler, 4), target, 20_000, 0).advance(15)
    assert moment_gap(x, exact(target, 100_000)) < 4


@pytest.mark.parametrize(
    ("kind", "target"),
    [
        ("mala", TruncatedGaussian(2, mean=0.3, scale=0.5)),
        ("mala", Dirichlet([2, 3, 4])),
        ("mamla", TruncatedGaussian(2, mean=0.3, scale=0.5)),
        ("mamla", Dirichlet([2, 3, 4])),
        ("scir", Dirichlet(0.1, [100, 10, 0])),
    ],
)
def test_an_unbiased_sampler_scores_as_exact_draws_do(kind, target):
    x = settled(refined(make_sampler(kind, target, 1.0), 6), 40_000, e_folds=12)
    assert {score.status for score in mld.score(x.T, target).values()} == {"at_floor"}


@pytest.mark.parametrize("kind", ["mala", "mamla"])
def test_a_wrong_acceptance_ratio_would_be_caught(kind):
    class Symmetric(SAMPLERS[kind]):
        def propose(self, old, scaled_normal):
            new, _ = super().propose(old, scaled_normal)
            return new, old.energy - new.energy

    target = Dirichlet([2, 3, 4])
    step_size = make_sampler(kind, target, 1.0).scales()[0] / 6
    x = Chains(Symmetric(target, step_size), target, 20_000, 0).advance(15)
    assert moment_gap(x, exact(target, 100_000)) > 8
    assert mld.distance(x.T, target, "tv").status == "ok"


@pytest.mark.parametrize("kind", ["mala", "mamla"])
def test_metropolis_counts_its_moves_and_takes_one_gradient_a_step(kind, monkeypatch):
    name = "tamed_gradient" if kind == "mala" else "gradient"
    calls, gradient = [], getattr(Dirichlet, name)
    monkeypatch.setattr(Dirichlet, name, lambda *x: calls.append(1) or gradient(*x))
    sampler = make_sampler(kind, POSTERIOR, 0.001 if kind == "mala" else 0.05)
    interpreted(sampler, sampler.init(POSTERIOR.default_start), Noise(stream(0)), 10)
    assert len(calls) == 11
    chains = Chains(sampler, POSTERIOR, 500, 0)
    path = np.array([chains.advance(k) for k in range(11)])
    assert 0 < chains.acceptance < 1
    assert chains.acceptance == pytest.approx(np.diff(path, axis=0).any(axis=1).mean())


# Samplers with bias


def variance_bias(sampler, centre, iterations):
    """The limit's relative error in E|x - centre|², averaged along chains."""
    target, burn_in = sampler.target, math.ceil(4 * sampler.scales()[1] / sampler.step_size)
    chains = Chains(sampler, target, 4096, 0)
    marks = range(burn_in, burn_in + iterations, 4)
    squares = [((chains.advance(k) - centre) ** 2).sum(axis=0).mean() for k in marks]
    return np.mean(squares) / target.spread**2 - 1


EVEN_POSTERIOR = Dirichlet(10, [20, 20])
ORDERS = [
    ("ula", Gaussian(2), {}, 0.2, 1),
    ("mld", UniformBox(2), {}, 0.2, 1),
    ("projected", UniformBox(2), {}, 0.004, 0.5),
    ("myula", UniformBox(2), {}, 0.004, 0.5),
    ("reflected", TruncatedGaussian(2, scale=0.4), {}, 0.04, 1),
    ("psgla", Dirichlet([20, 20]), {}, 0.001, 1),
    ("mla", TruncatedGaussian(2, scale=0.2), {}, 0.02, 1),
    ("mla", Dirichlet([10, 10, 10]), {}, 0.02, 1),
    ("smld", EVEN_POSTERIOR, {}, 0.004, 1),
    ("sgrld", EVEN_POSTERIOR, {}, 0.08, 1),
    ("scir", EVEN_POSTERIOR, {"batch_size": 10}, 0.2, 1),
]


@pytest.mark.parametrize(("kind", "target", "options", "step_size", "order"), ORDERS)
def test_bias_falls_with_the_step_at_its_order(kind, target, options, step_size, order):
    centre = 1 / target.coordinates if target.kind == "dirichlet" else 0
    coarse, fine = (
        variance_bias(make_sampler(kind, target, step_size / k, **options), centre, 500 * k)
        for k in (1, 4)
    )
    assert math.log(coarse / fine, 4) == pytest.approx(order, abs=0.15)


@pytest.mark.parametrize("target", [UniformBox(2), Dirichlet([1, 1, 1])])
def test_reflection_has_no_bias_where_the_domain_tiles_the_plane(target):
    x = run(make_sampler("reflected", target, 0.3), 20, 50_000)
    assert moment_gap(x, exact(target, 100_000)) < 4


# Barriers


def dense_barrier(domain, x):
    """A basis of the domain's directions and, in it, the barrier's gradient and Hessian at x."""
    basis = np.eye(len(x))
    if domain.name == "ball":
        gap = domain.radius**2 - x @ x
        return basis, 2 * x / gap, 2 * basis / gap + 4 * np.outer(x, x) / gap**2
    if domain.name == "simplex":
        faces = basis = linalg.null_space(np.ones((1, len(x))))
        slack = x
    else:
        faces = np.vstack([basis, -basis])
        slack = np.concatenate([x - np.ravel(domain.lower), np.ravel(domain.upper) - x])
    return basis, -faces.T @ (1 / slack), faces.T @ np.diag(slack**-2) @ faces


@constrained
def test_a_barrier_round_trips(target):
    x = exact(target, 500)
    x[:, 0] = (
        1e-9 * target.default_start[:, 0]
        + (1 - 1e-9) * target.domain.project(1e3 * x[:, :1] + 1e3)[:, 0]
    )
    here = target.domain.barrier(x)
    np.testing.assert_allclose(here.to_primal(here.dual), x, rtol=1e-12, atol=1e-15)


@constrained
def test_a_barrier_matches_dense_matrices(target):
    x = exact(target, 10)
    u = generator(0, "vectors").normal(size=x.shape)
    here = target.domain.barrier(x)
    forms, log_dets = [], []
    for point, vector in zip(x.T, u.T, strict=True):
        basis, _, hessian = dense_barrier(target.domain, point)
        forms.append(vector @ basis @ np.linalg.solve(hessian, basis.T @ vector))
        log_dets.append(np.linalg.slogdet(hessian)[1])
    np.testing.assert_allclose(here.inverse_form(u), forms, rtol=1e-7)
    assert np.ptp(here.log_det() - log_dets) < 1e-7


@constrained
def test_one_step_of_mla_has_the_dense_mean_and_covariance(target):
    step_size, count, start = 0.1, 100_000, target.default_start
    basis, dual, hessian = dense_barrier(target.domain, start[:, 0])
    np.testing.assert_allclose(basis.T @ target.domain.barrier(start).dual[:, 0], dual)
    x = run(make_sampler("mla", target, step_size), 1, count)
    mean = dual - step_size * basis.T @ target.gradient(start)[:, 0]
    moves = basis.T @ target.domain.barrier(x).dual - mean[:, None]
    white = np.linalg.solve(np.linalg.cholesky(2 * step_size * hessian), moves)
    np.testing.assert_allclose(white.mean(axis=1), 0, atol=4 / math.sqrt(count))
    np.testing.assert_allclose(np.cov(white), np.eye(2), atol=6 / math.sqrt(count))


# The prox


@pytest.mark.parametrize("step_size", [0.003, 0.3])
@pytest.mark.parametrize("alpha", [[2, 5, 1.5, 3], [1, 4, 1, 2], [1, 1, 1, 1]])
def test_the_dirichlet_prox_matches_a_generic_optimiser(alpha, step_size):
    target = Dirichlet(alpha)
    x = generator(0, "points").normal(0.25, 0.4, (4, 5))
    for point, prox in zip(x.T, target.prox(x, step_size).T, strict=True):
        best = optimize.minimize(
            lambda z, x: step_size * target.potential(z[:, None])[0] + ((z - x) ** 2).sum() / 2,
            np.full(4, 0.25),
            args=(point,),
            method="SLSQP",
            bounds=[(1e-12, 1)] * 4,
            constraints={"type": "eq", "fun": lambda z: z.sum() - 1},
            tol=1e-14,
        )
        np.testing.assert_allclose(prox, best.x, atol=1e-6)


def test_psgla_is_interior_only_if_every_face_repels():
    assert make_sampler("psgla", Dirichlet([2, 1.1]), 0.1).interior
    assert not make_sampler("psgla", Dirichlet([2, 1]), 0.1).interior


def test_psgla_on_a_box_is_projected():
    target = TruncatedGaussian(3)
    steps = [
        make_sampler(kind, target, 0.2).step(exact(target, 100), noise())
        for kind in ("psgla", "projected")
    ]
    np.testing.assert_array_equal(*steps)


@pytest.mark.parametrize(("leapfrogs", "step_size"), [(None, 1), (3, 1), (2, 2**0.5), (6, 1)])
def test_hmc_mixes_where_a_fixed_flight_would_be_half_a_period(leapfrogs, step_size):
    x = run(make_sampler("hmc", Gaussian(1), step_size, leapfrogs=leapfrogs), 60, 20_000)
    assert stats.kstest(x[0], "norm").pvalue > 1e-3


# Batches


@pytest.mark.parametrize(
    ("shape", "theta"), [(0.02, 0), (0.05, 0.3), (0.5, 1), (3, 0.01), (40, 90)]
)
def test_scirs_update_is_a_noncentral_chi_square(shape, theta):
    b, s = 0.5, -math.expm1(-0.5) / 2
    new = scir_update(np.full((1, 200_000), float(theta)), shape, np.zeros((1, 1)), b, noise())
    law = stats.ncx2(2 * shape, theta * math.exp(-b) / s, scale=s)
    assert stats.kstest(new[0], law.cdf).pvalue > 1e-3


@pytest.mark.parametrize("batch_size", [1, 10, 60, 90])
def test_a_batch_is_unbiased_and_drawn_without_replacement(batch_size):
    sampler = make_sampler("smld", POSTERIOR, 0.01, batch_size=batch_size)
    counts = sampler.rescaled_counts(100_000, noise())
    law = stats.multivariate_hypergeom([50, 30, 0, 20], batch_size)
    variance = law.var() * (100 / batch_size) ** 2
    np.testing.assert_allclose(counts.sum(axis=0), 100)
    assert (np.abs(counts.mean(axis=1) - POSTERIOR.counts) <= 4 * np.sqrt(variance / 1e5)).all()
    np.testing.assert_allclose(counts.var(axis=1), variance, rtol=0.03)


def test_the_default_batches():
    batches = [make_sampler(kind, POSTERIOR, 0.1).batch for kind in ("smld", "sgrld", "scir")]
    assert batches == [10, 100, 100]


@pytest.mark.parametrize(
    ("target", "batch_size"),
    [
        (POSTERIOR, 100),
        (POSTERIOR, 10**12),
        (Dirichlet([2, 3]), 5),
        (Dirichlet(1, [0.5, 2e9]), 3e9),
    ],
)
def test_smld_on_a_full_batch_is_mld(target, batch_size):
    plain = make_sampler("mld", target, 0.01, reference=0)
    batched = make_sampler("smld", target, 0.01, reference=0, batch_size=batch_size)
    y = plain.init(exact(target, 100))
    assert not batched.objection()
    np.testing.assert_allclose(batched.step(y, noise()), plain.step(y, noise()), rtol=1e-12)


@pytest.mark.parametrize("update", [smld_update, sgrld_update, scir_update])
def test_an_update_takes_one_prior_and_each_columns_own_counts(update):
    counts = np.array([[900.0, 100], [100, 900]])
    state = np.zeros((1, 2)) if update is smld_update else np.full((2, 2), 50.0)
    stream_of_noise = noise()
    for _ in range(300):
        state = update(
            state, 50.0, counts, 0.002 if update is smld_update else 0.02, stream_of_noise
        )
    first = 1 / (1 + np.exp(-state[0])) if update is smld_update else state[0] / state.sum(axis=0)
    np.testing.assert_allclose(first, [950 / 1100, 150 / 1100], atol=0.05)


@pytest.mark.parametrize("kind", ["sgrld", "scir"])
def test_theta_starts_at_its_stationary_sum(kind):
    sampler, own = make_sampler(kind, Dirichlet(5, [10, 20]), 0.02), noise()
    theta = start = sampler.init(exact(sampler.target, 4000))
    for _ in range(150):
        theta = sampler.step(theta, own)
    assert theta.sum() == pytest.approx(start.sum(), rel=0.02)


@pytest.mark.parametrize("batch_size", [100, 10**7])
@pytest.mark.parametrize("counts", [None, [1e6, 10, 0]])
@pytest.mark.parametrize("kind", ["smld", "sgrld", "scir"])
def test_tiny_concentrations_and_huge_counts_stay_finite(kind, counts, batch_size):
    sampler = make_sampler(kind, Dirichlet([0.01] * 3, counts), 1.0, batch_size=batch_size)
    x = run(refined(sampler, 4), 100, 1000)
    assert x.min() >= 0
    np.testing.assert_allclose(x.sum(axis=0), 1)


# Schedules


@pytest.mark.parametrize("iterate", ["last", "uniform"])
@pytest.mark.parametrize("decay", [0, 0.5, 1])
def test_ula_on_a_gaussian_follows_the_closed_form(decay, iterate):
    mean, variance, moments = 3.0, 0.0, []
    for k in range(1, 21):
        b = 0.3 / 2 ** (decay * math.floor(math.log2(k)))
        mean, variance = (1 - b) * mean, (1 - b) ** 2 * variance + 2 * b
        moments.append([mean, variance + mean**2])
    expected = moments[-1] if iterate == "last" else np.mean(moments, axis=0)
    sampler = make_sampler("ula", Gaussian(1), 0.3, decay=decay, iterate=iterate)
    chains = Chains(sampler, np.array([[3.0]]), 100_000, 0)
    chains.advance(5)  # a checkpoint within an epoch must not disturb the schedule
    powers = chains.advance(20) ** [[1], [2]]
    assert (np.abs(powers.mean(axis=1) - expected) < 4 * stats.sem(powers, axis=1)).all()
