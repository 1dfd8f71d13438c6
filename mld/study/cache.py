"""Measured cells, each kept under a key of all that can change its numbers."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from mld import plugins
from mld.engines import ENGINES
from mld.engines.cell import Cell
from mld.engines.choices import TargetChoice
from mld.files import write_text
from mld.measurements import Measurements
from mld.paths import for_dimension, named_files
from mld.reads import content_digest, files_read
from mld.samplers import SAMPLERS
from mld.study.fingerprint import (
    code_digest,
    digest,
    files_digest,
    libraries_digest,
    settings_digest,
)
from mld.study.origin import Circumstances
from mld.study.references import References, reference_key
from mld.targets import TARGETS, Target

_STORED = TypeAdapter(Measurements)


class Due(StrEnum):
    """Why a cell must be measured, by the first part of its key that no stored cell shares."""

    NEW = "not measured before"
    SETTINGS = "their settings changed"
    FILES = "a file of yours changed"
    CODE = "mld's numerical code changed"
    LIBRARIES = "NumPy, SciPy, Numba or POT changed"
    DAMAGED = "their stored result is damaged"


_REASONS = list(Due)


def _named(cell: Cell) -> dict[str, Any]:
    """The settings but for the dimension, with the sampler as a study file names it."""
    sampler = {"kind": cell.sampler_kind} | cell.sampler_options
    others = cell.model_dump(exclude={"dim", "sampler_kind", "sampler_options"})
    return others | {"sampler": sampler}


def users_files(cell: Cell) -> list[Path]:
    return named_files(for_dimension(_named(cell), cell.dim))


def _series(cell: Cell) -> str:
    return json.dumps(cell.model_dump(exclude={"dim"}))


@dataclass(frozen=True)
class CellIdentity:
    key: str
    series: str
    """The same for cells that differ in their dimension alone."""
    reference: str | None
    plugins: list[Path]


class Identities:
    """Each cell's, found once, with the users' files as they were when first looked at."""

    def __init__(self) -> None:
        # A cell cannot be hashed. It is held here, so that no other can take its id.
        self._known: dict[int, tuple[Cell, CellIdentity]] = {}
        self._shared: dict[tuple[str, int], tuple[str, str, str, list[Path]]] = {}
        self._files_digest = cache(files_digest)

    def __call__(self, cell: Cell) -> CellIdentity:
        if id(cell) not in self._known:
            self._known[id(cell)] = cell, self._identity(cell)
        return self._known[id(cell)][1]

    def _identity(self, cell: Cell) -> CellIdentity:
        series = sys.intern(_series(cell))
        if (alike := (series, cell.dim if "{dim}" in series else 0)) not in self._shared:
            self._shared[alike] = self._share(cell)
        kinds, settings, code, own = self._shared[alike]
        reference = reference_key(cell.family, cell.target)
        code = digest(code, reference) if reference else code
        parts = digest(kinds, str(cell.dim)), settings, code, libraries_digest()
        return CellIdentity("-".join(parts), series, reference, own)

    def _share(self, cell: Cell) -> tuple[str, str, str, list[Path]]:
        """What the cells of a series have in common, if they name the same files."""
        laws = [law.kind for law in (cell.family, cell.start) if isinstance(law, TargetChoice)]
        used = [*map(TARGETS.get, laws), SAMPLERS.get(cell.sampler_kind), *map(type, cell.metrics)]
        files = users_files(cell)
        return (
            f"{plugins.short(cell.family.kind)} {plugins.short(cell.sampler_kind)}",
            f"{settings_digest(_named(cell))}-{self._files_digest(tuple(files))}",
            code_digest(type(ENGINES[cell.engine]), *filter(None, used)),
            [path for path in files if path.suffix == ".py"],
        )


def key(cell: Cell) -> str:
    """Equal keys mean equal results."""
    return Identities()(cell).key


class Store:
    def __init__(self, folder: Path, identity: Identities | None = None) -> None:
        self.folder, self.references = folder, References(folder / "references")
        self._identity = identity or Identities()
        self._targets: dict[str, Target] = {}

    @cached_property
    def _digest(self) -> Callable[[Path], str | None]:
        return cache(content_digest)

    def referenced(self, cell: Cell) -> Cell:
        """The cell, ready to be measured or analysed. Cells of one target share its reference."""
        if not (own := reference_key(cell.family, cell.target)):
            return cell
        if own not in self._targets:
            self._targets[own] = self.references.referenced(cell.family, cell.target)
        return cell.on(self._targets[own])

    def path(self, cell: Cell) -> Path:
        return self.folder / f"{self._identity(cell).key}.json"

    def read(self, cell: Cell) -> Measurements | None:
        """None if its file is absent, empty, cut or outdated."""
        try:
            made = _STORED.validate_json(self.path(cell).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return None if self.outdated(cell) else made

    def outdated(self, cell: Cell) -> bool:
        """Whether a file has changed that its plug-ins were seen to read, which no key can know."""
        if not (own := self._identity(cell).plugins):
            return False
        try:
            read = json.loads(self.path(cell).read_bytes())["read"]
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return False
        # The same plug-in in another folder has other files beside it.
        moved = read["files"] and read["by"] != [*map(_portable, own)]
        return bool(moved) or any(self._digest(Path(f)) != was for f, was in read["files"].items())

    def why_due(self, cell: Cell) -> Due | None:
        reason = _REASONS[sum(start in self._stored for start in _starts(self._identity(cell).key))]
        if reason is not Due.DAMAGED:
            return reason
        return None if self.read(cell) else Due.FILES if self.outdated(cell) else reason

    @cached_property
    def _stored(self) -> set[str]:
        return {start for path in self.folder.glob("*.json") for start in _starts(path.stem)}

    def fill(self, cells: Sequence[Cell]) -> None:
        """Measure those that are due, keeping each as it is finished."""
        for cell, made in measure([self.referenced(c) for c in cells if not self.read(c)]):
            own = self._identity(cell)
            record = vars(made) | _reads(own.plugins) | Circumstances.now((), own.plugins).entry
            write_text(self.path(cell), json.dumps(record, default=vars))
            vars(self).pop("_stored", None)
            print(f"{cell.sampler_kind} on {cell.target.kind} in dimension {cell.dim}: {own.key}")


def _reads(own: list[Path]) -> dict[str, Any]:
    """What these plug-ins have read in this job, beyond the files in the cell's key."""
    if not own:
        return {}
    files = {_portable(path): was for path, was in files_read().items() if path not in own}
    return {"read": {"by": [*map(_portable, own)], "files": files}}


def _portable(path: Path) -> str:
    """In a copy of the project's folder, this names the copy's file."""
    return str(path) if path.is_relative_to(sys.prefix) else os.path.relpath(path)


def _starts(key: str) -> Iterator[str]:
    return accumulate(key.split("-"))


def series(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells, grouped where they differ in their dimension alone."""
    groups = defaultdict(list)
    for cell in cells:
        groups[_series(cell)].append(cell)
    return list(groups.values())


def measure(cells: Sequence[Cell]) -> Iterator[tuple[Cell, Measurements]]:
    for group in series(cells):
        yield from ENGINES[group[0].engine].measure(group)
