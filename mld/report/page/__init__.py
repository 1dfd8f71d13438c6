"""report.html: one file that needs no network, made from a study's stored results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import yaml

from mld.report.chapter import Chapter
from mld.report.page.contents import Contents
from mld.report.page.links import Links
from mld.report.page.markup import cell_html, html, prose
from mld.report.tables.table import Table, plain
from mld.report.tables.widths import widths
from mld.study.provenance import Provenance

_LONG = 24  # a table of more rows outgrows a screen, and so gets filters


def webpage(
    provenance: Provenance, contents: Contents | None, chapters: Sequence[Chapter], links: Links
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    compact = {"separators": (",", ":"), "allow_nan": False, "ensure_ascii": False}
    environment.policies["json.dumps_kwargs"] = compact
    environment.filters |= {"html": html, "cell": cell_html, "prose": prose, "widths": widths}
    environment.globals |= {"links": links, "filters": lambda table: _filters(table, contents)}
    return environment.get_template("template.html").render(
        provenance=provenance,
        resolved=yaml.safe_dump(
            provenance.study, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        chapters=chapters,
        contents=contents,
    )


def _filters(table: Table, contents: Contents | None) -> Mapping[str, list[str]]:
    """For each menu above a table, its value in each row. The exponents always have them."""
    columns = zip(table.headers[: table.labels], zip(*table.cells, strict=True), strict=False)
    found = {plain(header): [plain(cell.text) for cell in cells] for header, cells in columns}
    if contents and table is contents.exponents:
        targets = {plain(name): target for name, target in contents.targets.items()}
        return found | {"target": [targets[name] for name in found["experiment"]]}
    return found if len(table.rows) > _LONG else {}
