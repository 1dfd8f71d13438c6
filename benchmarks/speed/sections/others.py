"""Every other sampler against its own JAX loop, in nanoseconds per coordinate-step.

The method is that of `sample`, at a size drawn from the seed. The posterior has 100 observations,
of which smld sees 10 a step. `pairs` is the paired engine's step: of MLD's chain, its twin and its
partner.
"""

from argparse import Namespace

from benchmarks.speed.cases import Case, Paired, random_size
from benchmarks.speed.race import race
from benchmarks.speed.tables import table

BOTH = "box", "dirichlet"
FAMILIES = {
    "ula": ["gaussian"],
    "reflected": ["box"],
    "psgla": ["dirichlet"],
    **dict.fromkeys("mala mla mamla leimkuhler_matthews baoab midpoint hmc".split(), BOTH),
    **dict.fromkeys(["smld", "sgrld", "scir"], ("posterior",)),
}


def report(options: Namespace) -> str:
    size = random_size(options.seed, values=(4e4, 8e4), dims=(16, 64))
    cases = [Case(sampler, family, *size) for sampler in FAMILIES for family in FAMILIES[sampler]]
    cases += [Paired("pairs", family, *size) for family in BOTH]
    return table([race(case, ["JAX"]) for case in cases])
