# Run with: mld run study.yaml        List the names with: mld list
name: mine  # outputs go to results/mine/ and figures/mine/
seed: 0
experiments:
  tilted-box:
    target: {kind: truncated_gaussian, mean: 0.3, scale: 0.5, lower: -1, upper: 1}
    samplers:
      - mld
      - {kind: my.py:Tamed, strength: 2}  # the path starts at this file's folder
    dims: [1, 4, 16]
    # Everything below is optional.
    metrics: [w2, tv]
    accuracies: [0.1, 0.05, 0.025]
    # step_sizes: [0.01, 0.001]           # default: searched for each sampler and dimension
    # iterations: [50, 8000]              # default: geometric, until the curve has settled
    # start: 0.5                          # a number, a point, or a target to draw from
    # engine: auto                        # or exact, paired, particles
    # chains: 100000                      # default: as many as each run needs
    # budget: 3e9                         # chains × coordinates × iterations, at most
    # sweep: {target.scale: [0.5, 2]}     # each value is reported separately
    # search: {Tamed.strength: [1, 4]}    # tuned together with the step
