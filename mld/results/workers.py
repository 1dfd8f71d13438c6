"""One function applied to many items, by several processes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

_work: Callable[[str], None]


def share_out(work: Callable[[str], None], items: Sequence[str], workers: int) -> None:
    """`work` is sent to each process once, and not at all where processes are forked."""
    if min(workers, len(items)) < 2:
        for item in items:
            work(item)
        return
    with ProcessPoolExecutor(min(workers, len(items)), None, _start, (work,)) as pool:
        try:
            list(pool.map(_do, items))
        except BrokenProcessPool:
            raise OSError("a process was killed, as by a lack of memory") from None


def _start(work: Callable[[str], None]) -> None:
    global _work
    _work = work
    gc.freeze()  # a collection would visit every module's objects, and so copy their memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, with no traceback
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do(item: str) -> None:
    _work(item)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
