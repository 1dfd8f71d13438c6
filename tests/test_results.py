"""Stored results: loaded, drawn and compared. data/format-1 was written by version 0.1.0."""

import json
import os
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from test_report_tables import AWKWARD, study, write_tables

import mld
from mld.cli import main
from mld.report.files import OVERVIEWS
from mld.results.workers import share_out
from mld.study.tables import COLUMNS, KEYS

RELEASED = Path(__file__).with_name("data") / "format-1"
SHIPPED = Path(__file__).parents[1] / "results"
OLD_TABLES = ["curves", "bias", "complexity", "ranking", "rates"]


def stored(tables, folder):
    write_tables(tables, folder)
    box = {"target": {"kind": "gone.py:Target"}, "samplers": [{"kind": "gone.py:Sampler"}]}
    given = {"name": "mine", "experiments": {"box": box}}
    rows = {name: len(table) for name, table in tables.items()}
    record = {"format": 2, "seed": 0, "versions": {}, "study": given, "rows": rows}
    (folder / "study.json").write_text(json.dumps(record))
    return folder


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "results" / "copy")


@pytest.fixture(scope="module")
def results():
    return mld.load(RELEASED)


@pytest.fixture
def ax():
    figure = Figure(figsize=(3.3, 2.6), layout="constrained")
    FigureCanvasAgg(figure)
    return figure.subplots()


def drawn(ax, role):
    return [line for line in ax.lines if line.get_gid() == role]


def test_format_1_loads_whole_and_gains_its_laws(results):
    for name in OLD_TABLES:
        table, written = getattr(results, name), pd.read_csv(RELEASED / f"{name}.csv")
        assert set(table) == {*KEYS, *COLUMNS[name]}
        pd.testing.assert_frame_equal(
            table[written.columns].replace("", np.nan), written, check_dtype=False
        )
    law, rates = results.laws.iloc[0], results.rates
    assert (law.p, law.a) == pytest.approx(list(rates.exponent[1:3]))
    assert law.prediction == "holds"


def test_plot_draws_format_1_beside_its_folder(released, tmp_path):
    assert main(["plot", str(released)]) == 0
    assert len(list((tmp_path / "figures" / "copy").iterdir())) == 2 * (len(OVERVIEWS) + 2 * 4)
    assert (released / "report.html").read_text(encoding="utf-8").count("<img") == 1 + 8
    assert all((released / f.name).read_bytes() == f.read_bytes() for f in RELEASED.iterdir())


def test_plot_needs_no_plug_in_and_says_what_it_lacks(tmp_path, capsys):
    folder = stored(study(), tmp_path / "mine")
    (folder / "curves.csv").unlink()
    before = sorted(folder.iterdir())
    assert main(["plot", str(folder), "--out", str(tmp_path / "out")]) == 0
    assert "0 kept as they were, and 1 not drawn" in capsys.readouterr().out
    assert len(list((tmp_path / "out").glob("*.png"))) == len(OVERVIEWS) + 3
    assert (tmp_path / "out" / "report.html").exists()
    assert sorted(folder.iterdir()) == before
    with pytest.raises(ValueError, match=r"no curves\.csv.*: mld run STUDY"):
        mld.load(folder).plot("distance")


def test_plot_without_curves_keeps_the_distance_figures_and_their_page(tmp_path, capsys):
    folder, figures = stored(study(), tmp_path / "results/mine"), tmp_path / "figures/mine"
    mld.load(folder).draw(figures, ["box.distance"])
    before = {path: path.read_bytes() for path in figures.iterdir()}
    (folder / "curves.csv").unlink()
    assert main(["plot", str(folder)]) == 0
    assert "1 kept as they were, and 0 not drawn" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in before} == before
    assert b64encode(before[figures / "box.distance.png"]) in (folder / "report.html").read_bytes()


def test_a_workers_error_or_death_is_reported():
    with pytest.raises(ValueError, match="'x'"):
        share_out(int, ["1", "x"], 2)
    with pytest.raises(OSError, match="killed"):
        share_out(os._exit, [1, 1], 2)


@pytest.mark.skipif(not (SHIPPED.parent / ".git").exists(), reason="not a checkout")
def test_committed_results_and_figures_take_under_15_megabytes():
    command = ["git", "ls-files", "-z", "results", "figures"]
    names = subprocess.check_output(command, cwd=SHIPPED.parent, text=True).split("\0")[:-1]
    assert 1e6 < sum((SHIPPED.parent / name).stat().st_size for name in names) < 15e6


@pytest.mark.parametrize("name", ["default", "samplers", "papers", "topics"])
def test_the_shipped_studies_load_and_name_their_figures(name):
    results = mld.load(SHIPPED / name)
    committed = {path.stem for path in (SHIPPED.with_name("figures") / name).glob("*.png")}
    assert committed <= set(results.stems())
    assert {path.stem for path in results.folder.glob("*.csv")} <= set(results.tables)


