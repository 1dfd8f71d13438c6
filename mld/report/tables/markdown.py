"""Tables in Markdown."""

import re

from mld.report.tables.table import Field, Table, plain


def markdown(*tables: Table) -> str:
    """Each under its title and caption."""
    blocks = (
        f"## {escape(table.title)}\n\n{escape(plain(table.caption))}\n\n{markdown_table(table)}\n"
        for table in tables
    )
    return "\n".join(blocks)


def markdown_table(table: Table) -> str:
    """The headers and rows alone."""
    rows = [list(map(plain, table.headers)), *(list(map(_joined, row)) for row in table.cells)]
    header, *body = (f"| {' | '.join(map(escape, row))} |" for row in rows)
    return "\n".join([header, "|---" * len(table.headers) + "|", *body])


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$~]", r"\\\g<0>", " ".join(text.split()))


def _joined(cell: Field) -> str:
    return "; ".join(filter(None, [plain(cell.text), plain(cell.note)]))
