"""Tables in LaTeX: a file that compiles alone, or that a paper can input."""

import math
import re
import unicodedata
from string import Template

from mld.report.tables.table import Cite, Field, Span, Sup, Table, Text, Tone, plain, spans
from mld.report.tables.widths import Width, breakable, widths

# LaTeX disarms \@nodocument at \begin{document}, which tells the two uses apart.
_FILE = Template(r"""% Compile this file, or \input it in a paper that loads booktabs and longtable.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\aftertables{}
\else
  \documentclass{article}
  \usepackage{booktabs,longtable}
  \def\aftertables{$bibliography\end{document}}
  \begin{document}
\fi
$tables\aftertables
""")
_TABLE = Template(r"""\begingroup$size\setlength{\tabcolsep}{2pt}\setlength{\LTcapwidth}{\linewidth}
\protected\def\_{\textunderscore\allowbreak}
\begin{longtable}{$columns}
\caption[{$title}]{$title. $caption}\\
\toprule $head \midrule\endfirsthead
\toprule $head \midrule\endhead
\bottomrule\endlastfoot
$body
\end{longtable}
\endgroup
""")
_BIBLIOGRAPHY = (
    r"\bibliographystyle{plain}"
    r"\IfFileExists{references.bib}{\bibliography{references}}{\bibliography{../references}}"
)
_LINE, _GAP = 345, 4  # in points: the line of a plain article, and the gap between columns
_SIZES = {r"\small": 4.63, r"\footnotesize": 4.25, r"\scriptsize": 3.99, r"\tiny": 3.41}
"""The points that a digit takes."""

_SIGNS = {
    **{"≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "∝": r"\propto", "≠": r"\neq", "∈": r"\in"},
    **{"×": r"\times", "·": r"\cdot", "−": "-", "±": r"\pm", "√": r"\surd", "→": r"\to"},
    **{"∞": r"\infty", "∇": r"\nabla", "‖": r"\|", "ℓ": r"\ell", "…": r"\ldots", "⁻": "^-"},
    **{"½": r"\frac12", "¼": r"\frac14", "†": r"^\dagger", "÷": r"\div", "§": r"\S"},
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
).split()
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # Braces stop ligatures, and keep a row's first letter from being read as an option of \\.
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    **{
        letter: rf"\ensuremath{{\{name}}}"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK, strict=True)
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    **{sign: rf"\ensuremath{{{code}}}" for sign, code in _SIGNS.items()},
    **{sign: f"\\textsuperscript{{{digit}}}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{sign: f"\\textsubscript{{{digit}}}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"“": "{``}", "”": "{''}", "‘": "{`}", "’": "'", "–": "{--}", "—": "{---}", "\xa0": "~"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0307\u0308\u030c", "`'^~.\"v", strict=True))


def latex(*tables: Table) -> str:
    text = "".join(map(_table, tables))
    return _FILE.substitute(tables=text, bibliography=_BIBLIOGRAPHY if r"\cite{" in text else "")


def _table(table: Table) -> str:
    needs, blocks = widths(table, _as_set), []
    size, shares = _fitted(needs)
    for heading, rows in table.groups:
        lines = [_row(list(map(_cell, row))) for row in rows]
        if heading:
            title = " ".join(rf"\textbf{{{_text(c.text)}}} {_text(c.note)}" for c in heading)
            across = rf"\multicolumn{{{len(needs)}}}{{{_column(1)}}}{{\raggedright {title}}} \\*"
            lines.insert(0, across)
        blocks.append("\n\\addlinespace[2pt]\n".join(lines))
    return _TABLE.substitute(
        size=size,
        columns="".join(map(_column, shares)),
        title=_prose(table.title),
        caption=_text(table.caption),
        head=_row(list(map(_text, table.headers[table.grouped :]))),
        body="\n\\midrule\n".join(blocks),
    )


def _fitted(needs: list[Width]) -> tuple[str, list[float]]:
    """The largest type that is comfortable, and each column's share of the line."""
    rooms = {size: (_LINE - _GAP * len(needs)) / digit for size, digit in _SIZES.items()}
    *usual, smallest = rooms
    least = sum(need.least for need in needs)
    roomy = (size for size in usual if rooms[size] >= sum(need.comfortable for need in needs))
    size = next(roomy, usual[-1] if rooms[usual[-1]] >= least else smallest)
    wishes = [need.most - need.least + 1 for need in needs]
    spare = max(rooms[size] - least, 0) / sum(wishes)
    points = [
        _GAP + _SIZES[size] * (need.least + spare * wish)
        for need, wish in zip(needs, wishes, strict=True)
    ]
    return size, [own / sum(points) for own in points]


def _column(share: float) -> str:
    return rf"p{{\dimexpr{math.floor(999 * share) / 1000}\linewidth-2\tabcolsep\relax}}"


def _row(cells: list[str]) -> str:
    return " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline"


def _cell(cell: Field) -> str:
    text = _text(cell.text)
    if text and cell.tone in (Tone.DISAGREES, Tone.BEST):
        text = rf"\textbf{{{text}}}"
    note = rf"\textit{{{_text(cell.note)}}}" if cell.note else ""
    return r"\newline ".join(filter(None, [text.strip(), note]))


def _as_set(text: Text) -> str:
    """For its width: a citation is a number, and a line may end after an underscore."""
    cited = tuple("[00]" if isinstance(s, Cite) and s.keys else s for s in spans(text))
    return plain(cited).replace("_", "_ ")


def _text(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    if isinstance(span, Sup):
        return rf"\textsuperscript{{{_prose(span.text)}}}"
    if isinstance(span, Cite):
        return rf"\cite{{{','.join(span.keys)}}}" if span.keys else _prose(span.text)
    return _prose(span)


def _prose(text: str) -> str:
    return breakable(re.sub(r"(?<![^\s(])-(?=\d)", "−", text), escape, r"\allowbreak{}")


def escape(text: str) -> str:
    parts = re.split("-(?=-)", re.sub(r"[^\S\xa0]+", " ", text))  # two hyphens would be a dash
    return "-{}".join("".join(map(_letter, part)) for part in parts)


def _letter(letter: str) -> str:
    if letter in _ESCAPES or (letter.isascii() and letter.isprintable()):
        return _ESCAPES.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    # pdfLaTeX stops at a letter that its fonts lack.
    return f"{{[}}U+{ord(letter):04X}{{]}}"
