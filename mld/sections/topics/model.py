"""Fitted topics, and what they say about new documents. Every method is scored here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mld.arrays import Array
from mld.sections.topics.counts import as_counts
from mld.sections.topics.gibbs import assign
from mld.streams import generator

SWEEPS = 60
"""To estimate a document's shares."""


@dataclass(frozen=True, eq=False)
class TopicModel:
    topics: Array
    """A row for each topic: its probability of each word."""
    document_prior: float

    def top_words(
        self, vocabulary: Sequence[Any] | Mapping[Any, int] | None = None, count: int = 10
    ) -> list[list[Any]]:
        """Each topic's likeliest words, or without a vocabulary their columns.

        A vocabulary lists the columns' words, or maps each word to its column.
        """
        words = self.topics.shape[1]
        if isinstance(vocabulary, Mapping):
            vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
        names = np.arange(words) if vocabulary is None else np.asarray(vocabulary, dtype=object)
        if names.shape != (words,):
            raise ValueError(f"the topics have {words} words, but the vocabulary has {names.size}")
        return names[np.argsort(-self.topics, axis=1, kind="stable")[:, :count]].tolist()

    def shares(self, counts: Any, seed: int = 0) -> Array:
        """The posterior mean of each document's topic shares, a row each."""
        documents = as_counts(counts, self.topics.shape[1])
        prior, stream = self.document_prior, generator(seed, "shares")
        weights = prior + assign(documents, self.topics.T, prior, SWEEPS, stream)[1]
        return weights / weights.sum(axis=1, keepdims=True)

    def perplexity(self, counts: Any, seed: int = 0) -> float:
        """By document completion: a random half of each document's tokens predicts the rest.

        The halves depend on the counts and the seed alone, so all models meet the same ones.
        Patterson & Teh hold out every tenth word instead, so their figures are not comparable.
        """
        documents = as_counts(counts, self.topics.shape[1])
        hidden = documents.copy()
        hidden.data = generator(seed, "halves").binomial(documents.data, 0.5)
        hidden.eliminate_zeros()
        if not hidden.nnz:
            raise ValueError("these documents have too few words to hold any out")
        shares, held = self.shares(documents - hidden, seed), hidden.tocoo()
        chances = sum(
            share[held.row] * topic[held.col]
            for share, topic in zip(shares.T, self.topics, strict=True)
        )
        with np.errstate(divide="ignore"):
            return math.exp(-(held.data @ np.log(chances)) / held.data.sum())
