"""The peers' loops: hand-written JAX, BlackJAX and plain NumPy."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import blackjax
import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.speed import timing
from benchmarks.speed.cases import Case
from benchmarks.speed.peers import barriers, higher, posteriors
from benchmarks.speed.peers.chain import Chain
from benchmarks.speed.peers.euler import Map, euler
from benchmarks.speed.peers.layout import Cloud, Layout
from mld.arrays import Array

GENERATORS = "threefry2x32", "rbg", "unsafe_rbg"
"""In JAX 0.10, threefry4x32 and philox4x32 stall in these loops, and philox2x32 gains nothing."""

NOISE_VALUES = 2**14
"""A small cloud's noise is drawn this much at a time, which spares a call in every step."""

_CHAINS = {
    "baoab": higher.baoab,
    "hmc": higher.hmc,
    "leimkuhler_matthews": higher.leimkuhler_matthews,
    "midpoint": higher.midpoint,
    "pairs": higher.pairs,
    "mala": barriers.metropolis,
    "mamla": barriers.metropolis,
    "mla": barriers.mla,
    "scir": posteriors.scir,
    "sgrld": posteriors.sgrld,
    "smld": posteriors.smld,
}


class Peer(NamedTuple):
    start: Any
    advance: Callable[[Any, int, int], Any]
    """From a state, a seed and a number of iterations."""
    rows: Callable[[Any], Array]


def _peer(case: Case, layout: Layout, init: Map, advance: Callable, position: Map) -> Peer:
    start = init(layout.from_rows(np.tile(case.start, (case.chains, 1))))
    return Peer(start, advance, lambda state: layout.to_rows(position(state)))


def _compiled(
    case: Case, layout: Layout, init: Map, loop: Callable, position: Map, generator: str
) -> Peer:
    """Loops are `fori_loop`s: what a scan compiles to, with one compilation for every length."""
    run = jax.jit(
        lambda state, seed, count: loop(state, jax.random.key(seed, impl=generator), count)
    )
    return _peer(
        case,
        layout,
        jax.jit(init),
        lambda *given: jax.block_until_ready(run(*given)),
        jax.jit(position),
    )


def _chain(case: Case, layout: Layout) -> Chain:
    if case.sampler in _CHAINS:
        return _CHAINS[case.sampler](case, layout)
    force, land, *maps = euler(case, layout)
    return Chain(lambda y, noise, _: land(y - case.step_size * force(y) + noise), *maps)


def by_hand(case: Case, axis: int, generator: str = "") -> Peer:
    layout = Layout(jnp, axis)
    chain = _chain(case, layout)

    def loop(state: Any, key: jax.Array, iterations: int) -> Any:
        shape = jax.tree.leaves(state)[0].shape
        length = max(1, NOISE_VALUES // math.prod(shape))

        def spell(number: int, state: Any) -> Any:
            first, second = jax.random.split(jax.random.fold_in(key, number))
            noise = math.sqrt(2 * case.step_size) * jax.random.normal(first, (length, *shape))
            return jax.lax.fori_loop(
                0,
                jnp.minimum(length, iterations - number * length) if length > 1 else 1,
                lambda i, state: chain.step(state, noise[i], jax.random.fold_in(second, i)),
                state,
            )

        return jax.lax.fori_loop(0, -(-iterations // length), spell, state)

    return _compiled(
        case, layout, chain.init, loop, chain.position, generator or fastest_generator()
    )


@cache
def fastest_generator() -> str:
    """Tried within a sampler's loop, where they rank otherwise than in a lone draw."""
    peers = {name: by_hand(Case("ula", "gaussian", 1024, 64), 0, name) for name in GENERATORS}
    times = timing.best(
        {name: partial(peer.advance, peer.start, 0, 10) for name, peer in peers.items()}
    )
    return min(times, key=times.__getitem__)


def with_blackjax(case: Case, axis: int) -> Peer:
    """Its SGLD kernel, given the exact gradient and all chains as one position."""
    layout = Layout(jnp, axis)
    move = euler(case, layout)
    kernel = partial(blackjax.sgld(lambda y, _: -move.force(y)).step, minibatch=None)

    def loop(state: Cloud, key: jax.Array, iterations: int) -> Cloud:
        def step(i: int, y: Cloud) -> Cloud:
            return move.land(kernel(jax.random.fold_in(key, i), y, step_size=case.step_size))

        return jax.lax.fori_loop(0, iterations, step, state)

    return _compiled(case, layout, move.to_dual, loop, move.to_primal, fastest_generator())


def with_numpy(case: Case, axis: int) -> Peer:
    layout = Layout(np, axis)
    move, b = euler(case, layout), case.step_size

    def advance(y: Array, seed: int, iterations: int) -> Array:
        generator = np.random.Generator(np.random.SFC64(seed))
        for _ in range(iterations):
            moved = generator.standard_normal(y.shape)
            moved *= math.sqrt(2 * b)
            moved += y
            moved -= b * move.force(y)
            y = move.land(moved)
        return y

    return _peer(case, layout, move.to_dual, advance, move.to_primal)


PEERS = {"JAX": by_hand, "BlackJAX": with_blackjax, "NumPy": with_numpy}
