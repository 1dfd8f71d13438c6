"""What engines measure and cells store. All analysis is a function of these."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from mld.distances import Estimate, Method, Status


class Reason(StrEnum):
    """Why a limit or a cost enters no fit."""

    NONE = ""
    AT_FLOOR = "at floor"
    DIVERGED = "diverged"
    NOT_REACHED = "not reached"
    INFINITE = "infinite"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too large"
    TOO_FAINT = "too faint"
    FEW_ITERATIONS = "too few iterations"
    AT_EDGE = "at the edge of the steps tried"
    FINER_STEPS = "smaller steps are at hand"
    LEVEL = "the bias stops falling at smaller steps"
    FINER_ACCURACIES = "a decade of finer accuracies is at hand"
    OTHER_SETTINGS = "other settings cost less"
    OTHER_ENGINE = "another engine serves larger dimensions"
    UPPER_BOUND = "an upper bound"
    FROM_FILES = "read from files"


class Compiled(StrEnum):
    """Whether a sampler's iterations ran as one compiled loop, or why they ran in Python."""

    NOT_RUN = ""
    YES = "yes"
    NOT_PURE = "no: a plug-in is not marked pure"
    STATE = "no: the state is not arrays of floats"
    GENERATOR = "no: the step uses noise.generator"
    OPERATION = "no: the step has an operation that cannot be compiled"
    TOO_LONG = "no: the step is too long"
    OTHER_NUMBERS = "no: the compiled step gave other numbers"


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """A number that is not known is NaN. A sampler that did not run has no method."""

    metric: str
    method: Method | None
    status: Status
    step_size: float = math.nan
    acceptance: float = math.nan
    compiled: Compiled = Compiled.NOT_RUN
    """Of a point's chains, or of the step that was timed for a cost."""
    note: str = ""
    """For the reader alone."""


@dataclass(frozen=True, kw_only=True)
class Point(Measurement):
    """A distance at one iteration."""

    iteration: float = math.nan
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    floor: float = math.nan
    boundary_mass: float = math.nan
    chains: float = math.nan

    @classmethod
    def of(cls, metric: str, step: float, iteration: int, estimate: Estimate, **more: Any) -> Self:
        known: dict[str, Any] = vars(estimate) | {"status": estimate.status}
        if diverged := known.pop("diverged"):
            known["note"] = f"{diverged} chains diverged"
        return cls(metric=metric, step_size=step, iteration=iteration, **known | more)


@dataclass(frozen=True, kw_only=True)
class Limit(Point):
    """The distance that is left at one step size."""

    replicates: tuple[float, ...] = ()
    """The value, then any bootstrap replicates."""


@dataclass(frozen=True, kw_only=True)
class Cost(Measurement):
    """The iterations that an accuracy takes at the best step."""

    epsilon: float
    iterations: float = math.nan
    gradients: float = math.nan
    seconds: float = math.nan
    relaxation: float = math.nan
    lattice: float = math.nan
    """The ratio of the best step to the further of the two beside it that were tried."""
    replicates: tuple[float, ...] = ()
    relaxation_replicates: tuple[float, ...] = ()


@dataclass(frozen=True)
class Measurements:
    """All of one cell."""

    curves: list[Point]
    limits: list[Limit]
    costs: list[Cost]
