"""One coordinate's step, and its target, in the coordinate that the exact engine follows.

That is z, the Gaussian move before it lands. Its density is smooth, where the landed point's has
atoms; what lands on the boundary is simply the mass of z beyond it.
"""

import math
from functools import cached_property

import numpy as np

from mld.arrays import Array, Mask
from mld.errors import Diverged, Unresolved
from mld.samplers import GaussianMove
from mld.targets import Product
from mld.targets.walls import dual_log_density, held, singular_walls

_THROWN, _THROWN_FOLDED = 12, 40
"""In widths. A mesh needs about a panel for each that a law crosses, and one that swings to and fro
takes up to 2^60 steps to settle. Reflections mix it sooner."""

_ENDLESS = 1e9  # widths: beyond where any chart saturates
_NORMAL_QUARTILES = 1.35  # their distance, in standard deviations
ORBIT = 200  # steps in which an unstable chain shows how far it is thrown


class Move:
    """z' = z + shift(z) + σξ, for a sampler with a fixed step on a target of dimension 1."""

    def __init__(self, sampler: GaussianMove) -> None:
        assert isinstance(sampler.target, Product)
        self.sampler, self.target = sampler, sampler.target
        self.sigma = math.sqrt(2 * sampler.step_size)
        quartiles = self.target.quantile(np.array([[0.25, 0.5, 0.75]]))
        low, self.median, high = sampler.init(held(self.target.domain, quartiles))[0]
        self.width = (high - low) / _NORMAL_QUARTILES
        """The target's: its standard deviation, were it normal."""

    @cached_property
    def walls(self) -> list[float]:
        """The box's ends, unless the chart has sent them to infinity."""
        box = self.target.domain
        met = not (box.free or self.sampler.mirrored)
        return box.project(np.array([-np.inf, np.inf])).tolist() if met else []

    @cached_property
    def singular(self) -> dict[float, float]:
        """The walls at which the target's gradient is infinite, each with the way in: 1 or -1."""
        return singular_walls(self.target) if self.walls else {}

    @property
    def folds(self) -> bool:
        return bool(self.walls) and self.sampler.boundary == "reflect"

    def mass_near(self, wall: float, gap: float) -> float:
        """The target's, within this gap of a singular wall."""
        inward = self.singular[wall]
        return self.target.mass(np.array([[wall + inward * gap]]), upper=inward < 0).item()

    def outside(self, z: Array) -> Mask:
        lower, upper = self.walls or (-math.inf, math.inf)
        return (z < lower) | (z > upper)

    @np.errstate(all="ignore")
    def shift(self, z: Array) -> Array:
        sampler = self.sampler
        # Landing a point that is already inside could only add rounding, which tiny steps feel.
        y = np.where(self.outside(z), sampler.land(z[None]), z)
        force = sampler.force(y)
        if sampler.mirrored and not np.isfinite(force).all():
            # A user's chart can fail where x rounds onto a singular wall.
            inside = sampler.init(held(self.target.domain, sampler.position(y)))
            force = np.where(np.isfinite(force), force, sampler.force(inside))
        return ((y - z) - sampler.step_size * force)[0]

    @np.errstate(divide="ignore", invalid="ignore")  # a potential need not exist beyond the walls
    def log_density(self, z: Array) -> Array:
        """The target's, up to a constant."""
        if self.sampler.mirrored:
            return dual_log_density(self.target, self.sampler.chart, z)
        x = held(self.target.domain, z) if self.singular else z
        potential = self.target.potential(x.reshape(1, -1)).reshape(z.shape)
        return np.where(self.outside(z), -np.inf, -potential)

    def repels(self, widths: float) -> bool:
        """Whether points so far out on both sides are thrown further still."""
        far = np.array([-widths, widths]) * (self.width + self.sigma)
        return not (np.abs(far + self.shift(self.median + far)) < np.abs(far)).any()

    @cached_property
    def stable(self) -> bool:
        """Whether a step draws the points of the target's body together."""
        near = self.median + np.array([-self.width, self.width])
        return bool(np.diff(self.shift(near)) > -2 * np.diff(near))

    @np.errstate(all="ignore")
    def check_stable(self) -> None:
        """Raise at once, where a mesh would grow for long in vain."""
        if self.stable:
            return
        near = self.median + np.array([-self.width, self.width])
        most = (_THROWN_FOLDED if self.folds else _THROWN) * (self.width + self.sigma)
        for _ in range(ORBIT):
            near = near + self.shift(near)
            thrown = np.abs(near - self.median).max()
            if not thrown < most:
                if self.repels(_ENDLESS):
                    raise Diverged("the law spreads without bound")
                raise Unresolved("the step is unstable, and throws the chain far from the target")
