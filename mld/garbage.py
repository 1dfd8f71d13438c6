"""Python's collector of cycles, in the processes that are mld's own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting() -> Iterator[None]:
    """What is made within lasts as long as the process, so the collector need not search it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
