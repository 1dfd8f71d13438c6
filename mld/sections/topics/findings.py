"""What the tables of the section `topics` say."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mld.rates import Verdict
from mld.report.chapter import Agreement
from mld.report.files import figure_stem
from mld.report.tables.rates import listed
from mld.report.tables.table import Field, Table, Text, Tone
from mld.sections.account import Account, counted, rounded, terms
from mld.sections.topics.methods import METHODS, PUBLISHED, STRAYS
from mld.sections.topics.moves import MOVES

Row = Mapping[Any, Any]

_TERMS = {
    "perplexity": "How surprised a model is by unseen text: half of each test document's words "
    "predict the other half. Lower is better. It scores predictions, not how well the posterior "
    "is sampled.",
    "posterior": "The distribution of the unknowns given the data, which a sampler should draw "
    "from.",
    "limit": "The distribution that a method settles on. A method aims at the posterior if that "
    "is its limit once the step is small and the counts are exact.",
}
_RATE_VERDICTS = {
    Verdict.MATCHES: (Agreement.AGREES, "which matches"),
    Verdict.FASTER_THAN_BOUND: (Agreement.AGREES, "faster than"),
    Verdict.SLOWER_THAN_BOUND: (Agreement.DISAGREES, "slower than"),
    Verdict.INCONCLUSIVE: (Agreement.UNDECIDED, "too uncertain to compare with"),
}
_RATE_HEADLINES = {
    Agreement.AGREES: "agrees with its theorem",
    Agreement.DISAGREES: "is slower than its theorem says",
    Agreement.UNDECIDED: "is too uncertain to judge",
}


def perplexity(summary: pd.DataFrame, *_: pd.DataFrame) -> Account:
    name, seeds = summary.experiment.iloc[0], summary.seeds.max()
    rows: list[Row] = [
        row | {"name": (method := METHODS[row["kind"]]).called(row["sampler"]), "method": method}
        for row in summary.sort_values("perplexity", kind="stable").to_dict("records")
    ]
    scored = [row for row in rows if math.isfinite(row["perplexity"])]
    rival = next((row for row in scored if row["kind"] == "sgrld"), None)
    shown = Table(
        "topics." + figure_stem(name, "perplexity"),
        f"Test perplexity on {name}, best first",
        f"The median of {counted(seeds, 'seed')}, with their range below it. A run that "
        "fails counts as infinite. Seconds are of the processor, for one run.",
        ["Method", "Perplexity", "Aims at the posterior", "Documents seen", "Seconds"],
        [
            [
                row["name"],
                Field(
                    _score(row["perplexity"]),
                    f"{_score(row['least'])} to {_score(row['greatest'])}",
                ),
                "yes" if row["method"].faithful else Field("no", STRAYS, Tone.DISAGREES),
                f"{row['documents']}",
                rounded(row["seconds"]),
            ]
            for row in rows
        ],
    )
    compared = any(row["kind"] == "smld-approximate" for row in scored) and rival is not None
    return Account(
        f"Hsieh et al. 2018 (predicting {name})" if compared else f"Predicting {name}",
        Agreement.UNDECIDED if compared else Agreement.NO_CLAIM,
        _against_rival(scored, rival) or _leader(name, scored),
        [*_perplexity_findings(rows, scored, rival, compared)],
        shown,
        _TERMS | {row["method"].name: row["method"].meaning for row in rows},
        _headline(name, scored),
    )


def _score(value: float) -> str:
    """No thousands separator, which some spreadsheets would take for a decimal comma."""
    return f"{value:.0f}" if math.isfinite(value) else "infinite"


def _capital(sentence: str, first: Row) -> str:
    """A study's own label keeps its case."""
    own = first["name"] != first["method"].name
    return sentence if own else sentence[0].upper() + sentence[1:]


def _leader(name: str, scored: list[Row]) -> str:
    if not scored:
        return "No method has a finite perplexity."
    best = scored[0]
    caveat = "" if best["method"].faithful else f", but {STRAYS}"
    said = f"{best['name']} predicts {name} best (perplexity {_score(best['perplexity'])}){caveat}."
    return _capital(said, best)


def _headline(name: str, scored: list[Row]) -> str:
    """The best method, and the best on mini-batches with what its score leaves unsaid."""
    batched = [row for row in scored if row["kind"] in MOVES]
    faithful = [row for row in batched if row["method"].faithful]
    said, others = [_leader(name, scored)], []
    if batched and batched[0] is not scored[0] and not batched[0]["method"].faithful:
        best = batched[0]
        others.append(f"{best['name']} leads ({_score(best['perplexity'])}), but {STRAYS}")
    if faithful and faithful[0] is not scored[0]:
        best = faithful[0]
        others.append(
            f"the best that aims at the posterior is {best['name']} ({_score(best['perplexity'])})"
        )
    if others:
        said.append(f"Of the samplers that read a batch at a time, {'; '.join(others)}.")
    return " ".join(said)


