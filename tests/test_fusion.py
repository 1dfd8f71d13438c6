"""Compiled steps, against the same steps run by NumPy."""

import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import mld
from mld.engines.chains import Chains
from mld.engines.noise import Noise
from mld.engines.stepping import _trace, interpreted, parts, stepper
from mld.fusion import loops
from mld.measurements import Compiled
from mld.samplers import SAMPLERS, make_sampler
from mld.streams import generator, stream
from mld.study.cache import measure
from mld.study.plan import Plan
from mld.study.tables import Tables, build_tables

TARGETS = [
    mld.Logistic(3),
    mld.TruncatedGaussian(3, mean=0.3, scale=0.5, condition_number=4),
    mld.UniformBox(3),
    mld.CorrelatedGaussian(3, lower=[0, -1, -2]),
    mld.BallGaussian(3),
    mld.Beta(3, 0.5, 2),
    mld.Dirichlet([1, 2, 3, 4]),
]
PAIRS = [
    sampler
    for target in TARGETS
    for kind in SAMPLERS
    if not (sampler := make_sampler(kind, target, 0.02)).objection() and kind != "hit_and_run"
] + [
    make_sampler("mld", TARGETS[-1], 0.02, reference=1),
    make_sampler("smld", mld.Dirichlet(1, counts=[30, 0, 9]), 0.002),
    make_sampler("sgrld", mld.Dirichlet(1, counts=[30, 0, 9]), 0.002, batch_size=5),
    make_sampler("scir", mld.Dirichlet(0.1, counts=[300, 0, 90]), 0.2, batch_size=100),
    make_sampler("mala", mld.Dirichlet([1, 1, 1]), 0.02),
]
COLUMN, MATRIX = np.array([[0.5], [-2.0], [3.0]]), np.arange(9.0).reshape(3, 3) / 9


def noise():
    return Noise(stream(0, "fusion"))


def compiled(sampler, state):
    steps = stepper(sampler, state)
    assert steps.compiled is Compiled.YES
    return steps


def stepping(formula):
    class Formula(mld.Sampler):
        pure = True

        def step(self, state, noise):
            return formula(state, noise)

    return Formula(mld.Gaussian(3), 0.1)


def awkward(chains):
    x = generator(0, "awkward").standard_normal((3, chains))
    x.ravel()[2::7] = np.resize([0, np.nan, 1, np.inf, -1e300, -np.inf, 1e-310], x.size)[2::7]
    return x


@np.errstate(all="ignore")
def assert_traced_like_numpy(formula, chains=37, rtol=1e-12):
    """Through the bare trace, where no trial run can turn a fault into a fall back to Python."""
    sampler, x = stepping(formula), awkward(chains)
    (found,) = _trace(sampler, x)(1, x, noise().words)
    np.testing.assert_allclose(found, sampler.step(x.copy(), noise()), rtol=rtol, atol=1e-13)
    np.testing.assert_array_equal(x, awkward(chains))


@pytest.mark.parametrize("sampler", PAIRS, ids=lambda s: f"{s.kind}-{s.target.kind}")
@np.errstate(invalid="ignore")  # a proposal may fall outside the domain
def test_every_sampler_compiles_to_its_own_formula(sampler):
    state = sampler.init(sampler.target.draw(37, generator(0, "start")))
    found = compiled(sampler, state)(state, noise(), 8)
    for ours, numpys in zip(
        *map(parts, (found, interpreted(sampler, state, noise(), 8))), strict=True
    ):
        np.testing.assert_allclose(ours, numpys, rtol=1e-7, atol=1e-11)


def in_place(x, noise):
    y = x.copy()
    same = y
    y *= 2
    y += noise.normal(x.shape)
    return same - x


def unused_draw(x, noise):
    first, _, last = noise.normal(x.shape[1]), noise.normal(x.shape), noise.normal(x.shape)
    return (x * last).sum(axis=0) * first + x


