"""The workflow as users run it, on a copy of the project that the tests may edit."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_runs import perform

from mld.runs.run import StudyRun
from mld.sections import Study
from mld.study.plan import Plan
from mld.study.schema import read_study
from mld.study.tables import read_table

ROOT = Path(__file__).parents[1]
TIMED = ["seconds", "rank_seconds"]
DATED = ["study.json", "report.html", "seconds.*", "*.ranking.tex"]
STUDY = """\
name: mine
experiments:
  only: {target: uniform_box, samplers: [mld], dims: [2], step_sizes: [0.1], metrics: [tv]}
"""
SPY = """
import os, pathlib, sys
if sys.argv[0].endswith("measure.py"):
    limits = (os.environ[f"{library}_NUM_THREADS"] for library in ("OMP", "OPENBLAS"))
    pathlib.Path("threads.txt").write_text(" ".join(limits))
"""


def snakemake(project, *arguments):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *map(str, arguments)]
    # As in a user's shell, nothing but the workflow limits the libraries' threads.
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    for folder in ("mld", "workflow"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    (tmp_path / "mine.yaml").write_text(STUDY)
    return tmp_path


def planned(project):
    """The rules that a run of mine.yaml would start."""
    output = snakemake(project, "--configfile", "mine.yaml", "--dry-run").stdout
    rules = {line.split()[0] for line in output.splitlines() if line.strip()}
    return rules & {"measure", "tables", "figures"}


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def untimed(folder):
    """What a run left to be committed, less its timings and its provenance."""
    found = {}
    for pattern in ("results/*/*.*", "results/*/tables/*", "figures/*/*"):
        for path in folder.glob(pattern):
            if path.name.endswith(("complexity.csv", "ranking.csv")):
                table = pd.read_csv(path, dtype=str).drop(columns=TIMED, errors="ignore")
                found[path.relative_to(folder)] = table.to_csv()
            elif not any(map(path.match, DATED)):
                found[path.relative_to(folder)] = path.read_bytes()
    return found


def test_the_quick_study_and_a_second_run_of_it(tmp_path, tmp_path_factory):
    done = snakemake(ROOT, "--configfile", "workflow/studies/quick.yaml", "-d", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "truncated-gaussian" in done.stdout
    assert "results/quick" in done.stdout
    rates = read_table(tmp_path / "results/quick/rates.csv")
    box = rates[rates.experiment == "truncated-gaussian"]
    expected = {
        ("mld", "w2"): [1, 1, 0.5],
        ("mld", "tv"): [1, 1, 0.5],
        ("mld", "kl"): [2, 0.5, 0.5],
        ("projected", "w2"): [0.5, 2, 1],
        ("projected", "tv"): [0.5, 2, 2],
    }
    for key, rows in box.groupby(["sampler", "metric"]):
        if key in expected:
            assert list(rows.exponent) == pytest.approx(expected.pop(key), abs=0.12)
        else:
            assert set(rows.verdict) == {"infinite"}
    assert not expected
    assert set(rates[rates.experiment == "dirichlet"].method) == {"lower_bound"}
    for name in ("rates.pdf", "dirichlet.bias.png"):
        assert (tmp_path / "figures/quick" / name).stat().st_size > 5000
    # From scratch, one job after another, and with another seed for Python's hashes.
    with chdir(again := tmp_path_factory.mktemp("again")):
        run = StudyRun(ROOT / "workflow/studies/quick.yaml", {})
        perform(run, *run.steps)
    first, second = untimed(tmp_path), untimed(again)
    assert len(first) > 30
    assert [path for path in {*first, *second} if first.get(path) != second.get(path)] == []
    engines = read_table(again / "results/quick/complexity.csv").engine
    assert set(engines) == {"exact", "paired", "particles"}


def test_only_what_changed_runs_again(project):
    done = snakemake(project, "--configfile", "mine.yaml")
    assert done.returncode == 0, done.stderr
    assert [path.name for path in (project / "results").iterdir()] == ["mine"]
    assert set(read_table(project / "results/mine/curves.csv").experiment) == {"only"}
    shutil.rmtree(project / ".snakemake")
    again = snakemake(project, "--configfile", "mine.yaml").stderr
    assert "Nothing to be done" in again
    assert "up to date: results/mine/report.html" in again
    append(project / "mld/report/figures/draw.py", "# edited\n")
    assert planned(project) == {"figures"}
    (project / "mine.yaml").write_text(STUDY.replace("only", "'a{b} & <c>'"))
    cells = {path: path.stat().st_mtime_ns for path in project.glob("results/mine/cells/*")}
    assert snakemake(project, "--configfile", "mine.yaml").returncode == 0
    assert set(read_table(project / "results/mine/curves.csv").experiment) == {"a{b} & <c>"}
    assert {path: path.stat().st_mtime_ns for path in project.glob("results/mine/cells/*")} == cells
    assert planned(project) == set()
    append(project / "mld/geometry/mirrors.py", "EDITED = True\n")
    assert planned(project) == {"measure", "tables", "figures"}


def test_a_clone_recomputes_its_committed_tables(project):
    for folder in ("results", "figures"):
        shutil.copytree(
            ROOT / folder / "default",
            project / folder / "default",
            ignore=shutil.ignore_patterns("jobs", "cells", "logs"),
        )
    assert "Measuring mld on dirichlet-flat" in snakemake(project, "--dry-run").stdout


def test_a_plug_in_and_stored_draws_reach_the_report(project):
    shutil.copy(ROOT / "examples/my.py", project)
    append(project / "my.py", SPY)
    np.save(project / "x.npy", np.random.default_rng(0).uniform(-1, 1, (20_000, 2)))
    samplers = "[my.py:Tamed, {kind: draws, label: '=a_b & <c> $5', files: {7: x.npy}}]"
    (project / "mine.yaml").write_text(STUDY.replace("[mld]", samplers))
    done = snakemake(project, "--configfile", "mine.yaml")
    assert done.returncode == 0, done.stderr
    ranking = read_table(project / "results/mine/ranking.csv")
    assert dict(zip(ranking.sampler, ranking.status, strict=True)) == {
        "Tamed": "ok",
        "=a_b & <c> $5": "ok",
    }
    assert (project / "threads.txt").read_text() == "1 1"
    assert planned(project) == set()
    append(project / "my.py", "EDITED = True\n")
    output = snakemake(project, "--configfile", "mine.yaml", "--dry-run").stdout
    assert "1: a file of yours changed" in output
    assert (output.count("Measuring Tamed"), output.count("Measuring")) == (1, 1)


def test_a_bad_study_stops_before_any_job(project):
    (project / "mine.yaml").write_text(STUDY.replace("[mld]", "[mdl]"))
    done = snakemake(project, "--configfile", "mine.yaml")
    assert done.returncode != 0
    assert (done.stdout + done.stderr).count("Did you mean 'mld'?") == 1
    assert "Traceback" not in done.stderr
    assert not (project / "results").exists()


@pytest.mark.parametrize("path", sorted((ROOT / "workflow/studies").glob("*.yaml")))
def test_shipped_studies_are_valid(path):
    study = read_study(path, Study)
    # The test extra lacks cobra, which would hold pandas below version 3.
    lacking = set() if find_spec("cobra") else {"e-coli"}
    kept = {name: own for name, own in study.experiments.items() if name not in lacking}
    assert Plan(study.model_copy(update={"experiments": kept})).study.name == path.stem
