# The paper's constants, frozen. The `paper` protocols and `audit` use them, and the claims ledger
# reports where params.yaml departs from them. To try other values, edit params.yaml.

features:
  model: 150M
  radius: 40
  precision: exact

score:
  alpha: 0.55  # weight of covariance; likelihood takes the rest
  layers: all  # all, top_half, or lastN such as last8
  triple: {ll_crude: 0.7, trace_ratio: 0.1, frob_dist: 0.2}

statistics:
  seed: 42
  resamples: 1000
  permutations: 1000
  confidence: 0.95
  alpha_step: 0.05
  repeats: 5
  outer_folds: 5
  inner_folds: 4

clinvar:
  months: []

cohort:  # applies to snapshots; the paper's extract is used as published
  min_stars: 0
  start_loss: false  # true keeps changes at Met1, as the paper did
  count_stop_gains: false  # true ranks genes as the paper did

panel:
  anchors: [TP53, BRCA1]
  size: 25
  min_total: 60
  min_per_class: 20

study:
  anchor: TP53
  candidate: BRCA2
  strata: BRCA1
  augmented: [BRCA2, TP53, BRCA1, NSD1, MSH2]
  swept: [TP53, BRCA1, BRCA2, NSD1]

shuffle_seeds: [42, 43, 44]

esm1v:
  full_length_limit: 1022  # longer proteins get only the window, as in the paper

sweep:
  models: [150M, 650M, 3B]
  radii: [20, 40, 80, 120]
  layers: [all, top_half, last8, last4]

strata:
  domains:
    RING: [24, 65]
    coiled_coil: [1392, 1424]
    BRCT1: [1646, 1736]
    BRCT2: [1760, 1855]

screen:
  # The screen has its own score, because a new pool needs the larger model's weights.
  alpha: 0.55
  layers: all
  model: 650M
  n_terminal: [30, 50]
  c_terminal: [50]
  top_ranks: [5, 10]
  high_frob: 0.75
  low_ll: 0.5
  very_high_disagreement: 0.35
  frob_quantiles: [75, 80]
  ll_quantiles: [35, 50]
  disagreement_quantiles: [75, 85]
  hotspots_per_gene: 2
  hotspot_radius: 2
  min_rows: 3
  rescue_margin: 0.12
  gate: {rescued: 4, genes: 2, gap: 0.05}
  pool: {rescued: 8, extension: 6, benign: 4, ll_cost: 25}
  entropy_radius: 10
