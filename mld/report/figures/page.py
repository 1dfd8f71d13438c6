"""A figure laid out by hand, in inches from its top left corner.

A layout engine would measure every label again for each format, and triple the drawing time.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image

from mld.files import replacing
from mld.report.figures.font import FONT, register

FONT_SIZE = 7
LINE = 0.13
MARGIN = 0.1
GREY = "#595959"
FAINT = "#E6E6E6"
TITLE_SIZE = 9
BOLD = 1.2
"""At most so much wider are bold letters than those that `text_width` measures."""

WIDTH, HEIGHT, SMALLEST = 7.0, 9.0, 6.5
"""To print as it is on A4 or Letter: the most inches of a figure, and the least points of type."""

_ANCHORS = {"left": 0, "center": 0.5, "right": 1}

Segment = tuple[float, float, float, float]
"""From x₀, y₀ to x₁, y₁."""

SETTINGS: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.7,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2.5,
    "ytick.major.pad": 2,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "ps.fonttype": 42,  # without which Matplotlib 3.11 embeds a PDF's font twice
}


@cache
def _advance(character: str) -> float:
    register()
    font = FontProperties(family=FONT, size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(character, font, ismath=False)[0] / 72


def text_width(text: str) -> float:
    return sum(map(_advance, text))


def _head(text: str, width: float) -> str:
    """As much of the text's start as fits, and at least a letter."""
    fitting = np.searchsorted(np.cumsum([*map(_advance, text)]), width, side="right")
    return text[: max(1, int(fitting))]


def wrap(text: str, width: float) -> list[str]:
    """Lines that break at spaces, and within a word only if it is wider than a line."""
    lines, rest = [], " ".join(text.split())
    while rest:
        line = _head(rest, width)
        if line != rest:
            line = rest[: len(line) + 1].rpartition(" ")[0] or line
        lines.append(line)
        rest = rest[len(line) :].lstrip()
    return lines


def clipped(text: str, width: float, lines: int = 1) -> list[str]:
    """At most so many lines. The end is kept, since that is where a sweep's names differ."""
    whole = wrap(text, width)
    if len(whole) <= lines:
        return whole
    rest, half = " ".join(whole[lines - 1 :]), (width - _advance("…")) / 2
    ending = _head(" ".join(text.split())[::-1], half)[::-1]
    start = _head(rest if lines > 1 else " ".join(text.split()), half)
    return [*whole[: lines - 1], f"{start}…{ending}"]


class _Words(Text):
    """A level line of plain text. Matplotlib would measure it again for each format."""

    def draw(self, renderer: RendererBase) -> None:
        text, font = self.get_text(), self.get_fontproperties()
        x, y = self.get_transform().transform(self.get_position())
        width: Any = renderer.points_to_pixels(72 * text_width(text) * font.get_size() / FONT_SIZE)
        x -= _ANCHORS[self.get_horizontalalignment()] * width
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        pen = renderer.new_gc()
        pen.set_foreground(self.get_color())
        renderer.draw_text(pen, x, y, text, font, 0)
        pen.restore()


class Page:
    def __init__(self, width: float, height: float, dpi: int = 144) -> None:
        register()
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width, height), dpi=dpi)
        self._inches = Affine2D().scale(1, -1).translate(0, height) + self.figure.dpi_scale_trans

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        """One line, whose lower-case letters are centred on y."""
        if text:
            # Bold letters can only be set from the left, as `text_width` does not know them.
            plain = style.keys() <= {"color", "size", "ha"} or style.keys() <= {
                "color",
                "size",
                "weight",
            }
            kind = _Words if plain and text.isprintable() else Text
            place: dict[str, Any] = {"figure": self.figure, "transform": self._inches}
            self.figure.texts.append(kind(x, y + 0.03, text, **place | style))

    def lines(self, x: float, y: float, lines: Sequence[str], **style: Any) -> float:
        """Lines from y downwards. Returns the place of the next one."""
        for index, line in enumerate(lines):
            self.text(x, y + index * LINE, line, **style)
        return y + len(lines) * LINE

    def stroke(self, left: float, right: float, y: float, **style: Any) -> None:
        """A horizontal line, with any marker at its middle."""
        x = [left, (left + right) / 2, right]
        self.figure.add_artist(Line2D(x, [y] * 3, markevery=[1], transform=self._inches, **style))

    def segments(self, ends: Iterable[Segment], **style: Any) -> None:
        """As one artist, which is far quicker than one for each."""
        gap = math.nan, math.nan
        self._path([xy for x0, y0, x1, y1 in ends for xy in ((x0, y0), (x1, y1), gap)], **style)

    def dots(self, places: Iterable[tuple[float, float]], **style: Any) -> None:
        self._path(list(places), linestyle="", **style)

    def _path(self, points: list[tuple[float, float]], **style: Any) -> None:
        if points:
            x, y = np.transpose(points)
            style = {"solid_capstyle": "butt", **style}
            self.figure.add_artist(Line2D(x, y, transform=self._inches, **style))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = 1 - (top + height) / self.height
        return self.figure.add_axes(
            (left / self.width, bottom, width / self.width, height / self.height)
        )

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            if path.suffix == ".pdf":
                self.figure.savefig(partial, format="pdf", metadata={"CreationDate": None})
            else:
                self._image().save(partial, format="png", dpi=(self.figure.dpi,) * 2)

    def _image(self) -> Image.Image:
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        # A palette makes the file a third of the size, but averages white with its neighbours.
        image = image.quantize(128, Image.Quantize.FASTOCTREE)
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        palette[palette.sum(axis=1).argmax()] = 255
        image.putpalette(palette.ravel().tolist())
        return image
