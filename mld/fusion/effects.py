"""Whether users' code does more than compute. A trace would do the rest once, not at every step."""

import dis
import os
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

import numba
import numpy

import mld

_TRUSTED = (
    *(os.path.join(package.__path__[0], "") for package in (mld, numba, numpy)),
    "<frozen abc>",
)
_HARMLESS = """__new__ abs all any astype clip copy get getattr isinstance item items len max mean
min pow ravel reshape round sum""".split()
_STORES = "STORE_ATTR", "STORE_GLOBAL", "STORE_SUBSCR", "STORE_SLICE", "DELETE_"


def has_effects(action: Callable[[], object]) -> bool:
    """Run `action`, and say if code from elsewhere could store, print or count. In doubt, yes."""
    found = False

    def watch(frame: FrameType, event: str, called: Any) -> None:
        nonlocal found
        if frame.f_code.co_filename.startswith(_TRUSTED):
            return
        if event == "call":
            found |= _stores(frame.f_code)
        elif event == "c_call":
            computes = (called.__module__ or "").startswith(("math", "numpy"))
            found |= not (computes or called.__name__ in _HARMLESS)

    profiler: Any = sys.getprofile()
    sys.setprofile(watch)
    try:
        action()
    finally:
        sys.setprofile(None)
        # cProfile's is no function, and has to put itself back.
        getattr(profiler, "enable", lambda: sys.setprofile(profiler))()
    return found


def _stores(code: CodeType) -> bool:
    return any(
        step.opname.startswith(_STORES)
        or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in dis.get_instructions(code)
    )
