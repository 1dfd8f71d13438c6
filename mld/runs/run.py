"""A study as steps, in the current folder."""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any

from mld import sections
from mld.runs import DICTS, shipped_studies
from mld.runs.earlier import check_same_study
from mld.runs.layout import Layout
from mld.runs.step import Step
from mld.settings import at
from mld.study import origin, provenance
from mld.study.cache import Store
from mld.study.fingerprint import code_digest, digest, source_digest
from mld.study.plan import Plan, seconds_within
from mld.study.schema import read_study
from mld.study.tables import build_tables, plan_members

FIGURES_A_JOB = 32
"""A job starts as slowly as ten figures are drawn. The default study has two, for two cores."""


class StudyRun:
    """Making one finds every fault that can be found before a job starts."""

    def __init__(self, path: Path, config: Mapping[str, Any]) -> None:
        """`config` overrides the file's top-level keys, but for `replace`, which is no key."""
        overrides = dict(config)
        self.replace = overrides.pop("replace", False) is True
        source = _source(path.resolve())
        with at(source or "the study"):
            self.plan = Plan(read_study(path, sections.Study, **overrides))
            study = self.plan.study
            self.tasks = {
                name: {task.key: task for task in sections.SECTIONS[name].tasks(own, study.seed)}
                for name, own in study.sections.items()
            }
        self.references, self.jobs = self.plan.references(), self.plan.jobs()
        self.layout = Layout(study, self.plan.experiments, source, plan_members(self.plan))
        self.store = Store(self.layout.cells.folder, self.plan.identity)

    @cached_property
    def steps(self) -> dict[str, dict[str, Step]]:
        """For each rule, by their keys."""
        layout, results, entries = self.layout, self.layout.results, len(self.plan.entries)
        steps: dict[str, dict[str, Step]] = defaultdict(dict)

        def add(rule: str, key: str, title: str, needs: list[Path], *rest: Any) -> Path:
            stamp = results / "jobs" / rule / f"{key}.txt"
            steps[rule][key] = Step(title, stamp, needs, *rest)
            return stamp

        store, measured, references = self.store, [], {}
        for key, job in self.references.items():
            chains = [store.references.path(key)], (store.folder, job.cells[0].model_dump())
            asked = 2 * job.megabytes, job.minutes, job.seconds
            references[key] = add("reference", key, job.title, [], *chains, *asked)
        for key, job in self.jobs.items():
            work = store.folder, [cell.model_dump() for cell in job.cells]
            rest = [*map(store.path, job.cells)], work, 2 * job.megabytes, job.minutes, job.seconds
            wanted = {self.plan.identity(cell).reference for cell in job.cells}
            first = [stamp for own, stamp in references.items() if own in wanted]
            measured.append(add("measure", key, f"Measuring {job.title}", first, *rest))
        for key, task in (pair for own in self.tasks.values() for pair in own.items()):
            asked = task.megabytes, task.minutes, seconds_within(task.minutes)
            own = [layout.rows(key)], task, *asked
            measured.append(add("section", key, f"Measuring {task.title}", [], *own))

        needs = 1000 + entries // 2, 10 + entries // 500
        code = code_digest(build_tables), source_digest("rates", "runs", "sections", "study")
        key = digest(repr([layout.stored, layout.source, origin.versions(), measured]), *code)
        files = [results / provenance.FILE, *layout.table_files(layout.tables)]
        keys = {name: [*own] for name, own in self.tasks.items()}
        tables = add("tables", key, "Making the tables", measured, files, (layout, keys), *needs)

        key, drawn = digest(key, source_digest("report", "results")), [tables]
        for share in range(shares := ceil(len(layout.stems) / FIGURES_A_JOB)):
            stems = layout.stems[share::shares]
            drawing = layout.figure_files(stems), (layout, stems), *needs
            drawn.append(add("figures", digest(key, *stems), "Drawing figures", [tables], *drawing))
        files = layout.document_files(layout.tables)
        add("documents", key, "Writing the report", drawn, files, layout, *needs)
        return steps

    def check_name(self) -> None:
        if not self.replace:
            check_same_study(self.layout)

    @property
    def done(self) -> bool:
        return all(step.done for own in self.steps.values() for step in own.values())

    def drop_stale_stamps(self) -> None:
        """A stamp that does not match its files is of no use to any study, so a dry run may too."""
        for key, job in self.jobs.items():
            if any(map(self.store.outdated, job.cells)):
                self.steps["measure"][key].stamp.unlink(missing_ok=True)
        for step in (step for own in self.steps.values() for step in own.values()):
            if step.stamp.exists() and not step.done:
                step.stamp.unlink(missing_ok=True)


_RUNS: dict[str, StudyRun] = {}


def read_run(path: Path, config: Mapping[str, Any]) -> StudyRun:
    """Once in a process: the driver checks a run before the Snakefile asks for it."""
    if (key := repr([path.resolve(), Path.cwd(), dict(config)])) not in _RUNS:
        _RUNS[key] = StudyRun(path, config)
    return _RUNS[key]


def _source(path: Path) -> str | None:
    """It stays the same when the folder moves with its study file, and names no machine's path."""
    if path.parent.parts[-2:] == DICTS.parts:
        return None
    shipped = {file.resolve(): name for name, file in shipped_studies().items()}
    return shipped.get(path) or os.path.join(os.curdir, os.path.relpath(path))