FORMULAS = {
    "extremes": lambda x, _: np.minimum(x.max(axis=0), 1) + np.maximum(x, np.min(x, 0)[None]),
    "means": lambda x, _: x - x.mean(axis=0, keepdims=True) + np.einsum("ij,ij->j", x, x),
    "powers": lambda x, _: np.where(x > 0, x**0.5 + x**-1 + x**1.5, x**2 + x**3 + 2**x),
    "truths": lambda x, _: ((x > 0) + (x > 1)) * 1.0 + (~(x < 0) & np.isfinite(x)) * COLUMN,
    "elementary": lambda x, _: np.where(x < 0.5, np.exp(x) * np.tanh(x), np.log(x) + np.log1p(x)),
    "rounding": lambda x, _: np.clip(np.rint(3 * x), -2, COLUMN) * np.sign(x) + np.hypot(1, x),
    "rows": lambda x, _: np.vstack([x[-1], x[[1, 0]] * x[:2]]) + x[COLUMN[:, 0] < 0] + x[::-1],
    "matrices": lambda x, _: MATRIX @ np.tanh(x) + COLUMN[:, 0] @ x + np.ones_like(x),
    "whole constants": lambda x, _: x * np.arange(x.shape[1]) + np.ones(x.shape, int),
    "lengths": lambda x, _: x[0, :] / np.linalg.norm(x, axis=0)[None, :] + np.isinf(x),
    "bounds that are NaN": lambda x, _: np.maximum(COLUMN * [[1], [np.nan], [1]], np.minimum(2, x)),
    "like calls": lambda x, _: np.tanh(2 * x) * np.tanh(3 * x) + np.tanh(2 * x) + np.exp(2 * x),
    "like totals": lambda x, _: x[:2].sum(axis=0) * x[1:].sum(axis=0) + x[:2].sum(axis=0) + x,
    "unchanged": lambda x, _: x,
    "in place": in_place,
    "unused draw": unused_draw,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_operations_mean_what_they_do_in_numpy(name):
    assert_traced_like_numpy(FORMULAS[name])


@pytest.mark.parametrize("chains", [1, 3])
def test_one_chain_or_as_many_as_coordinates_confuses_no_axis(chains):
    assert_traced_like_numpy(lambda x, noise: unused_draw(x, noise) * COLUMN + x[1], chains)


MOVES = [
    lambda a, b, _: a + b,
    lambda a, b, _: a * np.tanh(b),
    lambda a, b, _: np.where(a > 0.1, b, COLUMN),
    lambda a, b, _: np.maximum(a, b[0]),
    lambda a, b, _: a - b.sum(axis=0) / 3,
    lambda a, b, _: np.vstack([a[1:], b[:1]]),
    lambda a, b, noise: a + noise.normal(b.shape),
]


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(MOVES), st.integers(0, 9)), min_size=3, max_size=9))
def test_random_formulas_are_scheduled_rightly(moves):
    def formula(x, noise):
        values = [np.tanh(x)]
        for move, earlier in moves:
            values.append(move(values[-1], values[earlier % len(values)], noise))
        return values[-1]

    assert_traced_like_numpy(formula, rtol=1e-9)


def through_a_view(x, _):
    y = x + 1
    row = y[0]
    y *= 0.5
    return y + row


def assigning(x, _):
    y = x.copy()
    y[0] = 1
    return y


def forgiving(x, _):
    try:
        return x / 2 if x.max(axis=0).any() else x
    except Exception:
        return 0 * x


def catching(x, _):
    try:
        with np.errstate(invalid="raise"):
            return np.log(x + 1)
    except FloatingPointError:
        return x


UNTRACEABLE = {
    "a floating-point error": catching,
    "a branch on a value": lambda x, _: x + 1 if (x > 0).all() else x / 2,
    "a sum over the chains": lambda x, _: x - x.mean(axis=1, keepdims=True) / 2,
    "a function of SciPy's": lambda x, _: special.erf(x),
    "another law": lambda x, noise: x + noise.generator.random(x.shape),
    "single precision": lambda x, _: x + (x > 0) * np.float32(0.1),
    "a test of the type": lambda x, _: x + isinstance(x, np.ndarray),
    "a very long formula": lambda x, _: sum(x / k for k in range(1, 250)) / 7,
    "a change through a view": through_a_view,
    "an assignment": assigning,
    "a handler": forgiving,
}
REASONS = {
    "another law": Compiled.GENERATOR,
    "a very long formula": Compiled.TOO_LONG,
    "a test of the type": Compiled.OTHER_NUMBERS,
}


@pytest.mark.parametrize("name", UNTRACEABLE)
def test_what_cannot_be_traced_runs_in_python(name):
    sampler, x = stepping(UNTRACEABLE[name]), np.ones((3, 5))
    reason = REASONS.get(name, Compiled.OPERATION)
    assert stepper(sampler, x).compiled is reason
    with pytest.warns(UserWarning, match=reason.removeprefix("no: ")) as warned:
        found = mld.sample(
            sampler.target, type(sampler), step_size=0.1, iterations=3, chains=5, start=1
        )
    located = reason in (Compiled.OPERATION, Compiled.GENERATOR)
    assert ("test_fusion.py, line" in str(warned[0].message)) == located
    own = Noise(stream(0, "chains", sampler).spawn(1)[0])
    np.testing.assert_array_equal(found.T, interpreted(sampler, x, own, 3))


def test_users_code_is_called_at_every_iteration_unless_all_of_it_is_pure():
    calls = []

    class Counted(mld.Gaussian):
        def gradient(self, x):
            calls.append(x)
            return x

    class Pure(Counted):
        pure = True

    class Own(SAMPLERS["ula"]):
        pure = True

    def count(target):
        calls.clear()
        Chains(Own(target, 0.1, decay=0.5), target.default_start, 2, 0).advance(1000)
        return len(calls)

    assert count(Counted(3)) == 1000
    assert count(Pure(3)) < 50
    with pytest.warns(UserWarning, match=r"not marked pure \(Counted\)"):
        mld.sample(Counted(3), Own, step_size=0.1, iterations=1, chains=2)


