"""Reading the outside world: users' files, pinned inputs, ClinVar and UniProt."""
