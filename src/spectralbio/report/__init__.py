"""Figures, pages and release bundles. No statistics."""
