"""How much room a table's columns need, for the page and for LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mld.report.tables.table import Table, Text, plain

_LONGEST_RUN, _PIECE = 20, 12
"""More letters without a hyphen are cut into pieces, so that no name can widen a table. Shorter
names stay whole, and can be searched for in the file."""

_COMFORTABLE = 16  # prose in a column of fewer letters is hard to read
_LONG_LINE = 36  # a longer line must wrap anyway, so it earns its column no more room
_BREAKS = re.compile(r"(?<=\s)|(?=\s)|(?<=[^\W\d]-)(?=[^\W\d])")
"""Where both a browser and TeX end a line of their own accord."""


def _pieces(run: str) -> list[str]:
    if len(run) <= _LONGEST_RUN:
        return [run]
    parts = re.split(r"(?<=[_=,.])(?=[^\W\d])", run)
    return [part[at : at + _PIECE] for part in parts for at in range(0, len(part), _PIECE)]


def breakable(text: str, written: Callable[[str], str], joint: str) -> str:
    """Each piece `written`, with a `joint` where a line may end inside a long word."""
    return "".join(joint.join(map(written, _pieces(run))) for run in _BREAKS.split(text))


@dataclass(frozen=True)
class Width:
    """In widths of a digit."""

    least: float
    """Of the longest piece."""
    most: float
    """Of the longest line, within reason."""

    @property
    def comfortable(self) -> float:
        return max(self.least, min(self.most, _COMFORTABLE))


def widths(table: Table, shown: Callable[[Text], str] = plain) -> list[Width]:
    """Of the columns that are not grouped. A header wraps before it widens its column."""
    found = []
    for header, *cells in list(zip(table.headers, *table.cells, strict=True))[table.grouped :]:
        lines = [shown(text) for cell in cells for text in (cell.text, cell.note)]
        pieces = breakable(" ".join([shown(header), *lines]), lambda piece: f"{piece} ", "")
        least = max(map(_width, pieces.split()), default=1)
        most = min(max(map(_width, lines), default=0), _LONG_LINE)
        found.append(Width(least, max(least, most)))
    return found


def _width(text: str) -> float:
    """Capitals and the like are up to twice as wide as a digit."""
    return sum(2 if c in "MW" else 1.6 if c.isupper() or c in "mw%&@=+×<>" else 1 for c in text)
