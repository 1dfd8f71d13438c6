"""The randomness that a step draws from."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from mld.arrays import Array, Labels
from mld.engines.laws import gamma, hypergeometric, tally
from mld.engines.words import LANES, normal, uniform

Shape = int | tuple[int, ...]


class Noise:
    """A stream of draws, fixed by its seed and the sizes asked of it. It belongs to one thread."""

    def __init__(self, seed: np.random.SeedSequence) -> None:
        self._parent = np.random.SFC64(seed)
        self.words = self._parent.random_raw(3 * LANES + 5)
        """The lanes' a, b and c, their shared counter, and a spare generator for single draws.

        The parent's words are well mixed, so need no warm-up."""

    @cached_property
    def generator(self) -> np.random.Generator:
        """A stream for other distributions, independent of the draws below."""
        return np.random.Generator(self._parent)

    def normal(self, shape: Shape) -> Array:
        """Standard normal draws."""
        return self._filled(normal, shape)

    def uniform(self, shape: Shape) -> Array:
        """Draws from (0, 1]."""
        return self._filled(uniform, shape)

    def _filled(self, kernel: Callable[..., Array], shape: Shape) -> Array:
        if type(shape) is tuple and len(shape) == 2:  # with few chains, a reshape would show
            return kernel(self.words, *shape)
        return kernel(self.words, 1, math.prod(np.broadcast_shapes(shape))).reshape(shape)

    def gamma(self, shapes: Array, shape: tuple[int, int]) -> Array:
        """Of scale 1, and of `shapes` of at least 1: a column, or one for each entry."""
        if shapes.shape not in (shape, (shape[0], 1)) or (shapes < 1).any():
            raise ValueError("gamma takes shapes of at least 1, for each row or for each entry")
        return gamma(self.words, np.ascontiguousarray(shapes, float), *shape)

    def tally(self, labels: Labels, size: int, shape: tuple[int, int]) -> Array:
        """In each column, how often each label occurs among `size` drawn without replacement."""
        return tally(self.words, labels, size, *shape)

    def hypergeometric(self, held: Array, size: int, shape: tuple[int, int]) -> Array:
        """The law of `tally`, from how many of each label are `held`, in a time free of `size`."""
        return hypergeometric(self.words, held, size, *shape)
