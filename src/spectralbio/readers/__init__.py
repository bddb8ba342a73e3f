"""Users' files as rows of protein changes."""
