# MLD, projected and proximal Langevin on six kinds of target: about six minutes on two cores.
name: default
seed: 0
experiments:
  truncated-gaussian: &box
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5}
    samplers:
      - mld
      - {kind: mld, mirror: brenier, label: mld-oracle}
      - leimkuhler_matthews
      - projected
      - reflected
      - {kind: myula, smoothing_ratio: 2}  # the choice of Brosse et al.
      - {kind: myula, label: myula-tuned}
    search: {myula-tuned.smoothing_ratio: [0.5, 1, 2]}
    dims: [1, 4, 16, 64, 256]
  uniform-box:
    <<: *box
    target: uniform_box
  ill-conditioned:
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5, condition_number: 100}
    samplers: [mld, {kind: mld, mirror: brenier, label: mld-oracle}, projected, reflected, myula]
    dims: [2, 16, 64, 256]
    # At coarser accuracies the narrow coordinates' stability limit sets the step, not the bias.
    accuracies: {w2: [0.01, 0.003, 0.001], tv: [0.001, 0.0003, 0.0001], kl: [0.01, 0.001, 0.0001]}
  gaussian:
    target: gaussian
    samplers: [ula]
    dims: [1, 4, 16, 64, 256]
  logistic:
    target: logistic
    samplers: [ula]
    dims: [1, 4, 16, 64, 256]
  # Below 1, V is not convex but its dual is. The baselines then need steps near 1e-12; at
  # a = b = 0.5, the finest of these costs would need steps that float64 cannot take.
  beta-sparse: &beta
    target: {kind: beta, a: 0.75, b: 0.75}
    # On the boxes above, MYULA's best smoothing is half the step.
    samplers: &four [mld, projected, myula, {kind: myula, smoothing_ratio: 0.5, label: myula-half}]
    dims: [1, 4, 16, 64, 256]
    accuracies: {w2: [0.05, 0.03, 0.02, 0.01, 0.005], tv: [0.1, 0.07, 0.05, 0.03, 0.02]}
  beta-flat:
    <<: *beta
    target: {kind: beta, a: 1, b: 1}
  beta-peaked:
    <<: *beta
    target: {kind: beta, a: 4, b: 4}
    # At coarser accuracies the baselines' bias at the walls has not yet faded, and bends their laws.
    accuracies: {w2: [3e-4, 2e-4, 1e-4, 5e-5, 3e-5], tv: [1e-3, 5e-4, 3e-4, 2e-4, 1e-4]}
  dirichlet-flat: &simplex
    target: {kind: dirichlet, alpha: 1}
    samplers: *four
    dims: [2, 4, 8, 16]
    # The baselines reach only the coarse ones. MLD is fitted over the finest decade.
    accuracies:
      w2: [0.2, 0.17, 0.14, 0.12, 0.1, 0.085, 0.07, 0.06, 0.05, 0.035, 0.025, 0.018, 0.014, 0.01, 0.007, 0.005]
      tv: [0.28, 0.24, 0.2, 0.17, 0.14, 0.12, 0.1, 0.085, 0.07, 0.05, 0.035, 0.025, 0.018, 0.014, 0.01]
      kl: [0.03, 0.015, 0.007, 0.003, 0.0015, 0.0007, 0.0003]
    budget: {mld: 5e10, projected: 5e9, myula: 5e9, myula-half: 5e9}
  dirichlet-peaked:
    <<: *simplex
    target: {kind: dirichlet, alpha: 4}
    samplers: [mld, projected, myula]  # chains seldom meet a wall, so the smoothing hardly matters
    budget: {mld: 3e10, projected: 2e9, myula: 2e9}
  dirichlet-sparse:
    <<: *simplex
    target: {kind: dirichlet, alpha: 0.5}
    budget: {mld: 1e11, projected: 1e9, myula: 1e9, myula-half: 1e9}
