"""Samplers with a velocity, a memory or a second gradient, and the paired step, in JAX."""

import math

import jax
import jax.numpy as jnp

from benchmarks.speed.cases import ALPHA, MEAN, SCALE, Case
from benchmarks.speed.peers import euler, simplex
from benchmarks.speed.peers.chain import Chain
from benchmarks.speed.peers.euler import Euler, Map
from benchmarks.speed.peers.layout import Cloud, Layout

State = tuple[Cloud, ...]

LEAPFROGS, JITTER = 3, 1 / 3


def _mirror(case: Case, layout: Layout) -> Euler:
    return euler.simplex_mirror(case, layout) if case.on_simplex else euler.box_mirror(layout)


def _potential(case: Case, layout: Layout) -> Map:
    """W, written so that the compiler finds its exponentials again in the force."""

    def on_simplex(y: Cloud) -> Cloud:
        _, last, mass = simplex.softmax(layout, y)
        return ALPHA * ((case.dim + 1) * jnp.log(mass / last) - layout.sum(y))

    def on_box(y: Cloud) -> Cloud:
        x = euler.tanh(layout, y)
        return layout.sum((x - MEAN) ** 2 * (0.5 / SCALE**2) - jnp.log(1 - x * x))

    return on_simplex if case.on_simplex else on_box


def _first_draw(y: Cloud) -> Cloud:
    return jax.random.normal(jax.random.key(2**20), y.shape)


def leimkuhler_matthews(case: Case, layout: Layout) -> Chain:
    mirror, b = _mirror(case, layout), case.step_size

    def step(state: State, noise: Cloud, _: jax.Array) -> State:
        y, last = state
        return y - b * mirror.force(y) + (last + noise) / 2, noise

    def init(x: Cloud) -> State:
        return (y := mirror.to_dual(x)), math.sqrt(2 * b) * _first_draw(y)

    return Chain(step, init, lambda state: mirror.to_primal(state[0]))


def baoab(case: Case, layout: Layout) -> Chain:
    """Two half kicks in a row are one, so the state needs no force. The friction is 1."""
    mirror, h = _mirror(case, layout), case.step_size

    def step(state: State, noise: Cloud, _: jax.Array) -> State:
        y, before = state
        after = math.exp(-h) * before + math.sqrt(-math.expm1(-2 * h) / (2 * h)) * noise
        y = y + h / 2 * (before + after)
        return y, after - h * mirror.force(y)

    def init(x: Cloud) -> State:
        return (y := mirror.to_dual(x)), _first_draw(y) - h / 2 * mirror.force(y)

    return Chain(step, init, lambda state: mirror.to_primal(state[0]))


def midpoint(case: Case, layout: Layout) -> Chain:
    mirror, b = _mirror(case, layout), case.step_size

    def step(y: Cloud, noise: Cloud, key: jax.Array) -> Cloud:
        first, second = jax.random.split(key)
        u, bridge = jax.random.uniform(first, y.shape), jax.random.normal(second, y.shape)
        between = y + u * (noise - b * mirror.force(y)) + jnp.sqrt(2 * b * u * (1 - u)) * bridge
        return y - b * mirror.force(between) + noise

    return Chain(step, mirror.to_dual, mirror.to_primal)


def _tested(new: State, old: State, gain: Cloud, key: jax.Array) -> State:
    passed = gain < jax.random.exponential(key, gain.shape)
    return tuple(jnp.where(passed, *pair) for pair in zip(new, old, strict=True))


def hmc(case: Case, layout: Layout) -> Chain:
    mirror, potential = _mirror(case, layout), _potential(case, layout)

    def step(old: State, noise: Cloud, key: jax.Array) -> State:
        (y, force, energy), (first, second) = old, jax.random.split(key)
        h = case.step_size * (1 + jax.random.uniform(first, energy.shape, float, -JITTER, JITTER))
        v = fresh = noise * (2 * case.step_size) ** -0.5
        for leap in range(LEAPFROGS):
            v = v - (h if leap else h / 2) * force
            y = y + h * v
            force = mirror.force(y)
        new = y, force, potential(y)
        gain = new[2] - energy + layout.sum((v - h / 2 * force) ** 2 - fresh**2) / 2
        return _tested(new, old, gain, second)

    def init(x: Cloud) -> State:
        return (y := mirror.to_dual(x)), mirror.force(y), potential(y)

    return Chain(step, init, lambda state: mirror.to_primal(state[0]))


def pairs(case: Case, layout: Layout) -> Chain:
    """MLD's chains and their twins, and partners that take a fourth-order flight and a test."""
    mirror, potential, b = _mirror(case, layout), _potential(case, layout), case.step_size
    force, t = mirror.force, math.sqrt(2 * b)

    def step(state: State, noise: Cloud, key: jax.Array) -> State:
        y, gradient, energy = old = state[2:]
        first = noise * (1 / t)
        v = first - t / 6 * gradient
        y = y + t / 2 * v
        v = v - 2 * t / 3 * force(y - t * t / 24 * force(y))
        y = y + t / 2 * v
        new = y, force(y), potential(y)
        gain = new[2] - energy + layout.sum((v - t / 6 * new[1]) ** 2 - first**2) / 2
        return *(z - b * force(z) + noise for z in state[:2]), *_tested(new, old, gain, key)

    def init(x: Cloud) -> State:
        exact = mirror.to_dual(layout.from_rows(case.exact.T))
        return mirror.to_dual(x), exact, exact, force(exact), potential(exact)

    def position(state: State) -> Cloud:
        return jnp.concatenate([*map(mirror.to_primal, state[:3])], axis=layout.axis)

    return Chain(step, init, position)
