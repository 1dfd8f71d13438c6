"""A grid of panels under a title, with a legend and a note below."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mld.report.figures.page import (
    FONT_SIZE,
    GREY,
    HEIGHT,
    LINE,
    MARGIN,
    TITLE_SIZE,
    WIDTH,
    Page,
    clipped,
    text_width,
    wrap,
)
from mld.report.figures.plots import log_ticks
from mld.report.figures.styles import Style

Look = dict[str, Any]
"""The arguments that give a line its appearance."""

DASHED: Look = {"linestyle": (0, (5, 2)), "linewidth": 0.8}
REFERENCE: Look = {"color": "black", "linewidth": 0.8}
FLOOR: Look = DASHED | {"color": GREY}
HOLLOW: Look = {"markerfacecolor": "white"}

_LEFT, _RIGHT, _ABOVE, _BELOW, _HANDLE = 0.6, 0.08, 0.25, 0.42, 0.38
_MOST_COLUMNS, _LOWEST_PANEL = 5, 0.6  # with less room, the axes' labels collide


class Sheet(Page):
    """It fits a printed page, up to six rows of panels. Too many columns continue below."""

    def __init__(
        self,
        title: str,
        shape: tuple[int, int],
        legend: Mapping[str, Look],
        note: str,
        panel_height: float = 1.7,
    ) -> None:
        rows, columns = shape
        bands = math.ceil(columns / _MOST_COLUMNS)
        abreast = math.ceil(columns / bands)
        inner, top = WIDTH - 2 * MARGIN, MARGIN + 0.15
        entry = _HANDLE + max(map(text_width, legend)) + 0.2
        across, lines = max(1, int(inner / entry)), wrap(note, inner)
        legend_height = LINE * (math.ceil(len(legend) / across) + 0.4)
        foot = LINE / 2 + legend_height + LINE * len(lines)
        room = (HEIGHT - top - foot) / (rows * bands) - _ABOVE - _BELOW
        panel_height = min(panel_height, max(room, _LOWEST_PANEL))
        row, column = _ABOVE + panel_height + _BELOW, inner / abreast
        legend_top = top + rows * bands * row + LINE / 2
        note_top = legend_top + legend_height
        super().__init__(WIDTH, note_top + LINE * len(lines))
        self.lines(
            MARGIN, MARGIN + 0.04, clipped(title, inner * FONT_SIZE / TITLE_SIZE), size=TITLE_SIZE
        )
        self.lines(MARGIN, note_top, lines, color=GREY)
        for index, (words, look) in enumerate(legend.items()):
            x, y = MARGIN + entry * (index % across), legend_top + LINE * (index // across)
            self.stroke(x, x + _HANDLE - 0.08, y, **look)
            self.lines(x + _HANDLE, y, clipped(words, inner - _HANDLE))
        size = column - _LEFT - _RIGHT, panel_height

        def panel(i: int, j: int) -> Axes:
            band, place = divmod(j, abreast)
            left = MARGIN + place * column + _LEFT
            return self.axes(left, top + (band * rows + i) * row + _ABOVE, *size)

        self.panels = [[panel(i, j) for j in range(columns)] for i in range(rows)]


def marked(style: Style) -> Look:
    return {"color": style.colour, "marker": style.marker}


def label(axes: Axes, title: str, x: str, y: str = "", log: str = "") -> None:
    """Finish a drawn panel. `log` names its logarithmic axes."""
    axes.set_title(title, size="medium", pad=4)
    axes.set(xlabel=x, ylabel=y)
    for name in log:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_ticks(*log_ticks(*axis.get_view_interval()))
        axis.set_minor_locator(NullLocator())
    axes.grid(color="#EBEBEB", linewidth=0.5)
    axes.set_axisbelow(True)