def test_a_formula_is_text_among_the_laws_and_a_number_in_a_papers_table():
    assert mld.load(SHIPPED / "papers").tables["cube"].formula.between(0, 1).all()
    assert "" in set(mld.load(SHIPPED / "bodies").laws.formula)


DAMAGE = {
    "empty": lambda lines: [],
    "header": lambda lines: lines[:1],
    "mid-line": lambda lines: [*lines[:-1], lines[-1][:-2]],
    "half": lambda lines: lines[: len(lines) // 2],
    "semicolons": lambda lines: [line.replace(",", ";") for line in lines],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_table_is_refused_by_name(released, tmp_path, damage):
    for folder, names in ((released, OLD_TABLES), (stored(study(), tmp_path / "new"), COLUMNS)):
        for path in (folder / f"{name}.csv" for name in names):
            whole = path.read_text(encoding="utf-8")
            if damage == "header" and path.stem == "sweeps":  # with no sweep, that is all it has
                continue
            path.write_text("".join(DAMAGE[damage](whole.splitlines(True))), encoding="utf-8")
            with pytest.raises(ValueError, match=path.name):
                mld.load(folder)
            path.write_text(whole, encoding="utf-8")


def test_tables_saved_on_windows_read_the_same(released, results):
    for path in released.glob("*.csv"):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    for name, table in mld.load(released).tables.items():
        pd.testing.assert_frame_equal(table, results.tables[name])


def test_a_table_that_went_through_a_spreadsheet_is_read_or_named(released, results):
    path = released / "complexity.csv"
    table = pd.read_csv(path)
    table.assign(mine="x", dim=table.dim * 1.0).iloc[:, ::-1].to_csv(path, index=False)
    pd.testing.assert_frame_equal(mld.load(released).complexity, results.complexity)
    for column, value in (("epsilon", np.nan), ("sampler", "MLD")):
        table.assign(**{column: table[column].mask(table.index == 0, value)}).to_csv(path)
        with pytest.raises(ValueError, match=path.name):
            mld.load(released)


def test_a_panel_has_the_chosen_samplers_fits_and_styles(results, ax):
    styles = {"projected": {"c": "red", "marker": "x", "lw": 3, "label": "theirs"}}
    chosen = {"experiment": "box", "samplers": ["projected", "mld"], "accuracies": 0.02}
    assert results.plot("cost-dim", ax=ax, styles=styles, **chosen) is ax
    costs = results.complexity.query("experiment == 'box' and epsilon == 0.02")
    for sampler, points, fit in zip(
        chosen["samplers"], drawn(ax, "fitted"), drawn(ax, "fit"), strict=True
    ):
        own = costs[costs.sampler == sampler]
        assert points.get_xydata().tolist() == own[["dim", "iterations"]].to_numpy().tolist()
        assert fit.get_ydata()[-1] == pytest.approx(own.iterations.iloc[-1], rel=0.1)
    fit = drawn(ax, "fit")[0]
    assert (fit.get_color(), fit.get_marker(), fit.get_linewidth()) == ((1, 0, 0), "x", 3)
    assert [text.get_text().split(":")[0] for text in ax.get_legend().texts] == ["theirs", "mld"]
    ax.clear()
    results.plot("cost-accuracy", experiment="box", dims=[1, 4, 16], fits=False, ax=ax)
    assert (len(drawn(ax, "value")), drawn(ax, "fit")) == (6, [])
    assert ax.get_legend().texts[-1].get_text() == "ula: unsupported"


@pytest.mark.parametrize("kind", ["distance", "bias", "cost-accuracy", "cost-dim"])
def test_a_panel_fits_a_column_in_the_users_settings(results, ax, kind):
    with matplotlib.rc_context({"lines.linewidth": 2.5, "legend.fontsize": 6.5}):
        before = dict(matplotlib.rcParams)
        results.plot(kind, experiment="box", samplers=["mld", "projected"], ax=ax)
        ax.figure.canvas.draw()
        assert dict(matplotlib.rcParams) == before
    assert drawn(ax, "value" if kind == "distance" else "fit")[0].get_linewidth() == 2.5
    assert ax.get_legend().texts[0].get_fontsize() == 6.5
    for part in (ax.get_legend(), ax.xaxis.label, ax.yaxis.label):
        assert all(ax.figure.bbox.contains(*xy) for xy in part.get_window_extent().corners())
    assert ax.bbox.width > 0.65 * ax.figure.bbox.width


@pytest.mark.parametrize("kind", ["distance", "bias", "cost-accuracy", "cost-dim"])
@pytest.mark.parametrize("experiment", ["box", "simplex"])
def test_a_panels_legend_covers_no_line(results, ax, kind, experiment):
    results.plot(kind, experiment=experiment, ax=ax).figure.canvas.draw()
    legend = ax.get_legend().get_window_extent()
    for line in ax.lines:
        path = line.get_path().transformed(line.get_transform())
        assert len(path) < 2 or not path.intersects_bbox(legend, filled=False)


def test_a_long_legend_goes_below_the_axes_and_their_label(tmp_path):
    ax = mld.load(stored(study([30 * letter for letter in "abcdefghij"]), tmp_path)).plot(
        "distance"
    )
    ax.figure.canvas.draw()
    legend = ax.get_legend().get_window_extent()
    assert 0 <= legend.y0 < legend.y1 <= ax.xaxis.label.get_window_extent().y0
    assert ax.bbox.height > 1.9 * ax.figure.dpi
    plt.close(ax.figure)


def test_a_second_panel_keeps_the_first_in_view(results, ax):
    for sampler in ("projected", "mld"):
        results.plot("cost-dim", experiment="box", samplers=sampler, ax=ax)
    low, high = ax.get_ylim()
    assert all(low < y < high for line in drawn(ax, "fitted") for y in line.get_ydata())
    assert len(ax.get_legend().texts) == 2


def test_relative_w2_is_labelled_in_format_1(results, ax):
    assert "Cov" in results.plot("cost-accuracy", experiment="simplex", ax=ax).get_ylabel()


def test_awkward_labels_are_all_in_the_legend(tmp_path, ax):
    mld.load(stored(study(AWKWARD[:4]), tmp_path)).plot("cost-dim", ax=ax, fits=False)
    ax.figure.canvas.draw()
    labels = [text.get_text().replace("\\$", "$").strip() for text in ax.get_legend().texts]
    assert labels == list(AWKWARD[:4])


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("cost_dim", {}, "Did you mean 'cost-dim'"),
        ("bias", {"experiment": None}, "one of box, simplex"),
        ("bias", {"samplers": ["mdl"]}, "unknown sampler 'mdl'"),
        ("bias", {"samplers": []}, "nothing was chosen"),
        ("bias", {"samplers": "ula"}, "nothing to draw: unsupported"),
        ("bias", {"metric": "kl"}, "Valid: tv"),
        ("bias", {"dims": 3}, "Valid: 1, 4, 16"),
        ("bias", {"accuracies": 0.01}, "no epsilon to choose"),
        ("bias", {"styles": {"mld": {"colour": "red"}}}, "styles: .*colour"),
        ("distance", {"dims": [1, 4]}, "shows one dim"),
    ],
)
def test_a_wrong_choice_is_named_and_draws_nothing(results, ax, kind, options, message):
    with pytest.raises(ValueError, match=message):
        results.plot(kind, ax=ax, **{"experiment": "box"} | options)
    assert not ax.lines


