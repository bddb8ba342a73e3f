"""From substitutions to per-layer features, through a cache."""