@pytest.mark.parametrize(
    ("sampler", "target"), [("my.py:Tamed", TARGETS[2]), ("gallery.py:Kinetic", TARGETS[0])]
)
def test_the_examples_compile(sampler, target):
    sampler = make_sampler(str(Path(__file__).parents[1] / "examples" / sampler), target, 0.1)
    assert compiled(sampler, sampler.init(target.default_start))


@np.errstate(all="ignore")
def test_a_potential_and_its_gradient_share_their_exponentials(monkeypatch):
    sources = []
    monkeypatch.setattr(loops, "_compile", lambda source, _: sources.append(source) or print)
    sampler = make_sampler("hmc", TARGETS[-1], 0.1, leapfrogs=2)
    _trace(sampler, sampler.init(sampler.target.default_start))
    assert sources[0].count("softmax(") == 2


def test_a_difference_of_squares_is_zero_on_the_wall():
    sampler, x = stepping(lambda x, _: np.sqrt(0.7 * 0.7 - x * x)), np.full((3, 40), 0.7)
    np.testing.assert_array_equal(_trace(sampler, x)(1, x, noise().words)[0], 0)


def test_a_state_keeps_its_type_and_its_copies_apart():
    Pair = namedtuple("Pair", "x kept")
    sampler, x = stepping(lambda s, _: Pair(y := s[0] + s[1], y.copy())), np.ones((3, 5))
    state = compiled(sampler, (x, x))((x, x), noise(), 3)
    assert (state.x == 8).all()
    assert not np.shares_memory(*state)


def test_a_state_that_is_not_all_clouds_runs_in_python():
    sampler = stepping(lambda s, _: (s[0] / s[1], s[1] + 1))
    assert stepper(sampler, (np.ones((3, 5)), 1)).compiled is Compiled.STATE


@pytest.mark.parametrize("engine", ["exact", "paired", "particles"])
@pytest.mark.parametrize("pure", [True, False])
def test_a_study_says_whether_its_steps_were_compiled(engine, pure, tmp_path):
    (tmp_path / "own.py").write_text(
        f"import mld\nclass Own(mld.GaussianMove):\n    pure = {pure}\n"
        "    def force(self, x):\n        return x\n"
    )
    (tmp_path / "study.yaml").write_text(
        "experiments: {one: {target: gaussian, samplers: ['own.py:Own'], dims: [1], start: 3, "
        f"step_sizes: [0.2], metrics: [tv], accuracies: [0.3], chains: 2048, engine: {engine}}}}}"
    )
    plan = Plan.read(tmp_path / "study.yaml")
    build_tables(plan, lambda cell: next(measure([cell]))[1]).write(tmp_path)
    tables, expected = Tables.read(tmp_path), Compiled.YES if pure else Compiled.NOT_PURE
    assert set(tables.complexity.compiled) == set(tables.ranking.compiled) == {expected}
    assert set(tables.curves.compiled) == {Compiled.NOT_RUN if engine == "exact" else expected}


def test_a_long_run_is_the_same_in_one_call_as_in_many():
    sampler, x = make_sampler("ula", mld.Gaussian(2), 1e-6), np.ones((2, 4))
    steps, own = compiled(sampler, x), noise()
    pieces = steps(steps(x, own, 100_001), own, 200_002)
    np.testing.assert_array_equal(steps(x, noise(), 300_003), pieces)


def test_one_compilation_serves_all_numbers_and_sizes():
    def run(dim, scale, step_size, chains):
        target = mld.TruncatedGaussian(dim, scale=scale, upper=scale)
        mld.sample(target, "myula", step_size=step_size, iterations=1, chains=chains)
        return loops._compile.cache_info().misses

    assert run(2, 1, 0.5, 7) == run(300, 0.3, 1e-4, 1000)


def test_a_processor_without_vector_or_fused_instructions_gives_the_same_chains(tmp_path):
    script = """
import sys, numpy, mld
box, simplex = mld.TruncatedGaussian(5, mean=0.3), mld.Dirichlet([2] * 5)
pairs = (box, "mld"), (box, "reflected"), (simplex, "mld"), (simplex, "myula"), (simplex, "mamla")
clouds = [mld.sample(*pair, step_size=0.002, iterations=20, chains=1001) for pair in pairs]
numpy.save(sys.argv[1], clouds)
"""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": tmp_path}
    for name, variables in ("native", {}), ("generic", generic):
        command = [sys.executable, "-c", script, tmp_path / name]
        subprocess.run(
            command, env=os.environ | variables, cwd=Path(__file__).parents[1], check=True
        )
    assert list(tmp_path.rglob("*repeat_*"))
    native, generic = (np.load(tmp_path / f"{name}.npy") for name in ("native", "generic"))
    np.testing.assert_allclose(generic, native, rtol=0, atol=1e-11)
