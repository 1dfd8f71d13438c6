"""Files of draws as other tools save them."""

import gzip
import json
import warnings

import emcee
import numpy as np
import pandas as pd
import pytest

import mld
from mld.cli import main
from mld.draws import chains, text
from mld.draws.files import as_draws, read_draws

X = np.random.default_rng(0).dirichlet([2, 2, 2], 300)
TABLE = pd.DataFrame(X, columns=["a", "b", "c"])
PLAIN = TABLE.to_csv(index=False)


def stan():
    sampler = pd.DataFrame({"lp__": -X[:, 0], "accept_stat__": 0.9, "treedepth__": 3})
    head, rest = pd.concat([sampler, TABLE], axis=1).to_csv(index=False).split("\n", 1)
    return (
        f"# model = x\n#   seed = 1, id = 2\n{head}\n# Adaptation terminated\n{rest}# \n# Total\n"
    )


FORMS = {
    "plain": PLAIN,
    "no header": TABLE.to_csv(index=False, header=False),
    "index": TABLE.to_csv(),
    "index, no header": TABLE.to_csv(header=False),
    "numbered columns": pd.DataFrame(X).to_csv(index=False),
    "numbered columns and index": pd.DataFrame(X).to_csv(),
    "thinned index": TABLE.set_axis(range(5, 3005, 10)).to_csv(header=False),
    "R write.csv": TABLE.set_axis(list(map(str, range(1, 301)))).to_csv(quoting=2),
    "R write.table": TABLE.to_csv(sep=" ", index_label=False),
    "R write.csv2": TABLE.to_csv(sep=";", decimal=","),
    "posterior": TABLE.assign(**{".chain": 1, ".iteration": range(300)}).to_csv(index=False),
    "Stan": stan(),
    "spreadsheet": "\ufeffsep=;\r\n"
    + TABLE.to_csv(sep=";", decimal=",", index=False, lineterminator=";;\r\n")
    + ";;;;\r\n",
    "quoted decimal commas": TABLE.to_csv(decimal=",", index=False),
    "tabs": TABLE.to_csv(sep="\t", index=False),
    "spaces after commas": PLAIN.replace(",", ", "),
    "numpy, with lp": "# a b c lp\n" + "".join(f"{a} {b} {c} -1.5\n" for a, b, c in X),
    "names, then a note": "# a b c lp\n# made today\n"
    + TABLE.assign(lp=0.5).to_csv(index=False, header=False),
    "prose above": "# first draw below\n" + PLAIN[6:],
    "index as floats": "".join(f"{k:.18e} {a} {b} {c}\n" for k, (a, b, c) in enumerate(X)),
    "shuffled index": TABLE.set_axis(np.arange(300) * 7 % 300).to_csv(),
    "restarted index": TABLE.set_axis([*range(200), *range(100)]).to_csv(),
    "named chains": TABLE.assign(chain=["one"] * 200 + ["two"] * 100).to_csv(index=False),
    "shuffled rows": TABLE.assign(chain=0, draw=range(300))[::-1].to_csv(index=False),
    "alphabetical": TABLE.set_axis(["p[1]", "p[2]", "p[10]"], axis=1).sort_index(axis=1).to_csv(),
    "equal weights": TABLE.assign(weight=1 / 300).to_csv(index=False),
    "aligned": TABLE.to_string(float_format="{:.17g}".format),
    "numpy": "# a b c\n" + "\n".join(" ".join(f"{v:.18e}" for v in row) for row in X),
}


@pytest.mark.parametrize("form", FORMS)
def test_csv_forms_give_the_same_numbers(tmp_path, monkeypatch, form):
    monkeypatch.setattr(text, "_BATCH", 2000)
    (tmp_path / "x.csv").write_bytes(FORMS[form].encode())
    np.testing.assert_allclose(read_draws(tmp_path / "x.csv").rows, X, rtol=1e-13)


