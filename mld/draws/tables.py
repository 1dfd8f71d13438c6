"""From a table to draws: which columns are coordinates, and what the others say."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mld.arrays import Array
from mld.draws.chains import Draws, check_size, from_rows
from mld.draws.names import Role, check_distinct, in_order, select

_MISSING = ("", "NA", "#N/A", "N/A", "NULL", "null", "None")


class SavedTable:
    """The columns that matter, gathered batch by batch so that no number is held twice."""

    def __init__(self, batches: Iterable[pd.DataFrame], wanted: Sequence[str]) -> None:
        self._wanted, self._stored = wanted, dict[str, bytearray]()
        self._roles: dict[str, Role] = {}
        for batch in batches:
            batch = batch.rename(columns=str)
            if not self._roles:
                self._choose(batch)
            for name, stored in self._stored.items():
                stored += (numbers if name in self._chosen else _labels)(batch[name]).tobytes()
            check_size(self.size)
        if not self.size:
            raise ValueError("it holds no draws")

    @property
    def size(self) -> int:
        return sum(map(len, self._stored.values())) // 8

    def _choose(self, batch: pd.DataFrame) -> None:
        check_distinct(names := list(batch.columns))
        roles = {name: Role.of(name) for name in names}
        labels = {name for name in names if _whole(_labels(batch[name]))}
        for name, role in roles.items():
            # Stan's draws have no weights, but a model may have.
            if (role is Role.VARIABLE and name not in labels) or (
                role is Role.WEIGHT and "lp__" in roles
            ):
                roles[name] = Role.OTHER
        if self._wanted:
            chosen = select(names, self._wanted)
        else:
            chosen = in_order([name for name in names if roles[name] is Role.OTHER])
            shown = [name for name in names if name not in labels]
            for name in names:
                fractions = roles[name] is Role.CHAIN and name not in labels
                if roles[name] is Role.DENSITY or fractions:
                    raise ValueError(
                        f"the column {name!r} may or may not be a coordinate: name those to use "
                        f"(columns: {', '.join(shown):.200})"
                    )
        if not chosen:
            raise ValueError("none of its columns holds draws")
        self._chosen = dict.fromkeys(chosen)
        self._roles = roles | dict.fromkeys(chosen, Role.OTHER)
        for name, role in self._roles.items():
            says = role is Role.WEIGHT or (name in labels and role is not Role.SAMPLER)
            if says or name in self._chosen:
                self._stored[name] = bytearray()

    def draws(self, warm_up: int = 0, open_end: bool = False) -> Draws:
        """The draws after the first `warm_up`. This empties the table."""
        columns = {
            name: np.frombuffer(self._stored.pop(name))[warm_up:] for name in [*self._stored]
        }
        if not (count := len(next(iter(columns.values())))):
            raise ValueError("it holds no draws after its warm-up")
        names = list(self._chosen) if self._wanted else _without_indices(columns, [*self._chosen])
        others = {name: columns.pop(name) for name in set(columns) - set(names)}

        def having(role: Role) -> list[str]:
            return [name for name in self._roles if name in others and self._roles[name] is role]

        for name in having(Role.VARIABLE):
            if np.ptp(others[name]):
                raise ValueError(_stacked(name))
        chain = np.zeros(count, np.int32)
        for name in having(Role.CHAIN):
            chain = pd.factorize(pd.factorize(others[name])[0] + count * chain.astype(int))[0]
        doubt = None
        for name in having(Role.OTHER) + having(Role.DRAW) + having(Role.INDEX):
            if len(names) == 1 and _repeats(others[name], chain):
                doubt = f"{_stacked(name)}, or call the column that numbers its chains `chain`"
        order = np.arange(count)
        if (
            having(Role.CHAIN)
            and having(Role.DRAW)
            and not _repeats(others[having(Role.DRAW)[0]], chain)
        ):
            order = np.lexsort((others[having(Role.DRAW)[0]], chain))
        weights = having(Role.WEIGHT)
        if weights:
            order = np.repeat(order, _multiplicities(weights, others, len(names))[order])
        rows = np.empty((len(order), len(names)), order="F")
        for at, name in enumerate(names):
            rows[:, at] = columns.pop(name)[order]
        return from_rows(
            rows,
            chain[order],
            columns=tuple(names),
            skipped=tuple(name for name in self._roles if name not in {*names, *weights}),
            weights=weights[0] if weights else None,
            warm_up=warm_up,
            doubt=doubt,
            open_ends=tuple(np.flatnonzero(order == count - 1)) if open_end else (),
        )


def numbers(column: pd.Series) -> Array:
    if column.dtype.kind in "fiu":
        return column.to_numpy(float, na_value=np.nan)
    text = column.astype(str).str.strip()
    faults = pd.to_numeric(text.str.replace(",", "."), errors="coerce").isna() & column.notna()
    if not faults.any() and not text.str.contains(",").any():
        return column.to_numpy(float, na_value=np.nan)
    at = int(faults.to_numpy().argmax())
    place = f"{column.index.name or 'row'} {column.index[at]}"
    if text.iloc[at] in _MISSING:
        raise ValueError(f"{place} has a missing value, in column {column.name}")
    raise ValueError(
        f"{place}, column {column.name}: {text.iloc[at]!r:.60} is not a number. "
        "Keep one header line at most, and name the columns to use if some hold no numbers"
    )


def _labels(column: pd.Series) -> Array:
    """Numbers as they are, and for each word a negative whole number."""
    if column.dtype.kind in "fiu":
        return numbers(column)
    return -1.0 - (pd.util.hash_array(column.astype(str).to_numpy(object)) >> 12)


def _whole(values: Array) -> bool:
    return bool((np.isfinite(values) & (values == np.rint(values))).all())


def _counts(values: Array) -> bool:
    """Whether values number rows or groups, though thinned, shuffled, or restarted for a chain."""
    steps, times = np.diff(values), np.unique(values, return_counts=True)[1]
    restarted = steps.size and np.mean(steps == np.median(steps)) > 0.9 and np.median(steps) > 0
    grouped = np.count_nonzero(steps) == len(times) - 1
    return len(times) > 1 and bool(grouped or restarted or np.ptp(times) <= 1)


def _without_indices(columns: dict[str, Array], names: list[str]) -> list[str]:
    whole = [name for name in names if _whole(columns[name])]
    if len(whole) == len(names):
        return names
    varying = [name for name in whole if np.ptp(columns[name])]
    for name in varying:
        if not _counts(columns[name]):
            raise ValueError(
                f"the column {name!r} holds whole numbers that do not count the draws. Call it "
                "`weight` if it says how often each was visited, or name the columns to use"
            )
    return [name for name in names if name not in varying]


def _repeats(values: Array, chain: NDArray[Any]) -> bool:
    """Whether a column that counts gives two draws of a chain the same number."""
    return _counts(values) and bool(pd.MultiIndex.from_arrays([chain, values]).has_duplicates)


def _stacked(name: str) -> str:
    return (
        f"the column {name!r} suggests that coordinates are stacked in one column (long format, "
        "or CODA's): save a column for each coordinate"
    )


def _multiplicities(names: list[str], columns: dict[str, Array], width: int) -> NDArray[np.intp]:
    name, weights = names[-1], columns[names[-1]]
    if len(names) == 1 and np.isfinite(weights[0]) and weights[0] and not np.ptp(weights):
        return np.ones(len(weights), np.intp)
    logarithms = name.lstrip(".").lower().startswith("l")
    if len(names) > 1 or logarithms or not _whole(weights) or weights.min() < 0:
        raise ValueError(
            f"the column {name!r} holds weights, and only whole numbers of visits can be used: "
            "resample the draws by them. If it is a coordinate, name it among the columns to use"
        )
    check_size(weights.sum() * width)
    return weights.astype(np.intp)
