"""Corpus files, the section `topics`, and the measurement of 1/√T."""

import gzip
import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import lda
import numpy as np
import pytest
from scipy import io, sparse, special, stats

from mld.sections import Study, chapters, topics
from mld.sections.topics import contest, horizon, schema
from mld.sections.topics.schema import PosteriorExperiment, Source
from mld.settings import at
from mld.streams import generator
from mld.study.schema import read_study
from mld.study.tables import read_table

ROOT = Path(__file__).parents[1]
COUNTS = [[2, 0, 1], [0, 0, 0], [0, 0, 12]]
BANNER = "%%MatrixMarket matrix coordinate integer general\n"


def read(folder, text, kind, **options):
    (folder / "corpus").write_bytes(text.encode())
    return contest.load(Source(path=folder / "corpus", format=kind, **options))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("ldac", "2 0:2 2:1\n0\n1 2:12\n"),
        ("ldac", "\ufeff2\t2:1  0:2 \r\n0\r\n\r\n2 2:5 2:7"),
        ("matrix_market", BANNER + "% note\n3 3 3\n1 1 2\n1 3 1\n3 3 12\n"),
        ("matrix_market", "\ufeff" + BANNER + "3 3 3\r\n1 1 2\r\n\r\n1 3 1\r\n3 3 12 "),
    ],
)
def test_counts_are_read(tmp_path, kind, text):
    assert read(tmp_path, text, kind).counts.toarray().tolist() == COUNTS


@pytest.mark.parametrize("matrix", [np.array(COUNTS), sparse.coo_array(np.array(COUNTS, float))])
def test_what_scipy_writes_is_read(tmp_path, matrix):
    io.mmwrite(tmp_path / "a.mtx", matrix)
    found = contest.load(Source(path=tmp_path / "a.mtx", format="matrix_market"))
    assert found.counts.toarray().tolist() == COUNTS


def test_text(tmp_path):
    found = read(tmp_path, "The café, CAFÉ\u2028tea\r\n\r\ntea cafe\u0301 once", "text")
    assert found.vocabulary == ["café", "tea"]
    assert found.counts.toarray().tolist() == [[2, 1], [0, 0], [1, 1]]


UCI = "3    \n3\n3\n1 1 2\n1 3 1\n3 3 12\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docword.a.txt", UCI),
        ("docword.a.txt.gz", UCI),
        ("a.uci", UCI),
        ("a.lda-c", "2 0:2.0 2:1.0\n0 \n1 2:1.2e+01\n"),
    ],
)
def test_uci_and_gensim_files_are_known_by_name(tmp_path, name, text):
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(text.encode()))
    source = schema.CorpusExperiment(corpus=str(tmp_path / name)).corpus
    assert contest.load(source).counts.toarray().tolist() == COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UCI, "format: uci"),
        (UCI.split("\n", 3)[3], "no sizes above"),
        (BANNER + "3 3 1\n1 1 2\n", "format: matrix_market"),
        ("2 0:2 2:1\n0\n", "format: ldac"),
        ("0 __unknown__ oak elm\n1 __unknown__ oak\n", "Mallet"),
        ("4\n1\telm\t2\n0\toak\t1\n", "gensim dictionary"),
        ("我们今天在学校里读书。\n" * 3, "no spaces between words"),
    ],
)
def test_what_is_not_prose_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text, "text")


def test_words_of_any_script_stay_whole(tmp_path):
    words = "हिन्दी தமிழ் বাংলা น้ำ كِتَاب שָׁלוֹם צה״ל می\u200cروم м'яч col·legi 水 学校 물".split()
    found = read(tmp_path, (", ".join(words) + "।\n") * 2, "text")
    assert found.vocabulary == sorted(unicodedata.normalize("NFC", word) for word in words)