def broken(line, text):
    lines = PLAIN.splitlines()
    return "\n".join([*lines[: line - 1], text, *lines[line:]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "fewer than two rows"),
        (broken(250, "0.1,0.2"), "line 250 does not have 3 cells"),
        (broken(250, "0.1,,0.2"), "line 250 has a missing value"),
        (broken(250, "0.1,#DIV/0!,0.2"), "line 250, column b: '#DIV/0!' is not a number"),
        (broken(250, "#N/A,0.1,0.2"), "line 250 has a missing value"),
        (broken(250, "a,b,c"), "line 250, column a: 'a' is not a number"),
        ("My draws\n" + PLAIN, "first line has 1 cells"),
        ("0,25\n0,5\n0,125\n", "commas may be decimal marks"),
        ("1.000,5;2,5\n3,5;4,5\n1.200,5;2,5\n", "both points and commas"),
        (PLAIN[: PLAIN.rindex(",") + 4], "line 301 seems cut short"),
        (TABLE.assign(weight=X[:, 0]).to_csv(), "'weight' holds weights"),
        (TABLE.assign(**{".log_weight": -X[:, 0]}).to_csv(), "'.log_weight' holds weights"),
        (TABLE.assign(n=(9 * X[:, 0]).astype(int) + 1).to_csv(), "'n' holds whole numbers"),
        (TABLE.melt().to_csv(), "'variable' suggests that coordinates are stacked"),
        (PLAIN.replace("a,b,c", "a,b,a"), "two columns are called 'a'"),
    ],
)
def test_bad_csv_names_its_cause(tmp_path, text, message):
    (tmp_path / "x.csv").write_text(text)
    with pytest.raises(ValueError, match=r"x\.csv") as error:
        read_draws(tmp_path / "x.csv")
    assert message in str(error.value)


def test_binary_formats(tmp_path):
    np.save(tmp_path / "x.npy", X.reshape(4, 75, 3))
    np.savez(tmp_path / "x.npz", x=X, logp=X[:, 0])
    TABLE.assign(chain=0).to_parquet(tmp_path / "x.parquet")
    (tmp_path / "x.npy.gz").write_bytes(gzip.compress((tmp_path / "x.npy").read_bytes()))
    for name, columns in (("x.npy", ()), ("x.npy.gz", ()), ("x.npz", ["x"]), ("x.parquet", ())):
        np.testing.assert_array_equal(read_draws(tmp_path / name, columns).rows, X)
    with pytest.raises(ValueError, match="choose one of its arrays"):
        read_draws(tmp_path / "x.npz")
    np.save(tmp_path / "pickled.npy", np.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle"):
        read_draws(tmp_path / "pickled.npy")


def score(capsys, path, target, *more):
    code = main(["score", str(path), "--target", target, "--json", *more])
    out, err = capsys.readouterr()
    return json.loads(out) if code == 0 else err


def test_score_finds_the_dimension_and_the_distance(tmp_path, capsys):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).dirichlet([2, 2, 2], 20_000))
    right = score(capsys, tmp_path / "x.npy", "{kind: dirichlet, alpha: 2}")
    assert (right["dim"], right["independent_draws"], right["tv"]["status"]) == (
        2,
        20_000,
        "at_floor",
    )
    wrong = score(capsys, tmp_path / "x.npy", "{kind: dirichlet, alpha: [1, 1, 1]}")
    assert wrong["kl"]["value"] == pytest.approx(np.log(60) - 3 * 77 / 60, abs=0.03)
    assert score(capsys, tmp_path / "x.npy", "uniform_ball")["dim"] == 3


@pytest.mark.parametrize(
    ("table", "target", "message"),
    [
        (TABLE[["a", "b"]], "{kind: dirichlet, alpha: 2}", "do not sum to 1"),
        (TABLE.assign(logp=-X[:, 0]), "{kind: dirichlet, alpha: 2}", "columns: a, b, c, logp"),
        (TABLE, "{kind: gaussian, dim: 2}", "shape (draws, 2)"),
        (TABLE, "gausian", "Did you mean 'gaussian'?"),
        (TABLE[:50], "gaussian", "at least 128 draws"),
    ],
)
def test_score_refuses_what_it_would_misread(tmp_path, capsys, table, target, message):
    table.to_csv(tmp_path / "x.csv")
    assert message in score(capsys, tmp_path / "x.csv", target)


