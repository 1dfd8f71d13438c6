"""The files that the page shows or links, from where it lies."""

import base64
import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from mld.report.files import FORMATS
from mld.report.tables.table import Table

TABLES = "tables"
"""The folder, beside the page, of the tables that it shows."""

_USUAL_DPI = 96  # of a picture that names none


def table_file(table: Table, suffix: str) -> str:
    return f"{TABLES}/{table.stem}.{suffix}"


@dataclass(frozen=True)
class Link:
    name: str
    address: str
    copied: bool
    """Whether the page holds a copy, which a click saves. Any other file is opened."""


@dataclass(frozen=True)
class Picture:
    """It is embedded, so that the page shows it when sent alone."""

    data: str
    size: tuple[int, int]
    inches: float
    """Its width on paper, which tells how far it may shrink."""


@dataclass(frozen=True)
class Links:
    folder: Path
    figures: Path
    texts: Mapping[str, str]
    """The files that are written with the page, by their paths from it."""

    @property
    def packed(self) -> str:
        return base64.b64encode(zlib.compress(json.dumps(self.texts).encode(), 9)).decode()

    def to(self, path: Path, copied: bool = False) -> Link:
        relative = Path(os.path.relpath(path, self.folder)).as_posix()
        return Link(path.name, quote(os.fsencode(relative)), copied)

    def documents(self, *names: str) -> list[Link]:
        return [self.to(self.folder / name, name in self.texts) for name in names]

    def table(self, table: Table) -> list[Link]:
        return self.documents(table_file(table, "csv"), table_file(table, "tex"))

    def results(self, *names: str) -> list[Link]:
        """To those that lie beside the page, so that its folder can be sent on whole."""
        return self.documents(*(name for name in names if (self.folder / name).exists()))

    def figure(self, stem: str, shown: bool = False) -> list[Link]:
        paths = (self.figures / f"{stem}.{suffix}" for suffix in FORMATS)
        return [self.to(path, shown and path.suffix == ".png") for path in paths if path.exists()]

    def picture(self, stem: str) -> Picture | None:
        """None for a figure that was not drawn."""
        if not (path := self.figures / f"{stem}.png").exists():
            return None
        with Image.open(path) as image:
            size, dpi = image.size, image.info.get("dpi", [_USUAL_DPI])[0]
        data = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
        return Picture(data, size, size[0] / dpi)
