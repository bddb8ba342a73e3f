"""One file for each question that the paper or we ask."""
