# Every sampler's exponents on a family of targets, and all of them ranked on three more.
name: samplers
seed: 0
experiments:
  # Exact laws.
  truncated-gaussian:
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5}
    samplers: [mld, projected, reflected, psgla, myula, leimkuhler_matthews, baoab, midpoint]
    dims: [1, 4, 16, 64, 256]
    metrics: [tv]
  gaussian:
    target: gaussian
    samplers: [ula]
    dims: [2, 8, 32, 128]
    metrics: [tv]
    sweep: {target.condition_number: [4, 16, 64, 256]}

  # Samplers with a bias, on particles. A small batch makes the bias large enough to follow.
  small-batches:
    target: {kind: dirichlet, alpha: 1, counts: 10}
    samplers:
      - {kind: smld, batch_size: 2}
      - {kind: sgrld, batch_size: 2}
      - {kind: scir, batch_size: 2}
    dims: [2, 3, 5, 8]
    metrics: [tv]
    accuracies: [0.28, 0.2, 0.14, 0.1, 0.07]
    budget: {smld: 3e9, sgrld: 1.5e9, scir: 5e8}
  posterior:
    target: {kind: dirichlet, alpha: 1, counts: 10}
    samplers: [mla]
    dims: [4, 8, 16, 32]
    metrics: [tv]
    accuracies: [0.14, 0.1, 0.07, 0.05, 0.035]
    budget: 2e9

  # Samplers without one. With a duration, an iteration of hmc is one gradient.
  gaussian-warm:
    target: gaussian
    samplers: [mala, {kind: hmc, duration: 1.5}]
    start: warm
    dims: [16, 64, 256, 1024, 4096]
    metrics: [tv]
    accuracies: [0.04, 0.028, 0.02, 0.014, 0.01, 0.007]
    budget: {mala: 3e9, hmc: 1e10}
  # A coarse step never leaves the mode, and a search would spend its budget waiting.
  gaussian-mode:
    target: gaussian
    samplers: [mala]
    start: 0
    dims: [64, 128, 256, 512, 1024]
    metrics: [tv]
    accuracies: [0.28, 0.2, 0.14]
    step_sizes: [0.35, 0.25, 0.18, 0.125, 0.088, 0.062, 0.044, 0.031]
    iterations: [200]
    chains: 2048
  dirichlet-warm:
    target: {kind: dirichlet, alpha: 4}
    samplers: [mamla, dikin]
    start: warm
    dims: [16, 32, 64, 128, 256]
    metrics: [tv]
    accuracies: [0.06, 0.04, 0.03, 0.02]
    budget: {mamla: 1e10, dikin: 5e9}
  # The two walks without a step need under ten iterations on easier targets: too few for a slope.
  polytope-warm:
    target: {kind: uniform_polytope, body: balanced, reference_draws: 8192}
    samplers: [hit_and_run, billiard]
    start: warm
    dims: [32, 40, 48, 64, 80]
    metrics: [tv]
    accuracies: [0.014, 0.01]
    chains: 8192

  # The ranking, with one estimator for all.
  ranked-box: &ranked
    target: {kind: correlated_gaussian, scale: 0.5, correlation: 0.7}
    samplers: [mld, projected, reflected, psgla, myula, leimkuhler_matthews, baoab, midpoint,
      mla, mala, mamla, hmc, dikin, hit_and_run]
    search: {myula.smoothing_ratio: [0.5, 2]}
    dims: [8]
    metrics: [w2, tv]
    accuracies: [0.28, 0.2, 0.14, 0.1, 0.07]
    engine: particles
    budget: 1e9
  ranked-ball: {<<: *ranked, target: {kind: ball_gaussian, scale: 0.3}}
  ranked-simplex:
    <<: *ranked
    target: {kind: dirichlet, alpha: 1, counts: [40, 20, 10, 5, 5]}
    samplers: [mld, projected, reflected, psgla, myula, leimkuhler_matthews, baoab, midpoint,
      mla, mala, mamla, hmc, dikin, hit_and_run, smld, sgrld, scir]
    dims: [4]
