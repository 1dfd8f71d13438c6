"""Time mld beside its peers, and print the results as Markdown."""

import argparse
import importlib
import os
import sys
from functools import partial
from types import ModuleType

from benchmarks.speed import machine, timing

USUAL = "sample others paired small own cores exact scaling interfaces features waits".split()
SECTIONS = [*USUAL, "avx", "study"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(USUAL)} (the default), avx or study",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the random inputs (default: 0)")
    parser.add_argument("--study", default="default", help="the one that the section `study` runs")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    if options.seed < 0:
        parser.error("--seed is a number from 0")
    return options


def show(section: ModuleType, options: argparse.Namespace) -> None:
    print(section.report(options), flush=True)


def main() -> None:
    options = parse()
    print(f"# Speed\n\n{machine.describe()} Seed {options.seed}.", flush=True)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Libraries start their threads on import, so the sections are imported only once pinned.
    with machine.pinned(1):
        for name in options.sections or USUAL:
            section = importlib.import_module(f"benchmarks.speed.sections.{name}")
            print(f"\n## {name}\n\n{section.__doc__.strip()}\n", flush=True)
            seconds = timing.cpu(partial(show, section, options))
            print(f"({name} took {seconds:.0f} s of processor time)", file=sys.stderr)


if __name__ == "__main__":
    main()
