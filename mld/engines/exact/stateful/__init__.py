"""Exact laws of samplers that treat each coordinate alone, whatever their `step` does to it.

Beside its position a coordinate may carry one more variable, such as a velocity or the last noise.

The step is called at the nodes of a Gauss-Hermite rule for each draw, and the law is kept on a
grid. Grids are refined until two agree within 0.5% of the bias and 2% of the transient. The finer
is reported, and their gap is the floor, at least 3e-9 in TV. The tests hold this within 0.1% of
closed forms on the Gaussian, and 0.2% of an independent quadrature on the logistic.

Where no two grids agree, the step is `not_reached`. That happens at very coarse steps, at tiny ones
under momentum, across a high barrier, and if the law takes over 2,048 steps to come near. So with a
plug-in, or from a far or drawn start, one step is tried first, and `auto` takes particles if it
fails. It does so under `decay` too.
"""
