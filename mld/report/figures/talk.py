"""The talk's two tables as a figure."""

import re
from typing import Any

from mld.distances import METRICS
from mld.report.figures.page import GREY, LINE, MARGIN, WIDTH, Page, clipped, wrap
from mld.report.tables.rates import pivot
from mld.report.tables.table import Span, Sup, Text, Tone, plain
from mld.report.tables.talk import KEY, TalkCost, TalkRow, talk_tables
from mld.study.tables import Tables

_NAMES, _LABEL, _PITCH, _HEADER = 1.7, 0.6, 0.17, 0.32
_COLUMN = (WIDTH - 2 * MARGIN - _NAMES) / len(METRICS)
_LEFTS = {metric: MARGIN + _NAMES + index * _COLUMN for index, metric in enumerate(METRICS)}
_COLOURS = {Tone.DISAGREES: "#B34700", Tone.AGREES: "#0072B2"}


def draw(stored: Tables) -> Page:
    tables, key = talk_tables(pivot(stored)), wrap(KEY, WIDTH - 2 * MARGIN)
    body = sum(_HEADER + sum(map(_height, lines)) for lines in tables.values())
    page, y = Page(WIDTH, body + LINE * (len(key) + 1) + MARGIN, dpi=200), 0.0
    for title, lines in tables.items():
        y += _HEADER
        page.text(MARGIN, y - 0.11, title, weight="bold", size=8)
        for metric, left in _LEFTS.items():
            page.text(left, y - 0.11, METRICS[metric].label, weight="bold", size=8)
        page.stroke(MARGIN, WIDTH - MARGIN, y, color="black", linewidth=0.7)
        for line in lines:
            page.text(MARGIN, y + 0.15, line.title)
            page.lines(MARGIN, y + 0.15 + _PITCH, _origin(line), color=GREY)
            for metric, cell in line.cells.items():
                _cell(page, _LEFTS[metric], y + 0.15, cell)
            y += _height(line)
            page.stroke(MARGIN, WIDTH - MARGIN, y, color="#BBBBBB", linewidth=0.5)
    page.lines(MARGIN, y + 0.16, key, color=GREY)
    return page


def _origin(line: TalkRow) -> list[str]:
    return clipped(line.origin, _NAMES - 0.15, 3)


def _powers(cell: TalkCost) -> dict[str, Text]:
    found = {
        "measured": cell.measured.text,
        "published": cell.published.text,
        "in full": cell.full,
    }
    return {label: text for label, text in found.items() if text}


def _verdict(cell: TalkCost) -> list[str]:
    lines = [*map(plain, cell.verdicts), plain(cell.verdict.note)]
    return [part for line in lines for part in wrap(line, _COLUMN - 0.1)]


def _height(line: TalkRow) -> float:
    cells = (
        _PITCH * (len(_powers(cell)) + bool(cell.sharpest.text)) + LINE * len(_verdict(cell))
        for cell in line.cells.values()
    )
    return 0.12 + max([_PITCH + LINE * len(_origin(line)), *cells])


def _cell(page: Page, left: float, y: float, cell: TalkCost) -> None:
    for label, text in _powers(cell).items():
        _power(page, left, y, label, text)
        y += _PITCH
    colour = _COLOURS.get(cell.verdict.tone, "black")
    y = page.lines(left, y - 0.02, _verdict(cell), color=colour, style="italic")
    if cell.sharpest.text:
        _power(page, left, y + 0.05, "sharpest", cell.sharpest.text)


def _power(page: Page, left: float, y: float, label: str, text: Text) -> None:
    page.text(left, y, label, color=GREY)
    if isinstance(text, str):
        page.text(left + _LABEL, y, text)
        return
    style: dict[str, Any] = {"parse_math": True, "math_fontfamily": "dejavuserif", "size": 9.5}
    page.text(left + _LABEL, y, f"${''.join(map(_math, text))}$", **style)


def _math(span: Span) -> str:
    """Braces around a sign keep it from being spaced as an operator."""
    text = f"^{{{span.text}}}" if isinstance(span, Sup) else str(span)
    return re.sub("[-*]", r"{\g<0>}", text).replace("ε", r"\varepsilon").replace(" ", r"\;")
