"""The step that writes all of a study's tables, and study.json with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from mld.files import write_text
from mld.runs.earlier import leftovers
from mld.runs.layout import Layout
from mld.sections import SECTIONS
from mld.sections.base import Frames, read_rows
from mld.study import origin, provenance
from mld.study.plan import Plan
from mld.study.tables import build_tables, escape_formulas


def write_tables(layout: Layout, tasks: Mapping[str, Sequence[str]]) -> None:
    """`tasks` has the keys of each section's. Nothing is lost before all that is new is on disk."""
    with TemporaryDirectory(".partial", ".", layout.results) as name:
        staged, tables = Path(name), Frames()
        measured = [layout.rows(key) for keys in tasks.values() for key in keys]
        if layout.study.experiments:
            plan = Plan(layout.study).referenced(layout.cells)
            measured += {layout.cells.path(entry.cell): 0 for entry in plan.entries}
            built = build_tables(plan, layout.cells.read)
            built.write(staged)
            tables |= vars(built)
        for section, keys in tasks.items():
            own = SECTIONS[section].tables(_joined(map(layout.rows, keys)))
            for stem, table in own.items():
                safe = escape_formulas(table)
                text = safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")
                write_text(staged / f"{stem}.csv", text)
            tables |= own
        origins = list(map(origin.Circumstances.read, measured))
        provenance.Provenance(
            format=provenance.FORMAT,
            seed=layout.study.seed,
            versions=provenance.all_versions(origins),
            study=layout.stored,
            source=layout.source,
            rows={stem: len(tables[stem]) for stem in layout.tables},
            figures=layout.stems,
            date=origin.today(),
            commit=origin.commit(),
            measured=provenance.batches(origins),
        ).write(staged)
        # In this order, wherever a kill falls, study.json lists every table and describes no other.
        files = layout.table_files(layout.tables)
        for path in (*leftovers(layout), *files):
            path.unlink(missing_ok=True)
        for path in (layout.results / provenance.FILE, *files):
            (staged / path.name).replace(path)


def _joined(pieces: Iterable[Path]) -> Frames:
    tables: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for path in pieces:
        if (rows := read_rows(path)) is None:
            raise ValueError(f"{path} was damaged while the study ran: run it again")
        for stem, columns in rows.items():
            for name, values in columns.items():
                tables[stem][name] += values
    return {stem: pd.DataFrame(columns) for stem, columns in tables.items()}
