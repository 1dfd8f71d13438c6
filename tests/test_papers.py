"""The study `papers`: its measurements, its findings and its rules."""

import subprocess
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg

from mld.engines.chains import Chains
from mld.engines.noise import Noise
from mld.report.chapter import Agreement
from mld.report.figures.page import SETTINGS
from mld.samplers import make_sampler
from mld.sections import chapters, papers
from mld.sections.papers import Papers, mixing, moments, sparse
from mld.sections.papers.moments import MomentsRun
from mld.streams import generator, stream
from mld.targets import Dirichlet, TruncatedGaussian, lasso

ROOT = Path(__file__).parents[1]
SHIPPED = yaml.safe_load((ROOT / "workflow/studies/papers.yaml").read_bytes())["papers"]
SHORT_RUNS = [{"dim": 2, "iterations": 30_000, "repeats": 100}]
SHORT_RUNS += [{"dim": dim, "iterations": 100, "repeats": 4} for dim in (10, 100)]
SMALL = SHIPPED | {
    "moments": SHIPPED["moments"] | {"exact_draws": 2000, "runs": SHORT_RUNS},
    "lasso": SHIPPED["lasso"] | {"runs": [1], "iterations": 100, "repeats": 4},
    "sparse": SHIPPED["sparse"] | {"iterations": 200, "search_chains": 200, "chains": 500},
    "cube": SHIPPED["cube"] | {"step_sizes": [0.005, 0.0005]},
    "mixing": {"dims": [3, 4, 5, 6], "powers": [1.5], "chains": 400},
}


@pytest.fixture(scope="module")
def tables():
    pieces = [task.measure(*task.arguments) for task in papers.tasks(Papers(**SMALL), seed=0)]
    return {
        part: pd.concat([piece[part] for piece in pieces if part in piece], ignore_index=True)
        for part in SMALL
    }


def subject(part):
    [found] = papers.subjects({part: SMALL[part]})
    return found


def account(part, table):
    return subject(part).describe(table)


def test_quadrature_gives_the_truth_of_table_5(tables):
    truth = tables["moments"].query("dim == 2").truth
    assert list((1000 * truth).astype(int)) == [790, 488, 326, 17, 80]


def test_myula_samples_the_smoothed_target_and_not_the_true_one(tables):
    rows = tables["moments"].query("dim == 2").set_index("quantity")
    # A short run's variances are low by the variance of its means: 0.01 in coordinate 1.
    assert ((rows.ours - rows.smoothed).abs() < 4 * rows.error + 0.03 * rows.smoothed).all()
    last = rows.loc["variance 2"]
    assert last.ours - last.truth > 20 * last.error


def test_time_averages_drop_the_first_tenth():
    sampler = make_sampler("myula", moments.brosse_target(2), 0.001)
    x, noise = np.zeros((2, 3)), Noise(stream(5, "papers", "moments", 2))
    path = []
    for _ in range(700):
        x = sampler.step(x, noise)
        path.append(x[:, 1])
    kept = np.transpose(path[70:])
    found = moments.time_averages(sampler, MomentsRun(dim=2, iterations=700, repeats=3), 5)
    assert found["mean 2"][1] == pytest.approx(kept[1].mean())
    assert found["covariance"][1] == pytest.approx(np.cov(kept, bias=True)[0, 1])


def test_a_disagreement_is_stated_only_if_there_is_one(tables):
    short = account("moments", tables["moments"])
    assert short.agreement is Agreement.UNDECIDED
    assert "a shortened run" in short.findings[0]
    table = tables["moments"].assign(iterations=10**6)
    long = account("moments", table)
    assert long.agreement is Agreement.DISAGREES
    assert any(finding.startswith("For variance 2 they print") for finding in long.findings)
    assert account("moments", table.assign(ours=table.theirs)).agreement is Agreement.AGREES
    bounds = tables["bounds"]
    assert account("bounds", bounds).agreement is Agreement.AGREES
    assert account("bounds", bounds.assign(bound=bounds.bound / 2)).agreement is Agreement.DISAGREES


def test_other_settings_are_not_compared_with_the_paper():
    runs = [{"dim": 2, "iterations": 10, "repeats": 2}]
    table = Papers(moments=SMALL["moments"] | {"smoothing": 0.01, "runs": runs}).moments.measure(0)[
        "moments"
    ]
    assert table.theirs.isna().all()
    assert account("moments", table.assign(iterations=10**6)).agreement is Agreement.UNDECIDED


