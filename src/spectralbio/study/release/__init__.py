"""The claims ledger, the report, and bundles that can be checked without torch."""
