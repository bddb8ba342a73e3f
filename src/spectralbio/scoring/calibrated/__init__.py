"""The trained score: its inputs, the combiner, and what a score means."""