@pytest.mark.parametrize("coordinate", [0, 7])
def test_exact_draws_score_the_floor(coordinate):
    target, random = Dirichlet(0.1, SHIPPED["sparse"]["counts"]), generator(0, "test")
    shares = sparse.bin_shares(target.draw(50_000, random), target, coordinate, 20)
    score = sparse.binned_tv(shares, 50_000, random)
    assert score["floor"] == pytest.approx((19 / (2 * np.pi * 50_000)) ** 0.5, rel=0.05)
    assert score["value"] == pytest.approx(score["floor"], rel=0.5)


def test_binned_tv_finds_a_known_distance():
    """The densities 2x and 1 cross at a bin's edge, so binning loses nothing of their TV, ¼."""
    random = generator(0, "test")
    clouds = (Dirichlet([2, 1]).draw(10_000, random) for _ in range(200))
    shares = (sparse.bin_shares(x, Dirichlet([1, 1]), 0, 20) for x in clouds)
    scores = pd.DataFrame(sparse.binned_tv(each, 10_000, random) for each in shares)
    assert scores.value.mean() == pytest.approx(0.25, abs=0.001)
    assert 0.9 < ((scores.low < 0.25) & (scores.high > 0.25)).mean() < 0.99


def test_every_sampler_gets_the_same_search_and_reruns_its_best(tables):
    for _, rows in tables["sparse"].groupby("sampler"):
        search, best = (rows[rows.stage == stage] for stage in ("search", "best"))
        assert (search.step_size.nunique(), *set(search.iteration)) == (12, 200)
        means = search.groupby("step_size").value.mean()
        chosen = means.index.isin(best.step_size)
        assert chosen.sum() == 3
        assert means[chosen].max() <= means[~chosen].min()


def test_a_diverged_step_is_a_row_and_ranks_last():
    runs = [{"label": "wild", "sampler": "sgrld", "largest_step": 1024}]
    table = Papers(sparse=SMALL["sparse"] | {"runs": runs}).sparse.measure(0)["sparse"]
    wildest = table[table.step_size == 1024]
    assert set(zip(wildest.stage, wildest.status, strict=True)) == {("search", "diverged")}
    assert wildest.value.isna().all()


def test_the_lasso_names_the_package_of_its_data(monkeypatch):
    settings = Papers(lasso=SMALL["lasso"])
    assert [task.packages for task in papers.tasks(settings, 0)] == [["scikit-learn"]]
    monkeypatch.setitem(sys.modules, "sklearn.datasets", None)
    lasso._diabetes.cache_clear()
    with pytest.raises(ValueError, match="pip install"):
        list(papers.tasks(settings, 0))


def test_the_dual_is_convex_where_the_primal_is_not(tables):
    rows = tables["convexity"].query("target == 'Beta(0.5, 0.5)'")
    assert (np.diff(np.diff(rows.primal) / np.diff(rows.x)) < 0).all()
    assert (np.diff(rows.dual, 2) > 0).all()
    assert rows.dual.to_numpy() == pytest.approx(np.log(np.cosh(rows.y / 2)), abs=1e-5)
    assert [row[1:3] for row in account("convexity", tables["convexity"]).table.rows] == [
        ["not convex", "convex"],
        ["not convex", "convex"],
        ["convex", "convex"],
    ]


@pytest.mark.parametrize("kind", SHIPPED["boundary"]["samplers"])
def test_the_boundary_picture_agrees_with_chains(tables, kind):
    rows = tables["boundary"].query("sampler == @kind")
    target = TruncatedGaussian(1, mean=0.3, scale=0.5)
    [x] = Chains(make_sampler(kind, target, 0.01), target.default_start, 100_000, 0).advance(300)
    assert rows.on_wall.iloc[0] == pytest.approx(np.mean(x == 1), rel=0.08)
    assert rows.beyond_wall.iloc[0] == pytest.approx(np.mean(x > 1), rel=0.08)
    width = np.diff(rows.x).mean()
    edges = np.append(rows.x - width / 2, rows.x.max() + width / 2)
    shares = np.histogram(x[x != 1], edges)[0] / len(x)
    assert rows.density.to_numpy() * width == pytest.approx(shares, abs=0.0015)