def test_compare_lists_what_differs_beyond_its_interval(tmp_path, capsys):
    def version(name, samplers, change):
        tables = study(samplers)
        change(tables["complexity"], tables["rates"])
        costs = tables["complexity"]
        costs["low"], costs["high"] = 0.9 * costs.iterations, 1.1 * costs.iterations
        return stored(tables, tmp_path / name)

    def change(costs, rates):
        costs.loc[:2, "iterations"] *= [1.2, 1.3, 0.5]
        costs.loc[3, ["iterations", "status"]] = np.nan, "not_reached"
        rates.loc[1, ["exponent", "low", "high"]] = 1.85, 1.79, 1.9
        rates.loc[2, ["exponent", "low", "high"]] = 1.6, 1.5, 1.69

    before, after = version("a", ["mld"], lambda *_: None), version("b", ["mld", "new"], change)
    found = mld.compare(before, mld.load(after))
    assert list(found.exponents.quantity) == ["iterations_vs_dim"]
    assert list(found.costs.after / found.costs.before)[:2] == pytest.approx([1.3, 0.5])
    assert list(found.costs.after_status) == ["ok", "ok", "not_reached"]
    assert main(["compare", str(before), str(after)]) == 0
    text = capsys.readouterr().out
    assert "1.75 (1.70, 1.80) 1.60 (1.50, 1.69)" in text
    assert "2 of the 5 costs" in text
    assert "all of new on box" in text


def test_compare_finds_nothing_in_a_copy_and_refuses_strangers(released, tmp_path):
    same = mld.compare(RELEASED, released)
    assert same.exponents.empty
    assert same.costs.empty
    assert "sampled costs with no interval" in repr(same)
    with pytest.raises(ValueError, match="share no experiment"):
        mld.compare(RELEASED, stored(study(["other"]), tmp_path / "other"))
