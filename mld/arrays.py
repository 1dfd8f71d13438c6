"""The array type of the package, and the compiler for its few hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
"""Points are columns: a cloud has shape (coordinates, chains)."""

Mask = NDArray[np.bool_]
Labels = NDArray[np.intp]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, contract: bool = True) -> Function:
    """Compile a function. NaN and infinity keep their meaning, so that divergence stays visible.

    `contract` lets a product and a sum share one rounding. Numba's cache watches only the file that
    defines a kernel: keep what a kernel calls in its file.
    """
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": contract and {"contract"}}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install, and no home folder to cache in
        return numba.njit(**options)(function)