@pytest.mark.parametrize("part", SHIPPED)
def test_no_text_overlaps_or_is_clipped(tables, part):
    with matplotlib.style.context(["default", SETTINGS]):
        figure = subject(part).draw(tables[part]).figure
        FigureCanvasAgg(figure).draw()
        boxes = [each.get_tightbbox() for each in (*figure.texts, *figure.axes)]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_sinkhorn_cost_of_a_shifted_cloud_grows_by_the_squared_shift():
    cloud = Dirichlet([4] * 5).draw(300, generator(0))
    shifted = cloud + np.array([[0.06], [-0.08], [0], [0], [0]])
    gap = mixing.sinkhorn_cost(shifted, cloud) - mixing.sinkhorn_cost(cloud, cloud)
    assert gap == pytest.approx(0.01, rel=0.02)


def test_the_mixing_time_is_where_a_known_curve_meets_the_threshold():
    cloud = Dirichlet([4] * 5).draw(200, generator(0))
    gliding = SimpleNamespace(advance=lambda k: cloud + np.eye(5, 1) * 0.3 * np.exp(-k / 50))
    found = mixing.mixing_time(gliding, cloud, mixing.sinkhorn_cost(cloud, cloud))
    assert found == pytest.approx(50 * np.log(3), abs=1.5)


def test_a_run_that_has_not_mixed_leaves_no_slope(tables):
    table = tables["mixing"]
    square = account("mixing", table.assign(iterations=3 * table.dim**2))
    assert "d^2.00" in square.verdict
    assert square.table.cells[0][-2].note in ("", "± 0.00")
    assert "no slope" in account("mixing", table.assign(iterations=[5, 9, 20, np.nan])).verdict


def test_a_job_is_keyed_by_its_own_settings_and_the_seed():
    def keys(seed=0, **changes):
        return {
            task.key: task.title for task in papers.tasks(Papers(**SMALL | changes), seed)
        }.items()

    assert {title.split()[-1] for _, title in keys() - keys(seed=1)} == {
        "moments",
        "sparse",
        "mixing",
        "lasso",
    }
    assert keys(moments=SMALL["moments"] | {"runs": SHORT_RUNS[:1]}) < keys()
    [(_, changed)] = keys(cube=SMALL["cube"] | {"smoothing": 0.02}) - keys()
    assert changed.endswith("cube")


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("moments", {"runs": SHORT_RUNS[:1] * 2}, "each dimension one run"),
        ("moments", {"step_size": 0.1}, "must not exceed smoothing"),
        ("sparse", {"coordinates": 12}, "from 1 to 11"),
        ("sparse", {"runs": SHIPPED["sparse"]["runs"] * 2}, "its own label"),
        ("sparse", {"runs": SHIPPED["sparse"]["runs"][2] | {"reference": 0}}, "only mld"),
        ("boundary", {"samplers": "mdl"}, "Did you mean 'mld'"),
        ("bounds", {"step_sizes": 0.2}, "diverges"),
        ("cube", {"step_sizes": 0.1}, "must not exceed smoothing"),
    ],
)
def test_bad_settings_are_refused(part, change, message):
    with pytest.raises(ValueError, match=message):
        Papers(**{part: SHIPPED[part] | change})


def test_the_rules_write_a_section_whose_files_exist(tmp_path):
    study = tmp_path / "mine.yaml"
    study.write_text(yaml.safe_dump({"papers": {"cube": SMALL["cube"]}}))
    command = [sys.executable, "-m", "snakemake", "-c1", "-d", tmp_path, "--configfile", study]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    [chapter] = chapters(tmp_path / "results/mine", yaml.safe_load(study.read_text()))
    [passage], [drawing] = chapter.passages, chapter.drawings
    gaps = pd.read_csv(*passage.files).query("step_size == 0.0005").gap
    assert f"{100 * gaps.abs().max():.1f}%" in passage.verdict
    assert passage.verdict in " ".join(done.stdout.split())
    assert (tmp_path / f"figures/mine/{drawing.stem}.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / f"figures/mine/{drawing.stem}.pdf").read_bytes().startswith(b"%PDF")
