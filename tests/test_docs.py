"""The manual: its walk-through runs as printed, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from markdown_it import MarkdownIt
from test_report_documents import program, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def follow(page):
    """Do as a reader does: save a block whose paragraph ends in a file's name, and run the rest."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    said, names = "", {}
    for token in tokens(page):
        if token.type == "inline":
            said = token.content
        elif token.type != "fence":
            continue
        elif file := re.search(r"as\s+`(\S+)`:$", said):
            Path(file[1]).write_text(token.content, encoding="utf-8")
            said = ""
        elif token.info == "sh":
            subprocess.run(
                ["sh", "-ec", token.content], env=os.environ | {"PATH": path}, check=True
            )
        elif token.info == "python":
            exec(token.content, names)
        else:
            yield token.content


def test_the_walk_through_leads_to_a_paper(tmp_path, monkeypatch, capsys):
    program("pdflatex")
    monkeypatch.chdir(tmp_path)
    with plt.rc_context():
        (printed,) = follow(ROOT / "docs/walkthrough.md")
    plt.close("all")
    assert capsys.readouterr().out == printed
    assert re.search(r"Page size: +237\.6 x", run(tmp_path, "pdfinfo", "cost.pdf"))  # 3.3 inches
    paper = run(tmp_path, "pdftotext", "-layout", "paper.pdf", "-")
    figure = run(tmp_path, "pdftotext", "cost.pdf", "-")
    assert {"MLD", "Tamed"} <= set(re.findall(r"\w+", figure))
    assert "Figure 1" in paper
    assert re.search(r"box +Tamed .*about the same", paper)
    assert "MLD [1]" in paper
    assert "Hsieh" in paper


def anchors(page):
    """As GitHub makes them of headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    path = page.parent / name if name else page
    return path.exists() and (not anchor or anchor in anchors(path))


def links(page):
    parts = (part for token in tokens(page) for part in token.children or [])
    found = (part.attrGet("href") or part.attrGet("src") for part in parts)
    return [link for link in found if link and "://" not in link]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked


def test_pages_that_the_source_names_exist():
    sources = [*ROOT.glob("mld/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]
    sources += ROOT.glob("workflow/studies/*.yaml")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    named = set(re.findall(r"docs/\w+\.md(?:#[\w-]+)?", text))
    assert "docs/plugins.md" in named
    assert [link for link in named if not resolves(link, ROOT / "README.md")] == []


def test_the_manual_stays_short():
    manual = [page for page in PAGES if page.name != "CHANGELOG.md"]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in manual) <= 16_500
