"""The method's own words, for a reader who has no manual."""

from mld.measurements import Reason
from mld.rates import windows
from mld.rates.laws import LARGEST_ERROR

METHOD = {
    "target": "The distribution to be sampled, in dimension d. It is log-concave if the logarithm "
    "of its density is concave, and strongly log-concave if that curves as a Gaussian's, or more.",
    "cost": "The iterations that a chain needs to come within distance ε of the target, at its "
    "best step size.",
    "bias": "The distance to the target that is left however long a chain runs, at one step size.",
    "exponent": "The power by which a cost grows with d or with 1/ε, without its logarithmic "
    "factor, or by which the bias falls with the step size. It is unresolved if the measurements "
    "do not settle it.",
    "bound": "A published theorem's exponent, for the worst target of a class. A better measured "
    "exponent agrees with the theorem, and does not sharpen it.",
    "law": "A formula for a cost in d and ε, fitted to the measured costs.",
    "held-out": "The costs in the largest dimension and at the finest accuracy. To test a law, it "
    f"is fitted without them; it fails if it then misses them by over {LARGEST_ERROR:.0%}.",
    "from samples": "Where a chain's distribution cannot be computed, its distance is bounded from "
    "below from many chains. Such a result has a *, and is less certain than an exact one.",
    "the talk": "“Mirrored Langevin Dynamics”, by Hsieh, Kavis, Rolland and Cevher at NeurIPS "
    "2018, whose tables of rates this project measures.",
}

REASONS = {
    Reason.AT_FLOOR: "The distance is too small to tell from the error of measuring it.",
    Reason.DIVERGED: "The chain ran off to infinity, as it does when the step is too large.",
    Reason.NOT_REACHED: "The chain did not settle, or did not reach this accuracy, within the "
    "iterations and step sizes that were tried.",
    Reason.INFINITE: "The distance is infinite: the chain has mass where the target has none.",
    Reason.UNSUPPORTED: "The sampler does not suit this target, so it was not run.",
    Reason.TOO_LARGE: "The distance to the target is still large here, and a power describes only "
    "small distances.",
    Reason.TOO_FAINT: "The distance is so near the noise of the samples that they would "
    "underestimate it.",
    Reason.FEW_ITERATIONS: f"It took fewer than {windows.FEWEST_ITERATIONS} iterations, which "
    "shows the chain's first steps and not a rate.",
    Reason.AT_EDGE: "A step size next to the best one could not be measured, so the true cost may "
    "be lower.",
    Reason.FINER_STEPS: f"Only the {windows.EXACT_POINTS} smallest usable step sizes are fitted, "
    "where the power is cleanest, and this one is larger.",
    Reason.LEVEL: "At smaller step sizes the bias stops falling, so this larger one would suggest "
    "a power that does not last.",
    Reason.FINER_ACCURACIES: f"Only the finest accuracies, over a factor of {windows.DECADE}, are "
    "fitted, and this one is coarser.",
    Reason.OTHER_SETTINGS: "Other settings of the sampler were cheaper, and those were fitted.",
    Reason.OTHER_ENGINE: "The largest dimension was measured by another method, and one fit does "
    "not mix two methods.",
    Reason.UPPER_BOUND: "This is an upper bound on the distance. The fit uses the lower bounds.",
    Reason.FROM_FILES: "These draws were read from files, so no best step size could be searched "
    "for.",
}
"""Why a point was left out of a fit."""
