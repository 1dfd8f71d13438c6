"""A sampler's own `step`, repeated: compiled where it can be traced, and in Python otherwise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mld.engines.noise import Noise, normal
from mld.fusion.effects import has_effects
from mld.fusion.loops import Repeater, repeater
from mld.fusion.trace import Node, Traced, Untraceable, alike, record
from mld.samplers import Sampler

Stepper = Callable[[Any, Noise, int], Any]
"""From a state, the noise and a number of iterations, to the later state."""

_SPELL_VALUES = 2**25  # compiled code is deaf to Ctrl-C, so it returns after so many updates


def stepper(sampler: Sampler, example: Any) -> Stepper:
    """The fastest way to step states that are shaped like `example`."""
    return compiled(sampler, example) or partial(interpreted, sampler)


def interpreted(sampler: Sampler, state: Any, noise: Noise, iterations: int) -> Any:
    for _ in range(iterations):
        state = sampler.step(state, noise)
    return state


@np.errstate(all="ignore")
def compiled(sampler: Sampler, example: Any) -> Stepper | None:
    """None if the step has effects or cannot be traced, or if its trace gives other numbers."""
    arrays = _parts(example)
    if not all(type(array) is np.ndarray for array in arrays):
        return None

    def trial() -> tuple[Any, Noise]:
        return _whole(example, [array.copy() for array in arrays]), Noise(np.random.SeedSequence(0))

    expected = interpreted(sampler, *trial(), 2)  # first, because these steps fill caches
    if has_effects(partial(sampler.step, *trial())):
        return None
    try:
        repeat = _trace(sampler, example)
    except (Untraceable, Exception):  # it has just run on real arrays, so the stand-in is at fault
        return None
    shapes, spell = [array.shape for array in arrays], _SPELL_VALUES // (arrays[0].size + 256) + 1

    def steps(state: Any, noise: Noise, iterations: int) -> Any:
        parts = tuple(np.array(part, order="C", ndmin=2, copy=None) for part in _parts(state))
        for done in range(0, iterations, spell):
            parts = repeat(min(spell, iterations - done), *parts, noise.words)
        return _whole(state, list(map(np.ndarray.reshape, parts, shapes)))

    agree = partial(np.allclose, rtol=1e-6, atol=0, equal_nan=True)
    return steps if all(map(agree, _parts(steps(*trial(), 2)), _parts(expected))) else None


def _trace(sampler: Sampler, example: Any) -> Repeater:
    arrays = _parts(example)
    (chains,) = {array.shape[-1] for array in arrays}
    old = [record("input", array, "") for array in arrays]
    inputs, noise = [part.node for part in old], _TracedNoise(chains)
    new = _parts(sampler.step(_whole(example, old), noise))  # type: ignore[arg-type]
    if not all(alike(*pair) for pair in zip(new, arrays, strict=True)):
        raise Untraceable
    return repeater([*inputs, noise.words], [part.node for part in new], noise.draws)


class _TracedNoise:
    """It has no `generator`, so a step that draws from other laws runs in Python."""

    def __init__(self, chains: int) -> None:
        self.chains, self.words = chains, Node("input", None)
        self.draws: list[Node] = []

    def __getattr__(self, name: str) -> Any:
        raise Untraceable

    def normal(self, shape: int | tuple[int, ...]) -> Traced:
        zeros = np.broadcast_to(0.0, shape)
        if zeros.ndim > 2 or zeros.shape[-1] != self.chains:
            raise Untraceable
        sizes = [Node("constant", size) for size in np.atleast_2d(zeros).shape]
        # Each draw waits for the one before, which keeps the stream's order.
        operands = [self.words, *sizes, *self.draws[-1:]]
        self.draws.append(Node("call", zeros, "normal({0}, {1}, {2})", operands, normal))
        return Traced(self.draws[-1])


def _parts(state: Any) -> list[Any]:
    return list(state) if isinstance(state, tuple) else [state]


def _whole(like: Any, parts: list[Any]) -> Any:
    return getattr(like, "_make", tuple)(parts) if isinstance(like, tuple) else parts[0]
