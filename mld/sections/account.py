"""What a subject's tables say, and the wording that the sections share."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mld.report.chapter import Agreement
from mld.report.names import METRIC_TERMS, SAMPLER_TERMS, Term
from mld.report.tables.table import Field, Table, Text, Tone

Z95 = 1.96
"""Standard errors in half of a 95% interval."""

_SHARED = {name: SAMPLER_TERMS[name.lower()] for name in "MLD MYULA ULA MAMLA SGRLD SCIR".split()}
_SHARED |= {f"{kind} Langevin": SAMPLER_TERMS[kind] for kind in ("projected", "reflected")}
_SHARED |= {name.upper(): term for name, term in METRIC_TERMS.items()}


def _explained(name: str, term: Term) -> str:
    said = term.meaning if term.title == name else f"{term.title}: {term.meaning}"
    return f"{said[0].upper()}{said[1:]}."


TERMS = {name: _explained(name, term) for name, term in _SHARED.items()} | {
    "smoothing": "The softness λ of MYULA's penalty. In effect MYULA samples a smoothed target, "
    "which spills over the domain's walls.",
    "dual": "The space without constraints, to which MLD's mirror map leads.",
    "potential": "Minus the logarithm of the target's density.",
    "limit": "The distribution that a sampler settles on, which a finite step keeps from being "
    "the target.",
    "Dirichlet": "A distribution of probability vectors. With two categories it is a Beta.",
}

_TONES = {
    Agreement.AGREES: Tone.AGREES,
    Agreement.DISAGREES: Tone.DISAGREES,
    Agreement.UNDECIDED: Tone.MUTED,
}


@dataclass(frozen=True)
class Account:
    """The parts of a `Passage` that are made from the tables."""

    heading: str
    agreement: Agreement
    verdict: str
    findings: Sequence[Text]
    table: Table
    terms: Mapping[str, str]
    """The names that it uses, with their meanings."""
    headline: str = ""
    """What it adds to its section's answer."""


def terms(*names: str) -> dict[str, str]:
    return {name: TERMS[name] for name in names}


def judged(agrees: bool | np.bool_, decided: bool = True) -> Agreement:
    if not decided:
        return Agreement.UNDECIDED
    return Agreement.AGREES if agrees else Agreement.DISAGREES


def overall(agreements: Collection[Agreement]) -> Agreement:
    """One disagreement outweighs any number of agreements."""
    ranked = Agreement.DISAGREES, Agreement.AGREES
    return next((each for each in ranked if each in agreements), Agreement.UNDECIDED)


def mark(agreement: Agreement) -> Field:
    return Field(agreement, tone=_TONES[agreement])


def rounded(value: float, digits: int = 2) -> str:
    """To significant digits, with no exponent: 0.0070, 1,200. Empty for NaN."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "infinite"
    if not value:
        return "0"
    short = f"{value:.{digits - 1}e}"
    return f"{float(short):,.{max(0, digits - 1 - int(short.partition('e')[2]))}f}"


def estimate(value: float, margin: float, decimals: int) -> Field:
    """A number over the half-width of its interval, if it has one."""
    if math.isnan(value):
        return Field()
    return Field(f"{value:.{decimals}f}", f"± {margin:.{decimals}f}" if margin > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
