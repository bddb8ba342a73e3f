# Every result that the SpectralBio paper states. All `paper` values are quoted from it.
# src/spectralbio/study/release/claims.py documents the fields and computes each status.

# How far a recomputed value may lie from the paper's. The authors ran float16, which moves
# frob_dist by about 0.5% at the median and several per cent at worst.
tolerances:
  auc: 0.005  # also for gains, their bounds and means over many variants
  alpha_step: 0.05  # one step of the grid
  alpha_moment: 0.02  # ten of 25 folds moving one step
  gap: 0.02  # means of a dozen min-max scaled values
  small_p: 0.002
  large_p: 0.05
  # Where the random stream is unknown: about 2.5 standard errors of two independent runs.
  null_sd: 0.003
  null_extreme: 0.045
  entropy_bound: 0.03
  shuffled_run: 0.12
  shuffled_mean: 0.07
  shuffled_sd: 0.05

sections:
  "6.1 Covariance on top of ESM-1v":
    brca2_esm1v_auc:
      {says: "BRCA2: ESM-1v AUC", paper: "0.6324", metric: augmentation.BRCA2.auc.baseline.value, tolerance: auc, esm1v_alone: true, missing: &esm1v "ESM-1v weights (esm1v.members)"}
    brca2_augmented_auc:
      {says: "BRCA2: AUC with covariance added", paper: "0.6890", metric: augmentation.BRCA2.auc.candidate.value, tolerance: auc}
    brca2_augmented_gain:
      {says: "BRCA2: gain over ESM-1v", paper: "0.0566", metric: augmentation.BRCA2.auc.gain.value, tolerance: auc}
    brca2_augmented_low:
      {says: "BRCA2: lower bound of that gain", paper: "0.0131", metric: augmentation.BRCA2.auc.gain.low, tolerance: auc}
    brca2_augmented_high:
      {says: "BRCA2: upper bound of that gain", paper: "0.1063", metric: augmentation.BRCA2.auc.gain.high, tolerance: auc}
    brca2_augmented_verdict:
      {says: "BRCA2: the interval is above zero", paper: "positive", metric: augmentation.BRCA2.auc.verdict}
    brca2_null_mean:
      {says: "BRCA2: mean gain with covariance shuffled", paper: "-0.0350", metric: augmentation.BRCA2.nulls.covariance.mean, tolerance: auc}
    brca2_null_p:
      {says: "BRCA2: p against shuffled covariance", paper: "0.0010", metric: augmentation.BRCA2.nulls.covariance.p, tolerance: small_p}
    brca2_null_unreached:
      {says: "BRCA2: observed gain minus the largest shuffled one", paper: "> 0", metric: augmentation.BRCA2.nulls.covariance.observed, minus: augmentation.BRCA2.nulls.covariance.max}
    brca2_second_null_mean:
      {says: "BRCA2: mean gain with ESM-1v shuffled", paper: "> 0", metric: augmentation.BRCA2.nulls.baseline.mean}
    tp53_esm1v_auc:
      {says: "TP53: ESM-1v AUC", paper: "0.9466", metric: augmentation.TP53.auc.baseline.value, tolerance: auc, esm1v_alone: true, missing: *esm1v}
    tp53_augmented_gain:
      {says: "TP53: gain over ESM-1v at the fixed α", paper: "< 0", metric: augmentation.TP53.auc.gain.value}
    tp53_augmented_best:
      {says: "TP53: gain over ESM-1v at the best α", paper: "> 0", metric: augmentation.TP53.alpha_sweep.best, minus: augmentation.TP53.auc.baseline.value}
    brca1_augmented_verdict:
      {says: "BRCA1: augmentation is inconclusive", paper: "ambiguous", metric: augmentation.BRCA1.auc.verdict}
    nsd1_augmented_gain:
      {says: "NSD1: gain over ESM-1v", paper: "< 0", metric: augmentation.NSD1.auc.gain.value}
    msh2_esm1v_auc:
      {says: "MSH2: ESM-1v AUC", paper: "0.9233", metric: augmentation.MSH2.auc.baseline.value, tolerance: auc, esm1v_alone: true, missing: *esm1v}
    msh2_augmented_auc:
      {says: "MSH2: AUC with covariance added", paper: "0.8457", metric: augmentation.MSH2.auc.candidate.value, tolerance: auc}
    msh2_augmented_gain:
      {says: "MSH2: gain over ESM-1v", paper: "-0.0776", metric: augmentation.MSH2.auc.gain.value, tolerance: auc}
    msh2_augmented_low:
      {says: "MSH2: lower bound of that gain", paper: "-0.1079", metric: augmentation.MSH2.auc.gain.low, tolerance: auc}
    msh2_augmented_high:
      {says: "MSH2: upper bound of that gain", paper: "-0.0489", metric: augmentation.MSH2.auc.gain.high, tolerance: auc}
    msh2_best_alpha:
      {says: "MSH2: best α", paper: "0.0", metric: augmentation.MSH2.alpha_sweep.best_alpha, tolerance: alpha_step}
  "6.2 TP53":
    tp53_pair_auc:
      {says: "Pair AUC", paper: "0.7498", metric: anchor.TP53.auc.pair, tolerance: auc}
    tp53_released_auc:
      {says: "Pair AUC as released", paper: "0.749751552795031", metric: anchor.TP53.pair_auc_unrounded}
    tp53_stated_radius:
      {says: "Pair AUC with the window that the methods state", paper: "0.7498", metric: anchor.TP53.stated_radius_pair_auc, tolerance: auc, why: "the released benchmark used an 80-residue window, one short on the right; the authors' own rerun at radius 40 agrees with ours"}
    tp53_gain_over_likelihood:
      {says: "Pair minus likelihood", paper: "0.1542", metric: anchor.TP53.gain_over_likelihood, tolerance: auc}
    tp53_gain_over_covariance:
      {says: "Pair minus covariance", paper: "0.1288", metric: anchor.TP53.gain_over_covariance, tolerance: auc}
    tp53_ll_crude:
      {says: "ll_crude AUC", paper: "0.7026", metric: anchor.TP53.auc.ll_crude, tolerance: auc}
    tp53_triple:
      {says: "Triple AUC", paper: "0.7264", metric: anchor.TP53.auc.triple, tolerance: auc}
    tp53_above_sps_log:
      {says: "Pair minus sps_log", paper: "> 0", metric: anchor.TP53.auc.pair, minus: anchor.TP53.auc.sps_log}
    tp53_above_trace_ratio:
      {says: "Pair minus trace_ratio", paper: "> 0", metric: anchor.TP53.auc.pair, minus: anchor.TP53.auc.trace_ratio}
    tp53_below_esm1v:
      {says: "Pair minus ESM-1v", paper: "< 0", metric: anchor.TP53.auc.pair, minus: augmentation.TP53.auc.baseline.value}
    tp53_3b_below_esm1v:
      {says: "Pair at 3B minus ESM-1v", paper: "< 0", metric: candidate.models.TP53.3B.auc.candidate.value, minus: augmentation.TP53.auc.baseline.value, missing: &weights_3b "ESM2-3B weights"}
    tp53_nested_folds:
      {says: "Nested CV: outer folds", paper: 25, metric: anchor.TP53.nested.folds}
    tp53_nested_tuned:
      {says: "Nested CV: tuned α", paper: "0.7485", metric: anchor.TP53.nested.tuned, tolerance: auc}
    tp53_nested_fixed:
      {says: "Nested CV: the fixed α", paper: "0.7510", metric: anchor.TP53.nested.fixed, tolerance: auc}
    tp53_nested_even:
      {says: "Nested CV: α = 0.50", paper: "0.7480", metric: anchor.TP53.nested.even, tolerance: auc}
    tp53_nested_likelihood:
      {says: "Nested CV: likelihood alone", paper: "0.5983", metric: anchor.TP53.nested.likelihood, tolerance: auc}
    tp53_nested_covariance:
      {says: "Nested CV: covariance alone", paper: "0.6206", metric: anchor.TP53.nested.covariance, tolerance: auc}
    tp53_alpha_mean:
      {says: "Mean chosen α", paper: "0.58", metric: anchor.TP53.nested.alpha_mean, tolerance: alpha_moment}
    tp53_alpha_sd:
      {says: "Standard deviation of the chosen α", paper: "0.0548", metric: anchor.TP53.nested.alpha_sd, tolerance: alpha_moment}
  "6.3 BRCA2 as the next benchmark":
    brca2_lower_bound:
      {says: "Lower bound of the gain over likelihood", paper: "> 0", metric: panel.genes.BRCA2.auc.gain.low}
    brca2_promoted:
      {says: "BRCA2 meets the promotion rule", paper: true, metric: panel.genes.BRCA2.meets_promotion_rule}
    only_brca2_promoted:
      {says: "Non-anchor genes that meet the rule", paper: ["BRCA2"], metric: panel.promoted, why: "the authors applied the rule to a shortlist; applied to the whole panel, their own scores promote these genes too"}
    nsd1_not_promoted:
      {says: "NSD1: lower bound of the gain", paper: "<= 0", metric: panel.genes.NSD1.auc.gain.low}
    msh2_not_promoted:
      {says: "MSH2: lower bound of the gain", paper: "<= 0", metric: panel.genes.MSH2.auc.gain.low}
    brca2_nested_fixed:
      {says: "Nested CV: the fixed α", paper: "0.7448", metric: candidate.audit.BRCA2.nested.fixed, tolerance: auc}
    brca2_nested_even:
      {says: "Nested CV: α = 0.50", paper: "0.7439", metric: candidate.audit.BRCA2.nested.even, tolerance: auc}
    brca2_nested_tuned:
      {says: "Nested CV: tuned α", paper: "0.7409", metric: candidate.audit.BRCA2.nested.tuned, tolerance: auc}
    brca2_nested_likelihood:
      {says: "Nested CV: likelihood alone", paper: "0.6938", metric: candidate.audit.BRCA2.nested.likelihood, tolerance: auc}
    brca2_alpha_mean:
      {says: "Mean chosen α", paper: "0.616", metric: candidate.audit.BRCA2.nested.alpha_mean, tolerance: alpha_moment}
    brca2_alpha_sd:
      {says: "Standard deviation of the chosen α", paper: "0.088", metric: candidate.audit.BRCA2.nested.alpha_sd, tolerance: alpha_moment}
    brca2_gain_150m:
      {says: "Gain at 150M", paper: "> 0", metric: candidate.models.BRCA2.150M.auc.gain.value}
    brca2_gain_650m:
      {says: "Gain at 650M", paper: "> 0", metric: candidate.models.BRCA2.650M.auc.gain.value}
    brca2_gain_3b:
      {says: "Gain at 3B", paper: "> 0", metric: candidate.models.BRCA2.3B.auc.gain.value, missing: *weights_3b}
    brca2_strongest_650m:
      {says: "Lower bound at 650M minus that at 150M", paper: "> 0", metric: candidate.models.BRCA2.650M.auc.gain.low, minus: candidate.models.BRCA2.150M.auc.gain.low}
    brca2_3b_includes_zero:
      {says: "The interval at 3B includes zero", paper: "ambiguous", metric: candidate.models.BRCA2.3B.auc.verdict, missing: *weights_3b}
  "6.4 The 25-gene panel":
    genes_scanned:
      {says: "Genes in the support scan", paper: 15752, metric: support.selection.scanned, missing: &release "the ClinVar release that the authors scanned", why: &rerun "the support table that the authors published is a rerun of their scan, with one gene more"}
    genes_passing:
      {says: "Genes above the support thresholds", paper: 446, metric: support.selection.passing, missing: *release, why: *rerun}
    panel_size:
      {says: "Genes in the panel", paper: 25, metric: support.selection.size, missing: *release}
    panel_members:
      {says: "Members of the panel", paper: ["ADGRV1", "ANKRD11", "BRCA1", "BRCA2", "CHD7", "COL2A1", "COL7A1", "CREBBP", "DMD", "DNAH11", "DNAH5", "DYNC1H1", "GRIN2A", "GRIN2B", "KMT2A", "KMT2D", "MSH2", "NSD1", "PKD1", "SACS", "SYNGAP1", "TP53", "TSC2", "USH2A", "ZEB2"], metric: support.selection.members, missing: *release}
    panel_variants:
      {says: "Variants", paper: 10992, metric: support.selection.variants.total, missing: *release}
    panel_pathogenic:
      {says: "Pathogenic variants", paper: 3019, metric: support.selection.variants.pathogenic, missing: *release}
    panel_benign:
      {says: "Benign variants", paper: 7973, metric: support.selection.variants.benign, missing: *release}
    genes_positive:
      {says: "Genes whose gain is positive", paper: 10, metric: panel.verdicts.positive}
    genes_negative:
      {says: "Genes whose gain is negative", paper: 2, metric: panel.verdicts.negative}
    genes_ambiguous:
      {says: "Genes whose gain is ambiguous", paper: 13, metric: panel.verdicts.ambiguous}
    verdict_brca1:
      {says: "BRCA1: pair against likelihood", paper: "negative", metric: panel.genes.BRCA1.auc.verdict}
    verdict_tp53:
      {says: "TP53: pair against likelihood", paper: "positive", metric: panel.genes.TP53.auc.verdict}
    verdict_brca2:
      {says: "BRCA2: pair against likelihood", paper: "positive", metric: panel.genes.BRCA2.auc.verdict}
    verdict_kmt2d:
      {says: "KMT2D: pair against likelihood", paper: "positive", metric: panel.genes.KMT2D.auc.verdict}
    verdict_dmd:
      {says: "DMD: pair against likelihood", paper: "ambiguous", metric: panel.genes.DMD.auc.verdict}
    verdict_dnah5:
      {says: "DNAH5: pair against likelihood", paper: "positive", metric: panel.genes.DNAH5.auc.verdict}
    verdict_chd7:
      {says: "CHD7: pair against likelihood", paper: "positive", metric: panel.genes.CHD7.auc.verdict}
    verdict_msh2:
      {says: "MSH2: pair against likelihood", paper: "ambiguous", metric: panel.genes.MSH2.auc.verdict}
    verdict_nsd1:
      {says: "NSD1: pair against likelihood", paper: "ambiguous", metric: panel.genes.NSD1.auc.verdict}
    verdict_sacs:
      {says: "SACS: pair against likelihood", paper: "ambiguous", metric: panel.genes.SACS.auc.verdict}
    verdict_dnah11:
      {says: "DNAH11: pair against likelihood", paper: "ambiguous", metric: panel.genes.DNAH11.auc.verdict}
    verdict_col7a1:
      {says: "COL7A1: pair against likelihood", paper: "ambiguous", metric: panel.genes.COL7A1.auc.verdict}
    verdict_adgrv1:
      {says: "ADGRV1: pair against likelihood", paper: "ambiguous", metric: panel.genes.ADGRV1.auc.verdict}
    verdict_ankrd11:
      {says: "ANKRD11: pair against likelihood", paper: "positive", metric: panel.genes.ANKRD11.auc.verdict}
    verdict_tsc2:
      {says: "TSC2: pair against likelihood", paper: "positive", metric: panel.genes.TSC2.auc.verdict}
    verdict_pkd1:
      {says: "PKD1: pair against likelihood", paper: "positive", metric: panel.genes.PKD1.auc.verdict}
    verdict_crebbp:
      {says: "CREBBP: pair against likelihood", paper: "positive", metric: panel.genes.CREBBP.auc.verdict}
    verdict_dync1h1:
      {says: "DYNC1H1: pair against likelihood", paper: "ambiguous", metric: panel.genes.DYNC1H1.auc.verdict}
    verdict_grin2a:
      {says: "GRIN2A: pair against likelihood", paper: "ambiguous", metric: panel.genes.GRIN2A.auc.verdict}
    verdict_grin2b:
      {says: "GRIN2B: pair against likelihood", paper: "ambiguous", metric: panel.genes.GRIN2B.auc.verdict}
    verdict_ush2a:
      {says: "USH2A: pair against likelihood", paper: "ambiguous", metric: panel.genes.USH2A.auc.verdict}
    verdict_col2a1:
      {says: "COL2A1: pair against likelihood", paper: "negative", metric: panel.genes.COL2A1.auc.verdict}
    verdict_syngap1:
      {says: "SYNGAP1: pair against likelihood", paper: "ambiguous", metric: panel.genes.SYNGAP1.auc.verdict}
    verdict_kmt2a:
      {says: "KMT2A: pair against likelihood", paper: "positive", metric: panel.genes.KMT2A.auc.verdict}
    verdict_zeb2:
      {says: "ZEB2: pair against likelihood", paper: "ambiguous", metric: panel.genes.ZEB2.auc.verdict}
    msh2_panel_gain:
      {says: "MSH2: pair minus likelihood", paper: "0.0028", metric: panel.genes.MSH2.auc.gain.value, tolerance: auc}
  "6.5 The regime screen":
    regime_selected:
      {says: "The selected regime", paper: "to_basic__AND__high_disagreement_q75", metric: screen.selected.name, why: &gate "the paper's regime clears the 0.05 gate by 0.0006 on float16 scores and misses it in float32, so another regime leads"}
    regime_passes:
      {says: "The paper's regime passes the gate", paper: true, metric: screen.paper_regime.passes, why: *gate}
    regime_rescued:
      {says: "Rescued pathogenic variants", paper: 8, metric: screen.paper_regime.rescued}
    regime_genes:
      {says: "Genes with a rescued variant", paper: 4, metric: screen.paper_regime.genes}
    regime_harmed:
      {says: "Harmed benign variants", paper: 5, metric: screen.paper_regime.harmed}
    regime_gap:
      {says: "Reference gap", paper: "0.0506", metric: screen.paper_regime.reference_gap, tolerance: auc}
    pool_size:
      {says: "Variants in the pool", paper: 31, metric: repair.size}
    pool_control:
      {says: "Controls in the pool", paper: 13, metric: repair.roles.control}
    pool_candidate:
      {says: "Candidates in the pool", paper: 14, metric: repair.roles.candidate}
    pool_benign:
      {says: "Benign variants in the pool", paper: 4, metric: repair.roles.benign}
  "6.5 Scale repair, on the paper's pool":
    frob_gap_150m:
      {says: "Covariance gap at 150M", paper: "0.2946", metric: repair.gaps.frob.small, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    frob_gap_650m:
      {says: "Covariance gap at 650M", paper: "-0.4543", metric: repair.gaps.frob.large, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    pair_gap_150m:
      {says: "Pair gap at 150M", paper: "0.1598", metric: repair.gaps.pair.small, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    pair_gap_650m:
      {says: "Pair gap at 650M", paper: "-0.2362", metric: repair.gaps.pair.large, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    frob_gap_reduction:
      {says: "Reduction of the covariance gap", paper: "0.7489", metric: repair.gaps.frob.reduction, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    repaired:
      {says: "Candidates repaired", paper: 11, metric: repair.repaired, recomputed_from: recomputed_on_paper_pool}
    repair_rate:
      {says: "Share of candidates repaired", paper: "0.7857", metric: repair.repair_rate, recomputed_from: recomputed_on_paper_pool}
    unrepaired:
      {says: "Candidates not repaired", paper: ["BRCA2 G2793R", "NSD1 C1920R", "TSC2 N1564K"], metric: repair.unrepaired, recomputed_from: recomputed_on_paper_pool}
    positive_gap_genes:
      {says: "Genes with a positive gap at 150M", paper: 7, metric: repair.positive_gap_genes, recomputed_from: recomputed_on_paper_pool}
    flipped_genes:
      {says: "Those whose gap is not positive at 650M", paper: 6, metric: repair.flipped_genes, recomputed_from: recomputed_on_paper_pool}
    flip_rate:
      {says: "Share of genes that flip", paper: "0.8571", metric: repair.flip_rate, recomputed_from: recomputed_on_paper_pool}
    matched_count:
      {says: "Matched pairs", paper: 13, metric: repair.matched.count, recomputed_from: recomputed_on_paper_pool}
    matched_frob_mean:
      {says: "Matched pairs: mean reduction in covariance", paper: "0.7250", metric: repair.matched.reduction.frob.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    matched_frob_p:
      {says: "Matched pairs: sign-flip p for covariance", paper: "0.000244", metric: repair.matched.reduction.frob.p, tolerance: small_p, recomputed_from: recomputed_on_paper_pool}
    matched_pair_mean:
      {says: "Matched pairs: mean reduction in pair", paper: "0.3632", metric: repair.matched.reduction.pair.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    matched_pair_p:
      {says: "Matched pairs: sign-flip p for pair", paper: "0.000244", metric: repair.matched.reduction.pair.p, tolerance: small_p, recomputed_from: recomputed_on_paper_pool}
    matched_ll_mean:
      {says: "Matched pairs: mean reduction in likelihood", paper: "-0.0790", metric: repair.matched.reduction.ll.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    matched_ll_p:
      {says: "Matched pairs: sign-flip p for likelihood", paper: "0.6960", metric: repair.matched.reduction.ll.p, tolerance: large_p, recomputed_from: recomputed_on_paper_pool}
    sisters_count:
      {says: "Sister pairs", paper: 8, metric: repair.sisters.count, recomputed_from: recomputed_on_paper_pool}
    sisters_frob_mean:
      {says: "Sister pairs: mean reduction in covariance", paper: "0.6259", metric: repair.sisters.reduction.frob.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    sisters_frob_p:
      {says: "Sister pairs: sign-flip p for covariance", paper: "0.007812", metric: repair.sisters.reduction.frob.p, tolerance: small_p, recomputed_from: recomputed_on_paper_pool}
    sisters_pair_mean:
      {says: "Sister pairs: mean reduction in pair", paper: "0.2492", metric: repair.sisters.reduction.pair.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    sisters_pair_p:
      {says: "Sister pairs: sign-flip p for pair", paper: "0.007812", metric: repair.sisters.reduction.pair.p, tolerance: small_p, recomputed_from: recomputed_on_paper_pool}
    sisters_ll_mean:
      {says: "Sister pairs: mean reduction in likelihood", paper: "-0.2112", metric: repair.sisters.reduction.ll.mean, tolerance: gap, recomputed_from: recomputed_on_paper_pool}
    sisters_ll_p:
      {says: "Sister pairs: sign-flip p for likelihood", paper: "0.4922", metric: repair.sisters.reduction.ll.p, tolerance: large_p, recomputed_from: recomputed_on_paper_pool}
    sisters_genes:
      {says: "Genes with a sister pair", paper: 5, metric: repair.sisters.genes, recomputed_from: recomputed_on_paper_pool}
    sisters_all_positive:
      {says: "Sister pairs with a positive covariance reduction", paper: 8, metric: repair.sisters.reduction.frob.positive, recomputed_from: recomputed_on_paper_pool}
    entropy_difference:
      {says: "Local entropy, candidates minus controls", paper: "0.0108", metric: repair.entropy.difference.value, tolerance: gap, recomputed_from: recomputed_on_paper_pool, why: "the paper does not state its window; we take 10 residues on each side, in bits, and the difference is indistinguishable from zero either way"}
    entropy_low:
      {says: "Its lower bound", paper: "-0.1726", metric: repair.entropy.difference.low, tolerance: entropy_bound, by_chance: true, recomputed_from: recomputed_on_paper_pool}
    entropy_high:
      {says: "Its upper bound", paper: "0.1931", metric: repair.entropy.difference.high, tolerance: entropy_bound, by_chance: true, recomputed_from: recomputed_on_paper_pool}
    entropy_p:
      {says: "Its permutation p", paper: "0.9160", metric: repair.entropy.p, tolerance: large_p, by_chance: true, recomputed_from: recomputed_on_paper_pool}
  "6.5 Scale repair, on our own pool":
    own_pool_gap_150m:
      {says: "Our own pool: covariance gap at 150M", paper: "> 0", metric: repair.gaps.frob.small}
    own_pool_gap_650m:
      {says: "Our own pool: covariance gap at 650M", paper: "< 0", metric: repair.gaps.frob.large, why: &own_pool "our screen selects another regime, whose gap shrinks at 650M but stays positive; the paper's own pool does flip with our features"}
    own_pool_matched_p:
      {says: "Our own pool, matched pairs: sign-flip p for covariance", paper: "< 0.05", metric: repair.matched.reduction.frob.p, why: *own_pool}
  "6.6 The sweep and BRCA1":
    sweep_rows:
      {says: "Configurations scored", paper: 192, metric: sweep.complete_rows, missing: "not every cell is computed from weights (sweep.computed); the others are quoted"}
    sweep_tp53_smaller:
      {says: "TP53: best gain with a smaller window minus the canonical gain", paper: "> 0", metric: sweep.genes.TP53.best_smaller_window, minus: sweep.genes.TP53.canonical, missing: &sweep "sweep cells computed from weights (sweep.computed)"}
    sweep_brca2_smaller:
      {says: "BRCA2: best gain with a smaller window minus the canonical gain", paper: "> 0", metric: sweep.genes.BRCA2.best_smaller_window, minus: sweep.genes.BRCA2.canonical, missing: *sweep}
    sweep_tp53_best_alpha:
      {says: "TP53: best gain with α tuned minus the canonical gain", paper: "> 0", metric: sweep.genes.TP53.best_whole_table, minus: sweep.genes.TP53.canonical, missing: *sweep}
    sweep_brca1_canonical:
      {says: "BRCA1: canonical gain", paper: "< 0", metric: sweep.genes.BRCA1.canonical, missing: *sweep}
    sweep_brca1_smaller:
      {says: "BRCA1: best gain with a smaller window", paper: "> 0", metric: sweep.genes.BRCA1.best_smaller_window, missing: *sweep}
    brca1_pair_auc:
      {says: "BRCA1: pair AUC", paper: "0.8283", metric: strata.BRCA1.whole.auc.candidate.value, tolerance: auc}
    brca1_likelihood_auc:
      {says: "BRCA1: likelihood AUC", paper: "0.8527", metric: strata.BRCA1.whole.auc.baseline.value, tolerance: auc}
    brca1_high_confidence:
      {says: "BRCA1: gain at high confidence minus the whole set's", paper: "< 0", metric: strata.BRCA1.by.confidence.high.auc.gain.value, minus: strata.BRCA1.whole.auc.gain.value}
    brca1_expert_panel:
      {says: "BRCA1: gain on expert-panel variants minus the whole set's", paper: "< 0", metric: "strata.BRCA1.by.review_status.reviewed by expert panel.auc.gain.value", minus: strata.BRCA1.whole.auc.gain.value}
    brca1_brct1:
      {says: "BRCA1: gain in BRCT1", paper: "< 0", metric: strata.BRCA1.by.domain.BRCT1.auc.gain.value}
    brca1_brct2:
      {says: "BRCA1: BRCT2 is near neutral", paper: "ambiguous", metric: strata.BRCA1.by.domain.BRCT2.auc.verdict}
    brca1_ring:
      {says: "BRCA1: RING is near neutral", paper: "ambiguous", metric: strata.BRCA1.by.domain.RING.auc.verdict}
  "6.7 Negative controls":
    label_null_mean:
      {says: "Shuffled labels: mean AUC", paper: "0.4994", metric: anchor.TP53.label_null.mean, tolerance: auc, by_chance: true}
    label_null_sd:
      {says: "Shuffled labels: standard deviation", paper: "0.0360", metric: anchor.TP53.label_null.sd, tolerance: null_sd, by_chance: true}
    label_null_min:
      {says: "Shuffled labels: lowest AUC", paper: "0.3871", metric: anchor.TP53.label_null.min, tolerance: null_extreme, by_chance: true}
    label_null_max:
      {says: "Shuffled labels: highest AUC", paper: "0.6048", metric: anchor.TP53.label_null.max, tolerance: null_extreme, by_chance: true}
    label_null_p:
      {says: "Shuffled labels: p", paper: "0.0010", metric: anchor.TP53.label_null.p, tolerance: small_p}
    shuffled_run_1:
      {says: "Shuffled context: AUC of run 1", paper: "0.5759", metric: anchor.TP53.shuffled_context.runs.1, tolerance: shuffled_run}
    shuffled_run_2:
      {says: "Shuffled context: AUC of run 2", paper: "0.5286", metric: anchor.TP53.shuffled_context.runs.2, tolerance: shuffled_run}
    shuffled_run_3:
      {says: "Shuffled context: AUC of run 3", paper: "0.5117", metric: anchor.TP53.shuffled_context.runs.3, tolerance: shuffled_run}
    shuffled_mean:
      {says: "Shuffled context: mean AUC", paper: "0.5388", metric: anchor.TP53.shuffled_context.mean, tolerance: shuffled_mean}
    shuffled_sd:
      {says: "Shuffled context: standard deviation", paper: "0.0333", metric: anchor.TP53.shuffled_context.sd, tolerance: shuffled_sd}
    shuffled_drop:
      {says: "Shuffled context: mean drop", paper: "0.2110", metric: anchor.TP53.shuffled_context.drop, tolerance: shuffled_mean}
