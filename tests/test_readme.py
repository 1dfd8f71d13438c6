"""The README's numbers are those of the committed tables, and of the pages that explain them."""

import re
from pathlib import Path

import pytest

import mld
from mld.report.tables.findings import Findings
from mld.report.tables.markdown import markdown_table
from mld.study.tables import Tables

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def numbers(text):
    return re.findall(r"(?<![\w.])\d+(?:[.,]\d+)*", text)


def paragraph(containing, text=README):
    [found] = (part for part in text.split("\n\n") if containing in part)
    return found


@pytest.fixture(scope="module")
def findings():
    return Findings(Tables.of(mld.load(ROOT / "results/default").tables))


def test_the_table_is_the_default_studys(findings):
    assert paragraph("| target |") == markdown_table(findings.headline).replace("\\", "")
    shown = dict.fromkeys(row.dim.experiment for row in findings.rows())
    assert list(shown) == ["truncated-gaussian", "uniform-box", "dirichlet-flat"]


def test_the_answer_is_the_default_studys(findings):
    wins, losses, others, reach, bounds = findings.answer
    assert numbers(paragraph("times fewer iterations")) == numbers(f"{wins} {losses} {bounds}")
    assert losses.endswith("more on the targets beta-peaked and dirichlet-peaked.")
    assert reach.startswith("On the target dirichlet-sparse, MLD reaches")
    assert "Leimkuhler-Matthews" in others
    assert "reflected" in others
    assert bounds.endswith("none is worse.")


def test_its_speeds_stand_on_the_page_that_gives_their_method():
    page = (ROOT / "docs/performance.md").read_text(encoding="utf-8")
    quoted = numbers(paragraph("as fast](docs/performance.md)"))
    assert quoted
    assert set(quoted) <= set(numbers(paragraph("geometric mean", page)))
