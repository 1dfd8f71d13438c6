"""Noise whose draws are given, so that a step can be taken at the nodes of a quadrature rule."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import special

from mld.arrays import Array
from mld.errors import Unresolved


class Script:
    """Hands out `draws` in turn. Each has a standard normal for every coordinate and chain.

    It stands in for its own `generator`, as far as uniform and normal draws go.
    """

    def __init__(self, draws: Iterable[Array]) -> None:
        self._draws, self.used = iter(draws), 0

    @property
    def generator(self) -> Any:
        return _Generator(self)

    def normal(self, shape: Any) -> Array:
        shape = np.broadcast_shapes(() if shape is None else shape)
        draws = [next(self._draws, None) for _ in range(math.prod(shape[:-2]))]
        self.used += len(draws)
        if any(draw is None or draw.shape != shape[-2:] for draw in draws):
            raise Unresolved("a step does not make the same few draws for each coordinate")
        return np.array(draws).reshape(shape)

    def uniform(self, shape: Any) -> Array:
        return special.ndtr(self.normal(shape))

    def gamma(self, *_: Any) -> Array:
        raise Unresolved("only normal and uniform draws can be followed, not gamma draws")

    def tally(self, *_: Any) -> Array:
        raise Unresolved("a batch is drawn for all coordinates at once")

    hypergeometric = tally


class _Generator:
    def __init__(self, script: Script) -> None:
        self._script = script

    def standard_normal(self, size: Any = None) -> Array:
        return self._script.normal(size)

    def normal(self, loc: Any = 0, scale: Any = 1, size: Any = None) -> Array:
        return loc + scale * self.standard_normal(size)

    def random(self, size: Any = None) -> Array:
        return self._script.uniform(size)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Array:
        return low + (high - low) * self.random(size)

    def __getattr__(self, name: str) -> Any:
        raise Unresolved(f"only normal and uniform draws can be followed, not generator.{name}")


def random_script(shape: tuple[int, ...], generator: np.random.Generator) -> Script:
    return Script(map(generator.standard_normal, iter(lambda: shape, None)))
