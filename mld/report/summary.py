"""The answer and its table as plain text, printed at the end of a run."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from textwrap import wrap

from mld.report.chapter import Chapter
from mld.report.files import PAGE
from mld.report.tables.findings import Findings
from mld.report.tables.headline import MOST_ROWS
from mld.report.tables.table import plain
from mld.report.tables.text import text
from mld.study.tables import Tables

WIDTH, HEIGHT = 99, 30

Block = list[str]


def summary(
    results: Path, figures: Path, made: Iterable[Path], chapters: Sequence[Chapter] = ()
) -> str:
    """Of the files that this study `made`: an earlier form of it may have left others."""
    found = Findings(Tables.read(results)) if results / "rates.csv" in made else None
    ending = [f"Read on in {results / PAGE}. The tables are beside it, the figures in {figures}."]
    for blocks in _forms(found, chapters):
        lines = [line for block in blocks if block for line in (*block, "")]
        if len(lines) < HEIGHT:
            break
    else:
        lines = [*lines[: HEIGHT - 3], "…", ""]
    return "\n".join([*lines, *ending])


def _forms(found: Findings | None, chapters: Sequence[Chapter]) -> Iterator[list[Block]]:
    """From the fullest to the shortest."""
    answer = _wrapped(" ".join(found.answer)) if found else []
    answers = [_wrapped(chapter.answer) for chapter in chapters]
    extras = [*(found.sweeps if found else ()), *(one for own in chapters for one in own.findings)]
    items = [line for extra in extras for line in _item(extra)]
    yield [answer, _table(found, MOST_ROWS), *answers, items]
    for rows in range(MOST_ROWS, 0, -1):
        yield [answer, _table(found, rows), *answers]


def _table(found: Findings | None, most: int) -> Block:
    if not found:
        return []
    table = found.table(most)
    return [f"{table.title}:", *text(table, WIDTH).splitlines(), *_wrapped(plain(table.caption))]


def _wrapped(paragraph: str) -> Block:
    return wrap(paragraph, WIDTH, break_on_hyphens=False)


def _item(paragraph: str) -> Block:
    return wrap(paragraph, WIDTH, initial_indent="- ", subsequent_indent="  ")
