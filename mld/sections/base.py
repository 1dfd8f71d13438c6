"""What a section is: a key of the study file that has its own jobs, tables and figures."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from inspect import getfile
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
from pydantic_core import to_json

from mld.files import write_text
from mld.samplers import SAMPLERS
from mld.sections.account import Account
from mld.study import origin
from mld.study.fingerprint import code_digest, digest, file_digest

Frames = dict[str, pd.DataFrame]
"""Tables, by the stems of their CSV files."""


@dataclass(frozen=True)
class Task:
    """A job. It calls `measure(*arguments)`, which may read `files` and use `packages`."""

    title: str
    measure: Callable[..., Frames]
    arguments: tuple[Any, ...]
    files: Sequence[Path] = ()
    packages: Sequence[str] = ()
    megabytes: int = 1000
    minutes: int = 10

    @property
    def key(self) -> str:
        """Equal keys mean equal results, but for their seconds."""
        code = self.measure.__qualname__, code_digest(self.measure, *SAMPLERS.values())
        versions = map(version, ["numpy", "scipy", "numba", *self.packages])
        return digest(to_json(self.arguments), *code, *map(file_digest, self.files), *versions)

    def fill(self, path: Path) -> None:
        """Measure its rows into this file, unless it holds them."""
        if read_rows(path) is None:
            tables = self.measure(*self.arguments)
            rows = {name: tables[name].to_dict("list") for name in tables}
            write_text(path, json.dumps(rows | origin.Circumstances.now(self.packages).entry))


def read_rows(path: Path) -> dict[str, dict[str, list[Any]]] | None:
    """A task's columns of each table. None if the file is absent, empty or cut."""
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return {name: columns for name, columns in stored.items() if name != origin.KEY}


@dataclass(frozen=True)
class Subject:
    """A figure and its account. Both functions are given the `tables`, in this order."""

    stem: str
    tables: Sequence[str]
    draw: Callable[..., Any]
    describe: Callable[..., Account]
    experiment: str | None = None
    """Then they see only its rows."""

    @property
    def caption(self) -> Path:
        return Path(getfile(self.draw)).with_name("captions") / f"{self.draw.__name__}.rst"


class Section(Protocol):
    """The names that a section's package defines.

    `stored` is the section's entry in study.json, unchecked: it may name files that are long gone.
    """

    TITLE: str
    SETTINGS: Any
    """The type of the key's value."""

    def tasks(self, settings: Any, seed: int) -> Iterable[Task]:
        """Raises a ValueError for any fault that can be found before a job starts."""

    def tables(self, rows: Frames) -> Frames:
        """The finished tables, from the rows of all the tasks."""

    def subjects(self, stored: Mapping[str, Any]) -> Iterable[Subject]:
        """Between them, they name every table."""

    def answer(self, accounts: Sequence[Account]) -> str:
        """What its subjects come to, in two or three sentences."""
