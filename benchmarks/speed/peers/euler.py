"""Samplers of the form y' = land(y - b force(y) + √(2b) ξ), for NumPy and JAX alike."""

import math
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.speed.cases import ALPHA, MEAN, SCALE, Case
from benchmarks.speed.peers import simplex
from benchmarks.speed.peers.layout import Cloud, Layout

Map = Callable[[Cloud], Cloud]


def unchanged(x: Cloud) -> Cloud:
    return x


class Euler(NamedTuple):
    force: Map
    land: Map = unchanged
    to_dual: Map = unchanged
    to_primal: Map = unchanged


def gaussian_gradient(x: Cloud) -> Cloud:
    return (x - MEAN) * SCALE**-2


def gradient(case: Case, layout: Layout) -> Map:
    """∇V, which for a Dirichlet is held level near the faces."""
    if not case.on_simplex:
        return gaussian_gradient
    layer = math.sqrt(case.step_size * max(ALPHA - 1, 2))
    return lambda x: (1 - ALPHA) / layout.library.maximum(x, layer)


def tanh(layout: Layout, y: Cloud) -> Cloud:
    """Without AVX-512, NumPy's tanh is much slower than its exp."""
    return 1 - 2 / (1 + layout.library.exp(2 * y))


def box_mirror(layout: Layout) -> Euler:
    def force(y: Cloud) -> Cloud:
        x = tanh(layout, y)
        return (1 - x * x) * gaussian_gradient(x) + 2 * x

    return Euler(force, to_dual=layout.library.arctanh, to_primal=layout.library.tanh)


def simplex_mirror(case: Case, layout: Layout) -> Euler:
    """The force leaves out the counts of the free categories, which a batch supplies."""
    total = ALPHA * (case.dim + 1) + len(case.observations)

    def force(y: Cloud) -> Cloud:
        weights, _, mass = simplex.softmax(layout, y)
        return weights * (total / mass) - ALPHA

    def to_dual(x: Cloud) -> Cloud:
        return layout.library.log(layout.part(x, slice(-1)) / layout.part(x, slice(-1, None)))

    def to_primal(y: Cloud) -> Cloud:
        *weights, mass = simplex.softmax(layout, y)
        return layout.library.concatenate(weights, axis=layout.axis) / mass

    return Euler(force, to_dual=to_dual, to_primal=to_primal)


def euler(case: Case, layout: Layout) -> Euler:
    step, force = case.step_size, gradient(case, layout)

    def project(x: Cloud) -> Cloud:
        return simplex.project(layout, x) if case.on_simplex else x.clip(-1.0, 1.0)

    match case.sampler, case.family:
        case "mld", "box":
            return box_mirror(layout)
        case "mld", "dirichlet":
            return simplex_mirror(case, layout)
        case "projected", "box" | "dirichlet":
            return Euler(force, project)
        case "myula", "box" | "dirichlet":
            land = (lambda x: simplex.flatten(layout, x)) if case.on_simplex else unchanged
            return Euler(lambda x: force(x) + (x - project(x)) * (0.5 / step), land)
        case "ula", "gaussian":
            return Euler(force)
        case "reflected", "box":
            return Euler(force, lambda x: abs(x + 1 - 4 * layout.library.rint((x + 1) / 4)) - 1)
        case "psgla", "dirichlet":
            return Euler(lambda x: 0.0, lambda x: simplex.prox(layout, x, step * (ALPHA - 1)))
    raise ValueError(f"there is no peer for {case}")
