"""The compiled maps, against SciPy, NumPy and exact arithmetic."""

from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import optimize, special

from mld.fusion import elementary
from mld.fusion.elementary import softmax
from mld.fusion.elementary import tanh_each as tanh
from mld.geometry.kernels import invert_barrier, project_simplex, prox_simplex, reflect_simplex

seeded = settings(derandomize=True, deadline=None, max_examples=60)
LARGEST = float(np.finfo(float).max)
BLOCKS = [(64, 128), (33, 255), (3, 2048), (1000, 16), (1, 1), (7, 1)]

exp, log = (np.vectorize(function, [float]) for function in (elementary.exp, elementary.log))


def clouds(*bounds):
    """Clouds wide enough to run both a vectorised loop and its scalar remainder."""
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=21)
    return st.one_of(arrays(float, shapes, elements=st.floats(-b, b)) for b in bounds)


def decimal_softmax(column):
    values = [Decimal(value) for value in [*column, 0]]
    weights = [(value - max(values)).exp() for value in values]
    return [float(weight / sum(weights)) for weight in weights]


def rational_projection(column):
    """The threshold is the largest of (sum of the k largest entries - 1) / k."""
    values = [Fraction(value) for value in column]
    sums = accumulate(sorted(values, reverse=True))
    threshold = max((total - 1) / k for k, total in enumerate(sums, 1))
    return [float(max(value - threshold, 0)) for value in values]


def reflect_one_by_one(column):
    while column.min() < 0:
        for i in range(len(column)):
            normal = np.eye(len(column))[i] - 1 / len(column)
            column = column - 2 * min(column[i], 0) * normal / (normal @ normal)
    return column


def on_plane(shape, noise):
    x = np.random.default_rng(0).normal(scale=noise, size=shape)
    return x - x.mean(axis=0) + 1 / len(x)


def unit_prox(x):
    return prox_simplex(x, np.ones(len(x)))


SIMPLEX_MAPS = [project_simplex, reflect_simplex, unit_prox, invert_barrier]


@seeded
@given(clouds(1, 40, 800, LARGEST))
def test_softmax_is_accurate_in_every_entry(y):
    expected = np.apply_along_axis(decimal_softmax, 0, y)
    np.testing.assert_allclose(softmax(y), expected, rtol=3e-15, atol=1e-307)


def test_softmax_keeps_tiny_entries_accurate():
    y = np.random.default_rng(0).uniform([[0], [-700]], [[3], [0]], (2, 1000))
    np.testing.assert_allclose(softmax(y), np.apply_along_axis(decimal_softmax, 0, y), rtol=6e-16)


@pytest.mark.parametrize("shape", BLOCKS)
def test_softmax_matches_scipy(shape):
    y = np.random.default_rng(0).normal(size=shape)
    expected = special.softmax(np.vstack([y, np.zeros(shape[1])]), axis=0)
    np.testing.assert_allclose(softmax(y), expected, rtol=4e-15)


def test_softmax_at_the_extremes():
    y = np.array([[1e300, -1e300, LARGEST, -np.inf], [1e300, -1e300, -LARGEST, 0]])
    np.testing.assert_array_equal(
        softmax(y).T, [[0.5, 0.5, 0], [0, 0, 1], [1, 0, 0], [0, 0.5, 0.5]]
    )


@seeded
@given(clouds(1e-300, 1e-6, 1, 25, np.inf))
def test_tanh_matches_numpy_and_is_odd(y):
    np.testing.assert_allclose(tanh(y), np.tanh(y), rtol=7e-16)
    np.testing.assert_array_equal(tanh(-y), -tanh(y))


def test_tanh_on_a_fine_grid():
    y = np.array([np.linspace(-25, 25, 200_001), np.geomspace(1e-20, 25, 200_001)])
    np.testing.assert_allclose(tanh(y), np.tanh(y), rtol=7e-16)
    np.testing.assert_allclose(tanh(y), np.tanh(y), rtol=0, atol=3.4e-16)
    assert np.abs(tanh(y)).max() == 1


@seeded
@given(clouds(0.1, 1, 3, 1e6, LARGEST), st.sampled_from([0, 0, 1, -50, 1e15]))
def test_projection_matches_exact_arithmetic(x, shift):
    expected = np.apply_along_axis(rational_projection, 0, x + shift)
    np.testing.assert_allclose(project_simplex(x + shift), expected, rtol=0, atol=1e-15)


