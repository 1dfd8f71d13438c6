"""A sampler's own `step`, repeated: compiled where it can be traced, and in Python otherwise."""

import copy
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mld.arrays import Array, Labels
from mld.engines.laws import gamma, hypergeometric, tally
from mld.engines.noise import Noise
from mld.engines.words import normal, uniform
from mld.fusion.loops import Repeater, repeater
from mld.fusion.trace import Node, TooLong, Traced, Untraceable, alike, call, node_of, record
from mld.measurements import Compiled
from mld.plugins import users_parts
from mld.samplers import Sampler

_SPELL_VALUES = 2**25  # compiled code is deaf to Ctrl-C, so it returns after so many updates


@dataclass(frozen=True)
class Stepper:
    steps: Callable[[Any, Noise, int], Any]
    compiled: Compiled
    culprit: str = ""
    """For the reader alone: the class or line of users' code that keeps it in Python."""

    def __call__(self, state: Any, noise: Noise, iterations: int) -> Any:
        return self.steps(state, noise, iterations)


def interpreted(sampler: Sampler, state: Any, noise: Noise, iterations: int) -> Any:
    for _ in range(iterations):
        state = sampler.step(state, noise)
    return state


@np.errstate(all="ignore")
def stepper(sampler: Sampler, example: Any) -> Stepper:
    """The fastest way to step states that are shaped like `example`."""
    arrays, in_python = parts(example), partial(interpreted, sampler)
    if impure := [kind.__name__ for kind, pure in purities(sampler).items() if not pure]:
        return Stepper(in_python, Compiled.NOT_PURE, ", ".join(impure))
    if not all(type(array) is np.ndarray and array.dtype in (float, bool) for array in arrays):
        return Stepper(in_python, Compiled.STATE)

    def trial(steps: Callable[[Any, Noise, int], Any]) -> Any:
        return steps(copy.deepcopy(example), Noise(np.random.SeedSequence(0)), 2)

    expected = trial(in_python)  # first, so that caches fill with real arrays
    try:
        repeat = _trace(sampler, example)
    except TooLong:
        return Stepper(in_python, Compiled.TOO_LONG)
    except _OtherLaw as error:
        return Stepper(in_python, Compiled.GENERATOR, _users_line(error))
    except (Untraceable, Exception) as error:  # it has just run on arrays: the stand-in is at fault
        return Stepper(in_python, Compiled.OPERATION, _users_line(error))
    shapes, spell = [array.shape for array in arrays], _SPELL_VALUES // (arrays[0].size + 256) + 1

    def steps(state: Any, noise: Noise, iterations: int) -> Any:
        rows = tuple(np.array(part, order="C", ndmin=2, copy=None) for part in parts(state))
        for done in range(0, iterations, spell):
            rows = repeat(min(spell, iterations - done), *rows, noise.words)
        # In the loop a copy is the array itself, which a later change in place would feel.
        own = map(np.copy, rows) if len(rows) > 1 else rows
        return whole(expected, list(map(np.ndarray.reshape, own, shapes)))

    if all(map(_agree, parts(trial(steps)), parts(expected))):
        return Stepper(steps, Compiled.YES)
    return Stepper(in_python, Compiled.OTHER_NUMBERS)


def purities(sampler: Sampler) -> dict[type, bool]:
    """Whether each part that a user wrote says that it is `pure`."""
    own = users_parts(sampler, sampler.target)
    return {type(part): getattr(part, "pure", False) for part in own}


def _users_line(error: BaseException) -> str:
    lines = [
        f"{Path(frame.f_code.co_filename).name}, line {number}"
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").split(".")[0] not in ("mld", "numpy", "scipy")
    ]
    return lines[-1] if lines else ""


def _agree(found: Array, expected: Array) -> bool:
    size = np.abs(expected).max(initial=0, where=np.isfinite(expected))
    return np.allclose(found, expected, rtol=1e-6, atol=1e-9 * size, equal_nan=True)


def _trace(sampler: Sampler, example: Any) -> Repeater:
    arrays = parts(example)
    (chains,) = {array.shape[-1] for array in arrays}
    old = [record("input", array, "") for array in arrays]
    inputs, noise = [part.node for part in old], _TracedNoise(chains)
    new = parts(sampler.step(whole(example, old), noise))  # type: ignore[arg-type]
    if not all(alike(*pair) for pair in zip(new, arrays, strict=True)):
        raise Untraceable
    return repeater([*inputs, noise.words], [part.node for part in new], noise.draws)


class _OtherLaw(Untraceable):
    """A step has asked for NumPy's generator."""


class _TracedNoise:
    def __init__(self, chains: int) -> None:
        self.chains, self.words = chains, Node("input", None)
        self.draws: list[Node] = []

    @property
    def generator(self) -> Any:
        raise _OtherLaw

    def normal(self, shape: int | tuple[int, ...]) -> Traced:
        return self._draw(normal, shape)

    def tally(self, labels: Labels, size: int, shape: tuple[int, int]) -> Traced:
        return self._draw(tally, shape, labels, size)

    def uniform(self, shape: int | tuple[int, ...]) -> Traced:
        return self._draw(uniform, shape)

    def gamma(self, shapes: Array, shape: tuple[int, int]) -> Traced:
        return self._draw(gamma, shape, shapes)

    def hypergeometric(self, held: Array, size: int, shape: tuple[int, int]) -> Traced:
        return self._draw(hypergeometric, shape, held, size)

    def _draw(self, kernel: Any, shape: int | tuple[int, ...], *settings: Any) -> Traced:
        zeros = np.broadcast_to(0.0, shape)
        if zeros.ndim > 2 or zeros.shape[-1] != self.chains:
            raise Untraceable
        operands = [self.words, *map(node_of, (*settings, *np.atleast_2d(zeros).shape))]
        # Each draw also waits for the one before, which keeps the stream's order.
        node = Node("call", zeros, call(kernel, operands), operands + self.draws[-1:], kernel)
        self.draws.append(node)
        return Traced(node)


def parts(state: Any) -> list[Any]:
    return list(state) if isinstance(state, tuple) else [state]


def whole(like: Any, arrays: list[Any]) -> Any:
    return getattr(like, "_make", tuple)(arrays) if isinstance(like, tuple) else arrays[0]
