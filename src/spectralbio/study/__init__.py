"""The rebuild of the SpectralBio paper, which `dvc repro` runs."""
