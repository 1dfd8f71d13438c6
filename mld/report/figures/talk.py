"""The talk's two tables as a figure."""

import re
from typing import Any

from mld.distances import METRICS
from mld.report.figures.page import GREY, LINE, MARGIN, Page, clipped, wrap
from mld.report.figures.styles import VERDICT_COLOURS
from mld.report.tables.rates import CAUTION, pivot
from mld.report.tables.talk import KEY, Complexity, Power, TalkRow, talk_tables
from mld.study.tables import Tables

_NAMES, _COLUMN, _LABEL, _PITCH = 1.9, 1.6, 0.6, 0.19
_WIDTH = 2 * MARGIN + _NAMES + len(METRICS) * _COLUMN
_LEFTS = {metric: MARGIN + _NAMES + index * _COLUMN for index, metric in enumerate(METRICS)}
_HEADER = 0.32


def draw(stored: Tables) -> Page:
    tables, key = talk_tables(pivot(stored)), wrap(f"{KEY} {CAUTION}", _WIDTH - 2 * MARGIN)
    body = sum(_HEADER + sum(map(_height, lines)) for lines in tables.values())
    page, y = Page(_WIDTH, body + LINE * (len(key) + 1) + MARGIN, dpi=200), 0.0
    for title, lines in tables.items():
        y += _HEADER
        page.text(MARGIN, y - 0.11, title, weight="bold", size=8)
        for metric, left in _LEFTS.items():
            page.text(left, y - 0.11, METRICS[metric].label, weight="bold", size=8)
        page.stroke(MARGIN, _WIDTH - MARGIN, y, color="black", linewidth=0.7)
        for line in lines:
            page.text(MARGIN, y + 0.15, line.title)
            page.lines(MARGIN, y + 0.15 + _PITCH, _origin(line), color=GREY)
            for metric, cell in line.cells.items():
                _cell(page, _LEFTS[metric], y + 0.15, cell)
            y += _height(line)
            page.stroke(MARGIN, _WIDTH - MARGIN, y, color="#BBBBBB", linewidth=0.5)
    page.lines(MARGIN, y + 0.16, key, color=GREY)
    return page


def _origin(line: TalkRow) -> list[str]:
    return clipped(line.origin, _NAMES - 0.15, 3)


def _height(line: TalkRow) -> float:
    cells = (len(cell.verdicts) + 1 + 1.5 * bool(cell.sharper) for cell in line.cells.values())
    return 0.2 + _PITCH + LINE * max([len(_origin(line)), *cells])


def _cell(page: Page, left: float, y: float, cell: Complexity) -> None:
    page.text(left, y, "published", color=GREY)
    _power(page, left + _LABEL, y, cell.published, "open")
    page.text(left, y + _PITCH, "measured", color=GREY)
    _power(page, left + _LABEL, y + _PITCH, cell.measured, "no exponent")
    mark = cell.epsilon.caveats and " †"
    for index, (text, rate) in enumerate(cell.verdicts.items()):
        colour = VERDICT_COLOURS.get(rate.verdict, "black")
        page.text(left, y + 1.9 * _PITCH + index * LINE, text + mark, color=colour, style="italic")
    if cell.sharper:
        y += 2.2 * _PITCH + len(cell.verdicts) * LINE
        page.text(left, y, "sharper", color=GREY)
        _power(page, left + _LABEL, y, cell.sharper)


def _power(page: Page, left: float, y: float, power: Power | None, otherwise: str = "") -> None:
    if power is None:
        page.text(left, y, otherwise)
        return
    # Braces around a sign keep it from being spaced as an operator.
    dim, epsilon = (re.sub("[-+*]", r"{\g<0>}", text) for text in power)
    style: dict[str, Any] = {"parse_math": True, "math_fontfamily": "dejavuserif", "size": 9.5}
    page.text(left, y, rf"$d^{{{dim}}}/\varepsilon^{{{epsilon}}}$", **style)
