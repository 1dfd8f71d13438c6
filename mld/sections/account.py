"""What a subject's tables say, and the wording that the sections share."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mld.report.chapter import Agreement
from mld.report.tables.table import Cell, Table, Text, Tone

Z95 = 1.96
"""Standard errors in half of a 95% interval."""

TERMS = {
    "MLD": "Mirrored Langevin dynamics: it takes its steps in an unbounded space, the dual, and "
    "maps them back into the domain.",
    "MYULA": "Proximal Langevin. It replaces the domain's walls by a penalty, whose softness is "
    "the smoothing λ, so it samples a smoothed target that spills over them.",
    "ULA": "The unadjusted Langevin algorithm, for targets without a constraint.",
    "MAMLA": "Mirror Langevin with a Metropolis test, which removes the step's bias.",
    "SGRLD": "Stochastic gradient Riemannian Langevin dynamics (Patterson & Teh 2013), a sampler "
    "for probability vectors.",
    "SCIR": "The stochastic Cox-Ingersoll-Ross sampler (Baker et al. 2018), for probability "
    "vectors. It follows its diffusion exactly between batches.",
    "projected Langevin": "It moves a point that has left the domain to the nearest point inside.",
    "reflected Langevin": "It folds a step that has left the domain back into it.",
    "potential": "Minus the logarithm of the target's density.",
    "limit": "The distribution that a sampler settles on, which a finite step keeps from being "
    "the target.",
    "Dirichlet": "A distribution of probability vectors. With two categories it is a Beta.",
    "TV": "Total variation distance: the most by which two distributions differ on any event.",
    "W2": "Wasserstein distance: how far mass must move, in root mean square.",
    "KL": "Kullback-Leibler divergence from the target.",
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


def mark(agreement: Agreement) -> Cell:
    return Cell(agreement, tone=_TONES[agreement])


def rounded(value: float, digits: int = 2) -> str:
    """To significant digits, with no exponent: 0.0070, 1,200. Empty for NaN."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "infinite"
    if not value:
        return "0"
    short = f"{value:.{digits - 1}e}"
    return f"{float(short):,.{max(0, digits - 1 - int(short.partition('e')[2]))}f}"


def estimate(value: float, margin: float, decimals: int) -> Cell:
    """A number over the half-width of its interval, if it has one."""
    if math.isnan(value):
        return Cell()
    return Cell(f"{value:.{decimals}f}", f"± {margin:.{decimals}f}" if margin > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
