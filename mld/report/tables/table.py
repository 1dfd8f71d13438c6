"""A table for people. The page, CSV, Markdown, LaTeX and plain text are each written from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Sup:
    """An exponent. On the page it opens the fit of row `fit` of rates.csv."""

    text: str
    fit: int | None = None

    @property
    def typed(self) -> str:
        """As it is written after a caret."""
        return self.text if re.fullmatch(r"[-−]?[\w.?]+", self.text) else f"({self.text})"


@dataclass(frozen=True)
class Cite:
    """A source, by name. LaTeX cites its `keys` of references.bib instead, if it has any."""

    text: str
    keys: Sequence[str] = ()


Span = str | Sup | Cite
Text = str | tuple[Span, ...]
"""As ("d", Sup("0.5")). A string is never markup, so it may come from a user."""


class Tone(StrEnum):
    """Only the page and LaTeX can show one, so a cell's words must say the same."""

    PLAIN = "plain"
    AGREES = "agrees"
    DISAGREES = "disagrees"
    BEST = "best"
    MUTED = "muted"


@dataclass(frozen=True)
class Cell:
    text: Text = ""
    note: Text = ""
    """A second, smaller line."""
    tone: Tone = Tone.PLAIN
    fit: int | None = None
    """The row of rates.csv whose fit the text opens."""
    share: float | None = None
    """The length of a bar behind the text, from 0 to 1."""


@dataclass(frozen=True)
class Table:
    stem: str
    """Of its files, tables/<stem>.csv and .tex. `files.slug` makes one of a user's name."""
    title: str
    caption: Text
    headers: Sequence[Text]
    rows: Sequence[Sequence[Cell | Text]]
    labels: int = 1
    """How many columns at the left name a row. On a phone they head its card."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.headers) for row in self.rows):
            raise ValueError(f"each row of {self.stem} needs {len(self.headers)} cells")

    @property
    def cells(self) -> list[list[Cell]]:
        return [[one if isinstance(one, Cell) else Cell(one) for one in row] for row in self.rows]


def spans(text: Text) -> tuple[Span, ...]:
    return (text,) if isinstance(text, str) else text


def plain(text: Text) -> str:
    """On one line, with exponents as d^0.5."""
    return " ".join("".join(map(_plain, spans(text))).split())


def _plain(span: Span) -> str:
    if isinstance(span, Sup):
        return f"^{span.typed}"
    return span.text if isinstance(span, Cite) else span
