"""The paired engine, against the exact engine, quadrature and closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

from mld.distances import KL, METRICS, TV, W2, Method, Status
from mld.distances.paired import PairedScorer
from mld.engines import ENGINES
from mld.engines.cell import Cell
from mld.engines.choices import TargetChoice
from mld.engines.exact.run import ExactRun
from mld.engines.paired.curve import Curve
from mld.engines.paired.pairs import Pairs, paired_chains
from mld.engines.paired.partner import Partner
from mld.engines.settling import twins_start
from mld.engines.stepping import stepper
from mld.measurements import Limit, Reason
from mld.rates.windows import bias_reasons
from mld.samplers import make_sampler
from mld.samplers.mirrored import MLD
from mld.samplers.ula import ULA
from mld.study.plan import Plan
from mld.targets import (
    BallGaussian,
    CorrelatedGaussian,
    Dirichlet,
    Gaussian,
    UniformBall,
    UniformBox,
)

PAIRED = ENGINES["paired"]
SIMPLEX = Dirichlet.in_dimension(2, alpha=2)


class WrongDrift(ULA):
    def force(self, y):
        return 1.2 * super().force(y)


class WrongNoise(ULA):
    def step(self, state, noise):
        kick = noise.normal(state.shape)
        kick *= math.sqrt(2.4 * self.step_size)
        return state - self.step_size * self.force(state) + kick


class Momentum(MLD):
    def init(self, x):
        return super().init(x), 0 * x


class StrongDrift(MLD):
    pure = True

    def force(self, y):
        return 1.03 * super().force(y)


def pairs_of(sampler, count, seed=0):
    target = sampler.target
    return paired_chains(sampler, target.default_start, twins_start(target, count, seed), seed)


def cell_of(family, dim, **settings):
    defaults = dict.fromkeys(["start", "step_sizes", "iterations"])
    defaults |= {"sampler_kind": "mld", "sampler_options": {}}
    family = TargetChoice.model_validate(family)
    return Cell(family=family, dim=dim, engine="paired", budget=3e9, **defaults | settings)


@pytest.mark.parametrize(
    "target", [UniformBox(dim=3), UniformBall(dim=3), Dirichlet.in_dimension(3, alpha=1)]
)
def test_a_glide_stays_inside_keeps_its_speed_and_volume_and_can_be_undone(target):
    rng, domain = np.random.default_rng(0), target.domain
    x = target.draw(2000, rng)
    velocity = domain.tangent(rng.standard_normal(x.shape))
    end, turned = domain.glide(x, velocity, 0.3)
    kept = np.isfinite(end).all(axis=0)
    assert kept.mean() > 0.9
    assert (turned != velocity).any(axis=0)[kept].mean() > 0.2
    x, velocity, end, turned = (each[:, kept].copy() for each in (x, velocity, end, turned))
    assert (domain.margin(end) >= 0).all()
    assert np.allclose((turned**2).sum(axis=0), (velocity**2).sum(axis=0))
    assert np.allclose(domain.glide(end, -turned, 0.3), [x, -velocity])
    # A map that keeps volume and speed leaves the uniform law as it is.
    assert stats.ks_2samp(domain.margin(x), domain.margin(end)).pvalue > 0.01


@pytest.mark.parametrize(
    ("kind", "target", "step"),
    [
        ("mld", Dirichlet.in_dimension(3, alpha=0.5), 4.0),
        ("mld", BallGaussian(dim=3, scale=0.4), 0.3),
        ("reflected", Dirichlet.in_dimension(3, alpha=3), 0.01),
        ("reflected", BallGaussian(dim=3, scale=0.5), 0.2),
        ("reflected", CorrelatedGaussian(dim=3, scale=0.5, correlation=0.7), 0.1),
    ],
)
@np.errstate(all="ignore")
def test_a_partner_keeps_the_target_at_a_step_where_many_proposals_fail(kind, target, step):
    rng, chart = np.random.default_rng(1), make_sampler(kind, target, step).chart
    partner, count = Partner(target, chart, step), 20_000
    place = partner.place(chart.to_dual(target.draw(count, rng)))
    for _ in range(12):
        old = place
        place = partner.step(old, rng.standard_normal(old.y.shape), rng.exponential(size=count))
    assert 0.02 < (place.y == old.y).all(axis=0).mean() < 0.7
    found, exact = chart.to_primal(place.y), target.draw(count, rng)
    for feature in (lambda x: x[0], lambda x: x[-1], target.potential, target.domain.margin):
        assert stats.ks_2samp(feature(found), feature(exact)).pvalue > 0.002


def test_a_partners_error_in_energy_is_of_fifth_order_in_its_time():
    rng, chart = np.random.default_rng(2), SIMPLEX.domain.mirror()
    y, normal = chart.to_dual(SIMPLEX.draw(20_000, rng)), rng.standard_normal((2, 20_000))

    def failing(step, allowed):
        partner = Partner(SIMPLEX, chart, step)
        new = partner.step(partner.place(y), normal, np.full(y.shape[1], allowed))
        return (new.y == y).all(axis=0).mean()

    assert failing(0.04, 1e-5) > 0.1
    assert failing(0.01, 1e-5 / 2**5) == pytest.approx(failing(0.04, 1e-5), rel=0.1)


def test_the_bounds_follow_quadrature_in_the_plane():
    """The values are from benchmarks/plane.py."""
    sampler = make_sampler("mld", SIMPLEX, 2**-6)
    pairs, scorer = pairs_of(sampler, 8192), PairedScorer(SIMPLEX, 0)
    x = np.tile(SIMPLEX.default_start, (2, 64))
    assert stepper(Pairs.of(sampler), Pairs.of(sampler).init(x)).compiled == "yes"
    truths = {
        100: (0.0689, 0.1369, 6.648e-2),
        400: (0.0063, 0.01292, 6.558e-4),
        1500: (0.001679, 0.00434, 6.587e-5),
    }
    for iteration, truth in truths.items():
        x, _, partners = np.vsplit(pairs.advance(iteration), 3)
        reading = scorer.read(x, partners, METRICS.values())
        for metric, value, share in zip((W2, TV, KL), truth, (0.85, 0.85, 0.75), strict=True):
            estimate = reading.estimate(metric)
            assert estimate.status is Status.OK
            assert estimate.low < value < estimate.value / share
        assert scorer.upper_bound(x, partners).low > truth[0]
    assert scorer.upper_bound(x, partners).value < 1.5 * reading.estimate(W2).value


def test_low_is_seldom_above_the_truth_however_the_pairs_are_coupled():
    """A normal law that is a little too wide, turned against its partners by any angle."""
    target, rng, width = Gaussian(dim=2), np.random.default_rng(3), 1.01
    scorer, square = PairedScorer(target, 0), 2 * math.log(width**2) / (1 - width**-2)
    truths = {
        W2: math.sqrt(2) * (width - 1),
        TV: math.exp(-square / 2 / width**2) - math.exp(-square / 2),
        KL: width**2 - 1 - 2 * math.log(width),
    }
    above, shown = dict.fromkeys(truths, 0), 0
    for angle in np.geomspace(1e-3, np.pi / 2, 200):
        y, other = rng.standard_normal((2, 2, 512))
        reading = scorer.read(width * (math.cos(angle) * y + math.sin(angle) * other), y, truths)
        for metric, truth in truths.items():
            above[metric] += reading.estimate(metric).low > truth
        shown += reading.estimate(TV).status is Status.OK
    assert max(above.values()) <= 10
    assert shown > 60


def test_partners_with_the_chains_own_law_score_at_the_floor():
    target, rng = Gaussian(dim=4), np.random.default_rng(4)
    scorer, statuses = PairedScorer(target, 0), []
    for _ in range(60):
        y, other = rng.standard_normal((2, 4, 512))
        reading = scorer.read(math.cos(0.1) * y + math.sin(0.1) * other, y, METRICS.values())
        statuses += [reading.estimate(metric).status for metric in METRICS.values()]
        assert 1e-4 < reading.estimate(TV).floor < 0.03
    assert statuses.count(Status.OK) <= 0.05 * len(statuses)


@pytest.mark.parametrize(("kind", "variance"), [(WrongDrift, 1 / 1.2), (WrongNoise, 1.2), (ULA, 1)])
def test_a_wrong_sampler_has_a_bias_that_does_not_vanish(kind, variance):
    target = Gaussian(dim=1)
    for step in (0.04, 0.01):
        sampler = kind(target, step)
        assert PAIRED.objection(sampler, target.default_start) is None
        _, twins, partners = np.vsplit(pairs_of(sampler, 4096).advance(round(4 / step)), 3)
        drift = 1.2 if kind is WrongDrift else 1
        truth = abs(math.sqrt(variance / (1 - drift * step / 2)) - 1)
        found = PairedScorer(target, 0).read(twins, partners, [W2]).estimate(W2)
        assert found.value == pytest.approx(truth, rel=0.06)


def test_a_drift_that_cancels_the_steps_bias_does_not_pass_for_a_higher_order():
    """Down to a step of 0.06 its bias falls as step^1.3. Then it turns, and rises."""
    family = {"kind": "dirichlet", "alpha": [0.8, 2, 5]}
    cell = cell_of(family, 2, sampler_kind=f"{__file__}:StrongDrift", accuracies={"tv": (0.02,)})
    limits = next(PAIRED.measure([cell.model_copy(update={"chains": 2048})]))[1].limits
    reasons = bias_reasons(limits, cell.target.spread, PAIRED)
    used = [limit for limit, reason in zip(limits, reasons, strict=True) if not reason]
    steps, values = np.log([(limit.step_size, limit.value) for limit in used]).T
    assert Reason.LEVEL in reasons
    assert np.polyfit(steps, values, 1)[0] < 0.1


@pytest.mark.parametrize(("order", "fitted"), [(1, 13), (0.25, 13), (0, 5)])
def test_only_a_level_bias_is_fitted_at_its_smallest_steps_alone(order, fitted):
    known = {"metric": "tv", "method": Method.LOWER_BOUND, "status": Status.OK, "floor": 0}
    limits = [
        Limit(step_size=step, value=0.09 * step**order, low=0.08 * step**order, **known)
        for step in 2 ** -np.arange(0, 6.5, 0.5)
    ]
    assert bias_reasons(limits, 1, PAIRED) == [Reason.LEVEL] * (13 - fitted) + [""] * fitted


@pytest.mark.parametrize(
    ("kind", "target", "words"),
    [
        ("mld", SIMPLEX, None),
        ("psgla", SIMPLEX, None),
        ("reflected", UniformBall(dim=2), None),
        ("ula", Gaussian(dim=2), None),
        ("projected", SIMPLEX, "does not stay inside"),
        ("myula", UniformBox(dim=2), "does not stay inside"),
        ("psgla", Dirichlet.in_dimension(2, alpha=1), "does not stay inside"),
        ("mala", SIMPLEX, "not a Gaussian move"),
        ("smld", Dirichlet(alpha=1, counts=[40, 20, 10]), "more than one normal vector"),
        (Momentum, SIMPLEX, "not a point of its chart"),
        ("mld", Dirichlet.in_dimension(2, alpha=0.005), "round onto the boundary"),
    ],
)
def test_what_a_partner_cannot_follow_is_left_to_particles(kind, target, words):
    objection = PAIRED.objection(make_sampler(kind, target, 0.1), target.default_start)
    assert words in objection if words else objection is None


def test_the_curve_halfway_is_that_of_the_step_between():
    def curve(step):
        iterations = np.unique(np.ceil(np.geomspace(1, 9 / step, 60)))
        values = np.hypot(np.exp(-step * iterations), step)[None]
        return Curve(step, iterations, values, 0 * iterations, np.r_[step], np.r_[1 / step])

    between = curve(0.01).halfway(curve(0.01 / math.sqrt(2)))
    step = 0.01 / 2**0.25
    assert between.step == pytest.approx(step)
    for accuracy in (0.1, 0.02, 0.011):
        cost = -math.log(accuracy**2 - step**2) / 2 / step
        assert between.costs(accuracy)[0] == pytest.approx(cost, rel=0.02)
    assert between.costs(0.008)[0] == math.inf


def test_a_search_finds_the_exact_engines_costs_and_brackets_its_limits():
    accuracies = {"w2": (0.03, 0.01), "tv": (0.03, 0.01), "kl": (0.003, 0.0003)}
    cell = cell_of({"kind": "uniform_box"}, 2, accuracies=accuracies)
    own, exact = (next(ENGINES[name].measure([cell]))[1] for name in ("paired", "exact"))
    for found, truth in zip(own.costs, exact.costs, strict=True):
        assert found.iterations == pytest.approx(truth.iterations, rel=0.2)
        assert found.step_size == pytest.approx(truth.step_size, rel=0.45)
        assert found.lattice < 1.5
    step = min(limit.step_size for limit in own.limits)
    run = ExactRun(cell.sampler(step), cell.origin)
    last = {row.method: row for row in own.limits if (row.metric, row.step_size) == (W2, step)}
    lower, upper = last[Method.LOWER_BOUND], last[Method.UPPER_BOUND]
    assert lower.low < run.distance(W2, run.horizon) < upper.high
    assert upper.value < 3 * lower.value


@pytest.mark.parametrize("options", [{}, {"decay": 0.3}, {"iterate": "uniform"}])
def test_given_iterations_are_scored_under_any_schedule_and_from_a_law(options):
    family = {"kind": "truncated_gaussian", "mean": 0.3, "scale": 0.5}
    cell = cell_of(
        family,
        2,
        sampler_options=options,
        start=TargetChoice.model_validate(family | {"mean": -0.3}),
        step_sizes=(0.02,),
        iterations=(20,),
        accuracies={"tv": (0.1,)},
    ).model_copy(update={"chains": 10_001})
    (own,), (other,) = (
        next(ENGINES[name].measure([cell]))[1].curves for name in ("paired", "particles")
    )
    assert (own.iteration, own.chains, own.status) == (20, 10_001, Status.OK)
    assert own.value == pytest.approx(other.value, abs=0.025)


def test_chains_that_run_away_are_reported_as_diverged():
    cell = cell_of(
        {"kind": "gaussian"}, 1, sampler_kind="ula", step_sizes=(4.0,), accuracies={"w2": (0.1,)}
    ).model_copy(update={"chains": 128})
    found = next(PAIRED.measure([cell]))[1]
    assert {row.status for row in found.limits + found.costs} == {Status.DIVERGED}


def test_each_sampler_can_have_its_own_budget(tmp_path):
    def plan(budget):
        experiment = "target: {kind: dirichlet, alpha: 1}, samplers: [mld, myula], dims: 2"
        (tmp_path / "a.yaml").write_text(f"experiments: {{a: {{{experiment}, budget: {budget}}}}}")
        return [(e.cell.engine, e.cell.budget) for e in Plan.read(tmp_path / "a.yaml").entries]

    assert plan("{mld: 4e10}") == [("paired", 4e10), ("particles", 3e9)]
    assert plan("1e8") == [("paired", 1e8), ("particles", 1e8)]
    with pytest.raises(ValueError, match="Did you mean 'myula'"):
        plan("{myla: 1e9}")
    with pytest.raises(ValueError, match=r"budget.*mld: should be greater than 0"):
        plan("{mld: -1}")
