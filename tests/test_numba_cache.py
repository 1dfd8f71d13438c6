"""Processes that compile one kernel at the same time."""

import runpy

import numpy as np
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from mld.arrays import kernel

@kernel
def first(x):
    return x[0] + {}
"""


def process(path):
    """A kernel that knows only what is on disk."""
    return runpy.run_path(str(path), run_name=__name__)["first"]


def test_two_signatures_cannot_claim_one_file(tmp_path, monkeypatch):
    (path := tmp_path / "kernels.py").write_text(SOURCE.format(1))
    whole, fraction = np.array([2]), np.array([0.5])
    with monkeypatch.context() as race:  # each reads the index before the other has written it
        race.setattr(IndexDataCacheFile, "_load_index", lambda _: {})
        process(path)(whole), process(path)(fraction)
    later = process(path)
    assert (later(whole), later(fraction)) == (3, 1.5)
    assert later.stats.cache_hits.total() == 2


def test_an_older_source_or_a_cut_file_is_compiled_again(tmp_path):
    (path := tmp_path / "kernels.py").write_text(SOURCE.format(1))
    assert process(path)(np.zeros(1)) == 1
    path.write_text(SOURCE.format(20))
    assert process(path)(np.zeros(1)) == 20
    [file] = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:500])
    assert process(path)(np.zeros(1)) == 20


def test_a_change_to_an_imported_kernel_compiles_its_caller_again(tmp_path):
    inner, outer = tmp_path / "inner.py", tmp_path / "outer.py"
    outer.write_text(SOURCE.format("other(x)"))
    for added in (1, 20):
        inner.write_text(SOURCE.format(added))
        assert (
            runpy.run_path(str(outer), {"other": process(inner)}, __name__)["first"](np.zeros(1))
            == added
        )
