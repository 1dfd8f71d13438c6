"""Which published rates a study attains, and by what power it stays short of the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mld.rates import Quantity, Verdict
from mld.report.tables.rates import Rate
from mld.report.tables.table import Cite, Field, Table, Text, Tone


@dataclass(frozen=True)
class Claim:
    """One published exponent, against one measured."""

    rate: Rate
    source: Cite
    printed: float
    bound: float
    """With any growth that the printed one hides."""
    verdict: Verdict
    caveats: str

    @property
    def slack(self) -> float:
        gap = self.bound - self.rate.exponent
        return -gap if self.rate.quantity is Quantity.BIAS_VS_STEP else gap

    @property
    def gravity(self) -> tuple[int, float]:
        """Least for the claim that is most nearly broken."""
        return list(_JUDGEMENTS).index(self.verdict), self.slack

    @property
    def subject(self) -> str:
        what = "bias" if self.rate.quantity is Quantity.BIAS_VS_STEP else "cost"
        return f"{what} against {self.rate.variable}"


_JUDGEMENTS = {
    Verdict.SLOWER_THAN_BOUND: ("exceeded", Tone.DISAGREES),
    Verdict.MATCHES: ("tight", Tone.AGREES),
    Verdict.INCONCLUSIVE: ("too close to call", Tone.MUTED),
    Verdict.FASTER_THAN_BOUND: ("loose", Tone.PLAIN),
}


def claims(rates: Iterable[Rate]) -> Iterator[Claim]:
    """The bound that each resolved exponent is judged by, and any sharper one."""
    for rate in (rate for rate in rates if rate.resolved):
        if rate.verdict in _JUDGEMENTS:
            source = Cite(rate.source, rate.citations.split())
            bound = rate.judged_against
            yield Claim(rate, source, rate.published, bound, rate.verdict, rate.caveats)
        if rate.sharper_verdict in _JUDGEMENTS:
            source = Cite(rate.sharper_source, rate.sharper_citations.split())
            verdict = Verdict(rate.sharper_verdict)
            yield Claim(rate, source, rate.sharper, rate.sharper, verdict, rate.sharper_caveats)


def nearest(rates: Iterable[Rate]) -> list[Claim]:
    """A bound is a worst case, so it is held against the experiment that comes nearest to it."""
    same = defaultdict(list)
    for claim in claims(rate for rate in rates if not rate.refuted):
        rate = claim.rate
        same[rate.kind, claim.source.text, claim.printed, rate.metric, rate.quantity].append(claim)
    found = (min(own, key=lambda claim: claim.gravity) for own in same.values())
    return sorted(found, key=lambda claim: claim.gravity[0])


def tightness(found: Iterable[Claim]) -> Table:
    return Table(
        "tightness",
        "How tight the published bounds are",
        "Each published exponent, beside the measured one that comes nearest to it. A bound is "
        "tight if a target here attains it. One that is loose may be tight on a harder target.",
        ["sampler", "exponent", "published", "measured", "the bound is", "source"],
        [_row(claim) for claim in found],
        labels=2,
    )


def _row(claim: Claim) -> list[Field | Text]:
    rate, (judgement, tone) = claim.rate, _JUDGEMENTS[claim.verdict]
    printed = "" if claim.printed == claim.bound else f"printed as {claim.printed:.3g}"
    if claim.verdict is Verdict.FASTER_THAN_BOUND:
        judgement += f" by {claim.slack:.1f}"
    caveat = "the run differs from the theorem's" if claim.caveats else ""
    fit = None if rate.axis else rate.index  # the page plots no fit along a swept option
    return [
        rate.sampler,
        f"{claim.subject}, in {rate.label}",
        Field(f"{claim.bound:.3g}", printed),
        Field(f"{rate.exponent:z.2f}", f"on {rate.experiment}", fit=fit),
        Field(judgement, caveat, tone),
        (claim.source,),
    ]
