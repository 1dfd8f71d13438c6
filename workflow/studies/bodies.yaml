# Real constraints, with no exact draws: random polytopes, E. coli's fluxes and the lasso.
# It needs the extras `flux` and `lasso`.
name: bodies
seed: 0
experiments:
  # Each dimension has one body. Balanced ones differ too little for that to hide a rate.
  random-polytope:
    target: &balanced {kind: uniform_polytope, body: balanced, reference_draws: 16384}
    samplers: [mld, reflected, hit_and_run, billiard]
    dims: [4, 6, 8, 12, 16]
    metrics: [w2, tv]
    # Coarser ones take MLD under ten iterations, and finer ones are lost in the floor.
    accuracies:
      w2: [0.085, 0.07]
      tv: [0.12, 0.1, 0.085, 0.07, 0.06]
    # A search's own steps are √2 apart, which is most of what MLD's cost grows by.
    step_sizes: [2.83, 2, 1.41, 1.19, 1, 0.841, 0.707, 0.595, 0.5, 0.42, 0.354, 0.297, 0.25, 0.21, 0.177]
    chains: 16384
    budget: {mld: 1.5e10, reflected: 5e8, hit_and_run: 2e9, billiard: 2e9}
  # Hit-and-run needs ten iterations only from here on. A sampler with a bias has no place here:
  # in so many coordinates, these chains see too little of it.
  random-polytope-large:
    target: {<<: *balanced, reference_draws: 8192}
    samplers: [hit_and_run, billiard]
    dims: [24, 32, 48, 64, 96]
    metrics: [tv]
    accuracies: [0.14, 0.1, 0.07]
    chains: 8192
    budget: 1e10
  # The samplers that reach only coarse accuracies, and in TV only in a few dimensions.
  random-polytope-coarse:
    target: *balanced
    samplers: [mld, projected, myula]
    dims: [4, 6, 8, 12, 16]
    metrics: [w2]
    accuracies: [0.24, 0.2, 0.17, 0.14]
    chains: 4096
    budget: {mld: 5e8, projected: 1e9, myula: 2.5e9}
  random-polytope-small:
    target: *balanced
    samplers: [mld, projected]
    dims: [2, 3, 4, 6, 8]
    metrics: [tv]
    accuracies: [0.28, 0.24, 0.2]
    chains: 4096
    budget: {mld: 3e8, projected: 6e9}
  # From a warm start a cost is set by the slowest mode, so few accuracies and chains are enough.
  random-polytope-warm:
    target: *balanced
    samplers: [mala, dikin, mamla]
    start: warm
    dims: [3, 4, 6, 8, 12, 16]
    metrics: [tv]
    accuracies: [0.08, 0.06, 0.045]
    chains: 2048
    budget: 2.5e10
  e-coli:
    target: {kind: uniform_polytope, body: e_coli_core, reference_draws: 16384}
    samplers: [mld, projected, reflected, myula, mala, dikin, hit_and_run, billiard]
    dims: [24]
    metrics: [w2, tv]
    accuracies:
      w2: [0.2, 0.17, 0.14, 0.12, 0.1, 0.085, 0.07, 0.06, 0.05]
      tv: [0.28, 0.24, 0.2, 0.17, 0.14, 0.12, 0.1, 0.085, 0.07]
    budget:
      {mld: 1.2e10, projected: 3e9, reflected: 3e9, myula: 3e9, mala: 6e9, dikin: 5e9,
       hit_and_run: 4e9, billiard: 4e9}
  lasso:
    target: {kind: lasso, fraction: 0.5, reference_draws: 16384}
    samplers: [mld, projected, reflected, myula, mala]
    dims: [10]
    metrics: [w2, tv]
    accuracies:
      w2: [2, 1.4, 1, 0.7]
      tv: [0.28, 0.2, 0.14, 0.1]
    budget: 3e9
