"""The library calls behind the commands."""
