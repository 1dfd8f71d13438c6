"""What makes a cell due, and what names a random stream."""

import shutil
from pathlib import Path

import pytest

import mld
from mld.streams import generator
from mld.study import cache, fingerprint
from mld.study.cache import Due, Store
from mld.study.plan import Plan
from mld.study.schema import Study

BOX = {"target": "uniform_box", "samplers": "mld", "dims": 1, "step_sizes": 0.1, "metrics": "tv"}


def cell(**changes):
    return Plan(Study(name="a", experiments={"a": BOX | changes})).entries[0].cell


def forget():
    fingerprint.code_digest.cache_clear()
    fingerprint._parts.cache_clear()


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("cells"))
    store.fill([cell()])
    return store.folder


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the source, which the keys are made from."""
    shutil.copytree(fingerprint.PACKAGE, tmp_path / "mld", ignore=shutil.ignore_patterns("__py*"))
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path / "mld")
    forget()
    yield tmp_path / "mld"
    forget()


@pytest.mark.parametrize(
    ("file", "old", "new", "due"),
    [
        ("rates/windows.py", "REAL_FALL = ", "REAL_FALL = 2 * ", None),
        ("geometry/box.py", "    def to_dual", "    # A comment.\n    def to_dual", None),
        ("geometry/box.py", '"""Half of each side."""', '"""Half a side."""', None),
        ("targets/dirichlet.py", "(0.5, 1.5, ", "(0.4, 1.6, ", None),
        ("targets/products.py", "special.logit(mass)", "special.logit(mass) * 2", None),
        ("targets/__init__.py", "        Dirichlet,\n", "", None),
        ("samplers/myula.py", " or 2)", " or 3)", None),
        ("engines/budget.py", "PATIENCE = ", "PATIENCE = 2 * ", None),
        ("targets/products.py", "np.zeros_like(x)", "np.ones_like(x)", Due.CODE),
        ("samplers/base.py", "math.sqrt(2 * b)", "math.sqrt(b)", Due.CODE),
        ("geometry/box.py", "2 / self.radius * t", "3 / self.radius * t", Due.CODE),
        ("engines/exact/mesh.py", "import numpy as np", "import numpy as np\nA = 1", Due.CODE),
        ("distances/product.py", "_CERTAIN = ", "_CERTAIN = 2 * ", Due.CODE),
        ("distances/tv.py", "ceiling = 1.0", "ceiling = 2.0", Due.CODE),
    ],
)
def test_only_code_that_a_cell_uses_makes_it_due(measured, package, file, old, new, due):
    text = (package / file).read_text(encoding="utf-8")
    assert old in text
    (package / file).write_text(text.replace(old, new), encoding="utf-8")
    assert Store(measured).why_due(cell()) is due


def test_why_a_cell_is_due(measured, tmp_path, monkeypatch):
    store = Store(shutil.copytree(measured, tmp_path / "cells"))
    assert store.why_due(cell(budget=5, chains=999)) is None
    assert store.why_due(cell(dims=2)) is Due.NEW
    assert store.why_due(cell(step_sizes=0.2)) is Due.SETTINGS
    whole = store.path(cell()).read_bytes()
    for left in (b"", whole[:-1], b"{}", b"null"):
        store.path(cell()).write_bytes(left)
        assert store.why_due(cell()) is Due.DAMAGED
    monkeypatch.setattr(cache, "libraries_digest", lambda: "other")
    assert store.why_due(cell()) is Due.LIBRARIES


def test_a_plug_in_is_due_for_its_code_and_not_its_comments(tmp_path):
    source = (Path(__file__).parents[1] / "examples/my.py").read_text(encoding="utf-8")
    (tmp_path / "my.py").write_text(source, encoding="utf-8")
    own = cell(samplers=f"{tmp_path}/my.py:Tamed")
    Store(tmp_path).fill([own])
    for added, due in (("# a comment", None), ("EDITED = True", Due.FILES)):
        (tmp_path / "my.py").write_text(source + added, encoding="utf-8")
        forget()
        assert Store(tmp_path).why_due(own) is due


def test_a_key_follows_a_plug_in_to_another_folder(tmp_path):
    example = Path(__file__).parents[1] / "examples/my.py"
    here, there = (cell(samplers=f"{f}:Tamed") for f in (example, shutil.copy(example, tmp_path)))
    assert cache.key(here) == cache.key(there)


def test_a_new_option_with_a_default_changes_no_stream():
    class Before(mld.Gaussian):
        kind = "same"

    class After(mld.Gaussian):
        kind = "same"
        tilt: float = 0.0

    targets = Before(2, scale=3), After(2, scale=3), After(2, scale=3, tilt=1), After(3, scale=3)
    first, same, *others = (generator(0, target).random() for target in targets)
    assert first == same
    assert len({first, *others}) == 3


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A = 1\nA = 2", "A = 2\nA = 1"),
        ("A = 1\nA *= 2", "A = 1\nA *= 2\nA *= 2"),
        ("TARGETS = [1]", "TARGETS = [2]"),
        ("from .a import b", "from ..a import b"),
    ],
)
def test_every_statement_of_a_plug_in_counts_in_its_place(tmp_path, before, after):
    for name, text in (("before.py", before), ("after.py", after)):
        (tmp_path / name).write_text(text)
    assert len({fingerprint.files_digest([path]) for path in tmp_path.glob("*.py")}) == 2


@pytest.mark.parametrize(
    ("text", "reaches"),
    [
        ("import mld.samplers.myula as m", True),
        ("import mld\nBase = mld.samplers.MYULA", True),
        ("from mld.samplers import SAMPLERS\nBase = SAMPLERS['myula']", True),
        ("import mld\nx = mld.sample(t, 'myula')", True),
        ("import mld\nBase = mld.GaussianMove", False),
    ],
)
def test_a_plug_in_follows_the_built_in_that_it_uses(package, tmp_path, text, reaches):
    (own := tmp_path / "my.py").write_text(text)
    before, used = fingerprint.files_digest([own]), package / "samplers/myula.py"
    used.write_text(used.read_text(encoding="utf-8") + "A = 1", encoding="utf-8")
    forget()
    assert (fingerprint.files_digest([own]) != before) is reaches


def test_keys_that_share_their_work_are_those_of_each_cell_alone():
    own = BOX | {"samplers": ["mld", "myula"], "dims": [1, 2], "sweep": {"start": [0.1, 0.2]}}
    plan = Plan(Study(name="a", experiments={"a": own}))
    keys = [plan.identity(entry.cell).key for entry in plan.entries]
    assert keys == [cache.key(entry.cell) for entry in plan.entries]
    assert len(set(keys)) == 8


def test_a_large_study_is_forecast_well_from_a_few_of_its_cells(monkeypatch):
    alphas = [1 + j / 10 for j in range(12)]
    own = {"target": "dirichlet", "samplers": "mld", "dims": [2, 6], "budget": 1e10}
    study = Study(name="a", experiments={"a": own | {"sweep": {"target.alpha": alphas}}})
    whole = sum(job.work for job in Plan(study).jobs().values())
    monkeypatch.setattr("mld.study.plan._FORECAST_CELLS", 8)
    sampled = sum(job.work for job in Plan(study).jobs().values())
    assert sampled != whole
    assert sampled == pytest.approx(whole, rel=0.2)
