"""Imports point down the layers, and a new engine or metric needs one line to join."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

import mld
from mld.distances import METRICS, Method, Status
from mld.distances.tv import TotalVariation
from mld.engines import ENGINES, Engine
from mld.measurements import Cost, Limit, Measurements, Point
from mld.study.cache import Store
from mld.study.plan import Plan
from mld.study.schema import Study
from mld.study.tables import build_tables

PACKAGE = Path(mld.__file__).parent
LAYERS = [
    "__init__ __main__",
    "cli",
    "api",
    "runs",
    "results",
    "sections",
    "report",
    "study",
    "rates",
    "engines",
    "measurements",
    "distances",
    "samplers",
    "targets",
    "geometry",
    "fusion draws",
    "paths blocks",
    "plugins",
    "arrays",
    "errors files garbage reads settings streams",
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for name in imported(path):
            if name.startswith("mld.") and (other := name.split(".")[1]) != own:
                upward += [] if DEPTHS[other] > DEPTHS[own] else [(path, name)]
    assert upward == []


def test_nothing_compares_the_name_of_a_domain():
    def is_name(node):
        return ast.unparse(node).endswith("domain.name")

    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Compare):
                assert not any(map(is_name, [node.left, *node.comparators])), path


def tables(tmp_path, **experiment):
    given = {"target": "gaussian", "dims": [1, 4], "accuracies": [0.1, 0.05]} | experiment
    plan, store = Plan(Study(name="a", experiments={"a": given})), Store(tmp_path)
    store.fill([entry.cell for entry in plan.entries])
    return build_tables(plan, store.read)


def test_a_new_engine_is_one_class(tmp_path, monkeypatch):
    class Guess(Engine):
        name = "guess"

        def objection(self, sampler, start):
            return None

        def accuracies(self, metric):
            return metric.fine

        def measure(self, cells):
            row = {"metric": "tv", "method": Method.LOWER_BOUND, "status": Status.NOT_REACHED}
            for cell in cells:
                yield cell, Measurements([Point(**row)], [Limit(**row)], [Cost(**row, epsilon=1)])

    monkeypatch.delitem(ENGINES, "particles")
    monkeypatch.setitem(ENGINES, "guess", Guess())
    monkeypatch.setattr("mld.study.cache.code_digest", lambda *_: "0")
    made = tables(tmp_path, samplers="mala", metrics="tv")
    assert set(made.rates.method) == set(made.ranking.method) == {"lower_bound"}
    assert set(made.rates.verdict) == {"unresolved"}


def test_a_new_metric_is_one_class(tmp_path, monkeypatch):
    class Doubled(TotalVariation):
        ceiling = 2

        def exact(self, factors, refined):
            return 2 * super().exact(factors, refined)

    monkeypatch.setitem(METRICS, "tv", Doubled("tv"))
    monkeypatch.setattr("mld.study.cache.code_digest", lambda *_: "0")
    doubled = tables(tmp_path / "a", samplers="ula", metrics="tv", accuracies=0.1).complexity
    monkeypatch.undo()
    usual = tables(tmp_path / "b", samplers="ula", metrics="tv", accuracies=0.05).complexity
    assert list(doubled.iterations) == list(usual.iterations)


def test_an_unknown_domain_gets_no_defaults():
    class Half(mld.Domain):
        def project(self, x):
            return x.clip(min=0)

        def margin(self, x):
            return x.min(axis=0)

    target = mld.Restricted(mld.Gaussian(2), Half())
    for sampler, reason in [("mld", "no entropic map"), ("ula", "would leave"), ("mla", "barrier")]:
        with pytest.raises(ValueError, match=reason):
            mld.sample(target, sampler, step_size=0.1, iterations=1, chains=1)


def test_a_class_name_has_one_meaning():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).parts[0])
    # Noise is a protocol, and the class that follows it.
    assert [name for name in homes if len(homes[name]) > 1 and name[0] != "_"] == ["Noise"]
