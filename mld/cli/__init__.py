"""The `mld` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from mld.garbage import lasting
from mld.runs import shipped_studies


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="mld", description="Measure how fast constrained Langevin samplers converge."
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, more: str) -> argparse.ArgumentParser:
        description = f"{summary.capitalize()}. {more}"
        return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)

    run = command(
        "run",
        "run a study in the current folder",
        "Tables go to results/NAME and figures to figures/NAME. The same command resumes a run "
        "that was stopped. Other options, after STUDY, are passed to Snakemake.",
    )
    run.add_argument(
        "study",
        nargs="?",
        default="default",
        metavar="STUDY",
        help=f"a study file, or one of {', '.join(shipped_studies())} (default: default)",
    )
    run.add_argument(
        "-c", "--cores", default="all", metavar="N", help="cores to use (default: all)"
    )
    run.add_argument(
        "-n", "--dry-run", action="store_true", help="check the study, and say what is due and why"
    )
    run.add_argument("--replace", action="store_true", help="overwrite another study of this name")
    run.add_argument("--profile", help="slurm, or the folder of a Snakemake profile")

    plot = command(
        "plot",
        "redraw a study's figures and report from its tables",
        "No chain is run. The figures of results/NAME go to figures/NAME, and those of any other "
        "folder to FOLDER/figures. The report is written to FOLDER.",
    )
    plot.add_argument("folder", type=Path, metavar="FOLDER", help="such as results/default")
    plot.add_argument("--out", type=Path, metavar="DIR", help="write everything here instead")

    compare = command(
        "compare",
        "list the exponents and costs that differ between two results",
        "A pair differs if its intervals do not meet, or if only one has a number.",
    )
    compare.add_argument("before", type=Path, metavar="A", help="a folder of results")
    compare.add_argument("after", type=Path, metavar="B", help="another")

    score = command(
        "score",
        "score another tool's draws against a target",
        "Prints lower bounds on W2, TV and KL, with intervals. Draws along a chain are thinned "
        "until they are independent. "
        "Example: mld score x.csv --target '{kind: dirichlet, alpha: 2}'",
    )
    score.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="CSV (also CmdStan's, or gzipped), Parquet, NetCDF, HDF5, .npy or .npz; "
        "several files are several chains",
    )
    score.add_argument(
        "--target",
        required=True,
        help="a name, or YAML with kind and options; dim is the file's unless given",
    )
    score.add_argument(
        "--columns",
        nargs="+",
        default=[],
        metavar="NAME",
        help="the columns or the array to use; p stands for p.1, p.2, ... or p[0], p[1], ...",
    )
    score.add_argument(
        "--independent",
        action="store_true",
        help="assert that the draws are independent: do not thin",
    )
    score.add_argument("--seed", type=int, default=0, help="of the exact draws (default: 0)")
    score.add_argument("--json", action="store_true", help="print JSON")

    command("list", "list the studies, targets and samplers", "Options are shown with defaults.")

    init = command(
        "init",
        "write a study and a plug-in to start from",
        "They are study.yaml and my.py. No file is overwritten.",
    )
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="(default: this folder)")
    return top


def main(words: Sequence[str] | None = None) -> int:
    top = parser()
    arguments, arguments_for_snakemake = top.parse_known_args(words)
    if arguments_for_snakemake and arguments.command != "run":
        top.error(f"unrecognized arguments: {' '.join(arguments_for_snakemake)}")
    arguments.others = arguments_for_snakemake
    try:
        with lasting():
            command = importlib.import_module(f"mld.cli.{arguments.command}")
        return int(command.main(arguments))
    except (ValueError, OSError) as error:
        from mld.settings import explain

        print(f"Error: {explain(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
