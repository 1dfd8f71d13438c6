"""What is left of a run, why, and whether this machine can hold it."""

import os
from collections import Counter
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from mld.runs.run import StudyRun
from mld.sections.base import read_rows
from mld.study.cache import Due
from mld.study.plan import START_MEGABYTES, Job, seconds_within

_REPORT_SECONDS = 20
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


class Forecast:
    def __init__(self, run: StudyRun) -> None:
        self.run, self.jobs, self.reasons = run, list[Job](), Counter[Due]()
        store, steps = run.store, run.steps
        for key, job in run.jobs.items():
            if not steps["measure"][key].done or any(map(store.outdated, job.cells)):
                due = [(cell, reason) for cell in job.cells if (reason := store.why_due(cell))]
                self.reasons.update(reason for _, reason in due)
                self.jobs += [run.plan.job(job.title, [cell for cell, _ in due])] if due else []
        self.references = [
            j for key, j in run.references.items() if not steps["reference"][key].done
        ]
        self.tasks = {
            name: [task for key, task in own.items() if read_rows(run.layout.rows(key)) is None]
            for name, own in run.tasks.items()
        }
        tasks = [task for own in self.tasks.values() for task in own]
        sizes = [job.megabytes for job in self.references + self.jobs] + [
            task.megabytes for task in tasks
        ]
        self._totals = [*accumulate(sorted(sizes, reverse=True), initial=START_MEGABYTES)]

    def megabytes(self, cores: int) -> int:
        """If the largest jobs run together."""
        return self._totals[: cores + 1][-1]

    def cores_that_fit(self, cores: int) -> int:
        have = machine_megabytes()
        return max((n for n in range(1, cores + 1) if self.megabytes(n) <= have), default=0)

    def check_memory(self, cores: int) -> None:
        if (fit := self.cores_that_fit(cores)) < cores:
            advice = f"--cores {fit}" if fit else "fewer chains or dimensions, or a cluster"
            raise ValueError(
                f"this needs about {self.megabytes(cores) / 1000:,.1f} GB of memory, and the "
                f"machine has {machine_megabytes() / 1000:,.1f} GB: use {advice}"
            )

    def words(self, cores: int) -> str:
        run, times = self.run, [job.seconds for job in self.references + self.jobs]
        cells = sum(len(job.cells) for job in run.jobs.values())
        lines = [
            f"Study {run.plan.study.name}: {self.reasons.total():,} of {cells:,} cells to measure, "
            f"in {len(self.jobs)} jobs.",
            *(f"  {count:,}: {reason}" for reason, count in self.reasons.most_common()),
        ]
        if self.references:
            lines.append(f"References to make from chains: {len(self.references)}.")
        for name, due in self.tasks.items():
            lines.append(f"Section {name}: {len(due)} of {len(run.tasks[name])} jobs to run.")
            times += [seconds_within(task.minutes) for task in due]
        if not self.jobs and run.done:
            return "\n".join([*lines, "The tables, figures and report are up to date."])
        minutes = (max(sum(times) / cores, *times, 0) + _REPORT_SECONDS) / 60
        lines += [
            f"Time: about {minutes:,.1f} minutes on {cores} cores, with tables and figures.",
            f"Memory: about {self.megabytes(cores) / 1000:.1f} GB, "
            f"of this machine's {machine_megabytes() / 1000:.1f} GB.",
        ]
        return "\n".join(lines)


def machine_megabytes() -> float:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # it says "max" where there is none
            limits.append(int(Path(path).read_bytes()))
    return min(limits) / 1e6
