# The default study's Dirichlets, further out: about 15 minutes on two cores.
name: full
seed: 0
experiments:
  # MLD to dimension 64. Its work grows as dim^2.5, so the accuracies are coarser than the default's.
  flat-large: &large
    target: {kind: dirichlet, alpha: 1}
    samplers: [mld]
    dims: [4, 8, 16, 32, 64]
    metrics: [tv, kl]
    accuracies:
      tv: [0.1, 0.08, 0.065, 0.05, 0.04, 0.03]
      kl: [0.03, 0.02, 0.013, 0.008, 0.005, 0.003]
    chains: 2048
    budget: 5e10
  sparse-large:
    <<: *large
    target: {kind: dirichlet, alpha: 0.5}
    accuracies:
      tv: [0.1, 0.08, 0.065, 0.05, 0.04]
      kl: [0.03, 0.02, 0.013, 0.008, 0.005]
    chains: 3072
    budget: 8e10
  peaked-large:
    target: {kind: dirichlet, alpha: 4}
    samplers: [mld, projected, myula]
    dims: [4, 8, 16, 32, 64]
    accuracies:
      w2: [0.1, 0.07, 0.05, 0.035, 0.025, 0.018]
      tv: [0.1, 0.08, 0.065, 0.05, 0.04, 0.03]
      kl: [0.03, 0.02, 0.013, 0.008, 0.005, 0.003]
    budget: {mld: 2e11, projected: 4e9, myula: 4e9}

  # MLD to TV 0.003. Independent chains can show the baselines' TV down to 0.011.
  flat-fine: &fine
    target: {kind: dirichlet, alpha: 1}
    samplers: [mld]
    dims: [2, 3, 5, 8]
    accuracies:
      w2: [0.03, 0.02, 0.014, 0.01, 0.007, 0.0045, 0.003]
      tv: [0.03, 0.02, 0.015, 0.011, 0.007, 0.0045, 0.003]
      kl: [0.003, 0.0015, 0.0007, 0.0003, 0.00015, 0.00007, 0.00003]
    budget: 8e10
  sparse-fine: {<<: *fine, target: {kind: dirichlet, alpha: 0.5}, budget: 1.5e11}
  peaked-fine:
    <<: *fine
    target: {kind: dirichlet, alpha: 4}
    samplers: [mld, projected, myula]
    budget: {mld: 5e10, projected: 5e9, myula: 5e9}

  # The baselines in TV, where their work is iterations: so with the fewest chains that can tell.
  flat-baselines:
    target: {kind: dirichlet, alpha: 1}
    samplers: [mld, projected, myula]
    dims: [2, 4, 8]
    metrics: [tv]
    accuracies: [0.28, 0.2, 0.14, 0.1, 0.085, 0.07, 0.06, 0.05]
    chains: 12800
    budget: {projected: 1.6e11, myula: 3.6e11}
  # Here their bias falls as step^0.25, and TV 0.05 in dimension 8 would take weeks.
  sparse-baselines:
    target: {kind: dirichlet, alpha: 0.5}
    samplers: [mld, projected, myula]
    dims: [2, 3, 4]
    metrics: [tv]
    accuracies: [0.3, 0.27, 0.24, 0.21, 0.18, 0.16, 0.14, 0.12]
    chains: 2048
    budget: {projected: 2.5e10, myula: 5e10}

  # Two categories are exact, and show the orders that hold as the step vanishes.
  peaked-exact:
    target: {kind: dirichlet, alpha: 4}
    samplers: [mld, projected, myula]
    dims: [1]
    metrics: [w2, tv]
    accuracies: [0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001, 0.00003, 0.00001]
  sparse-exact:
    target: {kind: dirichlet, alpha: 0.5}
    samplers: [mld, projected, myula]
    dims: [1]
    metrics: [tv]
    accuracies: [0.1, 0.07, 0.05, 0.035, 0.025, 0.018, 0.01]
