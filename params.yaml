# Every constant of the study. docs/study/pipeline.md says what a change reruns.

# Folders searched for pinned inputs before downloading. SPECTRALBIO_MIRROR replaces the list.
mirrors: [../shared/mirror]

features:
  version: 1  # the engine's FEATURE_VERSION; raising both recomputes every feature
  model: 150M
  radius: 40
  precision: exact

score:
  alpha: 0.55  # weight of covariance; likelihood takes the rest
  layers: all  # all, top_half, or lastN such as last8
  triple: {ll_crude: 0.7, trace_ratio: 0.1, frob_dist: 0.2}

likelihood:  # chosen on the tune genes
  model: 650M
  tile: 1022  # residues the model reads at once
  overlap: 128  # least overlap of neighbouring tiles
  peer_temperature: 0.12  # lower makes a site's peers fewer and more alike
  peer_weight: 1.0

masking_stride: 8  # the masked protocol hides every stride-th residue in one pass

benchmarks:
  min_per_class: 10  # labels that a gene outside the panel needs
  masked_max_length: 750  # tune genes up to this length are also scored with masking
  covariance_per_class: 12  # variants of each tune gene on which covariance is tried
  reproduced:  # scored one masked residue at a time, as ProteinGym does
    [CALM1_HUMAN_Weile_2017, KCNE1_HUMAN_Muhammad_2023_function, SUMO1_HUMAN_Weile_2017]
  assays:
    - BRCA1_HUMAN_Findlay_2018
    - BRCA2_HUMAN_Erwood_2022_HEK293T
    - CALM1_HUMAN_Weile_2017
    - CASP3_HUMAN_Roychowdhury_2020
    - KCNE1_HUMAN_Muhammad_2023_function
    - MSH2_HUMAN_Jia_2020
    - P53_HUMAN_Giacomelli_2018_Null_Etoposide
    - P53_HUMAN_Giacomelli_2018_Null_Nutlin
    - P53_HUMAN_Giacomelli_2018_WT_Nutlin
    - P53_HUMAN_Kotler_2018
    - PTEN_HUMAN_Matreyek_2021
    - PTEN_HUMAN_Mighell_2018
    - RASH_HUMAN_Bandaru_2017
    - SUMO1_HUMAN_Weile_2017
    - TPMT_HUMAN_Matreyek_2018
    - VKOR1_HUMAN_Chiasson_2020_activity

training:  # of the calibrated score; chosen by cross-validation over the training genes
  version: 1  # raise it when the definition of a feature changes, to compute them all again
  models: [650M, 150M]
  min_per_class: 3  # labels that a gene with an alignment of mammals needs to join the tune genes
  assay_genes: {P53: TP53, RASH: HRAS, VKOR1: VKORC1}  # where a scan's name is not its gene's
  unlabelled_per_gene: 10  # random substitutions, which stand in for a population's variants
  thinnings: 2  # shallow, partial copies of each training gene's alignments
  thinned_weight: 0.15
  probe_ridge: 0.15
  penalty: 8  # the regressions' L2 penalty
  folds: 4
  very_strong_odds: 1124  # the likelihood ratio of 8 ACMG points, at a prior of 0.0441

indels:  # chosen by cross-validation over val.csv
  version: 1  # raise it when a feature's definition or the packaged calibrated score changes
  models: {val: 150M, test: 650M}  # one combiner serves both: their scores share a scale
  radius: 40  # of the windows that the wild type and the mutant are compared in
  penalty: 2
  folds: 10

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
  months: []  # quoted, such as ["2026-03", "2026-09"]; the study runs on the last
  files: {}  # month: a local variant_summary file to use in place of the download
  archive_url: https://ftp.ncbi.nlm.nih.gov/pub/clinvar/tab_delimited/archive

cohort:  # applies to snapshots; the paper's extract is used as published
  min_stars: 0
  start_loss: false  # true keeps changes at Met1, as the paper did
  count_stop_gains: false  # true ranks genes as the paper did

panel:
  anchors: [TP53, BRCA1]
  size: 25
  lookups: 60  # how many of the best-supported genes get a sequence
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
  # Empty: use the authors' published ensemble. To compute it, list
  # facebook/esm1v_t33_650M_UR90S_1 to _5.
  members: []
  full_length_limit: 1022  # longer proteins get only the window, as in the paper

checkpoints: [150M, 650M]  # compared on the candidate gene; add 3B to compute it

sweep:
  models: [150M, 650M, 3B]
  radii: [20, 40, 80, 120]
  layers: [all, top_half, last8, last4]
  computed:  # radii computed from weights; the other cells are quoted from the authors
    150M: [20, 40, 80, 120]
    650M: [20, 40, 80, 120]
    3B: []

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
