"""Draws from files, and from whatever holds them in Python."""

import bz2
import csv
import gzip
import importlib
import io
import lzma
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from mld.draws.chains import Draws, check_size, from_array, joined
from mld.draws.names import Role
from mld.draws.posteriors import from_posterior
from mld.settings import at, choose

_PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGED = (OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_LONGEST_LINE = 2**24
_BATCH = 2**18  # values


def as_draws(given: Any, columns: Sequence[str] = ()) -> Draws:
    """An array, a DataFrame, an ArviZ posterior or a path; or a list of chains."""
    columns = [columns] if isinstance(columns, str) else list(map(str, columns))
    if isinstance(given, str | os.PathLike):
        return read_draws(Path(given), columns)
    if isinstance(given, list | tuple) and _are_sources(given):
        parts, size = [], 0
        for part in given:
            parts.append(as_draws(part, columns))
            check_size(size := size + parts[-1].rows.size)
        return joined(parts)
    if hasattr(given, "posterior") or hasattr(given, "data_vars") or _has_chains(given):
        return from_posterior(given, columns)
    if hasattr(given, "iloc") and given.ndim == 2:
        return _table(_slices(given), columns).draws()
    if columns:
        raise ValueError("an array has no named columns to choose from")
    return from_array(given)


def _are_sources(given: Sequence[Any]) -> bool:
    """Whether a list holds files, tables or chains of unequal lengths, and so is no array."""
    named = (isinstance(part, str | os.PathLike) or hasattr(part, "columns") for part in given[:1])
    shapes = {getattr(part, "shape", ()) for part in given}
    return any(named) or (len(shapes) > 1 and all(len(shape) in (1, 2) for shape in shapes))


def _has_chains(given: Any) -> bool:
    return "draw" in getattr(given, "coords", ()) or "draw" in getattr(given, "dims", ())


def read_draws(path: Path, columns: Sequence[str] = ()) -> Draws:
    """The suffix gives the format. `columns` chooses columns, variables or an array."""
    with reading(path):
        packed_array = path.suffix.lower() in _PACKED and path.stem.endswith(".npy")
        read = _npy if packed_array else _READERS.get(path.suffix.lower(), _text)
        return replace(read(path, columns), source=str(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what goes wrong into a ValueError that names the file."""
    with at(str(path)):
        try:
            yield
        except UnicodeDecodeError:
            raise ValueError(
                f"it is not UTF-8 text, and its name does not end in {', '.join(_READERS)}. "
                f"Text that is compressed ends in {', '.join(_PACKED)}"
            ) from None
        except _DAMAGED as error:
            raise ValueError(getattr(error, "strerror", None) or error) from None


def _table(batches: Iterable[Any], columns: Sequence[str]) -> Any:
    from mld.draws.tables import SavedTable  # pandas takes half a second to import

    return SavedTable(batches, columns)


def _slices(frame: Any) -> Iterator[Any]:
    frame = frame.reset_index() if "chain" in frame.index.names else frame
    size = _BATCH // max(frame.shape[1], 1) + 1
    return (frame.iloc[first : first + size] for first in range(0, len(frame), size))


def _text(path: Path, columns: Sequence[str]) -> Draws:
    with opened_text(path) as (text, batches):
        table = _table(batches, columns)
    return table.draws(text.warm_up(), text.open_end)


@contextmanager
def opened_text(path: Path) -> Iterator[tuple[Any, Iterator[Any]]]:
    """A file's `Text`, and its tables."""
    from mld.draws.text import Text

    with path.open("rb") as stored:
        unpacked = _PACKED.get(path.suffix.lower(), lambda file: file)(stored)
        with io.TextIOWrapper(unpacked, encoding="utf-8-sig") as file:
            text = Text(_lines(file))
            yield text, _forecast(text, stored, path.stat().st_size)


def _lines(file: IO[str]) -> Iterator[str]:
    while line := file.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise ValueError(f"a line is past the limit of {_LONGEST_LINE:,} characters")
        yield line


def _forecast(batches: Iterable[Any], file: IO[bytes], size: int) -> Iterator[Any]:
    """The batches, unless those read so far show that the whole file is past the limit."""
    values = 0
    for batch in batches:
        values += batch.size
        if size:  # a pipe has none
            check_size(values * size / file.tell())
        yield batch


def _parquet(path: Path, columns: Sequence[str]) -> Draws:
    from pyarrow import default_memory_pool, parquet

    with parquet.ParquetFile(path, pre_buffer=False, buffer_size=_BATCH) as file:
        check_size(file.metadata.num_rows * file.metadata.num_columns)
        batches = file.iter_batches(_BATCH // file.metadata.num_columns + 1, use_threads=False)
        frames = (part for batch in batches for part in _slices(batch.to_pandas()))
        table = _table(frames, columns)
    default_memory_pool().release_unused()
    return table.draws()


def _npy(path: Path, columns: Sequence[str]) -> Draws:
    with _PACKED.get(path.suffix.lower(), open)(path, "rb") as file:
        return _array(file)


def _array(file: IO[bytes]) -> Draws:
    """The size is checked before the numbers are read."""
    npy = np.lib.format
    old = npy.read_magic(file) == (1, 0)
    check_size(
        math.prod((npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)[0])
    )
    file.seek(0)
    return from_array(npy.read_array(file, allow_pickle=False))


def _npz(path: Path, columns: Sequence[str]) -> Draws:
    with zipfile.ZipFile(path) as archive:
        name, others = _one_of([name.removesuffix(".npy") for name in archive.namelist()], columns)
        if f"{name}.npy" not in archive.namelist():
            raise ValueError(f"{name} is not an array")
        with archive.open(f"{name}.npy") as file:
            return replace(_array(file), skipped=others)


def _one_of(arrays: list[str], wanted: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The chosen array, and the others."""
    if len(wanted or arrays) != 1:
        raise ValueError(f"choose one of its arrays as the column: {', '.join(arrays):.300}")
    name = choose((wanted or arrays)[0], arrays, "array")
    others = tuple(other for other in arrays if other != name)
    for other in others:
        if Role.of(other.rpartition("/")[2]) is Role.WEIGHT:
            raise ValueError(f"the array {other!r} holds weights: resample the draws by them")
    return name, others


def _optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(f"reading it needs {module}: pip install '.[netcdf]'") from None


def _netcdf(path: Path, columns: Sequence[str]) -> Draws:
    _optional("h5netcdf")
    with _optional("xarray").open_datatree(path, engine="h5netcdf", cache=False) as tree:
        return from_posterior(tree, columns)


def _hdf5(path: Path, columns: Sequence[str]) -> Draws:
    h5py, names = _optional("h5py"), list[str]()
    with h5py.File(path, "r") as file:
        if "posterior/draw" in file:
            return _netcdf(path, columns)
        file.visit(names.append)
        arrays = [name for name in names if isinstance(file[name], h5py.Dataset)]
        usual = ["mcmc/chain"] if "mcmc/chain" in arrays else []
        name, others = _one_of(arrays, columns or usual)
        check_size(file[name].size)
        # emcee makes room for all its steps at the start, and counts those that it has taken.
        steps = file[name].parent.attrs.get("iteration") if name.endswith("/chain") else None
        return replace(
            from_array(file[name][()] if steps is None else file[name][:steps]), skipped=others
        )


_READERS: dict[str, Callable[[Path, Sequence[str]], Draws]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".parquet": _parquet,
    ".pq": _parquet,
    ".nc": _netcdf,
    ".nc4": _netcdf,
    ".netcdf": _netcdf,
    ".h5": _hdf5,
    ".hdf5": _hdf5,
}
