"""One colour and marker for each sampler."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

from matplotlib.colors import to_rgb


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str

    def tint(self, strength: float) -> tuple[float, float, float]:
        red, green, blue = (1 - strength * (1 - part) for part in to_rgb(self.colour))
        return red, green, blue


# Okabe and Ito's colours, then Paul Tol's. No palette keeps a dozen apart for every reader, so
# each sampler has its own marker too.
KNOWN = {
    "mld": Style("#0072B2", "o"),
    "projected": Style("#D55E00", "s"),
    "myula": Style("#009E73", "^"),
    "ula": Style("#555555", "D"),
    "reflected": Style("#E69F00", "v"),
    "psgla": Style("#CC79A7", "<"),
    "mala": Style("#882255", ">"),
    "mla": Style("#56B4E9", "p"),
    "mamla": Style("#332288", "h"),
    "sgrld": Style("#999933", "d"),
    "scir": Style("#AA4499", "P"),
    "smld": Style("#44AA99", "X"),
}
# The two lengths are coprime, so 56 labels pass before a pair repeats.
_SPARE_COLOURS = ("#000000", "#EE3377", "#997700", "#117733", "#994455", "#999999", "#6699CC")
_SPARE_MARKERS = ("*", "H", "s", "^", "D", "v", "o", "P")


def assign_styles(samplers: Iterable[str]) -> dict[str, Style]:
    spare = map(Style, cycle(_SPARE_COLOURS), cycle(_SPARE_MARKERS))
    return {name: KNOWN.get(name) or next(spare) for name in dict.fromkeys(samplers)}
