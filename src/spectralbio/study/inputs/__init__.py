"""Pinned files, the authors' data, ClinVar snapshots, cohorts and benchmark sets."""
