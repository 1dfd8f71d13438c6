from collections import UserDict
from functools import partial
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.artist import getp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from test_report_tables import AWKWARD, STEPS, fail, study, write_tables

import mld
from mld.measurements import Compiled
from mld.report.figures.draw import painters, save_page
from mld.report.figures.page import HEIGHT, SETTINGS, SMALLEST, WIDTH, clipped, text_width, wrap
from mld.report.figures.styles import KNOWN, assign_styles
from mld.report.files import FORMATS, OVERVIEWS, figure_stem, figure_stems, slug
from mld.report.tables.rates import said
from mld.results.workers import share_out
from mld.study.tables import Tables


class Figures(UserDict):
    """Each is drawn when it is first looked at."""

    def __getitem__(self, kind):
        if callable(self.data[kind]):
            self.data[kind] = self.data[kind]().figure
        return self.data[kind]


@pytest.fixture
def draw(tmp_path):
    def figures(tables):
        write_tables(tables, tmp_path)
        own = painters(Tables.read(tmp_path))
        return Figures({stem.split(".")[-1]: paint for stem, paint in own.items()})

    with matplotlib.style.context(["default", SETTINGS]):
        yield figures


def lines(figure, role):
    return [line.get_xydata().tolist() for line in figure.axes[0].lines if line.get_gid() == role]


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def assert_printable(figure):
    """On one page, in type that can be read, with no words cut off or on top of others."""
    assert all(figure.get_size_inches() <= (WIDTH, HEIGHT))
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
    assert min(text.get_fontsize() for text in texts) >= SMALLEST
    boxes = [text.get_window_extent(renderer) for text in texts]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert [
        t.get_text() for t, b in zip(texts, boxes, strict=True) if b.count_overlaps(boxes) > 1
    ] == []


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
    assert "mld 1.75 (slope 2.00" in words(figures["cost-dim"])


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
    assert said(status) in words(figures.pop("overview"))  # it still draws published bounds
    del figures["talk"]
    for figure in figures.values():
        assert status in words(figure)
        assert not any(axes.lines for axes in figure.axes)


def test_awkward_labels_stay_literal_inside_the_page_and_apart(draw):
    tables = study([*AWKWARD, *list(KNOWN)[:9]], ["tv", "kl"], experiment="../$x_$ " + "m" * 90)
    tables["rates"].loc[tables["rates"].sampler == AWKWARD[3], "kind"] = "myula"
    for name, figure in draw(fail(tables, "mld", "infinite")).items():
        assert all(label in words(figure) for label in AWKWARD[3 * (name == "talk") : -1])
        assert_printable(figure)


@pytest.mark.parametrize(("experiments", "samplers"), [(40, 20), (1, 90)])
def test_a_large_study_with_long_names_fits_the_page(tmp_path, experiments, samplers):
    write_tables(study(metrics=["w2", "tv", "kl"], steps=STEPS[1:]), tmp_path)
    labels = [f"a sampler {'with a very long name ' * 5}[option={i}]" for i in range(samplers)]
    names = [f"an experiment {'on a target ' * 20}[option={i}]" for i in range(experiments)]
    grid = pd.DataFrame({"experiment": names}).merge(pd.DataFrame({"sampler": labels}), "cross")
    tables = Tables(
        **{
            name: grid.merge(table.drop(columns=[*grid]), "cross")
            for name, table in vars(Tables.read(tmp_path)).items()
        }
    )
    own = painters(tables)
    with matplotlib.style.context(["default", SETTINGS]):
        assert_printable(own["overview"]().figure)
        for stem in ("rates", "ranking", figure_stem(names[0], "cost-dim")):
            assert_printable(figure := own[stem]().figure)
            shown = sum(text.get_text().startswith("a sampler") for text in figure.texts)
            total = samplers * (experiments if stem in OVERVIEWS else 1)
            assert shown >= 20
            assert shown == total or f"no room for {total - shown} more" in words(figure)


