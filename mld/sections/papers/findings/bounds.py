"""Published upper bounds, beside what they bound."""

import math

import pandas as pd

from mld.distances import METRICS
from mld.rates.fit import FEWEST_SAMPLED
from mld.report.chapter import Agreement
from mld.report.tables.rates import listed
from mld.report.tables.table import Cite, Field, Sup, Table, Text
from mld.sections.account import Account, estimate, judged, mark, overall, rounded, terms
from mld.sections.papers.bounds import Bounds
from mld.sections.papers.mixing import (
    CONCENTRATION,
    FIRST_STEP,
    ITERATIONS,
    REGULARISATION,
    THRESHOLD,
    Mixing,
    power_law,
)

_SOURCES = {
    "w2": Cite("Dalalyan & Karagulyan 2019", ["dalalyan2019"]),
    "kl": Cite("Vempala & Wibisono 2019", ["vempala2019"]),
}
_STATEMENTS: list[Text] = [
    (
        "Both papers bound ULA's distance after k steps of size b in dimension d, if the "
        "potential's curvature lies between m and L. For b ≤ 2/(m + L), Dalalyan & Karagulyan "
        "bound W2 by (1 − mb)",
        Sup("k"),
        " times its first value, plus 1.65 (L/m) √(bd). For b ≤ m/(4L²), Vempala & Wibisono bound "
        "KL by exp(−mbk) times its first value, plus 8bdL²/m. KL is infinite from a point, so we "
        "start that bound after one step.",
    ),
    "We compare them with exact distances on Gaussians, which are far from the worst case. The "
    "constants are second-hand: we have not checked them in the papers.",
]
_MIXING_BOUND = 3  # the power of the dimension, in Corollary 8 of Srinivasan et al.
_THEIR_POWERS = 1.5, 2  # another step may be slow through no fault of the paper


def bounds(_: Bounds, table: pd.DataFrame) -> Account:
    rows: list[list[Field | Text]] = []
    agreements, counts = [], []
    for metric, source in _SOURCES.items():
        own, label = table[table.metric == metric].dropna(subset="bound"), METRICS[metric].label
        slack = (own.bound / own.value).groupby([own.dim, own.condition_number, own.step_size])
        crossed, ends = (slack.min() < 1).sum(), slack.last()
        agreements.append(judged(not crossed, decided=not own.empty))
        counts.append(f"{len(ends) - crossed} of {len(ends)} runs in {label}")
        span = f"{rounded(ends.min())} to {rounded(ends.max())}" if len(ends) else ""
        rows.append([(source,), label, str(len(ends)), str(crossed), span, mark(agreements[-1])])
    shown = Table(
        "bounds.summary",
        "The bounds against ULA's exact distances",
        "A run is one target and one step that meets the bound's condition. It is a breach "
        "if its distance is above the bound at any checkpoint.",
        ["Paper", "Distance", "Runs", "Breaches", "Bound ÷ limit's distance", "Verdict"],
        rows,
    )
    verdict = f"Their bounds on unconstrained Langevin hold for {listed(counts)}."
    if table.bound.isna().all():
        verdict = "No step meets the condition of either bound."
    return Account(
        "; ".join(source.text for source in _SOURCES.values()),
        overall(agreements),
        verdict,
        _STATEMENTS,
        shown,
        terms("ULA", "potential", "limit", "W2", "KL"),
    )


def mixing(part: Mixing, table: pd.DataFrame) -> Account:
    rows: list[list[Field | Text]] = []
    agreements, slopes, ends = [], [], sorted({min(part.dims), max(part.dims)})
    for power, own in table.groupby("power"):
        _, slope, reach = power_law(own)
        clear = abs(slope - _MIXING_BOUND) > reach
        agreements.append(judged(slope < _MIXING_BOUND, clear and power in _THEIR_POWERS))
        slopes += [] if math.isnan(slope) else [f"d^{slope:.2f}"]
        times = own.set_index("dim").iterations[ends]
        rows.append(
            [
                (f"{FIRST_STEP}/d", Sup(f"{power:g}")),
                *("not mixed" if math.isnan(time) else f"{time:.0f}" for time in times),
                "none" if math.isnan(slope) else estimate(slope, reach, 2),
                mark(agreements[-1]),
            ]
        )
    shown = Table(
        "mixing.summary",
        "MAMLA's iterations to mix, and the power of the dimension d that they follow",
        f"± gives a 95% interval. A power needs {FEWEST_SAMPLED} dimensions, all mixed within "
        f"{ITERATIONS:,} iterations. It agrees if its interval is below {_MIXING_BOUND}, and is "
        "judged only at the authors' steps.",
        ["Step", *(f"Iterations at d = {dim}" for dim in ends), "Power of d", "Verdict"],
        rows,
    )
    found: list[Text] = [
        "The paper bounds MAMLA's mixing time on a Dirichlet by d³, in TV and from a start near "
        "the target. We follow the authors' code, whose test is another: a Dirichlet of "
        f"concentration {CONCENTRATION}, and {part.chains:,} chains that start near 1/(2d) in each "
        "free coordinate. They have mixed once their Sinkhorn cost to as many exact draws, less "
        f"that of those draws to themselves, is at most {THRESHOLD}. That cost is the mean squared "
        f"distance under a transport plan, regularised by {REGULARISATION}.",
        "We make one run where they make ten, and interpolate between checkpoints. We have not "
        "checked the powers against the authors' own: the proceedings' version has no "
        "experiments, and the code holds neither results nor the list of dimensions. The powers "
        "depend on that list, since the threshold is fixed while the target shrinks with d.",
    ]
    agreement = overall(agreements)
    measured = f"their code's test gives {listed(slopes)}" if slopes else "our runs give no slope"
    if slopes and agreement is Agreement.UNDECIDED:
        measured += ", which cannot test that"
    return Account(
        "Srinivasan et al. 2024 (mixing time of MAMLA)",
        agreement,
        f"They bound it by d^{_MIXING_BOUND} in dimension d; {measured}.",
        found,
        shown,
        terms("MAMLA", "Dirichlet", "TV"),
    )
