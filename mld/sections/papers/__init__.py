"""Experiments and pictures from the literature. Each part makes one table and one figure."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

import pandas as pd
from pydantic import model_validator

from mld.blocks import Block
from mld.report.chapter import Agreement
from mld.report.tables.rates import listed
from mld.sections.account import Account, counted
from mld.sections.base import Frames, Subject, Task
from mld.sections.papers.boundary import Boundary
from mld.sections.papers.bounds import Bounds, Cube
from mld.sections.papers.convexity import Convexity
from mld.sections.papers.lasso import LassoPaths
from mld.sections.papers.mixing import Mixing
from mld.sections.papers.moments import Moments
from mld.sections.papers.sparse import Sparse


class Papers(Block, frozen=True):
    moments: Moments | None = None
    lasso: LassoPaths | None = None
    cube: Cube | None = None
    sparse: Sparse | None = None
    convexity: Convexity | None = None
    bounds: Bounds | None = None
    mixing: Mixing | None = None
    boundary: Boundary | None = None

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not any(part for _, part in self):
            raise ValueError(f"give at least one of {', '.join(type(self).model_fields)}")
        return self


TITLE, SETTINGS = "The papers' experiments", Papers


def tasks(settings: Papers, seed: int) -> Iterator[Task]:
    for name, part in settings:
        if isinstance(part, Moments | LassoPaths | Sparse):  # which are long, so each run is a job
            packages = part.packages() if isinstance(part, LassoPaths) else []
            for run in part.runs:
                piece = part.model_copy(update={"runs": (run,)})
                yield Task(f"the papers' {name}", type(part).measure, (piece, seed), (), packages)
        elif isinstance(part, Mixing):
            yield Task(f"the papers' {name}", Mixing.measure, (part, seed), packages=["pot"])
        elif part:
            yield Task(f"the papers' {name}", type(part).measure, (part,))


def tables(rows: Frames) -> Frames:
    return rows


def subjects(stored: Mapping[str, Any]) -> Iterator[Subject]:
    from mld.sections.papers import figures

    for part in filter(stored.get, Papers.model_fields):
        yield Subject(part, [part], getattr(figures, part), partial(_account, part, stored[part]))


def _account(name: str, stored: Any, table: pd.DataFrame) -> Account:
    from mld.sections.papers import findings

    return getattr(findings, name)(getattr(Papers(**{name: stored}), name), table)


def answer(accounts: Sequence[Account]) -> str:
    headings = {kind: [a.heading for a in accounts if a.agreement is kind] for kind in Agreement}
    compared = len(accounts) - len(headings[Agreement.NO_CLAIM])
    if not compared:
        return " ".join(account.verdict for account in accounts)
    agreed, tried = len(headings[Agreement.AGREES]), counted(compared, "comparison")
    said = [f"Our numbers agree with the papers in {agreed} of {tried}."]
    openings = {Agreement.DISAGREES: "They disagree with", Agreement.UNDECIDED: "They cannot judge"}
    said += (f"{words} {listed(headings[k])}." for k, words in openings.items() if headings[k])
    return " ".join(said)
