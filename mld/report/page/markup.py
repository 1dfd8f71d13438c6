"""A table's text as HTML."""

from markupsafe import Markup, escape

from mld.report.tables.table import Cite, Field, Span, Sup, Text, spans, with_powers
from mld.report.tables.widths import breakable

_UNSEEN = Markup("<u>{}</u>")
"""Of no size on the page, but copied with the text: d^0.5 does not become d0.5."""


def html(text: Text) -> Markup:
    return Markup().join(map(_span, spans(text)))


def prose(text: Text) -> Markup:
    """In a sentence, d^0.5 is set as a power."""
    return html(with_powers(text) if isinstance(text, str) else text)


def cell_html(cell: Field) -> Markup:
    note = cell.note and Markup(" <small>{}</small>").format(html(cell.note))
    return _linked(html(cell.text), cell.fit) + (note or "")


def _span(span: Span) -> Markup:
    if isinstance(span, Sup):
        before, _, after = span.typed.partition(span.text or " ")
        power = _linked(escape(span.text), span.fit)
        closing = _UNSEEN.format(after) if after else ""
        return Markup("<sup>{}{}{}</sup>").format(_UNSEEN.format(f"^{before}"), power, closing)
    return Markup(breakable(span.text if isinstance(span, Cite) else span, escape, "<wbr>"))


def _linked(text: Markup, fit: int | None) -> Markup:
    return text if fit is None else Markup('<a href="#fit-{}">{}</a>').format(fit, text)
