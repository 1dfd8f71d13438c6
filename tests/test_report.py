from itertools import combinations

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from test_report_tables import AWKWARD, STEPS, fail, study, write_tables

from mld.report.figures.draw import pages, save_pages
from mld.report.figures.page import SETTINGS
from mld.report.figures.styles import KNOWN, assign_styles
from mld.report.files import FORMATS, figure_stems, slug
from mld.study.tables import Tables


@pytest.fixture
def draw(tmp_path):
    def figures(tables):
        write_tables(tables, tmp_path)
        stems = figure_stems(tables["rates"].experiment)
        return {
            stem.split(".")[-1]: page.figure for stem, page in pages(Tables.read(tmp_path), stems)
        }

    with matplotlib.style.context(["default", SETTINGS]):
        yield figures


def lines(figure, role):
    return [line.get_xydata().tolist() for line in figure.axes[0].lines if line.get_gid() == role]


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def test_lines_are_the_tables_numbers(draw):
    figures = draw(study(dims=(2, 4, 8)))
    expected = {
        "distance": [[(k, 8 * step + 1 / k**2) for k in (1, 10, 100)] for step in STEPS],
        "bias": [[(step, dim * step) for step in STEPS[::-1]] for dim in (2, 8)],
        "cost-accuracy": [[(1 / eps, dim / eps**2) for eps in STEPS] for dim in (2, 8)],
        "cost-dim": [[(dim, dim / eps**2) for dim in (2, 4, 8)] for eps in (0.01, 0.001)],
    }
    for kind, points in expected.items():
        np.testing.assert_allclose(lines(figures[kind], "value"), points)
    assert "dimension 8" in words(figures["distance"])
    assert lines(figures["bias"], "left_out") == [[[0.1, 0.2]], [[0.1, 0.8]]]
    assert "mld: 2.00 → 1.75" in words(figures["cost-dim"])
    assert "1.75 [4] (1.70, 1.80)" in words(figures["rates"])


def test_reference_triangle_has_the_slope_written_beside_it(draw):
    axes = draw(study())["cost-accuracy"].axes[0]
    corners = axes.transLimits.inverted().transform(axes.lines[-1].get_xydata())
    run, rise = corners[2] - corners[0]
    assert rise / run == pytest.approx(float(axes.texts[-1].get_text())) == 2


def test_sampled_rows_are_called_bounds_and_plug_ins_are_left_out(draw):
    tables = study(metrics=["w2"])
    for table in tables.values():
        table[["method", "w2_unit"]] = "lower_bound", 0.4
    curves = tables["curves"]
    tables["curves"] = pd.concat([curves, curves.assign(method="plug_in", value=99.0)])
    figures = draw(tables)
    assert np.array(lines(figures["distance"], "value"))[..., 1].max() < 2
    assert all("lower bound" in words(figure) for figure in figures.values())
    assert "√(tr Cov)" in words(figures["cost-dim"])
    assert "√(tr Cov)" not in words(figures["bias"])


def test_floor_and_boundary_mass_are_drawn_when_in_view(draw):
    tables = study(dims=[2])
    assert not lines(draw(tables)["bias"], "floor")
    tables["bias"] = tables["bias"].assign(floor=0.003, boundary_mass=tables["bias"].value / 2)
    figure = draw(tables)["bias"]
    assert lines(figure, "floor") == [[[step, 0.003] for step in STEPS[::-1]]]
    assert lines(figure, "boundary_mass") == [[[step, step] for step in STEPS[::-1]]]


def test_only_the_fitted_setting_is_drawn(draw):
    tables = study(dims=[2])
    for name in ("curves", "bias"):
        other = tables[name].assign(settings="ratio=2", value=99.0, left_out="another setting")
        tables[name] = pd.concat([other, tables[name].assign(settings="ratio=1")])
    figures = draw(tables)
    for kind in ("distance", "bias"):
        assert np.array(lines(figures[kind], "value"))[..., 1].max() < 2
        assert "ratio=1" in words(figures[kind])


