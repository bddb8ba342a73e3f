"""Release bundles: building them, and checking them without torch."""
