"""Statistics: arrays in, dataclass out."""
