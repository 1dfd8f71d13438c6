"""What each table of the section `papers` says. Each function takes a part and its table."""

from mld.sections.papers.findings.bounds import bounds, mixing
from mld.sections.papers.findings.brosse import cube, lasso, moments
from mld.sections.papers.findings.hsieh import convexity, sparse
from mld.sections.papers.findings.wall import boundary

__all__ = ["boundary", "bounds", "convexity", "cube", "lasso", "mixing", "moments", "sparse"]