@pytest.mark.parametrize(
    ("kind", "corpus", "words", "outcome"),
    [
        ("uci", UCI, "oak\nred fir\n2020\n", ["oak", "red fir", "2020"]),
        ("uci", UCI, "3\n2\tash\t2\n1\tred fir\t0\n0\toak\t1\n", ["oak", "red fir", "ash"]),
        ("ldac", "2 0:2 2:1\n", "a\nb\nc\nd\n", ["a", "b", "c", "d"]),
        ("ldac", "2 0:2 1:1\n", "word\na\nb\n", "has 3 words, and the corpus 2"),
        ("ldac", "2 1:2 2:1\n", "a\nb\n", "has 2 words, and the corpus 3"),
        ("uci", UCI, "a\nb\nc\nd\n", "has 4 words, and the corpus 3"),
        ("uci", UCI, "3\n3\tash\t2\n1\tfir\t0\n0\toak\t1\n", "not numbered 0, 1, 2"),
        ("uci", UCI, "ash,2\nfir,1\noak,0\n", "numbers beside the words"),
        ("uci", UCI, "a\n\nc\n", "line 2 has no word"),
        ("matrix_market", BANNER + "3 2 1\n1 1 2\n", "a\nb\nc\n", "transposed"),
        ("matrix_market", BANNER + "2 3 1\n1 1 2\n", "a\nb\n", "transposed"),
    ],
)
def test_a_vocabulary_fits_its_corpus(tmp_path, kind, corpus, words, outcome):
    (path := tmp_path / "words").write_text(words)
    if isinstance(outcome, list):
        assert read(tmp_path, corpus, kind, vocabulary=path).vocabulary == outcome
    else:
        with pytest.raises(ValueError, match=outcome):
            read(tmp_path, corpus, kind, vocabulary=path)


def test_reuters_is_read_as_lda_reads_it():
    found = contest.load(Source(format="reuters"))
    assert np.array_equal(found.counts.toarray(), lda.datasets.load_reuters())
    assert tuple(found.vocabulary) == lda.datasets.load_reuters_vocab()


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("ldac", "1 0:1\n2 0:1\n", "line 2: .* pairs, 1, not '2'"),
        ("ldac", "1 0:1\n\n1 0:1.5\n", "line 3: expected word:count"),
        ("ldac", "1 -1:1\n", "line 1"),
        ("uci", "2\n2\n2\n1 1 1\n2 2 0.5\n", "line 5"),
        ("uci", "2 2 1\n1 1 1\n", "lines 1 to 3"),
        ("matrix_market", BANNER + "2 2 1\n1 1 2.5\n", "line 3"),
        ("matrix_market", BANNER + "2 2 1\n1 1 1,000\n", "line 3"),
        ("matrix_market", BANNER + "2 2 1\n1 1 1 000\n", "line 3"),
        ("matrix_market", BANNER + "2 2 1\n1 1.5 2\n", "line 3"),
        ("matrix_market", BANNER + "%\n2 2 1\n1 1 -1\n", "line 4"),
        ("matrix_market", BANNER + "2 2 1\n3 1 1\n", "Line 3"),
        ("matrix_market", BANNER + "2 2 2\n1 1 1\n", "Truncated"),
        ("matrix_market", "1 1 1\n", "Line 1"),
    ],
)
def test_a_malformed_file_names_its_line(tmp_path, kind, text, message):
    with pytest.raises(ValueError, match=f"corpus: .*{message}"):
        read(tmp_path, text, kind)


@pytest.fixture
def study(tmp_path):
    """Writes a study of one small corpus, with further keys."""
    draw = generator(0)
    counts = draw.multinomial(40, draw.dirichlet([0.1] * 2, 60) @ draw.dirichlet([0.2] * 20, 2))
    (tmp_path / "a.ldac").write_text("\n".join(lda.utils.dtm2ldac(counts)))

    def write(name="a", others=None, **keys):
        own = {"corpus": "a.ldac", "topics": 2, "passes": 20, "seeds": 2, "samplers": "smld"} | keys
        (tmp_path / "mine.yaml").write_text(json.dumps({"topics": {name: own} | (others or {})}))
        return tmp_path / "mine.yaml"

    return write


def jobs(path):
    with at("study"):
        return [task.key for task in topics.tasks(read_study(path, Study).topics, 0)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"samplers": ["smdl"]}, "Did you mean 'smld'"),
        ({"samplers": ["scir", "scir"]}, "give one a label"),
        ({"seed": 2}, "Did you mean 'seeds'"),
        ({"step": 0.1}, "a study searches"),
        ({"corpus": "b.ldac"}, "there is no file"),
        ({"corpus": "a.dat"}, "does not end in"),
        ({"corpus": {"path": "a.ldac", "min_documents": 5}}, "plain text alone"),
        ({"test_share": 0.95}, "training documents have 0 words"),
    ],
)
def test_faults_stop_the_plan(study, keys, message):
    with pytest.raises(ValueError, match=f"topics.a.*{message}"):
        jobs(study(**keys))


