"""The report's files: its links, and its tables as CSV, Markdown, text and LaTeX."""

import csv
import io
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from test_report_tables import AWKWARD, fail, rate_table, stored, study, write_tables

from mld.measurements import Compiled, Reason
from mld.report.chapter import Agreement, Chapter, Drawing, Passage
from mld.report.documents import write_documents
from mld.report.files import figure_stems
from mld.report.page.markup import html
from mld.report.page.terms import REASONS
from mld.report.tables import text as plain_forms
from mld.report.tables.exponents import exponent_table
from mld.report.tables.latex import latex
from mld.report.tables.markdown import markdown_table
from mld.report.tables.ranking import ranking_tables
from mld.report.tables.table import Field, Sup, Table, Tone, plain
from mld.report.tables.talk import talk_table
from mld.study.provenance import Provenance
from mld.study.tables import Tables

MARKUP = "</script><b id='made'>\"{{ 1 }}"
ROOT = Path(__file__).parents[1]
WIDE = Table(
    "wide",
    "Twelve columns",
    "Each number is whole.",
    ["name", *(f"value {index}" for index in range(11))],
    [["=1+1", *(f"0.0{index + 78}" for index in range(10)), Field("0.088", "off", Tone.DISAGREES)]],
)


def program(name):
    if path := shutil.which(name):
        return path
    (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")


def write_page(tables, folder, figures=None, shown=(WIDE,)):
    """Of made-up tables or of none, with blank figures of 7 inches and one chapter."""
    figures, names = figures or folder, list(tables["rates"].experiment.unique()) if tables else []
    samplers = [{"kind": "myula"}, {"kind": "mld", "mirror": "brenier", "label": "mld-oracle"}]
    experiments = {
        name: {"target": {"kind": "uniform_box"}, "samplers": samplers} for name in names
    }
    given = {"name": "mine", "experiments": experiments}
    provenance = Provenance(format=2, seed=7, versions={"numpy": "2.1"}, study=given)
    figures.mkdir(parents=True, exist_ok=True)
    for stem in ["extra", *figure_stems(names)]:
        Image.new("1", (700, 20), 1).save(figures / f"{stem}.png", dpi=(100, 100))
        (figures / f"{stem}.pdf").write_text("%PDF")
    drawing = Drawing("extra", "A figure", None)
    passage = Passage("X", Agreement.DISAGREES, "One <more> finding.", [], drawing, shown)
    if tables:
        write_tables(tables, folder)
    chapters = [Chapter("Extra", "An answer.", [passage], {"LDA": "A topic model."})]
    write_documents(provenance, tables and Tables.read(folder), chapters, figures, folder)
    return folder / "report.html"


def linked(page):
    """The files that a page links, each with the name that it shows."""
    found = re.findall(r'<a href="([^#].*?)".*?>(.*?)</a>', page.read_text("utf-8"))
    return {
        Path(os.path.normpath(page.parent / unquote(address))): name.replace("<wbr>", "")
        for address, name in found
    }


def test_every_figure_and_table_is_linked_whatever_the_names(tmp_path):
    figures, folder = tmp_path / "fig #1 é 100%?", tmp_path / "results" / "a b"
    page = write_page(study(["myula", "mld"], experiment="../x #?é"), folder, figures)
    files = linked(page)
    assert all(path.is_file() and path.name == name for path, name in files.items())
    assert {*figures.iterdir(), *folder.glob("tables/*")} < files.keys()
    assert {"references.bib", "rates.csv", "headline.tex", "wide.csv"} < {*files.values()}
    assert "curves.csv" not in files.values()
    assert 2 * page.read_text("utf-8").count("<table") == len([*folder.glob("tables/*")])


def test_only_the_reports_own_stale_tables_are_removed(tmp_path):
    write_page(None, tmp_path)
    (tmp_path / "tables" / "mine.tex").write_text("by hand")
    write_page(None, tmp_path, shown=())
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["mine.tex"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a checkout")
def test_a_committed_page_links_only_committed_files():
    tracked = {ROOT / name for name in run(ROOT, "git", "ls-files", "-z").split("\0")}
    pages = [path for path in tracked if path.name == "report.html"]
    assert ROOT / "results/default/report.html" in pages
    for page in pages:
        assert linked(page).keys() - tracked == set()


def test_a_study_without_experiments_has_a_page(tmp_path):
    text = write_page(None, tmp_path).read_text(encoding="utf-8")
    assert re.findall('<section id="(.*?)"', text) == ["answer", "chapter-1", "files", "provenance"]
    assert "One &lt;more&gt; finding." in text
    assert not (tmp_path / "rates.tex").exists()


def test_every_reason_has_a_sentence():
    assert {*REASONS} == {*Reason} - {Reason.NONE}


def test_a_cell_carries_one_mark_and_says_the_rest_in_words(tmp_path):
    tables = study(["myula"])
    columns = ["method", "verdict", "published", "judged_against", "caveats"]
    tables["rates"][columns] = "lower_bound", "slower_than_bound", 0.5, 1, "another start"
    lines = rate_table(tables, tmp_path)
    cell, [talk] = exponent_table(lines).cells[0][3], talk_table(lines).cells
    assert (cell.text, cell.tone) == ("1.75* (1.70, 1.80)", Tone.DISAGREES)
    assert cell.note == "published 0.5, in full 1: worse than the bound, with a caveat"
    assert [plain(own.text) for own in talk[2:5]] == [
        "d^1.75/ε^1.75 *",
        "d^0.5/ε^0.5",
        "worse than the bound",
    ]
    assert (plain(talk[3].note), talk[4].note) == ("in full d^1/ε^1", "with a caveat")


def test_the_ranking_has_no_row_for_what_did_not_run_and_says_the_rest(tmp_path):
    tables = study(["few", "slow", "scir", "lost"])
    costs = tables["complexity"]
    costs["compiled"] = Compiled.YES
    costs.loc[costs.sampler == "few", ["iterations", "gradients", "seconds"]] = 999_999, 2e7, 0.5
    costs.loc[costs.sampler == "few", ["compiled", "left_out"]] = Compiled.NOT_PURE, Reason.AT_EDGE
    tables = stored(fail(fail(tables, "lost", "not_reached"), "scir", "unsupported"), tmp_path)
    table = ranking_tables(tables["ranking"], tables["complexity"])["box"]
    few, slow, lost = ([plain(cell.text) for cell in row] for row in table.cells)
    assert few[:6] == ["TV ≤ 0.001 in dimension 8", "few", "1", "1.00×10^6", "2.00×10^7", "0.5"]
    assert re.fullmatch(r"may cost less .*; not compiled.*not marked pure\)", few[6])
    assert slow[1:] == ["slow", "2", "8.00×10^6", "8.00×10^6", "0.008", ""]
    assert [cell.tone for cell in table.cells[1][3:6]] == [Tone.PLAIN, Tone.BEST, Tone.BEST]
    assert lost[1:] == ["lost", "", "", "", "", "not reached at the steps tried"]
    assert table.caption.endswith("Not run: scir (the reason).")


def test_csv_keeps_numbers_and_exponents_and_runs_no_formula():
    rows = [
        ["=1+1", Field("-0.5", "a, b")],
        ["-x", ("2.5×10", Sup("-7"))],
        ["ε", ("d", Sup("5+2"))],
    ]
    text = plain_forms.csv(Table("t", "", "", ["@name", "value"], rows))
    assert pd.read_csv(io.BytesIO(text.encode())).columns[0] == "'@name"
    assert [*csv.reader(io.StringIO(text))][1:] == [
        ["'=1+1", "-0.5", "a, b"],
        ["'-x", "2.5e-7", ""],
        ["ε", "d^(5+2)", ""],
    ]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from("ab_-=1e <>&|\\\n'\"$*é"), max_size=60), st.text("0.5+-", min_size=1)
)
def test_any_text_stays_text(words, power):
    text = (words, Sup(power))
    assert " ".join(unescape(re.sub("<.*?>", "", html(text))).split()) == plain(text)
    row = markdown_table(Table("t", "", "", ["a", "b"], [[text, "z"]])).splitlines()[2]
    first, last = re.findall(r"((?:\\.|[^|\\])+)\|", row)
    assert (re.sub(r"\\(.)", r"\1", first).strip(), last) == (plain(text), " z ")


