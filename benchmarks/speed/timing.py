"""Clocks."""

import math
import resource
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

REPEATS = 3

Name = TypeVar("Name")


def seconds(task: Callable[[], object]) -> float:
    began = time.perf_counter()
    task()
    return time.perf_counter() - began


def cpu(task: Callable[[], object]) -> float:
    """Processor seconds, with those of the processes that it waits for."""

    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = used()
    task()
    return used() - began


def best(
    tasks: Mapping[Name, Callable[[], object]], repeats: int = REPEATS, clock: Callable = cpu
) -> dict[Name, float]:
    """Each task's least time. They take turns, so that a slow spell falls on all alike."""
    rounds = [{name: clock(task) for name, task in tasks.items()} for _ in range(repeats)]
    return {name: min(times[name] for times in rounds) for name in tasks}


def iterations_lasting(duration: float, run: Callable[[int], object]) -> int:
    """How many iterations of `run` take about this long, over and above its set-up."""
    set_up, count = min(cpu(lambda: run(0)) for _ in range(2)), 2
    while (spent := cpu(lambda: run(count)) - set_up) < duration / 8:  # noqa: B023
        count *= 4
    return math.ceil(count * duration / spent)