def test_the_shipped_study_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(schema, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"needs lda and scikit-learn: pip install '\.\[topics]'"):
        jobs(ROOT / "workflow/studies/topics.yaml")


def test_a_job_depends_on_its_own_settings_alone(study):
    one = set(jobs(study()))
    assert one < set(jobs(study(samplers=["scir", "smld"])))
    assert not one & set(jobs(study(passes=21)))


def test_the_search_never_sees_the_test_documents(study, monkeypatch):
    experiment = read_study(study(), Study).topics["a"]
    before = contest.compete("a", experiment, 0)
    parts = contest.divide(contest.load(experiment.corpus).counts, experiment, 0)
    assert [part.shape[0] for part in vars(parts).values()] == [42, 6, 12]
    changed = contest.Parts(parts.training, parts.validation, parts.test[:, ::-1])
    monkeypatch.setattr(contest, "divide", lambda *_: changed)
    after = contest.compete("a", experiment, 0)
    assert all(after[name].equals(before[name]) for name in ("topics.search", "topics.words"))
    assert after["topics.curves"].perplexity.iloc[-1] > before["topics.curves"].perplexity.iloc[-1]


def drawn_iterate_kl(step, iterations):
    """By quadrature, for counts (6, 2), a flat prior, batches of 2 and a start at x = 1/4."""
    y = np.linspace(-6, 10, 801)

    def move(start):
        means = (start - step * (10 * special.expit(start) - 1 - 4 * seen) for seen in range(3))
        chances = stats.hypergeom.pmf(range(3), 8, 6, 2)
        densities = [stats.norm.pdf(y[:, None], mean, np.sqrt(2 * step)) for mean in means]
        return np.tensordot(chances, densities, 1) * (y[1] - y[0])

    laws, matrix = [move(np.log([1 / 3]))[:, 0]], move(y)
    while len(laws) < iterations:
        laws.append(matrix @ laws[-1])
    target = special.expit(y) ** 7 * special.expit(-y) ** 3
    return special.rel_entr(np.mean(laws, axis=0), target / target.sum()).sum()


def test_horizons_match_quadrature():
    experiment = PosteriorExperiment(
        posterior={"alpha": 1, "counts": [6, 2]},
        batch_size=2,
        horizons=[32, 64, 128, 256, 512],
        chains=2**17,
    )
    tables = horizon.measure("a", experiment, 0)
    points = tables["topics.horizons"]
    exact = list(map(drawn_iterate_kl, points.step_size, points.iteration))
    assert list(points.value) == pytest.approx(exact, rel=0.15)
    assert exact[-1] < 1.3 * min(drawn_iterate_kl(2 ** (-j / 2), 512) for j in range(7, 14))
    [rate] = tables["topics.rates"].to_dict("records")
    assert (
        rate["low"] < -np.polyfit(np.log(experiment.horizons), np.log(exact), 1)[0] < rate["high"]
    )
    assert rate["verdict"] == "faster_than_bound"


def test_the_workflow_keeps_failed_runs_and_odd_names(study, tmp_path):
    name, label = "../a & <b> $5", "=1+1"
    samplers = ["smld", {"kind": "sgrld", "label": label, "steps": 1e100}]
    posterior = {"posterior": {"alpha": 1, "counts": [6, 2]}, "horizons": [4, 8], "chains": 1024}
    path = study(name, {"b": posterior}, samplers=samplers)
    command = [sys.executable, "-m", "snakemake", "-c1", "--configfile", path, "-d", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    stored = json.loads((tmp_path / "results/mine/study.json").read_bytes())["study"]
    (tmp_path / "a.ldac").unlink()
    [chapter] = chapters(tmp_path / "results/mine", stored)
    drawn = {path.stem for path in tmp_path.glob("figures/mine/*.png")}
    assert drawn == {drawing.stem for drawing in chapter.drawings}
    assert len(drawn) == 2
    for stem in topics.contest.TABLES + topics.horizon.TABLES:
        ours, shipped = (
            folder / f"{stem}.csv"
            for folder in (tmp_path / "results/mine", ROOT / "results/topics")
        )
        assert list(read_table(ours)) == list(read_table(shipped))
    assert f"{label} (SGRLD) failed in 2 of 2 runs." in chapter.passages[0].findings
    assert name in chapter.passages[0].heading
    assert "unresolved" in chapter.findings[-1]
    table = tmp_path / "results/mine/topics.summary.csv"
    assert f",'{label}," in table.read_text()
    assert list(read_table(table).failed) == [0, 2]
