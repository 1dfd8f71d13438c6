"""Where the samplers' limits put their mass at a wall. No paper's claim is at stake."""

import pandas as pd

from mld.report.chapter import Agreement
from mld.report.tables.rates import listed
from mld.report.tables.table import Table
from mld.sections.account import Account, rounded, terms
from mld.sections.papers.boundary import Boundary

NAMES = {
    "mld": "MLD",
    "projected": "projected Langevin",
    "reflected": "reflected Langevin",
    "myula": "MYULA",
}


def boundary(part: Boundary, table: pd.DataFrame) -> Account:
    limits = table.drop_duplicates("sampler").to_dict("records")
    names = [NAMES[row["sampler"]] for row in limits]
    places = {"on_wall": "on the wall", "beyond_wall": "beyond the wall"}
    strays = [
        f"{name} puts {_share(row[column])} {place}"
        for name, row in zip(names, limits, strict=True)
        for column, place in places.items()
        if row[column]
    ]
    shown = Table(
        "boundary.summary",
        f"Each sampler's limit at step {part.step_size:g}",
        "Shares of the mass at the upper wall, where the target has none. TV is to the target, "
        "over the whole line.",
        ["Sampler", "On the wall", "Beyond the wall", "TV"],
        [
            [name, *(_share(row[column]) for column in places), rounded(row["tv"])]
            for name, row in zip(names, limits, strict=True)
        ],
    )
    method = (
        "This repeats no paper: it shows how the samplers differ at a constraint. The target is a "
        f"Gaussian of mean {part.mean:g} and standard deviation {part.scale:g}, cut to [−1, 1]. "
        "The limits are computed, not sampled."
    )
    return Account(
        "Mass at a wall",
        Agreement.NO_CLAIM,
        f"In the limit, {listed(strays or ['no sampler puts mass on or beyond the wall'])}.",
        [method],
        shown,
        terms(*names, "limit", "TV"),
    )


def _share(mass: float) -> str:
    return f"{rounded(100 * mass)}%" if mass else "0"
