"""The sampled distances, against closed forms and the exact engine."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, spatial, special, stats

import mld
from mld.distances import KL, METRICS, TV, W2
from mld.distances.cells import CELLS, Cells
from mld.distances.groups import GROUPS, MIN_DRAWS, Score, bootstrap
from mld.distances.plug_in import cloud_w2, pot
from mld.distances.scorer import Scorer
from mld.distances.transport import Transport
from mld.engines.exact.run import ExactRun
from mld.samplers import make_sampler

BOX = mld.UniformBox(8)
BELL = mld.TruncatedGaussian(8, mean=0.3, scale=0.5)

properties = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def exact(target, count, seed=0):
    return target.draw(count, np.random.default_rng(seed)).T


def chain(sampler, target, step, iteration=None):
    """A way to draw from the exact engine's law, and that law's distances."""
    run = ExactRun(make_sampler(sampler, target, step), target.default_start)
    iteration = iteration or run.horizon
    ((law, dim),) = run.marginals(iteration)

    def draw(count, seed=0):
        levels = np.random.default_rng(seed).random((count, dim))
        return np.interp(levels, np.maximum.accumulate(law.below), law.x)

    return draw, {metric: run.distance(metric, iteration) for metric in METRICS}


def shift_distances(shift):
    return {"w2": shift, "tv": 2 * special.ndtr(shift / 2) - 1, "kl": shift**2 / 2}


def values(scores):
    return {metric: estimate.value for metric, estimate in scores.items()}


def statuses(scores):
    return {estimate.status for estimate in scores.values()}


def overshoots(draw, target, truth, seeds=200):
    runs = [mld.score(draw(seed), target, seed=seed) for seed in range(seeds)]
    return max(np.mean([run[metric].low > truth[metric] for run in runs]) for metric in truth)


# Sharp


@pytest.mark.parametrize(
    ("sampler", "target", "step", "iteration"),
    [
        ("mld", BOX, 0.25, None),
        ("mld", BELL, 0.005, 50),
        ("projected", BOX, 2e-3, None),
        ("projected", BELL, 1e-3, 150),
        ("myula", BOX, 1e-3, 500),
        ("myula", BELL, 2e-3, None),
    ],
)
def test_bounds_recover_the_exact_engines_distances(sampler, target, step, iteration):
    draw, truth = chain(sampler, target, step, iteration)
    scores = mld.score(draw(200_000), target)
    assert values(scores) == pytest.approx(truth, rel=0.05)
    assert {estimate.method for estimate in scores.values()} == {"lower_bound"}


def test_a_shifted_gaussian_has_its_closed_forms():
    target = mld.Gaussian(4)
    scores = mld.score(exact(target, 100_000) + 0.4, target)
    assert values(scores) == pytest.approx(shift_distances(0.8), rel=0.03)


def test_kl_runs_from_the_draws_to_the_target():
    target = mld.Gaussian(1)
    kl = mld.distance(0.5 * exact(target, 100_000), target, "kl")
    assert kl.value == pytest.approx(np.log(2) - 3 / 8, rel=0.03)  # the reverse is 0.81


def test_one_dirichlet_is_measured_against_another():
    own, other = np.array([2.6, 2.0, 5.0, 4.0]), np.array([2.0, 2.0, 5.0, 5.0])
    x = exact(mld.Dirichlet(own.tolist()), 100_000)
    log_ratio = stats.dirichlet.logpdf(x.T, own) - stats.dirichlet.logpdf(x.T, other)
    scores = mld.score(x, mld.Dirichlet(other.tolist()))
    assert scores["kl"].value == pytest.approx(log_ratio.mean(), rel=0.05)
    assert scores["tv"].value == pytest.approx(np.maximum(-np.expm1(-log_ratio), 0).mean(), 0.05)


def test_coordinates_with_one_law_share_their_reference():
    alike, unlike = ([2 + gap * i for i in range(33)] for gap in (0, 1e-9))
    floors = [
        mld.distance(exact(target, 8192), target, "w2").floor
        for target in (mld.Dirichlet(alike), mld.Dirichlet(unlike))
    ]
    assert floors[0] / floors[1] == pytest.approx(0.73, abs=0.07)


# Honest


@pytest.mark.parametrize(
    "target", [mld.UniformBox(1), mld.Gaussian(5), mld.Dirichlet([0.5, 0.5, 3.0])], ids=repr
)
def test_exact_draws_seldom_clear_zero(target):
    zero = dict.fromkeys(METRICS, 0)
    assert overshoots(lambda seed: exact(target, 256, seed), target, zero) <= 0.05


@pytest.mark.parametrize(("sampler", "step"), [("mld", 0.15), ("projected", 1e-3)])
def test_low_seldom_exceeds_a_truth_near_the_floor(sampler, step):
    target = mld.UniformBox(2)
    draw, truth = chain(sampler, target, step)
    assert overshoots(lambda seed: draw(2048, seed), target, truth) <= 0.05


def test_low_allows_for_an_overlap_that_no_draw_shows():
    target = mld.UniformBox(1)
    truth = {"w2": 1.996, "tv": 0.998}
    assert overshoots(lambda seed: exact(target, 256, seed) + 1.996, target, truth) <= 0.05


def test_cells_leave_no_trace_for_many_coordinates_to_add_up():
    target = mld.UniformBox(512)
    readings = [
        Scorer(target, 512, seed).read(exact(target, 512, seed).T, [TV]) for seed in range(12)
    ]
    sizes = [each.scores["tv"].groups.mean() / each.scores["tv"].floor for each in readings]
    assert abs(np.mean(sizes)) < 0.3


def test_replicates_scatter_as_fresh_runs_do():
    target = mld.Gaussian(2)
    runs = [
        Scorer(target, 4096, seed).read(exact(target, 4096, seed).T + 0.5, METRICS).scores
        for seed in range(150)
    ]
    for metric in METRICS:
        replicates = np.array([run[metric].replicates() for run in runs])
        claimed = replicates[:, 1:].std(axis=1).mean()
        assert claimed == pytest.approx(replicates[:, 0].std(), rel=0.2), metric


def test_the_floor_of_w2_is_four_deviations_of_its_square():
    runs = [
        Scorer(BOX, 1024, seed).read(exact(BOX, 1024, seed).T, [W2]).scores["w2"]
        for seed in range(200)
    ]
    squares = np.array([run.groups.mean() / run.floor**2 for run in runs])
    assert abs(squares.mean()) < 0.08
    assert squares.std() == pytest.approx(1 / 4, rel=0.25)


def test_transport_gives_the_jackknife_of_a_u_statistic():
    rng = np.random.default_rng(0)
    transport = Transport(rng.standard_normal((2, 512), np.float32), [[0], [1]])
    own, other = (
        transport._quantile_functions(rng.standard_normal((2, 512)) + shift, GROUPS)
        for shift in (0.3, 0)
    )

    def statistic(gaps):
        return (gaps @ gaps.T)[np.triu_indices(len(gaps), 1)].mean()

    gaps = transport._flat(own - other)
    without = np.array([statistic(np.delete(gaps, group, axis=0)) for group in range(GROUPS)])
    expected = GROUPS * statistic(gaps) - (GROUPS - 1) * without
    assert transport._squared_w2(own, other) == pytest.approx(expected)


# Not blind


def test_correlation_is_measured_when_the_marginals_are_right():
    target, correlation = mld.Gaussian(2), 0.4
    x = exact(target, 100_000) @ np.linalg.cholesky([[1, correlation], [correlation, 1]]).T
    scores = mld.score(x, target)
    w2 = np.linalg.norm(np.sqrt([1 + correlation, 1 - correlation]) - 1)
    assert scores["w2"].value == pytest.approx(w2, rel=0.04)
    assert 0.85 < scores["kl"].value / (-np.log1p(-(correlation**2)) / 2) < 1.03
    assert scores["tv"].status == "ok"


def test_dependence_without_correlation_is_seen():
    x = exact(BOX, 20_000)
    x[:, 1] = np.copysign(x[:, 0], x[:, 1])
    assert abs(np.corrcoef(x[:, 0], x[:, 1])[0, 1]) < 0.03
    scores = mld.score(x, BOX)
    assert scores["tv"].low > 0.6
    assert scores["kl"].low > 0.5


def test_dependence_within_the_simplex_is_seen():
    # Keeping the cyclic orders of three coordinates keeps every marginal and covariance.
    target = mld.Dirichlet([1.0] * 6)
    x = exact(target, 20_000)
    odd = (x[:, 0] - x[:, 1]) * (x[:, 1] - x[:, 2]) * (x[:, 2] - x[:, 0]) < 0
    x[odd, :2] = x[odd, 1::-1]
    scores = mld.score(x, target)
    assert 0.15 < scores["tv"].low < 0.5
    assert 0.05 < scores["kl"].low < np.log(2)


@pytest.mark.parametrize(
    ("target", "mean"), [(BOX, 0.0), (mld.UniformBox(1), 0.0), (mld.Dirichlet([2.0] * 8), 1 / 8)]
)
def test_a_collapsed_chain_is_seen(target, mean):
    scores = mld.score(np.full((20_000, target.coordinates), mean), target)
    assert scores["w2"].value == pytest.approx(target.spread, rel=0.02)
    assert scores["tv"].low > 0.9
    assert scores["kl"].low > 2


@pytest.mark.parametrize("target", [BOX, mld.Dirichlet([2.0] * 4), mld.Dirichlet([0.001] * 4)])
def test_one_percent_outside_is_seen(target):
    x = exact(target, 200_000)
    x[::100, 0] = 1.01
    scores = mld.score(x, target)
    assert scores["tv"].status == "ok"
    assert scores["tv"].value == pytest.approx(0.01, abs=0.003)
    assert scores["tv"].boundary_mass == pytest.approx(0.01)
    assert scores["kl"].status == "infinite"


# POT


def test_transport_is_solved_beyond_pots_default_cap():
    a, b = np.random.default_rng(0).standard_normal((2, 2500, 32))
    costs = spatial.distance.cdist(a, b, "sqeuclidean")
    optimum = costs[optimize.linear_sum_assignment(costs)].mean()
    with pytest.warns(UserWarning, match="numItermax"):
        assert pot().emd2([], [], costs) > optimum * (1 + 1e-6)
    assert cloud_w2(a.T, b.T) ** 2 == pytest.approx(optimum, rel=1e-9)


@pytest.mark.parametrize("method", ["lower_bound", "plug_in"])
def test_a_shift_by_three_scores_three(method):
    target = mld.Gaussian(2)
    w2 = mld.distance(exact(target, 10_000) + np.array([3, 0]), target, "w2", method=method)
    assert (w2.value, w2.method, w2.status) == (pytest.approx(3, rel=0.03), method, "ok")


def test_the_plug_in_knows_its_floor():
    target = mld.Gaussian(32)
    w2 = mld.distance(exact(target, 2000), target, "w2", method="plug_in")
    assert w2.floor > 5
    assert (w2.value, w2.status) == (pytest.approx(w2.floor, rel=0.01), "at_floor")


def test_the_plug_in_keeps_mass_that_few_subsamples_meet():
    target = mld.Gaussian(1)
    x = exact(target, 2000)
    x[0] = 1e4
    w2 = mld.distance(x, target, "w2", method="plug_in")
    assert w2.value == pytest.approx(1e4 / np.sqrt(2000), rel=0.01)


def test_pot_loads_no_other_array_library(tmp_path):
    for name in ("jax", "torch"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('{name} was imported')")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("POT_BACKEND")}
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "from mld.distances.plug_in import pot; pot().emd2"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, check=True)


def test_the_users_own_pot_is_whole(tmp_path):
    (tmp_path / "torch.py").write_text("print('asked for torch'); raise ImportError")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("POT_BACKEND")}
    script = (
        "import os, sys; sys.path.insert(0, sys.argv[1]);"
        "from mld.distances.plug_in import pot; before = {**os.environ}; pot(); print('ours');"
        "assert not [k for k in os.environ.keys() - before if 'POT' in k]; import ot;"
        "print(*(each.emd2([], [], each.dist(ot.unif(1)[None])) for each in (ot, pot())))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], env=environment)
    lines = printed.decode().splitlines()
    assert (lines[:2], lines[-1]) == (["ours", "asked for torch"], "0.0 0.0")


# Awkward input


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint8])
def test_the_type_of_the_draws_does_not_matter(dtype):
    target = mld.Gaussian(3, mean=100, scale=10)
    x = np.round(exact(target, 8192) + 4)
    expected = values(mld.score(x, target))
    assert values(mld.score(x.astype(dtype), target)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_scale_of_the_draws_does_not_matter(scale):
    # Each target has a reference of its own, so the answers agree within their noise.
    target = mld.Gaussian(4, scale=scale)
    x = exact(target, 100_000) + 0.4 * scale
    found = values(mld.score(x, target))
    assert found | {"w2": found["w2"] / scale} == pytest.approx(shift_distances(0.8), rel=0.03)
    plug_in = mld.distance(x + 1.6 * scale, target, "w2", method="plug_in")
    assert plug_in.value / scale == pytest.approx(4, rel=0.03)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e200])
def test_runaway_chains_are_counted(bad):
    x = exact(BOX, 1000)
    x[[3, 999], [0, 5]] = bad
    for estimate in (*mld.score(x, BOX).values(), mld.distance(x, BOX, "w2", method="plug_in")):
        assert (estimate.status, estimate.diverged) == ("diverged", 2)


@pytest.mark.parametrize("share", [0.25, 1.0])
def test_points_repeated_on_the_boundary_are_its_mass(share):
    x = exact(BOX, 8192)
    x[: int(share * len(x))] = 1.0
    scores = mld.score(x, BOX, correlated=False)
    assert scores["tv"].boundary_mass == share
    assert scores["tv"].value == pytest.approx(share, abs=0.01)
    assert scores["kl"].value == np.inf
    plug_in = mld.distance(x, BOX, "w2", method="plug_in", correlated=False)
    assert scores["w2"].status == plug_in.status == "ok"


def test_kl_is_infinite_for_a_law_known_to_be_singular():
    reading = Scorer(BOX, 256, 0).read(exact(BOX, 256).T, METRICS, interior=False)
    assert reading.estimate(KL).status == "infinite"


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "target",
    [
        BELL,
        mld.Dirichlet([0.001] * 5),
        mld.Dirichlet([0.01] * 5),
        mld.Dirichlet(1.0, counts=[1e9, 1e9, 0]),
        mld.TruncatedGaussian(3, lower=10, upper=11),
    ],
    ids=repr,
)
def test_exact_draws_are_at_the_floor(target, dtype):
    scores = mld.score(exact(target, 8192).astype(dtype), target)
    assert statuses(scores) == {"at_floor"}
    for estimate in scores.values():
        assert estimate.low == estimate.boundary_mass == 0
        assert 0 <= estimate.value <= estimate.high < np.inf


def test_dependence_is_sought_beyond_the_first_block():
    target = mld.Logistic(130)
    x = exact(target, 8192)
    assert statuses(mld.score(x, target)) == {"at_floor"}
    x[:, 129] = x[:, 128]
    assert statuses(mld.score(x, target)) == {"ok"}


def test_rounding_past_a_wall_is_not_boundary_mass():
    target = mld.UniformBox(8, lower=100.1, upper=100.2)
    for seed in range(20):
        x = exact(target, 4096, seed).astype(np.float32)
        assert mld.distance(x, target, "kl", seed=seed).value < np.inf


def test_a_far_tail_has_its_closed_forms():
    # On [10, 11] the target is nearly exponential, with rate 10.1.
    target = mld.TruncatedGaussian(1, lower=10, upper=11)
    x = 10 + np.random.default_rng(0).exponential(1 / 20.2, 100_000)
    expected = {"w2": np.sqrt(2) / 20.2, "tv": 1 / 4, "kl": np.log(2) - 1 / 2}
    assert values(mld.score(x, target)) == pytest.approx(expected, rel=0.05)


def test_sorted_draws_score_as_shuffled_ones():
    target = mld.Gaussian(1)
    x = np.sort(exact(target, 50_000), axis=0)
    assert statuses(mld.score(x, target, correlated=False)) == {"at_floor"}
    shifted = mld.score(x + 1, target, correlated=False)
    assert values(shifted) == pytest.approx(shift_distances(1), rel=0.04)
    with pytest.raises(ValueError, match="sorted, say so"):
        mld.score(x, target)


@pytest.mark.parametrize("shape", [(8, 500), (500,), (500, 7), (2, 8, 500), ()])
def test_a_wrong_shape_is_named(shape):
    with pytest.raises(ValueError, match=r"shape \(draws, 8\)"):
        mld.score(np.zeros(shape), BOX)


def test_too_few_draws_are_refused():
    with pytest.raises(ValueError, match=f"at least {MIN_DRAWS} draws"):
        mld.score(exact(BOX, MIN_DRAWS - 1), BOX)


def test_one_metric_scores_as_all_three_do():
    x = 0.9 * exact(BOX, 1001)
    assert {metric: mld.distance(x, BOX, metric) for metric in METRICS} == mld.score(x, BOX)


# Properties


@properties
@given(arrays(float, st.tuples(st.integers(128, 200), st.just(2)), elements=st.floats(-1e6, 1e6)))
def test_any_finite_cloud_gets_ordered_intervals(x):
    untouched = x.copy()
    for target in (mld.Gaussian(2), mld.UniformBox(2), mld.Dirichlet([1.0, 2.0])):
        scores = mld.score(x, target)
        assert all(0 <= e.low <= e.value <= e.high for e in scores.values())
        assert scores["tv"].high <= 1
    assert np.array_equal(x, untouched)


@properties
@given(arrays(np.int8, (2, 12)), st.sampled_from([1e-8, 1.0, 1e8]))
def test_transport_on_a_line_matches_sorted_points(pair, scale):
    a, b = scale * pair.astype(float)
    expected = np.sqrt(np.mean((np.sort(a) - np.sort(b)) ** 2))
    assert cloud_w2(a[None], b[None]) == pytest.approx(expected, abs=1e-5 * scale)


@properties
@given(arrays(float, 50, elements=st.floats(allow_nan=False)))
def test_a_cell_counts_the_edges_below(x):
    cells = Cells(exact(mld.Gaussian(1), 256).T)
    x = np.append(x, cells.edges)
    codes = cells.encode(x[None])[0]
    assert np.array_equal(codes, np.searchsorted(cells.edges[0], x))
    assert codes.max() < CELLS


@properties
@given(arrays(float, (2, GROUPS), elements=st.floats(0, 1)))
def test_checkpoints_share_their_bootstrap_weights(pair):
    first, second = (Score(groups, floor=0).replicates() for groups in pair)
    assert first[0] == pytest.approx(pair[0].mean())
    assert first - second == pytest.approx(bootstrap(pair[0] - pair[1]))


def test_lower_bounds_do_not_wait_for_slow_imports():
    code = (
        "import sys, mld, numpy as np; x = np.random.default_rng(0).dirichlet([2, 2, 2], 500);"
        "import mld.cli.score; mld.score(x, mld.Dirichlet([2, 2, 2]));"
        "assert not {'sklearn', 'pandas', 'scipy.stats', 'scipy.optimize'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
