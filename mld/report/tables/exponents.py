"""The tables of every exponent, and of the laws that they belong to."""

from collections.abc import Iterable, Iterator, Sequence

from mld.rates import Verdict
from mld.rates.laws import LARGEST_ERROR, Law, Prediction
from mld.rates.published import MATCH_REACH
from mld.report.tables.rates import CAVEAT, IN_FULL, STAR, TONES, Rate, RateTable, said
from mld.report.tables.table import Cite, Field, Span, Sup, Table, Text, Tone, with_powers

_NAMES = ("experiment", "sampler", "distance")
_READING = (
    "In parentheses is the interval that the points leave open; with *, it is a 95% interval. "
    f"{STAR} An exponent is unresolved if its points are too few or too scattered, or its law "
    "fails. A published bound is a worst case over a class of targets, so a better exponent agrees "
    f"with it; a match has its whole interval within {MATCH_REACH} of it. {IN_FULL} {CAVEAT}"
)
_HELD_OUT = f"a law holds if it predicts them within {LARGEST_ERROR:.0%}, in the median."
_PREDICTIONS = {
    Prediction.HOLDS: Tone.AGREES,
    Prediction.FAILS: Tone.DISAGREES,
    Prediction.UNTESTED: Tone.MUTED,
    Prediction.NO_LAW: Tone.MUTED,
}


def exponent_table(lines: RateTable) -> Table:
    caption = (
        "Each cell gives the measured exponent p. The cost is the number of iterations that brings "
        "the distance to the target down to ε in dimension d, at the best step size; its "
        "logarithmic factor is left out, and a smaller p is better. The bias is the distance that "
        f"is left however long a chain runs, and there a larger p is better. {_READING}"
    )
    powers = ("cost ∝ d", Sup("p")), ("cost ∝ 1/ε", Sup("p")), ("bias ∝ step", Sup("p"))
    rows = [
        [*_names(line[0]), *(_exponent(rate, rate.index) for rate in line[::-1]), _sources(line)]
        for line in lines
    ]
    headers: list[Text] = [*_NAMES, *powers, "source"]
    return Table("exponents", "All exponents", caption, headers, rows, labels=3, grouped=1)


def law_table(lines: RateTable) -> Table:
    caption = (
        "A law is a formula for the iterations that accuracy ε takes in dimension d, fitted to the "
        "measured costs. To test it, the costs in the largest dimension and at the finest accuracy "
        f"are held out, and it is fitted again without them: {_HELD_OUT}"
    )
    rows = [
        [
            *_names(rate),
            Field(with_powers(rate.law.formula), fit=rate.index),
            rate.law.dim_range,
            rate.law.epsilon_range,
            _test(rate.law),
        ]
        for *_, rate in lines
        if rate.law.points
    ]
    headers = [*_NAMES, "iterations", "for d", "for ε", "on held-out costs"]
    return Table("cost-laws", "Laws", caption, headers, rows, labels=3, grouped=1)


def sweep_table(rates: Iterable[Rate]) -> Table:
    caption = (
        "How the cost, in iterations, grows with an option x that the study varies, at a fixed "
        "dimension and accuracy. The law is the fitted formula. To test it, the costs at the "
        f"largest x are held out, and it is fitted again without them: {_HELD_OUT} {_READING}"
    )
    rows = [
        [
            *_names(rate),
            Field(rate.axis, rate.axis_range),
            _exponent(rate),
            with_powers(rate.law.formula),
            _test(rate.law),
            _sources([rate]),
        ]
        for rate in rates
    ]
    power = "cost ∝ x", Sup("p")
    headers: list[Text] = [*_NAMES, "option x", power, "law", "on held-out costs", "source"]
    return Table("swept-options", "Swept options", caption, headers, rows, labels=3, grouped=1)


def _names(rate: Rate) -> list[Field | Text]:
    return [rate.experiment, rate.sampler, rate.label]


def _exponent(rate: Rate, fit: int | None = None) -> Field:
    notes = [words for _, words in judgements(rate)]
    if not rate.resolved:
        slope = [f"the points have slope {rate.number} {rate.interval}"] if rate.shown else []
        return Field(said(rate.outcome), ";\n".join([*slope, *notes]), Tone.MUTED, fit)
    failing = ["its law fails"] if rate.refuted else []
    worse = Verdict.SLOWER_THAN_BOUND in (rate.verdict, rate.sharper_verdict)
    tone = Tone.DISAGREES if worse else TONES.get(rate.verdict, Tone.PLAIN)
    return Field(f"{rate.number} {rate.interval}", ";\n".join([*failing, *notes]), tone, fit)


def judgements(rate: Rate) -> Iterator[tuple[tuple[str, str], str]]:
    """For each published bound: its source and caveats, and the verdict in words."""

    def judged(bound: str, verdict: Verdict, caveats: str) -> str:
        if not rate.resolved:
            return bound
        return f"{bound}: {said(verdict)}{', with a caveat' if caveats else ''}"

    if rate.source:
        bound = f"published {rate.published:.3g}"
        bound += f", in full {rate.judged_against:.3g}" if rate.hides_growth else ""
        yield (rate.source, rate.caveats), judged(bound, rate.verdict, rate.caveats)
    if verdict := rate.sharper_verdict:
        words = judged(f"sharpest published {rate.sharper:.3g}", verdict, rate.sharper_caveats)
        yield (rate.sharper_source, rate.sharper_caveats), words
    if verdict := rate.lower_verdict:
        words = judged(f"published lower bound {rate.lower:.3g}", verdict, rate.lower_caveats)
        yield (rate.lower_source, rate.lower_caveats), words


def _sources(rates: Sequence[Rate]) -> Field:
    found = {rate.source: rate.citations for rate in rates}
    found |= {rate.sharper_source: rate.sharper_citations for rate in rates}
    found |= {rate.lower_source: "" for rate in rates if rate.lower_source not in found}
    cited = (Cite(name, keys.split()) for name, keys in found.items() if name)
    spans: list[Span] = [span for source in cited for span in ("; ", source)]
    return Field(tuple(spans[1:]), tone=Tone.MUTED)


def _test(law: Law) -> Field:
    error = f", off by {law.held_out_error:.0%}" if law.held_out_points else ""
    return Field(law.prediction.replace("_", " ") + error, tone=_PREDICTIONS[law.prediction])