def run(folder, name, *arguments):
    done = subprocess.run([program(name), *arguments], cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout.decode(errors="replace")


def compile_latex(folder, name):
    return run(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", name)


def test_a_long_table_compiles_alone_with_its_references(tmp_path):
    write_page(study(list(map(str, range(12))), ["w2", "tv", "kl"]), tmp_path)
    for folder, name in ((tmp_path, "rates"), (tmp_path / "tables", "exponents")):
        compile_latex(folder, name)
        assert "Warning" not in run(folder, "bibtex", name)
    assert "Overfull" not in compile_latex(tmp_path, "rates")
    text = run(tmp_path, "pdftotext", "-layout", "rates.pdf", "-")
    assert text.count("1.75 (1.70, 1.80)") == 12 * 9
    assert text.count("\f") > 2
    assert "Brosse" in text


def test_a_paper_can_input_every_table_whatever_its_labels(tmp_path):
    labels = [*AWKWARD, MARKUP, "[x]", "*y", "50% #1 ~^|", "λ=2 é 中", "a\n\nb", r"\input{none}"]
    write_page(study(["mld", "myula", *labels], experiment=AWKWARD[0]), tmp_path)
    files = sorted(tmp_path.glob("tables/*.tex"))
    assert all(path.read_bytes().isascii() for path in files)
    inputs = "".join(rf"\input{{tables/{path.name}}}" for path in files)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        rf"\begin{{document}}\input{{rates}}{inputs} Afterwards.\end{{document}}"
    )
    assert "Overfull \\hbox" not in compile_latex(tmp_path, "paper")
    text = run(tmp_path, "pdftotext", "-layout", "paper.pdf", "-")
    for words in ("& <c> $5 $6", r"\input{none}", "[x]", "*y", "50% #1", "0.088", "Afterwards"):
        assert words in text


def test_latex_names_a_letter_that_it_cannot_set():
    assert r"\ensuremath{\lambda} \'{e} {[}U+4E2D{]}" in latex(Table("t", "λ é 中", "", ["a"], []))