@pytest.mark.parametrize("noise", [0, 1e-3, 0.1, 10])
@pytest.mark.parametrize("shape", BLOCKS)
def test_projection_meets_the_optimality_conditions(shape, noise):
    rng = np.random.default_rng(0)
    x = rng.dirichlet(np.ones(shape[0]), shape[1]).T + noise * rng.normal(size=shape)
    projection = project_simplex(np.ascontiguousarray(x))
    assert projection.min() >= 0
    np.testing.assert_allclose(projection.sum(axis=0), 1, rtol=1e-14)
    # Every coordinate that is not exactly zero has moved down by the largest amount.
    move = x - projection
    assert (move.max(axis=0) - move)[projection != 0].max() < 1e-14


def test_projection_fixes_points_on_the_boundary():
    x = project_simplex(np.random.default_rng(0).normal(scale=0.1, size=(50, 200)))
    np.testing.assert_allclose(project_simplex(x), x, rtol=0, atol=3e-16)


@seeded
@given(clouds(1e-310, 2, 1e6, np.inf))
def test_log_matches_numpy(x):
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(log(x), np.log(x), rtol=5e-16)


@np.errstate(invalid="ignore")
def test_log_on_a_fine_grid_and_of_nan():
    x = np.array([np.linspace(0.5, 2, 100_001), np.geomspace(5e-324, 1e308, 100_001)])
    x[0, ::1000] = np.nan
    np.testing.assert_allclose(log(x), np.log(x), rtol=5e-16)


def test_exp_matches_numpy_from_underflow_to_overflow():
    x = np.r_[np.linspace(-760, 730, 100_001), np.linspace(-1, 1, 20_001), np.nan, LARGEST, np.inf]
    with np.errstate(over="ignore", invalid="ignore"):
        for signed in (x, -x):
            np.testing.assert_allclose(exp(signed), np.exp(signed), rtol=5e-16, atol=5e-324)


@pytest.mark.parametrize("noise", [0.01, 0.3, 3])
@pytest.mark.parametrize("rows", [2, 3, 9])
def test_reflection_matches_one_face_at_a_time(rows, noise):
    x = on_plane((rows, 37), noise)
    expected = np.apply_along_axis(reflect_one_by_one, 0, x)
    np.testing.assert_allclose(reflect_simplex(x), expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("noise", [1e-3, 1, 1e3, 1e100])
@pytest.mark.parametrize("shape", BLOCKS)
def test_reflection_lands_in_the_simplex_from_any_distance(shape, noise):
    folded = reflect_simplex(on_plane(shape, noise))
    assert folded.min() >= 0
    np.testing.assert_allclose(folded.sum(axis=0), 1, rtol=1e-10)


@seeded
@given(clouds(0.1, 3, 1e6, 1e100), st.sampled_from([0, 1e-12, 1e-3, 1, 1e6]))
def test_prox_meets_the_optimality_conditions(x, weight):
    weights = weight * np.arange(1.0, len(x) + 1)
    z = prox_simplex(x, weights)
    np.testing.assert_allclose(z.sum(axis=0), 1, rtol=2e-8)
    if weight == 0:
        np.testing.assert_allclose(z, project_simplex(x), rtol=0, atol=2e-8)
    else:
        assert z.min() > 0
        pull = weights[:, None] / z
        assert (np.ptp(z - x - pull, axis=0) < 1e-7 * (1 + np.abs(x) + pull).max(axis=0)).all()


@seeded
@given(clouds(1, 30, 1e6, 1e100))
def test_barrier_inverse_matches_a_bracketed_root(y):
    def solve(column):
        gaps = column.max() - column
        t = optimize.brentq(lambda t: (1 / (t + gaps)).sum() - 1, 0.5, len(y) + 1, xtol=1e-15)
        return 1 / (t + gaps)

    np.testing.assert_allclose(invert_barrier(y), np.apply_along_axis(solve, 0, y), rtol=1e-13)


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize(
    ("function", "value"),
    [(softmax, v) for v in (np.nan, np.inf)]
    + [(function, v) for function in SIMPLEX_MAPS for v in (np.nan, np.inf, -np.inf)],
)
def test_a_diverged_chain_becomes_nan_and_spares_the_others(function, value, row):
    x = on_plane((3, 37), 1)
    expected = function(x)
    x[row, [2, 36]], expected[:, [2, 36]] = value, np.nan
    np.testing.assert_allclose(function(x), expected, rtol=0, atol=1e-15)


def test_tanh_keeps_nan():
    y = np.tile([np.nan, np.inf, -np.inf, 0], (3, 5))
    np.testing.assert_array_equal(tanh(y), np.tanh(y))


@pytest.mark.parametrize("function", [softmax, tanh, *SIMPLEX_MAPS])
def test_input_is_untouched_and_may_have_no_chains(function):
    x = np.random.default_rng(0).normal(size=(5, 37))
    original = x.copy()
    assert not np.shares_memory(function(x), x)
    np.testing.assert_array_equal(x, original)
    assert function(np.empty((5, 0))).shape[1] == 0
