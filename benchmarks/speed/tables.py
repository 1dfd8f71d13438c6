"""Markdown tables."""

from collections.abc import Mapping, Sequence

Row = Mapping[str, str | float]


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:.3g}"


def table(rows: Sequence[Row]) -> str:
    """A row may leave columns out."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    body = [[_cell(row.get(column, "")) for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [columns, ["---"] * len(columns), *body])
