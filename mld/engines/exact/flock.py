"""A law as a mixture of narrow parts, each nearly normal and known by four cumulants."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import hermite_e

from mld.arrays import Array
from mld.engines.exact.mesh import Mesh
from mld.engines.exact.origins import Origin
from mld.engines.exact.transition import REACH

_MOST_SHAPE = 0.1  # skewness or excess kurtosis. What four cumulants miss is about its cube
_PANELS = np.linspace(-REACH, REACH, 13)  # in deviations: these hold a normal law to rounding
_SPARE = 3  # deviations beyond those, so that the end panels of a mesh start empty
_WAKE = 6  # deviations behind. Wide panels there leak, and the mesh would be laid twice
_MARKS = 17  # parts, evenly spaced, between which the mixture is smooth
_RIPPLE = 1e-10  # of the density, from the gaps between the parts


def series(cumulants: Array) -> Array:
    """The density over the normal one, in Hermite polynomials of the score (Gram and Charlier)."""
    _, variance, third, fourth = cumulants
    terms = np.zeros((5, len(variance)))
    terms[0] = 1
    if variance.all():
        terms[3], terms[4] = third / variance**1.5 / 6, fourth / variance**2 / 24
    return terms


def normal(cumulants: Array) -> bool:
    *_, third, fourth = np.abs(series(cumulants)).max(axis=1)
    return bool(6 * third < _MOST_SHAPE and 24 * fourth < _MOST_SHAPE)


@dataclass(frozen=True)
class Flock:
    cumulants: Array
    """A column for each part."""
    weights: Array

    @cached_property
    def _gaps(self) -> Array:
        means = self.cumulants[0]
        return np.abs(np.gradient(means)) if len(means) > 1 else np.zeros(1)

    @property
    @np.errstate(divide="ignore")
    def merged(self) -> bool:
        """Whether the parts overlap so much that they leave no ripple, by Poisson's summation."""
        ripples = np.exp(-2 * math.pi**2 * self.cumulants[1] / self._gaps**2)
        return bool(self.weights @ ripples < _RIPPLE)

    @cached_property
    def _deviations(self) -> Array:
        """Until the parts have merged, each is spread over the gap that it stands for."""
        return np.maximum(np.sqrt(self.cumulants[1]), 0 if self.merged else self._gaps)

    @cached_property
    def edges(self) -> Array:
        means, deviations = self.cumulants[0], self._deviations
        ends = [means[end] + deviations[end] * _PANELS for end in (0, -1)]
        edges = np.concatenate([*ends, means[:: len(means) // (_MARKS - 1) or 1]])
        grain = deviations.min() * (_PANELS[1] - _PANELS[0])
        return means[0] + grain * np.unique(np.round((edges - means[0]) / grain))

    def moments(self, mesh: Mesh, order: int) -> Array:
        def density(z: Array) -> Array:
            scores = (z[:, None] - self.cumulants[0]) / self._deviations
            point, part = np.nonzero(abs(scores) < REACH)
            near = scores[point, part]
            shape = hermite_e.hermeval(near, series(self.cumulants)[:, part], tensor=False)
            heights = self.weights / self._deviations / math.sqrt(math.tau)
            terms = heights[part] * np.exp(-(near**2) / 2) * shape
            return np.bincount(point, terms, len(z)).astype(float)

        return mesh.moments(density, self.edges, order)

    def origin(self, bound_for: float) -> Origin:
        mean = self.cumulants[0] @ self.weights
        width = math.sqrt((self.cumulants[1] + (self.cumulants[0] - mean) ** 2) @ self.weights)
        wake = mean + math.copysign(_WAKE * width, mean - bound_for)
        spare = _SPARE * self._deviations.max()
        span = self.edges[0] - spare, self.edges[-1] + spare
        return Origin(self.moments, 0, span, [(mean, width), (wake, width)], sharp=False)
