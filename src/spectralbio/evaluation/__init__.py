"""A score against the user's own labels or measurements."""
