"""The lasso paths of Brosse et al. (2017), Figure 4: MYULA's medians beside the posterior's."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from mld.arrays import Array
from mld.blocks import Block, Distinct
from mld.engines.chains import Chains
from mld.engines.reference import referenced
from mld.samplers.myula import MYULA
from mld.sections.base import Frames
from mld.settings import Count, Positive, Several
from mld.streams import generator
from mld.targets import Lasso

_KEPT = 2000  # iterates of a repeat, evenly spaced: more than it has independent ones


def medians(sampler: MYULA, iterations: int, repeats: int, seed: int) -> Array:
    """Each repeat's, from the origin and less the first tenth. NaN where it has diverged."""
    chains = Chains(sampler, sampler.target.default_start, repeats, seed)
    kept = np.unique(np.linspace(iterations // 10 + 1, iterations, _KEPT).astype(int))
    return np.median([chains.advance(int(iteration)) for iteration in kept], axis=0)


class LassoPaths(Block, frozen=True):
    runs: Annotated[Several[Positive], Distinct]
    """Each ball's radius s, as a fraction of |β_OLS|₁."""
    step_factor: Positive
    """The step is this times s^(3/2)."""
    iterations: Count
    repeats: Annotated[Count, Field(ge=2)]
    noise: Positive | None = None
    reference_draws: Annotated[Count, Field(ge=4096)] = 4096

    def packages(self) -> list[str]:
        """The one that holds the data. Without it, this raises what the target does."""
        Lasso()
        return ["scikit-learn"]

    @np.errstate(invalid="ignore")
    def measure(self, seed: int) -> Frames:
        """`low` and `high` hold 95% of the repeats. `error` is the standard error of their mean."""
        tables = []
        for fraction in self.runs:
            own = self.model_dump(include={"noise", "reference_draws"})
            target = referenced(lasso := Lasso(fraction=fraction, **own))
            step_size = self.step_factor * lasso.domain.radius**1.5
            found = medians(MYULA(target, step_size), self.iterations, self.repeats, seed)
            x = target.draw(self.reference_draws, generator(seed, "papers", "lasso"))
            # The rank of the median has the standard deviation √n/2.
            below, truth, above = np.quantile(x, 0.5 + np.r_[-0.5, 0, 0.5] / x.shape[1] ** 0.5, 1)
            low, high = np.quantile(found, [0.025, 0.975], axis=1)
            columns = {
                "fraction": fraction,
                "radius": lasso.domain.radius,
                "step_size": step_size,
                "predictor": lasso.table.predictors,
                "myula": found.mean(axis=1),
                "error": found.std(axis=1, ddof=1) / self.repeats**0.5,
                "low": low,
                "high": high,
                "truth": truth,
                "truth_error": (above - below) / 2,
                "deviation": x.std(axis=1),
            }
            tables.append(pd.DataFrame(columns))
        return {"lasso": pd.concat(tables, ignore_index=True)}
