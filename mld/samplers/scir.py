import math

import numpy as np

from mld.arrays import Array
from mld.samplers.base import Noise
from mld.samplers.batches import Expanded

LEAST_SUM = 0.01
"""All of θ underflows with probability exp(-745 Σa): at this Σa, in 6 chains of 10,000."""


def scir_update(
    theta: Array, prior: Array | float, counts: Array, step_size: float, noise: Noise
) -> Array:
    """θ' = s χ²(2(α + n), θ e^-b / s) with s = (1 - e^-b)/2, for the prior α and the counts n.

    This non-central χ² is the exact law of dθ = (α + n - θ) dt + √(2θ) dB after a time b.

    χ²(2a, λ) is 2 Gamma(a), plus a χ² for each of Poisson(λ/2) events. The first event takes an
    exponential time E. If 2E < λ, it and the rest add χ²(2, λ - 2E): |(ξ + √(λ - 2E), ξ')|².
    """
    s, shape, a = -math.expm1(-step_size) / 2, theta.shape, prior + counts
    gamma = noise.gamma(a + 1, shape) * np.exp(np.log(noise.uniform(shape)) * (1 / a))
    left = theta * (math.exp(-step_size) / s) + 2 * np.log(noise.uniform(shape))
    pair = (np.sqrt(np.abs(left)) + noise.normal(shape)) ** 2 + noise.normal(shape) ** 2
    return s * (2 * gamma + np.where(left <= 0, 0.0, pair))


class SCIR(Expanded):
    """The stochastic Cox-Ingersoll-Ross process (Baker et al. 2018). Only a batch biases it.

    θ' = s χ²(2(α + n), θe^-b/s), with s = (1 - e^-b)/2 and x = θ/Σθ. θ starts at the mean of its
    stationary sum, Σ(α + n).
    """

    kind = "scir"

    def objection(self) -> str | None:
        if objection := super().objection():
            return objection
        if self.stationary_sum < LEAST_SUM:
            return f"scir's state underflows when the concentrations sum to less than {LEAST_SUM}"
        return None

    @property
    def stationary_sum(self) -> float:
        return float(self.prior.sum()) + self.total

    def step(self, state: Array, noise: Noise) -> Array:
        counts = self.rescaled_counts(state.shape[1], noise)
        return scir_update(state, self.prior, counts, self.step_size, noise)

    def scales(self) -> tuple[float, float]:
        # A batch adds the share batch_noise × tanh(b/2) to the variance of θ. Without one, a
        # step of 16 forgets the start at once, and a longer one has nothing left to gain.
        return 16 / (1 + 8 * self.batch_noise), 1.0