@pytest.mark.parametrize("name", ["default", "samplers", "full", "bodies"])
def test_a_shipped_study_needs_no_more_room(name):
    own = painters(mld.load(Path(__file__).parents[1] / "results" / name)._measured)
    for stem in ("rates", "ranking", "seconds"):
        assert "no room" not in words(own[stem]().figure)


@given(st.text("aW i-", max_size=80), st.floats(0.5, 3), st.integers(1, 3))
def test_lines_keep_their_width_and_the_texts_end(text, width, most):
    lines, cut = wrap(text, width), clipped(text, width, most)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line) <= width + 1e-9 for line in (*lines, *cut))
    assert len(cut) == min(most, len(lines))
    assert "".join(cut)[-1:] == text.strip()[-1:]


def marks(figure, **look):
    """The x of each point of the figure's own lines that look so."""
    own = [a for a in figure.artists if all(getp(a, key) == value for key, value in look.items())]
    return [x for line in own for x in line.get_xdata() if not np.isnan(x)]


def places(figure, label):
    return [text.get_position()[0] for text in figure.texts if text.get_text() == label]


def test_exponents_and_bounds_lie_at_their_ticks(draw):
    tables = fail(study(["mld", "gone"]), "gone", "diverged")
    tables["rates"].loc[:2, "exponent"] = 2, 1, 0.5  # of the bias, the accuracy and the dimension
    figure = draw(tables)["rates"]
    wanted = [places(figure, tick)[column] for tick, column in (("2", 2), ("1", 0), ("0.5", 1))]
    assert marks(figure, marker="s")[1:] == pytest.approx(wanted)  # the first is the legend's
    assert sorted(marks(figure, marker="|")) == pytest.approx(places(figure, "4"))
    assert "gone" not in words(figure)
    assert "diverged (3). Rows with no exponent at all (1) are left out" in words(figure)


def test_bars_are_the_costs_and_only_one_figure_has_seconds(draw):
    tables = study(["slow", "mld", "odd", "lost"], dims=[10], steps=[0.01])
    tables["complexity"].loc[0, ["iterations", "gradients"]] = 1e6, 3e6
    tables["complexity"]["compiled"] = [Compiled.NOT_PURE, Compiled.YES, "", ""]
    figures = draw(fail(fail(tables, "odd", "unsupported"), "lost", "diverged"))
    ranking, seconds = figures["ranking"], figures["seconds"]
    ends = [
        marks(ranking, color=assign_styles(["slow", "mld"])[s].tint(0.3))[1]
        for s in ("mld", "slow")
    ]
    assert ends == pytest.approx(places(ranking, "10⁵") + places(ranking, "10⁶"))
    assert "box TV ≤ 0.01, dimension 10 mld slow lost" in words(ranking)
    assert "100,000 1 million 3 million gradients diverged" in words(ranking)
    assert "unsupported: odd." in words(ranking)
    assert "100 µs" in words(seconds)
    assert len(places(seconds, "not compiled")) == 1
    assert "µs" not in words(ranking)


def test_styles_are_distinct_and_fixed_for_known_samplers():
    styles = assign_styles([*map(str, range(14)), *reversed(KNOWN)])
    assert len(set(styles.values())) == len(styles)
    assert styles["mld"] == assign_styles(["mld"])["mld"]


def test_a_study_of_one_point_gives_every_file_and_the_same_bytes_twice(tmp_path):
    write_tables(study(dims=[1], steps=[0.01], experiment="../x"), tmp_path)
    stems = figure_stems(["../x"])
    own = painters(Tables.read(tmp_path))
    for stem in stems:
        save_page(own, stem, tmp_path / "first")
    with matplotlib.rc_context(
        {"lines.markersize": 9, "axes.facecolor": "red", "savefig.bbox": "tight"}
    ):
        share_out(partial(save_page, own, figures=tmp_path / "second"), stems, 2)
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
