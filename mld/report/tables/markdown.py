"""The rate table in Markdown."""

import re
from collections.abc import Sequence

from mld.report.tables.rates import (
    CAUTION,
    INTERVALS,
    KEY,
    Rate,
    RateTable,
    swept_rows,
    text_rows,
    words,
)
from mld.report.tables.table import Cell, Table, plain


def markdown(table: RateTable, swept: Sequence[Rate] = ()) -> str:
    blocks = [_table(text_rows(table, _cell), table)]
    if swept:
        blocks.append(_table(swept_rows(swept, _cell), [[rate] for rate in swept]))
    return "\n\n".join([*blocks, escape(" ".join([*KEY, INTERVALS, CAUTION]))]) + "\n"


def _table(texts: list[list[str]], lines: RateTable) -> str:
    sources = ("; ".join({rate.source: 0 for rate in line if rate.bound}) for line in lines)
    rows = [[*row, source] for row, source in zip(texts, ["source", *sources], strict=True)]
    header, *body = (f"| {' | '.join(map(escape, row))} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$~]", r"\\\g<0>", " ".join(text.split()))


def _cell(rate: Rate) -> str:
    verdict = words(rate.verdict) if rate.shown and (rate.bound or not rate.resolved) else ""
    sharper = rate.sharper_bound and f"; sharper: {rate.sharper_bound}"
    lower = rate.lower_bound and f"; lower bound: {rate.lower_bound}"
    text = f"{rate.measured} {rate.interval} {rate.marked_bound} {verdict}"
    return text.rstrip() + sharper + lower


def markdown_table(table: Table) -> str:
    """The headers and rows alone."""
    rows = [list(map(plain, table.headers)), *(list(map(_joined, row)) for row in table.cells)]
    header, *body = (f"| {' | '.join(map(escape, row))} |" for row in rows)
    return "\n".join([header, "|---" * len(table.headers) + "|", *body])


def _joined(cell: Cell) -> str:
    return "; ".join(filter(None, [plain(cell.text), plain(cell.note)]))
