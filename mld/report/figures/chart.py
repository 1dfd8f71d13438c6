"""A page with a row for each experiment and sampler, and columns that each have an axis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mld.report.figures.page import (
    BOLD,
    FAINT,
    GREY,
    HEIGHT,
    LINE,
    MARGIN,
    SMALLEST,
    TITLE_SIZE,
    WIDTH,
    Page,
    Segment,
    clipped,
    text_width,
    wrap,
)

_GAP, _INDENT, _WIDEST_NAME = 0.14, 0.08, 1.8
_PITCH = 0.104, 0.17  # of rows: from what the smallest type needs, to what looks best
_BLOCK = 1.25  # the rows that an experiment's name takes, with the space above it
_NOTE_LINES = 2


@dataclass(frozen=True)
class Column:
    heading: Sequence[str]
    ticks: Mapping[float, str]
    """Labels, by their share of the column's width."""


class Chart(Page):
    """It holds the first rows that fit, and says how many more there are in the file `table`."""

    def __init__(
        self,
        title: str,
        columns: Sequence[Column],
        samplers: Mapping[str, Sequence[str]],
        key: str,
        omissions: Sequence[str],
        table: str,
        legend_lines: int = 0,
        goals: Mapping[tuple[str, int], str] | None = None,
    ) -> None:
        """`goals` has words to put beside an experiment's name, in a column."""
        inner = WIDTH - 2 * MARGIN
        notes = wrap(key, inner) if samplers else []
        notes += (line for text in omissions for line in clipped(text, inner, _NOTE_LINES))
        self.legend_top = MARGIN + 0.22
        headings = self.legend_top + LINE * legend_lines
        top = headings + LINE * (0.5 + max((len(c.heading) for c in columns), default=0))
        room = HEIGHT - top - LINE * (len(notes) + 2)
        shown = _first(samplers, room / _PITCH[0])
        if more := sum(map(len, samplers.values())) - sum(map(len, shown.values())):
            notes.append(f"There is no room for {more:,} more rows: see {table} or the report.")
        depth = sum(_BLOCK + len(own) for own in shown.values())
        self.pitch = min(_PITCH[1], room / max(depth, 1))
        bottom = top + depth * self.pitch if shown else self.legend_top - LINE
        super().__init__(WIDTH, bottom + LINE * (len(notes) + 1))
        self.text(MARGIN, MARGIN + 0.04, title, size=TITLE_SIZE)
        self.lines(MARGIN, bottom + LINE, notes, color=GREY)

        widths = [text_width(name) for own in shown.values() for name in own]
        widths += (BOLD * text_width(name) - _INDENT for name in shown if goals)
        names = min(max(widths, default=0), _WIDEST_NAME)
        self._left = MARGIN + _INDENT + names + _GAP
        self.span = (WIDTH - MARGIN - self._left) / max(len(columns), 1) - _GAP
        self.size = SMALLEST if self.pitch < LINE else None
        self.rows: dict[tuple[str, str], float] = {}
        grid, rules, y = list[Segment](), list[Segment](), top
        for experiment, own in shown.items():
            rules.append((MARGIN, y, WIDTH - MARGIN, y))
            middle = y + (_BLOCK - 0.55) * self.pitch
            name = clipped(experiment, (names + _INDENT + _GAP / 2 if goals else inner) / BOLD)
            self.lines(MARGIN, middle, name, weight="bold", size=self.size)
            for index in range(len(columns)):
                goal = clipped((goals or {}).get((experiment, index), ""), self.span + _GAP / 2)
                self.lines(self.x(index, 0), middle, goal, size=self.size)
            first = y = y + (_BLOCK - 0.05) * self.pitch
            for sampler in own:
                self.rows[experiment, sampler] = middle = y + self.pitch / 2
                self.lines(MARGIN + _INDENT, middle, clipped(sampler, names), size=self.size)
                y += self.pitch
            y += 0.05 * self.pitch
            ticks = (self.x(i, share) for i, column in enumerate(columns) for share in column.ticks)
            grid += ((x, first, x, y) for x in ticks)
        self.segments(grid, color=FAINT, linewidth=0.5, zorder=0)
        self.segments(rules, color="#999999", linewidth=0.4)
        for index, column in enumerate(columns if shown else ()):
            self.lines(self.x(index, 0), headings, column.heading)
            for share, label in column.ticks.items():
                x = self.x(index, share)
                self.text(x, top - LINE / 2, label, ha="center", color=GREY, size=SMALLEST)

    def x(self, column: int, share: float) -> float:
        return self._left + column * (self.span + _GAP) + share * self.span


def _first(samplers: Mapping[str, Sequence[str]], rows: float) -> dict[str, Sequence[str]]:
    """Whole experiments that fit in so many rows. Only the first is ever cut."""
    shown: dict[str, Sequence[str]] = {}
    for experiment, own in samplers.items():
        if shown and _BLOCK + len(own) > rows:
            break
        shown[experiment] = own[: int(rows - _BLOCK)]
        rows -= _BLOCK + len(own)
    return shown
