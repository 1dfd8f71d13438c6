"""From an experiment to its cells, with every fault found on the way."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mld.distances import METRICS, Metric
from mld.engines import ENGINES, Engine
from mld.engines.cell import Cell, build_sampler, make_start
from mld.engines.checks import check_own
from mld.engines.choices import WARM
from mld.plugins import users_code
from mld.samplers import Sampler
from mld.settings import at
from mld.study.axes import Variant, experiment_variants, sampler_variants
from mld.study.schema import AUTO, Experiment
from mld.targets import Start, Target

MAX_CELLS = 50_000

_USUAL_WIDTH = 0.7
"""Default accuracies suit a coordinate of about this deviation: between a box's and N(0, 1)'s."""


@dataclass(frozen=True)
class Entry:
    """A cell, and the names under which it is reported."""

    experiment_variant: Variant
    sampler_variant: Variant
    settings: str
    """The values of the sampler's searched options."""
    cell: Cell

    @property
    def experiment(self) -> str:
        return self.experiment_variant.name

    @property
    def sampler(self) -> str:
        return self.sampler_variant.name


def entries(name: str, experiment: Experiment, seed: int, room: int) -> Iterator[Entry]:
    """`room` is how many more cells the study may have."""
    samplers = list(sampler_variants(experiment))
    variants = list(experiment_variants(name, experiment))
    if len(samplers) * len(variants) * len(experiment.dims) > room:
        raise ValueError(f"the study is past the limit of {MAX_CELLS:,} samplers × targets × dims")
    for place, variant in variants:
        wanted = WARM if variant.start == WARM else variant.engine
        if variant.engine not in (AUTO, wanted):
            raise ValueError(f"engine: only the {WARM} engine serves `start: {WARM}`")
        for dim in variant.dims:
            with at("target"):
                with users_code("building it"):
                    target = variant.target.target(dim)
                check_own(target)
            with at("start"):
                start = make_start(variant.start, target)
            served = []
            for _, _, choice in samplers:
                with at(f"samplers: {choice.name}"):
                    sampler = build_sampler(choice.kind, choice.options, target, 1.0)
                served.append((sampler, _engine(wanted, choice.name, sampler, start)))
            rivals = {engine for _, engine in served}
            accuracies = {
                engine: {
                    metric: variant.accuracies.get(metric)
                    or _accuracies(METRICS[metric], engine, rivals, target)
                    for metric in variant.metrics
                }
                for engine in rivals
            }
            for (label, settings, choice), (sampler, engine) in zip(samplers, served, strict=True):
                effort: dict[str, Any] = {
                    "chains": variant.chains,
                    "budget": variant.budget_of(choice.name),
                    "seed": seed,
                }
                cell = Cell(
                    family=variant.target,
                    dim=dim,
                    sampler_kind=choice.kind,
                    sampler_options=choice.options,
                    start=variant.start,
                    step_sizes=(1.0,) if sampler.stepless else variant.step_sizes,
                    iterations=variant.iterations,
                    accuracies=accuracies[engine],
                    engine=engine.name,
                    **{k: v for k, v in effort.items() if k not in engine.unread},
                ).on(target)
                with at(f"samplers: {choice.name}"):
                    engine.check(cell, sampler, start)
                yield Entry(place, label, settings, cell)


def _engine(wanted: str, label: str, sampler: Sampler, start: Start) -> Engine:
    for engine in ENGINES.values():
        if not (engine.searches or engine.objection(sampler, start)):
            return engine
    with at(f"samplers: {label}"):
        check_own(sampler)
    if not isinstance(start, Target):
        with at("start"):
            sampler.check_start(start)
    for engine in ENGINES.values() if wanted == AUTO else [ENGINES[wanted]]:
        if not (objection := engine.objection(sampler, start)):
            return engine
    raise ValueError(f"engine: the {engine.name} engine cannot serve here: {objection}")


def _accuracies(
    metric: Metric, own: Engine, rivals: Iterable[Engine], target: Target
) -> tuple[float, ...]:
    """An engine's defaults, and those of any coarser rival, so that the two can be compared."""
    finest = min(own.accuracies(metric), default=0)
    lists = (engine.accuracies(metric) for engine in rivals)
    values = {value for each in lists if min(each, default=0) >= finest for value in each}
    decades = 0
    if metric.is_length and not target.domain.shrinks:
        # A length moves by powers of ten to the size of one coordinate.
        decades = round(math.log10(target.spread / math.sqrt(target.dim) / _USUAL_WIDTH))
    return tuple(float(f"{value}e{decades}") for value in sorted(values or metric.fine))
