"""The page in a browser, the LaTeX in pdflatex, and the Markdown."""

import os
import re
import shutil
import subprocess

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait
from test_report_tables import AWKWARD, fail, rate_table, study, write_tables

from mld.report.chapter import Agreement, Chapter, Drawing, Passage
from mld.report.documents import write_documents
from mld.report.files import figure_stems
from mld.report.tables.latex import latex
from mld.report.tables.markdown import markdown
from mld.report.tables.table import Table
from mld.study.provenance import Provenance
from mld.study.tables import Tables

MARKUP = "</script><b id='made'>\"{{ 1 }}"
LABELS = ["myula", "projected", MARKUP, *AWKWARD]
FLAGS = (
    "--headless --disable-gpu --disable-background-networking --no-first-run "
    "--disable-component-update --disable-sync"
).split()


def program(name):
    if path := shutil.which(name):
        return path
    (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")


def write_page(folder, experiments):
    given = {"name": "mine", "experiments": experiments}
    provenance = Provenance(format=2, seed=7, versions={"numpy": "2.1"}, study=given)
    for stem in ["extra", *figure_stems(experiments)]:
        Image.new("RGB", (3, 2)).save(folder / f"{stem}.png")
    table = Table("extra", "A table", "", ["name", "value"], [["=1+1", "0.123457"]])
    drawing = Drawing("extra", "A figure", None)
    passage = Passage("X", Agreement.AGREES, "One <more> finding.", [], drawing, [table])
    chapters = [Chapter("Extra", "", [passage])]
    tables = Tables.read(folder) if experiments else None
    write_documents(provenance, tables, chapters, folder, folder)
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in [*FLAGS, profile, *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    write_tables(fail(study(LABELS, ["tv", "kl"]), "projected", "infinite"), tmp_path)
    browser.get(write_page(tmp_path, {"box": {}}).as_uri())
    yield browser
    assert browser.get_log("browser") == []


def select(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def open_fit(page, link):
    link.click()
    WebDriverWait(page, 10, 0.05).until(lambda _: select(page, "dialog[open]"))


def test_the_page_is_whole_and_in_order(page):
    order = "findings talk ranking rates laws figures section-1 records provenance".split()
    assert [section.get_attribute("id") for section in select(page, "section")] == order
    findings = select(page, "#findings")[0].text
    assert all(words in findings for words in ("One <more> finding.", "worst case", "indicative"))
    assert [image.get_property("naturalWidth") for image in select(page, "img")] == [3] * 5
    assert not select(page, "[src]:not([src^='data:']), [href]:not([href^='#'])")
    assert select(page, "#section-1 tbody")[0].text == "=1+1 0.123457"
    assert "Seed 7. numpy 2.1." in select(page, "#provenance")[0].text
    assert "infinite: mass where" in select(page, "#ranking")[0].text


def test_filters_combine_and_labels_stay_text(page):
    def shown():
        rows = select(page, "#rates tbody tr:not([hidden])")
        return [[cell.text for cell in select(row, "td")[1:3]] for row in rows]

    menus = {menu.get_attribute("name"): Select(menu) for menu in select(page, "select")}
    menus["target"].select_by_visible_text("uniform_box")
    menus["metric"].select_by_visible_text("KL")
    assert shown() == [[label, "KL"] for label in LABELS]
    menus["sampler"].select_by_index(3)
    assert shown() == [[MARKUP, "KL"]]
    assert select(page, "output")[0].text == f"1 of {2 * len(LABELS)} rows"
    assert not select(page, "#made")


def test_an_exponent_opens_its_fit(page):
    def place(node, *names):
        return [float(node.get_dom_attribute(name)) for name in names]

    link = select(page, "#rates tbody a")[1]
    open_fit(page, link)
    assert select(page, "dialog h3")[0].text == "myula on box, TV: cost against ε"
    assert "too large (2)" in select(page, "dialog dl")[0].text
    plots = select(page, "dialog svg")
    assert len(plots) == 2
    # Both columns are exact power laws, so each line must end on its own points.
    for plot in plots:
        assert len(select(plot, ".left-out")) == 2
        used = [v for point in select(plot, ".used") for v in place(point, "cx", "cy")]
        ends = [v for line in select(plot, ".fit") for v in place(line, "x1", "y1", "x2", "y2")]
        assert len(used) == 8
        assert ends == pytest.approx(used, abs=0.01)
    select(page, "dialog button")[0].click()
    WebDriverWait(page, 10, 0.05).until(lambda _: "#fit" not in page.current_url)
    open_fit(page, link)


def test_a_rate_without_points_says_why(page):
    open_fit(page, select(page, "#rates [data-sampler='projected'] a")[0])
    assert "infinite (6)" in select(page, "dialog")[0].text
    assert not select(page, "dialog svg")


def test_a_study_without_experiments_has_a_page(tmp_path):
    text = write_page(tmp_path, {}).read_text(encoding="utf-8")
    assert re.findall('<section id="(.*?)"', text) == ["findings", "section-1", "provenance"]
    assert "One &lt;more&gt; finding." in text
    assert not (tmp_path / "rates.tex").exists()


def run(folder, name, *arguments):
    done = subprocess.run([program(name), *arguments], cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout.decode(errors="replace")


def compile_latex(folder, name):
    return run(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", name)


def test_a_long_table_compiles_alone_with_its_references(tmp_path):
    write_tables(study(list(map(str, range(40))), ["w2", "tv", "kl"]), tmp_path)
    write_page(tmp_path, {"box": {}})
    compile_latex(tmp_path, "rates")
    assert "Warning" not in run(tmp_path, "bibtex", "rates")
    assert "Overfull \\vbox" not in compile_latex(tmp_path, "rates")
    text = run(tmp_path, "pdftotext", "-layout", "rates.pdf", "-")
    assert text.count("1.75 (1.70, 1.80)") == 40 * 9
    assert "Brosse" in text


def test_a_paper_can_input_the_table_whatever_its_labels(tmp_path):
    labels = [*AWKWARD, MARKUP, "[x]", "*y", "50% #1 ~^|", "λ=2 é 中", "a\n\nb", r"\input{none}"]
    table = rate_table(study(labels, experiment=AWKWARD[0]), tmp_path)
    (tmp_path / "rates.tex").write_text(latex(table), encoding="ascii")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        r"\begin{document}\input{rates} Afterwards.\end{document}"
    )
    compile_latex(tmp_path, "paper")
    text = run(tmp_path, "pdftotext", "-layout", "paper.pdf", "-")
    for words in ("& <c> $5 $6", r"\input{none}", "[x]", "*y", "50% #1", "λ=2", "Afterwards"):
        assert words in text


def test_markdown_keeps_labels_in_their_cells(tmp_path):
    table = rate_table(study(["a|b\n*c* <d> $e$"]), tmp_path)
    row = re.split(r"(?<!\\)\|", markdown(table).splitlines()[2])[1:-1]
    assert [cell.strip() for cell in row] == [
        "box",
        r"a\|b \*c\* \<d\> \$e\$",
        "TV",
        *[r"1.75 (1.70, 1.80) \[4\] faster than bound"] * 3,
        r"A \& B",
    ]
