"""The stages that load a model, and reading what they store."""