def test_score_reports_draws_that_are_not_finite(tmp_path, capsys):
    (tmp_path / "x.csv").write_text(broken(9, "nan,0.5,inf"))
    result = score(capsys, tmp_path / "x.csv", "gaussian")["w2"]
    assert (result["status"], result["diverged"], result["value"]) == ("diverged", 1, None)


DIRICHLET = "{kind: dirichlet, alpha: 2}"


def statuses(result):
    return {result[metric]["status"] for metric in ("w2", "tv", "kl")}


@pytest.mark.parametrize(
    ("settings", "marker"),
    [
        ("# num_warmup = 50\n# save_warmup = true\n", "# Adaptation terminated\n"),
        ("# num_warmup = 99\n# save_warmup = 1\n# thin = 2\n", ""),
    ],
)
def test_stan_files_are_chains_without_their_warm_up(tmp_path, capsys, settings, marker):
    for chain in (1, 2):
        p = np.random.default_rng(chain).dirichlet([2] * 11, 450)
        p[:50] = 1 / 11
        table = pd.DataFrame(p, columns=[f"p.{k + 1}" for k in range(11)]).assign(
            lp__=0.5, pi=3.1, weight=0.3
        )
        head, *rows = table.to_csv(index=False, float_format="%.6g").splitlines(keepends=True)
        whole = "".join([settings, head, *rows[:50], marker, *rows[50:]])
        (tmp_path / f"{chain}.csv.gz").write_bytes(gzip.compress(whole.encode()))
    one, two = (str(tmp_path / f"{chain}.csv.gz") for chain in (1, 2))
    assert main(["score", one, two, one, "--columns", "p", "--target", DIRICHLET, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["draws"], result["independent_draws"], result["warm_up"]) == (1200, 800, 150)
    assert (result["skipped"], result["resolution"]) == (
        ["lp__", "pi", "weight"],
        "6 significant digits",
    )
    assert statuses(result) == {"at_floor"}
    assert main(["score", one, "--columns", "p", "--target", DIRICHLET]) == 0
    assert "skipped: lp__, pi" in capsys.readouterr().out
    (tmp_path / "other.csv").write_text(PLAIN)
    with pytest.raises(ValueError, match=r"not those of .*other\.csv"):
        as_draws([one, tmp_path / "other.csv"])


def test_whole_weights_repeat_their_rows(tmp_path):
    visits = np.arange(300) % 4
    TABLE.assign(weight=visits).to_csv(tmp_path / "x.csv")
    for columns in ((), ["a", "b", "c"]):
        draws = read_draws(tmp_path / "x.csv", columns)
        np.testing.assert_allclose(draws.rows, np.repeat(X, visits, axis=0), rtol=1e-13)
        assert (draws.weights, draws.skipped) == ("weight", ("#1",))


@pytest.mark.parametrize(
    ("labels", "more"),
    [
        ({"iteration": np.tile(range(300), 3)}, []),
        ({"chain": 1, "draw": np.repeat(range(300), 3)}, []),
        ({"j": np.tile(range(3), 300)}, []),
        ({"which": np.repeat(["a", "b", "c"], 300)}, ["--columns", "value"]),
    ],
)
def test_stacked_coordinates_are_refused(tmp_path, capsys, labels, more):
    pd.DataFrame(labels | {"value": X.ravel()}).to_csv(tmp_path / "x.csv", index=False)
    for target in ("gaussian", "{kind: gaussian, dim: 3}"):
        assert "stacked" in score(capsys, tmp_path / "x.csv", target, *more)


def test_chains_of_one_coordinate_are_not_stacked_coordinates(tmp_path, capsys):
    x = np.random.default_rng(0).standard_normal(900)
    table = pd.DataFrame({"chain": np.repeat(range(3), 300), "draw": [*range(300)] * 3, "x": x})
    table.to_parquet(tmp_path / "x.parquet")
    assert statuses(score(capsys, tmp_path / "x.parquet", "gaussian")) == {"at_floor"}


def test_a_cut_that_leaves_the_domain_is_not_the_samplers(tmp_path, capsys):
    (tmp_path / "x.csv").write_text("0.25,0.25,0.5\n" + PLAIN[6:] + "0.1234,0.1111,0.76")
    assert "cut short" in score(capsys, tmp_path / "x.csv", DIRICHLET)


def test_a_transposed_array_gets_a_hint(tmp_path, capsys):
    np.save(tmp_path / "x.npy", X.T)
    for target in ("gaussian", "{kind: gaussian, dim: 3}"):
        assert "transpose" in score(capsys, tmp_path / "x.npy", target).lower()


@pytest.mark.parametrize(
    "name", ["x.csv", "x.csv.gz", "x.npy", "x.npz", "x.parquet", "x.nc", "x.h5"]
)
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(PLAIN.encode())[:200])
    with pytest.raises(ValueError, match=name) as error:
        read_draws(tmp_path / name)
    assert "codec" not in str(error.value)


