"""Exact draws of a correlated Gaussian in a box, by minimax exponential tilting (Botev 2017)."""

import math

import numpy as np
import scipy

from mld.arrays import Array
from mld.geometry.box import Box
from mld.targets.normal import TruncatedNormal

LEAST_ACCEPTANCE = 0.005
BATCH = 2**19
"""Coordinates proposed at once, which bounds the memory."""


class Tilting:
    """Rejection sampling of N(mean, covariance) between the columns `lower` and `upper`.

    Write x = mean + D L z, with D diagonal, L unit lower triangular and z standard normal. The box
    confines each z_k to an interval that depends on the earlier ones, and the proposal draws it
    from N(μ_k, 1) on that interval, whose probability is P_k. The log of target over proposal,
    ψ = Σ μ_k²/2 - μ_k z_k + log P_k, is concave in z and convex in the tilt μ. So its saddle point
    gives both the tilt with the least bound on ψ, and that bound.
    """

    def __init__(self, mean: Array, covariance: Array, lower: Array, upper: Array) -> None:
        marginals = TruncatedNormal(mean, np.sqrt(np.diag(covariance))[:, None], Box(lower, upper))
        marginals.check_digits()
        # Fewer proposals are refused when the tightest constraints come first.
        order = np.argsort(marginals.log_probability[:, 0], kind="stable")
        factor = np.linalg.cholesky(covariance[np.ix_(order, order)])
        scales = np.diag(factor)[:, None]
        self._mean, self._factor = mean, factor[np.argsort(order)]
        self._unit = factor / scales
        self._lower, self._upper = (((end - mean)[order] / scales)[:, 0] for end in (lower, upper))
        self._tilt, self._bound = self._saddle()

        # A fixed sample, weighted instead of thinned, gives the same figures every time.
        x, chances = self.propose(BATCH // len(mean), np.random.default_rng(0))
        self.acceptance = float(chances.mean())
        if not self.acceptance >= LEAST_ACCEPTANCE:
            raise ValueError(
                f"exact draws are out of reach: about {self.acceptance:.1g} of the proposals would "
                f"be accepted, and {LEAST_ACCEPTANCE:g} is the least allowed. "
                "Lower the dimension or the correlation"
            )
        weights = chances / chances.sum()
        self.spread = math.sqrt(((x - x @ weights[:, None]) ** 2 @ weights).sum())

    def _saddle(self) -> tuple[Array, float]:
        """The tilt and the bound.

        With m = z - μ, ∂ψ/∂z = 0 says μ = (L - I)ᵀ m. Then ∂ψ/∂μ = 0 says that m is the mean of
        the standard normal law on the box shifted by -(L Lᵀ - I) m.
        """
        identity = np.eye(len(self._unit))
        coupling = self._unit @ self._unit.T - identity

        def law(m: Array) -> TruncatedNormal:
            shift = coupling @ m
            return TruncatedNormal(0, 1, Box(self._lower - shift, self._upper - shift))

        def residual(m: Array) -> tuple[Array, Array]:
            mean, variance = law(m).moments()
            return m - mean, identity + (1 - variance)[:, None] * coupling

        m = scipy.optimize.root(residual, np.zeros(len(identity)), jac=True, tol=1e-12).x
        if not np.allclose(m, law(m).moments()[0], rtol=1e-7, atol=1e-7):
            raise ValueError("exact draws are out of reach: no bound on the rejection ratio found")
        tilt = (self._unit - identity).T @ m
        return tilt, float(_log_ratio(tilt, tilt + m, law(m)).sum())

    def propose(self, count: int, generator: np.random.Generator) -> tuple[Array, Array]:
        """Proposals, and the chance of accepting each."""
        z, psi = np.empty((len(self._tilt), count)), np.zeros(count)
        for k, tilt in enumerate(self._tilt):
            shift = self._unit[k, :k] @ z[:k]
            law = TruncatedNormal(tilt, 1, Box(self._lower[k] - shift, self._upper[k] - shift))
            z[k] = law.quantile(generator.random(count))
            psi += _log_ratio(tilt, z[k], law)
        return self._mean + self._factor @ z, np.exp(psi - self._bound)

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        draws, done = np.empty((len(self._tilt), count)), 0
        while done < count:
            needed = math.ceil(1.1 * (count - done + 10) / self.acceptance)
            x, chances = self.propose(min(needed, BATCH // len(draws)), generator)
            kept = x[:, generator.random(len(chances)) < chances][:, : count - done]
            draws[:, done : done + kept.shape[1]] = kept
            done += kept.shape[1]
        return draws


def _log_ratio(tilt: Array, z: Array, law: TruncatedNormal) -> Array:
    """A coordinate's term of ψ."""
    return tilt * (tilt / 2 - z) + law.log_probability