def _against_rival(scored: list[Row], rival: Row | None) -> str:
    """Empty unless both forms of the paper ran beside SGRLD."""
    best = {row["kind"]: row for row in reversed(scored)}
    if rival is None or not {"smld-published", "smld-approximate"} <= best.keys():
        return ""
    return (
        f"Published SMLD is {_gap(best['smld-published'], rival)} than SGRLD; approximate SMLD is "
        f"{_gap(best['smld-approximate'], rival)} but misses the posterior."
    )


def _gap(one: Row, other: Row) -> str:
    ratio = one["perplexity"] / other["perplexity"]
    return f"{abs(ratio - 1):.1%} {'better' if ratio < 1 else 'worse'}"


def _overlap(one: Row, other: Row) -> str:
    if one["seeds"] == 1:
        return "in one run"
    apart = one["greatest"] < other["least"] or other["greatest"] < one["least"]
    return f"the seeds' ranges {'do not overlap' if apart else 'overlap'}"


def _perplexity_findings(
    rows: list[Row], scored: list[Row], rival: Row | None, compared: bool
) -> Iterator[Text]:
    yield (
        "Each method fits Latent Dirichlet Allocation, which explains each document as a mixture "
        "of topics. Its step is chosen on validation documents, and the running mean of its topics "
        "is scored on test documents."
    )
    if compared:
        yield (
            "Hsieh et al. 2018 are said to find approximate SMLD ahead of SGRLD on Wikipedia. We "
            "have not confirmed that in the paper, and run other settings, so we judge no claim."
        )
    mirrored = [row for row in scored if row["kind"].startswith("smld")]
    if rival and mirrored:
        gaps = (f"{row['name']} is {_gap(row, rival)} ({_overlap(row, rival)})" for row in mirrored)
        yield f"Against {rival['name']}, {listed(gaps)}."
    if strays := [row["name"] for row in rows if not row["method"].faithful]:
        yield (
            f"The limit is not the posterior for {listed(strays)}. A low perplexity there means "
            "good predictions, and says nothing for the draws as samples."
        )
    for row in rows:
        if row["failed"]:
            yield _capital(f"{row['name']} failed in {row['failed']} of {row['seeds']} runs.", row)
    if at_edge := [row["name"] for row in rows if row["at_edge"]]:
        yield (
            f"The best step was the first or last one searched for {listed(at_edge)}, so a wider "
            "search may do better."
        )


def horizon(points: pd.DataFrame, rates: pd.DataFrame) -> Account:
    rate, used = rates.iloc[0], points.iteration[points.fitted]
    found = [
        "Hsieh et al. 2018 bound the error of published SMLD on a Dirichlet posterior by 1/√T, "
        "where T is the number of iterations and the step is tuned to T. We take the error to be "
        "the KL of one of the T iterates, picked at random; we have not confirmed that reading in "
        "the paper. Steps are chosen on one set of chains and measured on another."
    ]
    if rate.verdict == Verdict.UNRESOLVED:
        agreement = Agreement.UNDECIDED
        verdict = (
            f"Published SMLD's rate is unresolved: {rate.points} of {len(points)} run lengths "
            "could be fitted."
        )
    else:
        agreement, relation = _RATE_VERDICTS[rate.verdict]
        verdict = (
            f"Published SMLD's error after T steps goes as T^{-rate.exponent:.2f}, {relation} "
            "the paper's bound of 1/√T."
        )
        found.append(
            f"From T = {used.min():,} to {used.max():,} the power of T is {-rate.exponent:.2f}, "
            f"with a 95% interval of {-rate.high:.2f} to {-rate.low:.2f}. The bound's is "
            f"{-rate.published:g}, and is a worst case, so a faster fall agrees with it. What we "
            "measure is a lower bound on the KL, so the power is indicative."
        )
    shown = Table(
        "topics." + figure_stem(rate.experiment, "horizon"),
        f"Published SMLD's error on {rate.experiment}",
        "A lower bound on the KL, with its 95% interval. A length is left out of the fit if its "
        "chains failed, or if its KL is too near what exact draws would score.",
        ["Iterations", "Best step", "KL", "Fitted"],
        [
            [
                f"T = {row['iteration']}",
                rounded(row["step_size"]),
                _divergence(row),
                "yes" if row["fitted"] else Field("no", tone=Tone.MUTED),
            ]
            for row in points.to_dict("records")
        ],
    )
    own = {PUBLISHED.name: PUBLISHED.meaning, "posterior": _TERMS["posterior"]}
    heading = f"Hsieh et al. 2018 (rate on {rate.experiment})"
    headline = f"On a known posterior, the rate of published SMLD {_RATE_HEADLINES[agreement]}."
    own |= terms("Dirichlet", "KL")
    return Account(heading, agreement, verdict, found, shown, own, headline)


def _divergence(row: Row) -> Field:
    if not math.isfinite(row["value"]):
        return Field(rounded(row["value"]) or "failed")
    return Field(rounded(row["value"]), f"{rounded(row['low'])} to {rounded(row['high'])}")