def test_the_limit_is_seen_from_the_start_of_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(chains, "MOST_VALUES", 20_000)
    (tmp_path / "x.csv").write_text(PLAIN + PLAIN[6:] * 200 + "never read")
    with (tmp_path / "x.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12, 3)}
        np.lib.format.write_array_header_1_0(file, header)
    TABLE.assign(weight=[10**12, *[1] * 299]).to_csv(tmp_path / "weights.csv")
    for name in ("x.csv", "x.npy", "weights.csv"):
        with pytest.raises(ValueError, match="past the limit of 20,000"):
            read_draws(tmp_path / name)


@pytest.mark.parametrize("target", [mld.UniformBox(2), mld.Dirichlet([1.0] * 3)], ids=repr)
def test_emcee_through_arrays_hdf5_and_arviz(tmp_path, target):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import arviz

    def points(free):
        rest = 1 - free.sum(axis=-1, keepdims=True)
        return np.concatenate([free, rest], axis=-1)[..., : target.coordinates]

    def log_density(free):
        return np.where(target.domain.margin(points(free).T) > 0, 0, -np.inf)

    sampler = emcee.EnsembleSampler(128, 2, log_density, vectorize=True)
    sampler.random_state = np.random.RandomState(0).get_state()
    start = np.random.default_rng(0).uniform(0.2, 0.3, (128, 2))
    sampler.run_mcmc(start, 1000)
    x = points(sampler.get_chain(discard=300))
    scores = mld.score(x, target)
    assert {score.status for score in scores.values()} == {"at_floor"}
    worth = x[..., 0].size / emcee.autocorr.integrated_time(x, tol=0).max()
    assert worth / 4 < scores["tv"].independent_draws < worth
    assert mld.distance(points(0.8 * x[..., :2]), target, "tv").status == "ok"

    dataset = arviz.convert_to_dataset({"p": x.swapaxes(0, 1), "other": x[..., 0].T})
    trace = arviz.InferenceData(posterior=dataset)
    trace.to_netcdf(tmp_path / "x.nc")
    for given in (trace, tmp_path / "x.nc", dataset, dataset.p, arviz.extract(trace)):
        draws = as_draws(given, "p")
        np.testing.assert_array_equal(draws.rows, np.vstack(x.swapaxes(0, 1)))
        np.testing.assert_array_equal(draws.chain, np.repeat(range(128), 700))
    found = mld.distance(trace, target, "tv", columns="p")
    assert (found.status, found.skipped) == ("at_floor", ("other",))

    backend = emcee.backends.HDFBackend(tmp_path / "x.h5")
    sampler = emcee.EnsembleSampler(128, 2, log_density, vectorize=True, backend=backend)
    list(zip(range(3), sampler.sample(start, iterations=10), strict=False))  # stopped early
    np.testing.assert_array_equal(read_draws(tmp_path / "x.h5").rows, sampler.get_chain(flat=True))
