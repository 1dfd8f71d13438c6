"""The sections that a study may hold beside its experiments."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import create_model

from mld.report.chapter import Chapter, Drawing, Passage
from mld.sections import papers, topics
from mld.sections.base import Section, Subject
from mld.study import schema
from mld.study.tables import read_table

SECTIONS: dict[str, Section] = {
    "papers": papers,
    "topics": topics,
}

_KEYS: dict[str, Any] = {name: (each.SETTINGS | None, None) for name, each in SECTIONS.items()}
Study = create_model("Study", __base__=schema.Study, __module__=__name__, **_KEYS)


def subjects(study: Mapping[str, Any]) -> dict[str, list[Subject]]:
    """Those of each section that a study holds. `study` is as in study.json."""
    return {key: [*each.subjects(study[key])] for key, each in SECTIONS.items() if study.get(key)}


def table_names(study: Mapping[str, Any]) -> list[str]:
    return sorted({name for own in subjects(study).values() for one in own for name in one.tables})


def chapters(folder: Path, study: Mapping[str, Any]) -> list[Chapter]:
    """The sections' parts of the report, from the tables in `folder` alone."""
    return [_chapter(SECTIONS[key], own, folder) for key, own in subjects(study).items()]


def _chapter(section: Section, subjects: list[Subject], folder: Path) -> Chapter:
    accounts, passages = [], []
    for subject in subjects:
        files = [folder / f"{name}.csv" for name in subject.tables]
        tables = list(map(read_table, files))
        if name := subject.experiment:
            tables = [rows[rows.experiment == name] for rows in tables]
        caption = " ".join(subject.caption.read_text(encoding="utf-8").split())
        drawing = Drawing(subject.stem, caption, partial(subject.draw, *tables))
        accounts.append(own := subject.describe(*tables))
        said = own.heading, own.agreement, own.verdict, own.findings
        passages.append(Passage(*said, drawing, [own.table], files))
    terms = {name: meaning for own in accounts for name, meaning in own.terms.items()}
    return Chapter(section.TITLE, section.answer(accounts), passages, terms)
