"""Which protein a row is about, and what is known of it."""
