"""The table of published bounds."""

from collections.abc import Iterable, Iterator

from mld.distances import METRICS
from mld.rates.published import CONFIRMATIONS, Record
from mld.report.tables.rates import words
from mld.report.tables.table import Cite, Field, Span, Sup, Table, Text

_CAPTION = (
    "The theorems on this study's samplers. A run is judged against the first whose assumptions "
    "hold. Each gives the iterations to accuracy ε in dimension d, without logarithms, or the bias "
    "at a step size. κ is the condition number, an exponent 0 of ε stands for a cost in log(1/ε), "
    "and ? for an exponent that the source does not give."
)
_STARTS = {"any": "anywhere", "minimiser": "at the mode", "warm": "warm"}
_ITERATES = {"last": "the last iterate", "uniform": "an iterate drawn at random"}


def record_table(records: Iterable[Record]) -> Table:
    rows = [
        [", ".join(record.samplers), _assumed(record), _bounds(record), _source(record)]
        for record in records
    ]
    headers = ["sampler", "assumes", "bound", "source"]
    return Table("published-bounds", "Published bounds", _CAPTION, headers, rows)


def _assumed(record: Record) -> Field:
    domains = f"on a {' or '.join(record.domains)}" if record.domains else ""
    return Field(
        "; ".join(filter(None, [words(", ".join(record.assumes or ())), domains])),
        f"Of {_ITERATES[record.iterate]}, with a {record.schedule} step, "
        f"starting {_STARTS[record.start]}.",
    )


def _bounds(record: Record) -> Text:
    return tuple(span for bound in _each(record) for span in (";\n", *bound))[1:]


def _each(record: Record) -> Iterator[tuple[Span, ...]]:
    side = "at least " if record.bound == "lower" else ""
    dim = Sup("?" if record.dim is None else f"{record.dim:.3g}")
    kappa = () if record.condition_number is None else ("κ", Sup(f"{record.condition_number:.3g}"))
    for metric, power in record.epsilon.items():
        cost = *kappa, " d" if kappa else "d", dim, "/ε", Sup(f"{power:.3g}")
        yield f"{METRICS[metric].label} cost: {side}", *cost
    for metric, order in record.bias.items():
        yield f"{METRICS[metric].label} bias: {side}step", Sup(f"{order:.3g}")


def _source(record: Record) -> Field:
    remarks = {
        "Unconfirmed:": record.unconfirmed,
        "It judges no run, for it is of": record.other_algorithm,
        "Caveat:": record.differs,
    }
    notes = [f"{opening} {text}." for opening, text in remarks.items() if text]
    source = Cite(record.source, record.cite or ()), f": {CONFIRMATIONS[record.confirmed]}"
    return Field(source, " ".join([*notes, record.note]).strip())
