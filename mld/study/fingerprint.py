"""Hashes of the code and the files that results depend on. Snakemake cannot see imports."""

import ast
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

import mld
from mld.paths import with_files
from mld.samplers import SAMPLERS
from mld.targets import TARGETS

PACKAGE = Path(mld.__file__).parent

_PARSING = Lock()  # CPython 3.11 fails when two threads build syntax trees at once

_LISTS = {"TARGETS", "SAMPLERS", "ENGINES", "METRICS", "DOMAINS", "SECTIONS", "__all__"}
"""These name everything of a kind, and whoever picks from them passes the pick to `code_digest`."""


def digest(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def settings_digest(settings: Any) -> str:
    """A file counts by its content, wherever it lies."""
    return digest(json.dumps(with_files(settings, lambda path: Path(path.name))))


def files_digest(files: Iterable[Path]) -> str:
    """Of users' files: their code by what it does, and their data by its bytes."""
    return digest(*(_plugin_digest(f) if f.suffix == ".py" else file_digest(f) for f in files))


def _plugin_digest(path: Path) -> str:
    """Of a user's statements in their order, and of the package's code that they can reach."""
    tree, words, modules = _parse(path), set[str](), list[Place]()
    for node in ast.walk(tree):
        fields = (getattr(node, field, None) for field in ("id", "attr", "name", "value"))
        words.update(word for word in fields if isinstance(word, str))
        if isinstance(node, ast.ImportFrom):
            modules += (place for part in _imports(node) for place in part.uses)
        elif isinstance(node, ast.alias | ast.Attribute):
            name = node.name if isinstance(node, ast.alias) else ast.unparse(node)
            modules += [(_file(name), "*")] if name.startswith("mld.") else []
    # A built-in may be picked from a list by its kind, as in mld.sample(target, "mala").
    known = [*SAMPLERS.items(), *TARGETS.items()]
    used: list[Any] = [kind for name, kind in known if {name, kind.__name__} & words]
    used += (getattr(mld, name) for name in words & {*mld.__all__})
    reached = (place for place in modules if place[0].exists())
    return digest(ast.dump(tree), code_digest(*used, *reached))


@cache
def libraries_digest() -> str:
    return digest(*map(version, ("numpy", "scipy", "numba", "pot")))


def source_digest(*folders: str) -> str:
    """Of every file in these folders of the package."""
    paths = (path for folder in folders for path in sorted((PACKAGE / folder).rglob("[!.]*.*")))
    return digest(*(file_digest(path) for path in paths if "__pycache__" not in path.parts))


@cache
def code_digest(*roots: Any) -> str:
    """Of the package's code that these classes, functions and places can reach.

    A module that is reached counts whole, but for its comments, docstrings and unused classes.
    """
    kept, due = set[str](), [*map(_place, roots)]
    seen = set(due)
    while due:
        path, name = due.pop()
        parts = _parts(path)
        for part in chain(*parts.values()) if name == "*" else parts.get(name, ()):
            kept.add(part.text)
            due += (new := part.uses - seen)
            seen |= new
        if (common := (path, None)) not in seen:
            due.append(common)
            seen.add(common)
    return digest(*sorted(kept))


Place = tuple[Path, str | None]
"""A file and a name in it. The name * stands for all, and None for what every use counts."""


@dataclass(frozen=True)
class _Part:
    name: str | None
    """Of a class or an import, which counts only where it is used."""
    text: str
    uses: set[Place]


def _place(root: Any) -> Place:
    return root if isinstance(root, tuple) else (_file(root.__module__), root.__name__)


def _parse(path: Path) -> ast.Module:
    """Without its docstrings."""
    with _PARSING:
        tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    return tree


def _file(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _parts(path: Path) -> dict[str | None, list[_Part]]:
    """By their names."""
    parts: list[_Part] = []
    for statement in _parse(path).body:
        names = set[str]()
        for node in ast.walk(statement):
            names.add(getattr(node, "id", None) or getattr(node, "attr", ""))
            if isinstance(node, ast.ImportFrom):
                parts += _imports(node)
        listing = isinstance(statement, ast.Assign | ast.AnnAssign) and names & _LISTS
        if not (listing or isinstance(statement, ast.ImportFrom)):
            name = statement.name if isinstance(statement, ast.ClassDef) else None
            parts.append(_Part(name, ast.dump(statement), {(path, name) for name in names}))
    named = defaultdict(list)
    for part in parts:
        named[part.name].append(part)
    return dict(named)


def _imports(node: ast.ImportFrom) -> Iterator[_Part]:
    module = node.module or ""
    for alias in node.names:
        own, whole = module.partition(".")[0] == "mld", _file(f"{module}.{alias.name}")
        uses = [(whole, "*") if whole.exists() else (_file(module), alias.name)] if own else []
        yield _Part(alias.asname or alias.name, f"{module} {ast.dump(alias)}", {*uses})


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
