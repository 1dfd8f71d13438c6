"""report.html: one file that needs no network, made from a study's stored results."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from mld.distances import METRICS
from mld.rates import published
from mld.report.chapter import Chapter
from mld.report.figures.panels import drawable_kinds
from mld.report.files import figure_stem, subjects
from mld.report.page.fits import fits
from mld.report.tables import ranking, talk
from mld.report.tables import rates as rate_table
from mld.report.tables.findings import Findings
from mld.report.tables.table import plain
from mld.study.provenance import Provenance
from mld.study.tables import Tables


def webpage(
    provenance: Provenance, tables: Tables | None, figures: Path, chapters: Sequence[Chapter]
) -> str:
    study = provenance.study
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"image": _image, "plain": plain, "words": rate_table.words}
    return environment.get_template("template.html").render(
        provenance=provenance,
        resolved=yaml.safe_dump(
            study, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        sections=chapters,
        folder=figures,
        measured=_measured(tables, figures, study) if tables else None,
        rate_table=rate_table,
        ranking=ranking,
        talk=talk,
        metrics=METRICS,
        published=published,
    )


def _measured(tables: Tables, figures: Path, study: dict[str, Any]) -> dict[str, Any]:
    rates, table = tables.plain.rates, rate_table.pivot(tables)
    kinds = drawable_kinds(tables)
    own = [published.Record(**record) for record in study.get("published", [])]
    return {
        "findings": [*(found := Findings(tables)).answer, *found.remarks],
        "talk": talk.talk_tables(table),
        "standings": ranking.standings(tables.ranking),
        "lines": table,
        "swept": rate_table.swept_rates(tables),
        "filters": {key: rates[key].unique() for key in ("experiment", "target", "sampler")}
        | {"metric": [METRICS[metric].label for metric in rates.metric.unique()]},
        "fits": fits(table, tables),
        "records": [*own, *published.records()],
        "figures": {
            name: [
                {"caption": kinds[key].caption, "path": figures / f"{figure_stem(name, key)}.png"}
                for key in keys
                if key in kinds
            ]
            for name, keys in subjects(rates.experiment.unique(), tables.members).items()
        },
    }


def _image(path: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
