# Published bounds on the iterations to reach accuracy ε in dimension d, logarithms hidden:
# k ≲ κ^condition_number d^dim / ε^epsilon; or on the limit's distance, ≲ step^bias.
# The first record that fits a sampler, its target and a metric is judged,
# so those of the talk (the slides of Hsieh et al. at NeurIPS 2018) come before later ones.
#
#   assumes      properties that the target must declare; `dual_` ones are of MLD's dual potential
#   domains      if given, the domain must be one of these
#   bound        upper, or lower: the hardest target and start that it covers need this much
#   epsilon      the exponent of 1/ε in each metric that the bound covers
#   bias         the order in the step, in each metric that it covers
#   condition_number
#                the exponent of κ = L/m at a fixed m; it is not judged under a mirror map
#   hidden_dim   how much faster than d^dim the bound grows, through factors that it leaves out:
#                one number, or one for each domain
#   iterate, start, schedule, smoothing, options
#                what the theorem needs of the run; a run that differs gets a caveat
#   differs      a caveat for every run
#   other_algorithm
#                the relative that the theorem is about; such a record is listed, and judges nothing
#   cite         keys of published.bib
#   confirmed    where the exponents were read: paper, book, abstract, talk, second_hand or
#                unconfirmed
#   unconfirmed  any detail that could not be checked at its source
#
# From a point, a record that needs a warm start serves only if there is no other.
# "The book" is Chewi's "Log-Concave Sampling", in its version of 2 August 2026.
# Two rates were read and have no record. Lamperski 2021, Theorem 1, gives projected Langevin 1/ε⁴
# without convexity, but in W1. Srinivasan et al., after Corollary 8, give mla d/ε² on a Dirichlet,
# but in the dual's W2, and under a self-concordance that no target declares.

- samplers: [ula]
  assumes: [space, smooth, strongly_convex]
  dim: 1
  epsilon: {w2: 2, tv: 2, kl: 1}
  source: Cheng & Bartlett 2018; Dalalyan & Karagulyan 2019; Durmus, Majewski & Miasojedow 2019
  cite: [cheng2018, dalalyan2019, durmus2019]
  confirmed: talk
  note: The rate in KL is also in the abstract of Cheng & Bartlett.

- samplers: [ula]
  assumes: [space, smooth, convex]
  dim: 1
  hidden_dim: 1
  epsilon: {tv: 4, kl: 2}
  iterate: uniform
  source: Durmus, Majewski & Miasojedow 2019
  cite: [durmus2019]
  confirmed: talk
  note: The bound is multiplied by the start's W2² to the target, which grows as d.

- samplers: [myula]
  assumes: [compact, smooth, convex]
  dim: 5
  hidden_dim: {box: 2, l1_ball: 2, simplex: 4, polytope: 4}
  epsilon: {tv: 6}
  start: minimiser
  smoothing: of order ε²/d², far above the step
  source: Brosse, Durmus, Moulines & Pereyra 2017
  cite: [brosse2017]
  confirmed: paper
  note: >-
    Table 1. The bound is multiplied by (R/r)⁴, and the ratio of the outer to the inner radius grows
    as √d on a cube and as d on a simplex, and at most as d on a rounded polytope. For a strongly
    convex potential, Table 3 has the same exponents in W1.

- samplers: [mld]
  assumes: [compact, strongly_convex, dual_strongly_convex]
  dim: 1
  epsilon: {w2: 2, tv: 2, kl: 1}
  source: Hsieh, Kavis, Rolland & Cevher 2018
  cite: [hsieh2018]
  confirmed: abstract
  note: >-
    For a mirror map that exists but is not constructed; here, the Brenier map. The abstract gives
    d/ε² and no metric. The three exponents are those of ULA in the dual.

- samplers: [mld]
  assumes: [dirichlet]
  dim: 2
  hidden_dim: 1
  epsilon: {kl: 2}
  iterate: uniform
  source: Hsieh, Kavis, Rolland & Cevher 2018
  cite: [hsieh2018]
  confirmed: abstract
  unconfirmed: that the rate is in KL, of a drawn iterate, and multiplied by the start's W2²
  note: For the entropic map. The start's W2² to the target, in the dual, grows as d.

- samplers: [mld]
  assumes: [dual_strongly_convex]
  dim: 1
  epsilon: {tv: 2, kl: 1}
  source: Cheng & Bartlett 2018, in the dual
  cite: [cheng2018]
  confirmed: talk
  note: MLD is ULA on the dual potential, and TV and KL are the same in both spaces.

- samplers: [mld]
  assumes: [dual_convex]
  dim: 1
  hidden_dim: {space: 1, box: 1, ball: 1, simplex: 2}
  epsilon: {tv: 4, kl: 2}
  iterate: uniform
  source: Durmus, Majewski & Miasojedow 2019, in the dual
  cite: [durmus2019]
  confirmed: talk
  note: >-
    The bound is multiplied by the start's W2² to the target, which grows as d, and by the dual's
    smoothness. For a Dirichlet that is half the total concentration, and grows as d too.

