"""What study.json says of when, where and by what code its numbers were made."""

import datetime
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from test_report_documents import program

import mld
from mld.report.documents import write_documents
from mld.runs.run import StudyRun
from mld.runs.tables import write_tables
from mld.study import origin
from mld.study.origin import Circumstances, commit
from mld.study.provenance import Provenance

STUDY = """
name: mine
experiments:
  a: {target: gaussian, samplers: ula, metrics: tv, dims: [1, 2, 4], accuracies: 0.1}
"""


def repository(folder, project):
    def git(*arguments):
        who = "-c", "user.name=a", "-c", "user.email=a@a", "-c", "commit.gpgsign=false"
        command = [program("git"), "-C", folder, *who, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    for name in ("mld/a.py", "results/a.csv"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text("")
    (folder / "pyproject.toml").write_text(f'[project]\nname = "{project}"')
    git("init")
    git("add", ".")
    git("commit", "-m", project)
    return git("rev-parse", "HEAD")


def test_the_commit_is_mlds_own_and_says_if_it_was_edited(tmp_path, monkeypatch):
    read, own, users = commit.__wrapped__, tmp_path / "own", tmp_path / "users"
    head, _ = repository(own, "mld"), repository(users, "thesis")
    monkeypatch.setenv("GIT_DIR", str(users / ".git"))
    (own / "results/a.csv").write_text("new")
    assert (read(own).id, read(own).edited) == (head, False)
    (own / "mld/b.py").write_text("new")
    assert str(read(own)) == f"{head[:12]}, with edits"

    unpacked = users / "vendor"
    unpacked.mkdir()
    assert read(users) is read(unpacked) is None
    (unpacked / "pyproject.toml").write_text('[project]\nname = "mld"')
    assert read(unpacked) is None
    monkeypatch.setenv("PATH", "")
    assert read(own) is None


def test_packages_are_named_when_they_are_used(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "sklearn", raising=False)
    assert not {"scikit-learn", "hypothesis"} & Circumstances.now().versions.keys()
    assert Circumstances.now(["lda"]).versions["lda"] == version("lda")
    monkeypatch.setitem(sys.modules, "sklearn", object())
    (tmp_path / "my.py").write_text("import os, beside\ndef f():\n    from hypothesis import given")
    found = Circumstances.now(plugins=[tmp_path / "my.py"]).versions
    assert all(found[name] == version(name) for name in ("scikit-learn", "hypothesis"))


def test_cells_keep_the_day_and_machine_that_measured_them(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "cobra", raising=False)  # another test may have loaded it
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(STUDY)
    run = StudyRun(Path("mine.yaml"), {})
    layout, (old, elsewhere, here) = run.layout, (entry.cell for entry in run.plan.entries)
    with monkeypatch.context() as then:
        then.setattr(origin, "today", lambda: datetime.date(2020, 2, 3))
        then.setattr(origin, "processor", lambda: "Abacus")
        then.setattr(origin, "versions", lambda *_: {"python": "3.0", "cobra": "0.1"})
        layout.cells.fill([old, elsewhere])
    layout.cells.fill([here])
    record = json.loads(layout.cells.path(old).read_text())
    del record[origin.KEY]
    layout.cells.path(old).write_text(json.dumps(record))

    write_tables(layout, {})
    made = Provenance.read(layout.results)
    assert [(batch.count, batch.processor) for batch in made.measured] == [
        (1, None),
        (1, "Abacus"),
        (1, origin.processor()),
    ]
    assert made.date > made.measured[1].date
    assert made.commit == commit()
    assert made.versions["cobra"] == "0.1"
    assert made.versions["python"].endswith(" and 3.0")
    write_documents(made, None, [], tmp_path, tmp_path)
    page = Path("report.html").read_text(encoding="utf-8")
    for words in ("2020-02-03", "seconds is Abacus", "different processors", "cobra 0.1"):
        assert words in page


def test_another_day_or_commit_makes_no_step_due(tmp_path, monkeypatch):
    def keys():
        return {rule: [*own] for rule, own in StudyRun(tmp_path / "mine.yaml", {}).steps.items()}

    (tmp_path / "mine.yaml").write_text(STUDY)
    before = keys()
    for name in ("today", "commit", "processor"):
        monkeypatch.setattr(origin, name, lambda: pytest.fail("a step's key must not depend on it"))
    assert keys() == before


def test_format_1_has_no_date():
    made = mld.load(Path(__file__).with_name("data") / "format-1").provenance
    assert (made.date, made.commit, made.measured) == (None, None, [])
