"""mld plot: a study's figures and report, from its tables alone."""

import os
from argparse import Namespace
from pathlib import Path

from mld.report.files import PAGE
from mld.results import load

_MOST_CORES = 4
"""More would take memory and save little: the start and the page do not get quicker."""


def main(arguments: Namespace) -> int:
    results = load(arguments.folder)
    folder = Path(os.path.abspath(results.folder))
    # The folder's name, not the study's, so that a copy does not overwrite its original's figures.
    beside = folder.parent.name == "results"
    usual = folder.parents[1] / "figures" / folder.name if beside else folder / "figures"
    figures, documents = arguments.out or usual, arguments.out or results.folder
    results.draw(figures, cores=min(os.cpu_count() or 1, _MOST_CORES))
    results.write_documents(documents, figures)
    if lacking := [stem for stem, able in results.stems().items() if not able]:
        kept = sum((figures / f"{stem}.png").exists() for stem in lacking)
        print(f"Distance figures: {kept} kept as they were, and {len(lacking) - kept} not drawn.")
        print(results.why_no_curves())
    print(f"Figures: {figures}\nReport:  {documents / PAGE}")
    return 0
