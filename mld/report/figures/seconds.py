"""Which sampler needs the least time. Of a study's own figures, only this differs between runs."""

from typing import Any

from matplotlib.ticker import EngFormatter

from mld.measurements import Compiled
from mld.report.figures.bars import Unit, draw_bars
from mld.report.figures.page import Page
from mld.study.tables import Tables


def _time(seconds: float) -> str:
    rounded = float(f"{seconds:.2g}")
    return EngFormatter("s")(rounded) if rounded < 1 else f"{rounded:,.12g} s"


def _how_run(row: Any) -> str:
    return "" if row["compiled"] in (Compiled.NOT_RUN, Compiled.YES) else "not compiled"


_SECONDS = Unit(
    "seconds",
    "Time for one chain to reach the same error: shorter is better, and the least is in bold",
    "A time is the iterations times a timed step, and depends on the machine. A step that was not "
    "compiled ran at least partly in Python, which can be slower.",
    _time,
    _time,
    _how_run,
)


def draw(tables: Tables) -> Page:
    return draw_bars(tables, _SECONDS)
