"""What the pages of `papers` and `topics` say, on the committed tables and on altered ones."""

import json
from itertools import combinations
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from mld.rates import Verdict
from mld.report.chapter import Agreement
from mld.report.figures.page import SETTINGS
from mld.report.tables.table import Tone, plain
from mld.sections import chapters, papers, subjects
from mld.sections.account import rounded
from mld.sections.topics.baselines import BASELINES
from mld.sections.topics.methods import METHODS
from mld.sections.topics.moves import MOVES
from mld.study.tables import read_table

RESULTS = Path(__file__).parents[1] / "results"
STUDIES = {
    name: json.loads((RESULTS / name / "study.json").read_bytes())["study"]
    for name in ("papers", "topics")
}
SUBJECTS = {
    subject.stem.rpartition(".")[2]: (name, subject)
    for name, study in STUDIES.items()
    for subject in subjects(study)[name]
}


def tables(part, **changes):
    """`changes` replace columns of the first table."""
    name, subject = SUBJECTS[part]
    first, *rest = (read_table(RESULTS / name / f"{stem}.csv") for stem in subject.tables)
    return first.assign(**changes), *rest


def account(part, **changes):
    return SUBJECTS[part][1].describe(*tables(part, **changes))


def drawn(part, *given):
    with matplotlib.style.context(["default", SETTINGS]):
        page = SUBJECTS[part][1].draw(*given or tables(part))
        FigureCanvasAgg(page.figure).draw()
        boxes = [each.get_tightbbox() for each in (*page.figure.texts, *page.figure.axes)]
    assert page.width <= 7
    assert round(page.height, 6) <= 9
    assert all(page.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    return page


def marked(found):
    return [row for row in found.table.cells if any(c.tone is Tone.DISAGREES for c in row)]


@pytest.mark.parametrize("name", STUDIES)
def test_a_chapter_is_short_and_explains_its_names(name):
    [chapter] = chapters(RESULTS / name, STUDIES[name])
    assert 2 <= chapter.answer.replace("al. ", "").count(". ") + 1 <= 3
    for passage in chapter.passages:
        assert len(passage.verdict) < 100
        [table] = passage.tables
        assert len(table.headers) <= 7
        assert len(table.rows) <= 12
        cells = [
            plain(text) for row in table.cells for cell in row for text in (cell.text, cell.note)
        ]
        said = " ".join([passage.heading, passage.verdict, *map(plain, passage.findings), *cells])
        assert "nan" not in said.split()
        for word in "MLD SMLD MYULA ULA MAMLA SGRLD SCIR VB TV W2 KL".split():
            explained = any(word in term.split() for term in chapter.terms)
            assert explained or word not in said.replace("'", " ").split()


@pytest.mark.parametrize(
    ("part", "agreeing", "disagreeing", "rows"),
    [
        ("moments", {"ours": lambda t: t.theirs}, {"ours": lambda t: t.theirs + 0.03}, 3),
        ("lasso", {}, {"truth": lambda t: t.truth.mask(t.index == 2, 99)}, 1),
        ("lasso", {}, dict.fromkeys(["myula", "low", "high"], np.nan), 10),
        ("cube", {}, {"gap": lambda t: t.gap.mask(t.dim == 4, 0.02)}, 1),
        ("convexity", {}, {"dual_curvature": lambda t: t.primal_curvature}, 2),
        ("bounds", {}, {"value": lambda t: t.value.mask(t.metric == "kl", 2 * t.bound)}, 1),
        ("mixing", {}, {"iterations": lambda t: t.dim ** (t.power + 1.2)}, 1),
    ],
)
def test_a_verdict_follows_its_numbers(part, agreeing, disagreeing, rows):
    good, bad = account(part, **agreeing), account(part, **disagreeing)
    assert (good.agreement, len(marked(good))) == (Agreement.AGREES, 0)
    assert (bad.agreement, len(marked(bad))) == (Agreement.DISAGREES, rows)
    assert good.verdict != bad.verdict
    assert "agree with the papers in 1 of 2" in papers.answer([good, bad])
    assert f"disagree with {bad.heading}" in papers.answer([good, bad])
    assert "disagree" not in papers.answer([good])


def test_a_run_unlike_the_papers_judges_nothing():
    [lasso] = papers.subjects({"lasso": STUDIES["papers"]["papers"]["lasso"] | {"iterations": 99}})
    for found in (
        lasso.describe(*tables("lasso", truth=99)),
        account("cube", gap=0.05, step_size=lambda t: 400 * t.step_size),
        account("mixing", power=lambda t: t.power + 2, iterations=lambda t: t.dim**4),
        account("bounds", bound=np.nan),
    ):
        assert (found.agreement, marked(found)) == (Agreement.UNDECIDED, [])


def test_the_sparse_verdict_puts_the_best_first_and_keeps_a_divergence():
    assert (
        "0.010 for SGRLD and"
        in account("sparse", value=lambda t: t.value.mask(t.sampler == "sgrld", 0.01)).verdict
    )
    failed = account(
        "sparse",
        value=lambda t: t.value.mask(t.sampler == "sgrld"),
        status=lambda t: t.status.mask(t.sampler == "sgrld", "diverged"),
    )
    assert failed.verdict.endswith("(diverged) for SGRLD.")
    assert failed.table.rows[-1][-1] == "diverged"


def test_the_cubes_formula_is_drawn_at_its_value():
    left = drawn("cube").panels[0][0]
    heights = {line.get_xydata()[0, 1] for line in left.lines[1::2]}
    expected = [1 - (1 + (2 * np.pi * 0.01) ** 0.5 / 2) ** -dim for dim in (1, 4, 16)]
    assert sorted(heights) == pytest.approx(expected, rel=1e-5)


def test_many_targets_still_fit_a_page():
    one = tables("bounds")[0].query("dim == 1")
    assert len(drawn("bounds", pd.concat(one.assign(dim=d) for d in range(1, 8))).figure.axes) == 14


@pytest.mark.parametrize("kind", METHODS)
def test_a_winner_that_misses_the_posterior_is_said_to(kind):
    assert set(METHODS) == {*MOVES, *BASELINES}
    found = account("perplexity", perplexity=lambda t: t.perplexity.mask(t.kind == kind, 1000))
    first = found.headline.partition(". ")[0]
    assert first.lower().startswith(METHODS[kind].name.lower())
    misses = kind in ("smld", "smld-approximate", "online-vb")
    assert ("not the posterior" in first) == misses
    assert (found.table.cells[0] in marked(found)) == misses


def test_the_heuristic_and_the_theorems_smld_differ_in_name_and_colour():
    def legend(page):
        words = [text.get_text() for text in page.figure.texts[-len(page.figure.artists) :]]
        return dict(zip(words, (line.get_color() for line in page.figure.artists), strict=True))

    contest, rate = legend(drawn("perplexity")), legend(drawn("horizon"))
    [theorem] = (colour for words, colour in rate.items() if words.startswith("published SMLD"))
    assert contest["published SMLD"] == theorem
    assert len(set(contest.values())) == len(METHODS)
    for form in ("preconditioned", "approximate"):
        assert f"{form} SMLD: its limit is not the posterior" in contest


def test_long_names_stay_on_the_figure():
    name = {"sampler": lambda t: t.sampler + " and more" * 30, "experiment": "W" * 200}
    drawn("perplexity", *(table.assign(**name) for table in tables("perplexity")))


def test_no_method_need_succeed():
    found = account("perplexity", perplexity=np.inf, least=np.inf, greatest=np.inf)
    assert found.verdict == found.headline == "No method has a finite perplexity."


@pytest.mark.parametrize(
    ("verdict", "agreement"),
    [
        (Verdict.MATCHES, Agreement.AGREES),
        (Verdict.FASTER_THAN_BOUND, Agreement.AGREES),
        (Verdict.SLOWER_THAN_BOUND, Agreement.DISAGREES),
        (Verdict.INCONCLUSIVE, Agreement.UNDECIDED),
    ],
)
def test_the_rates_verdict_is_the_tables(verdict, agreement):
    points, rates = tables("horizon")
    found = SUBJECTS["horizon"][1].describe(points, rates.assign(verdict=verdict, exponent=0.31))
    assert found.agreement is agreement
    assert "T^-0.31" in found.verdict


def test_rounding_keeps_its_digits():
    values = 0.007, 0.0996, 9.96, 1234, 249_000, -0.5
    assert [*map(rounded, values)] == ["0.0070", "0.10", "10", "1,200", "250,000", "-0.50"]
    for value in np.exp(np.random.default_rng(0).uniform(-20, 20, 200)):
        assert float(rounded(value).replace(",", "")) == pytest.approx(value, rel=0.05)