- samplers: [projected]
  assumes: [compact, uniform]
  dim: 7
  hidden_dim: {box: 3, l1_ball: 3, simplex: 6, polytope: 6}
  epsilon: {tv: 8}
  start: minimiser
  source: Bubeck, Eldan & Lehec 2018
  cite: [bubeck2018]
  confirmed: second_hand
  note: From Table 1 of Brosse et al., where the bound is multiplied by (R/r)⁶.

- samplers: [projected]
  assumes: [compact, smooth, convex]
  dim: 12
  hidden_dim: {box: 9, l1_ball: 9, simplex: 18, polytope: 18}
  epsilon: {tv: 12}
  start: minimiser
  source: Bubeck, Eldan & Lehec 2018
  cite: [bubeck2018]
  confirmed: second_hand
  note: From Table 1 of Brosse et al., where the bound is multiplied by (R/r)¹⁸.

- samplers: [ula]
  assumes: [gaussian]
  dim: 0.5
  epsilon: {w2: 1}
  source: Li, Zha & Tao 2022
  cite: [li2022sqrt]
  confirmed: abstract
  note: >-
    Needs strong convexity and a limit on the third derivative's growth. Of the unconstrained
    targets here, only the Gaussian has both.

- samplers: [mla]
  assumes: [relatively_strongly_convex, relatively_smooth, modified_self_concordant]
  dim: 1
  epsilon: {w2: 2}
  source: Li, Tao, Vempala & Wibisono 2022
  cite: [li2022mirror]
  confirmed: paper
  note: Theorem 1. Its W2 is taken in the dual, and no target here declares these properties.

- samplers: [mamla]
  assumes: [dirichlet, strongly_convex]
  dim: 3
  epsilon: {tv: 0}
  start: warm
  source: Srinivasan, Wibisono & Wilson 2024
  cite: [srinivasan2024]
  confirmed: paper
  note: >-
    Corollary 8: d³ log(1/ε), for concentrations above 1. With large counts a term in the squared
    norm of the concentrations takes over.

- samplers: [mamla]
  assumes: [uniform]
  domains: [box, simplex, polytope, ball]
  dim: 3
  hidden_dim: {box: 1, simplex: 1, polytope: 1}
  epsilon: {tv: 0}
  start: warm
  source: Srinivasan, Wibisono & Wilson 2024
  cite: [srinivasan2024]
  confirmed: paper
  note: >-
    Corollary 7: m d³ log(1/ε) within m facets or ellipsoids. A ball has m = 1, and m is taken to
    grow as d on a polytope, as it does on the built-in ones.

- samplers: [mala]
  assumes: [space, smooth, strongly_convex]
  dim: 0.5
  epsilon: {w2: 0, tv: 0, kl: 0}
  start: warm
  source: Chewi et al. 2021
  cite: [chewi2021]
  confirmed: paper
  note: Theorem 3.

- &minimax
  samplers: [mala]
  assumes: [space, smooth, strongly_convex]
  dim: 0.5
  condition_number: 1
  epsilon: {tv: 0}
  start: warm
  source: Wu, Schmidler & Chen 2022
  cite: [wu2022]
  confirmed: abstract
  note: The metric and the logarithm are as Chewi's book gives them, in Theorems 7.3.5 and 7.6.5.

- &standard
  samplers: [mala]
  assumes: [gaussian, isotropic]
  dim: 0.33333333
  epsilon: {w2: 0, tv: 0, kl: 0}
  start: warm
  source: Chewi et al. 2021, Gaussian
  cite: [chewi2021]
  confirmed: paper
  note: Theorem 1 and Proposition 38.

- {<<: *standard, bound: lower, epsilon: {tv: 0}, note: Theorem 1.}

- {<<: *minimax, bound: lower}

- samplers: [mala]
  assumes: [space, smooth, strongly_convex]
  dim: 1
  condition_number: 1
  epsilon: {tv: 0, kl: 0}
  differs: the theorem starts from a normal law at the minimiser, of variance 1/L
  source: Chewi 2026, Theorem 7.3.4
  cite: [chewi2026]
  confirmed: book
  note: In χ², which bounds TV and KL. It gathers results of Dwivedi et al. 2019 and of later papers.

- samplers: [psgla]
  assumes: [dirichlet, strongly_convex]
  epsilon: {w2: 2}
  source: Salim & Richtárik 2020
  cite: [salim2020]
  confirmed: abstract
  unconfirmed: that the theorem needs a density with no jump at the boundary
  note: Of the constrained targets here, only a Dirichlet with concentrations above 1 has no jump.

- samplers: [ula]
  assumes: [space, smooth, strongly_convex]
  dim: 1
  condition_number: 1
  epsilon: {w2: 2}
  bias: {w2: 0.5}
  source: Chewi 2026, Theorems 4.1.2 and 4.3.6
  cite: [chewi2026]
  confirmed: book
  note: The cost is that of Durmus et al. 2019.

- samplers: [ula]
  assumes: [space, smooth, strongly_convex]
  dim: 1
  condition_number: 2
  epsilon: {tv: 2, kl: 1}
  bias: {tv: 0.5, kl: 1}
  source: Vempala & Wibisono 2019
  cite: [vempala2019]
  confirmed: book
  note: Theorem 4.2.7 of Chewi's book, in KL. TV follows by Pinsker's inequality.

