"""Where users wait, as whole commands: their processor seconds, and their largest process.

The exact studies have one cell in dimension 4, which is measured and not drawn. Their ratio is to
the first. Planning is a dry run of four samplers on two targets, with a searched option. The last
study runs whole on one core, beside the seconds that its dry run forecasts.
"""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks.speed.commands import ROOT, command, python, scratch, write_study
from benchmarks.speed.tables import Row, table

CELLS, DIMS = (5000, 50_000), 50

# In a process with no earlier children, the largest child is one of this command's.
_METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6)
"""


def _metered(folder: Path, *words: object) -> dict[str, float]:
    seconds, gigabytes = python("-c", _METER, *words, folder=folder).split()[-2:]
    return {"seconds": float(seconds), "GB": float(gigabytes)}


def _measuring(**experiment: Any) -> dict[str, float]:
    with scratch() as folder:
        study = write_study(folder, dims=[4], **experiment)
        return _metered(folder, "mld", "run", study, "--cores", 1, "--until", "measure")


def _exact(rng: np.random.Generator) -> list[Row]:
    far, scale = 10 * round(10 ** rng.uniform(1.5, 3)), float(f"{10 ** rng.uniform(-4, -1.5):.1g}")
    ula = {"target": "gaussian", "samplers": ["ula"]}
    spread = {"kind": "uniform_box", "lower": far - far // 10, "upper": far}
    narrow = {"target": {"kind": "truncated_gaussian", "scale": scale}, "samplers": ["mld"]}
    cases: dict[str, dict[str, Any]] = {
        "ULA on a Gaussian": ula,
        f"from {far:,}": ula | {"start": far},
        f"from the uniform law on [{spread['lower']:,}, {far:,}]": ula | {"start": spread},
        f"ULA on a logistic, from {far:,}": ula | {"target": "logistic", "start": far},
        f"MLD on a Gaussian of scale {scale:g} in [-1, 1]": narrow,
    }
    for case in (ula, ula | {"target": "logistic"}, narrow):  # so that none must compile
        _measuring(**case)
    used = [_measuring(**case) for case in cases.values()]
    return [
        {"exact engine": name, **own, "ratio": own["seconds"] / used[0]["seconds"]}
        for name, own in zip(cases, used, strict=True)
    ]


def _planning(cells: int, rng: np.random.Generator) -> Row:
    targets = {
        "box": {"kind": "truncated_gaussian", "scale": rng.uniform(0.3, 1)},
        "simplex": {"kind": "dirichlet", "alpha": rng.uniform(1, 4)},
    }
    samplers = ["mld", "projected", "mala", "myula"]
    ratios = rng.uniform(1, 4, cells // DIMS // len(targets) - len(samplers) + 1).tolist()
    shared = {
        "samplers": samplers,
        "dims": list(range(2, 2 + DIMS)),
        "search": {"myula.smoothing_ratio": ratios},
    }
    experiments = {name: shared | {"target": target} for name, target in targets.items()}
    with scratch() as folder:
        (study := folder / "planned.yaml").write_text(yaml.safe_dump({"experiments": experiments}))
        own = _metered(folder, "mld", "run", study, "--dry-run")
        words = "-n", "--snakefile", ROOT / "Snakefile", "--configfile", study
        plain = _metered(folder, "snakemake", *words)
    return {
        "cells": cells,
        "`mld run --dry-run`": own["seconds"],
        "`snakemake -n`": plain["seconds"],
    }


def _forecast(sampler: str, alpha: float, dim: int) -> Row:
    target = {"kind": "dirichlet", "alpha": alpha}
    with scratch() as folder:
        study = write_study(folder, target=target, samplers=[sampler], dims=[dim])
        run = "run", study, "--cores", 1
        (minutes,) = re.findall(r"about ([\d.]+) minutes", command(*run, "-n", folder=folder))
        used = _metered(folder, "mld", *run)
    name = f"`{sampler}` on a Dirichlet({alpha:g}) of dimension {dim:,}"
    forecast = 60 * float(minutes)
    return {"study": name, **used, "forecast": forecast, "ratio": used["seconds"] / forecast}


def report(options: Namespace) -> str:
    rng = np.random.default_rng(options.seed)
    tables = (
        _exact(rng),
        [_planning(cells, rng) for cells in CELLS],
        [_forecast("mld", round(rng.uniform(1, 4), 1), 10_000)],
    )
    return "\n\n".join(map(table, tables))
