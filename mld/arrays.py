"""The array type of the package, and the compiler for its few hot loops."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps
from numpy.typing import NDArray

from mld.files import replacing

Array = NDArray[np.float64]
"""Points are columns: a cloud has shape (coordinates, chains)."""

Mask = NDArray[np.bool_]
Labels = NDArray[np.intp]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, contract: bool = True) -> Function:
    """Compile a function. NaN and infinity keep their meaning, so that divergence stays visible.

    `contract` lets a product and a sum share one rounding. The cache watches the file that defines
    a kernel, and those of the kernels which that file imports by name.
    """
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": contract and {"contract"}}
    compiled: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # a read-only install, and no home folder to cache in
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Numba's cache, but with a file for each signature that is named by it, and no index.

    Numba numbers a function's files, so two processes can claim one number for two signatures. It
    also writes its index before the file, which then still holds the code of an older source.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = self
        self._stamps: set[Any] = {self._impl.locator.get_source_stamp()}
        for known in function.__globals__.values():
            if isinstance(known, Dispatcher) and isinstance(own := vars(known)["_cache"], _Cache):
                self._stamps |= own._stamps
        self._source = sorted(self._stamps), numba.__version__

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{name}.nbc")

    def flush(self) -> None:
        for path in Path(self.cache_path).glob(f"{self._impl.filename_base}.*.nbc"):
            path.unlink(missing_ok=True)

    def save(self, key: object, data: object) -> None:
        with replacing(self._path(key)) as partial:
            partial.write_bytes(pickle.dumps(self._source) + dumps((key, data)))

    def load(self, key: object) -> object:
        with (
            suppress(OSError, EOFError, pickle.UnpicklingError),
            self._path(key).open("rb") as file,
        ):
            if pickle.load(file) == self._source:  # or the rest may be another version's
                stored, data = pickle.load(file)
                return data if stored == key else None
        return None
