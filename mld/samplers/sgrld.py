import numpy as np

from mld.arrays import Array
from mld.samplers.base import Noise
from mld.samplers.batches import Expanded


def sgrld_update(
    theta: Array, prior: Array | float, counts: Array, step_size: float, noise: Noise
) -> Array:
    """θ' = |θ + b(α - θ + n - x Σn) + √(2bθ) ξ|, for the prior α and the counts n."""
    b = step_size
    rate = 1 + counts.sum(axis=0) / theta.sum(axis=0)
    kick = np.sqrt(2 * b * theta) * noise.normal(theta.shape)
    return np.abs(theta * (1 - b * rate) + b * (prior + counts) + kick)


class SGRLD(Expanded):
    """Stochastic gradient Riemannian Langevin dynamics (Patterson & Teh 2013).

    θ starts at the mean of its stationary sum, Σα.
    """

    kind = "sgrld"

    @property
    def stationary_sum(self) -> float:
        """The counts inform only θ/Σθ, so Σθ keeps its prior, Gamma(Σα)."""
        return float(self.prior.sum())

    def step(self, state: Array, noise: Noise) -> Array:
        counts = self.rescaled_counts(state.shape[1], noise)
        return sgrld_update(state, self.prior, counts, self.step_size, noise)

    def scales(self) -> tuple[float, float]:
        time = 1 / (1 + self.total / self.stationary_sum)
        return time / (1 + self.batch_noise / 2), time
