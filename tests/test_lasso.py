"""The ℓ1 ball, the lasso's posterior, and its paths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

import mld
from mld.engines.checks import check_sampler, check_target
from mld.engines.reference import referenced
from mld.engines.stepping import stepper
from mld.samplers import make_sampler
from mld.sections.papers import figures, findings
from mld.sections.papers.lasso import LassoPaths

BALL = mld.L1Ball(2.0)
points = arrays(float, st.tuples(st.integers(1, 6), st.just(3)), elements=st.floats(-50, 50))
quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(points)
def test_the_projection_is_the_nearest_point(x):
    """No vertex makes an acute angle with x, seen from there."""
    near = BALL.project(x)
    assert (BALL.margin(near) >= -1e-13).all()
    assert (2 * np.abs(x - near).max(axis=0) <= ((x - near) * near).sum(axis=0) + 1e-10).all()
    assert (BALL.margin(BALL.reflect(x)) >= -1e-13).all()


def test_a_point_is_reflected_in_its_facet():
    x = np.array([[1.5, 0.1], [-1.0, 0.2]])
    assert BALL.reflect(x) == pytest.approx(np.array([[1.0, 0.1], [-0.5, 0.2]]))


@quick
@given(points)
def test_the_mirror_map_inverts(y):
    mirror = BALL.mirror()
    assert mirror.to_dual(mirror.to_primal(y / 5)) == pytest.approx(y / 5, abs=1e-7)
    assert np.isfinite(mirror.log_jacobian(1e4 * y)).all()


def test_the_gradients_are_right_and_the_steps_compile():
    check_target(target := mld.Lasso())
    check_sampler(make_sampler("mld", target, 0.01))
    for kind in ("mld", "reflected"):
        assert stepper(make_sampler(kind, target, 0.01), np.ones((10, 32))).compiled == "yes"
    assert "log barrier" in make_sampler("mla", target, 0.01).objection()


def test_the_potential_is_the_sum_of_squares():
    x, y = load_diabetes(return_X_y=True)
    x, target = x * len(x) ** 0.5, mld.Lasso(fraction=0.25, noise=0.5**0.5)
    beta = np.random.default_rng(0).normal(size=(10, 4))
    squares = (((y - y.mean())[:, None] - x @ beta) ** 2).sum(axis=0)
    assert np.diff(target.potential(beta)) == pytest.approx(np.diff(squares))
    fit = LinearRegression().fit(x, y)
    assert target.domain.radius == pytest.approx(np.abs(fit.coef_).sum() / 4)
    assert np.diff(mld.Lasso().potential(beta)) == pytest.approx(np.diff(squares) / 2 / y.var())


def test_the_reference_is_the_gaussian_cut_down_by_rejection():
    target = mld.Lasso(3, predictors=["bmi", "s1", "s2"], fraction=0.9, reference_draws=4096)
    precision = target.gradient(target.least_squares + np.eye(3))
    random = np.random.default_rng(0)
    x = random.multivariate_normal(target.least_squares[:, 0], np.linalg.inv(precision), 40_000)
    kept = x[np.abs(x).sum(axis=1) < target.domain.radius]
    assert {e.status for e in mld.score(kept, referenced(target)).values()} == {"at_floor"}
    assert mld.score(x, target)["tv"].value > 0.5


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(30, 3)).round(3), columns=["y", "weight", "dose"])
    return frame.assign(sex=random.integers(2, size=30))


@pytest.mark.parametrize(
    "saved",
    [{"index": False}, {}, {"index_label": False}, {"sep": ";", "decimal": ","}, {"sep": "\t"}],
)
def test_a_table_is_read_as_people_save_it(table, saved, tmp_path):
    table.to_csv(path := tmp_path / "t.csv", **saved)
    target, x = mld.Lasso(3, data=path, response="y"), table.iloc[:, 1:]
    assert target.table.predictors == ("weight", "dose", "sex")
    expected = LinearRegression().fit(x, table.y).coef_ * x.std(ddof=0).to_numpy()
    assert target.least_squares[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t, {"response": None}, "give `response`, one of its columns: y, weight"),
        (lambda t: t, {"response": "Y"}, "Did you mean 'y'"),
        (lambda t: t, {"predictors": ["y", "dose", "sex"]}, "unknown predictor 'y'"),
        (lambda t: t.assign(id=range(30)), {}, "must be 4, .* weight, dose, sex, id"),
        (lambda t: t.assign(sex=1), {}, "'sex' is constant"),
        (lambda t: t.assign(sex=2 * t.dose), {}, "combination of others"),
        (lambda t: t.assign(sex="f"), {}, "line 2, column sex: 'f' is not a number"),
        (lambda t: t.assign(y=t.y.mask(t.index == 4)), {}, "line 6 has a missing value"),
        (lambda t: t.assign(y=t.y.mask(t.index == 4, np.inf)), {}, "line 6 .* infinite"),
        (lambda t: t.head(3).assign(sex=[0, 1, 0]), {}, "needs 4 rows"),
    ],
)
def test_a_bad_table_gets_its_cause(table, change, options, cause, tmp_path):
    change(table).to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match=cause):
        mld.Lasso(3, data=path, **{"response": "y"} | options)


def test_a_table_of_whole_numbers_is_read(tmp_path):
    (path := tmp_path / "t.csv").write_text("age,y\n1,3\n2,5\n3,7\n")
    assert mld.Lasso(1, data=path, response="y").table.y.tolist() == [3, 5, 7]


def test_myulas_path_is_near_the_posteriors_and_a_divergence_is_told():
    part = LassoPaths(runs=1, step_factor=1e-4, iterations=20_000, repeats=32)
    (rows,) = part.measure(0).values()
    assert ((rows.myula - rows.truth).abs() < 0.25 * rows.deviation).all()
    # As read off the end of Wall HMC's path in their Figure 4.
    theirs = [-0.3, -11, 25, 15.1, -16.4, 5.4, -4.9, 5.4, 27.4, 3.3]
    assert list(rows.truth) == pytest.approx(theirs, abs=0.7)
    both = pd.concat([rows, rows.assign(fraction=2, myula=np.nan)])
    assert "diverges at t = 2." in " ".join(findings.lasso(part, both).findings)
    assert len(figures.lasso(both).panels) == 2
