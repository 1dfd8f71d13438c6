"""What a study's names mean, in words for a reader who has not seen the study file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mld import plugins
from mld.study.axes import describe


class Term(NamedTuple):
    title: str
    meaning: str


SAMPLER_TERMS = {
    "ula": Term("unadjusted Langevin (ULA)", "a gradient step plus noise, without constraints"),
    "mld": Term(
        "Mirrored Langevin Dynamics (MLD)",
        "a mirror map removes the constraints, and plain Langevin runs on the mapped target",
    ),
    "projected": Term(
        "projected Langevin", "a step that leaves the domain is moved to its nearest point"
    ),
    "myula": Term(
        "proximal Langevin",
        "the Moreau-Yosida unadjusted Langevin algorithm (MYULA), in which the chain may leave the "
        "domain and a penalty pulls it back",
    ),
    "reflected": Term("reflected Langevin", "a step that leaves the domain bounces off its wall"),
    "psgla": Term(
        "proximal gradient Langevin (PSGLA)",
        "a step on the potential's smooth part, then the proximal map of the rest",
    ),
    "mala": Term("Metropolis-adjusted Langevin (MALA)", "it rejects some steps, and has no bias"),
    "mla": Term("the mirror Langevin algorithm (MLA)", "its steps shrink near the walls"),
    "mamla": Term(
        "Metropolis-adjusted mirror Langevin (MAMLA)",
        "its steps shrink near the walls, and it has no bias",
    ),
    "smld": Term("stochastic MLD", "each step sees only a batch of the data"),
    "sgrld": Term(
        "stochastic gradient Riemannian Langevin (SGRLD)", "for Dirichlet posteriors, in batches"
    ),
    "scir": Term(
        "the stochastic Cox-Ingersoll-Ross process (SCIR)", "for Dirichlet posteriors, in batches"
    ),
    "leimkuhler_matthews": Term(
        "a second-order form of MLD (Leimkuhler-Matthews)",
        "each step's noise is averaged with the next, which makes its bias smaller",
    ),
    "baoab": Term("Langevin with momentum (BAOAB)", "it runs in MLD's mirror map"),
    "midpoint": Term("the randomised midpoint method", "it runs in MLD's mirror map"),
    "hmc": Term("Hamiltonian Monte Carlo (HMC)", "it runs in MLD's mirror map, and has no bias"),
    "hit_and_run": Term("hit-and-run", "along each axis in turn, a new point on the chord"),
    "dikin": Term("the Dikin walk", "a random walk whose steps shrink near the walls"),
    "billiard": Term("the billiard walk", "straight flights that bounce off the walls"),
    "draws": Term("saved draws", "another program ran these chains"),
}
TARGET_TERMS = {
    "gaussian": "a Gaussian, without constraints",
    "logistic": "independent logistic coordinates, without constraints",
    "truncated_gaussian": "a Gaussian truncated to a box",
    "uniform_box": "the uniform law on a box",
    "beta": "independent Beta coordinates",
    "correlated_gaussian": "a correlated Gaussian truncated to a box",
    "ball_gaussian": "a Gaussian truncated to a ball",
    "uniform_ball": "the uniform law on a ball",
    "dirichlet": "a Dirichlet on the simplex",
    "uniform_polytope": "the uniform law on a polytope",
    "lasso": "the posterior of a linear regression, on an ℓ1 ball",
}
METRIC_TERMS = {
    "w2": Term("Wasserstein distance", "how far the mass must move, as a root mean square"),
    "tv": Term("total variation distance", "the largest error in the probability of any event"),
    "kl": Term("Kullback-Leibler divergence", "the mean logarithm of the ratio of two densities"),
}
_BRENIER = (
    "Its map is the ideal one, Brenier's, which turns the target into a Gaussian. That needs the "
    "answer beforehand"
)
_LONGEST_SETTING = 60  # a matrix or a long list of counts is left to the study file


def sampler_names(study: Mapping[str, Any]) -> dict[str, str]:
    """Each label of study.json's study, and what it stands for in its first experiment."""
    found: dict[str, str] = {}
    for experiment in study.get("experiments", {}).values():
        for choice in experiment["samplers"]:
            options = dict(choice)
            kind, label = options.pop("kind"), options.pop("label", None)
            parts = [_own(kind, "sampler") or ": ".join(SAMPLER_TERMS[kind])]
            if not plugins.split(kind) and options.get("mirror") == "brenier":
                parts.append(_BRENIER)
                del options["mirror"]
            name = label or plugins.short(kind)
            parts += [*_settings(options), *_searches(experiment.get("search", {}), name)]
            found.setdefault(name, _sentences(parts))
    return found


def target_names(study: Mapping[str, Any]) -> dict[str, str]:
    """Each experiment's name, and its target."""
    found = {}
    for name, experiment in study.get("experiments", {}).items():
        options = dict(experiment["target"])
        kind = options.pop("kind")
        found[name] = _sentences([_own(kind, "target") or TARGET_TERMS[kind], *_settings(options)])
    return found


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _own(kind: str, what: str) -> str | None:
    return f"the study's own {what}, {plugins.short(kind)}" if plugins.split(kind) else None


def _settings(options: Mapping[str, Any]) -> Iterator[str]:
    texts = {key: describe(value) for key, value in options.items()}
    if short := [f"{key} = {text}" for key, text in texts.items() if len(text) < _LONGEST_SETTING]:
        yield f"With {', '.join(short)}"


def _searches(search: Mapping[str, Any], label: str) -> Iterator[str]:
    for key, values in search.items():
        owner, _, option = key.rpartition(".")
        if owner == label:
            yield f"For each cost, {option} is the best of {', '.join(map(describe, values))}"


def _sentences(parts: Iterable[str]) -> str:
    return " ".join(map(sentence, parts))
