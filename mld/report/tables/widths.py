"""How much room a table's columns need, for the page and for LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mld.report.tables.table import Table, Text, plain

_LONGEST_PIECE = 16
"""A word of more letters is cut, so that no name can widen a table. Every number has fewer."""

_COMFORTABLE = 16  # prose in a column of fewer letters is hard to read
_LONG_LINE = 36  # a longer line must wrap anyway, so it earns its column no more room
_JOINT = re.compile(r"(?<=[^\W\d][-_=,])(?<!\de-)(?=\w)")


def pieces(word: str) -> list[str]:
    """A line may end between these."""
    parts = _JOINT.split(word)
    starts = ((part, range(0, len(part), _LONGEST_PIECE)) for part in parts)
    return [part[at : at + _LONGEST_PIECE] for part, own in starts for at in own]


def breakable(text: str, written: Callable[[str], str], joint: str) -> str:
    """Each piece `written`, with a `joint` where a line may end inside a word."""
    return "".join(joint.join(map(written, pieces(part))) for part in re.split(r"(\s)", text))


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
        words = " ".join([shown(header), *lines]).split()
        least = max((_width(piece) for word in words for piece in pieces(word)), default=1)
        most = min(max(map(_width, lines), default=0), _LONG_LINE)
        found.append(Width(least, max(least, most)))
    return found


def _width(text: str) -> float:
    """Capitals and the like are up to twice as wide as a digit."""
    return sum(2 if c in "MW" else 1.6 if c.isupper() or c in "mw%&@=+×<>" else 1 for c in text)
