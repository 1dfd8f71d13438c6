"""A table for people. The page, CSV, Markdown, LaTeX and plain text are each written from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby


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
class Field:
    """A cell of a table."""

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
    rows: Sequence[Sequence[Field | Text]]
    labels: int = 1
    """How many columns at the left name a row. On a phone they head its card."""
    grouped: int = 0
    """How many of those the page and LaTeX print once, above the rows that share them."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.headers) for row in self.rows):
            raise ValueError(f"each row of {self.stem} needs {len(self.headers)} cells")

    @property
    def cells(self) -> list[list[Field]]:
        return [[one if isinstance(one, Field) else Field(one) for one in row] for row in self.rows]

    @property
    def groups(self) -> list[tuple[list[Field], list[list[Field]]]]:
        """Each heading's cells, and its rows without them."""
        runs = groupby(self.cells, lambda row: row[: self.grouped])
        return [(heading, [row[self.grouped :] for row in rows]) for heading, rows in runs]


def with_powers(formula: str) -> Text:
    """Of the project's own formulas, in which a caret is followed by a number."""
    parts = re.split(r"\^(-?[\d.]*\d)", formula)
    return tuple(Sup(part) if index % 2 else part for index, part in enumerate(parts))


def spans(text: Text) -> tuple[Span, ...]:
    return (text,) if isinstance(text, str) else text


def plain(text: Text) -> str:
    """On one line, with exponents as d^0.5."""
    return " ".join("".join(map(_plain, spans(text))).split())


def _plain(span: Span) -> str:
    if isinstance(span, Sup):
        return f"^{span.typed}"
    return span.text if isinstance(span, Cite) else span
