"""One file for each of the paper's questions: the analysis and, at its end, its stage."""
