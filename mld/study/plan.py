"""A study's cells, batched into jobs."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any, Self

from mld.engines import ENGINES, Engine
from mld.engines.cell import Cell
from mld.engines.reference import certificate
from mld.settings import at
from mld.study.axes import experiment_names
from mld.study.cache import Identities, Store
from mld.study.entries import MAX_CELLS, Entry, entries
from mld.study.fingerprint import digest
from mld.study.schema import Study, read_study

MAX_JOBS, FEWEST_JOBS = 48, 8
"""The second is for studies with enough to do, so that several cores can share them."""

START_SECONDS, START_MEGABYTES = 2, 400
"""What a job takes before it measures anything."""

JOB_SECONDS = 10 * START_SECONDS
"""Shorter work is batched, or starting it would take too large a share."""

_SPARE_MINUTES, _SLOWER = 10, 20
"""A cluster kills a job that overruns, and both its nodes and the sampler may be slower."""

_SHORT_SECONDS = 3  # of work that adds nothing to a time limit, such as one of the papers' runs

_FORECAST_CELLS = 300
"""A forecast can take a millisecond. A larger study is forecast from about so many of its cells."""


@dataclass(frozen=True)
class Job:
    title: str
    cells: list[Cell]
    work: float
    """A rough forecast in seconds, once it has started."""
    arrays: float
    """In megabytes."""

    @property
    def seconds(self) -> float:
        return START_SECONDS + self.work

    @property
    def megabytes(self) -> int:
        return START_MEGABYTES + round(self.arrays)

    @property
    def minutes(self) -> int:
        return _SPARE_MINUTES + round(_SLOWER * self.seconds / 60)


def seconds_within(minutes: int) -> float:
    """A forecast for a job of which only the time limit is known."""
    return START_SECONDS + _SHORT_SECONDS + (minutes - _SPARE_MINUTES) * 60 / _SLOWER


class Plan:
    def __init__(self, study: Study) -> None:
        self.study, self.identity = study, Identities()
        self.entries: list[Entry] = []
        for name, experiment in study.experiments.items():
            with at(f"experiments.{name}"):
                self.entries += entries(name, experiment, study.seed, MAX_CELLS - len(self.entries))
        self.experiments = experiment_names(study)

    @classmethod
    def read(cls, path: Path, model: type[Study] = Study, /, **overrides: Any) -> "Plan":
        """Raises a ValueError that gives the file, the place and the cause."""
        with at(str(path)):
            return cls(read_study(path, model, **overrides))

    def references(self) -> dict[str, Job]:
        """A job for each reference that must be made of chains, by its key."""
        jobs: dict[str, Job] = {}
        for cell in (entry.cell for entry in self.entries):
            if (own := self.identity(cell).reference) and own not in jobs:
                title = f"Making the reference for {cell.target.kind} in dimension {cell.dim}"
                needs = certificate.seconds(cell.target), certificate.megabytes(cell.target)
                jobs[own] = Job(title, [cell], *needs)
        return jobs

    def referenced(self, store: Store) -> Self:
        """With the targets that were measured: without their draws, their sizes are only rough."""
        other = copy.copy(self)
        other.entries = [replace(e, cell=store.referenced(e.cell)) for e in self.entries]
        return other

    def jobs(self) -> dict[str, Job]:
        """Jobs by a hash of their cells. A sampler's dimensions stay together: they share work."""
        groups, seen = defaultdict[str, dict[str, Cell]](dict), set()
        for entry in self.entries:
            if (own := self.identity(entry.cell).key) not in seen:
                seen.add(own)
                title = f"{entry.sampler} on {entry.experiment} {entry.settings}".strip()
                groups[title][own] = entry.cell
        work = {title: sum(map(self._seconds.__getitem__, own)) for title, own in groups.items()}
        jobs = {}
        for first, *others in _batches(work):
            cells = dict(pair for title in (first, *others) for pair in groups[title].items())
            title = f"{first} and more" if others else first
            jobs[digest(*cells)] = self.job(title, [*cells.values()])
        return jobs

    def job(self, title: str, cells: list[Cell]) -> Job:
        work = sum(self._seconds[self.identity(cell).key] for cell in cells)
        return Job(title, cells, work, max(ENGINES[c.engine].megabytes(c) for c in cells))

    @cached_property
    def _seconds(self) -> dict[str, float]:
        """By its key, each cell's share of its series' time."""
        series = defaultdict[str, dict[str, Cell]](dict)
        for entry in self.entries:
            own = self.identity(entry.cell)
            series[own.series][own.key] = entry.cell
        kindred = defaultdict(list)
        for cells in series.values():
            first = next(iter(cells.values()))
            dims = tuple(cell.dim for cell in cells.values())
            effort = first.budget, first.chains, first.step_sizes, first.iterations
            kindred[first.engine, first.sampler_kind, first.family.kind, dims, effort].append(cells)
        seconds, stride = dict[str, float](), ceil(len(self.entries) / _FORECAST_CELLS)
        for (engine, *_), kin in kindred.items():
            for place, cells in enumerate(kin):
                if place % stride == 0:
                    shares = _shares(ENGINES[engine], [*cells.values()])
                seconds |= zip(cells, shares, strict=True)
        return seconds


def _shares(engine: Engine, cells: list[Cell]) -> list[float]:
    """The cells of a series take less together than alone, if they share work."""
    alone = [engine.seconds([cell]) for cell in cells]
    together = engine.seconds(cells) / (sum(alone) or 1)
    return [together * seconds for seconds in alone]


def _batches(seconds: dict[str, float]) -> Iterator[list[str]]:
    """Long work stands alone, and the rest is gathered until it is as long."""
    total = sum(seconds.values())
    enough = max(total / (MAX_JOBS - 1), min(total / FEWEST_JOBS, JOB_SECONDS), START_SECONDS)
    batch, gathered = [], 0.0
    for title, time in seconds.items():
        if time >= enough:
            yield [title]
            continue
        batch.append(title)
        if (gathered := gathered + time) >= enough:
            yield batch
            batch, gathered = [], 0.0
    if batch:
        yield batch
