"""The exact engine: distances without sampling noise, wherever the chain's law is a product.

If each coordinate moves by itself, one coordinate's law is enough. Its density is a piecewise
polynomial, of degree 9 for the search and 13 for reported values, on panels that are split and
added until they resolve it. Repeated squaring of the transition matrix reaches any iteration, and
the limit is the law that doubling no longer moves. W2² and KL add over coordinates; TV comes from
the law of the summed log density ratio. `low` and `high` are the value ± its change on the finer
grid. The floor is that change, and at least rounding. `stateful` follows samplers with a velocity
or a random stage.

From a start over 20 of the target's widths away, the law travels as its first four cumulants until
it comes near. That is mostly within 1e-6 of a distance, and the interval allows 0.2%. It can step
over a narrow bump in the potential. A start that is not normal travels as a mixture of points.

A law that spreads without bound is `diverged`. One that needs more than 160 panels or 600 MB is
`not_reached`; the search gives up when steps a thousand times smaller do no better. Otherwise it
tries every step 2^(-j/4), until three in a row fail to lower a cost. A density that is infinite at
a wall is served while at most a tenth of its mass lies within rounding (2e-13) of it.

The relaxation is read from the fall of the L1 distance to the limit between 1e-2 and 1e-4. That is
-1/log λ₂ where this mode leads. λ₂ itself can belong to a tail that the chain never visits: for MLD
on a Gaussian of scale 0.12 in [-1, 1], it overstates the time 44-fold.

The tests hold ULA on the Gaussian to 1e-6 of its closed form (or 1e-10, if that is more), for steps
from 1.5 to 1e-6 and dimensions to 10,000. A limit within about 1e-9 of the target is `at_floor`:
that is MLD below a step of about 1e-8. Under 1e-12 the floor rises as 1/√step, to 2e-7 at 1e-16,
because positions round. A `CustomProduct`'s floor is at least 2e-8.
"""

from collections.abc import Iterator, Sequence

from mld.distances import Metric
from mld.engines.base import Engine
from mld.engines.cell import Cell
from mld.engines.exact.checks import (
    check_engines_agree,
    coordinatewise,
    rounded_mass,
    trial_objection,
)
from mld.engines.exact.run import MAX_FACTORS, distinct_factors, smallest_step
from mld.engines.exact.search import ExactSearch
from mld.engines.exact.segment import is_segment
from mld.engines.exact.stateful.checks import is_plain, stateful_objection, untried
from mld.engines.search import descend
from mld.measurements import Measurements
from mld.plugins import users_parts
from mld.samplers import Sampler
from mld.targets import Product, Start, Target
from mld.targets.walls import MOST_ROUNDED

_SEARCH_SECONDS, _STEP_SECONDS = 0.6, 0.1
_SHARED_DIMS = 5  # the laws that a search's dimensions share cost as much as so many of them
_SHARED_WITH_STATE = 25  # the same, on the grids of a sampler with state
_MOST_LOST = 1e-6  # of a start's law, whose mass within rounding of a wall the mesh leaves out


class Exact(Engine):
    name, unread = "exact", ("chains", "budget", "seed")

    def objection(self, sampler: Sampler, start: Start) -> str | None:
        laws = [law for law in (sampler.target, start) if isinstance(law, Target)]
        for law in laws:
            if not (isinstance(law, Product) or all(map(is_segment, laws))):
                return f"the coordinates of a {law.kind} are not independent"
        if not is_plain(sampler) and (objection := stateful_objection(sampler, start)):
            return objection
        if sampler.iterate != "last":
            return "the law of a drawn iterate is a mixture, not a product"
        if len(factors := distinct_factors(sampler, start)) > MAX_FACTORS:
            return f"the coordinates have more than {MAX_FACTORS} different starts or laws"
        for alone, origin in factors:
            if rounded_mass(alone.target) > MOST_ROUNDED or rounded_mass(origin) > _MOST_LOST:
                return "too much of the mass lies within rounding of a wall"
        if not is_plain(sampler):
            trials = (trial_objection(*pair) for pair in factors if untried(*pair))
            return next(filter(None, trials), None)
        if not coordinatewise(sampler):
            return f"{sampler.kind} does not move each coordinate by itself, and land as it says"
        return None

    def check(self, cell: Cell, sampler: Sampler, start: Start) -> None:
        if not (cell.step_sizes or users_parts(sampler)):
            return
        alone, origin = next(iter(distinct_factors(sampler, start)))
        if cell.step_sizes and min(cell.step_sizes) < (least := smallest_step(alone.target)):
            raise ValueError(f"step_sizes: the limit for this target is {least:.0e}")
        if users_parts(sampler) and is_plain(sampler):
            check_engines_agree(alone, origin)

    def accuracies(self, metric: Metric) -> tuple[float, ...]:
        return metric.fine

    def measure(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Measurements]]:
        return descend([ExactSearch(cell) for cell in cells])

    def seconds(self, cells: Sequence[Cell]) -> float:
        cell = cells[-1]
        each = len(cell.step_sizes or ()) * _STEP_SECONDS or _SEARCH_SECONDS
        epochs = 10 if cell.sampler_options.get("decay") else 1
        shared = _SHARED_DIMS if is_plain(cell.sampler(1.0)) else _SHARED_WITH_STATE
        return (shared + len(cells)) * len(set(cell.target.marginals[:2])) * each * epochs
