from mld.arrays import Array
from mld.samplers.base import GaussianMove
from mld.settings import Positive


class MYULA(GaussianMove):
    """Proximal Langevin: x' = x - b∇V(x) - (b/λ)(x - Px) + √(2b) ξ (Brosse et al. 2017).

    λ is `smoothing`, or `smoothing_ratio` times the step: by default twice, as in that paper.
    """

    kind = "myula"
    smoothing: Positive | None = None
    smoothing_ratio: Positive | None = None

    def __post_init__(self) -> None:
        if self.smoothing and self.smoothing_ratio:
            raise ValueError("give smoothing or smoothing_ratio, not both")

    def force(self, y: Array) -> Array:
        smoothing = self.smoothing or (self.smoothing_ratio or 2) * self.step_size
        gradient = self.target.tamed_gradient(y, self.step_size)
        return gradient + (1 / smoothing) * (y - self.target.domain.project(y))
