"""When, where and by what code a number was made. Each stored measurement carries its own."""

import ast
import datetime
import json
import os
import platform
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from typing import Self

from pydantic import BaseModel

KEY = "origin"
"""Of the entry in a measurement's file."""

_ROOT = Path(__file__).resolve().parents[2]
_SOURCE = "mld", "workflow", "Snakefile", "pyproject.toml"
"""Results are tracked too, but a run that rewrites them has edited no source."""

_PACKAGES = "mld", "numpy", "scipy", "numba", "pot", "pandas", "pyarrow", "matplotlib", "snakemake"
_OPTIONAL = {
    "sklearn": "scikit-learn",
    "libsbml": "python-libsbml",
    **{name: name for name in ("lda", "regex", "cobra", "xarray", "h5netcdf", "h5py")},
}
"""The modules that mld loads only when a study needs them, and their packages."""


class Commit(BaseModel, frozen=True):
    id: str
    edited: bool
    """Whether the source differed from it."""

    def __str__(self) -> str:
        return f"{self.id[:12]}, with edits" if self.edited else self.id[:12]


class Circumstances(BaseModel, frozen=True):
    date: datetime.date
    processor: str
    commit: Commit | None
    versions: dict[str, str]

    @classmethod
    def now(cls, packages: Iterable[str] = (), plugins: Iterable[Path] = ()) -> Self:
        """With these packages, those that these plug-ins import, and any optional one in use."""
        loaded = (package for module, package in _OPTIONAL.items() if module in sys.modules)
        imported = (package for path in plugins for package in _imported(path))
        found = versions(*packages, *loaded, *imported)
        return cls(date=today(), processor=processor(), commit=commit(), versions=found)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None for a measurement that was stored before they had one."""
        stored = json.loads(path.read_bytes()).get(KEY)
        return cls.model_validate(stored) if stored else None

    @property
    def entry(self) -> dict[str, object]:
        return {KEY: self.model_dump(mode="json")}


def today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()


@cache
def versions(*more: str) -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in (*_PACKAGES, *sorted(more)):
        with suppress(PackageNotFoundError):  # a user's module may have an optional one's name
            found[name] = version(name)
    return found


@cache
def _imported(plugin: Path) -> list[str]:
    modules = {name.partition(".")[0] for name in _modules(ast.parse(plugin.read_bytes()))}
    others = modules - sys.stdlib_module_names - {*_PACKAGES}
    owners = packages_distributions() if others else {}  # which reads every package's file list
    return [package.lower() for module in others for package in owners.get(module, ())]


def _modules(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


@cache
def processor() -> str:
    """Python's own answer is empty on Linux, and only the architecture on macOS."""
    with suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return _output("sysctl", "-n", "machdep.cpu.brand_string")
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return found[1]
    return platform.processor() or platform.machine()


@cache
def commit(root: Path = _ROOT) -> Commit | None:
    """None unless `root` is a checkout of mld itself: an installed copy may lie in a user's."""
    with suppress(OSError, ValueError, LookupError, subprocess.CalledProcessError):
        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        if project["name"] == "mld" and (root / ".git").exists():
            git = "git", "--no-optional-locks", "-C", str(root), "--git-dir=.git"
            changes = _output(*git, "status", "--porcelain", "-unormal", "--", *_SOURCE)
            return Commit(id=_output(*git, "rev-parse", "HEAD"), edited=bool(changes))
    return None


def _output(*command: str) -> str:
    # In a hook, Git's variables point at the user's repository.
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=clean)
    return done.stdout.strip()
