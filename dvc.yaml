# sources → cohorts → features → analyses → claims → report and release.
# Feature stages depend on features.version, not on source files: they take hours, and
# `spectralbio-stage spot-check` guards them instead. Outputs with others' data are never cached.
# Results persist only so that DVC never restores them from its run cache in place of a run.

vars:
  - src: src/spectralbio
  - lists: data/cohorts/lists

stages:
  inputs:
    cmd: spectralbio-stage inputs
    deps: [data/pins.tsv, "${src}"]
    outs:
      - data/inputs: {cache: false}

  # These four exist only for the months that params.yaml lists. `snapshot` and `sequences` record
  # what a server said, so neither new source nor a new address makes them fetch it again.
  snapshot:
    foreach: ${clinvar.months}
    do:
      cmd: spectralbio-stage snapshot ${item}
      outs:
        - data/snapshots/${item}: {push: false}
  scan:
    foreach: ${clinvar.months}
    do:
      cmd: spectralbio-stage scan ${item}
      deps:
        - data/snapshots/${item}
        - ${src}
      outs:
        - data/clinvar/${item}/scan: {cache: false}
  support:
    foreach: ${clinvar.months}
    do:
      cmd: spectralbio-stage support ${item}
      deps:
        - data/clinvar/${item}/scan
        - ${src}
      params: [cohort]
      outs:
        - data/clinvar/${item}/support.tsv: {cache: false}
  sequences:
    foreach: ${clinvar.months}
    do:
      cmd: spectralbio-stage sequences ${item}
      deps:
        - data/clinvar/${item}/support.tsv
        - data/inputs
      params: [panel]
      outs:
        - data/clinvar/${item}/sequences.json: {push: false}

  cohorts:
    cmd: spectralbio-stage cohorts
    deps:
      - data/inputs
      - data/clinvar
      - ${src}
    params: [clinvar.months, cohort, panel, study, strata]
    outs:
      - data/cohorts: {cache: false}
      - reports/metrics/support.json: {cache: false, persist: true}

  benchmark_sets:
    cmd: spectralbio-stage benchmark-sets
    deps:
      - data/inputs
      - ${src}
    params: [benchmarks]
    outs:
      - data/benchmarks: {cache: false}

  training_sets:
    cmd: spectralbio-stage training-sets
    deps: [data/inputs, data/cohorts, data/benchmarks, data/homolog_pins.tsv, "${src}"]
    params: [training, benchmarks]
    outs:
      - data/training: {cache: false}

  indel_sets:
    cmd: spectralbio-stage indel-sets
    deps: [data/inputs, "${src}"]
    params: [training.models]
    outs:
      - data/indels: {cache: false}

  features_anchor:
    cmd: spectralbio-stage features anchor
    deps: ["${lists}/anchor.tsv", data/cohorts/sequences.fasta]
    params: [features, shuffle_seeds]
    outs: [data/features/anchor]
  features_panel:
    cmd: spectralbio-stage features panel
    deps: ["${lists}/panel.tsv", data/cohorts/sequences.fasta]
    params: [features]
    outs: [data/features/panel]
  features_checkpoints:
    cmd: spectralbio-stage features checkpoints
    deps: ["${lists}/candidate.tsv", data/cohorts/sequences.fasta]
    params: [features.version, features.precision, features.radius, checkpoints]
    outs: [data/features/checkpoints]
  features_sweep:
    cmd: spectralbio-stage features sweep
    deps: ["${lists}/swept.tsv", data/cohorts/sequences.fasta]
    params: [features.version, features.precision, sweep.computed]
    outs: [data/features/sweep]
  features_esm1v:
    cmd: spectralbio-stage esm1v
    deps: ["${lists}/augmented.tsv", data/cohorts/sequences.fasta]
    params: [features.version, features.precision, features.radius, esm1v]
    outs: [data/features/esm1v.parquet]
  features_long_context:
    cmd: spectralbio-stage long-context panel
    deps: ["${lists}/panel.tsv", data/cohorts/sequences.fasta]
    params:
      [features.version, features.precision, likelihood.model, likelihood.tile, likelihood.overlap,
       likelihood.peer_temperature]
    outs: [data/features/long_context/panel.parquet]
  features_benchmarks:
    foreach: [unmasked, masked, one_at_a_time]
    do:
      cmd: spectralbio-stage long-context ${item}
      deps: ["data/benchmarks/lists/${item}.tsv", data/benchmarks/sequences.fasta]
      params:
        [features.version, features.precision, likelihood.model, likelihood.tile,
         likelihood.overlap, likelihood.peer_temperature, masking_stride]
      outs: ["data/features/long_context/${item}.parquet"]
  features_tune:
    cmd: spectralbio-stage features tune
    deps: [data/benchmarks/lists/tune.tsv, data/benchmarks/sequences.fasta]
    params: [features]
    outs: [data/features/tune]
  features_outside:
    cmd: spectralbio-stage features outside
    deps: [data/benchmarks/lists/outside.tsv, data/benchmarks/sequences.fasta]
    params: [features]
    outs: [data/features/outside]
  features_pool:
    cmd: spectralbio-stage features pool
    deps: [data/screen/substitutions.tsv, data/cohorts/sequences.fasta]
    params: [features.version, features.precision, features.radius, screen.model]
    outs: [data/features/pool]
  features_homologs:
    foreach: [train, held_out]
    do:
      cmd: spectralbio-stage homolog-features ${item}
      deps: ["data/training/lists/${item}.tsv", data/homolog_pins.tsv]
      params: [training.version, training.thinnings]
      outs: ["data/features/calibrated/homologs_${item}.parquet"]
  features_probe:
    foreach: ${training.models}
    do:
      cmd: spectralbio-stage probe ${item}
      deps: [data/training/lists/train.tsv, data/homolog_pins.tsv]
      params:
        [features.version, features.precision, likelihood.tile, likelihood.overlap,
         training.version, training.probe_ridge]
      outs: ["data/features/calibrated/${item}_probe.json"]
  features_calibrated:
    matrix:
      model: ${training.models}
      list: [train, held_out]
    cmd: spectralbio-stage model-features ${item.model} ${item.list}
    deps:
      - data/training/lists/${item.list}.tsv
      - data/features/calibrated/${item.model}_probe.json
    params:
      [features.version, features.precision, likelihood.tile, likelihood.overlap,
       likelihood.peer_temperature, training.version]
    outs: ["data/features/calibrated/${item.model}_${item.list}.parquet"]
  features_indels:
    foreach: [val, test]
    do:
      cmd: spectralbio-stage indel-features ${item}
      deps: ["data/indels/${item}.tsv"]
      params: [features.version, features.precision, indels.version, indels.models]
      outs: ["data/features/indels/${item}.parquet"]
  features_mutants:
    cmd: spectralbio-stage mutant-features
    deps: [data/indels/val.tsv]
    params: [features.version, features.precision, indels.version, indels.models, indels.radius]
    outs: [data/features/indels/mutants.parquet]

  anchor:
    cmd: spectralbio-stage anchor
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - ${src}
    params: [score, statistics, shuffle_seeds]
    outs:
      - reports/plots: {cache: false}
      - reports/metrics/anchor.json: {cache: false, persist: true}

  augmentation:
    cmd: spectralbio-stage augmentation
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - data/features/esm1v.parquet
      - ${src}
    params: [score.alpha, score.layers, statistics]
    outs:
      - reports/metrics/augmentation.json: {cache: false, persist: true}

  panel:
    cmd: spectralbio-stage panel
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - ${src}
    params: [score.alpha, score.layers, statistics, panel.anchors]
    outs:
      - reports/metrics/panel.json: {cache: false, persist: true}

  candidate:
    cmd: spectralbio-stage candidate
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - data/features/checkpoints
      - ${src}
    params: [score.alpha, score.layers, statistics, checkpoints, study.candidate]
    outs:
      - reports/metrics/candidate.json: {cache: false, persist: true}

  sweep:
    cmd: spectralbio-stage sweep
    deps:
      - data/inputs
      - data/cohorts
      - data/features/sweep
      - data/features/esm1v.parquet
      - ${src}
    params: [score.alpha, statistics, sweep, features.model, features.radius]
    outs:
      - reports/metrics/sweep.json: {cache: false, persist: true}

  strata:
    cmd: spectralbio-stage strata
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - ${src}
    params: [score.alpha, score.layers, statistics]
    outs:
      - reports/metrics/strata.json: {cache: false, persist: true}

  screen:
    cmd: spectralbio-stage screen
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - data/features/esm1v.parquet
      - ${src}
    params: [screen, statistics]
    outs:
      - data/screen/pools.tsv: {cache: false}
      - data/screen/substitutions.tsv: {cache: false}
      - reports/metrics/screen.json: {cache: false, persist: true}

  repair:
    cmd: spectralbio-stage repair
    deps:
      - data/inputs
      - data/cohorts
      - data/screen/pools.tsv
      - data/features/pool
      - ${src}
    params: [screen, statistics]
    outs:
      - reports/metrics/repair.json: {cache: false, persist: true}

  benchmarks:
    cmd: spectralbio-stage benchmarks
    deps:
      - data/inputs
      - data/cohorts
      - data/benchmarks
      - data/features/long_context
      - data/features/tune
      - ${src}
    params: [likelihood, benchmarks, statistics]
    outs:
      - reports/metrics/benchmarks.json: {cache: false, persist: true}

  train:
    cmd: spectralbio-stage train
    deps: [data/training, data/features/calibrated, "${src}"]
    params: [training, statistics]
    outs:
      - data/out_of_fold.tsv: {cache: false}
      - reports/combiners.json: {cache: false}
      - reports/metrics/training.json: {cache: false, persist: true}

  calibrated:
    cmd: spectralbio-stage calibrated
    deps:
      - data/training
      - data/features/calibrated
      - data/features/panel
      - reports/combiners.json
      - ${src}
    params: [training, statistics, likelihood.peer_weight]
    outs:
      - reports/metrics/calibrated.json: {cache: false, persist: true}

  train_indels:
    cmd: spectralbio-stage train-indels
    deps:
      - data/indels
      - data/features/indels/val.parquet
      - data/features/indels/mutants.parquet
      - ${src}
    params: [indels, statistics]
    outs:
      - reports/indel_combiners.json: {cache: false}
      - reports/metrics/indel_training.json: {cache: false, persist: true}

  indels:
    cmd: spectralbio-stage measure-indels
    deps:
      - data/indels
      - data/training
      - data/features/indels/test.parquet
      - reports/indel_combiners.json
      - ${src}
    params: [statistics]
    outs:
      - reports/metrics/indels.json: {cache: false, persist: true}

  default_score:
    cmd: spectralbio-stage default-score
    deps:
      - data/benchmarks
      - data/training
      - data/features/long_context
      - data/features/calibrated
      - data/indels
      - reports/combiners.json
      - reports/indel_combiners.json
      - reports/metrics/calibrated.json
      - ${src}
    params: [likelihood, masking_stride, training.models]
    outs:
      - reports/default_score.json: {cache: false}

  fair:
    cmd: spectralbio-stage fair
    deps:
      - data/inputs
      - data/cohorts
      - data/screen/pools.tsv
      - data/features/anchor
      - data/features/panel
      - data/features/pool
      - data/features/esm1v.parquet
      - data/features/long_context/panel.parquet
      - reports/metrics/benchmarks.json
      - ${src}
    params: [score.alpha, score.layers, statistics, screen.layers, likelihood.peer_weight]
    outs:
      - reports/metrics/fair.json: {cache: false, persist: true}

  properties:
    cmd: spectralbio-stage properties
    deps:
      - data/cohorts
      - data/benchmarks
      - data/training
      - data/out_of_fold.tsv
      - data/features/anchor
      - data/features/panel
      - data/features/outside
      - data/features/long_context
      - data/features/calibrated
      - reports/combiners.json
      - ${src}
    params:
      [score.alpha, score.layers, statistics, likelihood.peer_weight, training.models,
       panel.min_total, panel.min_per_class]
    outs:
      - reports/genes.tsv: {cache: false}
      - reports/metrics/properties.json: {cache: false, persist: true}

  drift:
    cmd: spectralbio-stage drift
    deps:
      - data/inputs
      - data/cohorts
      - data/clinvar
      - data/features/anchor
      - data/features/panel
      - ${src}
    params: [score.alpha, score.layers, statistics, clinvar.months]
    outs:
      - reports/metrics/drift.json: {cache: false, persist: true}

  claims:
    cmd: spectralbio-stage claims
    deps:
      - reports/metrics
      - data/claims.yaml
      - ${src}
    params:
      [features, score, statistics, clinvar.months, cohort, panel, study, shuffle_seeds, esm1v,
       sweep, strata, screen]
    outs:
      - reports/claims.json: {cache: false, persist: true}

  headlines:
    cmd: spectralbio-stage headlines
    deps:
      - data/cohorts
      - reports/claims.json
      - reports/metrics
      - ${src}
    metrics:
      - reports/headlines.json: {cache: false, persist: true}

  release:
    cmd: spectralbio-stage release
    deps:
      - data/inputs
      - data/cohorts
      - data/features/anchor
      - data/features/panel
      - data/features/esm1v.parquet
      - templates
      - ${src}
    params: [features, score, statistics, esm1v.members]
    outs:
      - reports/release: {cache: false}

  report:
    cmd: spectralbio-stage report
    deps:
      - data/cohorts
      - reports/claims.json
      - reports/metrics
      - templates
      - ${src}
    params: [features, score, statistics, clinvar.months, esm1v, study, sweep, screen, likelihood,
             masking_stride, benchmarks, indels.models]
    outs:
      - reports/index.html: {cache: false}

plots:
  - reports/plots/roc.tsv: {x: fpr, y: tpr, title: ROC curve of the pair on the anchor gene}
  - reports/plots/alpha.tsv: {x: alpha, y: auc, title: AUC by the weight of covariance}
