"""How the report names and draws each kind of method.

On a corpus, a study's `smld` is the preconditioned heuristic. The sampler `smld` of the rest of
the suite, which the theorem covers, is `smld-published` there. So the report calls neither `smld`.
"""

from dataclasses import dataclass

from mld.report.figures.styles import KNOWN, Style
from mld.sections.account import TERMS

STRAYS = "its limit is not the posterior"


@dataclass(frozen=True)
class TopicMethod:
    name: str
    style: Style
    faithful: bool
    """Whether it is built to sample the posterior, as its step shrinks."""
    meaning: str

    def called(self, label: str) -> str:
        """A study's own label stays, with the method's name after it."""
        return self.name if METHODS.get(label) is self else f"{label} ({self.name})"


PUBLISHED = TopicMethod(
    "published SMLD",
    KNOWN["smld"],
    True,
    "Stochastic mirrored Langevin dynamics, as in the theorem of Hsieh et al. 2018: Langevin steps "
    "on log-probabilities, from a batch of the data at a time. On a corpus, a study file and the "
    "full tables call it smld-published.",
)
METHODS = {
    "smld-published": PUBLISHED,
    "smld": TopicMethod(
        "preconditioned SMLD",
        Style("#332288", "o"),
        False,
        "A heuristic with its own step for each topic and word. Nothing corrects for the changing "
        "steps, so its limit is not the posterior and no theorem covers it. On a corpus, a study "
        "file and the full tables call it smld.",
    ),
    "smld-approximate": TopicMethod(
        "approximate SMLD",
        Style("#D55E00", "^"),
        False,
        "SMLD with max(0, 1 + y) in place of exp(y), so its limit is not the posterior. We have "
        "not confirmed this form against the paper. A study file calls it smld-approximate.",
    ),
    "sgrld": TopicMethod(
        "SGRLD", KNOWN["sgrld"], True, TERMS["SGRLD"] + " By Patterson & Teh 2013."
    ),
    "scir": TopicMethod("SCIR", KNOWN["scir"], True, TERMS["SCIR"] + " By Baker et al. 2018."),
    "gibbs": TopicMethod(
        "collapsed Gibbs",
        Style("#000000", "s"),
        True,
        "The standard sampler for topic models, from the package lda. Each step reads the whole "
        "corpus.",
    ),
    "online-vb": TopicMethod(
        "online VB",
        Style("#56B4E9", "v"),
        False,
        "Online variational Bayes, from scikit-learn. It fits an approximation, so its limit is "
        "not the posterior.",
    ),
}
