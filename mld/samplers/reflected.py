from mld.samplers.projected import Projected


class Reflected(Projected):
    """Reflected Langevin: x - b∇V(x) + √(2b) ξ, folded back into the domain.

    On the simplex it reflects in each violated face in turn, and projects what 200 sweeps leave
    outside. On a polytope it reflects in the most violated facet, until none is.
    """

    kind = "reflected"
    boundary = "reflect"
