"""The ESM model: finding weights, reading them, running them."""
