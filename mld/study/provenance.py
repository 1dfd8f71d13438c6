"""study.json: what a folder of results was made from, and what belongs to it."""

import datetime
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from mld.files import write_text
from mld.settings import at
from mld.study.origin import Circumstances, Commit, versions

FILE = "study.json"
FORMAT = 2
"""The version of this file and of the tables' layout."""

Stem = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
"""A file's name less its suffix. Files are removed by it, so it cannot lead out of its folder."""


class NewerFormat(ValueError):
    pass


class Batch(BaseModel, frozen=True):
    """The measurements of one day, processor and commit. Old ones recorded none of these."""

    count: int
    date: datetime.date | None = None
    processor: str | None = None
    """The one behind their `seconds`."""
    commit: Commit | None = None


class Provenance(BaseModel, frozen=True):
    """Format 1 has only the first four."""

    format: int
    seed: int
    versions: dict[str, str]
    study: dict[str, Any]
    """With every default filled in. It is a valid study file, if the files that it names exist."""
    source: str | None = None
    """A shipped study's name, or the study file's path from the folder of the run."""
    rows: dict[Stem, int] = {}
    """Of each table."""
    figures: list[Stem] = []
    date: datetime.date | None = None
    """In UTC, when the tables were made. A run uses again what earlier ones `measured`."""
    commit: Commit | None = None
    measured: list[Batch] = []

    @property
    def name(self) -> str:
        return str(self.study["name"])

    @classmethod
    def read(cls, folder: Path) -> Self:
        with at(str(folder / FILE)):
            found = cls.model_validate(json.loads((folder / FILE).read_bytes()))
        if found.format > FORMAT:
            raise NewerFormat(f"{folder} has format {found.format}, which needs a newer mld")
        return found

    def write(self, folder: Path) -> None:
        text = json.dumps(self.model_dump(mode="json"), indent=1, ensure_ascii=False)
        write_text(folder / FILE, text + "\n")


def batches(origins: Iterable[Circumstances | None]) -> list[Batch]:
    counts = Counter(own and (own.date, own.processor, own.commit) for own in origins)
    found = (
        Batch(count=count, date=key[0], processor=key[1], commit=key[2])
        if key
        else Batch(count=count)
        for key, count in counts.items()
    )
    return sorted(found, key=lambda batch: batch.date or datetime.date.min)


def all_versions(origins: Iterable[Circumstances | None]) -> dict[str, str]:
    """Today's, which make the tables, and then any others that made a measurement."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for own in (versions(), *(origin.versions for origin in origins if origin)):
        for name, number in own.items():
            found[name][number] = None
    return {name: " and ".join(numbers) for name, numbers in found.items()}
