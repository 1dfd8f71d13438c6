"""Polytopes, against bodies whose laws are known: skewed cubes and simplices."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse, stats

import mld
from mld.cli import main
from mld.engines.choices import TargetChoice
from mld.geometry.polytopes import newton
from mld.samplers import make_sampler
from mld.study.cache import Store, users_files
from mld.study.plan import Plan
from mld.study.schema import read_study

SKEW = np.array([[1e-4, 2e-4, 0], [3, -1, 2], [4e3, 5e3, 6e3]])
SHIFT = np.array([5.0, -70, 1e4])
CHAINS = 2720  # one block, so one compilation. Noise leaves a gap of 0.04 once in 3,000 times
SQUARE = np.vstack([np.eye(2), -np.eye(2)]), np.array([1.0, 1, 0, 0])
seeded = settings(derandomize=True, deadline=None, max_examples=8, database=None)


def skewed(A, b):
    """The body A u ≤ b in x = SHIFT + SKEW u, with a row twice and one that is far off."""
    A, b = np.vstack([A, 7 * A[0], A[1]]), np.r_[b, 7 * b[0], b[1] + 1e6]
    A = A @ np.linalg.inv(SKEW)
    return mld.UniformPolytope(A, b + A @ SHIFT)


def unskewed(x):
    return np.linalg.solve(SKEW, (x - SHIFT).T).T


CUBE = skewed(np.vstack([np.eye(3), -np.eye(3)]), np.r_[1, 1, 1, 0, 0, 0])
SIMPLEX = skewed(np.vstack([-np.eye(3), np.ones(3)]), np.r_[0, 0, 0, 1])
PLANE = mld.UniformPolytope(-np.eye(4), np.zeros(4), A_eq=np.ones((2, 4)), b_eq=[1, 1])
RANDOM = mld.UniformPolytope(body="random", dim=3)
KNOWN = {
    "cube": (CUBE, unskewed, stats.uniform),
    "simplex": (SIMPLEX, unskewed, stats.beta(1, 3)),
    "simplex by an equality": (PLANE, lambda x: x, stats.beta(1, 3)),
}
RUNS = {  # step, iterations, and the gap in a distribution function that noise and bias may leave
    "dikin": (0.1, 200, 0.04),
    "mala": (0.1, 200, 0.04),
    "mamla": (0.05, 400, 0.04),
    "mld": (0.15, 120, 0.05),
    "mla": (0.01, 500, 0.06),
    "reflected": (0.01, 400, 0.04),
    "projected": (0.002, 1500, 0.08),
    "myula": (0.0005, 5000, 0.12),
    "hit_and_run": (None, 30, 0.04),
    "billiard": (None, 30, 0.04),
}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        *product(RUNS, ["simplex"]),
        *product(["hit_and_run", "billiard", "mala", "mld"], ["cube", "simplex by an equality"]),
    ],
)
def test_known_laws_are_reproduced(kind, body):
    (target, back, law), (step, iterations, gap) = KNOWN[body], RUNS[kind]
    x = mld.sample(target, kind, step_size=step, iterations=iterations, chains=CHAINS)
    assert x.shape == (CHAINS, target.coordinates)
    assert max(stats.kstest(column, law.cdf).statistic for column in back(x).T) < gap
    if kind != "myula":
        assert target.domain.margin(x.T).min() >= 0


@pytest.mark.parametrize(("kind", "step"), [("hit_and_run", None), ("mala", 0.2), ("mld", 0.1)])
def test_a_gaussian_on_a_turned_square_is_a_turned_truncated_gaussian(kind, step):
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    square = mld.Polytope(SQUARE[0] @ turn, [2, 0.5, 0, 1])
    target = mld.Restricted(mld.Gaussian(2), square)
    x = mld.sample(target, kind, step_size=step, iterations=80 if step else 8, chains=CHAINS)
    for column, ends in zip(turn @ x.T, [(0, 2), (-1, 0.5)], strict=True):
        assert stats.kstest(column, stats.truncnorm(*ends).cdf).statistic < 0.04


def test_a_plug_in_on_a_polytope_with_an_equality():
    class Tilted(mld.CustomTarget):
        domain = property(lambda self: mld.Polytope(-np.eye(3), [0, 0, 0], [[1, 1, 1]], [1]))

        def potential(self, x):
            return -2 * np.log(x[0])

        def gradient(self, x):
            return -2 / x * np.c_[[1, 0, 0]]

    x = mld.sample(Tilted(2), "hit_and_run", iterations=12, chains=CHAINS)
    assert stats.kstest(x[:, 0], stats.beta(3, 2).cdf).statistic < 0.04


def test_redundant_rows_go_and_the_cube_is_a_cube_again():
    facets = CUBE.domain.frame.domain
    assert (CUBE.domain.facets, SIMPLEX.domain.facets, PLANE.dim) == (6, 4, 3)
    assert np.abs(facets.normals).max(axis=1) == pytest.approx(1)
    assert facets.offsets == pytest.approx(1, abs=1e-3)


@seeded
@given(st.integers(0, 10**6))
def test_units_of_rows_and_coordinates_do_not_matter(seed):
    random = np.random.default_rng(seed)
    A, b = RANDOM.domain.frame.domain.arrays[:2]
    rows, units = 10 ** random.uniform(-9, 9, len(b)), 10 ** random.uniform(-9, 9, 3)
    plain, scaled = (
        mld.UniformPolytope(A, b),
        mld.UniformPolytope(A * np.c_[rows] / units, b * rows),
    )
    assert scaled.domain.frame.basis / np.c_[units] == pytest.approx(
        plain.domain.frame.basis, abs=1e-2
    )
    y = mld.sample(scaled, "hit_and_run", iterations=5, chains=8)
    assert (y / units @ A.T < b).all()
    assert (scaled.domain.margin(y.T) > 0).all()


@seeded
@given(st.integers(0, 10**6), st.sampled_from([1, 10, 1000]))
def test_the_projection_is_the_nearest_point(seed, reach):
    random = np.random.default_rng(seed)
    A = np.vstack([random.standard_normal((12, 4)), np.eye(4), -np.eye(4)])
    b = np.r_[random.integers(0, 2, 12) * (A[:12, 0] < 0) + (A[:12, 0] >= 0), np.ones(8)]
    domain, x = mld.Polytope(A, b), reach * random.standard_normal((4, 20))
    near = domain.project(x)
    assert (A @ near - np.c_[b]).max() < 1e-9
    assert (domain.margin(near)[domain.margin(x) < 0] == 0).all()
    for point, move in zip(near.T, (x - near).T, strict=True):
        # The move is a positive combination of the normals of the facets that are touched.
        touched = np.vstack([A[A @ point - b > -1e-8], np.zeros(4)])
        assert optimize.nnls(touched.T, move)[1] < 1e-8 * reach
    assert domain.margin(domain.reflect(x)).min() >= 0


@pytest.mark.parametrize("target", [RANDOM, SIMPLEX], ids=["by H", "by G"])
def test_the_entropic_map_follows_its_formulas(target):
    facets, law = target.domain.frame.domain, mld.Gaussian(3, mean=0.3)
    (A, b, _), mirror = facets.arrays, facets.mirror()
    y = np.random.default_rng(0).standard_normal((3, 70)) * 3
    z, force, log_jacobian = (
        mirror.to_primal(y),
        mirror.dual_gradient(law, y),
        mirror.log_jacobian(y),
    )
    gaps = []
    for j, s in enumerate(b - z.T @ A.T):
        inverse = np.linalg.inv(A.T / s @ A)
        sigma = np.diag(A @ inverse @ A.T) / s
        assert -A.T @ np.log(s) == pytest.approx(y[:, j], abs=1e-5)
        assert inverse @ (z[:, j] - 0.3 + A.T @ (sigma / s)) == pytest.approx(force[:, j], abs=1e-5)
        gaps.append(np.linalg.slogdet(inverse)[1] - log_jacobian[j])
    assert np.ptp(gaps) < 1e-4


def test_far_duals_stay_inside_and_diverged_ones_stay_diverged():
    mirror = RANDOM.domain.mirror()
    x = mirror.to_primal(np.c_[40 * np.eye(3), [np.nan, 0, 0]])
    assert (RANDOM.domain.margin(x[:, :3]) >= 0).all()
    assert np.isnan(x[:, 3]).all()


def test_the_barrier_is_inverted_from_afar():
    facets = RANDOM.domain.frame.domain
    y = np.random.default_rng(0).standard_normal((3, 70)) * np.logspace(-2, 5, 70)
    z = facets.barrier(np.zeros_like(y)).to_primal(y)
    assert facets.barrier(z).dual == pytest.approx(y, rel=1e-5)


def test_batched_factors_are_choleskys():
    random = np.random.default_rng(0)
    columns, weights = random.standard_normal((7, 12)), random.random((12, 5))
    expected = np.linalg.cholesky(np.einsum("ik,kj,lk->jil", columns, weights, columns))
    assert newton.factor(columns, weights).T.reshape(5, 7, 7) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SQUARE[0], [1, 1, -2, 0]), "empty: rows 0, 2"),
        (([[1], [-1], [0]], [1, 1, -1]), "empty: row 2"),
        (([[1, 0], [-1, 0]], [0, -1]), "empty"),
        ((*SQUARE, [[1, 1]], [3]), "empty"),
        ((*SQUARE, [[1, 1], [2, 2]], [1, 1]), "empty: its equalities"),
        ((SQUARE[0][:3], [1, 1, 0]), "unbounded"),
        ((SQUARE[0], [1, np.inf, 0, 0]), "unbounded"),
        (([[1, 0], [-1, 0], [2, 0]], [1, 1, 5]), "unbounded"),
        ((SQUARE[0], [1, 0, 0, 0]), "flat: rows 1, 3"),
        ((*SQUARE, [[1, 1]], [2]), "flat: it is a single point"),
        (
            (np.r_[-np.eye(5), np.eye(5)], [0] * 5 + [10] + [1e20] * 4, [[1, -1, -1, 0, 0]], [0]),
            "only seems so beside the 1e.20 in b",
        ),
        (
            (
                np.r_[-np.eye(3), np.eye(3)],
                [1] * 6,
                np.float32([[1, 2, 7], [0.1, 0.2, 0.7]]),
                [0, 0],
            ),
            "nearly a combination",
        ),
        ((SQUARE[0], [1, 1, 0]), "a number for each of the 4 rows"),
        ((SQUARE[0], [1, 1, 0, np.nan]), "no NaN"),
        ((*SQUARE, [[1, 1]]), "give both A_eq and b_eq"),
        ((*SQUARE, [[1, 1, 1]], [1]), "A's 2 columns"),
        ((np.broadcast_to(1.0, (10**5, 10**4)), [1]), "past the limit"),
    ],
)
def test_a_bad_body_is_told_what_it_is(arguments, message):
    for kind in (mld.Polytope, mld.UniformPolytope):
        with pytest.raises(ValueError, match=message):
            kind(*arguments)


def test_thin_and_far_is_not_flat():
    assert mld.Polytope(SQUARE[0], [1e6 + 1e-3, 1e-12, -1e6, 0]).dim == 2


@pytest.mark.parametrize("infinity", [1e12, 1e20, 1e30, np.inf])
def test_a_vast_bound_that_other_rows_make_needless_is_none(infinity):
    bounds = np.r_[-np.eye(3), np.eye(3)], [0, 0, 0, 10, infinity, infinity]
    body = mld.Polytope(*bounds, [[1, -1, -1]], [0])
    assert (body.dim, body.facets) == (2, 3)
    assert body.centre.ravel() == pytest.approx([20 / 3, 10 / 3, 10 / 3], rel=1e-3)


def test_a_vast_bound_that_cuts_the_body_stays():
    body = mld.Polytope(np.r_[SQUARE[0], [[1e20, 1e20]]], [*SQUARE[1], 1e20])
    assert body.facets == 3


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"Aeq": [[1, 1]], "beq": [1]}, "'Aeq'. Did you mean 'A_eq'"),
        ({"A": sparse.csr_array(SQUARE[0])}, r"sparse.*A\.toarray"),
        ({"b": SQUARE[1] + 1j}, "b must hold real numbers"),
        (None, r"one sparse matrix.*A\.toarray"),
    ],
)
def test_a_bad_npz_is_told_its_cause(tmp_path, arrays, message):
    if arrays:
        np.savez(tmp_path / "body.npz", **{"A": SQUARE[0], "b": SQUARE[1]} | arrays)
    else:
        sparse.save_npz(tmp_path / "body.npz", sparse.csr_array(SQUARE[0]))
    with pytest.raises(ValueError, match=message):
        mld.UniformPolytope(body=tmp_path / "body.npz")


@seeded
@given(dim=st.integers(4, 12), seed=st.integers(0, 1000))
def test_a_balanced_body_has_a_cubes_moments_and_is_no_cube(dim, seed):
    target = mld.UniformPolytope(body="balanced", dim=dim, seed=seed)
    normals, offsets, cosines = target.domain.frame.domain.arrays
    assert target.domain.centre.ravel() == pytest.approx(np.ones(2 * dim), abs=0.01)
    assert offsets == pytest.approx(np.ones(2 * dim), abs=0.01)
    assert normals.T @ normals == pytest.approx(2 * np.eye(dim), abs=0.01)
    assert normals.sum(axis=0) == pytest.approx(np.zeros(dim), abs=0.01)
    assert cosines.min(axis=1).mean() > -0.99
    assert mld.UniformPolytope.dim_with(2 * dim, body="balanced") == dim


def test_birkhoffs_draws_are_doubly_stochastic():
    target = mld.UniformPolytope(body="birkhoff", dim=9)
    x = mld.sample(target, "billiard", iterations=30, chains=2000).reshape(-1, 4, 4)
    assert np.r_[x.sum(axis=1), x.sum(axis=2)] == pytest.approx(1)
    assert x.mean(axis=0) == pytest.approx(1 / 4, abs=0.02)
    assert TargetChoice(kind="uniform_polytope", body="birkhoff").with_coordinates(16) == target
    with pytest.raises(ValueError, match="1, 4, 9, 16"):
        mld.UniformPolytope(body="birkhoff", dim=8)


def test_a_step_size_is_asked_of_exactly_those_that_have_one():
    with pytest.raises(ValueError, match="hit_and_run takes no step_size"):
        mld.sample(CUBE, "hit_and_run", step_size=0.1, iterations=1, chains=1)
    with pytest.raises(ValueError, match="dikin needs a step_size"):
        mld.sample(CUBE, "dikin", iterations=1, chains=1)
    assert "uniform law on a polytope" in make_sampler("billiard", mld.UniformBox(2), 1).objection()


def test_a_study_reads_a_file_and_searches_no_step(tmp_path):
    np.savez(tmp_path / "body.npz", A=-np.eye(4), b=np.zeros(4), A_eq=np.ones((1, 4)), b_eq=[1])
    (study := tmp_path / "study.yaml").write_text(
        "experiments: {own: {target: {kind: uniform_polytope, body: body.npz,"
        " reference_draws: 8192}, samplers: hit_and_run, dims: 3, metrics: tv, accuracies: 0.1}}"
    )
    cell = Plan(read_study(study)).entries[0].cell
    assert users_files(cell) == [tmp_path / "body.npz"]
    Store(tmp_path).fill([cell])
    made = Store(tmp_path).read(cell)
    (cost,), (limit,) = made.costs, made.limits
    assert (cost.status, cost.lattice, cost.note, limit.status) == ("ok", 1, "", "at_floor")
    assert 1 < cost.iterations < 10
    np.savez(tmp_path / "other.npz", A=SQUARE[0], b=SQUARE[1], lb=[0, 0])
    with pytest.raises(ValueError, match="unknown array 'lb'"):
        mld.UniformPolytope(body=tmp_path / "other.npz")
    with pytest.raises(ValueError, match="has dimension 3, not 4"):
        mld.UniformPolytope(body=tmp_path / "body.npz", dim=4)


def test_a_built_in_target_takes_a_polytope_in_a_study():
    domain = {"kind": "polytope", "body": "birkhoff"}
    target = TargetChoice(kind="gaussian", domain=domain).with_coordinates(9)
    assert (target.dim, target.coordinates, target.reference_kind) == (4, 9, "chains")


def test_e_coli_has_its_known_size():
    pytest.importorskip("cobra")
    target = mld.UniformPolytope(body="e_coli_core")
    assert (target.coordinates, target.dim, target.domain.facets) == (95, 24, 36)


def test_flux_samples_are_scored_as_cobrapy_saves_them(tmp_path, capsys, monkeypatch):
    cobra = pytest.importorskip("cobra")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, (a, dead) = cobra.Model("fork"), (cobra.Metabolite(m, compartment="c") for m in "ad")
    fluxes = {"IN": {a: 1}, "OUT2": {a: -1}, "OUT1": {a: -1}, "BLOCKED": {a: -1, dead: 1}}
    for (name, changes), most in zip(fluxes.items(), [10, 1000, 4, 1000], strict=True):
        model.add_reactions([reaction := cobra.Reaction(name, upper_bound=most)])
        reaction.add_metabolites(changes)
    model.objective = "IN"
    cobra.io.write_sbml_model(model, tmp_path / "fork.xml")
    target = f"{{kind: uniform_polytope, body: {tmp_path / 'fork.xml'}, reference_draws: 4096}}"
    table = cobra.sampling.sample(model, 2000, method="achr", thinning=10, seed=0)
    table += np.random.default_rng(0).normal(scale=1e-9, size=table.shape)
    statuses = []
    for saved in (table, table.iloc[:, ::-1], table[table.IN > 5]):
        saved.to_csv(tmp_path / "samples.csv")
        assert main(["score", str(tmp_path / "samples.csv"), "--target", target]) == 0
        statuses.append(capsys.readouterr().out.count(" at_floor\n"))
    assert statuses == [3, 3, 0]
