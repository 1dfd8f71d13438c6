"""A forecast of the time that a budget does not count: in many dimensions, most of it."""

import math

from mld.distances.witness import BLOCK
from mld.engines.budget import OVERDRAFT
from mld.engines.cell import Cell

PILOT_DIM = 256
"""Beyond it a pilot is too slow for a forecast, which takes the whole budget to be spent."""

# Timed on Dirichlets of dimension 3 to 10,000.
_READING_SECONDS = 3.5e-3
_PILOT_SECONDS = 8e-4  # for each coordinate: the pilot, the exact draws and POT's distances
_ITERATIONS_A_READING = 200  # that the budget would give the fewest chains
_RUN_READINGS, _SEARCH_READINGS = 20, 280


def overhead(cell: Cell, iterations: float, coordinate_seconds: float) -> float:
    """`iterations` is how far the budget takes the fewest chains.

    A first run is always made and read. `coordinate_seconds` is the time of a reading
    for each coordinate, in full blocks, with that many chains.
    """
    coordinates = cell.target.coordinates
    longest = max(cell.iterations or [OVERDRAFT * iterations])
    readings = min(2 * math.log2(2 + longest), _RUN_READINGS) + len(cell.iterations or ())
    if cell.step_sizes:
        readings *= len(cell.step_sizes)
    else:
        readings = min(readings + iterations / _ITERATIONS_A_READING, _SEARCH_READINGS)
    each = _READING_SECONDS + coordinate_seconds * coordinates * min(coordinates / BLOCK, 1)
    return _PILOT_SECONDS * coordinates + readings * each