@pytest.mark.parametrize("status", ["infinite", "unsupported", "diverged"])
def test_an_empty_panel_says_why(draw, status):
    tables = fail(study(metrics=["kl"]), "mld", status)
    if status == "unsupported":
        for name in ("curves", "bias"):
            tables[name][["step_size", "iteration"]] = np.nan
    figures = draw(tables)
    assert status in words(figures.pop("overview"))  # it still draws the published bounds
    del figures["talk"]
    for figure in figures.values():
        assert status in words(figure)
        assert not any(axes.lines for axes in figure.axes)


def test_awkward_labels_stay_literal_inside_the_page_and_apart(draw):
    tables = study([*AWKWARD, *list(KNOWN)[:9]], ["tv", "kl"], experiment="../$x_$ " + "m" * 90)
    tables["rates"].loc[tables["rates"].sampler == AWKWARD[3], "kind"] = "myula"
    for name, figure in draw(fail(tables, "mld", "infinite")).items():
        FigureCanvasAgg(figure).draw()
        assert all(label in words(figure) for label in AWKWARD[3 * (name == "talk") : -1])
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        boxes = [text.get_window_extent() for text in texts]
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_styles_are_distinct_and_fixed_for_known_samplers():
    styles = assign_styles([*map(str, range(14)), *reversed(KNOWN)])
    assert len(set(styles.values())) == len(styles)
    assert styles["mld"] == assign_styles(["mld"])["mld"]


def test_a_study_of_one_point_gives_every_file_and_the_same_bytes_twice(tmp_path):
    write_tables(study(dims=[1], steps=[0.01], experiment="../x"), tmp_path)
    stems = figure_stems(["../x"])
    save_pages(pages(Tables.read(tmp_path), stems), tmp_path / "first")
    with matplotlib.rc_context(
        {"lines.markersize": 9, "axes.facecolor": "red", "savefig.bbox": "tight"}
    ):
        save_pages(pages(Tables.read(tmp_path), stems), tmp_path / "second")
    first, second = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}
        for folder in ("first", "second")
    )
    assert set(first) == {f"{stem}.{extension}" for stem in stems for extension in FORMATS}
    assert first == second
    assert b"Date" not in first[f"{slug('../x')}.bias.pdf"]


def test_a_law_that_is_right_to_rounding_does_not_stretch_the_axis(draw):
    tables = study(["mld", "reflected"])
    bias = tables["bias"]
    bias.loc[bias.sampler == "reflected", ["value", "floor", "status"]] = 1e-14, 1e-13, "at_floor"
    assert draw(tables)["bias"].axes[0].get_ylim()[0] > 1e-5


def test_cost_figures_draw_the_law_and_bias_figures_the_power(draw):
    tables = study()
    tables["laws"][["C", "a", "p", "c0", "c1", "c2"]] = 2, 1, 1.5, 1, 0.5, 3
    tables["rates"].loc[0, "exponent"] = 1
    figures = draw(tables)
    x, y = np.transpose(lines(figures["cost-accuracy"], "fit")[-1])
    assert (x[0], x[-1]) == pytest.approx((100, 1000))
    np.testing.assert_allclose(y, 2 * 8 * x**1.5 * (1 + 0.5 * np.log(8) + 3 * np.log(x)))
    x, y = np.transpose(lines(figures["cost-dim"], "fit")[-1])
    np.testing.assert_allclose(y, 2 * x * 1000**1.5 * (1 + 0.5 * np.log(x) + 3 * np.log(1000)))
    x, y = np.transpose(lines(figures["bias"], "fit")[-1])
    np.testing.assert_allclose(y, 8 * x)


def test_an_upper_bound_is_drawn_above_its_lower_one_and_in_view(draw):
    tables = study(metrics=["w2"], dims=[2])
    for name in ("curves", "bias"):
        lower = tables[name].assign(method="lower_bound")
        upper = lower.assign(
            method="upper_bound", value=50 * lower.value, left_out="an upper bound"
        )
        tables[name] = pd.concat([upper, lower])
    figures = draw(tables)
    for figure in (figures["distance"], figures["bias"]):
        upper = np.array(lines(figure, "upper"))
        np.testing.assert_allclose(upper, np.multiply(lines(figure, "value"), [1, 50]))
        assert figure.axes[0].get_ylim()[1] > upper[..., 1].max()
