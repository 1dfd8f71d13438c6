"""Text as NumPy, pandas, R, Stan and spreadsheets save it, handed to pandas a batch at a time."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from mld.draws.names import Role

_NUMBER = re.compile(r"[-+]?(([\d.,]*\d[.,]?)(e[-+]?\d+)?|nan?|inf(inity)?)", re.IGNORECASE)
# A spreadsheet's errors, such as #DIV/0! and #N/A, start like comments.
_COMMENT = re.compile(r'[ "]*(sep=|#(?!N/A|[A-Z/0]+[!?]|#+"?[,;\t]))')
_SAMPLE = 200  # lines from which the layout is read
_BATCH = 2**21  # characters


class Text:
    """Yields tables whose index is the number of the line."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._comments: list[tuple[int, str]] = []
        """Each with the number of other lines before it."""
        self._lines = self._filled(lines)
        self._first = dict(islice(self._lines, _SAMPLE))
        if len(rows := list(self._first.values())) < 2:
            raise ValueError("it holds fewer than two rows")
        self._delimiter = next((mark for mark in ";\t," if mark in rows[len(rows) // 2]), " ")
        head, *self._sample = self._cells(rows)
        self._width = len(self._sample[len(self._sample) // 2])
        if header := _header(head, self._width):
            del self._first[min(self._first)]
        # As many names as cells show that no comma is a decimal mark. R leaves one name out.
        named = bool(header) and len(head) == self._width
        self._decimal = _decimal_mark(self._sample, self._delimiter, named)
        self._headed, self.open_end = bool(header), False
        names = header or self._commented_header(head) or [""] * self._width
        self._names = {
            at: name or f"#{at + 1}"
            for at, name in enumerate(names)
            if name or any(any(row[at : at + 1]) for row in self._sample)
        }

    def __iter__(self) -> Iterator[pd.DataFrame]:
        batch, size = self._first, _BATCH // max(map(len, self._first.values())) + 1
        while batch:
            for number, line in batch.items():
                plain = line.count(self._delimiter) == self._width - 1 and line[0] != " "
                if not plain and len(self._cells([line])[0]) != self._width:
                    raise ValueError(
                        f"line {number} does not have {self._width} cells like the others: "
                        f"{line.strip():.60}"
                    )
            if not line.endswith("\n"):
                self._check_end(number, line)
            table = pd.read_csv(
                io.StringIO("".join(batch.values())),
                sep=r"\s+" if self._delimiter == " " else self._delimiter,
                names=range(self._width),
                decimal=self._decimal,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=["nan", "-nan", "NaN", "NAN"],
                low_memory=False,
            )
            table = table[list(self._names)].set_axis(list(self._names.values()), axis=1)
            yield table.set_axis(pd.Index(list(batch), name="line"))
            batch = dict(islice(self._lines, size))

    def warm_up(self) -> int:
        """How many of the draws that were read Stan's comments mark as warm-up."""
        for before, comment in self._comments:
            if "Adaptation terminated" in comment:
                return max(before - self._headed, 0)
        said = dict(re.findall(r"(\w+) ?= ?(\w+)", "".join(line for _, line in self._comments)))
        if said.get("save_warmup") not in ("1", "true") or said.get("algorithm") == "fixed_param":
            return 0
        iterations = int(said.get("num_warmup") or said.get("warmup", 0))
        return math.ceil(iterations / int(said.get("thin", 1)))

    def _filled(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        count = 0
        for number, line in enumerate(lines, start=1):
            if _COMMENT.match(line):
                self._comments.append((count, line))
            elif line.strip(' \t\n,;"'):
                count += 1
                yield number, line

    def _cells(self, lines: list[str]) -> list[list[str]]:
        trimmed = (line.strip() if self._delimiter == " " else line for line in lines)
        rows = csv.reader(trimmed, delimiter=self._delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]

    def _commented_header(self, draw: list[str]) -> list[str]:
        """np.savetxt writes names as a comment. Prose may have as many words, and say `chain`."""
        for line in reversed([line for before, line in self._comments if not before]):
            names = re.findall(r"(?:\[.*?]|[^\s,;#\"])+", line)
            if len(set(names)) == len(names) == len(draw) and all(map(_may_name, names, draw)):
                return names
        return []

    def _check_end(self, number: int, line: str) -> None:
        self.open_end, last = True, self._cells([line])[0][-1]
        if len(last) + 1 < min(len(row[-1]) for row in self._sample[:-1] or [[last]]):
            raise ValueError(
                f"line {number} seems cut short: it has no line break, and ends in {last!r}. "
                "Delete it, or end it with a line break if it is whole"
            )


def _may_name(word: str, cell: str) -> bool:
    if Role.of(word) in (Role.CHAIN, Role.DRAW, Role.INDEX) and _NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".")).is_integer()
    return not _NUMBER.fullmatch(word)


def _decimal_mark(rows: list[list[str]], delimiter: str, named: bool) -> str:
    marks = set("".join(cell for row in rows for cell in row if _NUMBER.fullmatch(cell))) & {*".,"}
    if len(marks) == 2:
        raise ValueError("its numbers have both points and commas: save them with one decimal mark")
    if not (marks or named) and delimiter == "," and all(row[-1].isdecimal() for row in rows):
        raise ValueError(
            "no number has a decimal point, so its commas may be decimal marks: "
            "save it with decimal points, or with semicolons between the cells"
        )
    return marks.pop() if marks else "."


def _header(names: list[str], width: int) -> list[str]:
    """The columns' names, or nothing if the first row is a draw."""
    filled = [name for name in names if name]
    # Without names of its own, pandas numbers the columns.
    counted = any(filled == list(map(str, range(k, k + len(filled)))) for k in (0, 1))
    if not counted and any(map(_NUMBER.fullmatch, filled)):
        return []
    if len(names) not in (width, width - 1):
        raise ValueError(f"its first line has {len(names)} cells but the others have {width}")
    return [""] * (width - len(names)) + names  # R gives the column of row names no cell
