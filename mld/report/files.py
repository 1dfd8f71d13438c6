"""The names of a study's figures and documents, known before anything is drawn."""

import hashlib
import re
from collections.abc import Iterable

from mld.rates.sweeps import Member, families
from mld.report.figures.panels import KINDS, swept_kind

OVERVIEWS = ("overview", "rates", "talk", "ranking", "seconds")
"""Each is a module of `figures`, whose `draw` makes a page of a study's tables."""

FORMATS = ("png", "pdf")
PAGE = "report.html"


def slug(name: str) -> str:
    """A safe file name. Names that had to be changed get a hash, so that no two collide."""
    safe = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:60]
    return (
        safe if safe == name else f"{safe or 'x'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    )


def figure_stem(experiment: str, kind: str) -> str:
    return f"{slug(experiment)}.{kind}"


def subjects(experiments: Iterable[str], members: Iterable[Member] = ()) -> dict[str, list[str]]:
    """The kinds of figure of each experiment, and of each family along a swept option.

    An axis gets one figure. Of its values, only the first gets an experiment's usual figures.
    """
    found = families(members)
    later = {m.experiment for own in found for m in own if m.experiment != own[0].experiment}
    kinds = {name: list(KINDS) for name in experiments if name not in later}
    swept = {
        (own[0].family_experiment, own[0].axis): 0 for own in found if own[0].experiment in kinds
    }
    for name, axis in swept:
        kinds.setdefault(name, []).append(swept_kind(axis))
    return kinds


def figure_stems(experiments: Iterable[str], members: Iterable[Member] = ()) -> list[str]:
    own = subjects(experiments, members).items()
    return [*OVERVIEWS, *(figure_stem(name, kind) for name, kinds in own for kind in kinds)]
