"""A cell is due when anything changes that its plug-in reads, however it comes by it."""

import shutil
import sys
from pathlib import Path

import pytest

from mld import plugins, reads
from mld.runs.forecast import Forecast
from mld.runs.run import StudyRun
from mld.study.cache import Due

STUDY = """\
name: mine
experiments:
  a: {target: gaussian, samplers: my.py:Own, dims: 1, step_sizes: 0.1, accuracies: 0.1, metrics: tv}
"""
PLUG_IN = """\
import importlib, sys
from functools import cached_property
from pathlib import Path
import numpy as np
import mld

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE / "lib"))
import beside, far_away
from no_init import part
named = importlib.import_module("by_name")
(HERE / "log.txt").write_text("loaded")
(HERE / "log.txt").read_text()

class Own(mld.GaussianMove):
    boundary = "free"

    @cached_property
    def factor(self):
        return np.loadtxt(HERE / f"factor-{self.target.dim}.txt") * far_away.late()

    def force(self, x):
        return self.factor * x
"""
FILES = {
    "lib/far_away.py": "def late():\n    with open('late.txt') as f:\n        return int(f.read())",
    "no_init/part.py": "",
    "by_name.py": "",
    "factor-1.txt": "1",
    "late.txt": "1",
}


@pytest.fixture(autouse=True)
def _own_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(reads, "_digests", {})
    yield
    for name in ("beside", "far_away", "no_init", "no_init.part", "by_name", "helper"):
        sys.modules.pop(name, None)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def planned():
    """A run sees the files as they were when it began."""
    return StudyRun(Path("mine.yaml"), {})


def test_data_and_modules_from_anywhere_make_a_cell_due(tmp_path, tmp_path_factory, monkeypatch):
    write(FILES | {"my.py": PLUG_IN, "beside.py": "", "mine.yaml": STUDY})
    run = planned()
    (job,), (step,) = run.jobs.values(), run.steps["measure"].values()
    with step.running("step.log"):
        run.layout.cells.fill(job.cells)
    write({"log.txt": "other", "beside.py": "# a comment"})
    run.drop_stale_stamps()
    assert step.done
    for name, text in FILES.items():
        assert not Forecast(planned()).reasons
        write({name: text + "0"})
        assert Forecast(planned()).reasons == {Due.FILES: 1}, name
        write({name: text})

    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path_factory.mktemp("copy") / "project"))
    assert not Forecast(planned()).reasons
    write({"factor-1.txt": "2"})
    planned().drop_stale_stamps()
    assert not step.stamp.exists()


def test_a_plug_in_never_runs_with_the_module_of_another():
    for folder in "ab":
        write({f"{folder}/my.py": "import helper\nOwn = int", f"{folder}/helper.py": f"#{folder}"})
    plugins.find("a/my.py:Own", {}, object, "sampler")
    with pytest.raises(ValueError, match=r"imports helper, which would be .*a/helper.py and not"):
        plugins.find("b/my.py:Own", {}, object, "sampler")
