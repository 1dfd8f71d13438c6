"""Hsieh, Kavis, Rolland & Cevher (2018), on MLD for Dirichlet posteriors."""

import pandas as pd

from mld.report.chapter import Agreement
from mld.report.tables.rates import listed
from mld.report.tables.table import Field, Table, Text
from mld.sections.account import Account, estimate, judged, mark, rounded, terms
from mld.sections.papers.convexity import Convexity
from mld.sections.papers.sparse import BEST, Sparse, SparseRun, ranked_steps

_PAPER = "Hsieh et al. 2018"


def sparse(part: Sparse, table: pd.DataFrame) -> Account:
    last = table[(table.stage == "best") & (table.iteration == part.iterations)]
    rows: list[list[Field | Text]] = []
    scores: list[tuple[str, float]] = []
    at_edge = []
    for run in part.runs:
        own = last[last.sampler == run.label]
        step, tried = ranked_steps(own)[0], table.step_size[table.sampler == run.label]
        ends = own[own.step_size == step].to_dict("records")
        cells = [
            estimate(end["value"], end["high"] - end["value"], 3)
            if end["status"] == "ok"
            else "diverged"
            for end in ends
        ]
        rows.append([Field(run.label, _described(part, run)), f"{step:.2g}", *cells])
        scores.append((run.sampler.upper(), sum(end["value"] for end in ends) / len(ends)))
        if not tried.min() < step < tried.max():
            at_edge.append(run.label)
    best = pd.DataFrame(scores, columns=["kind", "tv"]).groupby("kind").tv.min().sort_values()
    results = listed(
        f"{rounded(tv) or 'no score (diverged)'} for {kind}" for kind, tv in best.items()
    )
    found = [
        f"The paper compares MLD with SGRLD on a Dirichlet posterior whose categories are mostly "
        "empty. We could not confirm its settings in the paper itself, so this run can neither "
        f"confirm nor contradict its figure. We use a prior of {part.alpha:g} and the counts "
        f"{', '.join(f'{count:g}' for count in part.counts)}, with {part.chains:,} chains of "
        f"{part.iterations:,} steps from equal probabilities.",
        f"Each sampler tries {part.steps_tried} steps, a factor of 2 apart, on "
        f"{part.search_chains:,} chains. The {BEST} with the least mean score at the end run "
        "afresh, so the best step holds for this start and length only. The verdict gives that "
        "mean, for the best run of each kind of sampler.",
    ]
    if at_edge:
        found.append(f"The best step is at the edge of its search for {listed(at_edge)}.")
    floor = f" Exact draws would score {last.floor.mean():.3f}." if last.floor.notna().any() else ""
    shown = Table(
        "sparse.summary",
        "TV at the last step, for each sampler's best step size",
        f"The TV of one coordinate in {part.bins} equally likely bins, which is a lower bound on "
        f"the TV of all of them. ± gives a 95% interval.{floor} MLD's dual coordinates are the "
        "logarithms of each category's probability over that of a reference category.",
        ["Sampler", "Best step", *(f"Coordinate {number}" for number in part.coordinates)],
        rows,
    )
    return Account(
        f"{_PAPER} (sparse Dirichlet)",
        Agreement.UNDECIDED,
        f"Their settings are unconfirmed; at ours the error (TV) is {results}.",
        found,
        shown,
        terms("MLD", "SGRLD", *map(str, best.index), "dual", "Dirichlet", "TV"),
    )


def _described(part: Sparse, run: SparseRun) -> str:
    if run.sampler != "mld":
        return ""
    place = len(part.counts) - 1 if run.reference is None else run.reference
    return f"reference: category {place + 1}, count {part.counts[place]:,g}"


def convexity(_: Convexity, table: pd.DataFrame) -> Account:
    least = table.groupby("target")[["primal_curvature", "dual_curvature"]].min()
    primal, dual = least.primal_curvature >= 0, least.dual_curvature >= 0
    shape = {True: "convex", False: "not convex"}
    shown = Table(
        "convexity.summary",
        "The potential before and after the mirror map",
        "Convex means that the curvature is nowhere negative for y from −5 to 5.",
        ["Target", "Potential in x", "Dual potential in y", "Verdict"],
        [
            [name, shape[before], shape[after], mark(judged(after))]
            for name, before, after in zip(least.index, primal, dual, strict=True)
        ],
    )
    claim = (
        "MLD's rate on a Dirichlet rests on the paper's claim that the dual potential is convex, "
        "even where the potential itself is not. We check it with two categories. The dual of a "
        "probability x is then y = log(x/(1 − x)), and the potential of Beta(a, b) is convex in x "
        "only if a and b are at least 1."
    )
    return Account(
        f"{_PAPER} (convexity)",
        judged(dual.all()),
        f"Their mirror map leaves {dual.sum()} of {len(dual)} potentials convex, against "
        f"{primal.sum()} of {len(dual)} without it.",
        [claim],
        shown,
        terms("MLD", "dual", "Dirichlet", "potential"),
    )
