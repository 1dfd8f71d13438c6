"""The files that a study writes for people: its page, its tables and its bibliography."""

import re
from collections.abc import Sequence
from pathlib import Path

from mld.files import write_text
from mld.rates.published import BIBLIOGRAPHY
from mld.report.chapter import Chapter
from mld.report.files import PAGE
from mld.report.page import webpage
from mld.report.page.contents import Contents
from mld.report.page.links import TABLES, Links, table_file
from mld.report.tables.latex import latex
from mld.report.tables.markdown import escape, markdown
from mld.report.tables.text import csv
from mld.study.provenance import Provenance
from mld.study.tables import Tables


def write_documents(
    provenance: Provenance,
    tables: Tables | None,
    chapters: Sequence[Chapter],
    figures: Path,
    folder: Path,
) -> None:
    """A study without experiments has no tables."""
    contents = Contents.of(tables, provenance.study) if tables else None
    texts = {"references.bib": BIBLIOGRAPHY.read_text(encoding="utf-8")}
    shown = [table for chapter in chapters for table in chapter.tables]
    if contents:
        shown += contents.tables
        rates = [table for table in (contents.exponents, contents.sweeps) if table.rows]
        texts["rates.md"] = f"{escape(contents.answer)}\n\n{markdown(contents.headline, *rates)}"
        texts["rates.tex"] = latex(*rates)
    for table in shown:
        if table_file(table, "csv") in texts:
            raise ValueError(f"two tables are called {table.stem}")
        texts |= {table_file(table, "csv"): csv(table), table_file(table, "tex"): latex(table)}
    page = webpage(provenance, contents, chapters, Links(folder, figures, texts))
    for name in _linked_tables(folder / PAGE) - texts.keys():
        (folder / name).unlink(missing_ok=True)
    for name, text in (texts | {PAGE: page}).items():
        write_text(folder / name, text)


def _linked_tables(page: Path) -> set[str]:
    """Only what an earlier page links is the report's to remove: the folder may be a paper's."""
    text = page.read_bytes() if page.exists() else b""
    pattern = rf'<a href="({TABLES}/\w[\w.-]*\.(?:csv|tex))" download='
    return {name.decode() for name in re.findall(pattern.encode(), text)}
