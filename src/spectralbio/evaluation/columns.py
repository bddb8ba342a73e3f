"""The columns that judging a table adds to those of its protocol."""

# Each baseline's column, and the column of its blend with covariance.
BASELINES = {"window": ("ll_proper", "pair"), "long_context": ("score", "blend")}
ADDED_COLUMNS = ("outcome", *(blend for _, blend in BASELINES.values()))
