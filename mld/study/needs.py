"""Rough time and memory of a job, for batching, a dry run and a cluster's scheduler."""

from collections.abc import Sequence

from mld.engines.sampled import SCORING_COST
from mld.study.cell import Cell
from mld.study.sampled_search import FEWEST_CHAINS, MOST_CHAINS
from mld.targets import Product

# As measured on one core of a 2021 server.
START_SECONDS, START_MEGABYTES = 2, 400
_COORDINATE_STEP_SECONDS, _SAMPLED_SEARCH_SECONDS = 3e-9, 2
_EXACT_SEARCH_SECONDS, _EXACT_STEP_SECONDS = 0.6, 0.1
_SHARED_DIMS = 5  # the laws that an exact search's dimensions share cost as much as so many of them
_BYTES_PER_VALUE = 80  # the chains, the reference draws and the estimators' copies of both
_SHORTEST_RUN = 10 * SCORING_COST


def minutes_allowed(cells: Sequence[Cell]) -> int:
    """A cluster kills a job that overruns, and both its nodes and the sampler may be slower."""
    return 10 + round(20 * seconds(cells) / 60)


def seconds(cells: Sequence[Cell]) -> float:
    return START_SECONDS + work(cells)


def work(cells: Sequence[Cell]) -> float:
    """In seconds. Searches often end within their budgets, and sooner."""
    searches = {cell.model_dump_json(exclude={"dim"}): cell for cell in cells}
    shared = sum(_seconds(cell) for cell in searches.values() if cell.engine == "exact")
    return _SHARED_DIMS * shared + sum(map(_seconds, cells))


def megabytes(cells: Sequence[Cell]) -> int:
    values = (_chains(cell) * (cell.dim + 1) for cell in cells if cell.engine != "exact")
    return START_MEGABYTES + round(max(values, default=0) * _BYTES_PER_VALUE / 1e6)


def _seconds(cell: Cell) -> float:
    if cell.engine == "exact":
        laws = len(set(cell.target.factors[:2])) if isinstance(cell.target, Product) else 0
        given = len(cell.step_sizes or ()) * _EXACT_STEP_SECONDS
        return (
            laws
            * (given or _EXACT_SEARCH_SECONDS)
            * (10 if cell.sampler_options.get("decay") else 1)
        )
    updates = cell.budget
    if cell.step_sizes and cell.iterations:
        updates = _chains(cell) * (cell.dim + 1) * (max(cell.iterations) + _SHORTEST_RUN)
    searching = 0 if cell.step_sizes else _SAMPLED_SEARCH_SECONDS
    return len(cell.step_sizes or [0]) * updates * _COORDINATE_STEP_SECONDS + searching


def _chains(cell: Cell) -> float:
    length = max(cell.iterations or [0]) + _SHORTEST_RUN
    affordable = cell.budget / 4 / (cell.dim + 1) / length
    return cell.chains or max(FEWEST_CHAINS, min(affordable, MOST_CHAINS))
