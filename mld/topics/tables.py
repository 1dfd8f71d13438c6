"""The tables of the section `topics`, from its jobs' rows."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from mld.files import write_text
from mld.study.tables import KEYS, escape_formulas
from mld.study.topics_schema import CorpusExperiment, TopicExperiment
from mld.topics.contest import Row

_METHOD = "experiment sampler kind"
CORPUS_COLUMNS = {
    "summary": (
        f"{_METHOD} perplexity least greatest best_of_seeds vs_gibbs seeds failed documents "
        "seconds step decay_time at_edge"
    ).split(),
    "curves": (
        f"{_METHOD} seed step decay_time documents seconds perplexity validation status"
    ).split(),
    "search": f"{_METHOD} step decay_time perplexity status chosen".split(),
    "words": "experiment sampler topic words".split(),
}
POSTERIOR_COLUMNS = {
    "horizons": [*KEYS, *"iteration step_size value low high floor method status fitted".split()],
    "rates": [*KEYS, *"quantity exponent low high points method published source verdict".split()],
}


def table_names(experiments: Mapping[str, TopicExperiment]) -> list[str]:
    kinds = (
        CORPUS_COLUMNS if isinstance(experiment, CorpusExperiment) else POSTERIOR_COLUMNS
        for experiment in experiments.values()
    )
    return list(dict.fromkeys(name for kind in kinds for name in kind))


def write_tables(jobs: Iterable[Path], paths: Mapping[str, Path]) -> None:
    results = [json.loads(path.read_bytes()) for path in jobs]
    tables = {
        name: pd.DataFrame([row for job in results for row in job.get(name, [])], columns=columns)
        for name, columns in (CORPUS_COLUMNS | POSTERIOR_COLUMNS).items()
    }
    summary = _summary(tables["curves"], tables["search"])
    tables["summary"] = pd.DataFrame(summary, columns=CORPUS_COLUMNS["summary"])
    for name, path in paths.items():
        table = escape_formulas(tables[name])
        write_text(path, table.to_csv(index=False, float_format="%.6g", lineterminator="\n"))


def _summary(curves: pd.DataFrame, search: pd.DataFrame) -> Iterator[Row]:
    """Each method's final test perplexity: the median over its seeds, failed ones included."""
    ends = curves.drop_duplicates(["experiment", "sampler", "seed"], keep="last")
    for (experiment, sampler), runs in ends.groupby(["experiment", "sampler"], sort=False):
        gibbs = ends[(ends.experiment == experiment) & (ends.kind == "gibbs")]
        steps = search.step[(search.experiment == experiment) & (search.sampler == sampler)]
        best = runs.iloc[runs.validation.argmin()]
        yield {
            **best[[*_METHOD.split(), "step", "decay_time"]],
            "perplexity": runs.perplexity.median(),
            "least": runs.perplexity.min(),
            "greatest": runs.perplexity.max(),
            "best_of_seeds": best.perplexity,
            "vs_gibbs": runs.perplexity.median() / gibbs.perplexity.median(),
            "seeds": len(runs),
            "failed": (runs.status != "ok").sum(),
            "documents": runs.documents.max(),
            "seconds": runs.seconds.median(),
            "at_edge": steps.nunique() > 1 and best.step in (steps.min(), steps.max()),
        }
