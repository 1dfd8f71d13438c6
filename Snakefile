# Measure convergence rates: snakemake --cores N [--configfile STUDY.yaml]
#
# Every rule's output is a stamp, and not the tables or figures themselves: see mld/runs/step.py.

import os
import sys
from contextlib import contextmanager
from pathlib import Path

from mld import sections
from mld.garbage import lasting
from mld.report.files import PAGE
from mld.runs import PACKAGE, shipped_studies, slurm
from mld.runs.forecast import Forecast
from mld.runs.run import read_run

# Jobs and the Slurm profile must use the same mld as this file did.
os.environ["MLD_PYTHON"] = sys.executable
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
)


@contextmanager
def in_one_line():
    try:
        yield
    except ValueError as error:
        sys.exit(f"Error: {error}")


# There is no configfile directive, because Snakemake would merge the user's study into it.
study, *others = workflow.overwrite_configfiles or [shipped_studies()["default"]]
with in_one_line(), lasting():
    if others:
        raise ValueError("give one study file at a time")
    RUN = read_run(Path(study), workflow.config_settings.config)
    if workflow.is_main_process:
        RUN.check_name()
        RUN.drop_stale_stamps()
        if workflow.output_settings.dryrun:
            print(Forecast(RUN).words(workflow.resource_settings.cores or 1))
        elif RUN.done:  # then Snakemake calls no handler below
            print(f"The report is up to date: {RUN.layout.results / PAGE}", file=sys.stderr)
LAYOUT = RUN.layout


include: "workflow/rules/steps.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        [str(step.stamp) for own in RUN.steps.values() for step in own.values()],
        list(captioned()),


onstart:
    if workflow.local_exec:
        with in_one_line():
            Forecast(RUN).check_memory(workflow.cores)


onsuccess:
    from mld.report.summary import summary

    if RUN.done:  # --until may stop short of the report
        [tables] = RUN.steps["tables"].values()
        chapters = sections.chapters(LAYOUT.results, LAYOUT.stored)
        print(summary(LAYOUT.results, LAYOUT.figures, tables.writes, chapters))


onerror:
    if slurm.__name__ in (getattr(workflow.executor_settings, "submit_cmd", None) or ""):
        slurm.cancel(LAYOUT.results)
