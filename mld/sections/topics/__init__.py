"""Latent Dirichlet Allocation by the samplers of the simplex."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mld.blocks import Text
from mld.report.files import figure_stem
from mld.sections.account import Account
from mld.sections.base import Subject, Task
from mld.sections.topics import contest, horizon
from mld.sections.topics.schema import PosteriorExperiment, TopicExperiment
from mld.sections.topics.summary import tables as tables
from mld.settings import at

TITLE, SETTINGS = "Topic models", dict[Text, TopicExperiment]


def tasks(settings: Mapping[str, TopicExperiment], seed: int) -> Iterator[Task]:
    for name, experiment in settings.items():
        with at(f"topics.{name}"):
            if isinstance(experiment, PosteriorExperiment):
                yield horizon.task(name, experiment, seed)
            else:
                yield from contest.tasks(name, experiment, seed)


def subjects(stored: Mapping[str, Any]) -> Iterator[Subject]:
    from mld.sections.topics import figures, findings

    for name, experiment in stored.items():
        kind, own = ("horizon", horizon) if "posterior" in experiment else ("perplexity", contest)
        stem = f"topics.{figure_stem(name, kind)}"
        yield Subject(stem, own.TABLES, getattr(figures, kind), getattr(findings, kind), name)


def answer(accounts: Sequence[Account]) -> str:
    """That of the first two experiments. Each of the others has its verdict."""
    said = " ".join(account.headline for account in accounts[:2])
    return said.replace(" SMLD ", " SMLD (stochastic mirrored Langevin) ", 1)
