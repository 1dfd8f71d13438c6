import math

import numpy as np

from mld.arrays import Array
from mld.samplers.base import Noise
from mld.samplers.mirrored import Mirrored


class Midpoint(Mirrored):
    """Randomised midpoint: y' = y - b∇W(z) + √2 B(b), z = y - ub∇W(y) + √2 B(ub) (Shen & Lee 2019).

    B is one Brownian path, and u is uniform. Each coordinate draws its own u, which keeps a product
    law a product. With `shared_time` a chain draws one for all, as the published analyses assume.
    """

    kind = "midpoint"
    shared_time: bool = False

    @property
    def gradients_per_step(self) -> int:
        return 2

    def step(self, state: Array, noise: Noise) -> Array:
        b, (rows, chains) = self.step_size, state.shape
        whole, bridge = (math.sqrt(2 * b) * noise.normal(state.shape) for _ in range(2))
        u = noise.uniform((1 if self.shared_time else rows, chains))
        between = state + u * (whole - b * self.force(state)) + np.sqrt(u * (1 - u)) * bridge
        return state - b * self.force(between) + whole
