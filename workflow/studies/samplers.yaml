# Every sampler on every kind of target, ranked in ranking.csv: under ten minutes on two cores.
name: samplers
seed: 0
experiments:
  truncated-gaussian: &all
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5}
    samplers:
      - ula
      - mld
      - {kind: mld, mirror: brenier, label: mld-oracle}
      - projected
      - reflected
      - psgla
      - myula
      - mala
      - mla
      - mamla
      - smld
      - sgrld
      - scir
    search: {myula.smoothing_ratio: [0.5, 2]}
    dims: [8]
    metrics: [w2, tv]
    accuracies: [0.28, 0.2, 0.14, 0.1, 0.07, 0.05]
    budget: 1.4e9
  uniform-box: {<<: *all, target: uniform_box}
  ill-conditioned:
    <<: *all
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5, condition_number: 25}
  correlated: {<<: *all, target: {kind: correlated_gaussian, scale: 0.5, correlation: 0.7}}
  uniform-ball: {<<: *all, target: uniform_ball}
  ball-gaussian: {<<: *all, target: {kind: ball_gaussian, scale: 0.3}}
  gaussian: &free
    <<: *all
    target: gaussian
    # Without a boundary, mld, projected, reflected, psgla and myula are all ula.
    samplers: [ula, mala]
    search: {}
  logistic: {<<: *free, target: logistic}
  dirichlet-flat: &simplex
    <<: *all
    target: {kind: dirichlet, alpha: 1}
    dims: [4]
    sweep: {start: [null, [0.9, 0.025, 0.025, 0.025, 0.025]]}
  posterior:
    <<: *simplex
    target: {kind: dirichlet, alpha: 1, counts: [40, 20, 10, 5, 5]}
    sweep: {start: [null, [0.9, 0.025, 0.025, 0.025, 0.025]], smld.batch_size: [8, 40]}
