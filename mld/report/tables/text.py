"""A table as plain text, and as CSV."""

from itertools import zip_longest
from textwrap import wrap

import pandas as pd

from mld.report.tables.table import Field, Table, plain
from mld.study.tables import escape_formulas

_GAP = "  "
_NUMBERS = {r"^'(-[\d.]+(?:e[-+]?\d+)?)$": r"\1", r"^'?(-?[\d.]+) ?× ?10\^(-?\d+)$": r"\1e\2"}
"""As a spreadsheet reads them."""


def text(table: Table, width: int = 99) -> str:
    """The headers and rows alone. Long cells wrap, since names cut short could look alike."""
    head = [[plain(header)] for header in table.headers]
    body = [[[plain(cell.text), plain(cell.note)] for cell in row] for row in table.cells]
    columns = zip(head, *body, strict=True)
    widths = [max(1, *(len(line) for cell in column for line in cell)) for column in columns]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    return "\n".join(
        _GAP.join(map(str.ljust, line, widths)).rstrip()
        for row in [head, [["-" * each] for each in widths], *body]
        for line in zip_longest(*map(_wrapped, row, widths), fillvalue="")
    )


def _wrapped(lines: list[str], width: int) -> list[str]:
    return [part for line in lines for part in wrap(line, width)]


def csv(table: Table) -> str:
    """Second lines get a column of their own, so that a number stays a number."""
    columns: list[list[str]] = []
    for index, header in enumerate(map(plain, table.headers)):
        cells: list[Field] = [row[index] for row in table.cells]
        columns.append([header, *(plain(cell.text) for cell in cells)])
        if any(notes := [plain(cell.note) for cell in cells]):
            columns.append([f"{header} (note)", *notes])
    safe = escape_formulas(pd.DataFrame(columns).T).replace(regex=_NUMBERS)
    # Without the byte order mark, Excel reads ε as two Latin letters.
    return "\ufeff" + safe.to_csv(index=False, header=False, lineterminator="\n")
