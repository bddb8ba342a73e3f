"""Zero-shot missense scoring with ESM2. For research, not diagnosis."""