- samplers: [ula]
  assumes: [space, smooth, strongly_convex]
  dim: 1
  condition_number: 1
  epsilon: {tv: 2, kl: 1}
  iterate: uniform
  source: Durmus, Majewski & Miasojedow 2019, strongly convex
  cite: [durmus2019]
  confirmed: book
  note: Theorem 4.3.6 of Chewi's book, in KL, of an iterate drawn from the later half.

- samplers: [mld]
  assumes: [dual_strongly_convex]
  bias: {tv: 0.5, kl: 1}
  source: Vempala & Wibisono 2019, in the dual
  cite: [vempala2019]
  confirmed: book

- samplers: [mld]
  assumes: [strongly_convex, dual_gaussian]
  dim: 0.5
  epsilon: {w2: 1}
  source: Li, Zha & Tao 2022, in the dual
  cite: [li2022sqrt]
  confirmed: abstract
  note: >-
    The Brenier map from a Gaussian to a strongly log-concave law is Lipschitz, so it carries a bound
    on W2 over.

- samplers: [midpoint]
  assumes: [strongly_convex, dual_strongly_convex]
  dim: 0.5
  condition_number: 1.33333333
  epsilon: {w2: 1}
  bias: {w2: 1}
  options: {shared_time: true}
  source: Chewi 2026, Theorem 5.1.1
  cite: [chewi2026]
  confirmed: book
  note: >-
    The larger of κ√d/ε and κ^(4/3) d^(1/3)/ε^(2/3). Under the Brenier map it holds in the dual, and
    carries over as MLD's does.

- samplers: [leimkuhler_matthews, baoab]
  assumes: [smooth]
  bias: {tv: 2}
  differs: the order is that of a formal expansion of the limit's density, and no bound
  source: Leimkuhler & Matthews 2013
  cite: [leimkuhler2013]
  confirmed: abstract

- samplers: [baoab]
  assumes: [space, smooth, strongly_convex]
  dim: 0.5
  condition_number: 1.5
  epsilon: {w2: 1}
  other_algorithm: kinetic Langevin solved exactly with the gradient held over each step
  source: Cheng, Chatterji, Bartlett & Jordan 2018; Chewi 2026, Theorem 5.3.10
  cite: [cheng2018underdamped, chewi2026]
  confirmed: book
  note: Theorem 1 of Cheng et al. has κ².

- samplers: [baoab, midpoint]
  assumes: [space, smooth, strongly_convex]
  dim: 0.33333333
  condition_number: 1
  epsilon: {w2: 0.66666667, tv: 0.66666667}
  other_algorithm: the randomised midpoint with momentum
  source: Chewi 2026, Theorems 5.3.12 and 5.3.17
  cite: [chewi2026]
  confirmed: book
  note: In TV the power of κ is 5/6.

- &hamiltonian
  samplers: [hmc]
  assumes: [gaussian, unmirrored]
  dim: 0.25
  condition_number: 1
  epsilon: {tv: 0}
  start: warm
  differs: the theorem counts gradients, and tunes a fixed number of leapfrogs to the target
  source: Chen & Gatmiry 2023, in Chewi 2026, Theorem 7.3.5
  cite: [chewi2026]
  confirmed: second_hand
  note: >-
    Needs a Hessian whose Lipschitz constant, in the Frobenius norm, does not grow with d. Here only
    a Gaussian has one. Theorem 7.3.7 gets the warm start by another algorithm.

- {<<: *hamiltonian, assumes: [dual_gaussian], note: "The same, in the dual of the Brenier map."}

- samplers: [dikin]
  assumes: [uniform]
  domains: [box, simplex, polytope]
  dim: 1
  hidden_dim: {box: 1, simplex: 1, polytope: 1}
  epsilon: {tv: 0}
  start: warm
  differs: the theorem's proposal is uniform in an ellipsoid, not normal
  source: Kannan & Narayanan 2012
  cite: [kannan2012]
  confirmed: second_hand
  note: m d within m facets, as Kook & Vempala 2024 give it. m is taken to grow as d.

- samplers: [dikin]
  assumes: [uniform]
  domains: [box, simplex, polytope]
  dim: 2
  hidden_dim: {box: 1, simplex: 1, polytope: 1}
  epsilon: {tv: 0}
  differs: the theorem's proposal is uniform in an ellipsoid, not normal, and its start is central
  source: Kannan & Narayanan 2012, from a point
  cite: [kannan2012]
  confirmed: abstract
  note: m d (d log(s m) + log(1/ε)), where s is the most uneven ratio in which the start cuts a chord.

- samplers: [hit_and_run]
  assumes: [compact, uniform]
  dim: 2
  epsilon: {tv: 0}
  start: warm
  other_algorithm: hit-and-run along random directions, one an iteration, and not along the axes
  source: Lovász 1999 and Lovász & Vempala 2006, in Kook & Vempala 2024
  cite: [kook2024]
  confirmed: second_hand
  note: The bound is multiplied by (R/r)².
