"""A sampler of your own. A study names it as my.py:Tamed."""

import numpy as np

import mld


class Tamed(mld.GaussianMove):
    """x' = x - b force(x) + √(2b) ξ, folded back into the domain, with a force that is bounded.

    Points are the columns of x, which has shape (coordinates, chains). Since each coordinate's
    force depends on that coordinate alone, this sampler gets exact curves on product targets.
    """

    boundary = "reflect"  # or "project", or "free"
    pure = True  # force only computes, so the step may be compiled
    strength: float = 1.0  # an annotated attribute is an option

    def force(self, x: np.ndarray) -> np.ndarray:
        gradient = self.target.tamed_gradient(x, self.step_size)
        return gradient / np.sqrt(1 + (self.strength * self.step_size * gradient) ** 2)
