"""A further part of the report, which is handed to it ready made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from mld.report.tables.table import Table, Text

if TYPE_CHECKING:  # a summary needs no Matplotlib
    from mld.report.figures.page import Page


class Agreement(StrEnum):
    """Of what was measured with what was published."""

    AGREES = "agrees"
    DISAGREES = "disagrees"
    UNDECIDED = "undecided"
    NO_CLAIM = "no claim"


@dataclass(frozen=True)
class Drawing:
    stem: str
    caption: str
    draw: Callable[[], "Page"]


@dataclass(frozen=True)
class Passage:
    """One subject. The page shows these in this order."""

    heading: str
    agreement: Agreement
    verdict: str
    """One sentence, which also stands at the top of the page and in the printed summary."""
    findings: Sequence[Text]
    drawing: Drawing
    tables: Sequence[Table] = ()
    files: Sequence[Path] = ()
    """Whole tables among the results, which are linked and not shown."""


@dataclass(frozen=True)
class Chapter:
    title: str
    answer: str
    passages: Sequence[Passage]
    terms: Mapping[str, str] = field(default_factory=dict)
    """Each name that the chapter uses, with its meaning."""

    @property
    def findings(self) -> list[str]:
        return [f"{one.heading}: {one.agreement}. {one.verdict}" for one in self.passages]

    @property
    def drawings(self) -> list[Drawing]:
        return [passage.drawing for passage in self.passages]

    @property
    def tables(self) -> list[Table]:
        return [table for passage in self.passages for table in passage.tables]
